""".npy, raw and PNG, and what holds for every format."""

import struct
import zlib
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from astropy.io import fits

from program import assert_close, noise, reference

TYPES = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float32", "float64"]
READERS = {".npy": np.load, ".tif": tifffile.imread, ".fits": fits.getdata, ".png": imagecodecs.imread}
WRITERS = {
    ".npy": np.save,
    ".tif": lambda name, image: tifffile.imwrite(name, image, photometric="minisblack"),
    ".fits": fits.writeto,
    ".png": imagecodecs.imwrite,
}


def png_chunk(name, data):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def png_file(height, width, bits, colour_type, rows, extra=b""):
    header = png_chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, bits, colour_type, 0, 0, 0))
    pixels = png_chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row for row in rows)))
    return b"\x89PNG\r\n\x1a\n" + header + extra + pixels + png_chunk(b"IEND", b"")


@pytest.mark.parametrize("suffix", [".npy", ".tif", ".fits"])
@pytest.mark.parametrize("dtype", TYPES)
def test_every_type_goes_in_and_out(faltung, suffix, dtype):
    image = noise((3, 5, 7), dtype)
    WRITERS[suffix]("in" + suffix, image)
    faltung.copy("in" + suffix, "--dtype", dtype, out="out" + suffix)
    result = READERS[suffix]("out" + suffix)
    assert result.dtype.name == dtype
    assert np.array_equal(result, image)


def test_public_samples_keep_their_values_in_their_own_format(faltung, samples):
    paths = sorted(path for path in samples.iterdir() if path.suffix in READERS)
    assert paths
    for path in paths:
        out = path.name
        faltung.copy(path, out=out)
        read = READERS[path.suffix]
        assert np.array_equal(read(out), read(path), equal_nan=True), path.name


@pytest.mark.parametrize("suffix", READERS)
@pytest.mark.parametrize("stem", ["~ a [1] (é)+2", " lead", "!x", "box:3"])
def test_names_are_taken_literally(faltung, suffix, stem):
    image = noise((5, 7))
    WRITERS[suffix]("in" + suffix, image)
    name = stem + suffix.upper()
    faltung.copy("in" + suffix, out=name)
    assert_close(faltung.convolve(name, name), reference(image, image))


@pytest.mark.parametrize("suffix", READERS)
def test_the_contents_decide_the_format(faltung, suffix):
    WRITERS[suffix]("in" + suffix, noise((5, 7)))
    Path("in" + suffix).rename("scan.001")
    assert np.array_equal(faltung.copy("scan.001"), noise((5, 7)))


@pytest.mark.parametrize("suffix", READERS)
@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.97])
def test_a_cut_file_is_an_error(faltung, suffix, kept):
    path = Path("in" + suffix)
    WRITERS[suffix](path, noise((90, 70)))
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    assert f"faltung: {path}: " in faltung.refuse("convolve", path, "box:3", "-o", "out.npy")


@pytest.mark.parametrize("dtype", [">u2", ">f8", "<f2", "bool"])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("version", [(1, 0), (3, 0)])
def test_npy_in_any_order(faltung, dtype, order, version):
    image = np.asarray(noise((3, 5, 7), dtype), order=order)
    with Path("in.npy").open("wb") as file:
        np.lib.format.write_array(file, image, version)
    assert np.array_equal(faltung.copy("in.npy"), image)


@pytest.mark.parametrize(
    "array", [np.array(["a"]), np.array([None]), np.zeros(2, "i2,f4"), np.zeros(2, "M8[s]")]
)
def test_npy_of_anything_but_numbers_is_refused(faltung, array):
    np.save("in.npy", array)
    assert "element type" in faltung.refuse("convolve", "in.npy", "box:3", "-o", "out.npy")


@pytest.mark.parametrize(("shape", "cause"), [((10**6, 10**6), "cut short"), ((2**40, 2**40), "2^56")])
def test_npy_that_claims_too_much_is_refused(faltung, shape, cause):
    with Path("in.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": shape})
    assert cause in faltung.refuse("convolve", "in.npy", "box:3", "-o", "out.npy")


@pytest.mark.parametrize("dtype", ["uint16", ">u2", ">f4"])
def test_raw_goes_in_and_out(faltung, dtype):
    image = noise((5, 7), dtype)
    image.tofile("in.dat")
    faltung.copy("in.dat", "--raw-shape", "5,7", "--raw-dtype", dtype, out="out.raw")
    assert np.array_equal(np.fromfile("out.raw", "<f4"), image.ravel())


@pytest.mark.parametrize("shape", ["5,6", "5,8"])
def test_raw_must_have_exactly_the_size_given(faltung, shape):
    noise((5, 7)).tofile("in.raw")
    flags = ["--raw-shape", shape, "--raw-dtype", "uint16", "-o", "out.npy"]
    assert "in.raw: the file has 70 bytes" in faltung.refuse("convolve", "in.raw", "box:3", *flags)


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
@pytest.mark.parametrize("shape", [(9, 7), (9, 7, 2), (9, 7, 3), (9, 7, 4)])
def test_png_keeps_its_depth(faltung, dtype, shape):
    image = noise(shape, dtype)
    if shape[-1] in (2, 4):
        image[..., -1] = np.iinfo(dtype).max
    imagecodecs.imwrite("in.png", image)
    faltung.convolve("in.png", "[1.5 -0.25]", "--method", "direct", out="out.png")
    result = imagecodecs.imread("out.png")
    expected = reference(image, [1.5, -0.25], axes=(1,)).round().clip(0, np.iinfo(dtype).max)
    if shape[-1] in (2, 4):
        expected[..., -1] = image[..., -1]
    assert result.dtype == dtype
    assert np.array_equal(result, expected)


@pytest.mark.parametrize(
    ("bits", "colour_type", "row", "transparent", "expected"),
    [
        (1, 0, b"\x80", None, [255, 0]),
        (2, 0, b"\x70", None, [85, 255]),
        (4, 0, b"\x1f", b"\0\1", [[17, 0], [255, 255]]),
        (8, 0, b"\5\6", b"\0\6", [[5, 255], [6, 0]]),
        (16, 0, b"\1\2\3\4", b"\1\2", [[258, 0], [772, 65535]]),
        (8, 2, b"\1\2\3\4\5\6", b"\0\4\0\5\0\6", [[1, 2, 3, 255], [4, 5, 6, 0]]),
    ],
)
def test_png_expands_small_depths_and_transparency(faltung, bits, colour_type, row, transparent, expected):
    extra = png_chunk(b"tRNS", transparent) if transparent else b""
    Path("in.png").write_bytes(png_file(1, 2, bits, colour_type, [row], extra))
    assert faltung.copy("in.png").tolist() == [expected]


def test_png_keeps_its_pixel_size(faltung):
    size = png_chunk(b"pHYs", struct.pack(">IIB", 11811, 5905, 1))
    Path("in.png").write_bytes(png_file(1, 2, 8, 0, [b"ab"], size))
    faltung.copy("in.png", out="out.png")
    assert size in Path("out.png").read_bytes()


def test_png_texts_are_passed_over_however_many(faltung):
    texts = png_chunk(b"tEXt", b"key\0value") * 1500
    Path("in.png").write_bytes(png_file(1, 2, 8, 0, [b"ab"], texts))
    assert faltung.copy("in.png").tolist() == [[97, 98]]


def test_png_with_a_damaged_transparent_colour_is_refused(faltung):
    damaged = png_chunk(b"tRNS", b"\0a").replace(b"\0a", b"\0b")
    Path("in.png").write_bytes(png_file(1, 2, 8, 0, [b"ab"], damaged))
    assert "damaged" in faltung.refuse("convert", "in.png", "-o", "out.npy")


def test_png_from_floats_needs_a_type(faltung):
    np.save("in.npy", np.array([[-1, 2.5, 300]]))
    assert "--dtype" in faltung.refuse("convolve", "in.npy", "[1]", "-o", "out.png")
    faltung.copy("in.npy", "--dtype", "uint8", out="out.png")
    assert imagecodecs.imread("out.png").tolist() == [[0, 2, 255]]


def test_png_from_planes_of_colour(faltung):
    image = noise((3, 5, 7))
    tifffile.imwrite("in.tif", image, photometric="rgb", planarconfig="separate")
    faltung.copy("in.tif", out="out.png")
    assert np.array_equal(imagecodecs.imread("out.png"), image.transpose(1, 2, 0))


@pytest.mark.parametrize(("side", "cause"), [(3, "damaged"), (10**6, "more than")])
def test_png_that_claims_too_much_is_refused(faltung, side, cause):
    Path("in.png").write_bytes(png_file(side, side, 8, 0, [b"abc"]))
    assert cause in faltung.refuse("convolve", "in.png", "box:3", "-o", "out.npy")


@pytest.mark.parametrize("place", [-14, -18, -100])
def test_png_with_a_changed_byte_is_refused(faltung, place):
    damaged = bytearray(imagecodecs.png_encode(noise((20, 20))))
    damaged[place] ^= 1
    Path("in.png").write_bytes(damaged)
    assert "damaged" in faltung.refuse("convolve", "in.png", "box:3", "-o", "out.npy")
