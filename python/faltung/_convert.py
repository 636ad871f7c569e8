"""Changes of type, scale and order of axes."""

from functools import partial
from typing import Any

import numpy as np

from faltung import _native
from faltung._arrays import Array, dtype_name, on_stream, operand, output, produce
from faltung._cache import with_room
from faltung._options import ConvertOptions, Integers, integers, real, text
from faltung._process import usable_device


def _transposed(shape: tuple[int, ...], order: tuple[int, ...]) -> tuple[int, ...]:
    if not order:
        return shape
    rank = len(shape)
    if sorted(axis + rank if axis < 0 else axis for axis in order) != list(range(rank)):
        raise ValueError(f"transpose is {order}, but the array has {rank} axes; name each of them once")
    return tuple(shape[axis] for axis in order)


def _is_native(dtype: Any) -> bool:
    return dtype is None or type(dtype).__module__ == "torch" or np.dtype(dtype).isnative


def _swapped(result: Array, dtype: Any) -> Array:
    if not isinstance(result, np.ndarray):
        raise TypeError(f"dtype is {np.dtype(dtype)}; expected native byte order, except for NumPy's arrays")
    return result.byteswap(inplace=True).view(dtype)


def convert(
    x: Array,
    dtype: Any = None,
    *,
    scale: float = 1.0,
    offset: float = 0.0,
    transpose: Integers | None = None,
    out: Array | None = None,
    device: str = "auto",
    stream: Any = None,
) -> Array:
    """Computes `x * scale + offset` as `dtype`, with the axes in a new order, in one pass.

    Args:
        x: An array of NumPy, CuPy, PyTorch, JAX or PyOpenCL, or a list.
        dtype: The result's type; by default that of `out`, or else of `x`. Integer results are rounded half
            to even and saturate, and NaN becomes 0. For NumPy it may name a byte order, as in ">i2".
        scale, offset: With the defaults there is no arithmetic, so 64-bit integers stay exact.
        transpose: Axis i of the result is axis `transpose[i]` of `x`.
        out, device, stream: As in `convolve`.

    Returns:
        `out`, or a new C-order array of the kind of `x` on its device.
    """
    with on_stream(x, stream) as x:
        source = operand(x, "source")
        options = ConvertOptions(
            real("scale", scale),
            real("offset", offset),
            integers("transpose", transpose),
            usable_device(text("device", device), source.device),
        )
        shape = _transposed(source.shape, options.transpose)
        name = (output(out, source) or source).dtype if dtype is None else dtype_name(dtype)
        result = with_room(lambda: produce(partial(_native.convert, options), source, shape, name, out))
    return result if out is not None or _is_native(dtype) else _swapped(result, dtype)
