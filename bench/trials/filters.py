"""Everyday filters on the CPU, each by one call as people write it."""

import functools
import importlib
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy import ndimage

import faltung
from results import Trial
from trials.device import Device, Run
from trials.operands import noise
from trials.trial import new_trial, time_peer
from trials.workers import Job

FRAME = (1080, 1920)
VOLUME, WIDE_SIGMA = (32, 128, 128), 31
# A child's peak memory starts at its parent's, so a bare interpreter stands between.
MEASURE = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - start, usage.ru_maxrss)
sys.exit(status != 0)
"""


def beside(device: Device, title: str, ours: Run, peer: str, theirs: Run) -> Iterator[Trial]:
    trial, result = new_trial(title, device), ours()
    trial["ms"] = device.time(ours)
    time_peer(trial, device, peer, theirs, result)
    yield trial


def opencv() -> Any:
    import cv2

    cv2.setNumThreads(1)
    return cv2


def sobel(device: Device, dtype: str) -> Iterator[Trial]:
    cv2, image, kernel = opencv(), noise(device, FRAME, dtype), np.outer([1.0, 2, 1], [-1, 0, 1])
    out, depth = ("int16", cv2.CV_16S) if dtype == "uint8" else (dtype, -1)
    ours = functools.partial(faltung.correlate, image, kernel, boundary="mirror", dtype=out)
    return beside(device, f"`Sobel`, 1080p {dtype}", ours, "OpenCV", lambda: cv2.Sobel(image, depth, 1, 0))


def blur(device: Device, dtype: str, size: int) -> Iterator[Trial]:
    cv2, image = opencv(), noise(device, FRAME, dtype)
    kernel = importlib.import_module("faltung.kernels").box(size)
    ours = functools.partial(faltung.convolve, image, kernel, boundary="mirror", dtype=dtype)
    title = f"`blur` of {size} x {size}, 1080p {dtype}"
    return beside(device, title, ours, "OpenCV", lambda: cv2.blur(image, (size, size)))


def gaussian_blur(device: Device, dtype: str, sigma: int) -> Iterator[Trial]:
    cv2, image = opencv(), noise(device, FRAME, dtype)
    truncate = 3 if dtype == "uint8" else 4  # As OpenCV does.
    kernel = importlib.import_module("faltung.kernels").gaussian(sigma, truncate=truncate)
    ours = functools.partial(faltung.convolve, image, kernel, boundary="mirror", dtype=dtype)
    title = f"`GaussianBlur` of sigma {sigma}, 1080p {dtype}"
    return beside(device, title, ours, "OpenCV", lambda: cv2.GaussianBlur(image, (0, 0), sigma))


def drop_in(device: Device, title: str, name: str, *shapes: tuple[int, ...]) -> Iterator[Trial]:
    part, function = name.split(".")
    operands = [noise(device, shape, "float32") for shape in shapes]
    ours, theirs = (
        functools.partial(getattr(importlib.import_module(f"{package}.{part}"), function), *operands)
        for package in ("faltung.scipy", "scipy")
    )
    return beside(device, f"`{name}`, {title}", ours, "SciPy", theirs)


def command_line(device: Device, program: str) -> Iterator[Trial]:
    """From file to file. faltung's time includes the start of its process, and SciPy's does not."""
    trial = new_trial(f"`faltung convolve` with `gaussian:{WIDE_SIGMA}`, a volume of 2 MB", device)
    with tempfile.TemporaryDirectory() as folder:
        source, ours, theirs = (Path(folder, f"{name}.npy") for name in ("volume", "ours", "theirs"))
        np.save(source, noise(device, VOLUME, "float32"))
        command = [program, "convolve", str(source), f"gaussian:{WIDE_SIGMA}", "-o", str(ours)]
        done = subprocess.run([sys.executable, "-S", "-c", MEASURE, *command], capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr.strip().rpartition("\n")[2])
        seconds, kibibytes = map(float, done.stdout.split()[-2:])
        trial["ms"], trial["peak_bytes"] = 1e3 * seconds, int(1024 * kibibytes)

        def by_scipy() -> Any:
            np.save(theirs, result := ndimage.gaussian_filter(np.load(source), WIDE_SIGMA))
            return result

        time_peer(trial, device, "SciPy", by_scipy, np.load(ours))
    yield trial


def filter_jobs(program: str) -> list[Job]:
    types = ("uint8", "float32")
    calls: list[tuple[Callable[..., Iterator[Trial]], tuple[Any, ...]]] = [
        *((sobel, (dtype,)) for dtype in types),
        *((blur, (dtype, size)) for dtype in types for size in (5, 31)),
        *((gaussian_blur, (dtype, sigma)) for dtype in types for sigma in (1, 2)),
        (drop_in, ("28 x 28 with 3 x 3", "ndimage.convolve", (28, 28), (3, 3))),
        (drop_in, ("two signals of 48,000 samples", "signal.correlate", (48000,), (48000,))),
        (command_line, (program,)),
    ]
    return [Job(number, *call) for number, call in enumerate(calls)]
