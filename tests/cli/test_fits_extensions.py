"""FITS files of several HDUs."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest
from astropy.io import fits
from astropy.wcs import WCS, DistortionLookupTable

from program import assert_close, noise, reference

BOX = np.ones((3, 3)) / 9
CHIPS = noise((2, 12, 14), "float32")


def table(name):
    return fits.BinTableHDU.from_columns([fits.Column("a", "J", array=[1, 2])], name=name)


def write_mosaic(name="in.fits", **primary):
    hdus = [fits.PrimaryHDU(header=fits.Header({"TELESCOP": "Hale"} | primary))]
    for version, chip in enumerate(CHIPS, 1):
        header = fits.Header({"INHERIT": True})
        hdus.append(fits.ImageHDU(chip, header, name="SCI", ver=version))
        hdus.append(fits.ImageHDU(chip**2, name="ERR", ver=version))
        hdus.append(fits.CompImageHDU(noise(chip.shape), fits.Header({"EXTVER": version}), name="DQ"))
    fits.HDUList([*hdus, table("CATALOG")]).writeto(name, checksum=True)


def bytes_of_hdus(name):
    with fits.open(name, disable_image_compression=True) as file:
        starts = [file.fileinfo(number)["hdrLoc"] for number in range(len(file))]
    whole = Path(name).read_bytes()
    return [whole[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


def changed_hdus(before="in.fits", after="out.fits"):
    pairs = zip(bytes_of_hdus(before), bytes_of_hdus(after), strict=True)
    return [number for number, (old, new) in enumerate(pairs) if old != new]


@pytest.mark.parametrize("name", ["in.fits", "in.fits.gz", "out.fits"])
def test_results_take_their_places_and_all_else_is_copied(faltung, name):
    write_mosaic("original.fits")
    whole = Path("original.fits").read_bytes()
    Path(name).write_bytes(gzip.compress(whole) if name.endswith(".gz") else whole)
    faltung.convolve(name, "box:3", out="out.fits")
    assert changed_hdus("original.fits") == [1, 4]
    for version, chip in enumerate(CHIPS, 1):
        assert_close(fits.getdata("out.fits", ("SCI", version)), reference(chip, BOX, boundary="reflect"))


@pytest.mark.parametrize(("choice", "changed"), [("3", [4]), ("ERR", [2, 5]), ("all", [1, 2, 3, 4, 5, 6])])
def test_images_are_chosen_by_number_or_name(faltung, choice, changed):
    write_mosaic()
    faltung.convolve("in.fits", "box:3", "--image", choice, out="out.fits")
    assert changed_hdus() == changed


def test_another_format_takes_the_peers_as_a_stack(faltung):
    write_mosaic()
    assert np.array_equal(faltung.copy("in.fits"), CHIPS)


@pytest.mark.parametrize(
    "names", [("", "", ""), ("CCD1", "CCD2", "CCD10"), ("CHIP1.INT1", "MASK", "CHIP2.INT1")]
)
def test_unnamed_and_numbered_images_are_peers_if_they_have_one_form(faltung, names):
    for name, image in zip(names, [CHIPS[0], noise((12, 14), "uint8"), CHIPS[1]], strict=True):
        fits.append("in.fits", image, fits.Header({"EXTNAME": name} if name else {}))
    faltung.convolve("in.fits", "box:3", out="out.fits")
    assert changed_hdus() == [0, 2]


def test_the_sample_of_three_chips(faltung, samples):
    path = samples / "fits_u16_extensions.fits"
    faltung.convolve(path, "box:3", out="out.fits")
    assert changed_hdus(path) == [1, 2, 3]
    for number in (1, 2, 3):
        expected = reference(fits.getdata(path, number), BOX, boundary="reflect")
        assert_close(fits.getdata("out.fits", number), expected)


def test_a_file_that_is_cut_in_a_later_extension_is_an_error(faltung):
    write_mosaic()
    whole = Path("in.fits").read_bytes()
    for lost in (100, 2880, 2 * 2880 - 4):
        Path("in.fits").write_bytes(whole[:-lost])
        assert "cut short" in faltung.refuse("convolve", "in.fits", "box:3", "-o", "in.fits")


def test_what_follows_the_last_hdu_is_kept(faltung):
    fits.writeto("in.fits", CHIPS[0])
    Path("in.fits").write_bytes(Path("in.fits").read_bytes() + b"a special record")
    faltung.run("convert", "in.fits", "-o", "out.fits")
    assert Path("out.fits").read_bytes().endswith(b"a special record")


@pytest.mark.parametrize(
    ("command", "move"),
    [
        ("convolve in.fits box:3 --mode valid", lambda image, _: image[1:-1, 1:-1]),
        ("convolve in.fits box:3 --mode full", lambda image, gap: np.pad(image, 1, constant_values=gap)),
        ("convert in.fits --transpose 1,0", lambda image, _: image.T),
    ],
)
def test_errors_and_flags_follow_their_image_to_a_new_grid(faltung, command, move):
    write_mosaic()
    fits.append("in.fits", CHIPS[0, :9], fits.Header({"EXTNAME": "GUIDER"}))
    faltung.run(*command.split(), "--image", "0", "-o", "out.fits")
    assert changed_hdus() == [1, 2, 3]
    assert np.array_equal(fits.getdata("out.fits", "ERR"), move(CHIPS[0] ** 2, np.nan), equal_nan=True)
    assert np.array_equal(fits.getdata("out.fits", "DQ"), move(noise((12, 14)), 0))


@pytest.mark.parametrize(
    ("command", "move"),
    [
        ("convolve in.fits box:3 --axes=-2,-1 --mode valid", lambda image: image[..., 1:-1, 1:-1]),
        ("convert in.fits --transpose 0,2,1", lambda image: image.swapaxes(-1, -2)),
    ],
)
def test_every_image_on_the_grid_follows_but_other_chips_stay(faltung, command, move):
    on_grid = {"CON": noise((3, *CHIPS.shape), "int32"), "": noise(CHIPS.shape), "COVERAGE": CHIPS[0]}
    hdus = [fits.ImageHDU(CHIPS, fits.Header({"CRPIX1": 3.0}), name="CCDA")]
    hdus += [fits.ImageHDU(image, name=name) for name, image in on_grid.items()]
    hdus += [
        fits.ImageHDU(CHIPS, name="CCDB"),
        fits.ImageHDU(CHIPS, fits.Header({"CRPIX1": 40.0}), name="EAST"),
    ]
    fits.HDUList([fits.PrimaryHDU(), *hdus]).writeto("in.fits")
    faltung.run(*command.split(), "--image", "0", "-o", "out.fits")
    assert changed_hdus() == [1, 2, 3, 4]
    for number, image in enumerate(on_grid.values(), 2):
        assert np.array_equal(fits.getdata("out.fits", number), move(image))


def write_distorted():
    wcs = WCS(
        {"CTYPE1": "RA---TAN", "CTYPE2": "DEC--TAN", "CRPIX1": 5, "CRPIX2": 6, "CDELT1": 0.1, "CDELT2": 0.1}
    )
    tables = [
        DistortionLookupTable(values, (1, 1), (-3, -2), (5, 4)) for values in noise((4, 6, 6), "float32")
    ]
    wcs.cpdis1, wcs.cpdis2, wcs.det2im1, wcs.det2im2 = tables
    file = wcs.to_fits()
    file[0].data = CHIPS[0]
    file.writeto("in.fits")


def on_sky(name, pixels):
    with fits.open(name) as file:
        return WCS(file[0].header, file).all_pix2world(pixels, 0)


@pytest.mark.parametrize(("mode", "shift"), [("same", (0, 0)), ("full", (2, 1)), ("valid", (-2, -1))])
def test_tables_of_distortions_follow_the_grid(faltung, mode, shift):
    write_distorted()
    np.save("k.npy", np.ones((3, 5)))
    faltung.convolve("in.fits", "k.npy", "--mode", mode, "--image", "all", out="out.fits")
    pixels = np.array([[3, 4], [9, 7]])
    assert on_sky("out.fits", pixels + shift) == pytest.approx(on_sky("in.fits", pixels), abs=1e-9)
    assert len(json.loads(faltung.run("info", "in.fits", "--json"))["images"]) == 1


def test_tables_of_distortions_that_cannot_follow_are_refused(faltung):
    write_distorted()
    assert "table of distortions" in faltung.refuse(
        "convert", "in.fits", "--transpose", "1,0", "-o", "in.fits"
    )
    fits.append("in.fits", CHIPS[1], fits.getheader("in.fits"))
    flags = ["--mode", "valid", "--image", "0", "-o", "in.fits"]
    assert "share the table" in faltung.refuse("convolve", "in.fits", "box:3", *flags)


def test_inherited_cards_are_corrected_for_the_results(faltung):
    write_mosaic(BMAJ=0.1, CTYPE1="LINEAR", CRPIX1=3.0)
    faltung.convolve("in.fits", "box:3", "--mode", "full", out="all.fits")
    assert "BMAJ" not in fits.getheader("all.fits")
    assert fits.getval("all.fits", "CRPIX1", 1) == 4
    faltung.convolve("in.fits", "box:3", "--image", "0", out="out.fits")
    assert changed_hdus() == [1]
    result = fits.getheader("out.fits", 1)
    assert (result["TELESCOP"], "BMAJ" in result, "INHERIT" in result) == ("Hale", False, False)


@pytest.mark.parametrize(
    ("command", "left"),
    [
        ("convert in.fits", ["BEAMS", "ASDF"]),
        ("convolve in.fits box:3", ["ASDF"]),
        ("convert in.fits --transpose 1,0", ["BEAMS"]),
    ],
)
def test_tables_that_have_become_false_are_left_out(faltung, command, left):
    image = fits.PrimaryHDU(CHIPS[0], fits.Header({"CASAMBM": True, "NEXTEND": 2}))
    fits.HDUList([image, table("BEAMS"), table("ASDF")]).writeto("in.fits")
    faltung.run(*command.split(), "-o", "out.fits")
    with fits.open("out.fits") as file:
        assert [hdu.name for hdu in file[1:]] == left
        assert (file[0].header["NEXTEND"], "CASAMBM" in file[0].header) == (len(left), "BEAMS" in left)


def test_a_transform_keeps_the_header_but_not_the_coordinates(faltung):
    write_mosaic(CTYPE1="LINEAR", CRPIX1=3.0)
    faltung.run("fft", "in.fits", "--real", "--inverse", "-o", "out.fits")
    assert changed_hdus() == [1, 4]
    result = fits.getheader("out.fits", ("SCI", 2))
    assert (result["TELESCOP"], "CRPIX1" in result, "INHERIT" in result) == ("Hale", False, False)


@pytest.mark.parametrize("out", ["out.fits", "out.npy"])
def test_chips_that_are_passed_over_get_a_note(faltung, out):
    chips = [fits.ImageHDU(CHIPS[0], name=name) for name in ("S1", "N1", "ERR", "VAR_POISSON")]
    fits.HDUList([fits.PrimaryHDU(), *chips, fits.ImageHDU(CHIPS[0, :4], name="GUIDE")]).writeto("in.fits")
    process = faltung.start("convolve", "in.fits", "box:3", "-o", out)
    note = process.communicate()[1]
    assert (process.returncode, note.count("\n")) == (0, 1)
    assert "passed over: 1 N1 (12 x 14); --image all" in note
    faltung.convolve("in.fits", "box:3", "--image", 0, out=out)
    faltung.run("convert", "in.fits", "-o", "copy.fits")
