"""A problem's image and kernel."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from trials.device import Device
from trials.problems import Problem

CROPPED_MARGIN = 5


@dataclass(frozen=True)
class Operands:
    problem: Problem
    device: Device
    image: Any  # On the device.
    kernel: Any  # On the host, as are the lines.
    lines: list[Any]  # The factors of a separable kernel, or none.

    @property
    def sum_type(self) -> str:
        return "float32" if "int" in self.problem.dtype else self.problem.dtype

    def on_device(self, taps: Any) -> Any:
        """In the precision of the sums."""
        dtype = self.sum_type if taps.dtype.kind == "c" else np.finfo(self.sum_type).dtype
        return self.device.xp.asarray(np.ascontiguousarray(taps, dtype))


def noise(device: Device, shape: tuple[int, ...], dtype: str) -> Any:
    """Floats have no mean, which would hide errors."""
    rng = device.xp.random.default_rng(1)
    values = rng.random(shape, dtype=np.float32)
    if "int" in dtype:
        return (values * np.iinfo(dtype).max).astype(dtype)
    values = (values - 0.5).astype(dtype, copy=False)
    if dtype == "complex64":
        values += 1j * (rng.random(shape, dtype=np.float32) - 0.5)
    return values


def image_of(problem: Problem, device: Device) -> Any:
    if problem.layout == "Fortran":
        return noise(device, problem.shape[::-1], problem.dtype).T
    margins = [
        CROPPED_MARGIN * (problem.layout == "cropped" and axis in problem.axes)
        for axis in range(len(problem.shape))
    ]
    pairs = list(zip(problem.shape, margins, strict=True))
    whole = noise(device, tuple(extent + 2 * margin for extent, margin in pairs), problem.dtype)
    return whole[tuple(slice(margin, margin + extent) for extent, margin in pairs)]


def lines_of(problem: Problem) -> list[Any]:
    rng = np.random.default_rng(2)
    if problem.kernel == "Gaussian":
        lines = [np.exp(-0.5 * ((np.arange(n) - n // 2) / problem.sigma) ** 2) for n in problem.taps]
    else:
        lines = [rng.random(n) + 0.1 for n in problem.taps if problem.kernel == "separable"]
    return [line / line.sum() for line in lines]


def dense_kernel(problem: Problem) -> Any:
    if problem.kernel == "Laplacian":
        return np.array([[0.0, 1, 0], [1, -4, 1], [0, 1, 0]])
    rng = np.random.default_rng(2)
    shape = (problem.stack, *problem.taps) if problem.stack else problem.taps
    taps = rng.random(shape)
    if "int" in problem.out:  # A mean stays in range, where peers would wrap and faltung saturate.
        return taps / taps.sum(axis=tuple(range(-len(problem.taps), 0)), keepdims=True)
    return taps - 0.5 + 1j * (rng.random(shape) - 0.5) if problem.kernel == "complex" else taps - 0.5


def operands_of(problem: Problem, device: Device) -> Operands:
    lines = lines_of(problem)
    kernel = functools.reduce(np.multiply.outer, lines) if lines else dense_kernel(problem)
    return Operands(problem, device, image_of(problem, device), kernel, lines)
