"""Squaring modulo Mersenne numbers."""

from collections.abc import Sequence

from results import MersenneRow, MersenneRun
from runner import CPU_MILLISECONDS, FULL_SIDE, Benchmark, joined

GPU_EXPONENTS = (77_936_863, 136_279_841, 332_192_831)
CPU_EXPONENTS = (1_257_787, 20_996_011, 136_279_841)
SMALL_EXPONENT = 86_243


def time_mersenne(benchmark: Benchmark, title: str, exponents: Sequence[int], **flags: object) -> None:
    flags["exponents"] = joined(exponents) if benchmark.side >= FULL_SIDE else SMALL_EXPONENT
    if device := benchmark.bench(f"Mersenne numbers on {title}", "mersenne", flags, {}):
        right: list[MersenneRow] = [row for row in device["results"] if row["status"] == "ok"]
        empty = MersenneRun(name=device["name"], squarings=[], tests=[])
        benchmark.results.mersenne.setdefault(title, empty)[
            "tests" if "checked" in flags else "squarings"
        ] = right


def mersenne(benchmark: Benchmark) -> None:
    for title in ("CUDA", "OpenCL"):
        device = benchmark.gpu_under(title.lower())
        time_mersenne(benchmark, title, GPU_EXPONENTS, device=device, checked=True, methods="m31-m61,auto")
    time_mersenne(benchmark, "CUDA", GPU_EXPONENTS, device=benchmark.gpu_under("cuda"))


def mersenne_cpu(benchmark: Benchmark) -> None:
    for title, threads in (("one thread", 1), ("two threads", 2)):
        time_mersenne(
            benchmark, title, CPU_EXPONENTS, device="cpu", threads=threads, milliseconds=CPU_MILLISECONDS
        )


SECTIONS = (mersenne, mersenne_cpu)
