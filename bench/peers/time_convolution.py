"""Times one peer and prints a line of JSON for each size and kernel.

run.py starts this once for each peer, so that a crash or a spoiled CUDA context costs only that peer.
"""

import argparse
import json
import math
import statistics
import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peers.convolution import CPU_PEERS, GPU_PEERS, Image, Variant
from results import PeerTime

BATCH_MS = 5
LEAST_BATCHES = 3
PEERS = GPU_PEERS | CPU_PEERS


def mean_run_ms(variant: Variant, runs: int) -> float:
    start = time.perf_counter()
    for _ in range(runs):
        variant.run()
    variant.wait()
    return (time.perf_counter() - start) * 1e3 / runs


def median_ms(variant: Variant, budget_ms: float) -> float:
    """As `faltung bench` does: the median of batches of back-to-back runs, by the host's clock."""
    mean_run_ms(variant, 1)
    latest = mean_run_ms(variant, 1)
    batches: list[float] = []
    deadline = time.perf_counter() + budget_ms / 1e3
    while len(batches) < LEAST_BATCHES or time.perf_counter() < deadline:
        latest = mean_run_ms(variant, math.ceil(BATCH_MS / latest))
        batches.append(latest)
    return statistics.median(batches)


def random_kernel(taps: int, rank: int = 2) -> Image:
    """Dense and not separable. A half turn leaves it unchanged, so peers that correlate need no flip."""
    kernel = np.random.default_rng(2).uniform(-1, 1, (taps,) * rank).astype(np.float32)
    return kernel + np.flip(kernel)


def relative_error(out: Any, image: NDArray[Any], kernel: Image, rounding: float = 0) -> float:
    """At a few interior outputs, since the peers' boundaries differ. `rounding` is what a cast may add."""
    taps = len(kernel)
    corners = (
        np.random.default_rng(3).integers(0, np.array(image.shape) - taps + 1, (32, image.ndim)).tolist()
    )
    windows = [image[tuple(slice(start, start + taps) for start in corner)] for corner in corners]
    exact = np.array([np.sum(window * kernel.astype(float)) for window in windows])
    found = np.array([float(out[tuple(start + taps // 2 for start in corner)]) for corner in corners])
    return float(np.linalg.norm(np.maximum(np.abs(found - exact) - rounding, 0)) / np.linalg.norm(exact))


def fastest_variant(name: str, image: Image, taps: int, budget_ms: float) -> PeerTime:
    kernel = random_kernel(taps)
    ms, error = min(
        (median_ms(variant, budget_ms), relative_error(variant.run(), image, kernel))
        for variant in PEERS[name].variants(image, kernel)
    )
    return PeerTime(peer=name, side=len(image), kernel=taps, ms=ms, error=error)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("--sides", type=int, nargs="+", required=True)
    parser.add_argument("--kernels", type=int, nargs="+", required=True)
    parser.add_argument("--milliseconds", type=float, default=30)
    arguments = parser.parse_args()
    for side in arguments.sides:
        image = np.random.default_rng(1).random((side, side), dtype=np.float32)
        image -= 0.5
        for taps in arguments.kernels:
            if taps <= min(side, PEERS[arguments.peer].largest_kernel):
                row = fastest_variant(arguments.peer, image, taps, arguments.milliseconds)
                print(json.dumps(row), flush=True)


if __name__ == "__main__":
    main()
