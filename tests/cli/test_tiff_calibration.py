"""Pixel sizes, positions and the meaning of values in TIFF files."""

import nibabel
import numpy as np
import pytest
import SimpleITK
import tifffile

from program import assert_close, noise, reference
from tiff_files import GREY, MEAN, imagej_of, images_in, ome_of, run_with_note, tags_of

STACK = noise((5, 8, 9))
SIGNED = {"cf": 0, "c0": -32768, "c1": 1, "vunit": "Gray Value"}
UTM = [
    (33550, "d", 3, (30, 20, 0)),
    (33922, "d", 6, (0, 0, 0, 5e5, 4e6, 0)),
    (34735, "H", 8, (1, 1, 0, 1, 3072, 0, 1, 32633)),
]


def imagej_sizes(name):
    """Z, Y and X, and their unit."""
    metadata, tags = imagej_of(name), tags_of(name)
    return [metadata["spacing"], *(tags[tag][1] / tags[tag][0] for tag in (283, 282))], metadata["unit"]


def gdal(*items):
    return (42112, "s", 0, f"<GDALMetadata>{''.join(items)}</GDALMetadata>")


def item(name, value, sample=0, role=""):
    return f'<Item name="{name}" sample="{sample}" role="{role}">{value}</Item>'


def test_imagej_s_signed_samples_are_int16(faltung):
    values = noise((5, 8, 9), "int16")
    stored = (values.astype(int) + 32768).astype("uint16")
    tifffile.imwrite("in.tif", stored, imagej=True, metadata={"axes": "ZYX", **SIGNED})
    for out in ("out.npy", "out.ome.tif", "out.tif"):
        faltung.run("convert", "in.tif", "-o", out)
    for found in (np.load("out.npy"), tifffile.imread("out.ome.tif")):
        assert (found.dtype, found.tolist()) == (np.int16, values.tolist())
    assert np.array_equal(tifffile.imread("out.tif"), stored)
    assert imagej_of("out.tif").items() >= SIGNED.items()
    for dtype in ("float32", "int16"):
        faltung.copy("in.tif", "--dtype", dtype, out="out.tif")
        assert np.array_equal(tifffile.imread("out.tif"), values)
        assert "cf" not in imagej_of("out.tif")


def test_a_linear_calibration_gives_values_with_a_unit(faltung):
    tifffile.imwrite("in.tif", STACK[0], imagej=True, metadata={"cf": 0, "c0": -3, "c1": 0.5, "vunit": "HU"})
    faltung.convolve("in.tif", "box:3", out="out.tif")
    assert_close(tifffile.imread("out.tif"), reference(STACK[0] / 2 - 3, MEAN, boundary="reflect"))
    assert imagej_of("out.tif")["vunit"] == "HU"
    faltung.run("convert", "in.tif", "-o", "out.ome.tif")
    assert np.array_equal(tifffile.imread("out.ome.tif"), STACK[0] / 2 - 3)
    faltung.run("convert", "in.tif", "--scale", 2, "--dtype", "float32", "-o", "out.tif")
    assert not {"cf", "vunit"} & imagej_of("out.tif").keys()


def test_a_curved_calibration_is_copied_but_not_filtered(faltung):
    curve = {"cf": 1, "c0": 1, "c1": 2, "c2": 3, "vunit": "OD"}
    tifffile.imwrite("in.tif", STACK[0], imagej=True, metadata=curve)
    faltung.run("convert", "in.tif", "-o", "out.tif")
    assert imagej_of("out.tif").items() >= curve.items()
    assert "not linear" in faltung.refuse("convolve", "in.tif", "box:3", "-o", "new.npy")
    assert "not linear" in faltung.refuse("convert", "in.tif", "-o", "new.ome.tif")
    assert "without the file's calibration" in run_with_note(faltung, "convert", "in.tif", "-o", "out.npy")


def test_imagej_s_calibration_goes_to_ome_and_back(faltung):
    metadata = {"axes": "TZCYX", "unit": "micron", "spacing": 0.3, "finterval": 40, "tunit": "ms"}
    metadata |= {"xorigin": -10, "mode": "composite", "Info": "40x oil"}
    image = noise((2, 3, 2, 8, 9))
    tifffile.imwrite("in.tif", image, imagej=True, resolution=(8, 4), metadata=metadata)
    faltung.run("convert", "in.tif", "-o", "out.ome.tif")
    pixels = ome_of("out.ome.tif")["Image"]["Pixels"]
    assert [(pixels[f"PhysicalSize{axis}"], pixels[f"PhysicalSize{axis}Unit"]) for axis in "ZYX"] == [
        (size, "µm") for size in (0.3, 0.25, 0.125)
    ]
    assert (pixels["TimeIncrement"], pixels["TimeIncrementUnit"]) == (40, "ms")
    assert {plane["PositionX"] for plane in pixels["Plane"]} == {1.25}
    faltung.run("convert", "out.ome.tif", "-o", "back.tif")
    assert imagej_sizes("back.tif") == ([0.3, 0.25, 0.125], "um")
    assert all(imagej_of("back.tif")[key] == metadata[key] for key in metadata.keys() - {"axes", "unit"})
    assert np.array_equal(tifffile.imread("back.tif"), image)


@pytest.mark.parametrize("shape", [(5, 8, 9), (1, 8, 9), (2, 5, 8, 9)])
def test_a_medical_image_keeps_its_voxel_size_and_origin(faltung, shape):
    image = noise(shape, "int16")
    affine = np.array([[-0.5, 0, 0, -10], [0, -0.75, 0, 6], [0, 0, 2.5, 5], [0, 0, 0, 1]])
    volume = nibabel.Nifti1Image(image.T, affine)
    volume.header.set_xyzt_units("mm", "sec")
    volume.to_filename("in.nii")
    faltung.run("convert", "in.nii", "-o", "out.tif")
    assert np.array_equal(tifffile.imread("out.tif"), image)
    assert imagej_sizes("out.tif") == ([0.25, 0.075, 0.05], "cm")
    faltung.run("convert", "out.tif", "-o", "back.nii")
    assert np.allclose(nibabel.load("back.nii").affine, affine)


def test_a_transposed_stack_keeps_its_calibration(faltung):
    metadata = {"axes": "ZYX", "unit": "um", "spacing": 3, "zorigin": 2}
    tifffile.imwrite("in.tif", STACK, imagej=True, resolution=(8, 4), metadata=metadata)
    faltung.run("convert", "in.tif", "--transpose", "2,0,1", "-o", "out.tif")
    (image,) = images_in(faltung, "out.tif")
    assert (image["axes"], image["pixel_size"][:2], image["units"][:2]) == ("XZY", [0.125, 3], ["um"] * 2)
    faltung.run("convert", "out.tif", "--transpose", "1,2,0", "-o", "back.ome.tif")
    pixels = ome_of("back.ome.tif")["Image"]["Pixels"]
    assert (pixels["PhysicalSizeZ"], pixels["Plane"][0]["PositionZ"]) == (3, -6)


@pytest.mark.parametrize(
    ("resolution", "unit", "spacing"),
    [
        (72, "inch", 1),
        (300, "inch", 1),
        (50.8, "inch", 0.5),
        (118.11, "centimeter", 1),
        (2e4, "centimeter", 5e-4),
        (50800, "inch", 5e-4),
    ],
)
def test_a_plain_resolution_counts_unless_it_is_for_print(faltung, resolution, unit, spacing):
    tifffile.imwrite("in.tif", STACK[0], resolution=(resolution, resolution), resolutionunit=unit)
    faltung.run("convert", "in.tif", "-o", "out.nrrd")
    assert SimpleITK.ReadImage("out.nrrd").GetSpacing() == pytest.approx((spacing, spacing))
    faltung.convolve("in.tif", "box:3", out="out.tif")
    assert all(tags_of("out.tif")[tag] == tags_of("in.tif")[tag] for tag in (282, 283, 296))


def test_a_print_size_goes_to_png_and_back_with_its_position(faltung):
    position = [(286, "2I", 1, (2, 1)), (287, "2I", 1, (1, 1))]
    tifffile.imwrite("in.tif", STACK[0], resolution=(254, 127), resolutionunit="inch", extratags=position)
    faltung.run("convert", "in.tif", "-o", "out.png")
    faltung.run("convert", "out.png", "-o", "back.tif")
    tags = tags_of("back.tif")
    assert tags[296] == tifffile.RESUNIT.CENTIMETER
    assert [np.divide(*tags[tag]) for tag in (282, 283, 286, 287)] == pytest.approx([100, 50, 5.08, 2.54])


def test_a_page_s_position_moves_with_its_grid(faltung):
    position = [(286, "2I", 1, (3, 1)), (287, "2I", 1, (1, 2))]
    tifffile.imwrite("in.tif", STACK[0], resolution=(4, 2), resolutionunit="centimeter", extratags=position)
    faltung.convolve("in.tif", "box:3", "--mode", "valid", out="out.tif")
    assert [tags_of("out.tif")[tag] for tag in (286, 287)] == [(13, 4), (1, 1)]


@pytest.mark.parametrize(
    ("dtype", "text", "hole"),
    [
        ("int16", "-9999", -9999),
        ("float32", "-9999.1", -9999.1),
        ("float32", "-3.39999999999999996e+38", -3.4e38),
        ("float32", "-3.40282e+38", np.finfo("float32").min),
    ],
)
def test_no_data_is_a_gap(faltung, dtype, text, hole):
    image = np.full((9, 9), 100, dtype)
    image[1, 1] = image[4:8, 4:8] = hole
    tifffile.imwrite("in.tif", image, extratags=[*UTM, (42113, "s", 0, text)])
    faltung.convolve("in.tif", "box:3", "--nan", "interpolate", out="out.tif")
    result = tifffile.imread("out.tif")
    assert np.isnan(result[5:7, 5:7]).all()
    assert result[~np.isnan(result)] == pytest.approx([100] * 77)
    assert tags_of("out.tif")[42113] == "nan"
    faltung.run("convert", "in.tif", "-o", "out.tif")
    assert np.array_equal(tifffile.imread("out.tif"), image)
    assert tags_of("out.tif")[42113] == text


def test_a_real_raster_s_no_data_matches_its_samples(faltung, samples):
    path = samples.parent / "faults/float_raster_with_nodata.tif"
    gaps = tifffile.imread(path) == np.float32(-3.4e38)
    assert gaps.any()
    assert np.array_equal(np.isnan(faltung.copy(path)), gaps)


def test_gdal_s_scale_is_applied_and_its_statistics_go_stale(faltung):
    kept = item("UNITTYPE", "m", role="unittype"), item("DESCRIPTION", "a &amp; b", role="description")
    stale = item("SCALE", 0.25, role="scale"), item("OFFSET", -5, role="offset"), item("STATISTICS_MEAN", 9)
    tifffile.imwrite("in.tif", STACK[0], extratags=[*UTM, gdal(*stale, *kept)])
    faltung.run("convert", "in.tif", "-o", "out.tif")
    assert np.array_equal(tifffile.imread("out.tif"), STACK[0])
    assert tags_of("out.tif")[42112] == gdal(*stale, *kept)[3]
    faltung.copy("in.tif", out="out.tif")
    assert np.array_equal(tifffile.imread("out.tif"), STACK[0] / 4 - 5)
    assert tags_of("out.tif")[42112] == gdal(*kept)[3]


def test_a_level_has_its_image_s_scale(faltung):
    with tifffile.TiffWriter("in.tif") as file:
        file.write(STACK[0], metadata=None, extratags=[gdal(item("SCALE", 0.25, role="scale"))])
        file.write(STACK[0, ::2, ::2], metadata=None, subfiletype=1)
    assert np.array_equal(faltung.copy("in.tif", "--image", 1), STACK[0, ::2, ::2] / 4)


def test_bands_with_their_own_scales_are_not_filtered(faltung):
    scales = gdal(*(item("SCALE", band + 2, band, "scale") for band in range(2)))
    tifffile.imwrite("in.tif", noise((8, 9, 2)), planarconfig="contig", extratags=[scales], **GREY)
    assert "its own scale" in faltung.refuse("convolve", "in.tif", "box:3", "-o", "out.tif")


def test_a_map_s_pixel_size_is_known(faltung):
    tifffile.imwrite("in.tif", STACK[0], extratags=UTM)
    (image,) = images_in(faltung, "in.tif")
    assert (image["pixel_size"], image["units"]) == ([20, 30], ["m", "m"])


def test_a_turned_map_stays_in_place(faltung):
    tifffile.imwrite("in.tif", STACK[0], extratags=UTM)
    faltung.run("convert", "in.tif", "--transpose", "1,0", "-o", "out.tif")
    tags = tags_of("out.tif")
    assert (np.reshape(tags[34264], (4, 4)) @ (2, 7, 0, 1)).tolist() == [5e5 + 7 * 30, 4e6 - 2 * 20, 0, 1]
    assert tags.keys() & {33550, 33922, 34735} == {34735}


def test_a_sensor_s_polynomials_move_with_the_grid(faltung):
    tifffile.imwrite("in.tif", STACK[0], extratags=[(50844, "d", 92, tuple(range(10, 102)))])
    faltung.convolve("in.tif", "[1 1 1 1 1; 1 1 1 1 1; 1 1 1 1 1]", "--mode", "valid", out="out.tif")
    assert list(tags_of("out.tif")[50844]) == [10, 11, 12 - 1, 13 - 2, *range(14, 102)]
