"""Images of SimpleITK and nibabel, which are aligned by their geometry."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import faltung
from mask_oracle import volumes

nibabel = pytest.importorskip("nibabel")
sitk = pytest.importorskip("SimpleITK")

PREDICTION, REFERENCE = volumes((5, 7, 9), [0, 1, 2])
SPACING = (0.5, 1.25, 3)
AFFINE = nibabel.affines.from_matvec(nibabel.eulerangles.euler2mat(0.3, 0.1, -0.2) * SPACING, (10, -20, 30))
EXPECTED = faltung.compare(PREDICTION, REFERENCE, spacing=SPACING, distances=True, device="cpu")


def nifti(values, affine=AFFINE):
    return nibabel.Nifti1Image(values, affine)


@pytest.fixture
def through(tmp_path):
    """Saves an image of nibabel, and reads it by a library's function."""
    names = (tmp_path / f"{number}.nii" for number in range(99))

    def convert(read, image):
        nibabel.save(image, path := next(names))
        return read(path)

    return convert


def assert_expected(scores):
    assert list(scores) == list(EXPECTED)
    for label, score in EXPECTED.items():
        assert (scores[label].tp, scores[label].assd) == (score.tp, pytest.approx(score.assd, abs=1e-5))


@pytest.mark.parametrize(
    "readers", [(a, b) for a in (sitk.ReadImage, nibabel.load) for b in (sitk.ReadImage, nibabel.load)]
)
def test_axes_are_turned_and_flipped(through, readers):
    turned = nifti(PREDICTION).as_reoriented([[2, -1], [0, 1], [1, -1]])
    pair = through(readers[0], turned), through(readers[1], nifti(REFERENCE))
    assert_expected(faltung.compare(*pair, distances=True))
    assert faltung.count_masks(*pair) == faltung.count_masks(PREDICTION, REFERENCE)
    assert np.array_equal(
        faltung.confusion_matrix(*pair).matrix, faltung.confusion_matrix(PREDICTION, REFERENCE).matrix
    )


@pytest.mark.parametrize("read", [sitk.ReadImage, nibabel.load])
def test_real_volumes(masks, read):
    pair = read(masks / "derived/lps.nii.gz"), read(masks / "totalseg_full.nii.gz")
    scores = faltung.compare(*pair, labels=5, distances=True)
    assert (scores[5].dice, scores[5].hd95) == pytest.approx((0.9814, 3), abs=1e-4)
    assert scores.spacing == pytest.approx((3, 3, 3))


@pytest.mark.parametrize("name", ["autoscaled_int16", "trailing1", "permuted", "qform_disagrees", "be_int16"])
def test_other_encodings(masks, name):
    reference = nibabel.load(masks / "totalseg_full.nii.gz")
    found = faltung.compare(nibabel.load(masks / f"derived/{name}.nii.gz"), reference)
    assert found == faltung.compare(nibabel.load(masks / "totalseg_fast.nii.gz"), reference)


def test_an_array_has_the_order_of_the_images_library(through):
    image = through(sitk.ReadImage, nifti(REFERENCE))
    assert_expected(faltung.compare(PREDICTION.T, image, distances=True))
    assert_expected(faltung.compare(PREDICTION, nifti(REFERENCE), distances=True))
    assert_expected(faltung.compare(nifti(PREDICTION), REFERENCE, distances=True))
    with pytest.raises(ValueError, match="transpose one"):
        faltung.compare(PREDICTION, image)


def test_a_cube_fits_both_ways():
    cube = REFERENCE[:, :5, :5]
    for pair in (
        (cube, nifti(cube)),
        (sitk.GetImageFromArray(cube), cube),
        (faltung.pack_mask(cube), nifti(cube)),
    ):
        with pytest.raises(ValueError, match=r"axes reversed.*ignore_geometry"):
            faltung.compare(*pair)
        assert faltung.compare(*pair, ignore_geometry=True)[1].dice == 1


def test_other_grids_are_refused(through):
    moved = nifti(PREDICTION, AFFINE + np.outer([30, 0, 0, 0], [0, 0, 0, 1]))
    with pytest.raises(ValueError, match="its origin is 30 mm away"):
        faltung.compare(moved, nifti(REFERENCE))
    reference = through(sitk.ReadImage, nifti(REFERENCE))
    assert_expected(faltung.compare(moved, reference, distances=True, ignore_geometry=True))


def test_sheared_grids_have_no_distances():
    sheared = nifti(REFERENCE, np.eye(4) + np.outer([0.3, 0, 0, 0], [0, 1, 0, 0]))
    assert faltung.compare(sheared, sheared)[1].dice == 1
    for pair in ((sheared, sheared), (sheared, REFERENCE)):
        with pytest.raises(ValueError, match="right angles"):
            faltung.compare(*pair, distances=True)


def test_a_spacing_must_agree_with_the_images():
    pair = nifti(PREDICTION), nifti(REFERENCE)
    assert_expected(faltung.compare(*pair, spacing=SPACING, distances=True))
    with pytest.raises(ValueError, match="leave it out"):
        faltung.compare(*pair, spacing=1, distances=True)


def test_a_header_with_no_position_and_another_unit(through):
    unplaced = nifti(PREDICTION, None)
    unplaced.header.set_zooms(1000 * np.array(SPACING))
    unplaced.header.set_xyzt_units("micron")
    for prediction in (unplaced, through(nibabel.load, unplaced)):
        assert_expected(faltung.compare(prediction, nifti(REFERENCE), distances=True))


@pytest.mark.parametrize("kind", ["AnalyzeImage", "Spm2AnalyzeImage", "MGHImage", "Nifti2Image"])
def test_other_formats_of_nibabel(kind):
    pair = (getattr(nibabel, kind)(each, np.diag([-0.5, 1.25, 3, 1])) for each in (PREDICTION, REFERENCE))
    assert_expected(faltung.compare(*pair, distances=True))


def test_a_picture_against_a_volume_of_one_slice():
    flat, thin = sitk.GetImageFromArray(PREDICTION[0]), sitk.GetImageFromArray(REFERENCE[:1])
    assert faltung.compare(flat, thin) == faltung.compare(PREDICTION[0], REFERENCE[0])
    assert faltung.compare(thin, flat) == faltung.compare(REFERENCE[0], PREDICTION[0])


def test_channels_of_an_image():
    pair = [nifti(np.uint8(each[..., None] == np.arange(3))) for each in (PREDICTION, REFERENCE)]
    turned = pair[0].as_reoriented([[1, -1], [0, 1], [2, 1]])
    assert_expected(faltung.compare(turned, pair[1], channel_axis=-1, distances=True))
    for options in ({}, {"batch_axes": 1}):
        with pytest.raises(ValueError, match="must name all others"):
            faltung.compare(*pair, **options)


def test_one_image_is_its_array():
    image = sitk.GetImageFromArray(REFERENCE)
    assert np.array_equal(faltung.label_components(image)[0], faltung.label_components(REFERENCE)[0])


def test_an_image_is_refused_where_its_geometry_would_be_lost():
    for image in (sitk.GetImageFromArray(REFERENCE), nifti(REFERENCE)):
        with pytest.raises(TypeError, match="no geometry"):
            faltung.pack_mask(image)
        pytest.importorskip("dask.array")
        for pair in ((image, REFERENCE), (REFERENCE, image)):
            with pytest.raises(TypeError, match="no geometry"):
                faltung.dask.compare(*pair)


def test_segments_pair_by_value_only_where_their_names_agree():
    def segmentation(*segments):
        image = sitk.GetImageFromArray(REFERENCE)
        for number, segment in enumerate(segments):
            for key, value in zip(("Name", "Layer", "LabelValue"), segment, strict=True):
                image.SetMetaData(f"Segment{number}_{key}", str(value))
        return image

    plain, layered = segmentation(("a", 0, 1), ("b", 0, 2)), segmentation(("a", 0, 1), ("b", 1, 1))
    for other in (segmentation(("b", 0, 2), ("a", 0, 1)), segmentation()):
        assert faltung.compare(other, plain)[2].dice == 1
    for pair in ((segmentation(("a", 0, 2), ("b", 0, 1)), plain), (layered, layered)):
        with pytest.raises(ValueError, match="by name or by value"):
            faltung.compare(*pair)


def test_an_axis_of_one_does_not_tell_the_order_of_a_square():
    square = REFERENCE[0, :, :7]
    with pytest.raises(ValueError, match="axes reversed"):
        faltung.compare(square[None], sitk.GetImageFromArray(square))


def test_neither_library_is_imported():
    code = "import sys, faltung; faltung.compare([1], [1], device='cpu'); print(*sys.modules)"
    folder = Path(faltung.__file__).parents[1]
    modules = subprocess.check_output([sys.executable, "-c", code], cwd=folder, text=True).split()
    assert {"nibabel", "SimpleITK"}.isdisjoint(modules)
