"""Fast lengths, frequencies and shifts."""

import operator
from typing import Any

import numpy as np

from faltung._arithmetic import namespace, with_arithmetic
from faltung._arrays import Array
from faltung._options import Integers

_LONGEST = 2**60


def _odd_parts(limit: int, real: bool) -> list[int]:
    """The odd numbers up to `limit` that have only small prime factors."""
    parts = [1]
    for prime in (3, 5) if real else (3, 5, 7, 11):
        for part in parts:  # Also visits what it appends, and so reaches every power.
            if part * prime <= limit:
                parts.append(part * prime)
    return parts


def _checked_target(target: int) -> int:
    target = operator.index(target)
    if not 0 <= target <= _LONGEST:
        raise ValueError(f"Target length must be positive and at most 2^60, but is {target}")
    return target


def next_fast_len(target: int, real: bool = False) -> int:
    """The least length from `target` up with no prime factor over 11, or over 5 for a real transform."""
    if (target := _checked_target(target)) == 0:
        return 0
    return min(part << ((target - 1) // part).bit_length() for part in _odd_parts(2 * target, real))


def prev_fast_len(target: int, real: bool = False) -> int:
    """The greatest such length up to `target`."""
    if (target := _checked_target(target)) == 0:
        return 0
    return max(part << ((target // part).bit_length() - 1) for part in _odd_parts(target, real))


def fftfreq(n: int, d: float = 1.0, *, xp: Any = None, device: Any = None) -> Array:
    """The frequency of each output of `fft` for samples `d` apart, as an array of `xp`, by default NumPy."""
    return (xp or np).fft.fftfreq(n, d=d, **({} if device is None else {"device": device}))


def rfftfreq(n: int, d: float = 1.0, *, xp: Any = None, device: Any = None) -> Array:
    """The same for `rfft`."""
    return (xp or np).fft.rfftfreq(n, d=d, **({} if device is None else {"device": device}))


def fftshift(x: Array, axes: Integers | None = None) -> Array:
    """Moves frequency 0 to the middle of `axes`, by default of all."""
    return with_arithmetic(x, lambda values: namespace(values).fft.fftshift(values, axes))


def ifftshift(x: Array, axes: Integers | None = None) -> Array:
    """The inverse of `fftshift`."""
    return with_arithmetic(x, lambda values: namespace(values).fft.ifftshift(values, axes))
