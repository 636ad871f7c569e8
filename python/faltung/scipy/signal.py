"""`scipy.signal`'s convolutions, with its signatures, centring, result types and errors."""

import math
import warnings
from typing import Any

import numpy as np

from faltung._arithmetic import along, conjugate, is_finite
from faltung._arrays import Array, Operand, kind_of
from faltung._arrays.tangents import refuse_tangent
from faltung._options import Boundary, Integers, Mode
from faltung.fft._arguments import checked_axes
from faltung.scipy._fallback import Fallback
from faltung.scipy._pairs import (
    checked_mode,
    image_and_taps,
    pair,
    product,
    second_is_larger,
    typed_sums,
)
from faltung.scipy._sums import MOST_ENGINE_AXES, Placement, Taps, in_c_order, sums

_OWN = ("convolve", "convolve2d", "correlate", "correlate2d", "fftconvolve", "oaconvolve")
_fallback = Fallback("signal", _OWN)
__getattr__, __dir__ = _fallback.find, _fallback.names

_BOUNDARIES: dict[str, Boundary] = {
    "fill": "constant",
    "pad": "constant",
    "wrap": "wrap",
    "circular": "wrap",
    "symm": "reflect",
    "symmetric": "reflect",
}


def convolve(in1: Array, in2: Array, mode: str = "full", method: str = "auto") -> Array:
    """Convolves two arrays with the same number of axes, into their common type.

    Args:
        in1, in2: Arrays on the host or a device. Integers give exact sums, which wrap around.
        mode: "full", "same" for the middle of that in the shape of `in1`, or "valid" for the outputs where
            one operand covers the other.
        method: "direct" adds up the products. "auto" and "fft" take the fastest method.
    """
    return _convolve(*pair(in1, in2), mode, method, correlates=False)


def correlate(in1: Array, in2: Array, mode: str = "full", method: str = "auto") -> Array:
    """Convolves `in1` with the reversed conjugate of `in2`. The arguments are those of `convolve`."""
    return _convolve(*pair(in1, in2), mode, method, correlates=True)


def convolve2d(
    in1: Array, in2: Array, mode: str = "full", boundary: str = "fill", fillvalue: Any = 0
) -> Array:
    """Convolves two arrays of two axes, as `convolve` does.

    Outside `in1` lies `fillvalue` under the boundary "fill", its repetition under "wrap", and its mirror
    image under "symm".
    """
    return _convolve2d(*pair(in1, in2), mode, boundary, fillvalue, correlates=False)


def correlate2d(
    in1: Array, in2: Array, mode: str = "full", boundary: str = "fill", fillvalue: Any = 0
) -> Array:
    """Correlates two arrays of two axes. The arguments are those of `convolve2d`."""
    return _convolve2d(*pair(in1, in2), mode, boundary, fillvalue, correlates=True)


def fftconvolve(in1: Array, in2: Array, mode: str = "full", axes: Integers | None = None) -> Array:
    """Convolves along `axes`, by default all, and broadcasts along the others. Integers count as float64.

    It takes the fastest method, which for a small operand is no FFT. `mode` is that of `convolve`.
    """
    first, second = pair(in1, in2)
    if not first.shape:
        return product(*image_and_taps(first, second, swaps=False), _common_type(first, second))
    if 0 in first.shape + second.shape:
        image, _ = image_and_taps(first, second, swaps=False)
        return kind_of(image).empty(image, (0,), "float64")
    axes, mode = _convolved_axes(first, second, axes), checked_mode(mode)
    swaps = _swaps(first, second, mode, axes)
    # SciPy's own FFT is spoilt by a tap that is not finite, so one on a device need not be looked for.
    stays = (first if swaps else second).device != "cpu" and 0 < len(axes) <= MOST_ENGINE_AXES
    image, taps = image_and_taps(first, second, swaps=swaps, reads_back=not stays)
    if mode == "same":
        taps = _middle_where_broadcast(taps, first.shape)
    if not axes:
        return product(image, taps, _common_type(first, second))
    dtype = np.result_type(_transformed_type(first), _transformed_type(second))
    stacked = tuple(axis for axis in range(taps.ndim) if axis not in axes)
    placement = Placement(mode, _origins(taps), stacked=stacked)
    if stays:
        return in_c_order(sums(image, taps, placement, dtype, "auto"))
    return typed_sums(image, taps, placement, dtype)


def oaconvolve(in1: Array, in2: Array, mode: str = "full", axes: Integers | None = None) -> Array:
    """The same as `fftconvolve`, which already works in blocks where that is faster."""
    return fftconvolve(in1, in2, mode, axes)


def _common_type(first: Operand, second: Operand) -> np.dtype[Any]:
    return np.promote_types(first.dtype, second.dtype)


def _transformed_type(given: Operand) -> np.dtype[Any]:
    dtype = np.dtype(given.dtype)
    return np.promote_types(dtype, np.float32) if dtype.kind in "fc" else np.dtype(np.float64)


def _origins(taps: Taps) -> tuple[int, ...]:
    """SciPy centres an even kernel one tap earlier than faltung does."""
    return tuple(extent % 2 - 1 for extent in taps.shape)


def _swaps(first: Operand, second: Operand, mode: Mode, axes: Any) -> bool:
    if mode == "valid":
        return second_is_larger(first, second, axes)
    # The result is the same either way, but a kernel is copied and prepared.
    return mode == "full" and math.prod(second.shape) > math.prod(first.shape)


def _convolve(first: Operand, second: Operand, mode: str, method: str, correlates: bool) -> Array:
    dtype, rank = _common_type(first, second), len(first.shape)
    if rank == 0:
        return product(*image_and_taps(first, second, swaps=False, correlates=correlates), dtype)
    mode = checked_mode(mode)
    if method not in ("auto", "direct", "fft"):
        raise ValueError(f"Acceptable method flags are 'auto', 'direct', or 'fft', not {method!r}")
    if 0 in first.shape and mode == "same" and rank > 1:
        return first.kind.empty(first.array, first.shape, dtype.name)
    if 0 in first.shape + second.shape:
        raise ValueError(f"the inputs have shapes {first.shape} and {second.shape}; neither can be empty")
    if rank > 1 and (dtype.name, method) in (("bool", "auto"), ("bool", "direct"), ("float16", "direct")):
        raise ValueError(f"Unsupported type {dtype} for method {method!r}; convert the inputs, or use 'fft'")
    swaps = _swaps(first, second, mode, range(rank))
    image, taps = image_and_taps(first, second, swaps=swaps, correlates=correlates)
    if method == "fft" and dtype.kind in "fc" and not (is_finite(taps) and is_finite(image)):
        warnings.warn(
            "Use of fft convolution on input with NAN or inf results in NAN or inf output. Consider using "
            "method='direct' instead.",
            RuntimeWarning,
            stacklevel=3,
        )
    return typed_sums(image, taps, Placement(mode, _origins(taps)), dtype, method.replace("fft", "auto"))


def _convolve2d(
    first: Operand, second: Operand, mode: str, boundary: str, fillvalue: Any, correlates: bool
) -> Array:
    if len(first.shape) != 2:
        raise ValueError(f"inputs must both be 2-D arrays, but have shapes {first.shape} and {second.shape}")
    mode, dtype = checked_mode(mode), _common_type(first, second)
    if boundary not in _BOUNDARIES:
        raise ValueError(f"Acceptable boundary flags are {', '.join(_BOUNDARIES)}, not {boundary!r}")
    if dtype.name in ("bool", "float16"):
        raise ValueError(f"convolve2d not available for this type: {dtype}; convert the inputs")
    fill = _fill(fillvalue, dtype) if _BOUNDARIES[boundary] == "constant" else 0
    swaps = mode == "valid" and second_is_larger(first, second, range(2))
    image, taps = image_and_taps(first, second, swaps=swaps, correlates=correlates)
    placement = Placement(mode, (0, 0) if correlates else _origins(taps), _BOUNDARIES[boundary], fill)
    if 0 in first.shape + second.shape:
        shape = [placement.outputs(axis, image.shape[axis], taps.shape[axis]) for axis in range(2)]
        return kind_of(image).from_host(np.full(shape, (taps * dtype.type(fill)).sum(dtype=dtype)), image)
    result = typed_sums(image, taps, placement, dtype)
    # Once it has swapped them, SciPy's `correlate2d` conjugates the other operand.
    return conjugate(result) if correlates and swaps else result


def _fill(fillvalue: Any, dtype: np.dtype[Any]) -> Any:
    refuse_tangent(fillvalue, "fillvalue")
    try:
        value = np.array(fillvalue, dtype)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(
            f"could not cast `fillvalue` directly to the output type {dtype}: {error}"
        ) from error
    if value.size == 0:
        raise ValueError("`fillvalue` cannot be an empty array.")
    if value.size > 1:
        raise ValueError("`fillvalue` must be scalar or an array with one element.")
    return value.item()


def _convolved_axes(first: Operand, second: Operand, axes: Any) -> list[int]:
    """Along an axis where either has one sample, SciPy broadcasts instead, which mode "valid" can tell."""
    rank = len(first.shape)
    named = list(range(rank)) if axes is None else checked_axes(axes, rank)
    if not named:
        raise ValueError("when provided, axes cannot be empty")
    for axis, (n, k) in enumerate(zip(first.shape, second.shape, strict=True)):
        if axis not in named and n != k and 1 not in (n, k):
            raise ValueError(f"incompatible shapes for in1 and in2: {first.shape} and {second.shape}")
    return sorted(axis for axis in named if 1 not in (first.shape[axis], second.shape[axis]))


def _middle_where_broadcast(taps: Taps, shape: tuple[int, ...]) -> Taps:
    for axis, extent in enumerate(taps.shape):
        if shape[axis] == 1 < extent:
            taps = taps[along(axis, slice((extent - 1) // 2, (extent + 1) // 2))]
    return taps
