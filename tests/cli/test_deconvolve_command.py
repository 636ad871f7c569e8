"""`faltung deconvolve` from file to file. The library's own tests judge the algorithm."""

import os
import re
import signal
from pathlib import Path

import numpy as np
import pytest
import tifffile
from astropy.io import fits
from PIL import Image

from program import assert_close, reference

BELL = np.exp(-(np.arange(-4, 5) ** 2) / 4)
PSF = np.outer(BELL, BELL) / BELL.sum() ** 2


@pytest.fixture(autouse=True)
def _psf(_work_in_empty_folder):
    np.save("psf.npy", PSF)


def spots(shape, light=3000):
    return np.where(np.random.default_rng(3).random(shape) < 0.02, light, 0) + light / 300


def photographed(scene):
    return np.random.default_rng(4).poisson(reference(scene, PSF, boundary="reflect")).astype("uint16")


def restore(faltung, image, *flags, psf="psf.npy", out="out.npy", iterations=6):
    assert faltung.run("deconvolve", image, psf, "-o", out, "--iterations", iterations, *flags) == ""
    return np.load(out) if out.endswith(".npy") else None


def search(faltung, *arguments):
    """What a run without --iterations says of them."""
    process = faltung.start("deconvolve", *arguments)
    out, notes = process.communicate()
    assert (process.returncode, out) == (0, ""), notes
    return notes


def numbers_in(note):
    return [
        int(each) for each in re.findall(r"\d+", re.search(r": ([\d, and]+) iterations?, found", note)[1])
    ]


def test_the_number_that_was_found_is_told_and_repeats_the_result(faltung):
    scene = spots((60, 70))
    header = fits.Header({"CRPIX1": 7.5, "CDELT1": 0.25, "BUNIT": "adu", "SEEING": 1.4, "DATAMAX": 900})
    fits.writeto("in.fits", photographed(scene), header)
    [found] = numbers_in(search(faltung, "in.fits", "psf.npy", "-o", "out.fits"))
    result, header = fits.getdata("out.fits", header=True)
    assert np.linalg.norm(result - scene) < 0.7 * np.linalg.norm(photographed(scene) - scene)
    assert (header["BITPIX"], header["CRPIX1"], header["CDELT1"], header["BUNIT"]) == (-32, 7.5, 0.25, "adu")
    assert not {"SEEING", "DATAMAX"} & set(header)
    assert f"faltung deconvolve psf.npy: {found} iterations" in "".join(header["HISTORY"])
    restore(faltung, "in.fits", "--preview", "look.png", out="again.fits", iterations=found)
    again, header = fits.getdata("again.fits", header=True)
    np.testing.assert_array_equal(again, result)
    assert header["HISTORY"][0] == f"faltung deconvolve psf.npy --iterations {found}"


@pytest.mark.parametrize("flags", [[], ["--memory", "1G"]])
def test_each_channel_has_its_own_number_and_times_share_it(faltung, flags):
    image = np.stack([photographed(spots((2, 48, 56), light)) for light in (30, 30000)], axis=1)
    metadata = {"axes": "TCYX", "unit": "um", "finterval": 2.5}
    tifffile.imwrite("in.tif", image, imagej=True, resolution=(8, 8), metadata=metadata)
    dim, bright = numbers_in(search(faltung, "in.tif", "psf.npy", "-o", "out.tif", *flags))
    assert dim < bright
    with tifffile.TiffFile("out.tif") as file:
        result = file.asarray()
        assert (file.series[0].axes, file.pages[0].resolution) == ("TCYX", (8, 8))
        assert file.imagej_metadata["finterval"] == 2.5
    for channel, iterations in enumerate([dim, bright]):
        np.save("one.npy", image[1, channel])
        assert_close(result[1, channel], restore(faltung, "one.npy", iterations=iterations))


def test_the_level_of_the_sky_becomes_history_only_if_it_is_taken_out(faltung):
    fits.writeto("in.fits", photographed(spots((20, 30))), fits.Header({"SKYLEVEL": 10, "GAIN": 2}))
    for background, kept in ((0, {"SKYLEVEL", "GAIN"}), (10, {"GAIN"})):
        restore(faltung, "in.fits", "--background", background, out="out.fits")
        assert {"SKYLEVEL", "GAIN"} & set(fits.getheader("out.fits")) == kept


def test_each_extension_names_its_own_number(faltung):
    chips = [fits.ImageHDU(photographed(spots((48, 56), light)), name="SCI") for light in (30, 30000)]
    fits.HDUList([fits.PrimaryHDU(), *chips]).writeto("in.fits")
    notes = search(faltung, "in.fits", "psf.npy", "-o", "out.fits").splitlines()
    found = [numbers_in(note)[0] for note in notes]
    assert found[0] < found[1]
    for index, number in enumerate(found):
        assert f"in.fits, image {index}:" in notes[index]
        assert f": {number} iteration" in "".join(fits.getheader("out.fits", index + 1)["HISTORY"])


def test_a_folder_shares_one_plan_and_shows_its_first_file(faltung):
    Path("raw").mkdir()
    for name, light in (("a", 300), ("b", 3000), ("c", 30000)):
        np.save(f"raw/{name}.npy", photographed(spots((40, 50), light)))
    flags = ["--iterations", 6, "--explain"]
    many = faltung.run("deconvolve", "raw", "psf.npy", "-o", "done", "--preview", "done/look.png", *flags)
    one = faltung.run("deconvolve", "raw/a.npy", "psf.npy", "-o", "a.npy", "--preview", "look.png", *flags)
    assert many.count("\n") == one.count("\n") + 2
    assert Path("done/look.png").read_bytes() == Path("look.png").read_bytes()
    np.testing.assert_array_equal(np.load("done/c.npy"), restore(faltung, "raw/c.npy"))


def test_gaps_carry_no_weight_and_the_result_marks_none(faltung):
    image = photographed(spots((40, 50)))
    image[20, 20:23] = 65535
    np.save("nan.npy", np.where(image == 65535, np.nan, image).astype("float32"))
    np.save("plain.npy", image)
    tifffile.imwrite("marked.tif", image, extratags=[(42113, "s", 0, "65535", True)])
    expected = restore(faltung, "nan.npy")
    assert expected.max() < 6000
    assert_close(restore(faltung, "plain.npy", "--nodata", 65535), expected)
    restore(faltung, "marked.tif", "--dtype", "uint16", "--memory", "1G", out="out.tif")
    with tifffile.TiffFile("out.tif") as file:
        assert 42113 not in file.pages[0].tags
        np.testing.assert_allclose(file.asarray(), expected, atol=0.51)


@pytest.mark.parametrize("flags", [[], ["--memory", "1G"]])
def test_colours_are_restored_apart_and_alpha_is_copied(faltung, flags):
    image = np.moveaxis(photographed(spots((4, 30, 40))), 0, -1)
    tifffile.imwrite("in.tif", image, photometric="rgb", extrasamples=["unassalpha"], software=False)
    np.save("green.npy", image[..., 1])
    result = restore(faltung, "in.tif", *flags)
    np.testing.assert_array_equal(result[..., 3], image[..., 3])
    assert_close(result[..., 1], restore(faltung, "green.npy"))


def test_a_volume_four_times_the_limit_stays_within_it(faltung):
    limit = 8 * 2**20
    image = np.tile(photographed(spots((8, 64, 64))).astype("float32"), (8, 6, 6))
    assert image.nbytes >= 4 * limit
    np.save("in.npy", image)
    np.save("small.npy", image[:8, :16, :16])
    np.save("cube.npy", np.einsum("i,j,k", *[[1, 3, 1]] * 3))
    flags = ["cube.npy", "-o", "tiled.npy", "--iterations", 2, "--threads", 2, "--preview", "tiled.png"]
    least = faltung.peak("deconvolve", "small.npy", *flags)
    assert faltung.peak("deconvolve", "in.npy", *flags, "--memory", limit) < least + limit
    whole = restore(faltung, "in.npy", "--preview", "whole.png", psf="cube.npy", iterations=2)
    assert np.linalg.norm(np.load("tiled.npy") - whole) < 0.01 * np.linalg.norm(whole)
    tiled_look, whole_look = (np.asarray(Image.open(name), float) for name in ("tiled.png", "whole.png"))
    assert abs(tiled_look - whole_look).mean() < 1


def test_the_least_limit_works_and_plans_that_were_tried_do_not_stay_in_memory(faltung):
    np.save("in.npy", np.ones((32, 192, 192), "uint16"))
    np.save("small.npy", np.ones((8, 16, 16), "uint16"))
    flags = ["-o", "out.npy", "--iterations", 1, "--threads", 1]
    arguments = ["deconvolve", "in.npy", "disk:7,15,15", *flags, "--memory"]
    limit = int(re.search(r"works is (\d+) bytes", faltung.refuse(*arguments, 1))[1])
    least = faltung.peak("deconvolve", "small.npy", "disk:1", *flags)
    assert faltung.peak(*arguments, limit) < least + 1.1 * limit


def test_tiles_of_a_tiff_equal_those_of_a_plain_file(faltung):
    image = np.moveaxis(photographed(spots((2, 200, 240))), 0, -1)
    tifffile.imwrite("in.tif", image, photometric="minisblack", extrasamples=["unassalpha"], software=False)
    np.save("in.npy", image[..., 0])
    flags = ["psf.npy", "--memory", "400K", "--nodata", 10]
    notes = [search(faltung, f"in.{kind}", *flags, "-o", f"{kind}.npy") for kind in ("tif", "npy")]
    assert numbers_in(notes[0]) == numbers_in(notes[1])
    assert_close(np.load("tif.npy"), np.stack([np.load("npy.npy"), image[..., 1]], axis=-1))
    assert set(faltung.contents()) == {"in.tif", "in.npy", "psf.npy", "tif.npy", "npy.npy"}


@pytest.mark.parametrize("flags", [[], ["--memory", "1G"]])
@pytest.mark.parametrize("dtype", ["uint16", "int16", "float16"])
def test_peaks_that_the_type_cannot_hold_are_refused(faltung, dtype, flags):
    np.save("in.npy", photographed(spots((30, 40), 150_000)))
    assert np.load("in.npy").max() < 32767
    arguments = ["in.npy", "psf.npy", "-o", "out.npy", "--iterations", 40, "--dtype", dtype, *flags]
    message = faltung.refuse("deconvolve", *arguments)
    assert f"holds {restore(faltung, 'in.npy', iterations=40).max():.6g}, which {dtype} cannot" in message


def test_a_picture_is_clipped_with_a_note_that_leaves_out_alpha(faltung):
    image = np.stack([photographed(spots((30, 40), 900)), np.full((30, 40), 65535, "uint16")], axis=-1)
    tifffile.imwrite("in.tif", image, photometric="minisblack", extrasamples=["unassalpha"], software=False)
    light = restore(faltung, "in.tif", iterations=20)[..., 0]
    note = search(faltung, "in.tif", "psf.npy", "-o", "out.png", "--iterations", 20, "--dtype", "uint8")
    assert f"{(light > 255.5).sum()} values of up to {light.max():.6g} clipped to 255" in note
    np.testing.assert_array_equal(np.asarray(Image.open("out.png"))[..., 0], light.clip(0, 255).round())


def test_a_background_above_all_samples_is_named_as_the_cause_of_a_dark_result(faltung):
    np.save("in.npy", photographed(spots((20, 30))))
    note = search(faltung, "in.npy", "psf.npy", "-o", "out.npy", "--background", 5000)
    assert "no sample is above the background" in note
    assert not np.load("out.npy").any()


def test_a_terminal_sees_the_time_left_and_ctrl_c_leaves_nothing(faltung):
    np.save("in.npy", photographed(spots((200, 200))))
    before = faltung.contents()
    ours, theirs = os.openpty()
    process = faltung.start(
        *["deconvolve", "in.npy", "psf.npy", "-o", "out.npy", "--preview", "look.png"],
        *["--iterations", 10**7, "--threads", 1],
        stderr=theirs,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(theirs)
    shown = os.read(ours, 100)
    process.send_signal(signal.SIGINT)
    process.communicate()
    os.close(ours)
    assert re.search(rb"\d+% done, \d+ \w+ left", shown)
    assert (process.returncode, faltung.contents()) == (-signal.SIGINT, before)


def extent_of(mask):
    rows, columns = np.nonzero(mask)
    return np.ptp(rows) + 1, np.ptp(columns) + 1


def test_the_preview_has_true_proportions_and_a_colour_for_each_channel(faltung):
    image = np.zeros((10, 2, 30, 120), "uint16")
    image[2:4, 0, 10:20, 30:60] = 500
    image[:, 1, :, 100:] = 9
    metadata = {"axes": "ZCYX", "unit": "um", "spacing": 0.3}
    tifffile.imwrite("in.tif", image, imagej=True, resolution=(10, 10), metadata=metadata)
    restore(faltung, "in.tif", "--preview", "look.png")
    picture = np.asarray(Image.open("look.png"))
    before = picture[:, : picture.shape[1] // 2]
    green, magenta = ((before == colour).all(axis=-1) for colour in ((0, 255, 0), (255, 0, 255)))
    # A voxel is 4 pixels wide and 12 deep.
    top = np.nonzero(magenta)[0][0]
    assert extent_of(green[: top + 120]) == (40, 120)
    assert extent_of(green[top + 120 :]) == (24, 120)
    assert magenta.sum() == (120 + 120) * 80


@pytest.mark.parametrize(("shape", "psf"), [((300,), "[1 3 1]"), ((40, 50), "psf.npy")])
def test_the_preview_has_a_curve_only_after_a_search(faltung, shape, psf):
    np.save("in.npy", photographed(spots((300, 50)))[:, 0] if len(shape) == 1 else photographed(spots(shape)))
    search(faltung, "in.npy", psf, "-o", "out.npy", "--preview", "found.png")
    restore(faltung, "in.npy", "--preview", "given.png", psf=psf)
    found, given = (
        (np.asarray(Image.open(name)) == (230, 159, 0)).all(axis=-1).sum()
        for name in ("found.png", "given.png")
    )
    assert found > 1000
    assert given == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("in.png psf.npy --iterations 0", "--iterations: expected a whole number of at least 1"),
        ("in.png psf.npy --background nan", "--background: expected a finite number"),
        ("in.png psf.npy --tv -1", "--tv: expected a weight of 0 or more"),
        ("in.png psf.npy --dtype complex64", "--dtype: expected a type for intensities"),
        ("in.png psf.npy --preview look.jpg", "--preview: expected a name that ends in .png"),
        ("in.png psf.npy --preview absent/look.png", "the folder absent does not exist"),
        ("in.png psf.npy --preview ./in.png", "--preview: would replace in.png"),
        ("in.png psf.png --preview psf.png", "--preview: would replace the PSF"),
        ("in.png psf.npy --preview a.png --dtype uint8 -o a.png", "--preview: would replace a.png"),
        ("in.png psf.npy -o a.png", "--dtype"),
        ("in.png psf.npy --axes 1", "do not match those of the image"),
        ("in.png psf.npy --memory 1", "the least limit that works"),
        ("four.npy four.npy --axes 0,1,2,3 --iterations 1 --preview a.png", "--axes names 4 axes"),
        ("complex.npy psf.npy", "complex.npy: is complex"),
        ("empty.npy psf.npy", "empty.npy: is empty"),
    ],
)
def test_bad_requests_are_refused(faltung, arguments, cause):
    for name in ("in.png", "psf.png"):
        Image.new("L", (30, 20), 7).save(name)
    np.save("complex.npy", np.ones((20, 30), "complex64"))
    np.save("empty.npy", np.ones((0, 30)))
    np.save("four.npy", np.ones((5, 5, 5, 5)))
    output = [] if " -o " in arguments else ["-o", "out.npy"]
    assert cause in faltung.refuse("deconvolve", *arguments.split(), *output)
