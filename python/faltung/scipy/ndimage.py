"""`scipy.ndimage`'s `convolve` and `correlate`, with its signatures, centring, result types and errors."""

import operator
import warnings
from typing import Any

import numpy as np

from faltung._arithmetic import check_supported, is_numpy, supported_operand
from faltung._arrays import Array, Operand, dtype_name, kind_of, operand
from faltung._arrays.tangents import refuse_tangent
from faltung._convert import convert
from faltung._options import Boundary, Integers, real
from faltung.scipy._floating import floating_sums
from faltung.scipy._sums import Placement, Taps, in_c_order
from faltung.scipy._truncated import real_sums

__all__ = ["convolve", "correlate"]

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


def convolve(
    input: Array,
    weights: Array,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: Integers = 0,
    *,
    axes: Integers | None = None,
) -> Array:
    """Convolves `input` with `weights`, whose centre is at `K // 2 + origin` on each axis.

    Args:
        input: An array of any number of axes, on the host or a device.
        weights: One axis for each of `axes`. A zero hides the NaN or infinity under it.
        output: The array to write, which may be `input`, or the result's type. By default that of `input`.
            Integer results are truncated and wrap around.
        mode: What lies outside: "reflect", "constant", "nearest", "mirror", "wrap", or a "grid-" synonym.
        cval: The value outside under "constant".
        origin: The shift of the centre, for all of `axes` or for each.
        axes: The axes to filter; by default all.
    """
    return _filter(input, weights, output, mode, cval, origin, axes, correlates=False)


def correlate(
    input: Array,
    weights: Array,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: Integers = 0,
    *,
    axes: Integers | None = None,
) -> Array:
    """Correlates `input` with `weights`, which are conjugated. The arguments are those of `convolve`."""
    return _filter(input, weights, output, mode, cval, origin, axes, correlates=True)


def _filter(
    array: Array, weights: Array, output: Any, mode: str, cval: Any, origin: Any, axes: Any, correlates: bool
) -> Array:
    image, kernel = supported_operand(array, "input"), supported_operand(weights, "kernel")
    is_complex = any(each.dtype.startswith("complex") for each in (image, kernel))
    dtype, out = _destination(output, image, is_complex)
    if "float16" in (image.dtype, dtype.name) or (dtype.kind == "c" and not is_complex):
        raise RuntimeError(f"array type not supported: the input is {image.dtype} and the output {dtype}")

    axes = _checked_axes(axes, len(image.shape))
    taps = _spread(_significant(kernel.kind.to_host(kernel.array)), axes, len(image.shape))
    origins = _origins(origin, axes, taps.shape)
    if correlates:
        taps = np.flip(taps).conj()
        # The flip mirrors the centre, which in an even kernel lies after the middle.
        origins = tuple(extent % 2 - 1 - shift for extent, shift in zip(taps.shape, origins, strict=True))
    boundary, fill = _boundary(mode), _fill(cval, image, is_complex)
    placement = Placement("same", origins, boundary, fill if boundary == "constant" else 0.0)

    result = _sums(image, taps, placement, dtype.newbyteorder("="), out)
    if out is not None:
        return out if result is out else convert(result, out=out)
    result = in_c_order(result)
    return result.astype(dtype) if not dtype.isnative and is_numpy(result) else result


def _sums(image: Operand, taps: Taps, placement: Placement, dtype: np.dtype[Any], out: Array | None) -> Array:
    if 0 in image.shape:
        return image.kind.empty(image.array, image.shape, dtype.name)
    if not image.shape:
        line = operand(image.array.reshape(1), "input")
        return _sums(line, taps.reshape(1), Placement("same", (0,), fill=0.0), dtype, None).reshape(())
    if out is not None and (image.kind.name not in ("NumPy", "CuPy") or _may_overlap(image.array, out)):
        out = None
    if dtype.kind == "c":
        return floating_sums(image.array, taps, placement, dtype, skips_zeros=True, out=out)
    return real_sums(image.array, taps, placement, dtype, out)


def _may_overlap(array: Array, out: Array) -> bool:
    return kind_of(out) is not kind_of(array) or bool(np.may_share_memory(array, out))


def _destination(output: Any, image: Operand, is_complex: bool) -> tuple[np.dtype[Any], Array | None]:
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
            warnings.warn("promoting specified output dtype to complex", stacklevel=4)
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


def _checked_axes(axes: Any, rank: int) -> list[int]:
    if axes is None:
        return list(range(rank))
    given = [operator.index(axis) for axis in (axes if np.iterable(axes) else [axes])]
    for axis in given:
        if not -rank <= axis < rank:
            raise ValueError(f"specified axis: {axis} is out of range for an input of {rank} axes")
    if len({axis % rank for axis in given}) != len(given):
        raise ValueError(f"axes must be unique, but are {given}")
    # SciPy disregards the order of a complete list, for the origins too.
    return list(range(rank)) if len(given) == rank else [axis % rank for axis in given]


def _significant(weights: Taps) -> Taps:
    """SciPy drops each weight that does not exceed float64's epsilon, and so NaN as well."""
    taps = weights.astype(np.result_type(weights, np.float64))
    for part in (taps.real, taps.imag) if taps.dtype.kind == "c" else (taps,):
        part[~(np.abs(part) > np.finfo(np.float64).eps)] = 0
    return taps


def _spread(taps: Taps, axes: list[int], rank: int) -> Taps:
    """Gives the kernel the image's number of axes. Its own go to `axes` in ascending order."""
    if taps.ndim != len(axes):
        raise RuntimeError(f"weights.ndim ({taps.ndim}) must match len(axes) ({len(axes)})")
    if taps.size == 0:
        raise RuntimeError(f"the weights have shape {taps.shape}; expected at least one")
    return np.expand_dims(taps, [axis for axis in range(rank) if axis not in axes])


def _origins(origin: Any, axes: list[int], shape: tuple[int, ...]) -> tuple[int, ...]:
    origins = list(origin) if np.iterable(origin) else [origin] * len(axes)
    if len(origins) != len(axes):
        raise RuntimeError(
            f"sequence argument must have length equal to input rank {len(axes)}, but origin is {origins}"
        )
    spread = [0] * len(shape)
    for axis, shift in zip(axes, origins, strict=True):
        least, most = -(shape[axis] // 2), (shape[axis] - 1) // 2
        if not least <= shift <= most:
            raise ValueError(f"Invalid origin {shift}; for {shape[axis]} weights, expected {least} to {most}")
        spread[axis] = operator.index(shift)
    return tuple(spread)


def _boundary(mode: Any) -> Boundary:
    if not isinstance(mode, str) and np.iterable(mode):
        raise RuntimeError("A sequence of modes is not supported; give one for all axes")
    if mode not in _BOUNDARY_OF_MODE:
        raise RuntimeError(f"boundary mode not supported: {mode!r}; expected {', '.join(_BOUNDARY_OF_MODE)}")
    return _BOUNDARY_OF_MODE[mode]


def _fill(cval: Any, image: Operand, is_complex: bool) -> complex:
    refuse_tangent(cval, "cval")
    if image.dtype.startswith("complex"):
        return complex(cval)
    if is_complex and np.iscomplexobj(cval):
        raise ValueError("Cannot provide a complex-valued cval when the input is real.")
    return real("cval", cval)
