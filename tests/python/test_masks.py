"""compare, count_masks, confusion_matrix and pack_mask."""

import dataclasses
import math
import pickle

import numpy as np
import pytest

import faltung
import libraries
from mask_oracle import counts, counts_in, distances, distances_in, volumes

SHAPE = (7, 10, 13)
PREDICTION, REFERENCE = volumes(SHAPE, [0, 1, 2, 5, 200])
SPACING = (2.5, 0.8, 0.7)


def test_scores_of_each_kind_of_array(library):
    options = {"regions": {"both": [2, 1]}, "spacing": SPACING, "distances": True, "tolerance": 1}
    scores = faltung.compare(library.put(PREDICTION), library.put(REFERENCE), **options)
    assert list(scores) == [1, 2, 5, 200, "both"]
    for key, score in scores.items():
        masks = [np.isin(volume, [1, 2] if key == "both" else key) for volume in (PREDICTION, REFERENCE)]
        assert counts_in(score) == counts(*masks)
        assert distances_in(score) == pytest.approx(distances(*masks, SPACING, 1), abs=1e-5)


def test_counts_and_packing_of_each_kind_of_array(library):
    prediction, reference = library.put(PREDICTION), library.put(REFERENCE)
    by_slice = faltung.count_masks(prediction, reference, batch_axes=1)
    assert counts_in(by_slice) == counts(PREDICTION != 0, REFERENCE != 0, axis=(1, 2))

    packed = faltung.pack_mask(reference)
    assert (packed.shape, library.place(packed.bits)) == (SHAPE, library.place(reference))
    assert np.array_equal(library.get(packed.bits), np.packbits(REFERENCE, bitorder="little"))
    assert counts_in(faltung.compare(prediction, packed)[1]) == counts(PREDICTION != 0, REFERENCE != 0)


def test_the_confusion_matrix_of_each_kind_of_array(library):
    found = faltung.confusion_matrix(library.put(PREDICTION), library.put(REFERENCE))
    labels = [0, 1, 2, 5, 200]
    assert found.labels.tolist() == labels
    assert found.matrix.tolist() == [
        [np.sum((p == PREDICTION) & (r == REFERENCE)) for r in labels] for p in labels
    ]


def test_components_of_each_kind_of_array(library):
    labels = library.put(np.uint8([[1, 0, 0, 2], [0, 1, 2, 0]]))
    for operand, last in ((labels, 2), (faltung.pack_mask(labels), 1)):
        numbers, count = faltung.label_components(operand)
        assert (count, library.place(numbers)) == (last, library.place(labels))
        assert library.get(numbers).tolist() == [[1, 0, 0, last], [0, 1, last, 0]]


def test_empty_arrays_of_each_kind(library):
    empty = library.put(np.empty((2, 0), np.uint8))
    assert faltung.compare(empty, empty) == {}
    assert faltung.count_masks(empty, faltung.pack_mask(empty), batch_axes=1).tn.tolist() == [0, 0]
    assert faltung.confusion_matrix(empty, empty).matrix.shape == (0, 0)


def test_a_record_has_every_metric():
    scores = faltung.compare(np.arange(10) < 3, np.arange(10) < 1)
    assert dataclasses.asdict(scores[1]) == {
        **{"tp": 1, "fp": 2, "fn": 0, "tn": 7},
        **{"dice": 0.5, "iou": 1 / 3, "precision": 1 / 3, "recall": 1, "specificity": 7 / 9},
        **{"hd": None, "hd95": None, "assd": None, "nsd": None, "convention": None},
        **dict.fromkeys(
            ["instance_tp", "instance_fp", "instance_fn", "f1", "pq", "instance_dice", "instance_hd95"]
        ),
    }
    assert type(scores[1].tp) is int
    assert repr(scores).startswith("{1: Score(tp=1, fp=2, fn=0, tn=7, dice=0.5")
    assert 2 not in scores


def test_empty_masks_and_pickles():
    scores = faltung.compare([0, 0], [0, 4], labels=[4, 3], distances=True)
    assert (list(scores), scores[4].dice, distances_in(scores[4])) == ([4, 3], 0, [math.inf] * 3 + [0])
    assert np.isnan([scores[4].precision, scores[3].dice, *distances_in(scores[3])]).all()
    assert pickle.loads(pickle.dumps(scores)) == scores


@pytest.mark.parametrize("labels", [5, [5], np.uint8(5), np.array([5]), range(5, 6), {5}])
def test_ways_to_name_labels(labels):
    scores = faltung.compare(PREDICTION, REFERENCE, labels=labels, regions={"5th": labels})
    assert list(scores) == [5, "5th"]
    assert scores[5] == scores["5th"]


def test_no_labels_leave_the_regions():
    assert list(faltung.compare(PREDICTION, REFERENCE, labels=[], regions={"one": 1})) == ["one"]


def test_a_tolerance_for_each_score():
    def nsd(tolerance):
        options = {"regions": {"both": [1, 2]}, "spacing": SPACING, "distances": True, "tolerance": tolerance}
        return {key: score.nsd for key, score in faltung.compare(PREDICTION, REFERENCE, **options).items()}

    near, usual, far = nsd(0.5), nsd(2), nsd(3.5)
    assert all(near[key] < usual[key] < far[key] for key in usual)
    assert nsd({5: 3.5, "both": 0.5, 77: 1}) == usual | {5: far[5], "both": near["both"]}
    assert nsd({None: 0.5, np.uint8(5): 3.5}) == near | {5: far[5]}


def test_threshold_and_ignore():
    probabilities = np.random.default_rng(0).random(SHAPE, np.float32)
    options = {"threshold": 0.25, "ignore": 200}
    masks = probabilities >= 0.25, REFERENCE != 0, REFERENCE != 200
    assert counts_in(faltung.compare(probabilities, REFERENCE, **options)[1]) == counts(*masks)
    by_row = faltung.count_masks(probabilities, REFERENCE, batch_axes=2, **options)
    assert counts_in(by_row) == counts(*masks, axis=2)
    with np.errstate(invalid="ignore"):
        assert np.array_equal(by_row.recall, by_row.tp / (by_row.tp + by_row.fn), equal_nan=True)
    assert 200 not in faltung.confusion_matrix(PREDICTION, REFERENCE, ignore=200).reference
    packed = faltung.pack_mask(probabilities, threshold=0.25)
    assert counts_in(faltung.count_masks(packed, REFERENCE, ignore=200)) == counts(*masks)


@pytest.mark.parametrize(("dtype", "threshold"), [("float16", 1e-8), ("float32", 1e-50)])
def test_zero_stays_below_a_tiny_threshold(dtype, threshold):
    probabilities = np.tile(np.array([0, np.finfo(dtype).smallest_subnormal], dtype), 99)
    assert counts_in(faltung.count_masks(probabilities, [0, 1] * 99, threshold=threshold)) == [99, 0, 0, 99]


def test_a_mask_that_numpy_packed():
    packed = faltung.PackedMask(np.packbits(PREDICTION, bitorder="little"), SHAPE)
    assert counts_in(faltung.count_masks(packed, packed, batch_axes=1)) == counts(
        PREDICTION != 0, PREDICTION != 0, axis=(1, 2)
    )


@pytest.mark.parametrize(
    ("dtype", "labels"),
    [("uint64", [7, 2**63 - 1, 2**63, 2**64 - 1]), ("int64", [-(2**63), -1, 7, 2**63 - 1])],
)
def test_labels_of_64_bits(dtype, labels):
    prediction, reference = volumes(SHAPE, labels, dtype)
    scores = faltung.compare(prediction, reference)
    assert list(scores) == labels
    for label in labels:
        assert counts_in(scores[label]) == counts(prediction == label, reference == label)
    chosen = faltung.compare(prediction, reference, labels=labels[::-1], ignore=labels[3])
    assert (list(chosen), chosen[labels[3]].tp) == (labels[::-1], 0)
    found = faltung.confusion_matrix(prediction, reference)
    assert found.labels.tolist() == labels
    assert found.matrix.diagonal().tolist() == [scores[label].tp for label in labels]


def test_negative_labels_beside_uint64():
    prediction, reference = np.array([3, 3, 0], np.uint64), np.array([3, -1, -1], np.int8)
    assert list(faltung.compare(prediction, reference)) == [-1, 3]
    assert faltung.compare(prediction, reference, labels=[-1])[-1].fn == 2
    assert counts_in(faltung.compare(prediction, reference, ignore=-1)[3]) == [1, 0, 0, 0]
    assert faltung.confusion_matrix(prediction, reference).labels.tolist() == [-1, 0, 3]
    prediction[1] = 2**64 - 1
    for function in (faltung.compare, faltung.confusion_matrix):
        with pytest.raises(ValueError, match="negative labels"):
            function(prediction, reference)


def test_many_sparse_labels_need_no_dense_matrix():
    labels = np.arange(100_000) * 10**12
    found = faltung.confusion_matrix(labels, labels[::-1])
    assert np.array_equal([found.prediction, found.reference], [labels, labels[::-1]])
    assert set(found.counts) == {1}
    with pytest.raises(ValueError, match="100000 labels"):
        _ = found.matrix


def test_a_tensor_may_require_a_gradient():
    logits = libraries.load("torch-cpu").put(np.array([-1.0, 1.0])).requires_grad_()
    assert counts_in(faltung.count_masks(logits.sigmoid(), [1, 1], threshold=0.5)) == [1, 0, 1, 0]


def test_operands_lie_on_one_device(library):
    if library.name == "numpy" or library.name.endswith("cpu"):
        assert faltung.compare(library.put(PREDICTION), REFERENCE) == faltung.compare(PREDICTION, REFERENCE)
    else:
        with pytest.raises(ValueError, match="the reference on cpu"):
            faltung.compare(library.put(PREDICTION), REFERENCE)


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"reference": REFERENCE[1:]}, ValueError, "one shape"),
        ({"reference": REFERENCE / 3}, ValueError, "threshold"),
        ({"reference": REFERENCE * 1j}, ValueError, "must be real"),
        ({"reference": "labels.nii"}, FileNotFoundError, "labels.nii"),
        ({"reference": None}, TypeError, "the reference is of type NoneType"),
        ({"reference": faltung.PackedMask(np.zeros(3, np.uint8), SHAPE)}, ValueError, "packed reference"),
        ({"labels": [1.5]}, TypeError, "labels has 1.5"),
        ({"labels": [2**63]}, ValueError, "expected a value of int64"),
        ({"ignore": [1, 2]}, TypeError, "ignore has"),
        ({"regions": [[1, 2]]}, TypeError, "expected a mapping"),
        ({"regions": {1: [2]}}, TypeError, "a region's name"),
        ({"regions": {"none": []}}, ValueError, "no labels"),
        ({"spacing": (1, 2)}, ValueError, "spacing has 2 values"),
        ({"spacing": ()}, ValueError, "spacing is empty"),
        ({"spacing": "1"}, TypeError, "spacing is"),
        ({"threshold": math.nan}, ValueError, "finite"),
        ({"reference_threshold": math.inf}, ValueError, "finite"),
        ({"reference_threshold": 2, "labels": 2}, ValueError, "one of them"),
        ({"convention": "itk"}, ValueError, "'itk'; expected one of monai, medpy, deepmind"),
        ({"instances": "none"}, ValueError, "'none'; expected one of components, labels, brats"),
        ({"instances": True}, TypeError, "expected a string"),
        ({"lesions": {"dilation": 1}}, ValueError, "rules of 'brats'"),
        ({"instances": "brats", "lesions": {"size": 1}}, TypeError, "least_volume"),
        ({"instances": "brats", "lesions": {"dilation": 1.5}}, TypeError, "dilation has 1.5"),
        ({"instances": "brats", "lesions": {"penalty": -1}}, ValueError, "penalty"),
        ({"tolerance": {1.5: 2}}, TypeError, "a tolerance is for 1.5"),
        ({"tolerance": {1: -2}}, ValueError, "not negative"),
        ({"tolerance": {"liver": 2}}, ValueError, "for 'liver', but no score"),
        ({"tolerance": {"05": 2}}, ValueError, "no score"),
        ({"tolerance": {0: 2}}, ValueError, "no score"),
        ({"tolerance": {5: 2}, "ignore": 5}, ValueError, "no score"),
        ({"tolerance": {5: 2}, "labels": [1, 2]}, ValueError, "no score"),
        ({"tolerance": {5: 2}, "threshold": 0.5}, ValueError, "the one score 1"),
        ({"tolerance": {5: 2}, "instances": "labels"}, ValueError, "no score"),
        ({"device": "cuda:99"}, ValueError, "cuda:99"),
        ({"stream": 1}, ValueError, "stream"),
    ],
)
def test_bad_arguments(options, error, words):
    with pytest.raises(error, match=words):
        faltung.compare(**{"prediction": PREDICTION, "reference": REFERENCE, **options})


def test_counts_made_by_hand_have_their_ratios():
    names = ("dice", "iou", "precision", "recall", "specificity")
    expected = [0.5, 1 / 3, 1 / 3, 1, 7 / 9]
    for number in (int, np.uint8):
        assert [getattr(faltung.Counts(*map(number, (1, 2, 0, 7))), name) for name in names] == expected
    batch = faltung.Counts(*np.array([[[1, 0]], [[2, 0]], [[0, 0]], [[7, 0]]]))
    for name, value in zip(names, expected, strict=True):
        np.testing.assert_array_equal(getattr(batch, name), np.array([[value, np.nan]]), strict=True)
    assert faltung.Counts(*np.zeros((4, 0), int)).dice.shape == (0,)
