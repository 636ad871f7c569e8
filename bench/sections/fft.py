"""The FFT."""

from collections.abc import Iterable, Sequence
from typing import Any

from results import FFT_ROUTES, FFT_THREADS, FFT_VOLUMES, FftTime, shape_text
from runner import CPU_MILLISECONDS, PEER_ERROR_LIMIT, Benchmark, built_peer, joined, json_lines

FFT_MILLISECONDS = 100
AWKWARD_FFT_SIDES = (1000, 1009)


def fft_rows(benchmark: Benchmark, sides: Sequence[int], rank: int = 2, **flags: object) -> list[Any]:
    sizes = joined("x".join([str(side)] * rank) for side in sides)
    report = benchmark.report(f"FFT on {flags['device']}", "fft", {"sizes": sizes, **flags}, {})
    return report["results"] if report else []


def record_fft(benchmark: Benchmark, title: str, rows: Iterable[Any]) -> None:
    """Keeps the right results, and leaves a notice for each of the others."""
    for row in rows:
        error = row.get("error")
        if error is not None and error < PEER_ERROR_LIMIT and row.get("status", "ok") == "ok":
            timed = FftTime(size=row["size"], name=row["name"], ms=row["ms"], error=error)
            benchmark.results.fft.setdefault(title, []).append(timed)
        else:
            benchmark.notice(f"{title} at {shape_text(row['size'])}: {row.get('reason', 'a wrong result')}")


def time_built_fft_peer(benchmark: Benchmark, peer: str, sides: Sequence[int], milliseconds: int) -> None:
    name = f"time_{peer.lower()}"
    if program := built_peer(name, "fft-peers"):
        command = [program, *map(str, [milliseconds, *sides])]
        output, _ = benchmark.output_of(f"{peer} is incomplete or absent", command, {})
        record_fft(benchmark, peer, json_lines(output))
    else:
        benchmark.notice(f"{peer}: skipped, since {name} is neither in build/fft-peers nor on the PATH")


def gpu_fft_sides(benchmark: Benchmark) -> list[int]:
    return [*(benchmark.side // divisor for divisor in (8, 4, 2, 1)), *AWKWARD_FFT_SIDES]


def fft(benchmark: Benchmark) -> None:
    for api in ("opencl", "cuda"):
        device = benchmark.gpu_under(api)
        rows = fft_rows(benchmark, gpu_fft_sides(benchmark), device=device, milliseconds=FFT_MILLISECONDS)
        for title, route in FFT_ROUTES.items():
            record_fft(benchmark, title, (row for row in rows if (api, row["route"]) == route))


def fft_volumes(benchmark: Benchmark) -> None:
    for dtype, divisor in FFT_VOLUMES.items():
        side = benchmark.side // divisor
        for title, (api, route) in FFT_ROUTES.items():
            if route == "native":
                flags = {"device": benchmark.gpu_under(api), "routes": route, "dtype": dtype}
                rows = fft_rows(benchmark, [side], 3, milliseconds=FFT_MILLISECONDS, **flags)
                record_fft(benchmark, f"{title}: {dtype} volume", rows)
        rows = benchmark.rows_of("cuFFT", "peers.time_cufft", str(FFT_MILLISECONDS), str(side), dtype)
        record_fft(benchmark, f"cuFFT: {dtype} volume", rows)


def fft_peers(benchmark: Benchmark) -> None:
    if not benchmark.has_gpu(benchmark.gpu_under("opencl")):
        benchmark.notice("VkFFT and clFFT: skipped, since there is no GPU 'opencl'")
        return
    for peer in ("VkFFT", "clFFT"):
        time_built_fft_peer(benchmark, peer, gpu_fft_sides(benchmark), FFT_MILLISECONDS)


def fft_cpu(benchmark: Benchmark) -> None:
    sides = [*(benchmark.side // divisor for divisor in (32, 16, 8, 4, 2)), *AWKWARD_FFT_SIDES]
    for title, threads in FFT_THREADS.items():
        rows = fft_rows(benchmark, sides, device="cpu", threads=threads, milliseconds=CPU_MILLISECONDS)
        record_fft(benchmark, title, rows)
    arguments = map(str, [CPU_MILLISECONDS, *sides])
    record_fft(benchmark, "scipy.fft", benchmark.rows_of("scipy.fft", "peers.time_scipy_fft", *arguments))
    time_built_fft_peer(benchmark, "FFTW", sides, CPU_MILLISECONDS)


SECTIONS = (fft, fft_volumes, fft_peers, fft_cpu)
