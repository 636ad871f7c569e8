"""What people use today, each set up at its best: data in place, plans and outputs made beforehand.

A peer takes a square float32 image and an odd, square kernel, and yields one or more variants of a `same`
convolution. Each imports its own libraries, so that any of them may be absent.
"""

import ctypes
import functools
import importlib.metadata
import itertools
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

VKFFT_STEPS = (128, 256, 540)  # These give smooth lengths above 2048 and 8192.
# The lengths that cufftdx_convolution.cu is compiled for.
CUFFTDX_HEIGHTS = (512, 1024, 1296)
CUFFTDX_WIDTHS = (512, 1024, 2048, 2187)


@dataclass(frozen=True)
class Variant:
    run: Callable[[], Any]  # Queues the work, and returns the array that will hold the result.
    wait: Callable[[], object] = lambda: None


@functools.cache
def cuda_library(name: str, *flags: str) -> ctypes.CDLL:
    """Compiles a file of this folder."""
    with tempfile.TemporaryDirectory() as folder:
        library = f"{folder}/lib{name}.so"
        source = str(Path(__file__).with_name(f"{name}.cu"))
        subprocess.run(["nvcc", source, "-o", library, "-shared", "-Xcompiler", "-fPIC", *flags], check=True)
        return ctypes.CDLL(library)


def npp_library() -> ctypes.CDLL:
    return cuda_library("npp_filter", "-O2", "-lnppif", "-lnppc")


def check(status: int, library: str) -> None:
    if status != 0:
        raise RuntimeError(f"{library} returned status {status}")


def pointers(*arrays: Any) -> list[ctypes.c_void_p]:
    return [ctypes.c_void_p(array.data.ptr) for array in arrays]


def copy_to_corner(source: Any, padded: Any) -> None:
    from cupy.cuda import runtime

    to, kind, width = padded.data.ptr, runtime.memcpyDeviceToDevice, source.strides[0]
    runtime.memcpy2DAsync(to, padded.strides[0], source.data.ptr, width, width, len(source), kind, 0)


def wrapped(kernel: Image, shape: tuple[int, int], origin: int) -> Any:
    """The kernel among zeros on the device, with its tap (origin, origin) in the corner."""
    import cupy

    block = cupy.zeros(shape, np.float32)
    block[: len(kernel), : len(kernel)] = cupy.asarray(kernel)
    return cupy.roll(block, (-origin, -origin), (0, 1))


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
            copy_to_corner(source, padded)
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


def padded_vkfft(source: Any, kernel: Image, padded: int) -> Iterator[Variant]:
    """Pad, and convolve in place. The result is a view, not a copy."""
    import cupy

    library = cuda_library("vkfft_convolution", "-w", "-lcuda", "-lnvrtc")
    side = len(source)
    work, response = (cupy.zeros((padded, padded + 2), np.float32) for _ in range(2))
    response[:, :padded] = wrapped(kernel, (padded, padded), len(kernel) // 2)
    plan = ctypes.c_void_p()
    check(library.vkfft_plan(ctypes.byref(plan), *pointers(work, response), padded), "VkFFT")

    def run() -> Any:
        copy_to_corner(source, work)
        work[side:] = work[:side, side:] = 0
        check(library.vkfft_run(plan), "VkFFT")
        return work[:side, :side]

    yield Variant(run, cupy.cuda.runtime.deviceSynchronize)
    library.vkfft_free(plan)


def vkfft(image: Image, kernel: Image) -> Iterator[Variant]:
    import cupy

    source = cupy.asarray(image)
    least = len(image) + len(kernel) // 2
    for padded in {math.ceil(least / step) * step for step in VKFFT_STEPS}:
        yield from padded_vkfft(source, kernel, padded)


def cufftdx_library() -> ctypes.CDLL:
    import cupy

    folder = Path(str(importlib.metadata.distribution("nvidia-mathdx").locate_file("nvidia/mathdx")))
    capability = cupy.cuda.Device().compute_capability
    includes = (f"-I{folder / part}" for part in ("include", "external/cutlass/include"))
    flags = ("-std=c++20", "-w", f"-arch=sm_{capability}", f"-DARCHITECTURE={capability}0")
    return cuda_library("cufftdx_convolution", *flags, *includes)


def blocked_cufftdx(source: Any, kernel: Image, block: tuple[int, int], across: int, pairs: int) -> Variant:
    import cupy

    function = cufftdx_library().cufftdx_convolve
    out, work = cupy.empty_like(source), cupy.empty((pairs, *block), np.complex64)
    spectrum = cupy.fft.fft2(wrapped(kernel, block, len(kernel) - 1), norm="forward")
    response = cupy.ascontiguousarray(spectrum.T)
    sizes = (len(source), len(kernel), *block, across, pairs)

    def run() -> Any:
        check(function(*pointers(source, out, work, response), *sizes), "cuFFTDx")
        return out

    return Variant(run, cupy.cuda.runtime.deviceSynchronize)


def cufftdx(image: Image, kernel: Image) -> Iterator[Variant]:
    """Tries each shape of block that transforms at most a third more points than the leanest."""
    import cupy

    source = cupy.asarray(image)
    cuts = {}
    for block in itertools.product(CUFFTDX_HEIGHTS, CUFFTDX_WIDTHS):
        down, across = (math.ceil(len(image) / (length - len(kernel) + 1)) for length in block)
        cuts[block] = across, math.ceil(down * across / 2)
    points = {block: math.prod(block) * pairs for block, (_, pairs) in cuts.items()}
    for block, cut in cuts.items():
        if 3 * points[block] <= 4 * min(points.values()):
            yield blocked_cufftdx(source, kernel, block, *cut)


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
    "VkFFT": Peer(vkfft),
    "cuFFTDx": Peer(cufftdx),
}
CPU_PEERS = {"OpenCV filter2D": Peer(opencv_filter2d), "SciPy fftconvolve": Peer(scipy_fftconvolve)}
