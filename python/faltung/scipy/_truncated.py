"""`scipy.ndimage`'s arithmetic for real data: sums in float64, which an integer result then truncates."""

from typing import Any

import numpy as np

from faltung._arithmetic import cast, namespace, type_of, with_arithmetic
from faltung._arrays import Array
from faltung._convert import convert
from faltung.scipy._exact import FLOAT64_BITS, exact_sums, peak_of
from faltung.scipy._floating import floating_sums
from faltung.scipy._one_call import MOST_FORGIVEN, ROUNDING, fits_float32, fraction_bits, one_call
from faltung.scipy._sums import Placement, Taps, sums


def real_sums(
    image: Array, taps: Taps, placement: Placement, dtype: np.dtype[Any], skips_zeros: bool
) -> Array:
    """For what `one_call` cannot do, or not without a look at the samples."""
    has_integers = type_of(image).kind != "f" and placement.fill.is_integer() and np.isfinite(taps).all()
    if has_integers and (dtype.kind != "f" or fraction_bits(taps) < FLOAT64_BITS):
        return with_arithmetic(image, lambda x: _of_integers(x, taps, placement, dtype))
    if dtype.kind != "f":
        return with_arithmetic(image, lambda x: _directly(x, taps, placement, dtype, skips_zeros))
    if dtype == np.float32 and not fits_float32(taps, placement.fill):
        return convert(floating_sums(image, taps, placement, np.float64, skips_zeros=skips_zeros), dtype)
    return floating_sums(image, taps, placement, dtype, skips_zeros=skips_zeros)


def truncated_means(image: Array, ones: Taps, placement: Placement, dtype: np.dtype[Any]) -> Array:
    """SciPy divides a box's sum, so a mean that is an integer comes out as that."""

    def compute(x: Array) -> Array:
        if type_of(x).kind == "f":
            totals = floating_sums(x, ones, placement, np.float64, method="direct")
        else:
            totals = real_sums(x, ones, placement, np.dtype(np.float64), skips_zeros=False)
        # A device's library would multiply by the reciprocal of a scalar.
        return truncated(totals / namespace(totals).full_like(totals, ones.size), dtype)

    return with_arithmetic(image, compute)


def _of_integers(image: Array, taps: Taps, placement: Placement, dtype: np.dtype[Any]) -> Array:
    peak = max(peak_of(image), 1)
    if call := one_call(type_of(image), taps, placement, dtype, skips_zeros=False, peak=peak):
        return call(image, None)
    bound = float(np.abs(taps).sum()) * max(peak, abs(placement.fill))
    shift = fraction_bits(taps)
    if bound < 2.0 ** (FLOAT64_BITS - shift):  # SciPy's sums are exact.
        exact = exact_sums(image, np.ldexp(taps, shift), placement, peak)
        if dtype.kind == "f":
            return convert(exact, dtype, scale=2.0**-shift)
        if shift == 0 and type_of(exact) == np.int32:
            return _wrapped(exact, dtype)
        return truncated(convert(exact, np.float64, scale=2.0**-shift), dtype)
    if dtype.kind == "f":
        return sums(image, taps, placement, dtype, "auto" if shift else "direct")
    if bound > MOST_FORGIVEN:
        return _directly(image, taps, placement, dtype, skips_zeros=False)

    # Without the margin, rounding would take 1 from some outputs of a flat region and not from others.
    values = sums(image, taps, placement, np.float64, "auto")
    margin = ROUNDING * max(bound, 1)
    if type_of(image).kind in "bu" and placement.fill >= 0 and taps.min() >= 0:
        return _wrapped(convert(values, np.int32, offset=margin - 0.5), dtype)
    values += namespace(values).sign(values) * margin
    return truncated(values, dtype)


def _directly(
    image: Array, taps: Taps, placement: Placement, dtype: np.dtype[Any], skips_zeros: bool
) -> Array:
    """Only the direct method is exact in each window whose sum float64 can hold."""
    values = floating_sums(image, taps, placement, np.float64, method="direct", skips_zeros=skips_zeros)
    return truncated(values, dtype)


def truncated(values: Array, dtype: np.dtype[Any]) -> Array:
    """C converts through the narrowest of int32 and int64 that holds the type."""
    if dtype == np.uint64:
        values = namespace(values).where(values >= 2.0**63, values - 2.0**64, values)
    return _wrapped(cast(values, np.int32 if np.can_cast(dtype, np.int32) else np.int64), dtype)


def _wrapped(integers: Array, dtype: np.dtype[Any]) -> Array:
    """SciPy stores a bool as a byte, so 256 is false."""
    return cast(cast(integers, np.uint8) if dtype.kind == "b" else integers, dtype)
