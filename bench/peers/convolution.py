"""What people use today, each set up at its best: data in place, plans and outputs made beforehand.

A peer takes a square float32 image and an odd, square kernel, and yields one or more variants of a `same`
convolution. Each imports its own libraries, so that any of them may be absent.
"""

import ctypes
import functools
import math
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.float32]


@dataclass(frozen=True)
class Variant:
    run: Callable[[], Any]  # Queues the work, and returns the array that will hold the result.
    wait: Callable[[], object] = lambda: None


@functools.cache
def npp_library() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        library = f"{folder}/libnpp_filter.so"
        source = str(Path(__file__).with_name("npp_filter.cu"))
        flags = ["-O2", "-shared", "-Xcompiler", "-fPIC", "-lnppif", "-lnppc"]
        subprocess.run(["nvcc", source, "-o", library, *flags], check=True)
        return ctypes.CDLL(library)


def npp(image: Image, kernel: Image) -> Iterator[Variant]:
    import cupy

    source, taps = cupy.asarray(image), cupy.asarray(kernel)
    out = cupy.empty_like(source)
    function = npp_library().npp_filter
    function.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p, ctypes.c_int]

    def run() -> Any:
        status = function(source.data.ptr, out.data.ptr, len(image), taps.data.ptr, len(kernel))
        if status < 0:
            raise RuntimeError(f"NPP returned status {status}")
        return out

    yield Variant(run, cupy.cuda.runtime.deviceSynchronize)


def padded_cufft(source: Any, kernel: Image, shape: tuple[int, ...]) -> Variant:
    """Pad, transform, multiply by the stored spectrum, transform back. The result is a view, not a copy."""
    import cupy
    from cupy.cuda import cufft, runtime

    last, half = len(shape) - 1, shape[-1] // 2 + 1
    forward = cufft.PlanNd(shape, None, 1, 0, None, 1, 0, cufft.CUFFT_R2C, 1, "C", last, half)
    inverse = cufft.PlanNd(shape, None, 1, 0, None, 1, 0, cufft.CUFFT_C2R, 1, "C", last, shape[-1])
    padded, out = cupy.zeros(shape, np.float32), cupy.zeros(shape, np.float32)
    spectrum, response = (cupy.empty((*shape[:-1], half), np.complex64) for _ in range(2))
    out[tuple(map(slice, kernel.shape))] = cupy.asarray(kernel / math.prod(shape))
    forward.fft(out, response, cufft.CUFFT_FORWARD)
    centre = len(kernel) // 2
    result = out[tuple(slice(centre, centre + side) for side in source.shape)]
    corner = padded[tuple(map(slice, source.shape))]

    def run() -> Any:
        if source.ndim == 2:
            to, kind, width = padded.data.ptr, runtime.memcpyDeviceToDevice, source.strides[0]
            runtime.memcpy2DAsync(to, padded.strides[0], source.data.ptr, width, width, len(source), kind, 0)
        else:
            cupy.copyto(corner, source)
        forward.fft(padded, spectrum, cufft.CUFFT_FORWARD)
        cupy.multiply(spectrum, response, out=spectrum)
        inverse.fft(spectrum, out, cufft.CUFFT_INVERSE)
        return result

    return Variant(run, runtime.deviceSynchronize)


def planned_cufft(image: Image, kernel: Image) -> Iterator[Variant]:
    import cupy
    from scipy.fft import next_fast_len

    source = cupy.asarray(image)
    least = len(image) + len(kernel) - 1
    for side in {next_fast_len(least), next_fast_len(least, real=True), math.ceil(least / 1024) * 1024}:
        yield padded_cufft(source, kernel, (side, side))


def cupy_ndimage(image: Image, kernel: Image) -> Iterator[Variant]:
    import cupy
    from cupyx.scipy import ndimage

    source, taps = cupy.asarray(image), cupy.asarray(kernel)
    out = cupy.empty_like(source)
    yield Variant(
        lambda: ndimage.convolve(source, taps, output=out, mode="constant"),
        cupy.cuda.runtime.deviceSynchronize,
    )


def cupy_fftconvolve(image: Image, kernel: Image) -> Iterator[Variant]:
    import cupy
    from cupyx.scipy import signal

    source, taps = cupy.asarray(image), cupy.asarray(kernel)
    yield Variant(lambda: signal.fftconvolve(source, taps, mode="same"), cupy.cuda.runtime.deviceSynchronize)


def torch_conv2d(image: Image, kernel: Image) -> Iterator[Variant]:
    import torch

    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    source, taps = (torch.from_numpy(array).cuda()[None, None] for array in (image, kernel))
    margin = len(kernel) // 2
    yield Variant(
        lambda: torch.nn.functional.conv2d(source, taps, padding=margin)[0, 0], torch.cuda.synchronize
    )


def opencv_filter2d(image: Image, kernel: Image) -> Iterator[Variant]:
    import cv2

    cv2.setNumThreads(1)
    out = np.empty_like(image)
    yield Variant(lambda: cv2.filter2D(image, -1, kernel, dst=out, borderType=cv2.BORDER_CONSTANT))


def scipy_fftconvolve(image: Image, kernel: Image) -> Iterator[Variant]:
    from scipy import signal

    yield Variant(lambda: signal.fftconvolve(image, kernel, mode="same"))


@dataclass(frozen=True)
class Peer:
    variants: Callable[[Image, Image], Iterator[Variant]]
    largest_kernel: float = math.inf  # Direct methods are far behind the others beyond this.


GPU_PEERS = {
    "NPP": Peer(npp, 31),
    "CuPy ndimage": Peer(cupy_ndimage, 31),
    "PyTorch conv2d": Peer(torch_conv2d, 31),
    "CuPy fftconvolve": Peer(cupy_fftconvolve),
    "cuFFT": Peer(planned_cufft),
}
CPU_PEERS = {"OpenCV filter2D": Peer(opencv_filter2d), "SciPy fftconvolve": Peer(scipy_fftconvolve)}
