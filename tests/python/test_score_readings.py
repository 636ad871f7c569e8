"""Operands that would score wrongly if they were read plainly."""

import numpy as np
import pytest

import faltung
from mask_oracle import counts, counts_in, distances, distances_in, volumes

SHAPE = (5, 7, 9)
PREDICTION, REFERENCE = volumes(SHAPE, [0, 1, 2, 3])
PREDICTED, ACTUAL = PREDICTION >= 2, REFERENCE >= 2
BYTES = np.uint8(np.where(PREDICTED, 128 + PREDICTION, 127 - PREDICTION))
LOGITS = np.float32(3 * PREDICTION) - 4


def ball(radius, side, rank):
    return np.uint8(np.sum((np.indices([side] * rank) - (side - 1) / 2) ** 2, axis=0) <= radius**2)


@pytest.mark.parametrize(
    ("prediction", "threshold"), [(BYTES, 128), (LOGITS, 2), (LOGITS, 0), (BYTES / 255, 0.5)]
)
@pytest.mark.parametrize(
    "value", [np.uint8(1), np.uint8(255), np.int64(7), np.float32(1), np.float32(2)], ids=repr
)
def test_a_threshold_spares_a_mask(prediction, threshold, value):
    scores = faltung.compare(prediction, ACTUAL * value, threshold=threshold)
    assert (counts_in(scores[1]), scores.reference_rule) == (counts(PREDICTED, ACTUAL), "mask")
    assert counts_in(faltung.count_masks(prediction, ACTUAL * value, threshold=threshold)) == counts(
        PREDICTED, ACTUAL
    )


@pytest.mark.parametrize(
    ("reference", "options", "actual", "rule"),
    [
        (REFERENCE, {"reference_threshold": 2}, ACTUAL, "reference_threshold"),
        (REFERENCE, {"labels": [3, 1]}, REFERENCE % 2 == 1, "union_of_labels"),
        (REFERENCE, {"labels": 1}, REFERENCE == 1, "union_of_labels"),
        (np.uint8(ACTUAL), {"labels": [2, 3]}, REFERENCE < 0, "union_of_labels"),
        (np.uint8(ACTUAL), {"labels": 1}, ACTUAL, "mask"),
        (np.uint8(255 * ACTUAL), {"labels": 1}, ACTUAL, "mask"),
        (np.float32(REFERENCE + 0.5), {}, ACTUAL, "threshold"),
        (np.float32(REFERENCE + 0.5), {"reference_threshold": 1}, REFERENCE > 0, "reference_threshold"),
    ],
)
def test_ways_to_cut_a_reference(library, reference, options, actual, rule):
    pair = library.put(LOGITS), library.put(reference)
    scores = faltung.compare(*pair, threshold=2, distances=True, **options)
    assert (list(scores), scores.reference_rule) == ([1], rule)
    assert counts_in(scores[1]) == counts(PREDICTED, actual)
    assert distances_in(scores[1]) == pytest.approx(distances(PREDICTED, actual, 1, 2), abs=1e-5)
    by_slice = faltung.count_masks(*pair, threshold=2, batch_axes=1, **options)
    assert counts_in(by_slice) == counts(PREDICTED, actual, axis=(1, 2))


def test_several_labels_need_a_cut_only_past_one():
    assert counts_in(faltung.compare(LOGITS, REFERENCE, threshold=1)[1]) == counts(PREDICTED, REFERENCE != 0)
    for function in (faltung.compare, faltung.count_masks):
        with pytest.raises(
            ValueError, match=r"keep them all or only those from 2 up; .*reference_threshold.*labels"
        ):
            function(LOGITS, REFERENCE, threshold=2)


@pytest.mark.parametrize(("value", "options"), [(1, {}), (4, {}), (4, {"labels": 4})])
def test_an_ignored_label_is_no_second_value(value, options):
    reference = np.where(REFERENCE == 1, 9, ACTUAL * value)
    score = faltung.compare(BYTES, reference, threshold=128, ignore=9, **options)[1]
    assert counts_in(score) == counts(PREDICTED, ACTUAL, REFERENCE != 1)


@pytest.mark.parametrize("values", [(255, 1), (1, 255), (65535, 1), (255, 65535)])
def test_masks_may_store_truth_differently(values):
    options = {"distances": True, "instances": "components"}
    scores = faltung.compare(PREDICTED * values[0], ACTUAL * values[1], **options)
    assert (scores, scores.reference_rule) == (faltung.compare(PREDICTED, ACTUAL, **options), "mask")


@pytest.mark.parametrize(
    ("prediction", "reference", "options", "dices"),
    [
        ([2, 0], [3, 0], {}, {2: 0, 3: 0}),
        ([2, 0], [1, 0], {}, {1: 0, 2: 0}),
        ([255, 0], [255, 0], {}, {255: 1}),
        ([255, 2], [1, 0], {}, {1: 0, 2: 0, 255: 0}),
        ([255, 0], [1, 0], {"labels": [1, 255]}, {1: 0, 255: 0}),
        ([255, 0], [1, 0], {"ignore": 255, "labels": [1, 255]}, {1: 0, 255: 0}),
        ([255, 0], [1, 0], {"instances": "labels"}, {1: 1}),
    ],
)
def test_other_lone_labels_stay_labels(prediction, reference, options, dices):
    scores = faltung.compare(prediction, reference, **options)
    assert ({key: score.dice for key, score in scores.items()}, scores.reference_rule) == (dices, "labels")


def test_label_one_stands_for_a_mask_beside_an_empty_one():
    assert counts_in(faltung.compare([255, 0], [0, 0], labels=1)[1]) == [0, 1, 0, 1]


@pytest.mark.parametrize("convention", ["monai", "medpy", "deepmind"])
def test_an_ignored_half_makes_no_surface(convention):
    reference = ball(20, 56, 3)
    reference[28:] = 255
    scores = faltung.compare(ball(25, 56, 3), reference, ignore=255, distances=True, convention=convention)
    assert (scores[1].nsd, scores[1].convention, scores.convention) == (0, convention, convention)


@pytest.mark.parametrize("shape", [(128, 128, 1), (128, 1, 128), (1, 1, 128, 128)])
def test_an_axis_of_one_makes_no_surface(shape):
    discs = ball(45, 128, 2), ball(40, 128, 2)
    score = faltung.compare(*(disc.reshape(shape) for disc in discs), distances=True)[1]
    assert distances_in(score) == pytest.approx(distances(discs[0] == 1, discs[1] == 1, 1, 2))
    assert score.nsd == 0


@pytest.mark.parametrize("dtype", ["int8", "float16", "float32", "float64"])
@pytest.mark.parametrize("background", [-1, np.int8(REFERENCE) - 1], ids=["signs", "with zeros"])
@pytest.mark.parametrize(("prediction", "threshold"), [(LOGITS, 0), (BYTES, 128), (PREDICTED, None)])
def test_a_negative_value_in_the_reference_is_not_taken_for_true(dtype, background, prediction, threshold):
    reference = np.where(ACTUAL, 1, background).astype(dtype)
    for function in (faltung.compare, faltung.count_masks):
        with pytest.raises(ValueError, match=r"holds -1, .* ignore -1, or give reference_threshold 1"):
            function(prediction, reference, threshold=threshold)
    for options, kept in (({"reference_threshold": 1}, REFERENCE >= 0), ({"ignore": -1}, reference != -1)):
        score = faltung.compare(prediction, reference, threshold=threshold, **options)[1]
        assert counts_in(score) == counts(PREDICTED, ACTUAL, kept)


def test_negative_values_are_refused_in_channels_and_beside_a_mask(library):
    signs, mask = library.put(np.float32(2 * ACTUAL - 1)), library.put(ACTUAL)
    with pytest.raises(ValueError, match="reference holds -1"):
        faltung.compare(library.put(np.float32(ACTUAL)), signs, channel_axis=0)
    with pytest.raises(ValueError, match=r"from -1 to 1, .* give a threshold"):
        faltung.compare(signs, mask)
    assert faltung.compare(signs, mask, threshold=1)[1].dice == 1


@pytest.mark.parametrize(
    ("reference", "threshold", "cut"),
    [
        (0.9 * ACTUAL, 128, 0.5),
        (0.05 + 0.9 * ACTUAL, 0, 0.5),
        (np.where(ACTUAL, 1, REFERENCE - 1).astype("int8"), 0.5, 0.5),
    ],
)
def test_a_reference_on_another_scale_needs_its_own_threshold(library, reference, threshold, cut):
    pair = library.put(np.float32(threshold + LOGITS)), library.put(reference.astype(reference.dtype.kind))
    for options in ({}, {"labels": 1})[: 1 + (reference.dtype.kind == "f")]:
        with pytest.raises(ValueError, match="reference_threshold"):
            faltung.compare(*pair, threshold=threshold, **options)
    scores = faltung.compare(*pair, threshold=threshold, reference_threshold=cut)
    assert counts_in(scores[1]) == counts(PREDICTED, ACTUAL)


@pytest.mark.parametrize("dtype", ["int8", "float32"])
@pytest.mark.parametrize("threshold", [0, 2])
def test_a_reference_of_minus_one_alone_is_not_all_true(dtype, threshold):
    with pytest.raises(ValueError, match="reference_threshold"):
        faltung.compare(LOGITS, np.full(SHAPE, -1, dtype), threshold=threshold)


@pytest.mark.parametrize("actual", [ACTUAL, REFERENCE < 0], ids=["mask", "empty"])
@pytest.mark.parametrize("labels", [None, 1])
def test_a_prediction_of_the_ignored_label_needs_a_threshold(actual, labels):
    pair = 255 * PREDICTED, np.uint8(actual)
    with pytest.raises(ValueError, match=r"a mask or empty with gaps.* labels 1 and 255"):
        faltung.compare(*pair, ignore=255, labels=labels)
    assert counts_in(faltung.compare(*pair, ignore=255, threshold=1)[1]) == counts(PREDICTED, actual)


def test_counts_need_a_threshold_where_scores_do():
    for function in (faltung.compare, faltung.count_masks):
        with pytest.raises(ValueError, match="give a threshold"):
            function(BYTES, REFERENCE / 3, reference_threshold=0.5)
    assert counts_in(faltung.count_masks(PREDICTION, REFERENCE)) == counts(PREDICTION != 0, REFERENCE != 0)


def test_a_prediction_of_whole_scores_needs_a_threshold(library):
    reference = library.put(np.uint8([~ACTUAL, ACTUAL]))
    for options in ({"channel_axis": 0}, {"channel_axis": 0, "reference_threshold": 1}):
        for values in ((240, 15), (4, -4)):
            with pytest.raises(ValueError, match="give a threshold"):
                faltung.compare(
                    library.put(np.int16(np.where([~PREDICTED, PREDICTED], *values))), reference, **options
                )
        scores = faltung.compare(library.put(255 * np.uint8([~PREDICTED, PREDICTED])), reference, **options)
        assert counts_in(scores[1]) == counts(PREDICTED, ACTUAL)


@pytest.mark.parametrize("axis", [1, 3])
def test_a_batch_of_one_hot_pictures_is_no_batch_of_volumes(axis):
    pictures = np.uint8(np.stack([~ACTUAL, ACTUAL], axis))
    with_gap = pictures.copy()
    with_gap[0] = 255
    turned = np.asfortranarray(pictures)
    for pair, options in (
        ((turned, turned), {}),
        ((pictures, faltung.pack_mask(pictures)), {}),
        ((pictures, with_gap), {"ignore": 255}),
        ((pictures, 0.1 + 0.8 * pictures), {"threshold": 0.5}),
    ):
        with pytest.raises(ValueError, match=f"give {axis} as the channel axis"):
            faltung.compare(*pair, batch_axes=1, **options)
    assert faltung.compare(pictures[:, None], pictures[:, None], batch_axes=1)[0][1].tp == ACTUAL[0].size


def test_a_lesion_of_the_least_volume_is_left_out_despite_rounding():
    lesion = np.pad(np.ones((2, 5, 5), bool), 1)
    found = [
        faltung.compare(lesion, lesion, instances="brats", spacing=spacing)[1].instance_tp
        for spacing in (1.00000002, 1.00001)
    ]
    assert found == [0, 1]
