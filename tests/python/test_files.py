"""faltung.read and faltung.write, against the libraries that each format's users have."""

import os
import pickle
from dataclasses import replace

import numpy as np
import pytest

import faltung

fits = pytest.importorskip("astropy.io.fits")
nibabel = pytest.importorskip("nibabel")
tifffile = pytest.importorskip("tifffile")

IMAGE = np.random.default_rng(0).integers(1, 4096, (12, 16), dtype=np.uint16)
STACK = np.random.default_rng(1).integers(1, 4096, (3, 2, 12, 16), dtype=np.uint16)
BOX = np.ones((3, 3)) / 9
SKY = {"CTYPE1": "RA---TAN", "CTYPE2": "DEC--TAN", "CRPIX1": 5.0, "CRPIX2": 7.0, "CRVAL1": 150.0}
SKY |= {"CRVAL2": 2.0, "CDELT1": -1e-4, "CDELT2": 1e-4, "BUNIT": "Jy/beam", "BMAJ": 3e-4, "OBJECT": "M31"}
AFFINE = nibabel.affines.from_matvec(nibabel.eulerangles.euler2mat(0.3, 0.1, -0.2) * (0.5, 1, 3), (1, -2, 3))


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def blurred(values, **options):
    return faltung.convolve(values, BOX, device="cpu", **options)


def sky_map(values=IMAGE, **cards):
    fits.writeto("map.fits", values, fits.Header(SKY | cards))
    return faltung.read("map.fits")


def with_gaps():
    tifffile.imwrite("gaps.tif", np.where(IMAGE > 3500, 0, IMAGE), extratags=[(42113, "s", 0, "0", True)])
    return faltung.read("gaps.tif")


def mosaic(second=IMAGE + 1):
    table = fits.BinTableHDU.from_columns([fits.Column("flux", "E", array=[1.5])], name="STARS")
    images = [fits.ImageHDU(*each) for each in ((IMAGE, None, "SCI"), (IMAGE % 2, None, "DQ"))]
    fits.HDUList([fits.PrimaryHDU(), *images, table, fits.ImageHDU(second, name="SCI")]).writeto(
        "mosaic.fits"
    )


@pytest.mark.parametrize("extension", ["tif", "ome.tif", "fits", "nii.gz", "nrrd", "mha", "png"])
def test_a_calibration_of_ones_own_comes_back(tmp_path, extension):
    path = tmp_path / f"new.{extension}"
    faltung.write(path, IMAGE, faltung.Calibration(axes="YX", spacing=(0.25, 0.5), units="micron"))
    values, calibration = faltung.read(path)
    assert type(values) is np.ndarray and values.dtype == IMAGE.dtype and np.array_equal(values, IMAGE)
    microns = {"um": 1, "mm": 1e3, "cm": 1e4, "m": 1e6}[calibration.units[0]]
    assert np.allclose(np.multiply(calibration.spacing, microns), (0.25, 0.5))
    assert (calibration.spatial_axes, calibration.source) == ((0, 1), path)


def test_a_hyperstack_keeps_what_imagej_knows():
    labels = [f"plane {number}" for number in range(6)]
    metadata = {"axes": "ZCYX", "spacing": 0.3, "unit": "um", "Labels": labels, "Info": "63x µ"}
    tifffile.imwrite("cells.tif", STACK, imagej=True, resolution=(10, 10), metadata=metadata)
    values, calibration = faltung.read("cells.tif")
    assert (calibration.axes, calibration.spatial_axes) == ("ZCYX", (0, 2, 3))
    assert calibration.spacing == (0.3, None, 0.1, 0.1) and calibration.units == ("um", "", "um", "um")

    result = blurred(values)
    faltung.write("out.tif", result, pickle.loads(pickle.dumps(calibration)))
    with tifffile.TiffFile("out.tif") as file:
        assert np.array_equal(file.asarray(), result) and file.series[0].axes == "ZCYX"
        assert file.pages[0].resolution == (10, 10)
        assert [file.imagej_metadata[key] for key in ("spacing", "Labels", "Info")] == [0.3, labels, "63x µ"]

    faltung.write("out.fits", result, calibration)
    assert faltung.read("out.fits")[1].spacing == calibration.spacing


def test_a_map_keeps_its_cards_but_those_that_a_filter_makes_false():
    values, calibration = sky_map(IMAGE.astype("f4"))
    assert calibration.value_unit == "Jy/beam"
    faltung.write("map.fits", blurred(values), calibration)
    result, header = fits.getdata("map.fits", header=True)
    assert np.array_equal(result, blurred(values))
    assert {key: header.get(key) for key in SKY} == SKY | {"BMAJ": None}
    assert "bmaj = 0.0003" in str(header["HISTORY"])


def test_values_that_are_unchanged_keep_their_stored_numbers():
    unit = fits.PrimaryHDU(IMAGE.astype("i2"), fits.Header(SKY))
    unit.header.update(BSCALE=0.1, BZERO=5.0, BLANK=int(IMAGE[0, 0]))
    unit.writeto("scaled.fits")
    values, calibration = faltung.read("scaled.fits")
    assert np.allclose(values, fits.getdata("scaled.fits"), equal_nan=True) and np.isnan(values[0, 0])
    faltung.write("copy.fits", values, calibration)
    assert fits.FITSDiff("scaled.fits", "copy.fits", ignore_comments=["*"]).identical


def test_an_offset_moves_the_coordinates():
    values, calibration = sky_map()
    faltung.write("crop.fits", values[2:, 3:9], calibration, offset=(2, 3))
    faltung.write("full.fits", blurred(values, mode="full"), calibration, offset=(-1, -1))
    found = [
        [fits.getheader(name).get(key) for key in ("CRPIX1", "CRPIX2", "BMAJ")]
        for name in ("crop.fits", "full.fits")
    ]
    assert found == [[2, 5, 3e-4], [6, 8, None]]
    with pytest.raises(ValueError, match=r"\(10, 16\), but the calibration is of \(12, 16\).*offset"):
        faltung.write("crop.fits", values[2:], calibration)


def test_a_new_unit_takes_the_old_ones_place():
    values, calibration = sky_map(GAIN=2.0)
    faltung.write("out.fits", values * 3.0, replace(calibration, value_unit="K"))
    assert (fits.getheader("out.fits")["BUNIT"], "GAIN" in fits.getheader("out.fits")) == ("K", False)


@pytest.mark.parametrize("extension", ["nii", "nrrd", "mha", "tif"])
def test_a_volume_keeps_its_place_in_the_patient(extension):
    nibabel.save(nibabel.Nifti1Image(STACK[:, 0].T, AFFINE), "scan.nii.gz")
    values, calibration = faltung.read("scan.nii.gz")
    assert np.array_equal(values, STACK[:, 0]) and np.allclose(calibration.origin, AFFINE[:3, 3])
    faltung.write(f"out.{extension}", blurred(values), calibration)
    faltung.write("back.nii", *faltung.read(f"out.{extension}"))
    assert np.allclose(nibabel.load("back.nii").affine, AFFINE, atol=1e-5)
    with pytest.warns(RuntimeWarning, match="lacks the place"):
        faltung.write("out.fits", values, calibration)


def test_peers_are_a_stack_and_go_back_to_their_places():
    mosaic()
    values, calibration = faltung.read("mosaic.fits")
    assert np.array_equal(values, [IMAGE, IMAGE + 1]) and calibration.spatial_axes == (1, 2)
    faltung.write("out.fits", blurred(values), calibration)
    with fits.open("out.fits") as units:
        assert [unit.name for unit in units] == ["PRIMARY", "SCI", "DQ", "STARS", "SCI"]
        assert np.array_equal([units[1].data, units[4].data], blurred(values))
        assert np.array_equal(units[2].data, IMAGE % 2) and units[3].data["flux"] == 1.5

    backwards, calibration = faltung.read("mosaic.fits", image=[2, 0])
    faltung.write("out.fits", backwards * 2, calibration)
    assert np.array_equal(faltung.read("out.fits")[0], values * 2)


def test_images_of_different_shapes_are_taken_one_by_one():
    mosaic(IMAGE[:5])
    with pytest.raises(ValueError, match=r"0 SCI \(12 x 16\), 2 SCI \(5 x 16\) differ in shape"):
        faltung.read("mosaic.fits")
    with pytest.raises(ValueError, match="has no image 'ERR'; it holds 0 SCI"):
        faltung.read("mosaic.fits", image="ERR")
    for number in (0, 2):
        values, calibration = faltung.read("mosaic.fits", image=number)
        faltung.write("mosaic.fits", values * 2, calibration)
    assert np.array_equal(fits.getdata("mosaic.fits", 1), IMAGE * 2)
    assert np.array_equal(fits.getdata("mosaic.fits", 4), IMAGE[:5] * 2)
    assert np.array_equal(faltung.read("mosaic.fits", image="dq")[0], IMAGE % 2)


def test_the_series_of_a_tiff_keep_their_own_pixel_sizes():
    with tifffile.TiffWriter("wells.ome.tif") as file:
        for size in (0.5, 2):
            file.write(IMAGE, metadata={"axes": "YX", "PhysicalSizeX": size, "PhysicalSizeY": size})
    values, calibration = faltung.read("wells.ome.tif")
    faltung.write("out.ome.tif", blurred(values), calibration)
    assert [faltung.read("out.ome.tif", image=n)[1].spacing for n in (0, 1)] == [(0.5, 0.5), (2, 2)]


@pytest.mark.parametrize("name", ["out.tif", "out.fits", "out.nii", "out.npy"])
def test_gaps_stay_gaps(name):
    values, calibration = with_gaps()
    assert np.array_equal(values.mask, IMAGE > 3500) and (values.dtype, calibration.nodata) == ("uint16", 0)
    for result in (values, blurred(values, nan="preserve")):
        faltung.write(name, result, calibration)
        found = np.ma.masked_invalid(faltung.read(name)[0])
        assert np.array_equal(found.mask, values.mask) and np.ma.allequal(found, result)


def test_a_float_that_marks_gaps_is_read_as_nan():
    tifffile.imwrite("dem.tif", np.float32([[1, -9999]]), extratags=[(42113, "s", 0, "-9999", True)])
    assert np.array_equal(faltung.read("dem.tif")[0], [[1, np.nan]], equal_nan=True)


@pytest.mark.parametrize("name", ["out.tif", "out.fits"])
@pytest.mark.parametrize("dtype", ["uint8", "int16", "int64", "uint64"])
def test_rounding_marks_gaps_and_no_valid_sample(name, dtype):
    for nodata in (None, 0):
        faltung.write(name, [[0.2, np.nan, 7.6]], faltung.Calibration(nodata=nodata), dtype=dtype)
        assert faltung.read(name)[0].tolist() == [[int(nodata == 0), None, 8]]


def test_integers_are_never_changed_to_suit_the_no_data_value():
    values, calibration = with_gaps()
    mask = (values.data > 2000).astype(np.uint8)
    faltung.write("mask.tif", mask, calibration)
    found, kept = faltung.read("mask.tif")
    assert found.tolist() == mask.tolist() and kept.nodata is None

    masked = np.ma.array(mask, mask=values.mask)
    with pytest.raises(ValueError, match="0 would mark the gaps, but valid samples have it"):
        faltung.write("mask.tif", masked, calibration)
    faltung.write("mask.tif", masked, replace(calibration, nodata=255))
    assert faltung.read("mask.tif")[0].tolist() == masked.tolist()


@pytest.mark.parametrize("name", ["out.tif", "out.fits", "out.nii"])
@pytest.mark.parametrize("dtype", ["int16", "float32"])
def test_a_no_data_value_of_ones_own_marks_the_gaps_of_a_plain_array(name, dtype):
    heights = np.where(IMAGE > 3500, -9999, IMAGE.astype(dtype))
    _, of_file = sky_map(heights)
    for calibration in (faltung.Calibration(nodata=-9999), replace(of_file, nodata=-9999)):
        faltung.write(name, np.asfortranarray(heights), calibration)
        found = np.ma.masked_invalid(faltung.read(name)[0])
        assert np.array_equal(found.mask, IMAGE > 3500) and np.ma.allequal(found, heights)


def test_a_masked_array_has_no_gaps_but_its_own():
    faltung.write("out.tif", np.ma.array([[0, 1]]), faltung.Calibration(nodata=0))
    assert faltung.read("out.tif")[0].tolist() == [[0, 1]]


def test_long_integers_are_not_rounded_to_make_room_for_nan():
    values = np.ma.array([[-(2**53), 2**53 + 1]], mask=[[False, True]])
    faltung.write("out.npy", values)
    assert np.array_equal(np.load("out.npy"), [[-(2**53), np.nan]], equal_nan=True)
    with pytest.raises(ValueError, match="cannot mark gaps among int64"):
        faltung.write("out.npy", np.ma.array(values.data, mask=~values.mask))


def test_the_spatial_axes_have_one_unit():
    sizes = {"PhysicalSizeZ": 0.25, "PhysicalSizeY": 100, "PhysicalSizeX": 100}
    units = {"PhysicalSizeYUnit": "nm", "PhysicalSizeXUnit": "nm"}
    tifffile.imwrite("cells.ome.tif", STACK, metadata={"axes": "ZCYX", **sizes, **units})
    values, calibration = faltung.read("cells.ome.tif")
    assert (calibration.spacing, calibration.units) == ((250, None, 100, 100), ("nm", "", "nm", "nm"))
    for name in ("out.ome.tif", "out.fits"):
        faltung.write(name, blurred(values), calibration)
        assert faltung.read(name)[1].spacing == calibration.spacing

    cube = faltung.Calibration(axes="ZYX", spacing=(5, 7200, 1), units=("nm", "arcsec", "deg"))
    faltung.write("cube.fits", STACK[:, 0], cube)
    found = faltung.read("cube.fits")[1]
    assert found.units == ("nm", "deg", "deg") and np.allclose(found.spacing, (5, 2, 1))


def test_the_pair_that_read_gives_is_not_taken_for_an_array():
    for pair in (sky_map(), with_gaps()):
        for call in (blurred, lambda x: faltung.write("out.tif", x), lambda x: faltung.compare(x, IMAGE)):
            with pytest.raises(TypeError, match="unpack it"):
                call(pair)


def test_an_image_is_not_written_without_its_geometry():
    itk = pytest.importorskip("SimpleITK")
    for image in (itk.GetImageFromArray(IMAGE), nibabel.Nifti1Image(IMAGE, AFFINE)):
        with pytest.raises(TypeError, match="whose geometry would be lost"):
            faltung.write("out.nii", image)


def test_refusals_speak_of_what_a_caller_can_do():
    values, calibration = sky_map()
    with pytest.raises(ValueError, match=r"subsampled.*a Calibration of your own"):
        faltung.write("out.fits", values[::2, ::2], calibration)
    with pytest.raises(ValueError, match=r"^image: names image 0 twice"):
        faltung.read("map.fits", image=[0, 0])


def test_metadata_that_cannot_be_carried_over_is_not_dropped_in_silence():
    values, calibration = sky_map()
    with pytest.raises(ValueError, match=r"spacing differs.*source=None"):
        faltung.write("out.fits", values, replace(calibration, spacing=(1, 1)))
    os.remove("map.fits")  # noqa: PTH107
    with pytest.raises(ValueError, match="has changed or gone"):
        faltung.write("out.fits", values, calibration)
    faltung.write("out.fits", values, replace(calibration, spacing=(1, 2), source=None))
    assert faltung.read("out.fits")[1].spacing == (1, 2)


def test_arrays_of_every_kind_are_written(library):
    faltung.write("out.tif", library.put(IMAGE.astype("f4")))
    assert np.array_equal(tifffile.imread("out.tif"), IMAGE)


@pytest.mark.parametrize("values", [IMAGE.T[::-1], IMAGE.astype(">u2"), IMAGE > 9, IMAGE[:0], np.array(1j)])
def test_any_layout_is_written(values):
    faltung.write("out.npy", values)
    assert np.array_equal(np.load("out.npy"), values) and np.array_equal(faltung.read("out.npy")[0], values)


def test_a_name_need_not_be_utf_8():
    name = os.fsdecode(b"\xb5m.tif")
    faltung.write(name, IMAGE)
    assert np.array_equal(faltung.read(name)[0], IMAGE)
    with pytest.raises(ValueError, match=r"m\.tif: has no image"):
        faltung.read(name, image=3)


@pytest.mark.parametrize(
    ("name", "values", "fields", "message"),
    [
        ("old.jpg", IMAGE, {}, "names no output format"),
        ("old.png", IMAGE / 2, {}, "give one of them as dtype,"),
        ("old.png", np.ma.masked_greater(IMAGE, 9), {}, "cannot mark gaps"),
        ("old.tif", IMAGE, {"axes": "ZYX"}, "an entry for each axis"),
        ("old.tif", IMAGE, {"axes": "yx"}, "expected X, Y, Z"),
        ("old.tif", IMAGE, {"spacing": (1, -1)}, "a positive number"),
        ("old.tif", IMAGE, {"source": "other.tif"}, "only `read` can set it"),
        ("old.nii", IMAGE, {"origin": (0, 0, 0)}, "directions must have length 1"),
    ],
)
def test_a_refusal_leaves_the_older_file(tmp_path, name, values, fields, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(ValueError, match=message):
        faltung.write(name, values, faltung.Calibration(**fields))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_what_is_no_image_is_refused(tmp_path):
    with pytest.raises(FileNotFoundError):
        faltung.read("absent.tif")
    with pytest.raises(TypeError, match="the path is of type ndarray"):
        faltung.write(IMAGE, "out.tif")
    (tmp_path / "notes.tif").write_text("no image")
    with pytest.raises(ValueError, match=r"notes\.tif: not a TIFF.*numpy\.fromfile"):
        faltung.read("notes.tif")
