"""The quality and the speed of deconvolution, beside deconwolf and scikit-image."""

import json
import shutil
import subprocess
import sys

from runner import FULL_SIDE, Benchmark


def time_commands(benchmark: Benchmark, device: str, planes: int, full_side: int) -> None:
    if device != "cpu" and not benchmark.has_gpu(device):
        benchmark.notice(f"deconvolution: skipped, since there is no GPU '{device}'")
        return
    if not shutil.which("dw"):
        benchmark.notice("deconwolf is absent: there is no dw on the PATH")
    devices = json.loads(subprocess.check_output([benchmark.program, "devices", "--json"]))
    name = next(each["name"] for each in devices if each["id"] in (device, f"{device}:0"))
    place = f"one thread of {name}" if device == "cpu" else name
    side = str(max(full_side * benchmark.side // FULL_SIDE // 64, 1) * 64)
    arguments = (benchmark.program, device, str(planes), side, side)
    rows = benchmark.rows_of("The timing of deconvolution", "restoration.timing", *arguments)
    benchmark.failed |= not rows
    for row in rows:
        print(f"{row['row']}: {row['who']} {row['ms']:.2f} ms", file=sys.stderr)
        benchmark.results.deconvolution.setdefault(f"{row['row']}, {place}", {})[row["who"]] = row["ms"]


def deconvolution(benchmark: Benchmark) -> None:
    time_commands(benchmark, benchmark.gpu, 64, 1024)


def deconvolution_cpu(benchmark: Benchmark) -> None:
    time_commands(benchmark, "cpu", 32, 512)


def deconvolution_quality(benchmark: Benchmark) -> None:
    for line in benchmark.rows_of("The quality of deconvolution", "restoration.quality"):
        print(f"{line['scene']}: {line['row']}", file=sys.stderr)
        benchmark.results.restorations[line["scene"]] = line["row"]


def deconvolution_stopping(benchmark: Benchmark) -> None:
    for line in benchmark.rows_of("The trial of stopping", "restoration.quality", "--hardships"):
        print(f"{line['scene']}: {line['row']}", file=sys.stderr)
        benchmark.results.stopping[line["scene"]] = line["row"]


SECTIONS = (deconvolution, deconvolution_cpu, deconvolution_quality, deconvolution_stopping)
