"""What a FITS header says of axes, values and coordinates, before and after a command."""

import json

import numpy as np
import pytest
import SimpleITK
import tifffile
from astropy.io import fits
from astropy.wcs import WCS

from program import assert_close, noise, reference

BOX = np.ones((3, 3)) / 9
SKY = {"CTYPE1": "RA---TAN", "CTYPE2": "DEC--TAN", "CRVAL1": 10, "CRVAL2": 41, "CRPIX1": 2, "CRPIX2": 3.5}
STEPS = {"CDELT1": -0.01, "CDELT2": 0.02}


def write(cards, shape=(8, 9)):
    image = noise(shape, "float32")
    fits.writeto("in.fits", image, fits.Header(cards))
    return image


def described(faltung, name):
    return json.loads(faltung.run("info", name, "--json"))["images"][0]


@pytest.mark.parametrize(
    ("types", "axes"),
    [
        *((("RA---TAN", "DEC--TAN", third), (1, 2)) for third in ("LAMBDA", "Wavelength", "LINEAR", None)),
        (("VELO", "GLON-CAR", "GLAT-CAR"), (0, 1)),
        (("DEC--SIN", None, "RA---SIN"), (0, 2)),
        ((None, None, "FREQ-LSR"), (1, 2)),
        (("WAVE", "LINEAR", "TIME"), (1, 2)),
    ],
)
def test_a_cube_is_filtered_plane_by_plane(faltung, types, axes):
    image = write({f"CTYPE{axis}": kind for axis, kind in enumerate(types, 1) if kind}, (6, 8, 9))
    assert_close(faltung.convolve("in.fits", "box:3"), reference(image, BOX, boundary="reflect", axes=axes))


def test_a_cube_without_types_is_a_volume(faltung):
    image = write({}, (6, 8, 9))
    expected = reference(image, np.ones((3, 3, 3)) / 27, boundary="reflect")
    assert_close(faltung.convolve("in.fits", "box:3"), expected)


@pytest.mark.parametrize(
    "cards",
    [
        STEPS | {"CROTA2": 30},
        STEPS | {"PC1_1": 1, "PC2_2": 1},
        {"CD1_1": -0.006, "CD2_1": 0.008, "CD1_2": 0.016, "CD2_2": 0.012, "CDELT1": 1, "CDELT2": 1},
        {"PC1_1": -0.006, "PC2_1": 0.008, "PC1_2": 0.016, "PC2_2": 0.012},
    ],
)
def test_the_size_of_a_pixel_on_the_sky(faltung, cards):
    write(SKY | cards)
    image = described(faltung, "in.fits")
    assert (image["pixel_size"], image["units"]) == (pytest.approx([0.02, 0.01]), ["deg", "deg"])


def test_a_linear_grid_goes_to_another_format_and_back(faltung):
    volume = SimpleITK.GetImageFromArray(noise((4, 5, 6)))
    volume.SetSpacing((0.5, 0.25, 2))
    volume.SetOrigin((1, -2, 3))
    SimpleITK.WriteImage(volume, "in.mha")
    faltung.run("convert", "in.mha", "-o", "out.fits")
    wcs = WCS(fits.getheader("out.fits"))
    assert wcs.wcs_pix2world([[2, 4, 1]], 0)[0] == pytest.approx([2, -1, 5])
    assert wcs.world_axis_units == ["mm"] * 3
    faltung.run("convert", "out.fits", "-o", "back.mha")
    back = SimpleITK.ReadImage("back.mha")
    assert (back.GetSpacing(), back.GetOrigin()) == (volume.GetSpacing(), volume.GetOrigin())


@pytest.mark.parametrize(("axes", "shape"), [("TCYX", (2, 3, 8, 9)), ("YXS", (8, 9, 3))])
def test_batch_axes_of_another_format_read_back(faltung, axes, shape):
    tifffile.imwrite("in.tif", noise(shape, "uint8"), imagej=True, metadata={"axes": axes})
    faltung.run("convert", "in.tif", "-o", "out.fits")
    assert described(faltung, "out.fits")["axes"] == axes


def test_a_stack_of_images_reads_back_as_a_batch(faltung):
    for _ in range(2):
        tifffile.imwrite("in.tif", noise((8, 9)), append=True)
    faltung.run("convert", "in.tif", "-o", "out.fits")
    assert described(faltung, "out.fits")["axes"] == "RYX"


@pytest.mark.parametrize(
    ("dtype", "cards"),
    [
        ("int16", {"BSCALE": 0.1, "BZERO": 1500.25, "BLANK": -32768, "BUNIT": "K"}),
        ("int16", {"BZERO": 32768, "BLANK": 7}),
        ("int64", {"BLANK": 2**63 - 3}),
        ("float32", {"BSCALE": 2.0, "BZERO": 1.0, "DATAMAX": 9.0}),
    ],
)
def test_a_copy_keeps_the_stored_numbers_and_their_meaning(faltung, dtype, cards):
    image = fits.PrimaryHDU(noise((8, 9), dtype))
    image.header.update(cards)
    image.writeto("in.fits")
    faltung.run("convert", "in.fits", "-o", "out.fits")
    with fits.open("out.fits", do_not_scale_image_data=True) as file:
        assert {key: file[0].header[key] for key in cards} == cards
        assert np.array_equal(file[0].data, noise((8, 9), dtype))


def test_an_integer_result_marks_its_gaps(faltung):
    image = np.full((8, 9), 100, "int16")
    image[4, 4] = -99
    fits.writeto("in.fits", image, fits.Header({"BLANK": -99}))
    faltung.convolve("in.fits", "box:3", "--dtype", "int16", out="out.fits")
    expected = np.full((8, 9), 100.0)
    expected[3:6, 3:6] = np.nan
    assert np.array_equal(fits.getdata("out.fits"), expected, equal_nan=True)


RESOLUTION = {"BMAJ": 0.24, "BMIN": 0.12, "BPA": 30.0, "SEEING": 1.1, "FWHM": 3.2}
AIPS_BEAM = "AIPS   CLEAN BMAJ=  2.4000E-01 BMIN=  1.2000E-01 BPA=  30.00"


def test_smoothing_leaves_history_and_no_false_card(faltung):
    stale = RESOLUTION | {"DATAMIN": -3.0, "DATAMAX": 3.0}
    write(SKY | stale | {"BUNIT": "Jy/beam", "OBJECT": "M31", "HISTORY": AIPS_BEAM})
    faltung.convolve("in.fits", "gaussian:2", out="out.fits")
    header = fits.getheader("out.fits")
    history = " ".join(header["HISTORY"])
    assert not set(stale) & set(header)
    assert (header["BUNIT"], header["OBJECT"]) == ("Jy/beam", "M31")
    assert all(words in history for words in ("gaussian:2", "bmaj = 0.24", "per beam of the input"))
    assert "BMAJ" not in history


def test_smoothing_a_spectrum_keeps_the_beam(faltung):
    write(SKY | RESOLUTION, (6, 8, 9))
    faltung.convolve("in.fits", "box:3", "--axes", "0", out="out.fits")
    assert {key: fits.getval("out.fits", key) for key in RESOLUTION} == RESOLUTION


def test_scaling_drops_the_calibration(faltung):
    write({"BUNIT": "adu", "MAGZERO": 25.0, "BMAJ": 0.24})
    faltung.run("convert", "in.fits", "--scale", "2", "-o", "out.fits")
    assert {"BUNIT", "MAGZERO", "BMAJ"} & set(fits.getheader("out.fits")) == {"BMAJ"}


def test_a_long_history_with_any_letters_makes_valid_cards(faltung):
    write({})
    name = "noyau d'\u00e9toile " * 8 + ".npy"
    np.save(name, BOX)
    faltung.convolve("in.fits", name, out="out.fits")
    with fits.open("out.fits") as file:
        file.verify("exception")
        assert "toile" in str(file[0].header["HISTORY"])


SIP = {"CTYPE1": "RA---TAN-SIP", "CTYPE2": "DEC--TAN-SIP", "A_ORDER": 2, "B_ORDER": 3}
SIP |= {"A_2_0": 0.01, "A_1_1": 0.02, "B_1_2": 0.003}
TPV = {"CTYPE1": "RA---TPV", "CTYPE2": "DEC--TPV", "PV1_1": 1, "PV1_2": 0.1, "PV2_1": 1.1, "PV2_4": 0.3}


@pytest.mark.parametrize(
    "cards",
    [{"CROTA2": 30.0}, SIP, {"CTYPE1": "RA---AZP", "CTYPE2": "DEC--AZP", "PV2_1": 2, "PV2_2": 30}],
)
def test_turned_and_distorted_coordinates_follow_a_transposition(faltung, cards):
    write(SKY | STEPS | cards | {"DATASEC": "[1:9,1:8]"})
    faltung.run("convert", "in.fits", "--transpose", "1,0", "-o", "out.fits")
    before = WCS(fits.getheader("in.fits")).all_pix2world([[7, 5]], 0)[0]
    after = WCS(fits.getheader("out.fits")).all_pix2world([[5, 7]], 0)[0]
    assert after[::-1] == pytest.approx(before, abs=1e-10)
    assert "DATASEC" not in fits.getheader("out.fits")


@pytest.mark.parametrize(
    ("cards", "cause"),
    [
        (SIP, "SIP"),
        (TPV, "TPV"),
        ({"PV1_1": 1, "PV2_1": 1}, "TPV"),
        ({"AMDX1": 67.2}, "plate"),
        ({"WAT1_001": "wtype=tnx"}, "tnx"),
    ],
)
def test_coordinates_that_cannot_follow_a_transposition_are_refused(faltung, cards, cause):
    write(SKY | cards, (6, 8, 9))
    assert cause in faltung.refuse("convert", "in.fits", "--transpose", "2,0,1", "-o", "out.fits")
