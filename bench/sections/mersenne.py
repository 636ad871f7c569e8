"""Squaring modulo Mersenne numbers."""

from collections.abc import Sequence

from results import MersenneRun
from runner import CPU_MILLISECONDS, FULL_SIDE, Benchmark, joined

MERSENNE_EXPONENTS = (77_936_863, 136_279_841, 332_192_831)
SMALL_MERSENNE_EXPONENT = 86_243


def time_mersenne(benchmark: Benchmark, title: str, exponents: Sequence[int], **flags: object) -> None:
    name = f"Mersenne numbers on {title}"
    flags["exponents"] = joined(exponents) if benchmark.side >= FULL_SIDE else SMALL_MERSENNE_EXPONENT
    if not (squarings := benchmark.bench(name, "mersenne", flags, {})):
        return
    right = [row for row in squarings["results"] if row["status"] == "ok"]
    run = benchmark.results.mersenne[title] = MersenneRun(name=squarings["name"], squarings=right, tests=[])
    if flags["device"] == "cpu":
        return
    flags |= {"checked": True, "methods": "m31-m61,auto"}
    if tests := benchmark.bench(name, "mersenne", flags, {}):
        run["tests"] = [row for row in tests["results"] if row["status"] == "ok"]


def mersenne(benchmark: Benchmark) -> None:
    for title in ("CUDA", "OpenCL"):
        time_mersenne(benchmark, title, MERSENNE_EXPONENTS, device=benchmark.gpu_under(title.lower()))


def mersenne_cpu(benchmark: Benchmark) -> None:
    exponents = (1_257_787, 20_996_011, 136_279_841)
    for title, threads in (("one thread", 1), ("two threads", 2)):
        time_mersenne(
            benchmark, title, exponents, device="cpu", threads=threads, milliseconds=CPU_MILLISECONDS
        )


SECTIONS = (mersenne, mersenne_cpu)
