"""What calls from Python cost on CUDA, beside the same calls from C++."""

import argparse
import json
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import faltung
from peers.convolution import Variant
from peers.time_convolution import median_ms, random_kernel

# So small that the GPU is done before the host has queued the next call.
GPU_SIDE = 64
ROUNDS = 5


def in_turns_ms(variants: list[Variant], budget_ms: float) -> list[float]:
    """The variants alternate, so that a busy spell of the machine falls on all of them."""
    rounds = [[median_ms(variant, budget_ms / ROUNDS) for variant in variants] for _ in range(ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def gpu_images() -> Iterator[tuple[str, Any, Callable[[], object]]]:
    import cupy
    import torch

    yield "CuPy", cupy.ones((GPU_SIDE, GPU_SIDE), np.float32), cupy.cuda.runtime.deviceSynchronize
    yield "PyTorch", torch.ones(GPU_SIDE, GPU_SIDE, device="cuda"), torch.cuda.synchronize


def time_gpu(program: Path, budget_ms: float) -> None:
    problem = ["--device=cuda:0", f"--size={GPU_SIDE},{GPU_SIDE}", "--kernels=3", "--methods=auto"]
    printed = subprocess.check_output([program, "bench", "convolve", *problem, "--json"])
    (sweep,) = json.loads(printed)["devices"]
    print(f"{GPU_SIDE} x {GPU_SIDE} float32, K = 3, on {sweep['name']}, in microseconds a call\n")
    print("| Caller | `plan(x, out=y)` | `plan(x)` | `faltung.convolve(x, k)` |\n|---|---|---|---|")
    print(f"| C++ | {1e3 * sweep['results'][0]['ms']:.1f} | | |")
    kernel = random_kernel(3)
    for name, image, wait in gpu_images():
        plan = faltung.ConvolutionPlan(image, kernel)
        calls = (
            partial(plan, image, out=plan(image)),
            partial(plan, image),
            partial(faltung.convolve, image, kernel),
        )
        times = in_turns_ms([Variant(call, wait) for call in calls], budget_ms)
        print(f"| {name} | {' | '.join(f'{1e3 * ms:.1f}' for ms in times)} |")


def time_compare(program: Path, budget_ms: float) -> None:
    import cupy
    import torch

    with tempfile.TemporaryDirectory() as folder:
        flags = ["--device=cuda:0", f"--side={GPU_SIDE}", f"--save={folder}", "--json"]
        (device,) = json.loads(subprocess.check_output([program, "bench", "compare", *flags]))["devices"]
        volumes = [np.load(f"{folder}/organs_{role}.npy") for role in ("prediction", "reference")]
    native_ms = next(row["ms"] for row in device["results"] if row["case"] == "scores")
    expected = faltung.compare(*volumes, device="cpu")
    print(f"{GPU_SIDE}^3 bytes with {len(expected)} labels, on {device['name']}, in microseconds a call\n")
    print("| Caller | `faltung.compare(p, r)[1]` | Over C++ | With every record read |\n|---|---|---|---|")
    print(f"| C++ | {1e3 * native_ms:.1f} | | |")
    for name, put in (("CuPy", cupy.asarray), ("PyTorch", partial(torch.asarray, device="cuda"))):
        call = partial(faltung.compare, *map(put, volumes))
        if call() != expected:
            raise RuntimeError(f"the scores of {name}'s arrays differ from the CPU's")
        one, every = reading_ms(call, budget_ms)
        print(f"| {name} | {1e3 * one:.1f} | {1e3 * (one - native_ms):.1f} | {1e3 * every:.1f} |")


def reading_ms(compare: Callable[[], Any], budget_ms: float) -> list[float]:
    return in_turns_ms([Variant(lambda: compare()[1]), Variant(lambda: dict(compare()))], budget_ms)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=("cuda", "compare"))
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[1] / "build/bin/faltung")
    parser.add_argument("--milliseconds", type=float, default=300, help="how long to time each cell")
    arguments = parser.parse_args()
    if arguments.table == "compare":
        time_compare(arguments.program, arguments.milliseconds)
    else:
        time_gpu(arguments.program, arguments.milliseconds)


if __name__ == "__main__":
    main()
