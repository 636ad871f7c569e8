"""Samples without a value, which Python holds as NaN or under a mask, and a file as NaN or as a number."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faltung import _native
from faltung._arrays.masked import with_nan
from faltung._convert import convert

Mask = NDArray[np.bool_]

_GREATEST_EXACT_INTEGER = 2**53  # In float64.


def view_of(array: NDArray[Any]) -> _native.View:
    return _native.View.of_buffer(array, array.dtype.name)


def _without_alpha(places: Mask, header: _native.Header) -> Mask:
    if header.alpha != _native.Alpha.none and "S" in header.axes:
        np.moveaxis(places, header.axes.index("S"), 0)[-1] = False
    return places


def marked_gaps(numbers: NDArray[Any], header: _native.Header) -> Mask | None:
    """Where a dense array has the header's no-data value. None if there is no such value, or it is NaN."""
    if header.nodata is None or math.isnan(header.nodata):
        return None
    gaps = np.zeros(numbers.shape, bool)
    _native.find_gaps(view_of(numbers), header.nodata, view_of(gaps))
    return _without_alpha(gaps, header)


def _mark_for(dtype: str, nodata: float | None) -> tuple[int, bool]:
    """The no-data value if it fits, and else an end of the range; and whether it did fit."""
    limits = np.iinfo(dtype)
    if nodata is not None and nodata.is_integer() and limits.min <= nodata <= float(limits.max):
        return min(int(nodata), limits.max), True
    return limits.min or limits.max, False


def _with_marks(
    numbers: NDArray[Any], gaps: Mask | None, header: _native.Header, were_rounded: bool, path: Path
) -> NDArray[Any]:
    """For integers in a format that records a no-data value."""
    mark, fits = _mark_for(numbers.dtype.name, header.nodata)
    if gaps is None and not fits:
        header.nodata = None
        return numbers
    header.nodata = float(mark)
    mistaken = _without_alpha(numbers == mark, header)
    if gaps is None:
        # A mask of 0 and 1 has no gaps, even if its image marked them with 0.
        header.nodata = None if mistaken.any() else header.nodata
        return numbers
    mistaken &= ~gaps
    if not were_rounded and mistaken.any():
        raise ValueError(
            f"{path}: {mark} would mark the gaps, but valid samples have it too; give the calibration "
            "another nodata, or write floats"
        )
    numbers = numbers.copy()
    numbers[mistaken] = mark - 1 if mark > 0 else mark + 1
    numbers[gaps] = mark
    return numbers


def _fit_float64(integers: NDArray[Any]) -> bool:
    return max(-int(integers.min(initial=0)), int(integers.max(initial=0))) <= _GREATEST_EXACT_INTEGER


def numbers_to_store(
    values: NDArray[Any], mask: Mask | None, dtype: str | None, header: _native.Header, path: Path
) -> NDArray[Any]:
    """Also gives the header their type, and the no-data value that they have in place of its own."""
    format_ = _native.format_of_output(path)
    header.dtype = dtype or values.dtype.name
    gaps = mask
    if np.dtype(header.dtype).kind in "biu":
        is_float = values.dtype.kind in "fc"
        if is_float and (holes := np.isnan(values)).any():
            gaps = holes if gaps is None else gaps | holes
        numbers = values if header.dtype == values.dtype.name else convert(values, dtype, device="cpu")
        if _native.holds_nodata(format_, header.dtype):
            return _with_marks(numbers, gaps, header, is_float, path)
        header.nodata = None
        if gaps is None:
            return numbers
        if dtype or format_ == _native.Format.png or not _fit_float64(values[~gaps]):
            raise ValueError(
                f"{path}: cannot mark gaps among {header.dtype}; fill them, or write .tif or .fits"
            )
    floats: NDArray[Any] = with_nan(values, gaps, "array")
    floats = floats if dtype in (None, floats.dtype.name) else convert(floats, dtype, device="cpu")
    header.dtype = floats.dtype.name
    header.nodata = None if header.nodata is None else math.nan
    return floats
