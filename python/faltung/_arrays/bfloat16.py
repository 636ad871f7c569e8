"""The engine has no bfloat16, but float32 holds all its values."""

import functools
import math

from faltung._arrays.kind import Array

_DIGITS, _LEAST_EXPONENT = 8, -133
_LARGEST = (2 - 2.0 ** (1 - _DIGITS)) * 2.0**127


@functools.lru_cache(maxsize=64)
def _names_bfloat16(dtype: object) -> bool:
    return str(dtype).endswith("bfloat16")


def is_bfloat16(array: Array) -> bool:
    return _names_bfloat16(getattr(array, "dtype", None))


def widened(array: Array) -> Array:
    """By the array's own library, and so on its device and its current stream."""
    if not is_bfloat16(array):
        return array
    return array.astype("float32") if hasattr(array, "astype") else array.float()


def nearest_bfloat16(number: float) -> float:
    """A positive number stays positive, since every probability would reach a threshold of zero."""
    if not abs(number) <= _LARGEST:
        return number
    step = 2.0 ** max(math.frexp(number)[1] - _DIGITS, _LEAST_EXPONENT)
    nearest = round(number / step) * step
    return max(nearest, step) if number > 0 else nearest
