import gzip
import resource
import struct
from pathlib import Path

import numpy as np
import pytest
from astropy.io import fits
from astropy.wcs import WCS

from program import noise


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
def test_an_image_in_an_extension_keeps_its_place_and_header(faltung, kind):
    image = noise((20, 24))
    primary = fits.PrimaryHDU(header=fits.Header({"TELESCOP": "Hale", "OBJECT": "overridden"}))
    table = fits.BinTableHDU.from_columns([fits.Column("a", "J", array=[1])])
    header = sky_header()
    header["INHERIT"] = True
    fits.HDUList([primary, table, kind(image, header)]).writeto("in.fits", checksum=True)
    faltung.run("convert", "in.fits", "-o", "out.fits")
    with fits.open("out.fits", disable_image_compression=True) as file:
        file.verify("exception")
        carried = file[2].header
        assert np.array_equal(file[2].data, image)
    assert Path("out.fits").read_bytes()[: 3 * 2880] == Path("in.fits").read_bytes()[: 3 * 2880]
    assert all(carried[key] == value for key, value in header.items() if key != "HISTORY")
    assert list(carried["HISTORY"]) == ["flat-fielded"]
    assert not {"CHECKSUM", "DATASUM", "ZIMAGE", "TFIELDS", "TTYPE1", "ZTILE1"} & set(carried)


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


@pytest.mark.parametrize("compression", ["RICE_1", "GZIP_1", "GZIP_2", "HCOMPRESS_1", "PLIO_1", "NOCOMPRESS"])
def test_every_integer_under_every_compression(faltung, compression):
    types = ["uint8", "int8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
    images = [noise((20, 24), dtype) for dtype in types]
    if compression in ("RICE_1", "HCOMPRESS_1"):
        images = images[:6]
    if compression == "PLIO_1":
        images = [noise((20, 24), "uint8").astype(dtype) for dtype in ("uint8", "int16", "int32")]
    options = {"name": "SCI", "compression_type": compression, "tile_shape": (16, 10)}
    fits.HDUList([fits.PrimaryHDU(), *(fits.CompImageHDU(image, **options) for image in images)]).writeto(
        "in.fits"
    )
    faltung.run("convert", "in.fits", "-o", "out.fits")
    for number, image in enumerate(images, 1):
        result = fits.getdata("out.fits", number)
        assert (result.dtype.name, result.tolist()) == (image.dtype.name, image.tolist())


def test_floats_in_plain_tiles(faltung):
    image = noise((3, 9, 11), "float32")
    fits.CompImageHDU(image, compression_type="NOCOMPRESS", quantize_level=0, tile_shape=(2, 4, 5)).writeto(
        "in.fits"
    )
    assert np.array_equal(faltung.copy("in.fits"), image)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"compression_type": "NOCOMPRESS"}, "quantised floats under NOCOMPRESS"),
        ({"compression_type": "RICE_1", "quantize_level": 0}, "unquantised floats under RICE_1"),
    ],
)
def test_tiles_that_are_not_read_are_not_called_damaged(faltung, options, cause):
    fits.CompImageHDU(noise((9, 11), "float32"), **options).writeto("in.fits")
    assert f"{cause} are not supported" in faltung.refuse("convert", "in.fits", "-o", "out.npy")


def test_a_blank_in_compressed_integers_is_a_gap(faltung):
    image = noise((9, 11), "int16")
    image[2, 3] = -7
    fits.CompImageHDU(image, fits.Header({"BLANK": -7})).writeto("in.fits")
    assert np.array_equal(faltung.copy("in.fits"), np.where(image == -7, np.nan, image), equal_nan=True)


@pytest.mark.parametrize("fault", ["card first", "ZTENSION last", "ZSIMPLE too"])
def test_the_cards_of_a_compressed_image_may_come_in_any_order(faltung, fault):
    image = noise((20, 24))
    fits.CompImageHDU(image, fits.Header({"OBJECT": "M 13"})).writeto("in.fits")
    whole = Path("in.fits").read_bytes()
    header = fits.Header.fromstring(whole[2880:].decode("latin-1"))
    length = len(header.tostring())
    if fault == "card first":
        header.set("BZERO", after="TFIELDS")
    elif fault == "ZTENSION last":
        header.set("ZTENSION", after=len(header) - 1)
    else:
        header.set("ZSIMPLE", True, before="ZTENSION")
    Path("in.fits").write_bytes(whole[:2880] + header.tostring().encode() + whole[2880 + length :])
    faltung.run("convert", "in.fits", "-o", "out.fits")
    assert np.array_equal(fits.getdata("out.fits"), image)
    assert fits.getval("out.fits", "OBJECT", 1) == "M 13"


@pytest.mark.parametrize(
    "name", ["comp", "compressed_float_bzero", "astropy5_uint16", "astropy7_primary_header"]
)
def test_compressed_samples_read_as_in_astropy(faltung, samples, name):
    path = samples.parent / "faults" / f"{name}.fits"
    faltung.run("convert", path, "-o", "out.fits")
    result, expected = fits.getdata("out.fits"), fits.getdata(path)
    assert (result.dtype.name, result.tolist()) == (expected.dtype.name, expected.tolist())


def test_a_wrong_sum_of_the_pixels_is_noted(faltung):
    fits.writeto("in.fits", noise((20, 24)), checksum=True)
    faltung.run("convert", "in.fits", "-o", "out.npy")
    changed = bytearray(Path("in.fits").read_bytes())
    changed[2880] ^= 1
    Path("in.fits").write_bytes(changed)
    process = faltung.start("convert", "in.fits", "-o", "out.npy")
    assert "do not match its DATASUM" in process.communicate()[1]
    assert process.returncode == 0


def test_too_little_memory_is_not_damage(faltung):
    """The stream unpacks to 1 GiB."""
    header = fits.Header(
        {"SIMPLE": True, "BITPIX": 8, "NAXIS": 2, "NAXIS1": 2880 * 2**6, "NAXIS2": 2**6 * 90}
    )
    rows = gzip.compress(bytes(2880 * 2**12))
    Path("in.fits.gz").write_bytes(gzip.compress(header.tostring().encode()) + rows * 90)
    cap = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (384 << 20,) * 2)}
    assert "out of host memory" in faltung.refuse("convert", "in.fits.gz", "-o", "out.npy", status=1, **cap)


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


def test_a_file_without_an_image_is_refused(faltung):
    fits.BinTableHDU.from_columns([fits.Column("a", "J", array=[1])]).writeto("in.fits")
    assert "no image" in faltung.refuse("convolve", "in.fits", "box:3", "-o", "out.npy")


@pytest.mark.parametrize("name", ["in.fits", "in.fits.gz"])
@pytest.mark.parametrize("kept", [0.05, 0.2, 0.6])
def test_a_cut_compressed_file_is_an_error(faltung, name, kept):
    fits.CompImageHDU(noise((100, 100))).writeto(name)
    whole = Path(name).read_bytes()
    Path(name).write_bytes(whole[: int(kept * len(whole))])
    assert "cut short" in faltung.refuse("convolve", name, "box:3", "-o", "out.npy")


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
        ("RICE_1", "ZBITPIX", 12),
        ("GZIP_1", "NAXIS2", -1),
        ("GZIP_1", "NAXIS1", "8"),
        ("GZIP_1", "TFIELDS", 10**15),
        ("GZIP_1", "PCOUNT", 1),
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


@pytest.mark.parametrize("damage", ["last byte", "half", "all but one byte", "filled"])
@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32"])
@pytest.mark.parametrize("compression", ["RICE_1", "HCOMPRESS_1"])
def test_a_tile_that_ends_before_its_pixels_is_refused(faltung, compression, dtype, damage):
    image = noise((42, 37), "uint8").astype(dtype) // 8
    options = {"compression_type": compression, "tile_shape": (21, 37), "dither_seed": 1}
    fits.CompImageHDU(image, **options).writeto("in.fits")
    with fits.open("in.fits", disable_image_compression=True) as file:
        table, row = file.fileinfo(1)["datLoc"], file[1].header["NAXIS1"]
    damaged = bytearray(Path("in.fits").read_bytes())
    length, offset = struct.unpack_from(">ii", damaged, table + row)
    if damage == "filled":
        # Either makes the stream ask for more bits than it has.
        filling = b"\0" if compression == "RICE_1" else b"\xff"
        start, end = table + 2 * row + offset + 30, table + 2 * row + offset + length
        damaged[start:end] = filling * (end - start)
    else:
        lengths = {"last byte": length - 1, "half": length // 2, "all but one byte": 1}
        struct.pack_into(">i", damaged, table + row, lengths[damage])
    Path("in.fits").write_bytes(damaged)
    message = faltung.refuse("convert", "in.fits", "-o", "out.npy")
    assert "damaged: tile 2 does not hold its 777 pixels" in message


@pytest.mark.parametrize("place", ["length", "offset", "words"])
def test_a_tile_that_reaches_too_far_is_refused(faltung, place):
    fits.CompImageHDU(noise((20, 24), "uint8"), compression_type="PLIO_1").writeto("in.fits")
    with fits.open("in.fits", disable_image_compression=True) as file:
        start = file.fileinfo(1)["datLoc"] + {"length": 0, "offset": 4, "words": 20 * 8 + 6}[place]
    damaged = bytearray(Path("in.fits").read_bytes())
    damaged[start : start + 4] = bytes([127, 0, 127, 0])
    Path("in.fits").write_bytes(damaged)
    assert "damaged: tile 1 " in faltung.refuse("convert", "in.fits", "-o", "out.npy")


@pytest.mark.parametrize("dtype", ["uint8", "int8", "int16", "uint16"])
def test_lossy_tiles_stop_at_the_ends_of_their_type(faltung, dtype):
    limits = np.iinfo(dtype)
    steps = noise((32, 32), "uint8").astype(int) // 8
    image = np.vstack([limits.min + steps, limits.max - steps]).astype(dtype)
    options = {"compression_type": "HCOMPRESS_1", "tile_shape": (32, 32), "hcomp_scale": 40}
    fits.CompImageHDU(image, **options).writeto("in.fits")
    faltung.run("convert", "in.fits", "-o", "out.npy")
    result = np.load("out.npy")
    assert (result.dtype.name, result.min(), result.max()) == (dtype, limits.min, limits.max)
    assert 0 < np.abs(result.astype(int) - image).max() <= 40
