"""faltung.dask.compare against one call on the whole arrays."""

import numpy as np
import pytest

import faltung
import libraries
from mask_oracle import volumes

da = pytest.importorskip("dask.array")

PREDICTION, REFERENCE = volumes((9, 12), [0, 0, 0, 1, 2, 7, -3], "int16")
PREDICTION[:4] = REFERENCE[:4] = 0


@pytest.mark.parametrize("chunks", [(-1, -1), ((2, 3), (4, 5)), (((2, 0, 7), (12,)), (-1, 3))])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"ignore": 0},
        {"ignore": 7, "regions": {"b": [1, 2], "a": 9}},
        {"labels": [7, 40, 1]},
        {"labels": [], "ignore": 1},
        {"threshold": 1, "ignore": -3},
        {"threshold": 2, "labels": [2, 7]},
        {"threshold": 2, "reference_threshold": 2},
    ],
    ids=str,
)
def test_chunks_add_up_to_the_whole(chunks, options):
    found = faltung.dask.compare(*map(da.from_array, (PREDICTION, REFERENCE), chunks), **options)
    assert list(found.items()) == list(faltung.compare(PREDICTION, REFERENCE, **options).items())


@pytest.mark.parametrize(
    ("prediction", "reference", "options"),
    [
        ([255, 0, 255, 0], [1, 1, 0, 0], {}),
        ([255, 0, 2, 0], [1, 1, 2, 0], {}),
        ([200, 0, 200, 0], [0, 0, 1, 1], {"threshold": 128}),
        ([3, 0, 3, 0], [1, 3, 0.5, 2.5], {"threshold": 2}),
        ([3, -9, 3, -9], [0, -1, -3.5, 0.5], {"threshold": -2}),
        ([1, 0, 1, 0], [255, 255, 1, 0], {"threshold": 0.5, "labels": 1}),
        ([1, 0, 1, 0], [255, 255, 0, 0], {"threshold": 0.5, "labels": 1}),
        ([3, 0, 3, 0], [0.5, 0, 2.5, 3], {"threshold": 2}),
        ([3, -3, 3, -3], [0.5, 0.7, 0, 0.2], {"threshold": 0}),
        ([9, 0, 9, 9], [0, 0.2, 0.9, 1], {"reference_threshold": 0.5}),
        ([1, 0, 2, 0], [True, True, False, False], {}),
    ],
)
def test_the_whole_reference_decides_how_it_is_read(prediction, reference, options):
    found = faltung.dask.compare(
        *(da.from_array(np.array(each), 2) for each in (prediction, reference)), **options
    )
    expected = faltung.compare(prediction, reference, **options)
    assert (found, found.reference_rule) == (expected, expected.reference_rule)


def test_labels_in_different_chunks_need_their_own_cut():
    chunked = da.from_array(np.array([1, 0, 3, 0]), 2)
    with pytest.raises(ValueError, match="reference_threshold"):
        faltung.dask.compare(chunked, chunked, threshold=2)


@pytest.mark.parametrize(
    ("reference", "threshold"),
    [
        ([-1, -1, 1, 1], 0),
        ([-1.0, -1, 1, 1], 0),
        ([-1, 0, 1, 1], 0.5),
        ([-1.0, 0, 1, 1], 0.5),
        ([0, 0, 0.9, 1], 2),
        ([0.1, 0.1, 1, 1], 0),
    ],
)
def test_a_reference_in_doubt_is_refused(reference, threshold):
    chunked = da.from_array(np.array(reference), 2)
    with pytest.raises(ValueError, match="reference_threshold"):
        faltung.dask.compare(chunked, chunked, threshold=threshold)


@pytest.mark.parametrize(
    ("prediction", "reference", "options"),
    [
        ([15, 240, 0, 0], [0, 0.2, 0.9, 1], {"reference_threshold": 0.5}),
        ([15, 15, 240, 240], [0, 0.2, 0.9, 1], {"reference_threshold": 0.5}),
        ([-1, -1, 1, 1], [False, False, True, True], {}),
        ([255, 0, 0, 0], [0, 0, 0, 0], {"ignore": 255}),
    ],
)
def test_a_prediction_in_doubt_is_refused(prediction, reference, options):
    with pytest.raises(ValueError, match="give a threshold"):
        faltung.dask.compare(
            *(da.from_array(np.array(each), 2) for each in (prediction, reference)), **options
        )


def test_nothing_runs_until_it_is_asked_for():
    seen = []
    watched = da.from_array(PREDICTION, 5).map_blocks(lambda x: seen.append(x) or x, meta=PREDICTION[:0, :0])
    lazy = faltung.dask.compare(watched, REFERENCE, labels=iter([2]), compute=False)
    assert not seen
    assert lazy.compute(scheduler="synchronous") == faltung.compare(PREDICTION, REFERENCE, labels=2)
    assert len(seen) == 6


def test_chunks_on_a_gpu():
    put = libraries.load("cupy").put
    found = faltung.dask.compare(
        *(da.from_array(put(each), 5, asarray=False) for each in (PREDICTION, REFERENCE))
    )
    assert found == faltung.compare(PREDICTION, REFERENCE)


def test_bad_arguments_are_refused_at_once():
    chunked = da.from_array(PREDICTION, 5)
    with pytest.raises(ValueError, match="one shape"):
        faltung.dask.compare(chunked, chunked[:1], compute=False)
    with pytest.raises(ValueError, match="at most three axes"):
        faltung.dask.compare(chunked[None, :, None], chunked[None, :, None], compute=False)
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        faltung.dask.compare(chunked[chunked > 0], chunked[chunked > 0], compute=False)
    with pytest.raises(ValueError, match="only the label 1"):
        faltung.dask.compare(chunked, np.zeros(chunked.shape, bool), labels=2, compute=False)
