"""Floating-point sums with what the engine leaves out: non-finite taps, skipped zeros and complex fills.

Non-finite products are counted instead of added. With each infinite product worth +1 or -1 and each NaN 0, a
window whose total equals its number of non-finite products is +inf, the opposite -inf, and any other NaN.
"""

import cmath
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from faltung._arithmetic import cast, is_finite, namespace, type_of, with_arithmetic
from faltung._arrays import Array, kind_of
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
    if np.isfinite(taps).all() and fill.imag == 0 and not (hides and _has_non_finite(image, fill)):
        return sums(image, taps, placement.filled(fill.real), dtype, method, out)
    compute = _complex_sums if dtype.kind == "c" else _real_sums
    with np.errstate(invalid="ignore", over="ignore"):
        return with_arithmetic(image, lambda x: compute(x, taps, placement, dtype, method, skips_zeros))


def _has_non_finite(image: Array, fill: complex) -> bool:
    return not cmath.isfinite(fill) or (type_of(image).kind in "fc" and not is_finite(image))


def _complex_sums(
    image: Array, taps: Taps, placement: Placement, dtype: np.dtype[Any], method: str, skips_zeros: bool
) -> Array:
    part_type = np.finfo(dtype).dtype
    is_complex = type_of(image).kind == "c"
    has_imaginary = is_complex or complex(placement.fill or 0).imag != 0
    image = cast(image, dtype) if has_imaginary and not is_complex else image

    def product(image_part: str, taps_part: str) -> Array:
        values = getattr(image, image_part) if has_imaginary else image
        fill = None if placement.fill is None else getattr(complex(placement.fill), image_part)
        weights = getattr(taps, taps_part)
        return floating_sums(
            values, weights, placement.filled(fill), part_type, method=method, skips_zeros=skips_zeros
        )

    real = product("real", "real")
    result = kind_of(image).empty(image, tuple(real.shape), dtype.name)
    if has_imaginary and taps.dtype.kind == "c":
        result.real[...] = real - product("imag", "imag")
        result.imag[...] = product("real", "imag") + product("imag", "real")
    else:
        result.real[...] = real
        result.imag[...] = product("imag", "real") if has_imaginary else product("real", "imag")
    return result


def _real_sums(
    image: Array, taps: Taps, placement: Placement, dtype: np.dtype[Any], method: str, skips_zeros: bool
) -> Array:
    xp = namespace(image)
    image = cast(image, np.result_type(type_of(image), np.float32))
    taps = taps.astype(np.float64)
    fill = placement.fill or 0
    result = sums(
        xp.where(xp.isfinite(image), image, 0),
        np.where(np.isfinite(taps), taps, 0),
        placement.filled(fill if math.isfinite(fill) else 0),
        dtype,
        method,
    )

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
    result = xp.where(count > 0.5, math.nan, result)
    result = xp.where((count > 0.5) & (total > count - 0.5), math.inf, result)
    return cast(xp.where((count > 0.5) & (-total > count - 0.5), -math.inf, result), dtype)


def _one(values: Array) -> Array:
    return namespace(values).ones_like(values)


def _non_finite(values: Array) -> Array:
    return ~namespace(values).isfinite(values)


def _sign(values: Array) -> Array:
    return cast(values > 0, np.int8) - cast(values < 0, np.int8)


def _sign_of_infinity(values: Array) -> Array:
    return cast(values == math.inf, np.int8) - cast(values == -math.inf, np.int8)
