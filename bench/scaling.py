"""Runs each job and each text parser on a usual input and on ten times as much, on one thread of the CPU.

Prints processor time and peak memory, less what the program takes to start, as a Markdown table. The exit
status is 1 if either grows more than `--most` times.
"""

import argparse
import contextlib
import json
import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# A child's peak starts at its parent's size, so a small process has to be the parent.
MEASURE = """
import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print("", status, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""
PROGRAM = Path(os.environ.get("FALTUNG_PROGRAM", Path(__file__).parents[1] / "build/bin/faltung")).resolve()
RANDOM = np.random.default_rng(1)


class Case(NamedTuple):
    name: str
    usual: int
    #: Writes the input for a size into the working folder, and gives the program's arguments.
    prepare: Callable[[int], str]


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def measure(arguments: str) -> Cost:
    variables = {"FALTUNG_DEVICE": "cpu", "FALTUNG_NUM_THREADS": "1", "FALTUNG_CACHE_DIR": "cache"}
    command = [sys.executable, "-S", "-c", MEASURE, str(PROGRAM), *arguments.split()]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=True)
    status, seconds, mebibytes = done.stdout.split()[-3:]
    if status != "0":
        raise SystemExit(f"faltung {arguments}: {done.stderr[-300:]}")
    return Cost(float(seconds), float(mebibytes))


def saved(name: str, array: NDArray[Any]) -> str:
    np.save(name, array)
    return f"{name}.npy"


def written(name: str, text: str) -> str:
    Path(name).write_text(text)
    return name


def noise(*shape: int, name: str = "in") -> str:
    return saved(name, RANDOM.integers(0, 1000, shape, "uint16"))


def square(pixels: int, name: str = "in") -> str:
    return noise(math.isqrt(pixels), math.isqrt(pixels), name=name)


def blobs(voxels: int, labels: int) -> str:
    """Two volumes of cubes, one voxel apart."""
    side, count = round(voxels ** (1 / 3)), round(labels ** (1 / 3))
    step = np.arange(side, dtype="uint16") * count // side
    volume = (step[:, None, None] * count + step[:, None]) * count + step
    return f"{saved('a', volume)} {saved('b', np.pad(volume, 1, 'edge')[2:, 2:, 2:])}"


def folders(cases: int) -> str:
    for folder in ("a", "b"):
        Path(folder).mkdir()
        for case in range(cases):
            saved(f"{folder}/{case}", RANDOM.integers(0, 3, (16, 16), "uint8"))
    return "a b"


def digits(count: int, prefix: str) -> str:
    return written("in.txt", prefix + RANDOM.integers(ord("1"), ord("9"), count, "uint8").tobytes().decode())


def next_prime(least: int) -> int:
    return next(n for n in range(least, 2 * least) if all(n % d for d in range(2, math.isqrt(n) + 1)))


def table(text: str) -> str:
    """As a kernel for an empty image, so that only reading it counts."""
    return f"convolve {saved('empty', np.ones((0, 0)))} {written('k.txt', text)} --method direct -o out.npy"


def nrrd(lines: str, values: int) -> str:
    header = f"NRRD0004\n{lines}type: float\ndimension: 1\nsizes: {values}\nencoding: ascii\n\n"
    return f"convert {written('in.nrrd', header + '0.125 ' * values)} -o out.npy"


def metaimage(keys: int) -> str:
    lines = "".join(f"Key{key} = value\n" for key in range(keys))
    header = f"NDims = 1\n{lines}DimSize = 1\nElementType = MET_UCHAR\nElementDataFile = LOCAL\n"
    return f"convert {written('in.mha', header + 'x')} -o out.npy"


def work_lines(count: int) -> str:
    written(
        "worktodo.txt", "".join(f"Factor={1000003 + line},70,71\n" for line in range(count)) + "Test=127\n"
    )
    return "mersenne work"


def wisdom(problems: int) -> str:
    command = f"fft {noise(4096)} -o out.npy"
    measure(f"{command} --plan measure")
    (file,) = Path("cache/wisdom").iterdir()
    document = json.loads(file.read_text())
    document["problems"] = [document["problems"][0] | {"sizes": [5000 + size]} for size in range(problems)]
    file.write_text(json.dumps(document))
    return command


def through(extension: str, image: str) -> str:
    measure(f"convert {image} -o in.{extension}")
    return f"convert in.{extension} -o out.{extension}"


M = 1_000_000
CASES = [
    Case("convolve, pixels under 7 x 7", 16 * M, lambda n: f"convolve {square(n)} disk:3 -o out.npy"),
    Case("convolve, pixels under 101 x 101", 4 * M, lambda n: f"convolve {square(n)} disk:50 -o out.npy"),
    Case("convolve, taps", 100_000, lambda n: f"convolve {square(4 * M)} {square(n, 'k')} -o out.npy"),
    Case("convert, transposed", 4 * M, lambda n: f"convert {square(n)} --transpose 1,0 -o out.npy"),
    Case("fft, a square", 4 * M, lambda n: f"fft {square(n)} -o out.npy"),
    Case("fft, a line of odd length", M, lambda n: f"fft {noise(n + 3)} -o out.npy"),
    Case("exact, terms", M, lambda n: f"exact {noise(n)} in.npy -o out.npy"),
    Case("multiply, hexadecimal digits", 4 * M, lambda n: f"multiply {digits(n, '0x')} in.txt -o out.txt"),
    Case("multiply, decimal digits", M, lambda n: f"multiply {digits(n, '')} in.txt -o out.txt"),
    Case("compare, voxels", 16 * M, lambda n: f"compare {blobs(n, 8)}"),
    Case("compare with distances, voxels", 4 * M, lambda n: f"compare {blobs(n, 8)} --distances"),
    Case("compare with distances, labels", 1000, lambda n: f"compare {blobs(M, n)} --distances --json"),
    Case("compare, cases", 500, lambda n: f"compare {folders(n)} --json"),
    Case("mersenne, exponent", M, lambda n: f"mersenne prp {next_prime(n)} --iterations 300"),
    Case("mersenne, iterations", 2000, lambda n: f"mersenne prp 216091 --iterations {n}"),
    Case("TIFF, pages", 1000, lambda n: through("tif", noise(n, 32, 32))),
    Case("PNG, pixels", M, lambda n: through("png", square(n))),
    Case("FITS, pixels", 4 * M, lambda n: through("fits", square(n))),
    Case("NIfTI with gzip, pixels", M, lambda n: through("nii.gz", square(n))),
    Case("Table, rows", 50_000, lambda n: table("0.25,0.5,0.125,1\n" * n)),
    Case("Table, columns", 200_000, lambda n: table("0.25 " * n)),
    Case("Table in brackets, rows", 50_000, lambda n: table("[" + "[0.25, 0.5, 0.125, 1],\n" * n + "]")),
    Case("Table of integers", 200_000, lambda n: f"exact {written('in.txt', '123 ' * n)} [1] -o out.npy"),
    Case("NRRD, values as text", M, lambda n: nrrd("", n)),
    Case("NRRD, keys", 50_000, lambda n: nrrd("".join(f"key{key}:=value\n" for key in range(n)), 1)),
    Case("MetaImage, keys", 50_000, metaimage),
    Case("worktodo.txt, lines", 15_000, work_lines),
    Case("Wisdom, problems", 5000, wisdom),
]


def cost_of(case: Case, size: int, start: Cost) -> Cost:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        cost = measure(case.prepare(size))
    return Cost(max(cost.seconds - start.seconds, 0.001), max(cost.mebibytes - start.mebibytes, 1))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="the cases whose names hold this")
    parser.add_argument("--most", type=float, default=20, help="the growth that still passes")
    flags = parser.parse_args()
    start = min(measure("--version") for _ in range(3))
    print("| Job | Usual size | Seconds | Growth | MiB | Growth |\n|---|--:|--:|--:|--:|--:|")
    worst = 0.0
    for case in CASES:
        if flags.only not in case.name:
            continue
        usual = min(cost_of(case, case.usual, start) for _ in range(3))
        tenfold = min(cost_of(case, 10 * case.usual, start) for _ in range(2))
        time, memory = tenfold.seconds / usual.seconds, tenfold.mebibytes / usual.mebibytes
        cells = f"{usual.seconds:.3f} | {time:.1f} | {usual.mebibytes:.0f} | {memory:.1f}"
        print(f"| {case.name} | {case.usual:,} | {cells} |", flush=True)
        worst = max(worst, time, memory)
    return int(worst > flags.most)


if __name__ == "__main__":
    sys.exit(main())
