"""What scripts/test-packages runs in each fresh virtual environment."""

import ctypes
import importlib.metadata
import subprocess
import sys
from pathlib import Path

import faltung

package = Path(faltung.__file__).parent
(module,) = package.glob("_native.*.so")
dynamic_section = subprocess.run(["readelf", "-d", module], capture_output=True, text=True, check=True).stdout


def check_package():
    assert package.is_relative_to(sys.prefix)
    assert faltung.convolve([1, 2, 3], [1, 10], mode="full").tolist() == [1, 12, 23, 30]
    assert faltung.__version__ == importlib.metadata.version("faltung")
    assert (package / "py.typed").exists()
    assert (package / "_native.pyi").exists()
    assert {file.parts[0].partition("-")[0] for file in importlib.metadata.files("faltung")} == {"faltung"}
    assert [each for each in importlib.metadata.requires("faltung") if "extra" not in each] == ["numpy>=1.26"]
    for library in ("tiff", "spng", "cfitsio", "faltung"):
        assert f"[lib{library}" not in dynamic_section


def check_cuda_extra():
    """Without a GPU faltung does not load these, so this follows the module's run path as the loader does."""
    run_path = dynamic_section.partition("path: [")[2].partition("]")[0]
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


check_package()
if sys.argv[1] == "cuda":
    check_cuda_extra()
print(f"{sys.argv[1]}: faltung {faltung.__version__} works")
