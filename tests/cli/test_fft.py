"""`faltung fft` against NumPy, and the FFT's parts of `bench` and `tune`."""

import json
from pathlib import Path

import numpy as np
import pytest
import tifffile
from astropy.io import fits

from program import noise


def samples_of(shape, dtype):
    if np.dtype(dtype).kind != "c":
        return noise(shape, dtype)
    parts = noise((2, *shape), "float64")
    return (parts[0] + 1j * parts[1]).astype(dtype)


def transform(faltung, samples, *flags):
    np.save("in.npy", samples)
    assert faltung.run("fft", "in.npy", "-o", "out.npy", *flags) == ""
    return np.load("out.npy")


def widened(samples):
    return samples.astype(np.result_type(samples, float))


def assert_accurate(result, expected):
    bound = 1.5e-6 if result.real.dtype.itemsize == 4 else 1e-14
    assert result.shape == expected.shape
    assert np.linalg.norm(result - expected) <= bound * np.linalg.norm(expected)


@pytest.mark.parametrize(
    ("name", "dtype", "kind"),
    [
        ("fftn", "complex64", []),
        ("ifftn", "complex128", ["--inverse"]),
        ("rfftn", "float32", ["--real"]),
        ("irfftn", "complex64", ["--inverse", "--real"]),
    ],
)
@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ([], {}),
        (["--axes", "-1,0", "--norm", "ortho"], {"axes": (-1, 0), "norm": "ortho"}),
        (["--shape", "7,9", "--norm", "forward"], {"s": (7, 9), "axes": (1, 2), "norm": "forward"}),
        (["--axes", "1,0", "--shape", "23,-1"], {"s": (23, -1), "axes": (1, 0)}),
    ],
)
def test_options_mean_what_numpys_do(faltung, name, dtype, kind, flags, options):
    samples = samples_of((3, 12, 17), dtype)
    expected = getattr(np.fft, name)(widened(samples), **options)
    assert_accurate(transform(faltung, samples, *kind, *flags), expected)


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "float16", ">f4", "int32", "uint64", "float64"])
def test_precision_follows_the_input(faltung, dtype):
    samples = samples_of((6, 10), dtype)
    result = transform(faltung, np.asfortranarray(samples))
    assert result.dtype == ("complex128" if dtype in ("int32", "uint64", "float64") else "complex64")
    assert_accurate(result, np.fft.fftn(widened(samples)))


def test_an_empty_batch_gives_an_empty_result(faltung):
    assert transform(faltung, np.zeros((0, 8), "float32"), "--real", "--axes", 1).shape == (0, 5)


def test_tiff_holds_a_spectrum_with_its_axes_and_without_the_pixel_size(faltung):
    picture = noise((12, 15, 3), "uint8")
    tifffile.imwrite("in.tif", picture, photometric="rgb", resolution=(300, 300))
    faltung.run("fft", "in.tif", "--real", "--axes", "0,1", "-o", "spectrum.tif")
    with tifffile.TiffFile("spectrum.tif") as file:
        assert file.series[0].axes == "YXS"
        assert file.pages[0].resolution != (300, 300)
        assert_accurate(file.asarray(), np.fft.rfftn(picture, axes=(0, 1)))
    back = ["--inverse", "--real", "--axes", "0,1", "--shape", "12,15"]
    faltung.run("fft", "spectrum.tif", *back, "-o", "back.tif")
    assert_accurate(tifffile.imread("back.tif"), picture.astype(float))


def test_raw_files_go_in_and_out_and_fits_takes_a_real_result(faltung):
    samples = noise((6, 10), "float32")
    samples.tofile("in.raw")
    faltung.run("fft", "in.raw", "--raw-shape", "6,10", "--raw-dtype", "float32", "--real", "-o", "half.raw")
    assert_accurate(np.fromfile("half.raw", "complex64").reshape(6, 6), np.fft.rfftn(widened(samples)))
    layout = ["--raw-shape", "6,6", "--raw-dtype", "complex64"]
    faltung.run("fft", "half.raw", *layout, "--real", "--inverse", "-o", "back.fits")
    assert_accurate(fits.getdata("back.fits", memmap=False), samples)


def test_the_output_may_replace_the_input(faltung):
    samples = samples_of((6, 10), "complex64")
    np.save("in.npy", samples)
    faltung.run("fft", "in.npy", "-o", "in.npy")
    assert_accurate(np.load("in.npy"), np.fft.fftn(widened(samples)))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["-o", "out.fits"], "out.fits: FITS cannot hold complex64; write .npy or .tif"),
        (["-o", "out.png"], "out.png: PNG cannot hold complex64; write .npy or .tif"),
        (["--real"], "in.npy: a real transform takes real samples"),
        (["--axes", "2"], "in.npy: axis 2 is outside"),
        (["--axes", "1,-1"], "named twice"),
        (["--shape", "0"], "length 0 along axis 1"),
        (["--shape", "4,4,4"], "more axes"),
        (["--shape", "4,a"], "--shape"),
        (["--shape", "9999999999"], "over the limit"),
        (["--norm", "none"], "backward, ortho, forward"),
        (["--method", "fast"], "unknown method 'fast'"),
        (["--method", "cufft"], "cufft cannot serve on cpu"),
    ],
)
def test_bad_requests_are_refused(faltung, flags, cause):
    np.save("in.npy", samples_of((6, 10), "complex64"))
    Path("out.npy").write_text("older")
    assert cause in faltung.refuse("fft", "in.npy", *([] if "-o" in flags else ["-o", "out.npy"]), *flags)


@pytest.mark.parametrize(
    ("out", "status", "cause"), [("out.npy", 1, "cannot allocate"), ("out.png", 2, "PNG cannot hold")]
)
def test_an_impossible_result_is_refused_before_planning(faltung, out, status, cause):
    np.save("in.npy", samples_of((6, 10), "complex64"))
    # Planning would refuse this method, which tells the two orders apart.
    flags = ["--shape", "10000000,100000007", "--method", "cufft"]
    assert cause in faltung.refuse("fft", "in.npy", "-o", out, *flags, status=status)


def test_tune_stores_what_fft_then_uses(faltung, tmp_path):
    faltung.cache = tmp_path / "cache"
    np.save("in.npy", noise((12, 10), "float32"))
    command = ["fft", "in.npy", "--real", "-o", "out.npy", "--explain"]
    assert "estimated" in faltung.run(*command)
    faltung.run("tune", "fft", "--sizes", "12x10", "--dtype", "float32", "--candidates", 1)
    (file,) = faltung.cache.glob("wisdom/*.json")
    problems = json.loads(file.read_text())["problems"]
    assert sorted((problem["kind"].split(" on ")[0], problem["sizes"]) for problem in problems) == [
        ("fft complex64 to float32 with axes th", [12, 10]),
        ("fft float32 to complex64 with axes th", [12, 10]),
    ]
    text = faltung.run(*command)
    assert "stored wisdom" in text
    assert "ran native on cpu" in text


@pytest.mark.parametrize("dtype", ["complex64", "float32", "complex128"])
def test_bench_times_and_checks_each_size(faltung, dtype):
    flags = ["--sizes", "1000,12x17", "--batch", 3, "--dtype", dtype, "--milliseconds", 1, "--json"]
    report = json.loads(faltung.run("bench", "fft", *flags))
    assert (report["format"], report["dtype"], report["batch"]) == (1, dtype, 3)
    assert [(row["size"], row["device"], row["route"], row["status"]) for row in report["results"]] == [
        (size, "cpu", "native", "ok") for size in ([1000], [12, 17])
    ]
    for row in report["results"]:
        assert row["ms"] > 0
        assert row["name"] in row["plan"]
        if dtype == "complex128":
            assert 0 < row["round_trip_error"] < 2e-14
        else:
            assert 0 < row["error"] < 1.5e-6


def test_bench_has_a_time_or_a_reason_for_every_route(faltung):
    command = ["bench", "fft", "--sizes", "8x8", "--milliseconds", 1]
    anywhere = {"FALTUNG_DEVICE": "auto"}
    rows = json.loads(faltung.run(*command, "--json", environment=anywhere))["results"]
    assert {(row["device"].split(":")[0], row["route"]) for row in rows} == {
        ("cpu", "native"),
        ("cuda", "native"),
        ("cuda", "cufft"),
        *(("opencl", route) for route in ["native", "cufft-shared", "cufft-staged", "cufft-host"]),
    }
    assert all(row["ms"] if row["status"] == "ok" else row["reason"] for row in rows)
    assert faltung.run(*command, environment=anywhere).count("\n8 x 8 ") == len(rows)


@pytest.mark.parametrize("command", ["tune", "bench"])
@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--sizes=8,0", "--sizes"),
        ("--sizes=2x2x2x2", "--sizes"),
        ("--sizes=8xa", "--sizes"),
        ("--sizes=9999999999", "over the limit"),
        ("--batch=0", "--batch"),
        ("--dtype=int16", "--dtype"),
        ("--device=opencl:99", "opencl:99 is absent"),
        ("--routes=cufft", "--routes"),
    ],
)
def test_bad_sizes_and_devices_are_refused_before_anything_runs(faltung, command, flag, cause):
    assert cause in faltung.refuse(command, "fft", flag)
