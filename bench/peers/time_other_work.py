"""Times one peer of the GPU work besides 2D float32 convolution, and prints a line of JSON for each row.

As with time_convolution.py, run.py starts this once for each peer. Every result is checked.
"""

import argparse
import ctypes
import functools
import json
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from peers.convolution import Variant, npp_library, padded_cufft
from peers.time_convolution import median_ms, random_kernel, relative_error
from results import VOLUME_KERNELS, Work

BUDGET_MS = 30
LARGEST_DIRECT_VOLUME_KERNEL = 7


@dataclass(frozen=True)
class Trial:
    row: str
    variant: Variant
    error_of: Callable[[Any], float]  # Of what `variant.run` returns.


def torch_copy(work: Work) -> Iterator[Trial]:
    import torch

    image = torch.randint(-(2**15), 2**15, work.conversion_size, dtype=torch.int16, device="cuda")

    def trial(case: str, source: Any) -> Trial:
        out = torch.empty(source.shape, dtype=torch.float32, device="cuda")
        variant = Variant(lambda: out.copy_(source), torch.cuda.synchronize)
        return Trial(work.conversion(case), variant, lambda result: float((result != source).any()))

    yield trial("plain", image)
    yield trial("transposed", image.T)
    yield trial("odd", image[:, 1:])
    yield trial("odd-transposed", image[:, 1:].T)


def npp_int16(work: Work) -> Iterator[Trial]:
    import cupy

    image = np.random.default_rng(1).integers(-(2**15), 2**15, (work.side, work.side), np.int16)
    kernel = random_kernel(3)
    kernel /= np.abs(kernel).sum()  # Nothing saturates.
    source, taps = cupy.asarray(image), cupy.asarray(kernel)
    out = cupy.zeros_like(source)
    function = npp_library().npp_filter_int16
    function.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p, ctypes.c_int]

    def run() -> Any:
        status = function(source.data.ptr, out.data.ptr, work.side, taps.data.ptr, len(kernel))
        if status < 0:
            raise RuntimeError(f"NPP returned status {status}")
        return out

    variant = Variant(run, cupy.cuda.runtime.deviceSynchronize)
    yield Trial(work.int16, variant, lambda result: relative_error(result, image, kernel, rounding=1))


def volume_trials(work: Work, variants: Callable[[Any, Any], Iterator[Variant]]) -> Iterator[Trial]:
    import cupy

    image = np.random.default_rng(1).random(work.volume_size, dtype=np.float32)
    image -= 0.5
    source = cupy.asarray(image)
    for taps in VOLUME_KERNELS:
        if taps <= min(image.shape):
            kernel = random_kernel(taps, rank=3)
            error_of = functools.partial(relative_error, image=image, kernel=kernel)
            for variant in variants(source, kernel):
                yield Trial(work.volume(taps), variant, error_of)


def ndimage_variants(source: Any, kernel: Any) -> Iterator[Variant]:
    import cupy
    from cupyx.scipy import ndimage

    if len(kernel) <= LARGEST_DIRECT_VOLUME_KERNEL:
        taps, out = cupy.asarray(kernel), cupy.empty_like(source)
        yield Variant(
            lambda: ndimage.convolve(source, taps, output=out, mode="constant"),
            cupy.cuda.runtime.deviceSynchronize,
        )


def cufft_variants(source: Any, kernel: Any) -> Iterator[Variant]:
    from scipy.fft import next_fast_len

    least = [side + len(kernel) - 1 for side in source.shape]
    for shape in {
        tuple(next_fast_len(length) for length in least),
        tuple(next_fast_len(length, real=True) for length in least),
        tuple(math.ceil(length / 32) * 32 for length in least),
    }:
        yield padded_cufft(source, kernel, shape)


def copies(work: Work, pinned: bool) -> Iterator[Trial]:
    """To the device and back, with no convolution in between."""
    import cupy
    import cupyx

    shape = (work.side, work.side)
    allocate = cupyx.empty_pinned if pinned else np.empty
    image, out = allocate(shape, np.float32), allocate(shape, np.float32)
    image[...] = np.random.default_rng(1).random(shape, dtype=np.float32)
    out[...] = 0
    staged = cupy.empty(shape, np.float32)
    runtime = cupy.cuda.runtime

    def run() -> Any:
        runtime.memcpy(staged.data.ptr, image.ctypes.data, image.nbytes, runtime.memcpyHostToDevice)
        runtime.memcpy(out.ctypes.data, staged.data.ptr, image.nbytes, runtime.memcpyDeviceToHost)
        return out

    variant = Variant(run, runtime.deviceSynchronize)
    yield Trial(work.host, variant, lambda result: float((result != image).any()))


PEERS: dict[str, Callable[[Work], Iterator[Trial]]] = {
    "PyTorch copy_": torch_copy,
    "NPP": npp_int16,
    "CuPy ndimage": functools.partial(volume_trials, variants=ndimage_variants),
    "cuFFT": functools.partial(volume_trials, variants=cufft_variants),
    "Pageable copies alone": functools.partial(copies, pinned=False),
    "Pinned copies alone": functools.partial(copies, pinned=True),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("--side", type=int, required=True)
    arguments = parser.parse_args()
    for trial in PEERS[arguments.peer](Work(arguments.side)):
        ms = median_ms(trial.variant, BUDGET_MS)
        error = trial.error_of(trial.variant.run())
        print(json.dumps({"row": trial.row, "ms": ms, "error": error}), flush=True)


if __name__ == "__main__":
    main()
