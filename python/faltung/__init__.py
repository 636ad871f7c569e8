"""Fast convolution, deconvolution, FFT and segmentation scores on CUDA, OpenCL and the CPU.

The functions take NumPy, CuPy, PyTorch, JAX and PyOpenCL arrays, and lists. A result is the same kind of
array as the input, on the same device.
"""

import importlib
from types import ModuleType

from faltung import _native, kernels
from faltung._cache import clear_cache
from faltung._convert import convert
from faltung._convolution_plan import ConvolutionPlan
from faltung._convolve import convolve, correlate
from faltung._deconvolve import DeconvolutionPlan, DeconvolutionReport, deconvolve
from faltung._exact import ExactPlan, convolve_exact, multiply
from faltung._fft_plan import FftPlan
from faltung._files import Calibration, read, write
from faltung._mask_operands import PackedMask
from faltung._masks import compare, confusion_matrix, count_masks, label_components, pack_mask
from faltung._process import Device, devices, get_num_threads, set_num_threads
from faltung._scores import ConfusionMatrix, Counts, Score

__all__ = [
    "Calibration",
    "ConfusionMatrix",
    "ConvolutionPlan",
    "Counts",
    "DeconvolutionPlan",
    "DeconvolutionReport",
    "Device",
    "ExactPlan",
    "FftPlan",
    "PackedMask",
    "Score",
    "clear_cache",
    "compare",
    "confusion_matrix",
    "convert",
    "convolve",
    "convolve_exact",
    "correlate",
    "count_masks",
    "deconvolve",
    "devices",
    "get_num_threads",
    "kernels",
    "label_components",
    "multiply",
    "pack_mask",
    "read",
    "set_num_threads",
    "write",
]

__version__: str = _native.version()

# So that help and tracebacks show the names that users import.
for _public in map(globals().get, __all__):
    if isinstance(_public, type):
        _public.__module__ = __name__


def __getattr__(name: str) -> ModuleType:
    """Imports a submodule on first use, since some need libraries that may be absent."""
    if name in ("dask", "fft", "mersenne", "scipy", "torch"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
