"""The CPU with NumPy and SciPy, or a CUDA GPU with CuPy: arrays, clocks and checks."""

import functools
import importlib
import math
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import faltung

Run = Callable[[], Any]

BATCHES = 3
LONG_MS = 100  # A run that takes longer is timed once.


@dataclass(frozen=True)
class Device:
    id: str
    budget_ms: float  # For one timing. With none, nothing is timed.

    @property
    def is_gpu(self) -> bool:
        return self.id != "cpu"

    @functools.cached_property
    def xp(self) -> Any:
        return importlib.import_module("cupy" if self.is_gpu else "numpy")

    @property
    def name(self) -> str:
        if self.is_gpu:
            return str(self.xp.cuda.runtime.getDeviceProperties(0)["name"].decode())
        return cpu_name()

    def scipy(self, part: str) -> Any:
        return importlib.import_module(f"cupyx.scipy.{part}" if self.is_gpu else f"scipy.{part}")

    def wait(self) -> None:
        if self.is_gpu:
            self.xp.cuda.runtime.deviceSynchronize()

    def release(self) -> None:
        faltung.clear_cache()
        if self.is_gpu:
            self.xp.fft.config.get_plan_cache().clear()
            self.xp.get_default_memory_pool().free_all_blocks()

    def batch_ms(self, run: Run, count: int) -> float:
        self.wait()
        start = time.perf_counter()
        for _ in range(count):
            run()
        self.wait()
        return 1e3 * (time.perf_counter() - start) / count

    def time(self, run: Run) -> float:
        """The median of batches of back-to-back runs. The check of the result was the first run."""
        if not self.budget_ms:
            return 0
        once = self.batch_ms(run, 1)
        if once > LONG_MS:
            return once
        if once > self.budget_ms:
            return min(once, self.batch_ms(run, 1))
        count = math.ceil(self.budget_ms / BATCHES / once)
        return statistics.median(self.batch_ms(run, count) for _ in range(BATCHES))


@functools.cache
def cpu_name() -> str:
    return next(device.name for device in faltung.devices() if device.id == "cpu")


def require_agreement(found: Any, expected: Any) -> float:
    """The relative L2 distance; or for integers, which peers may truncate, the largest difference."""
    if (found.shape, found.dtype) != (expected.shape, expected.dtype):
        raise ValueError(f"{found.shape} {found.dtype} differs from {expected.shape} {expected.dtype}")
    if expected.dtype.kind in "iu":
        error, limit = float(abs(found.astype("float32") - expected).max()), 1.0
    else:
        error = math.sqrt(float((abs(found - expected) ** 2).sum()) / float((abs(expected) ** 2).sum()))
        limit = 1e-10 if expected.dtype == "float64" else 1e-4
    if not error <= limit:
        raise ValueError(f"the results differ by {error:.2g}")
    return error
