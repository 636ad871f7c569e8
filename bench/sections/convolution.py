"""Convolution and conversion."""

import tempfile
from collections.abc import Callable, Iterable, Sequence

from peers.convolution import CPU_PEERS, GPU_PEERS
from results import BOUNDARIES, HOST_KERNEL, VOLUME_KERNELS, PeerTime, Work
from runner import CPU_MILLISECONDS, PEER_ERROR_LIMIT, Benchmark, joined

KERNELS = (3, 5, 7, 11, 15, 21, 31, 63, 127, 255)
# With sizes in between, which show whether only the usual ones are fast.
MAIN_KERNELS = sorted((*KERNELS, 9, 13, 19, 41, 51, 95, 191))
FIRST_CALL_KERNELS = (7, 15, 255)
GPU_MILLISECONDS = 30


def sweep(benchmark: Benchmark, name: str, variables: dict[str, str] | None = None, **flags: object) -> None:
    """One `faltung bench convolve`; by default `auto` on the GPU at the full size."""
    defaults = {
        "device": benchmark.gpu,
        "size": joined([benchmark.side] * 2),
        "kernels": joined(KERNELS),
        "methods": "auto",
    }
    if timed := benchmark.bench(name, "convolve", {**defaults, **flags}, variables or {}):
        benchmark.results.sweeps[name] = timed


def record_sweep(benchmark: Benchmark, name: str, title_of: Callable[[int], str]) -> None:
    """Copies a sweep's times into the table of other work."""
    for kernel, ms in benchmark.results.times(name).items():
        times = {"faltung": ms, "Copy": benchmark.results.sweeps[name]["copy_ms"]}
        benchmark.results.others.setdefault(title_of(kernel[0]), {}).update(times)


def time_other_peers(benchmark: Benchmark, *peers: str) -> None:
    for peer in peers:
        for row in benchmark.rows_of(peer, "peers.time_other_work", peer, f"--side={benchmark.side}"):
            if not row["error"] < PEER_ERROR_LIMIT:
                benchmark.notice(f"{peer}: relative error {row['error']:.1e} at {row['row']}")
            times = benchmark.results.others.setdefault(row["row"], {})
            times[peer] = min(row["ms"], times.get(peer, row["ms"]))


def time_peers(
    benchmark: Benchmark,
    peers: Iterable[str],
    sweeps: dict[int, str],
    kernels: Sequence[int],
    milliseconds: int,
) -> None:
    """`sweeps` names, for each side, the sweep that the peers stand beside."""
    for peer in peers:
        sizes = ["--sides", *map(str, sweeps), "--kernels", *map(str, kernels)]
        rows: list[PeerTime] = benchmark.rows_of(
            peer, "peers.time_convolution", peer, f"--milliseconds={milliseconds}", *sizes
        )
        for row in rows:
            if not row["error"] < PEER_ERROR_LIMIT:
                benchmark.notice(f"{peer}: relative error {row['error']:.1e} at K = {row['kernel']}")
            benchmark.results.peers.setdefault(sweeps[row["side"]], []).append(row)


def methods(benchmark: Benchmark) -> None:
    kernels = joined([2, *MAIN_KERNELS, "7x63", "1x1025"])
    sweep(benchmark, "main", kernels=kernels, methods=None)  # All that the device has.


def variations(benchmark: Benchmark) -> None:
    for boundary in BOUNDARIES:
        sweep(benchmark, boundary, boundary=boundary)
    sweep(benchmark, "odd", size=joined([benchmark.side - 1, benchmark.side + 1]))


def opencl(benchmark: Benchmark) -> None:
    sweep(benchmark, "opencl", device="opencl")


def small(benchmark: Benchmark) -> None:
    sweep(benchmark, "small", size=joined([benchmark.small_side] * 2))


def first_call(benchmark: Benchmark) -> None:
    for taps in FIRST_CALL_KERNELS:
        with tempfile.TemporaryDirectory() as cache:
            variables = {"FALTUNG_CACHE_DIR": cache, "CUDA_CACHE_DISABLE": "1"}
            for state in ("empty", "warm"):
                sweep(benchmark, f"{state} cache {taps}", variables, kernels=taps, milliseconds=1)


def gpu_peers(benchmark: Benchmark) -> None:
    sweeps = {benchmark.side: "main", benchmark.small_side: "small"}
    time_peers(benchmark, GPU_PEERS, sweeps, MAIN_KERNELS, GPU_MILLISECONDS)


def conversion(benchmark: Benchmark) -> None:
    work = Work(benchmark.side)
    flags: dict[str, object] = {"device": benchmark.gpu, "size": joined(work.conversion_size)}
    if device := benchmark.bench("conversion", "convert", flags, {}):
        for result in device["results"]:
            if result["status"] == "ok":
                times = {"faltung": result["ms"], "Copy": device["floor_ms"]}
                benchmark.results.others[work.conversion(result["case"])] = times
    time_other_peers(benchmark, "PyTorch copy_")


def int16(benchmark: Benchmark) -> None:
    sweep(benchmark, "int16", dtype="int16", kernels=3)
    record_sweep(benchmark, "int16", lambda _: Work(benchmark.side).int16)
    time_other_peers(benchmark, "NPP")


def volume(benchmark: Benchmark) -> None:
    work = Work(benchmark.side)
    sweep(benchmark, "volume", size=joined(work.volume_size), kernels=joined(VOLUME_KERNELS))
    record_sweep(benchmark, "volume", work.volume)
    time_other_peers(benchmark, "CuPy ndimage", "cuFFT")


def host(benchmark: Benchmark) -> None:
    sweep(benchmark, "host", host=True, kernels=HOST_KERNEL)
    record_sweep(benchmark, "host", lambda _: Work(benchmark.side).host)
    time_other_peers(benchmark, "Pageable copies alone", "Pinned copies alone")


def cpu(benchmark: Benchmark) -> None:
    size = joined([benchmark.small_side] * 2)
    for threads in (1, 2):
        sweep(
            benchmark,
            f"cpu {threads}",
            device="cpu",
            size=size,
            threads=threads,
            milliseconds=CPU_MILLISECONDS,
        )
    time_peers(benchmark, CPU_PEERS, {benchmark.small_side: "cpu 1"}, KERNELS, CPU_MILLISECONDS)


SECTIONS = (methods, variations, opencl, small, first_call, gpu_peers, conversion, int16, volume, host, cpu)
