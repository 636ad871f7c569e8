"""Times cuFFT's forward transform of a complex cube by itself, with the output of the programs in fft/."""

import argparse
import json

import cupy
import numpy as np
from cupy.cuda import cufft, runtime

from peers.convolution import Variant
from peers.time_convolution import median_ms


def figures_of(side: int, dtype: str, budget_ms: float) -> dict[str, object]:
    shape, real = (side,) * 3, np.finfo(dtype).dtype
    samples = (cupy.random.default_rng(1).random((side, side, 2 * side), real) - 0.5).view(dtype)
    out = cupy.empty_like(samples)
    kind = cufft.CUFFT_C2C if dtype == "complex64" else cufft.CUFFT_Z2Z
    plan = cufft.PlanNd(shape, None, 1, 0, None, 1, 0, kind, 1, "C", 2, None)
    forward = Variant(lambda: plan.fft(samples, out, cufft.CUFFT_FORWARD), runtime.deviceSynchronize)
    ms = median_ms(forward, budget_ms)
    # The frequencies along one axis are those of the sums over the others.
    exact = np.fft.fft(samples.sum((1, 2), np.complex128).get())
    error = np.linalg.norm(out[:, 0, 0].get() - exact) / np.linalg.norm(exact)
    name = runtime.getDeviceProperties(0)["name"].decode()
    return {"size": shape, "name": name, "ms": ms, "error": float(error)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("milliseconds", type=float)
    parser.add_argument("side", type=int)
    parser.add_argument("dtype", choices=("complex64", "complex128"))
    arguments = parser.parse_args()
    print(json.dumps(figures_of(arguments.side, arguments.dtype, arguments.milliseconds)))


if __name__ == "__main__":
    main()
