"""Exact products."""

import json

from results import WRAPPED_CASES, operands_of
from runner import CPU_MILLISECONDS, FULL_SIDE, Benchmark, built_peer


def time_exact(benchmark: Benchmark, title: str, **flags: object) -> None:
    if benchmark.side < FULL_SIDE:
        flags |= {"bits": benchmark.side**2, "terms": benchmark.side**2 // 64}
    if device := benchmark.bench(f"exact products on {title}", "exact", flags, {}):
        benchmark.results.exact[title] = device


def exact(benchmark: Benchmark) -> None:
    for title in ("CUDA", "OpenCL"):
        time_exact(benchmark, title, device=benchmark.gpu_under(title.lower()))


def exact_cpu(benchmark: Benchmark) -> None:
    for title, threads in (("one thread", 1), ("two threads", 2)):
        time_exact(benchmark, title, device="cpu", threads=threads, milliseconds=CPU_MILLISECONDS)
    name = "time_exact_peer"
    program = built_peer(name, "exact-peers")
    if not program:
        benchmark.notice(f"GMP and NTL: skipped, since {name} is not in build/exact-peers or on the PATH")
        return
    run = benchmark.results.exact.get("one thread")
    products = [row for row in run["results"] if row["case"] not in WRAPPED_CASES] if run else []
    for operands, row in {operands_of(row): row for row in products}.items():
        sizes = [row["terms"], row["modulus"]] if row["modulus"] else [row["bits"]]
        output, succeeded = benchmark.output_of(name, [program, *map(str, [CPU_MILLISECONDS, *sizes])], {})
        if succeeded and (timed := json.loads(output))["status"] == "ok":
            benchmark.results.exact_peers[operands] = timed["ms"]
        else:
            benchmark.notice(f"{name}: no right result for {operands}")


SECTIONS = (exact, exact_cpu)
