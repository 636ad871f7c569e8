"""Batches, channels and bfloat16, as a training loop has them."""

import dataclasses

import numpy as np
import pytest

import faltung
from mask_oracle import counts, counts_in, volumes

# An odd number of voxels, so that no item but the first is aligned.
PREDICTIONS, REFERENCES = volumes((3, 5, 7, 9), [0, 1, 2, 3, 4])
OPTIONS = {"spacing": (2.5, 0.8, 0.7), "distances": True, "tolerance": {3: 0.75}, "instances": "components"}


def one_hot(labels, axis):
    return np.uint8(np.stack([labels == label for label in range(5)], axis))


def assert_alike(found, expected):
    assert [list(scores) for scores in found] == [list(scores) for scores in expected]
    for scores, wanted in zip(found, expected, strict=True):
        for key, score in scores.items():
            assert dataclasses.asdict(score) == pytest.approx(
                dataclasses.asdict(wanted[key]), abs=1e-5, nan_ok=True
            )


def one_by_one(predictions, references, **options):
    return [
        faltung.compare(*pair, device="cpu", **options) for pair in zip(predictions, references, strict=True)
    ]


def test_each_item_is_scored_by_itself(library):
    references = np.where(np.arange(3)[:, None, None, None] == 1, 0, REFERENCES)
    options = OPTIONS | {"regions": {"both": [1, 2]}, "ignore": 4}
    found = faltung.compare(library.put(PREDICTIONS), library.put(references), batch_axes=1, **options)
    assert_alike(found, one_by_one(PREDICTIONS, references, **options))


@pytest.mark.parametrize("axis", [1, 3, -1])
def test_channel_c_is_label_c(library, axis):
    probabilities = np.float32(0.1 + 0.6 * one_hot(PREDICTIONS, axis))
    pair = library.put(probabilities), library.put(one_hot(REFERENCES, axis))
    found = faltung.compare(*pair, threshold=0.5, batch_axes=1, channel_axis=axis, **OPTIONS)
    assert_alike(found, one_by_one(PREDICTIONS, REFERENCES, **OPTIONS))


def test_any_strides(library):
    prediction = library.put(one_hot(PREDICTIONS, 1).T)
    pair = prediction.permute(4, 3, 2, 1, 0) if hasattr(prediction, "permute") else prediction.T
    found = faltung.compare(
        pair, library.put(one_hot(REFERENCES, 1)), batch_axes=1, channel_axis=1, **OPTIONS
    )
    assert_alike(found, one_by_one(PREDICTIONS, REFERENCES, **OPTIONS))


@pytest.mark.parametrize("width", [8, 9])
def test_a_packed_batch(library, width):
    predictions, references = PREDICTIONS[..., :width], REFERENCES[..., :width]
    packed = faltung.pack_mask(library.put(one_hot(references, 1)))
    found = faltung.compare(
        library.put(one_hot(predictions, 1)), packed, batch_axes=1, channel_axis=1, **OPTIONS
    )
    assert_alike(found, one_by_one(predictions, references, **OPTIONS))


def test_several_batch_axes_are_in_c_order():
    found = faltung.compare(PREDICTIONS, REFERENCES, batch_axes=2, distances=True)
    assert_alike(
        found, one_by_one(PREDICTIONS.reshape(15, 7, 9), REFERENCES.reshape(15, 7, 9), distances=True)
    )


def test_empty_batches_and_items():
    assert faltung.compare(PREDICTIONS[:0], REFERENCES[:0], batch_axes=1) == []
    assert faltung.compare(PREDICTIONS[:, :0], REFERENCES[:, :0], batch_axes=1) == [{}] * 3


def test_a_background_alone_scores_nothing():
    pair = one_hot(0 * PREDICTIONS[:1], 1), one_hot(REFERENCES[:1], 1)
    with pytest.raises(ValueError, match="batch_axes or channel_axis"):
        faltung.compare(*pair)
    scores = faltung.compare(*pair, channel_axis=1)
    assert {label: score.dice for label, score in scores.items()} == dict.fromkeys([1, 2, 3, 4], 0)
    chosen = faltung.compare(*pair, channel_axis=1, labels=[3, 0])
    assert (list(chosen), chosen[0].recall) == ([3, 0], 1)


def test_a_lone_channel_holds_labels():
    expected = one_by_one(PREDICTIONS, REFERENCES, **OPTIONS)
    for axis, named in ((1, None), (1, 1), (4, -1)):
        pair = np.expand_dims(PREDICTIONS, axis), np.expand_dims(REFERENCES, axis)
        assert_alike(faltung.compare(*pair, batch_axes=1, channel_axis=named, **OPTIONS), expected)


def test_a_value_in_every_channel_may_be_ignored():
    reference = np.where(REFERENCES[0] == 4, 255, one_hot(REFERENCES[0], 0))
    score = faltung.compare(one_hot(PREDICTIONS[0], 0), reference, channel_axis=0, ignore=255)[2]
    assert counts_in(score) == counts(PREDICTIONS[0] == 2, REFERENCES[0] == 2, REFERENCES[0] != 4)


@pytest.mark.parametrize(
    ("shape", "options", "words"),
    [
        ((1, 5, 6, 7), {}, "channel_axis"),
        ((5, 6, 7, 1), {}, "channel_axis"),
        ((2, 1, 6, 7), {}, "batch_axes"),
        ((1, 1, 2, 5, 6, 7), {}, "channel_axis"),
        ((2, 5, 6, 7, 1), {"batch_axes": 1}, "channel_axis"),
        ((2, 5, 6, 7, 8), {"channel_axis": 1}, "batch_axes"),
        ((2, 5), {"batch_axes": 3}, "batch_axes is 3"),
        ((2, 5), {"batch_axes": 1, "channel_axis": 0}, "channel_axis is 0"),
        ((2, 5), {"channel_axis": -3}, "channel_axis is -3"),
        ((2, 5), {"channel_axis": 0, "labels": 2}, "2 channels"),
        ((2, 5), {"channel_axis": 0, "tolerance": {2: 1}}, "no score"),
        ((2, 5), {"channel_axis": 0, "ignore": 1}, "a channel or a value"),
        ((2, 5), {"channel_axis": 0, "regions": {"both": [0, 1]}}, "argmax"),
        ((1, 5), {"channel_axis": 0, "labels": 0}, "a lone channel"),
        ((2, 5, 6), {"batch_axes": 1, "spacing": (1, 2, 3)}, "2 spatial axes"),
    ],
)
def test_axes_in_doubt(shape, options, words):
    with pytest.raises(ValueError, match=words):
        faltung.compare(np.zeros(shape), np.zeros(shape), **options)


def test_packed_channels_come_before_space():
    channels_last = one_hot(REFERENCES[0], -1)
    with pytest.raises(ValueError, match="before its spatial axes"):
        faltung.compare(channels_last, faltung.pack_mask(channels_last), channel_axis=-1)


def in_bfloat16(library, values):
    array = library.put(np.float32(values))
    if library.name.startswith("torch"):
        return array.bfloat16()
    if library.name in ("pyopencl", "cupy"):
        pytest.skip(f"{library.name} does not convert to bfloat16")
    return array.astype(pytest.importorskip("ml_dtypes").bfloat16)


def test_bfloat16(library):
    # In bfloat16, 0.7 is 0.699, and must pass its own threshold.
    probabilities = in_bfloat16(library, 0.695 + 0.005 * one_hot(PREDICTIONS, 1))
    reference = in_bfloat16(library, one_hot(REFERENCES, 1))
    found = faltung.compare(probabilities, reference, threshold=0.7, batch_axes=1, channel_axis=1, **OPTIONS)
    assert_alike(found, one_by_one(PREDICTIONS, REFERENCES, **OPTIONS))
    packed = faltung.pack_mask(probabilities, threshold=0.7)
    assert library.place(packed.bits) == library.place(probabilities)
    assert faltung.count_masks(packed, probabilities, reference_threshold=0.7).dice == 1
    assert faltung.count_masks(reference, reference, threshold=1e-60).fp == 0
