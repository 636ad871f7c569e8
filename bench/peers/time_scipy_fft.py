"""Times scipy.fft on one thread, with the arguments and the output of the programs in fft/."""

import argparse
import json

import numpy as np
import scipy.fft

from peers.convolution import Variant
from peers.time_convolution import median_ms


def figures_of(side: int, budget_ms: float) -> dict[str, object]:
    parts = np.random.default_rng(1).uniform(-1, 1, (side, 2 * side)).astype(np.float32)
    samples = parts.view(np.complex64)
    exact = scipy.fft.fft2(samples.astype(np.complex128))
    error = np.linalg.norm(scipy.fft.fft2(samples) - exact) / np.linalg.norm(exact)
    pair = Variant(lambda: scipy.fft.ifft2(scipy.fft.fft2(samples, overwrite_x=True), overwrite_x=True))
    return {"size": [side, side], "name": "CPU", "ms": median_ms(pair, budget_ms) / 2, "error": float(error)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("milliseconds", type=float)
    parser.add_argument("sides", type=int, nargs="+")
    arguments = parser.parse_args()
    for side in arguments.sides:
        print(json.dumps(figures_of(side, arguments.milliseconds)), flush=True)


if __name__ == "__main__":
    main()
