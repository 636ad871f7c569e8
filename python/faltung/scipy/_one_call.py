"""Where `scipy.ndimage`'s arithmetic for real data is one call of the engine, whatever the samples are."""

import math
from typing import Any

import numpy as np

from faltung._options import Conventions
from faltung.scipy._exact import FLOAT32_BITS, FLOAT64_BITS, peak_of_type
from faltung.scipy._sums import MOST_ENGINE_AXES, Call, Placement, Taps, engine_call, filtered_axes

#: A sum is taken for an integer if it misses one by less than this share of the largest possible sum.
ROUNDING = 2.0**-44
#: Up to this largest possible sum, that margin is under 2^-24.
MOST_FORGIVEN = 2.0**20
#: The engine follows conventions in direct sums of at most so many taps.
MOST_DIRECT_TAPS = 256


def fits_float32(taps: Taps, fill: float) -> bool:
    largest = float(np.finfo(np.float32).max)
    return not (np.abs(taps).max() > largest or abs(fill) > largest)


def fraction_bits(taps: Taps) -> int:
    """The least n for which all of `taps * 2**n` are integers."""
    fractions, exponents = np.frexp(taps[taps != 0])
    digits = np.ldexp(fractions, FLOAT64_BITS).astype(np.int64)
    trailing_zeros = np.frexp(digits & -digits)[1] - 1
    return int((FLOAT64_BITS - exponents - trailing_zeros).max(initial=0))


def one_call(
    source: np.dtype[Any],
    taps: Taps,
    placement: Placement,
    dtype: np.dtype[Any],
    skips_zeros: bool,
    peak: int | None = None,
) -> Call | None:
    """`source` is the samples' type, and `peak` bounds their magnitude if they were looked at."""
    axes = filtered_axes(taps, placement)
    if len(axes) > MOST_ENGINE_AXES or dtype == np.uint64 or not np.isfinite(taps).all():
        return None
    if dtype == np.float32 and not fits_float32(taps, placement.fill):
        return None
    kernel = taps.reshape([taps.shape[axis] for axis in axes])
    if source.kind != "f" and placement.fill.is_integer():
        conventions = _for_integers(taps, placement.fill, dtype, peak or peak_of_type(source))
    else:
        hides = skips_zeros and not taps.all() and (source.kind == "f" or not math.isfinite(placement.fill))
        conventions = Conventions(hides) if dtype.kind == "f" else Conventions(hides, True, 0.0)
    if conventions == Conventions() and (source.kind == "f" or fraction_bits(taps) >= FLOAT64_BITS):
        return engine_call(kernel, axes, placement, dtype)
    if conventions is None or taps.size > MOST_DIRECT_TAPS:
        return None
    return engine_call(kernel, axes, placement, dtype, "direct", conventions)


def _for_integers(taps: Taps, fill: float, dtype: np.dtype[Any], peak: int | None) -> Conventions | None:
    shift = fraction_bits(taps)
    bound = float(np.abs(taps).sum()) * max(peak, abs(fill)) if peak else math.inf
    needs_float64 = not bound < 2.0 ** (FLOAT32_BITS - shift)
    if dtype.kind == "f":
        return Conventions(sums_in_float64=needs_float64 and shift < FLOAT64_BITS)
    least_inexact = 2.0 ** (FLOAT64_BITS - shift)
    if peak is None and least_inexact <= MOST_FORGIVEN:
        return None
    # Without the margin, rounding would take 1 from some outputs of a flat region and not from others.
    margin = ROUNDING * max(bound, 1) if least_inexact <= bound <= MOST_FORGIVEN else 0.0
    return Conventions(False, needs_float64, margin)


def call_for_means(
    source: np.dtype[Any], ones: Taps, placement: Placement, dtype: np.dtype[Any]
) -> Call | None:
    """The mean of n integers is a multiple of 1 / n, so half of that is a margin that is never wrong."""
    size, fill = ones.size, placement.fill
    has_integers = source.kind != "f" and source.itemsize <= 4 and fill.is_integer() and abs(fill) <= 2**32
    if not has_integers or size > MOST_DIRECT_TAPS or dtype == np.uint64:
        return None
    peak = max(peak_of_type(source) or math.inf, abs(fill))
    conventions = Conventions(False, (size + 2) * peak * 2.0**-FLOAT32_BITS > 0.25 / size, 0.5 / size)
    axes = filtered_axes(ones, placement)
    return engine_call(np.full(size, 1 / size), axes, placement, dtype, "direct", conventions)


def for_unseen_taps(
    source: np.dtype[Any], taps: np.dtype[Any], fill: float, dtype: np.dtype[Any]
) -> Conventions | None:
    """Conventions for which the host need not read a device's taps."""
    if dtype == np.uint64 or (dtype == np.float32 and not fits_float32(np.zeros(1), fill)):
        return None
    if dtype.kind == "f":
        return Conventions(True, source.kind != "f")
    if source.kind == "f" or taps.kind != "f" or not fill.is_integer():
        return Conventions(True, True, 0.0)
    peak = peak_of_type(source)
    if peak is None or abs(fill) > MOST_FORGIVEN:
        return None
    return Conventions(True, True, ROUNDING * max(peak, abs(fill)))
