"""Convolution of masks, stars, sparse data and gaps, beside clean noise."""

from runner import CPU_MILLISECONDS, Benchmark, joined


def record(benchmark: Benchmark, place: str, side: int, **flags: object) -> None:
    flags |= {"data": "all", "size": joined([side] * 2)}
    if device := benchmark.bench(f"hard data on the {place}", "convolve", flags, {}):
        benchmark.results.hard_data[place] = device


def hard_data(benchmark: Benchmark) -> None:
    record(benchmark, "GPU", benchmark.side, device=benchmark.gpu)


def hard_data_cpu(benchmark: Benchmark) -> None:
    record(benchmark, "CPU", benchmark.small_side, device="cpu", threads=1, milliseconds=CPU_MILLISECONDS)


SECTIONS = (hard_data, hard_data_cpu)
