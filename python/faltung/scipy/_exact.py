"""Exact sums of integers, by `convolve_exact`.

Small kernels are faster in floating point, where the errors are proved too small to matter.
"""

import math
from typing import Any

import numpy as np

from faltung._arithmetic import cast, type_of
from faltung._arrays import Array
from faltung._convert import convert
from faltung.scipy._integer_sums import can_take, integer_sums
from faltung.scipy._sums import Placement, Taps, sums

FLOAT32_BITS = 24
FLOAT64_BITS = 53

#: Every method keeps |error|_2 under this times |taps|_1 |extended image|_2 in float64.
_ERROR_BOUND = 2e-14
#: Beyond this many taps, a transform beats direct sums in float32.
_MOST_FLOAT32_TAPS = 400
#: Tiles beat the transform of a whole image that has this many samples for each tap.
_SAMPLES_FOR_TILES = 64
#: One less than int64 holds, which leaves room for the rounding of a kernel's weight.
_INTEGER_BITS = 62


def exact_sums(image: Array, taps: Taps, placement: Placement, peak: int | None = None) -> Array:
    """Convolves integers modulo 2^64, into int64, or into int32 if that is sure to hold the sums.

    `peak` is `peak_of(image)`, if that is known.
    """
    if type_of(image) == np.uint64:
        image = cast(image, np.int64)
    taps = taps.astype(np.int64)
    fill = (int(placement.fill or 0) + 2**63) % 2**64 - 2**63
    peak = max(peak_of(image) if peak is None else peak, abs(fill))
    in_integers = not _is_faster_in_floats(image, taps, peak) and can_take(image, taps)
    bits = _INTEGER_BITS if in_integers else FLOAT64_BITS

    def sums_that_fit(samples: Array, weights: Taps, outside: int, largest: int) -> Array:
        if in_integers:
            return integer_sums(samples, weights, placement.filled(outside))
        return _small_sums(samples, weights, placement.filled(outside), largest)

    if _weight_of(taps) * peak < 2**bits:
        return sums_that_fit(image, taps, fill, peak)

    width = (bits - taps.size.bit_length()) // 2
    fills = _limbs(fill, peak, width)
    tap_limbs = _limbs(taps, peak_of(taps), width)
    total: Array = 0
    for i, samples in enumerate(_limbs(cast(image, np.int64), peak, width)):
        for j, weights in enumerate(tap_limbs):
            if (shift := (i + j) * width) < 64:
                part = sums_that_fit(samples, weights, fills[i], 2**width)
                total += cast(part, np.int64) << shift
    return total


def peak_of_type(dtype: np.dtype[Any]) -> int | None:
    """The largest magnitude of an integer type, unless it has over 16 bits and is too large to be of use."""
    if dtype.itemsize > 2:
        return None
    return 1 if dtype.kind == "b" else max(np.iinfo(dtype).max, -np.iinfo(dtype).min)


def peak_of(image: Array) -> int:
    """A bound on the samples' magnitude. Over 16 bits this reads them, and on a device waits."""
    dtype = type_of(image)
    if peak := peak_of_type(dtype):
        return peak
    if dtype.kind == "u":
        # PyTorch cannot reduce these types.
        signed = cast(image, np.int64)
        return int(signed.max()) if int(signed.min()) >= 0 else 2**64 - 1
    return max(int(image.max()), -int(image.min()))


def _is_faster_in_floats(image: Array, taps: Taps, peak: int) -> bool:
    if taps.size <= _MOST_FLOAT32_TAPS:
        return True
    return math.prod(image.shape) >= _SAMPLES_FOR_TILES * taps.size and _rounds_to_exact(image, taps, peak)


def _rounds_to_exact(image: Array, taps: Taps, peak: int) -> bool:
    """Whether every method does in float64."""
    extended_size = math.prod(n + 2 * (k - 1) for n, k in zip(image.shape, taps.shape, strict=True))
    return _ERROR_BOUND * _weight_of(taps) * peak * math.sqrt(extended_size) < 0.5


def _weight_of(taps: Taps) -> float:
    return float(np.abs(taps.astype(np.float64)).sum())


def _limbs(values: Any, peak: int, width: int) -> list[Any]:
    """Digits of `width` bits, the lowest first. The highest carries the sign."""
    top = max(peak.bit_length() - 1, 0) // width * width
    return [*((values >> shift) & (2**width - 1) for shift in range(0, top, width)), values >> top]


def _small_sums(image: Array, taps: Taps, placement: Placement, peak: int) -> Array:
    """Sums that stay under 2^53 in any order, which makes each step of the direct method exact."""
    bound = _weight_of(taps) * peak
    if bound < 2**FLOAT32_BITS and taps.size <= _MOST_FLOAT32_TAPS:
        return convert(sums(image, taps, placement, np.float32, "direct"), np.int32)
    result = sums(
        image, taps, placement, np.float64, "auto" if _rounds_to_exact(image, taps, peak) else "direct"
    )
    return convert(result, np.int32 if bound < 2**31 else np.int64)
