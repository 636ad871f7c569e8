"""`faltung bench convolve --data`."""

import json

import pytest

COMMAND = ["bench", "convolve", "--device", "cpu", "--milliseconds", 1]
GAPS = ["scattered-nan", "blank"]
SCENES = ["noise", "photo", "microscopy", "mask", "stars", "crowded", "sparse", "blob", *GAPS]


def rows_of(faltung, *flags):
    (device,) = json.loads(faltung.run(*COMMAND, *flags, "--json"))["devices"]
    return device["results"]


@pytest.mark.parametrize("method", ["direct", "fft"])
@pytest.mark.parametrize(
    ("size", "dtype", "boundary"),
    [("200,300", "float32", "constant"), ("20,30,70", "float32", "wrap"), ("9000", "float64", "reflect")],
)
def test_every_scene_is_timed_and_right(faltung, method, size, dtype, boundary):
    flags = ["--size", size, "--dtype", dtype, "--boundary", boundary, "--methods", method]
    rows = rows_of(faltung, "--data", "all", "--kernels", 9, *flags)
    assert [(row["data"], row["nan"]) for row in rows] == [
        (data, nan) for data in SCENES for nan in ["propagate", "interpolate"][: 1 + (data in GAPS)]
    ]
    for row in rows:
        assert (row["status"], row["wrong_pixels"], row["chosen"]) == ("ok", 0, method)
        assert row["taps"] == ("disk" if row["data"] == "mask" else "bell")
        assert row["pixels"] > 3000
        assert row["clean_ratio"] == pytest.approx(row["ms"] / row["clean_ms"])
    assert rows[0]["pixel_error"] > 0


def test_only_the_gaussian_is_separable_and_the_other_rows_say_so(faltung):
    flags = ["--size", "90,100", "--kernels", 9, "--methods", "separable"]
    rows = rows_of(faltung, "--data", "stars", "--taps", "random,bell,disk,gaussian", *flags)
    assert [row["status"] for row in rows] == ["unsupported"] * 3 + ["ok"]


def test_the_table_has_a_line_for_each_row(faltung):
    flags = ["--size", "90,100", "--kernels", "4x6", "--taps", "random", "--methods", "direct,texture"]
    lines = faltung.run(*COMMAND, "--data", "blank", "--nan", "interpolate", *flags).splitlines()
    assert "x clean" in lines[2]
    assert [line.split()[:3] for line in lines[3:]] == [["blank", "interpolate", "random"]] * 2
    assert "direct on cpu" in lines[3]
    assert "unsupported: method texture" in lines[4]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [("--data=fog", "--data"), ("--taps=bell", "--data"), ("--data=mask --dtype=uint8", "float32")],
)
def test_bad_flags_are_refused(faltung, flags, cause):
    assert cause in faltung.refuse(*COMMAND, *flags.split())
