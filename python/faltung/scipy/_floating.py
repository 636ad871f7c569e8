"""Floating-point sums with what the engine leaves out: non-finite taps, skipped zeros and complex fills.

Non-finite products are counted instead of added. With each infinite product worth +1 or -1 and each NaN 0, a
window whose total equals its number of non-finite products is +inf, the opposite -inf, and any other NaN. The
finite products go through the engine in one call, which keeps the rules of accuracy.
"""

import cmath
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from faltung._arithmetic import cast, is_finite, namespace, type_of, with_arithmetic
from faltung._arrays import Array
from faltung.scipy._sums import Placement, Taps, sums


def floating_sums(
    image: Array,
    taps: Taps,
    placement: Placement,
    dtype: Any,
    *,
    method: str = "auto",
    skips_zeros: bool = False,
    out: Array | None = None,
) -> Array:
    """Convolves as IEEE arithmetic would. With `skips_zeros`, a zero tap hides the NaN or infinity under it.

    The result may be written to `out`, and is returned in any case.
    """
    dtype = np.dtype(dtype)
    fill = complex(placement.fill or 0)
    # The parts of a complex number are summed separately, so each tap has zeros or meets them.
    hides = skips_zeros and (dtype.kind == "c" or not taps.all())
    if np.isfinite(taps).all() and not (hides and _has_non_finite(image, fill)):
        return sums(image, taps, placement.filled(_real_if_possible(fill)), dtype, method, out)

    def compute(samples: Array) -> Array:
        samples = cast(samples, np.result_type(type_of(samples), np.complex64 if fill.imag else np.float32))
        outside = _real_if_possible(_finite_part(np.array([fill])).item())
        result = sums(_finite_part(samples), _finite_part(taps), placement.filled(outside), dtype, method)
        if dtype.kind == "c":
            _add_non_finite_parts(result, samples, taps, placement, skips_zeros)
        else:
            result += _non_finite_sums(samples, taps, placement, skips_zeros)
        return result

    with np.errstate(invalid="ignore", over="ignore"):
        return with_arithmetic(image, compute)


def _real_if_possible(fill: complex) -> complex:
    return fill.real if fill.imag == 0 else fill


def _has_non_finite(image: Array, fill: complex) -> bool:
    return not cmath.isfinite(fill) or (type_of(image).kind in "fc" and not is_finite(image))


def _finite_part(values: Array) -> Array:
    """A copy with zero for each NaN and infinity, in each part of a complex number by itself."""
    if type_of(values).kind == "c":
        return _finite_part(values.real) + 1j * _finite_part(values.imag)
    xp = namespace(values)
    return xp.where(xp.isfinite(values), values, 0)


def _add_non_finite_parts(
    result: Array, image: Array, taps: Taps, placement: Placement, skips_zeros: bool
) -> None:
    def product(image_part: str, taps_part: str) -> Array:
        values = getattr(image, image_part) if type_of(image).kind == "c" else image
        fill = None if placement.fill is None else getattr(complex(placement.fill), image_part)
        return _non_finite_sums(values, getattr(taps, taps_part), placement.filled(fill), skips_zeros)

    real, imaginary = result.real, result.imag
    real += product("real", "real")
    if type_of(image).kind == "c":
        imaginary += product("imag", "real")
    if taps.dtype.kind == "c":
        imaginary += product("real", "imag")
    if type_of(image).kind == taps.dtype.kind == "c":
        real -= product("imag", "imag")


def _non_finite_sums(image: Array, taps: Taps, placement: Placement, skips_zeros: bool) -> Array:
    """For real operands, the sum of each window's non-finite products, or 0 where it has none."""
    xp = namespace(image)
    taps = taps.astype(np.float64)
    fill = placement.fill or 0

    def tally(of_sample: Callable[[Array], Array], weights: Taps) -> Array:
        outside = 0 if placement.fill is None else float(of_sample(np.array([fill], np.float64))[0])
        return sums(
            of_sample(image), weights.astype(np.float64), placement.filled(outside), np.float64, "auto"
        )

    count = tally(_non_finite, taps != 0 if skips_zeros else np.ones_like(taps))
    total = tally(_sign_of_infinity, _sign(taps))
    if not np.isfinite(taps).all():
        count += tally(_one, _non_finite(taps))
        total += tally(_sign, _sign_of_infinity(taps))
    result = xp.where(total > count - 0.5, math.inf, xp.full_like(count, math.nan))
    result = xp.where(-total > count - 0.5, -math.inf, result)
    return xp.where(count > 0.5, result, 0.0)


def _one(values: Array) -> Array:
    return namespace(values).ones_like(values)


def _non_finite(values: Array) -> Array:
    return ~namespace(values).isfinite(values)


def _sign(values: Array) -> Array:
    return cast(values > 0, np.int8) - cast(values < 0, np.int8)


def _sign_of_infinity(values: Array) -> Array:
    return cast(values == math.inf, np.int8) - cast(values == -math.inf, np.int8)
