"""`convert` and `bench convert`."""

import itertools
import json
import os
import struct
import zlib
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from astropy.io import fits
from astropy.wcs import WCS

from program import noise

DEVICES = [name.strip() for name in (os.environ.get("FALTUNG_TEST_DEVICES") or "cpu").split(",")]


def convert(faltung, image, *flags):
    np.save("in.npy", image)
    assert faltung.run("convert", "in.npy", "-o", "out.npy", *flags) == ""
    return np.load("out.npy")


def assert_same(result, expected):
    np.testing.assert_array_equal(result, expected, strict=True)


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int16", "float16", "float64"])
def test_the_type_is_kept_by_default(faltung, dtype):
    image = noise((5, 7), dtype)
    assert_same(convert(faltung, image), image)


@pytest.mark.parametrize("device", DEVICES)
def test_type_scale_and_axes_change_together(faltung, device):
    image = noise((70, 67), "int16")
    flags = ["--dtype", "float32", "--scale", "-0.5", "--offset", "-3", "--transpose", "1,0"]
    assert_same(convert(faltung, image, *flags, "--device", device), (-0.5 * image.T - 3).astype("float32"))


def test_integers_round_to_even_saturate_and_stay_exact(faltung):
    np.save("in.npy", np.array([0.5, 1.5, -4, 300, np.nan]))
    note = faltung.start("convert", "in.npy", "--dtype", "uint8", "-o", "out.npy").communicate()[1]
    assert "gaps are stored as 0" in note
    assert_same(np.load("out.npy"), np.array([0, 2, 0, 255, 0], "uint8"))
    result = convert(faltung, np.array([2**63 - 2, 2**64 - 1], "uint64"), "--dtype", "int64")
    assert result.tolist() == [2**63 - 2, 2**63 - 1]


def test_images_of_several_slabs_and_of_none(faltung):
    image = noise((2100, 2051), "uint8")
    assert_same(convert(faltung, image, "--dtype", "int16", "--offset", -9), image.astype("int16") - 9)
    assert_same(convert(faltung, image, "--transpose", "-1,0"), image.T)
    assert convert(faltung, np.zeros((0, 3)), "--transpose", "1,0").shape == (3, 0)


@pytest.mark.parametrize("dtype", ["<c8", "<c16", ">c8", ">c16"])
def test_complex_files_are_read_and_written(faltung, dtype):
    parts = noise((2, 5, 7), "int8")
    image = np.asfortranarray(parts[0] + 1j * parts[1], dtype)
    expected = (2 * image.T + 1).astype(image.dtype.newbyteorder("="))
    assert_same(convert(faltung, image, "--scale", 2, "--offset", 1, "--transpose", "1,0"), expected)
    assert_same(convert(faltung, parts, "--dtype", expected.dtype.name), parts.astype(expected.dtype))
    assert "imaginary" in faltung.refuse("convert", "out.npy", "-o", "real.npy", "--dtype", "float32")


def test_raw_input(faltung):
    image = noise((4, 6))
    image.astype(">u2").tofile("in.raw")
    faltung.run("convert", "in.raw", "-o", "out.npy", "--raw-shape", "4,6", "--raw-dtype", ">u2")
    assert_same(np.load("out.npy"), image)


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_tiff_axes_keep_their_names(faltung, order):
    image = noise((5, 7, 3), "uint8")
    tifffile.imwrite("in.tif", image, photometric="rgb")
    faltung.run("convert", "in.tif", "-o", "out.tif", "--transpose", ",".join(map(str, order)))
    with tifffile.TiffFile("out.tif") as file:
        assert file.series[0].axes == "".join("YXS"[axis] for axis in order)
        assert_same(file.asarray(), image.transpose(order))
    faltung.run("convert", "out.tif", "-o", "back.npy", "--transpose", ",".join(map(str, np.argsort(order))))
    assert_same(np.load("back.npy"), image)


@pytest.mark.parametrize(("order", "resolution"), [("0,1,2", (2, 4)), ("0,2,1", (4, 2)), ("2,1,0", (1, 1))])
def test_tiff_tags_follow_rows_and_columns(faltung, order, resolution):
    tie_point = (33922, "d", 6, (0, 0, 0, 10, 20, 0))
    tifffile.imwrite("in.tif", noise((5, 6, 7)), resolution=(2, 4), extratags=[tie_point])
    faltung.run("convert", "in.tif", "-o", "out.tif", "--transpose", order)
    with tifffile.TiffFile("out.tif") as file:
        assert file.pages[0].resolution == resolution
        assert (33922 in file.pages[0].tags) == (order == "0,1,2")


def test_a_turned_png_keeps_colours_and_pixel_size(faltung):
    image = noise((5, 7, 3), "uint8")
    plain = imagecodecs.png_encode(image)
    size = b"pHYs" + struct.pack(">IIB", 100, 200, 1)
    chunk = struct.pack(">I", 9) + size + struct.pack(">I", zlib.crc32(size))
    end_of_header = 33
    Path("in.png").write_bytes(plain[:end_of_header] + chunk + plain[end_of_header:])
    faltung.run("convert", "in.png", "-o", "out.png", "--transpose", "1,0,2")
    assert b"pHYs" + struct.pack(">IIB", 200, 100, 1) in Path("out.png").read_bytes()
    assert_same(imagecodecs.imread("out.png"), image.transpose(1, 0, 2))


def write_cube(**more):
    cards = {"OBJECT": "M31", "BUNIT": "Jy", "PC1_1": 0.8, "PC1_2": 0.6, "PC2_1": -0.6, "PC2_2": 0.8}
    for axis, (kind, value) in enumerate([("RA---TAN", 10), ("DEC--TAN", 41), ("FREQ", 1e9)], 1):
        cards |= {
            f"CTYPE{axis}": kind,
            f"CRVAL{axis}": value,
            f"CRPIX{axis}": axis,
            f"CDELT{axis}": axis / 100,
        }
    fits.writeto("in.fits", noise((4, 5, 6), "float32"), fits.Header(cards | more))


@pytest.mark.parametrize("order", [(0, 2, 1), (1, 2, 0)])
def test_fits_pixels_keep_their_world_coordinates(faltung, order):
    write_cube(PV2_1=0.0)
    faltung.run("convert", "in.fits", "-o", "out.fits", "--transpose", ",".join(map(str, order)))
    index = np.array([1, 3, 5])
    before = np.array(WCS(fits.getheader("in.fits")).array_index_to_world_values(*index))
    after = np.array(WCS(fits.getheader("out.fits")).array_index_to_world_values(*index[list(order)]))
    assert after[::-1] == pytest.approx(before[::-1][list(order)], rel=1e-12)
    assert fits.getval("out.fits", "BUNIT") == "Jy"


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--transpose=0,0", "in.npy: transpose is 0,0"),
        ("--transpose=2,1,0", "has 2 axes"),
        ("--transpose=1,4294967296", "--transpose"),
        ("--scale=1,5", "--scale"),
        ("--offset=inf", "finite"),
        ("--dtype=float8", "--dtype"),
        ("--device=opencl:99", "opencl:99 is absent"),
    ],
)
def test_bad_flags_leave_an_older_output(faltung, flag, cause):
    convert(faltung, noise((4, 6)))
    assert cause in faltung.refuse("convert", "in.npy", "-o", "out.npy", flag)


def test_bench_times_and_checks_each_case(faltung):
    report = json.loads(faltung.run("bench", "convert", "--size", "70,90", "--milliseconds", 1, "--json"))
    (device,) = report["devices"]
    assert [row["case"] for row in device["results"]] == ["plain", "transposed", "odd", "odd-transposed"]
    for row, width in zip(device["results"], [90, 90, 89, 89], strict=True):
        assert row["status"] == "ok"
        assert row["gigabytes_per_second"] == pytest.approx(6 * 70 * width / row["ms"] / 1e6)
        assert row["floor_ratio"] == pytest.approx(row["ms"] / device["floor_ms"])
    assert "--size" in faltung.refuse("bench", "convert", "--size", "70")


@pytest.mark.parametrize("device", DEVICES)
def test_bench_puts_loads_beside_the_texture_unit(faltung, device):
    flags = ["--device", device, "--size", "70,90", "--milliseconds", 1, "--json"]
    (timed,) = json.loads(faltung.run("bench", "convert", *flags))["devices"]
    ways = [] if device == "cpu" else ["loads", "texture converting", "texture raw"]
    assert [(row["case"], row["status"]) for row in timed["reads"]] == 2 * [(way, "ok") for way in ways]


@pytest.mark.parametrize("device", DEVICES)
def test_bench_convolves_from_host_to_host(faltung, device):
    flags = ["--size", "64,80", "--kernels", 3, "--methods", "direct", "--milliseconds", 1, "--json"]
    (sweep,) = json.loads(faltung.run("bench", "convolve", "--host", "--device", device, *flags))["devices"]
    assert (sweep["host"], sweep["results"][0]["status"]) == (True, "ok")
