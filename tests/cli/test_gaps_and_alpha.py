"""No-data values, alpha, and results that a default type would clip."""

import json

import imagecodecs
import numpy as np
import pytest
import SimpleITK
import tifffile
from astropy.io import fits

from program import assert_close, noise, reference

NODATA_TAG = 42113
SOBEL = "[1 0 -1; 2 0 -2; 1 0 -1]"
SHARPEN = "[0 -1 0; -1 5 -1; 0 -1 0]"
TAPS = {
    SOBEL: [[1, 0, -1], [2, 0, -2], [1, 0, -1]],
    SHARPEN: [[0, -1, 0], [-1, 5, -1], [0, -1, 0]],
    "[1 2 4; 0 3 1]/11": np.array([[1, 2, 4], [0, 3, 1]]) / 11,
}
BLUR = list(TAPS)[-1]
in_memory_and_in_tiles = pytest.mark.parametrize("memory", [[], ["--memory", "48K"]], ids=["whole", "tiles"])


def write_raster(name, image, nodata):
    tifffile.imwrite(name, image, extratags=[(NODATA_TAG, "s", 0, str(nodata), True)])


def read_raster(name):
    with tifffile.TiffFile(name) as file:
        return file.asarray(), float(file.pages[0].tags[NODATA_TAG].value)


def terrain(dtype="int16", nodata=-9999):
    """Flat, with a hole of one pixel and one of 5 x 5."""
    image = np.full((60, 200), 100, dtype)
    image[3, 4] = image[20:25, 30:35] = nodata
    write_raster("in.tif", image, nodata)
    return image == np.dtype(dtype).type(nodata)


def note_of(faltung, *arguments):
    process = faltung.start(*arguments)
    note = process.communicate()[1]
    assert (process.returncode, note.count("\n")) == (0, 1), note
    return note


@in_memory_and_in_tiles
@pytest.mark.parametrize(("dtype", "nodata"), [("int16", -9999), ("float32", -3.4e38), ("uint64", 2**64 - 1)])
def test_the_files_no_data_value_is_a_gap(faltung, dtype, nodata, memory):
    holes = terrain(dtype, nodata)
    windows = reference(holes, np.ones((3, 3)))
    for policy, gaps in ("interpolate", windows == 9), ("preserve", holes), ("propagate", windows > 0):
        faltung.convolve("in.tif", "box:3", "--nan", policy, *memory, out="out.tif")
        result, mark = read_raster("out.tif")
        assert np.isnan(mark)
        np.testing.assert_allclose(result, np.where(gaps, np.nan, 100), 1e-6)


@pytest.mark.parametrize("text", ["-3.40282e+38", "-3.40282306074e+38", "-3.4028235e+38"])
def test_every_rounding_of_the_largest_float_is_a_gap(faltung, text):
    image = np.array([[float(text), np.finfo("float32").min, -3.4e38, 3.40282e38, 1]], "float32")
    write_raster("in.tif", image, text)
    faltung.run("convert", "in.tif", "-o", "out.npy")
    for result in np.load("out.npy"), faltung.copy("in.tif"):
        np.testing.assert_array_equal(result[0], [np.nan, np.nan, *image[0, 2:]])


def test_nodata_marks_gaps_besides_the_files_own(faltung):
    write_raster("in.tif", np.array([[1, -9999, 3, 7, 5]], "int16"), -9999)
    np.testing.assert_array_equal(faltung.copy("in.tif", "--nodata", 7), [[1, np.nan, 3, np.nan, 5]])
    np.save("in.npy", np.array([0.1, 2], "float32"))
    np.testing.assert_array_equal(faltung.copy("in.npy", "--nodata", 0.1), [np.nan, 2])


@in_memory_and_in_tiles
@pytest.mark.parametrize(("dtype", "mark"), [("int16", -9999), ("uint8", 255), ("int8", -128)])
def test_an_integer_result_marks_its_gaps_with_a_number(faltung, dtype, mark, memory):
    holes = terrain()
    faltung.convolve("in.tif", "box:3", "--nan", "preserve", "--dtype", dtype, *memory, out="out.tif")
    result, tag = read_raster("out.tif")
    assert (result.dtype, tag) == (dtype, mark)
    assert np.array_equal(result, np.where(holes, mark, 100))


def test_a_valid_result_is_never_the_no_data_number(faltung):
    write_raster("in.tif", np.array([[5, 5, 5, 0]], "int16"), 0)
    faltung.convolve("in.tif", "[1 -1]", "--mode", "valid", "--dtype", "int16", out="out.tif")
    assert read_raster("out.tif")[0].tolist() == [[1, 1, 0]]
    write_raster("in.tif", np.array([[200, 255, 100]], "uint8"), 255)
    faltung.run("convert", "in.tif", "--scale", 2, "--dtype", "uint8", "-o", "out.tif")
    assert read_raster("out.tif")[0].tolist() == [[254, 255, 200]]


def test_convert_keeps_gaps_as_gaps(faltung):
    holes = terrain()
    for flags, value, mark in (
        ([], 100, -9999),
        (["--scale", 2, "--offset", 1], 201, -9999),
        (["--dtype", "uint8"], 100, 255),
        (["--dtype", "float32", "--scale", 0.5], 50, np.nan),
    ):
        faltung.run("convert", "in.tif", *flags, "-o", "out.tif")
        np.testing.assert_equal(read_raster("out.tif"), (np.where(holes, mark, value), mark))
    faltung.run("convert", "in.tif", "-o", "out.fits")
    faltung.run("convert", "in.tif", "-o", "out.npy")
    assert fits.getheader("out.fits")["BLANK"] == -9999
    np.testing.assert_array_equal(
        [fits.getdata("out.fits"), np.load("out.npy")], [np.where(holes, np.nan, 100)] * 2
    )


def test_nan_stays_a_gap_in_integers(faltung):
    image = np.array([[1, np.nan, 3]], "float32")
    fits.writeto("in.fits", image)
    faltung.run("convert", "in.fits", "--dtype", "int16", "-o", "converted.fits")
    faltung.copy("in.fits", "--dtype", "int16", out="copied.fits")
    np.testing.assert_array_equal([fits.getdata("converted.fits"), fits.getdata("copied.fits")], [image] * 2)
    fits.writeto("whole.fits", np.nan_to_num(image))
    faltung.run("convert", "whole.fits", "--dtype", "int16", "-o", "out.fits")
    assert "BLANK" not in fits.getheader("out.fits")


def test_gaps_that_a_format_cannot_mark_need_a_dtype_and_get_a_note(faltung):
    holes = terrain("uint8", 7)
    assert "--dtype uint8" in faltung.refuse("convert", "in.tif", "-o", "out.png")
    assert "--dtype uint8" in faltung.refuse("convolve", "in.tif", "box:3", "-o", "out.png")
    assert "stored as 7" in note_of(faltung, "convert", "in.tif", "--dtype", "uint8", "-o", "out.png")
    assert np.array_equal(imagecodecs.imread("out.png"), np.where(holes, 7, 100))
    faltung.convolve("in.tif", "box:7", "--nan", "interpolate", out="out.png")
    assert np.all(imagecodecs.imread("out.png") == 100)


@pytest.mark.parametrize(
    "arguments", ["fft in.tif", "exact in.tif [1]", "exact in.npy in.tif", "convolve in.npy in.tif"]
)
def test_gaps_are_refused_where_every_sample_counts(faltung, arguments):
    np.save("in.npy", terrain().astype("uint8"))
    assert "in.tif: has gaps, marked as -9999" in faltung.refuse(*arguments.split(), "-o", "out.npy")
    write_raster("in.tif", np.ones((3, 3), "int16"), -9999)
    faltung.run(*arguments.split(), "-o", "out.npy")


def test_compare_leaves_gaps_out_when_told_to(faltung):
    np.save("prediction.npy", np.array([[1, 1, 1, 0]], "uint8"))

    def counts(*flags):
        report = json.loads(faltung.run("compare", "prediction.npy", "reference.tif", "--json", *flags))
        return {label: (each["tp"], each["fp"]) for label, each in report["cases"][0]["labels"].items()}

    write_raster("reference.tif", np.array([[1, 255, 0, 0]], "uint8"), 255)
    assert "--ignore 255" in faltung.refuse("compare", "prediction.npy", "reference.tif")
    assert counts("--ignore", 255) == {"1": (1, 1)}
    write_raster("reference.tif", np.array([[1, 0, 0, 0]], "uint8"), 0)
    assert counts() == {"1": (1, 2)}


@in_memory_and_in_tiles
@pytest.mark.parametrize("kernel", TAPS)
@pytest.mark.parametrize("options", [{}, {"fill": 9}, {"mode": "full"}, {"mode": "valid"}])
def test_an_opaque_picture_stays_opaque(faltung, kernel, options, memory):
    picture = noise((30, 50, 4), "uint8")
    picture[..., 3] = 255
    imagecodecs.imwrite("in.png", picture)
    result = faltung.convolve(
        "in.png", kernel, *(f"--{key}={value}" for key, value in options.items()), *memory
    )
    assert np.all(result[..., 3] == 255)
    assert_close(result[..., :3], reference(picture[..., :3], TAPS[kernel], axes=(0, 1), **options))


def test_an_opaque_picture_stays_opaque_in_another_depth_or_scale(faltung):
    imagecodecs.imwrite("in.png", np.full((4, 5, 2), (10, 255), "uint8"))
    faltung.convolve("in.png", "box:3", "--dtype", "uint16", out="deep.png")
    faltung.run("convert", "in.png", "--scale", -1, "--offset", 255, "-o", "negative.png")
    assert np.all(imagecodecs.imread("deep.png") == (10, 65535))
    assert np.all(imagecodecs.imread("negative.png") == (245, 255))


@in_memory_and_in_tiles
@pytest.mark.parametrize("mode", ["same", "full"])
@pytest.mark.parametrize("alpha", ["unassalpha", "assocalpha"])
@pytest.mark.parametrize("planar", [False, True])
def test_a_blur_weighs_colours_by_alpha(faltung, planar, alpha, mode, memory):
    picture = noise((4, 30, 50), "uint8") | 1
    opacity = picture[3] / 255
    weighted = picture[:3] * opacity
    stored = np.array([*(weighted if alpha == "assocalpha" else picture[:3]), picture[3]], "float32")
    layout = {
        "planarconfig": "separate" if planar else "contig",
        "photometric": "rgb",
        "extrasamples": [alpha],
        "software": "a painting program",
    }
    tifffile.imwrite("in.tif", stored if planar else np.moveaxis(stored, 0, -1), metadata=None, **layout)
    result = faltung.convolve("in.tif", BLUR, "--mode", mode, "--boundary", "nearest", *memory)
    result = result if planar else np.moveaxis(result, -1, 0)
    colours, share = (
        reference(each, TAPS[BLUR], mode=mode, boundary="nearest") for each in (weighted, opacity)
    )
    assert_close(result[3], 255 * share)
    assert_close(result[:3], colours if alpha == "assocalpha" else colours / share)


@in_memory_and_in_tiles
@pytest.mark.parametrize("kernel", TAPS)
@pytest.mark.parametrize("flags", [[], ["--fill", "200"], ["--mode", "full"]])
def test_no_hidden_colour_shows(faltung, kernel, flags, memory):
    logo = np.full((30, 50, 4), (255, 0, 0, 0), "uint8")
    logo[8:20, 10:30] = (0, 200, 40, 255)
    logo[8, 10:30, 3] = 100
    imagecodecs.imwrite("in.png", logo)
    result = faltung.convolve("in.png", kernel, *flags, *memory)
    alpha = result[..., 3]
    np.testing.assert_allclose(result[alpha > 0, :3] - np.sum(TAPS[kernel]) * logo[10, 10, :3], 0, atol=1e-3)
    assert (alpha[0].max(), alpha[:, -1].max(), alpha[14, 20]) == (0, 0, 255)
    if kernel != BLUR:
        assert np.array_equal(alpha, np.pad(logo[..., 3], 1 if "full" in flags else 0))


@pytest.mark.parametrize("writer", ["uint16", "float32", "planar", "itk"])
def test_a_mark_that_a_library_makes_by_itself_is_no_alpha(faltung, writer):
    image = noise((8, 9, 4), {"planar": "uint8", "itk": "uint16"}.get(writer, writer))
    expected = reference(image, TAPS[BLUR], axes=(0, 1))
    if writer == "itk":
        SimpleITK.WriteImage(SimpleITK.GetImageFromArray(image, isVector=True), "in.tif")
    elif writer == "planar":
        image, expected = np.moveaxis(image, -1, 0), np.moveaxis(expected, -1, 0)
        tifffile.imwrite("in.tif", image, photometric="rgb", planarconfig="separate")
    else:
        tifffile.imwrite("in.tif", image, photometric="rgb")
    faltung.convolve("in.tif", BLUR, out="out.tif")
    with tifffile.TiffFile("in.tif") as before, tifffile.TiffFile("out.tif") as after:
        assert before.pages[0].extrasamples[0] != 0
        assert after.pages[0].extrasamples == (0,)
        assert_close(after.asarray(), expected)


def test_alpha_stays_alpha_in_a_deeper_type(faltung):
    tifffile.imwrite("in.tif", np.full((8, 9, 4), 255, "uint8"), photometric="rgb")
    faltung.convolve("in.tif", "box:3", out="floats.tif")
    assert np.all(faltung.convolve("floats.tif", SOBEL)[..., 3] == 255)


@pytest.mark.parametrize("memory", [[], ["--memory", "1M"]], ids=["whole", "tiles"])
def test_alpha_is_right_where_only_the_tails_of_a_blur_reach(faltung, memory):
    picture = noise((60, 70, 4), "uint8") | 1
    imagecodecs.imwrite("in.png", picture)
    taps = np.exp(-(np.arange(-8, 9) ** 2) / 8)
    kernel = np.outer(taps, taps) / taps.sum() ** 2
    np.save("kernel.npy", kernel)
    result = faltung.convolve("in.png", "kernel.npy", "--mode", "full", "--method", "fft", *memory)
    sums, weights = (reference(each, kernel, mode="full") for each in (picture[..., 3], np.ones((60, 70))))
    np.testing.assert_allclose(result[..., 3], sums / weights, atol=1e-3)


def test_a_default_type_does_not_clip_in_silence(faltung):
    picture = noise((20, 30), "uint8")
    imagecodecs.imwrite("in.png", picture)
    assert "negative results; write .tif" in faltung.refuse("convolve", "in.png", SOBEL, "-o", "out.png")
    assert "--dtype uint8 to clip" in faltung.refuse("convolve", "in.png", "[1 2 1]", "-o", "out.png")
    assert "--dtype float32" in faltung.refuse("convert", "in.png", "--offset", -100, "-o", "out.tif")
    for kernel, flags in (SHARPEN, []), (SOBEL, ["--dtype", "uint8"]):
        faltung.convolve("in.png", kernel, *flags, out="out.png")
        assert np.array_equal(
            imagecodecs.imread("out.png"), reference(picture, TAPS[kernel]).round().clip(0, 255)
        )
    imagecodecs.imwrite("in.png", picture // 4)
    faltung.convolve("in.png", "[1 2 1]", out="out.png")
    assert np.array_equal(imagecodecs.imread("out.png"), reference(picture // 4, [1, 2, 1]))
