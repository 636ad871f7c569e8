"""Drives the command line as a user's script would, and knows the right answers."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

# A child starts with its parent's peak, so the parent has to be small.
PEAK_OF_CHILD = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)
"""


@dataclass
class Program:
    path: Path
    folder: Path
    cache: Path

    def start(self, *arguments, environment=None, under=(), stderr=subprocess.PIPE, **options):
        variables = os.environ | {"FALTUNG_DEVICE": "cpu", "FALTUNG_CACHE_DIR": str(self.cache)}
        return subprocess.Popen(
            [*under, self.path, *map(str, arguments)],
            env=variables | (environment or {}),
            stdout=subprocess.PIPE,
            stderr=stderr,
            encoding="utf-8",
            errors="replace",
            **options,
        )

    def run(self, *arguments, **options):
        """Standard output of a run that must succeed without a word on standard error."""
        process = self.start(*arguments, **options)
        out, errors = process.communicate()
        assert (process.returncode, errors) == (0, "")
        return out

    def refuse(self, *arguments, status=2, **options):
        """The one line of a run that must fail and leave the folder as it was."""
        before = self.contents()
        process = self.start(*arguments, **options)
        out, errors = process.communicate()
        assert (process.returncode, out, errors.count("\n")) == (status, "", 1), errors
        assert self.contents() == before
        return errors

    def peak(self, *arguments):
        """The most memory, in bytes, of a run that must succeed."""
        process = self.start(*arguments, under=[sys.executable, "-c", PEAK_OF_CHILD])
        out, errors = process.communicate()
        assert process.returncode == 0, errors
        return int(out.split()[-1])

    def contents(self):
        return {path.name: path.is_file() and path.read_bytes() for path in self.folder.iterdir()}

    def convolve(self, image, kernel, *flags, out="out.npy", **options):
        assert self.run("convolve", image, kernel, "-o", out, *flags, **options) == ""
        return np.load(out) if out.endswith(".npy") else None

    def copy(self, image, *flags, out="out.npy"):
        """Reads and writes an image with its values unchanged."""
        return self.convolve(image, "[1]", "--method", "direct", *flags, out=out)


def noise(shape, dtype="uint16"):
    """Seeded values over the type's whole range, or as much of it as float64 holds exactly."""
    random = np.random.default_rng(1)
    if np.dtype(dtype).kind == "b":
        return random.random(shape) < 0.5
    if np.dtype(dtype).kind == "f":
        return random.standard_normal(shape).astype(dtype)
    limits = np.iinfo(dtype)
    return random.integers(max(limits.min, -(2**53)), min(limits.max, 2**53), shape, endpoint=True).astype(
        dtype
    )


def reference(
    image, kernel, *, mode="same", boundary="constant", fill=0, origin=0, axes=None, correlate=False
):
    """An explicit pad and a float64 sum."""
    kernel = np.asarray(kernel, float)
    axes = range(-kernel.ndim, 0) if axes is None else axes
    pads = [(0, 0)] * image.ndim
    for axis, taps, shift in zip(axes, kernel.shape, np.broadcast_to(origin, kernel.ndim), strict=True):
        centre = taps // 2 + shift
        lead = centre if correlate else taps - 1 - centre
        pads[axis] = {"same": (lead, taps - 1 - lead), "full": (taps - 1, taps - 1), "valid": (0, 0)}[mode]
    rule = {"nearest": "edge", "reflect": "symmetric", "mirror": "reflect"}.get(boundary, boundary)
    padded = np.pad(
        image.astype(float), pads, rule, **({"constant_values": fill} if rule == "constant" else {})
    )
    windows = np.lib.stride_tricks.sliding_window_view(padded, kernel.shape, tuple(axes))
    taps = list(range(kernel.ndim))
    return np.einsum(windows, [..., *taps], kernel if correlate else np.flip(kernel), taps, [...])


def assert_close(result, expected):
    assert result.shape == expected.shape
    assert np.linalg.norm(result - expected) <= 3e-6 * np.linalg.norm(expected)
