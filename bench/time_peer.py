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

from peers import CPU_PEERS, GPU_PEERS, Image, Variant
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


def random_kernel(taps: int) -> Image:
    """Dense and not separable. A half turn leaves it unchanged, so peers that correlate need no flip."""
    kernel = np.random.default_rng(2).uniform(-1, 1, (taps, taps)).astype(np.float32)
    return kernel + kernel[::-1, ::-1]


def relative_error(out: Any, image: Image, kernel: Image) -> float:
    """At a few interior outputs, since the peers' boundaries differ."""
    taps = len(kernel)
    corners = np.random.default_rng(3).integers(0, len(image) - taps + 1, (32, 2)).tolist()
    exact = np.array([np.sum(image[y : y + taps, x : x + taps] * kernel.astype(float)) for y, x in corners])
    found = np.array([float(out[y + taps // 2, x + taps // 2]) for y, x in corners])
    return float(np.linalg.norm(found - exact) / np.linalg.norm(exact))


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
