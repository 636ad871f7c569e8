"""Paths as the operands of faltung.compare."""

from functools import partial

import numpy as np
import pytest

import faltung
from mask_oracle import volumes

nibabel = pytest.importorskip("nibabel")
nrrd = pytest.importorskip("nrrd")
tifffile = pytest.importorskip("tifffile")

PREDICTION, REFERENCE = (each.astype(np.uint8) for each in volumes((5, 7, 9), [0, 1, 2]))
SPACING = (0.5, 1.25, 3)
AFFINE = nibabel.affines.from_matvec(nibabel.eulerangles.euler2mat(0.3, 0.1, -0.2) * SPACING, (10, -20, 30))
compare = partial(faltung.compare, device="cpu")


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def numbers(scores):
    return [value for score in scores.values() for value in (score.tp, score.fp, score.fn, score.assd or 0)]


def test_files_are_aligned_and_measured_by_their_geometry(tmp_path):
    turned = nibabel.Nifti1Image(PREDICTION, AFFINE).as_reoriented([[2, -1], [0, 1], [1, -1]])
    nibabel.save(turned, "prediction.nii.gz")
    nibabel.save(nibabel.Nifti1Image(REFERENCE[..., None], AFFINE), "reference.nii")
    expected = numbers(compare(PREDICTION, REFERENCE, spacing=SPACING, distances=True))
    for prediction in ("prediction.nii.gz", turned, PREDICTION.T):
        found = compare(prediction, tmp_path / "reference.nii", distances=True)
        assert numbers(found) == pytest.approx(expected)
    assert faltung.count_masks("prediction.nii.gz", "reference.nii") == faltung.count_masks(
        PREDICTION, REFERENCE
    )


def test_files_on_different_grids_are_refused():
    nibabel.save(nibabel.Nifti1Image(PREDICTION, AFFINE), "prediction.nii")
    nibabel.save(nibabel.Nifti1Image(REFERENCE, np.eye(4)), "reference.nii")
    with pytest.raises(ValueError, match="ignore_geometry"):
        compare("prediction.nii", "reference.nii")
    found = compare("prediction.nii", "reference.nii", ignore_geometry=True)
    assert numbers(found) == numbers(compare(PREDICTION, REFERENCE))


def test_channels_may_lie_between_the_spatial_axes():
    channels = [np.stack([each == label for label in range(3)], 1) for each in (PREDICTION, REFERENCE)]
    for name, values in zip(("a.tif", "b.tif"), channels, strict=True):
        tifffile.imwrite(name, values.astype(np.uint8), imagej=True, metadata={"axes": "ZCYX"})
    assert numbers(compare("a.tif", "b.tif", channel_axis=1)) == numbers(compare(PREDICTION, REFERENCE))
    with pytest.raises(ValueError, match="channel_axis must name"):
        compare("a.tif", "b.tif")


def test_a_picture_in_colour_must_be_grey():
    grey = np.stack([REFERENCE[0]] * 3 + [np.full((7, 9), 255, np.uint8)], -1)
    faltung.write("grey.png", grey)
    assert numbers(compare(PREDICTION[0], "grey.png")) == numbers(compare(PREDICTION[0], REFERENCE[0]))
    grey[0, 0, 1] += 1
    faltung.write("colour.png", grey)
    with pytest.raises(ValueError, match=r"colour\.png: has colour"):
        compare(PREDICTION[0], "colour.png")


def test_gaps_must_be_ignored():
    faltung.write("gaps.tif", np.ma.masked_equal(REFERENCE, 2))
    with pytest.raises(ValueError, match="give ignore=255"):
        compare(PREDICTION, "gaps.tif")
    expected = compare(PREDICTION, np.where(REFERENCE == 2, 255, REFERENCE), ignore=255)
    assert numbers(compare(PREDICTION, "gaps.tif", ignore=255)) == numbers(expected)


def test_files_that_could_pair_in_several_ways_are_refused():
    for name in ("liver", "spleen"):
        fields = {"Segment0_Name": name, "Segment0_Layer": "0", "Segment0_LabelValue": "1"}
        nrrd.write(f"{name}.seg.nrrd", REFERENCE % 2, fields)
    assert compare("liver.seg.nrrd", "liver.seg.nrrd")[1].dice == 1
    with pytest.raises(ValueError, match="segments differ in their names"):
        compare("liver.seg.nrrd", "spleen.seg.nrrd")

    for _ in range(2):
        tifffile.imwrite("series.tif", REFERENCE[0], append=True)
    with pytest.raises(ValueError, match=r"holds the images 0 \(7 x 9\), 1"):
        compare("series.tif", "series.tif")
