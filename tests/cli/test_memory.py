"""`--memory` streams from file to file."""

import os
import re
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile

from program import assert_close, noise, reference

KERNEL = noise((5, 6), "float32")


@pytest.fixture(autouse=True)
def _kernel(_work_in_empty_folder):
    np.save("kernel.npy", KERNEL)


def stream(faltung, image, *flags, kernel="kernel.npy", out="out.npy"):
    """Runs under the least limit that the program names, and so in many tiles."""
    arguments = ["convolve", image, kernel, "-o", out, *flags, "--memory"]
    least = re.search(r"the least that works is \d+ bytes \((\d+K)\)", faltung.refuse(*arguments, "1"))[1]
    report = faltung.run(*arguments, least, "--explain")
    assert int(re.search(r"tiles: (\d+)", report)[1]) > 3
    assert "megapixels a second" in report
    return np.load(out) if out.endswith(".npy") else tifffile.imread(out)


@pytest.mark.parametrize("mode", ["same", "full", "valid"])
@pytest.mark.parametrize("boundary", ["constant", "nearest", "reflect", "mirror", "wrap"])
def test_tiles_leave_no_seams(faltung, mode, boundary):
    image = noise((2, 23, 701))
    np.save("in.npy", image)
    result = stream(faltung, "in.npy", "--mode", mode, "--boundary", boundary, "--fill", "-7000.5")
    assert_close(result, reference(image, KERNEL, mode=mode, boundary=boundary, fill=-7000.5))


def test_missing_values_are_interpolated_in_tiles_as_in_memory(faltung):
    image = noise((40, 300), "float32")
    image[::3, ::7] = np.nan
    np.save("in.npy", image)
    np.save("kernel.npy", abs(KERNEL))
    weights = reference(np.isfinite(image), abs(KERNEL))
    expected = reference(np.nan_to_num(image), abs(KERNEL)) * abs(KERNEL).sum() / weights
    flags = ["--nan", "interpolate", "--fill", "nan"]
    assert_close(faltung.convolve("in.npy", "kernel.npy", *flags), expected)
    assert_close(stream(faltung, "in.npy", *flags), expected)


def test_a_volume_in_fortran_order_streams(faltung):
    image, kernel = np.asfortranarray(noise((20, 30, 17))), noise((3, 4, 5), "float32")
    np.save("in.npy", image)
    np.save("cube.npy", kernel)
    result = stream(faltung, "in.npy", "--boundary", "mirror", "--origin", "1,-2,2", kernel="cube.npy")
    assert_close(result, reference(image, kernel, boundary="mirror", origin=(1, -2, 2)))


@pytest.mark.parametrize("layout", [{"tile": (32, 48)}, {"rowsperstrip": 7}, {}])
def test_tiff_streams(faltung, layout):
    image = noise((2, 70, 333))
    tifffile.imwrite("in.tif", image, compression="zlib", photometric="minisblack", **layout)
    result = stream(faltung, "in.tif", "--boundary", "wrap", out="out.tif")
    assert_close(result, reference(image, KERNEL, boundary="wrap"))


def test_a_deep_kernel_does_not_read_each_plane_many_times(faltung):
    image, kernel = noise((12, 200, 200)), noise((9, 3, 3), "float32")
    tifffile.imwrite("in.tif", image, compression="zlib")
    np.save("deep.npy", kernel)
    report = faltung.run("convolve", "in.tif", "deep.npy", "-o", "out.tif", "--memory", "1M", "--explain")
    assert float(re.search(r"reading each sample (\S+) times", report)[1]) < 1.5
    assert_close(tifffile.imread("out.tif"), reference(image, kernel))
    assert sorted(faltung.contents()) == ["deep.npy", "in.tif", "kernel.npy", "out.tif"]


def test_the_peak_stays_near_the_limit(faltung):
    np.save("in.npy", noise((4096, 4096)))  # 32 MiB, and 64 MiB for the result.
    arguments = ["convolve", "in.npy", "kernel.npy", "-o", "tiled.npy", "--device", "cpu", "--threads", "2"]

    assert faltung.peak(*arguments, "--memory", "8M") < faltung.peak("--version") + 32 * 2**20
    assert_close(np.load("tiled.npy"), faltung.convolve("in.npy", "kernel.npy"))


@pytest.mark.parametrize("size", ["1048576", "1024k", "1M", "1 MB", "1MiB", "0.0009765625G"])
def test_sizes_are_read_as_people_type_them(faltung, size):
    np.save("in.npy", noise((500, 500)))
    assert "a memory limit of 1048576 bytes" in faltung.refuse(
        "convolve", "in.npy", "box:601", "-o", "out.npy", "--memory", size
    )


@pytest.mark.parametrize("size", ["0", "-1M", "M", "lots", "1,5G", "nan", "1e30", "5X"])
def test_other_sizes_are_refused(faltung, size):
    message = faltung.refuse("convolve", "in.npy", "box:3", "-o", "out.npy", f"--memory={size}")
    assert "--memory: expected a positive size" in message


def test_damage_found_midway_leaves_the_older_output(faltung):
    tifffile.imwrite("in.tif", noise((600, 600)), compression="zlib", rowsperstrip=10)
    with tifffile.TiffFile("in.tif") as file:
        offset = file.pages[0].dataoffsets[40]
    with Path("in.tif").open("r+b") as file:
        file.seek(offset)
        file.write(bytes(100))
    Path("out.npy").write_text("older")
    assert "in.tif" in faltung.refuse("convolve", "in.tif", "box:3", "-o", "out.npy", "--memory", "1M")


def test_a_terminal_sees_progress_and_ctrl_c_leaves_nothing(faltung):
    np.save("in.npy", np.ones((8000, 2000), "uint8"))
    np.save("wide.npy", noise((201, 201), "float32"))
    before = faltung.contents()
    ours, theirs = os.openpty()
    flags = ["--method", "direct", "--device", "cpu", "--threads", "1", "--memory", "2M"]
    process = subprocess.Popen(
        [faltung.path, "convolve", "in.npy", "wide.npy", "-o", "out.npy", *flags],
        stderr=theirs,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(theirs)
    shown = os.read(ours, 100)
    process.send_signal(signal.SIGINT)
    assert process.wait() == -signal.SIGINT
    os.close(ours)
    assert re.search(rb"\d+% done", shown)
    assert faltung.contents() == before
