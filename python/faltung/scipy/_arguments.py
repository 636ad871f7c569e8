"""The arguments of `scipy.ndimage`'s filters, checked with its kinds of error."""

import operator
import warnings
from typing import Any

import numpy as np

from faltung._arithmetic import check_supported, is_numpy, supported_operand
from faltung._arrays import Array, Operand, dtype_name
from faltung._arrays.tangents import refuse_tangent
from faltung._options import Boundary, real
from faltung.scipy._sums import Placement

_BOUNDARY_OF_MODE: dict[str, Boundary] = {
    "reflect": "reflect",
    "grid-mirror": "reflect",
    "constant": "constant",
    "grid-constant": "constant",
    "nearest": "nearest",
    "mirror": "mirror",
    "wrap": "wrap",
    "grid-wrap": "wrap",
}


def destination(output: Any, image: Operand, is_complex: bool) -> tuple[np.dtype[Any], Array | None]:
    """The result's type, and the array to write if there is one."""
    if output is None:
        return np.promote_types(image.dtype, np.complex64 if is_complex else image.dtype), None
    if type(output).__module__ == "torch" and not hasattr(output, "shape"):
        output = np.dtype(dtype_name(output))
    out = None
    if isinstance(output, type | np.dtype | str):
        dtype = np.dtype(output)
        check_supported(dtype, "output")
        if dtype.kind not in ("iufc" if isinstance(output, str) else "biufc"):
            raise RuntimeError(f"output must have numeric dtype, but is {dtype}")
        if is_complex and dtype.kind != "c" and not isinstance(output, str):
            warnings.warn("promoting specified output dtype to complex", stacklevel=5)
            dtype = np.promote_types(dtype, np.complex64)
    else:
        out = np.asarray(output) if is_numpy(output) else output
        written = supported_operand(out, "output")
        if written.shape != image.shape:
            raise RuntimeError(f"output shape not correct: it is {written.shape}; expected {image.shape}")
        dtype = np.dtype(written.dtype)
    if is_complex and dtype.kind != "c":
        raise RuntimeError(f"output must have complex dtype, but is {dtype}")
    return dtype, out


def checked_axes(axes: Any, rank: int) -> list[int]:
    if axes is None:
        return list(range(rank))
    given = [operator.index(axis) for axis in (axes if np.iterable(axes) else [axes])]
    for axis in given:
        if not -rank <= axis < rank:
            raise ValueError(f"specified axis: {axis} is out of range for an input of {rank} axes")
    if len({axis % rank for axis in given}) != len(given):
        raise ValueError(f"axes must be unique, but are {given}")
    return [axis % rank for axis in given]


def checked_axis(axis: Any, rank: int) -> int:
    if not -rank <= operator.index(axis) < rank:
        raise np.exceptions.AxisError(axis, rank)
    return operator.index(axis) % rank


def for_each_axis(name: str, value: Any, count: int) -> list[Any]:
    values = list(value) if np.iterable(value) and not isinstance(value, str) else [value] * count
    if len(values) != count:
        raise RuntimeError(
            f"sequence argument must have length equal to input rank {count}, but {name} is {values}"
        )
    return values


def checked_origin(shift: Any, taps: int) -> int:
    least, most = -(taps // 2), (taps - 1) // 2
    if not least <= shift <= most:
        raise ValueError(f"Invalid origin {shift}; for {taps} weights, expected {least} to {most}")
    return operator.index(shift)


def mirrored(shift: int, taps: int) -> int:
    """The origin of the flipped kernel. In an even kernel the centre lies after the middle."""
    return taps % 2 - 1 - shift


def placement_of(rank: int, origins: dict[int, int], mode: Any, fill: complex) -> Placement:
    boundary = _boundary(mode)
    spread = tuple(origins.get(axis, 0) for axis in range(rank))
    return Placement("same", spread, boundary, fill if boundary == "constant" else 0.0)


def _boundary(mode: Any) -> Boundary:
    if not isinstance(mode, str) and np.iterable(mode):
        raise RuntimeError("A sequence of modes is not supported; give one for all axes")
    if mode not in _BOUNDARY_OF_MODE:
        raise RuntimeError(f"boundary mode not supported: {mode!r}; expected {', '.join(_BOUNDARY_OF_MODE)}")
    return _BOUNDARY_OF_MODE[mode]


def checked_fill(cval: Any, image: Operand, is_complex: bool) -> complex:
    refuse_tangent(cval, "cval")
    if image.dtype.startswith("complex"):
        return complex(cval)
    if is_complex and np.iscomplexobj(cval):
        raise ValueError("Cannot provide a complex-valued cval when the input is real.")
    return real("cval", cval)
