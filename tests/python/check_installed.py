"""What scripts/test-packages runs in each fresh virtual environment. It needs only NumPy."""

import ctypes
import importlib.metadata
import os
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import faltung

package = Path(faltung.__file__).parent
IMAGE = np.random.default_rng(0).integers(0, 4096, (48, 64), dtype="<u2")
SUMS = np.lib.stride_tricks.sliding_window_view(np.pad(IMAGE, 1), (3, 3)).sum((2, 3))


def command(*arguments):
    program = Path(sys.prefix, "bin/faltung")
    return subprocess.run([program, *arguments], stdout=subprocess.PIPE, text=True, check=True).stdout


def save_tiff(name):
    """With 2,000 pixels to the centimetre."""
    ratio = 8 + IMAGE.nbytes
    tags = {256: 64, 257: 48, 258: 16, 262: 1, 273: 8, 279: IMAGE.nbytes, 282: ratio, 283: ratio, 296: 3}
    entries = [struct.pack("<HHII", tag, 5 if tag in (282, 283) else 4, 1, tags[tag]) for tag in tags]
    start = (
        b"II*\0" + struct.pack("<I", ratio + 8) + IMAGE.tobytes() + struct.pack("<IIH", 2000, 1, len(tags))
    )
    Path(name).write_bytes(start + b"".join(entries) + bytes(4))


def check_package():
    assert package.is_relative_to(sys.prefix)
    assert faltung.__version__ == importlib.metadata.version("faltung")
    assert command("--version") == f"faltung {faltung.__version__}\n"
    assert (package / "py.typed").exists()
    assert (package / "_native.pyi").exists()
    assert [each for each in importlib.metadata.requires("faltung") if "extra" not in each] == ["numpy>=1.26"]


def check_convolutions():
    save_tiff("cells.tif")
    np.save("box.npy", np.ones((3, 3)))
    command("convolve", "cells.tif", "box.npy", "-o", "by_command.tif")
    image, calibration = faltung.read("cells.tif")
    faltung.write("by_package.tif", faltung.convolve(image, np.ones((3, 3))), calibration)
    assert np.array_equal(image, IMAGE) and None not in calibration.spacing
    for name in ("by_command.tif", "by_package.tif"):
        result, kept = faltung.read(name)
        assert np.allclose(result, SUMS, rtol=1e-6) and kept == calibration


def check_formats():
    for extension in ("png", "fits", "nii.gz", "nrrd", "mha", "ome.tif", "npy"):
        command("convert", "cells.tif", "-o", f"copy.{extension}")
        assert np.array_equal(faltung.read(f"copy.{extension}")[0], IMAGE)


def check_gmp_and_openssl():
    assert faltung.multiply(3**5000, 7**3000) == 3**5000 * 7**3000
    command("mersenne", "prp", "4423", "--dir", "gimps", "--proof", "3", "--device", "cpu")
    (proof,) = Path("gimps").rglob("*.proof")
    assert faltung.mersenne.verify_proof(proof, device="cpu").is_prime


def check_cuda_extra(binary):
    """Without a GPU faltung does not load these, so this follows a binary's run path as the loader does."""
    readelf = subprocess.run(["readelf", "-d", binary], capture_output=True, text=True, check=True)
    run_path = readelf.stdout.partition("path: [")[2].partition("]")[0]
    folders = [Path(each.replace("$ORIGIN", str(package))) for each in run_path.split(":")]
    nvrtc, *_ = (
        ctypes.CDLL(next(path for folder in folders for path in folder.glob(name)))
        for name in ("libnvrtc.so.13", "libnvrtc-builtins.so.13.*", "libcufft.so.12")
    )
    program = ctypes.c_void_p()
    assert (
        nvrtc.nvrtcCreateProgram(ctypes.byref(program), b"__global__ void f() {}", None, 0, None, None) == 0
    )
    assert nvrtc.nvrtcCompileProgram(program, 0, None) == 0


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    check_package()
    check_convolutions()
    check_formats()
    check_gmp_and_openssl()
if sys.argv[1] == "cuda":
    for binary in (package / "faltung", *package.glob("_native.*.so")):
        check_cuda_extra(binary)
print(f"{sys.argv[1]}: faltung {faltung.__version__} works")
