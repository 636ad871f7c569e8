"""Files of several images: `info`, `--image`, and what each command does with the peers of the first."""

import json
from pathlib import Path

import numpy as np
import pytest
import tifffile
from astropy.io import fits

from program import assert_close, noise, reference

CHIPS = noise((3, 12, 10), "int16")
KERNEL = "[1 2 4]"


def blurred(image):
    return reference(image, [1, 2, 4])


@pytest.fixture
def chips():
    """Three chips named SCI, each followed by a smaller image of flags, and a table."""
    hdus = [fits.PrimaryHDU()]
    for chip in CHIPS:
        hdus += [fits.ImageHDU(chip, name="SCI"), fits.ImageHDU(np.ones((4, 5), "uint8"), name="DQ")]
    table = fits.BinTableHDU.from_columns([fits.Column("a", "J", array=[1, 2])], name="LIST")
    fits.HDUList([*hdus, table]).writeto("chips.fits")
    return "chips.fits"


def write_series(name, images):
    for image in images:
        tifffile.imwrite(name, image, append=True, photometric="minisblack")


def read_series(name):
    with tifffile.TiffFile(name) as file:
        return [series.asarray() for series in file.series]


def write_positions(name, images, sizes):
    with tifffile.TiffWriter(name, ome=True) as file:
        for image, size in zip(images, sizes, strict=True):
            file.write(image, metadata={"axes": "YX", "PhysicalSizeX": 0.25, "PhysicalSizeY": size})


def test_info_lists_every_image(faltung, chips):
    images = json.loads(faltung.run("info", chips, "--json"))["images"]
    assert [
        (each["number"], each["name"], each["default"], each["shape"], each["type"]) for each in images
    ] == [
        (number, *(("DQ", False, [4, 5], "uint8") if number % 2 else ("SCI", True, [12, 10], "int16")))
        for number in range(6)
    ]
    lines = [" ".join(line.split()) for line in faltung.run("info", chips, "--image", "4,5").splitlines()]
    assert lines[1:] == ["4* SCI 12 x 10 int16 YX - -", "5 DQ 4 x 5 uint8 YX - -"]


def test_info_gives_pixel_sizes_and_the_no_data_value(faltung):
    metadata = {"axes": "ZYX", "unit": "micron", "spacing": 2}
    tags = [(42113, "s", 0, "-9999", True)]
    tifffile.imwrite(
        "in.tif", CHIPS.astype("float32"), imagej=True, resolution=(4, 2), metadata=metadata, extratags=tags
    )
    assert "ZYX Z 2 um, Y 0.5 um, X 0.25 um -9999" in " ".join(faltung.run("info", "in.tif").split())
    (image,) = json.loads(faltung.run("info", "in.tif", "--json"))["images"]
    assert (image["pixel_size"], image["units"], image["nodata"]) == ([2, 0.5, 0.25], ["um"] * 3, -9999)


@pytest.mark.parametrize(
    ("flags", "chosen"),
    [([], [0, 1, 2]), (["--image", "sci"], [0, 1, 2]), (["--image", "4,0"], [2, 0]), (["--image", "2"], 1)],
)
def test_another_format_takes_the_results_as_a_stack(faltung, chips, flags, chosen):
    assert_close(faltung.convolve(chips, KERNEL, *flags), blurred(CHIPS[chosen]))


def test_like_images_share_a_plan(faltung, chips):
    for flags in [], ["--memory", "1M"]:
        report = faltung.run("convolve", chips, KERNEL, "-o", "out.npy", "--explain", *flags)
        assert (report.count("megapixels a second"), report.count("direct  ")) == (3, 1)
        assert_close(np.load("out.npy"), blurred(CHIPS))


def test_a_stack_is_a_batch_and_keeps_the_calibration_that_agrees(faltung):
    write_positions("in.ome.tif", CHIPS, [0.5, 0.5, 0.5])
    faltung.run("convert", "in.ome.tif", "-o", "stack.nrrd")
    assert json.loads(faltung.run("info", "stack.nrrd", "--json"))["images"][0]["pixel_size"][0] is None
    assert_close(
        faltung.convolve("stack.nrrd", "box:3"), reference(CHIPS, np.full((3, 3), 1 / 9), boundary="reflect")
    )
    write_positions("in.ome.tif", CHIPS, [0.5, 0.5, 0.75])
    faltung.run("convert", "in.ome.tif", "-o", "stack.fits")
    header = fits.getheader("stack.fits")
    assert (header["CDELT1"], header.get("CDELT2", 1)) == (0.25, 1)


def test_a_stack_has_a_type_that_holds_each_image(faltung):
    images = [noise((4, 5), "int8"), noise((4, 5), "uint16")]
    fits.HDUList([fits.PrimaryHDU(images[0]), fits.ImageHDU(images[1])]).writeto("in.fits")
    faltung.run("convert", "in.fits", "--image", "all", "-o", "out.npy")
    assert np.load("out.npy").dtype == "int32"
    assert np.array_equal(np.load("out.npy"), images)


@pytest.mark.parametrize("choice", ["all", "6", "ERR", "0,9", "-1", ""])
def test_a_refusal_lists_the_images(faltung, chips, choice):
    message = faltung.refuse("convert", chips, "--image", choice, "-o", "out.npy")
    assert "0 SCI (12 x 10), 1 DQ (4 x 5), 2 SCI" in message


COMMANDS = {
    "convolve": ([KERNEL], blurred),
    "convert": (["--scale", "2", "--dtype", "int32"], lambda image: 2.0 * image),
    "exact": ([KERNEL, "--mode", "same"], blurred),
    "fft": (["--real", "--inverse"], lambda image: np.fft.irfft2(image.astype(float))),
}


@pytest.mark.parametrize("command", COMMANDS)
def test_fits_in_place_loses_nothing(faltung, chips, command):
    flags, function = COMMANDS[command]
    faltung.run(command, chips, *flags, "-o", chips)
    with fits.open(chips) as hdus:
        assert [hdu.name for hdu in hdus] == ["PRIMARY", *["SCI", "DQ"] * 3, "LIST"]
        for index, chip in enumerate(CHIPS):
            assert_close(hdus[1 + 2 * index].data, function(chip))
            assert np.array_equal(hdus[2 + 2 * index].data, np.ones((4, 5)))
        assert list(hdus["LIST"].data["a"]) == [1, 2]


@pytest.mark.parametrize("command", COMMANDS)
def test_tiff_in_place_keeps_the_images_that_were_not_chosen(faltung, command):
    flags, function = COMMANDS[command]
    write_series("in.tif", CHIPS)
    faltung.run(command, "in.tif", *flags, "--image", "1", "-o", "in.tif")
    first, second, third = read_series("in.tif")
    assert np.array_equal([first, third], CHIPS[::2])
    assert_close(second, function(CHIPS[1]))


def test_arrays_that_were_appended_to_one_npy_file_are_refused(faltung):
    with Path("in.npy").open("wb") as file:
        for chip in CHIPS:
            np.save(file, chip)
    assert "several arrays" in faltung.refuse("convert", "in.npy", "-o", "in.npy")


def test_a_file_whose_name_belies_its_format_is_not_replaced(faltung, chips):
    Path(chips).rename("chips.npy")
    assert "another name" in faltung.refuse("convert", "chips.npy", "-o", "chips.npy")


@pytest.mark.parametrize("command", ["convolve", "exact"])
def test_a_kernel_of_several_images_is_refused(faltung, chips, command):
    np.save("in.npy", noise((20, 20)))
    assert "0 SCI (12 x 10), 2 SCI" in faltung.refuse(command, "in.npy", chips, "-o", "out.npy")


def test_compare_scores_every_image(faltung):
    masks = np.zeros((2, 5, 6, 8), "uint8")
    masks[..., :4] = 1
    write_series("reference.tif", masks)
    masks[1] = np.roll(masks[1], 2, -1)
    write_series("prediction.tif", masks)

    def dice(*flags):
        report = json.loads(faltung.run("compare", "prediction.tif", "reference.tif", "--json", *flags))
        return {case["name"]: case["labels"]["1"]["dice"] for case in report["cases"]}

    assert dice() == {"prediction[0]": 1, "prediction[1]": 0.5}
    assert dice("--image", "1") == {"prediction": 0.5}
    np.save("first.npy", masks[0])
    assert "--image" in faltung.refuse("compare", "first.npy", "reference.tif")


def test_a_spectrum_has_pixel_sizes_only_along_the_axes_that_were_not_transformed(faltung):
    metadata = {"axes": "ZYX", "unit": "um", "spacing": 2}
    tifffile.imwrite("in.tif", CHIPS.astype("float32"), imagej=True, resolution=(4, 4), metadata=metadata)
    faltung.run("fft", "in.tif", "--axes", "1,2", "-o", "out.tif")
    assert json.loads(faltung.run("info", "out.tif", "--json"))["images"][0]["pixel_size"] == [2, None, None]


def test_exact_sums_keep_their_coordinates(faltung):
    header = fits.Header(
        {"CTYPE1": "RA---TAN", "CTYPE2": "DEC--TAN", "CRPIX1": 5.0, "CRPIX2": 6.0, "OBJECT": "M13"}
    )
    fits.writeto("in.fits", CHIPS[0], header)
    faltung.run("exact", "in.fits", "[1 2 4]", "-o", "out.fits")
    result = fits.getheader("out.fits")
    assert (result["CRPIX1"], result["CRPIX2"], result["OBJECT"]) == (6, 6, "M13")
    assert list(result["HISTORY"]) == ["faltung exact [1 2 4]"]
