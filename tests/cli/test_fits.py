from pathlib import Path

import numpy as np
import pytest
from astropy.io import fits
from astropy.wcs import WCS

from program import assert_close, noise, reference


def sky_header():
    header = fits.Header(
        {"OBJECT": "M 13 / Hercules", "HISTORY": "flat-fielded", "NOTE": "long " * 30 + "end"}
    )
    for key in ("", "A"):
        header.update({f"CTYPE1{key}": "RA---TAN", f"CRVAL1{key}": 250.4, f"CDELT1{key}": -1e-3})
        header.update({f"CTYPE2{key}": "DEC--TAN", f"CRVAL2{key}": 36.5, f"CDELT2{key}": 1e-3})
    header.update(CRPIX1=(7.25, "reference column"), CRPIX2=3, CRPIX1A=-2.5)
    return header


@pytest.mark.parametrize("correlate", ["", "--correlate"])
@pytest.mark.parametrize(
    "flags", ["", "--mode full", "--mode valid", "--origin 1,-2", "--mode full --axes -1,0"]
)
def test_a_star_keeps_its_place_on_the_sky(faltung, flags, correlate):
    image = np.zeros((20, 24), "float32")
    image[9, 13] = 1
    fits.writeto("in.fits", image, sky_header())
    kernel = np.zeros((4, 7))
    kernel[(3, 1) if "--origin" in flags else (2, 3)] = 1  # The origin names the peak.
    np.save("k.npy", kernel)
    faltung.convolve("in.fits", "k.npy", *f"{flags} {correlate}".split(), out="out.fits")
    result, header = fits.getdata("out.fits", header=True)
    row, column = np.unravel_index(result.argmax(), result.shape)
    for key in " A":
        expected = WCS(sky_header(), key=key).wcs_pix2world([[13, 9]], 0)
        assert WCS(header, key=key).wcs_pix2world([[column, row]], 0) == pytest.approx(expected, abs=1e-10)
    assert header.comments["CRPIX1"] == "reference column"


@pytest.mark.parametrize("kind", [fits.ImageHDU, fits.CompImageHDU])
def test_the_first_image_is_found_and_its_header_carried(faltung, kind):
    image = noise((20, 24))
    primary = fits.PrimaryHDU(header=fits.Header({"TELESCOP": "Hale", "OBJECT": "overridden"}))
    table = fits.BinTableHDU.from_columns([fits.Column("a", "J", array=[1])])
    header = sky_header()
    header["INHERIT"] = True
    fits.HDUList([primary, table, kind(image, header), kind(image[:5])]).writeto("in.fits", checksum=True)
    faltung.copy("in.fits", out="out.fits")
    with fits.open("out.fits") as file:
        file.verify("exception")
        assert np.array_equal(file[0].data, image)
        carried = file[0].header
    assert all(carried[key] == value for key, value in sky_header().items() if key != "HISTORY")
    assert (carried["TELESCOP"], list(carried["HISTORY"])) == ("Hale", ["flat-fielded"])
    assert not {"BZERO", "CHECKSUM", "DATASUM", "ZIMAGE", "TFIELDS"} & set(carried)


@pytest.mark.parametrize(
    ("dtype", "options"),
    [
        ("int32", {"compression_type": "GZIP_2", "tile_shape": (2, 7, 9)}),
        ("uint16", {"compression_type": "RICE_1"}),
        ("int16", {"compression_type": "HCOMPRESS_1", "tile_shape": (1, 16, 16)}),
        ("float32", {"compression_type": "RICE_1", "quantize_method": 1, "dither_seed": 5}),
        ("float64", {"compression_type": "GZIP_1", "quantize_level": 0}),
    ],
)
def test_tile_compression(faltung, dtype, options):
    image = noise((3, 20, 24), dtype)
    if image.dtype.kind == "f":
        image[1, 2, 3] = np.nan
    fits.CompImageHDU(image, **options).writeto("in.fits")
    assert np.array_equal(faltung.copy("in.fits"), fits.getdata("in.fits"), equal_nan=True)


@pytest.mark.parametrize(("dtype", "compression"), [("int64", "GZIP_1"), ("int16", "NOCOMPRESS")])
def test_tiles_that_cfitsio_cannot_read_are_not_called_damaged(faltung, dtype, compression):
    fits.CompImageHDU(noise((9, 11), dtype), compression_type=compression).writeto("in.fits")
    assert "without tile compression" in faltung.refuse("convert", "in.fits", "-o", "out.npy")


def test_gzip(faltung):
    fits.writeto("in.fits.gz", noise((20, 24)))
    assert np.array_equal(faltung.copy("in.fits.gz"), noise((20, 24)))


@pytest.mark.parametrize(
    ("dtype", "result_type"), [("uint8", "float32"), ("int16", "float32"), ("int32", "float64")]
)
def test_scaling_applies_and_blanks_become_nan(faltung, dtype, result_type):
    image = fits.PrimaryHDU(np.array([[1, 99, 4]], dtype))
    image.header.update(BSCALE=0.5, BZERO=10, BLANK=99)
    image.writeto("in.fits")
    result = faltung.copy("in.fits")
    assert result.dtype == result_type
    assert np.array_equal(result, [[10.5, np.nan, 12]], equal_nan=True)


def test_infinities_stay(faltung):
    fits.writeto("in.fits", np.array([[np.inf, 1, -np.inf]], "float32"))
    assert faltung.copy("in.fits").tolist() == [[np.inf, 1, -np.inf]]


def test_spectrum_and_polarisation_are_a_batch(faltung):
    image = noise((1, 4, 8, 9), "float32")
    fits.writeto("in.fits", image, fits.Header({"CTYPE3": "FREQ-LSR", "CTYPE4": "STOKES"}))
    assert_close(
        faltung.convolve("in.fits", "box:3"), reference(image, np.ones((3, 3)) / 9, boundary="reflect")
    )


def test_a_file_without_an_image_is_refused(faltung):
    fits.BinTableHDU.from_columns([fits.Column("a", "J", array=[1])]).writeto("in.fits")
    assert "no image" in faltung.refuse("convolve", "in.fits", "box:3", "-o", "out.npy")


@pytest.mark.parametrize("name", ["in.fits", "in.fits.gz"])
@pytest.mark.parametrize("kept", [0.05, 0.2, 0.6])
def test_a_cut_compressed_file_is_an_error(faltung, name, kept):
    fits.CompImageHDU(noise((100, 100))).writeto(name)
    whole = Path(name).read_bytes()
    Path(name).write_bytes(whole[: int(kept * len(whole))])
    assert f"{name}: the FITS file" in faltung.refuse("convolve", name, "box:3", "-o", "out.npy")


@pytest.mark.parametrize(("kind", "prefix"), [(fits.PrimaryHDU, ""), (fits.CompImageHDU, "Z")])
def test_a_header_that_claims_too_much_is_refused(faltung, kind, prefix):
    kind(noise((100, 100))).writeto("in.fits")
    card = fits.Card(f"{prefix}NAXIS1", 100).image[:30].encode()
    Path("in.fits").write_bytes(Path("in.fits").read_bytes().replace(card, card[:-10] + b"2000000000"))
    assert "in.fits: the " in faltung.refuse("convolve", "in.fits", "box:3", "-o", "out.npy")


@pytest.mark.parametrize(
    ("compression", "keyword", "value"),
    [
        ("RICE_1", "ZTILE1", 0),
        ("RICE_1", "ZVAL1", 0),
        ("RICE_1", "ZPCOUNT", 2_000_000_000),
        ("HCOMPRESS_1", "ZNAXIS1", 3),
    ],
)
def test_wrong_parameters_of_compression_are_refused(faltung, compression, keyword, value):
    fits.CompImageHDU(noise((20, 24)), compression_type=compression).writeto("in.fits")
    damaged = bytearray(Path("in.fits").read_bytes())
    start = damaged.index(f"{keyword:8}=".encode())
    damaged[start : start + 80] = fits.Card(keyword, value).image.encode()
    Path("in.fits").write_bytes(damaged)
    assert "damaged" in faltung.refuse("convolve", "in.fits", "box:3", "-o", "out.npy")
