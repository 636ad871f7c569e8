"""Random problems, hard shapes and everyday filters, by sweep.py."""

import math
import sys
import tempfile
from pathlib import Path

from results import Results
from runner import FOLDER, FULL_SIDE, Benchmark

CLOSING_SECONDS = 5


def run_set(benchmark: Benchmark, name: str, on_gpu: bool, *flags: str) -> None:
    device = "cuda" if on_gpu and benchmark.gpu != "cpu" else "cpu"
    if device == "cuda" and not benchmark.has_gpu(device):
        benchmark.notice(f"{name}: skipped, since there is no GPU '{device}'")
        return
    if benchmark.side < FULL_SIDE:
        flags += (f"--log2-samples={max(16, int(2 * math.log2(benchmark.side)))}",)
    seconds = max(1, benchmark.timeout - CLOSING_SECONDS)
    flags += (f"--device={device}", f"--seconds={seconds}", f"--program={benchmark.program}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "results.json")
        command = [sys.executable, str(FOLDER / "sweep.py"), name, "-o", str(path), *flags]
        output, succeeded = benchmark.output_of(name, command, {})
        print(output.decode(errors="replace"), end="", file=sys.stderr)
        if path.exists():
            benchmark.results.trials |= Results.load([path]).trials
            benchmark.failed |= not succeeded


def shapes(benchmark: Benchmark) -> None:
    run_set(benchmark, "shapes", True, "--auto-only")


def cpu_filters(benchmark: Benchmark) -> None:
    run_set(benchmark, "filters", False)


def sweep(benchmark: Benchmark) -> None:
    run_set(benchmark, "random", True)


def sweep_cpu(benchmark: Benchmark) -> None:
    run_set(benchmark, "random", False)


SECTIONS = (shapes, cpu_filters, sweep, sweep_cpu)
