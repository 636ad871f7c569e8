"""`faltung compare` on files that could be read in two ways, or that would score wrongly if read plainly."""

import nibabel
import numpy as np
import pytest

from comparing import array_scores, counts, dices, report, scores
from volumes import save_nifti

PREDICTION, REFERENCE = np.random.default_rng(2).integers(0, 5, (2, 6, 7, 8), "u1")


def one_hot(labels, axis=0):
    return np.uint8(np.stack([labels == label for label in range(5)], axis))


def ball(radius, side, rank):
    return np.uint8(np.sum((np.indices([side] * rank) - side // 2) ** 2, axis=0) <= radius**2)


@pytest.mark.parametrize(("axis", "lead"), [(1, (None,)), (0, ()), (-1, ()), (4, (None,))])
def test_one_hot_arrays_need_their_channel_axis(faltung, axis, lead):
    flags = ("--distances", "--spacing", "3,2,1", "--instances", "components")
    expected = array_scores(faltung, PREDICTION, REFERENCE, *flags)
    pair = [one_hot(labels[lead], axis) for labels in (PREDICTION, REFERENCE)]
    found = array_scores(faltung, *pair, "--channel-axis", axis, *flags)
    assert found == {label: pytest.approx(score) for label, score in expected.items()}
    message = faltung.refuse("compare", "p.npy", "r.npy")
    assert all(option in message for option in ("--channel-axis", "--batch-axes"))
    found = array_scores(faltung, one_hot(0 * PREDICTION[lead], axis), pair[1], "--channel-axis", axis)
    assert dices(found) == dict.fromkeys("1234", 0)


def test_channels_do_not_pair_with_labels(faltung):
    np.save("p.npy", one_hot(PREDICTION))
    np.save("r.npy", REFERENCE)
    assert "take the argmax" in faltung.refuse("compare", "p.npy", "r.npy", "--channel-axis", 0)


def test_a_one_hot_picture_is_no_volume(faltung):
    expected = array_scores(faltung, PREDICTION[0], REFERENCE[0])
    pair = [one_hot(labels[0])[None] for labels in (PREDICTION, REFERENCE)]
    assert array_scores(faltung, *pair, "--channel-axis", 1) == expected
    message = faltung.refuse("compare", "p.npy", "r.npy")
    assert all(option in message for option in ("--channel-axis 1", "--batch-axes 0"))
    assert list(scores(faltung, "p.npy", "r.npy", "--batch-axes", 0)) == ["1"]


def test_a_batch_of_one_hot_pictures_is_no_batch_of_volumes(faltung):
    pictures = one_hot(REFERENCE).swapaxes(0, 1)
    np.save("r.npy", pictures)
    assert "give 1 as the channel axis" in faltung.refuse("compare", "r.npy", "r.npy", "--batch-axes", 1)
    np.save("r.npy", pictures[:1, None])
    assert list(scores(faltung, "r.npy", "r.npy", "--batch-axes", 1, "--channel-axis", 1)) == ["1"]


def test_channels_may_be_probabilities_in_a_turned_file(faltung):
    flags = ("--labels", "3,1", "--distances", "--tolerance", "3=1")
    expected = array_scores(faltung, PREDICTION, REFERENCE, *flags)
    flipped = nibabel.affines.from_matvec(np.diag([-1, 1, 1]), [7, 0, 0])
    save_nifti("p.nii", np.float32(0.1 + 0.6 * one_hot(PREDICTION))[..., ::-1], flipped)
    save_nifti("r.nii", one_hot(REFERENCE))
    found = scores(faltung, "p.nii", "r.nii", "--channel-axis", 0, "--threshold", 0.5, *flags)
    assert found == {label: pytest.approx(score) for label, score in expected.items()}


def test_each_item_of_a_batch_is_a_case(faltung):
    batch = np.array([[PREDICTION, REFERENCE], [REFERENCE, 0 * REFERENCE]])
    expected = [array_scores(faltung, item, REFERENCE, "--distances") for item in batch.reshape(4, 6, 7, 8)]
    for encode, flags in ((np.uint8, ()), (lambda labels: one_hot(labels, 2), ("--channel-axis", 2))):
        np.save("p.npy", encode(batch))
        np.save("r.npy", encode(np.broadcast_to(REFERENCE, batch.shape)))
        cases = report(faltung, "p.npy", "r.npy", "--batch-axes", 2, "--distances", *flags)["cases"]
        assert [case["name"] for case in cases] == ["p[0][0]", "p[0][1]", "p[1][0]", "p[1][1]"]
        assert [case["labels"] for case in cases] == expected


def test_the_overlay_of_a_batch_names_its_case(faltung):
    save_nifti("p.nii", [REFERENCE, PREDICTION])
    save_nifti("r.nii", [REFERENCE, REFERENCE])
    found = report(faltung, "p.nii", "r.nii", "--batch-axes", 1, "--overlay", "o.png")["conventions"][
        "overlay"
    ]
    assert (found["case"], found["disagreements"]) == ("p[1]", np.sum(PREDICTION != REFERENCE, (1, 2)).max())


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--channel-axis 4", "has 4 axes"),
        ("--channel-axis 3", "axis 3 runs through the patient"),
        ("--batch-axes 2", "axis 1 runs through the patient"),
        ("--batch-axes -1", "--batch-axes"),
        ("--batch-axes 1 --channel-axis 0", "among"),
    ],
)
def test_axes_that_are_no_channels_and_no_batch(faltung, flags, cause):
    save_nifti("a.nii", one_hot(REFERENCE))
    assert cause in faltung.refuse("compare", "a.nii", "a.nii", *flags.split())


@pytest.mark.parametrize("shape", [(128, 128, 1), (128, 1, 128), (1, 128, 128)])
@pytest.mark.parametrize(("convention", "assd"), [("monai", 4.853), ("deepmind", 4.662)])
def test_an_axis_of_one_makes_no_surface(faltung, shape, convention, assd):
    discs, flags = (ball(45, 128, 2), ball(40, 128, 2)), ("--distances", "--convention", convention)
    expected = array_scores(faltung, *discs, *flags)["1"]
    assert (expected["nsd"], expected["assd"]) == (0, pytest.approx(assd, abs=5e-4))
    for name, disc in zip("pr", discs, strict=True):
        save_nifti(f"{name}.nii", disc.reshape(shape))
    assert scores(faltung, "p.nii", "r.nii", *flags)["1"] == pytest.approx(expected)


@pytest.mark.parametrize("convention", ["monai", "deepmind"])
def test_an_ignored_half_makes_no_surface(faltung, convention):
    reference = ball(20, 56, 3)
    reference[28:] = 255
    flags = ("--ignore", 255, "--distances", "--convention", convention)
    found = array_scores(faltung, ball(25, 56, 3), reference, *flags)["1"]
    assert found["nsd"] == 0
    assert 4 < found["assd"] < 5  # The radii differ by 5, and the voxels' steps come a little closer.


def test_masks_may_have_different_values(faltung):
    prediction, reference = np.uint8([[0, 1, 1, 1, 0]]), np.uint8([[0, 1, 1, 0, 1]])
    for scales in ((255, 1), (1, 255)):
        found = array_scores(faltung, prediction * scales[0], reference * scales[1], "--overlay", "o.png")
        assert {label: counts(score) for label, score in found.items()} == {"1": [2, 1, 1, 1]}
        overlay = report(faltung, "p.npy", "r.npy", "--overlay", "o.png")["conventions"]["overlay"]
        assert overlay["disagreements"] == 2
    assert dices(array_scores(faltung, prediction * 2, reference)) == {"1": 0, "2": 0}


@pytest.mark.parametrize(
    ("prediction", "threshold"), [(np.uint8([[3, 200, 128, 130, 127]]), 128), ([[-4.0, 2, 7.5, 3, 1.9]], 2)]
)
def test_a_threshold_cuts_the_prediction_and_spares_a_mask(faltung, prediction, threshold):
    def found(reference, *flags):
        np.save("p.npy", prediction)
        np.save("r.npy", [reference])
        whole = report(faltung, "p.npy", "r.npy", "--threshold", threshold, "--overlay", "o.png", *flags)
        (score,) = whole["cases"][0]["labels"].values()
        assert whole["conventions"]["overlay"]["disagreements"] == score["fp"] + score["fn"]
        return counts(score)

    for mask in ([0, 1, 1, 0, 1], [0, 255, 255, 0, 255], [0.0, 1, 1, 0, 1]):
        assert found(mask) == [2, 1, 1, 1]
    assert found([0, 1, 1, 9, 1], "--ignore", 9) == [2, 0, 1, 1]
    assert found([0, 0.4, 0.6, 0.1, 0.9], "--reference-threshold", 0.5) == [1, 2, 1, 1]
    assert found([0, 1, 2, 3, 3], "--reference-threshold", 2) == [2, 1, 1, 1]
    assert found([0, 1, 2, 3, 3], "--labels", "1,2") == [2, 1, 0, 2]
    message = faltung.refuse("compare", "p.npy", "r.npy", "--threshold", threshold)
    assert all(option in message for option in ("labels", "--reference-threshold"))


def test_an_array_from_nibabel_fits_its_cubic_file_both_ways(faltung):
    save_nifti("r.nii", REFERENCE[:, :6, :6])
    np.save("p.npy", nibabel.load("r.nii").dataobj)
    for pair in (("p.npy", "r.nii"), ("r.nii", "p.npy")):
        message = faltung.refuse("compare", *pair)
        assert all(part in message for part in ("nibabel", "--ignore-geometry"))
    np.save("p.npy", np.load("p.npy").T)
    assert dices(scores(faltung, "p.npy", "r.nii", "--ignore-geometry")) == dict.fromkeys("1234", 1)
