"""The images of SimpleITK and nibabel, which are found by name so that neither library is imported."""

import functools
import re
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from faltung._arrays import Array

_FROM_LPS = np.array([-1.0, -1.0, 1.0])
_MILLIMETRES = {"meter": 1e3, "micron": 1e-3}
_LABEL_ROUNDING = 1e-3


class Grid(NamedTuple):
    """As the engine's `VoxelGrid`: in the array's order of axes, in millimetres and RAS."""

    shape: tuple[int, ...]
    spacing: tuple[float, ...] = ()
    directions: tuple[list[float], ...] = ()
    origin: tuple[float, ...] = (0, 0, 0)


class Image(NamedTuple):
    #: In the order of axes that the image's own library gives its arrays.
    values: NDArray[Any]
    spatial_axes: tuple[int, ...]
    grid: Grid
    is_x_first: bool
    #: The name, layer and value of each, in a file of 3D Slicer.
    segments: frozenset[tuple[str, str, str]] = frozenset()


def rounded_labels(values: NDArray[Any], step: float) -> NDArray[Any]:
    """Labels that a file stores as scaled integers come back within half a step of their values."""
    whole: NDArray[Any] = np.rint(values)
    are_labels = np.all(np.abs(values - whole) <= min(_LABEL_ROUNDING + step / 2, 0.5 - _LABEL_ROUNDING))
    return whole if are_labels else values


def _slicer_segments(image: Any) -> frozenset[tuple[str, str, str]]:
    fields: dict[str, str] = {
        key: image.GetMetaData(key) for key in image.GetMetaDataKeys() if key.startswith("Segment")
    }
    numbers = (match[1] for key in fields if (match := re.fullmatch(r"Segment(\d+)_Name", key)))
    # Older files have a layer for each segment, and do not say so.
    return frozenset(
        (
            fields[f"Segment{number}_Name"],
            fields.get(f"Segment{number}_Layer", str(number)),
            fields.get(f"Segment{number}_LabelValue", "1"),
        )
        for number in numbers
    )


def _of_simpleitk(image: Any) -> Image:
    # A view would not keep the image alive, but the caller's argument does.
    values = sys.modules["SimpleITK"].GetArrayViewFromImage(image)
    size = image.GetDimension()
    rank = min(size, 3)
    steps, origin = np.zeros((rank, 3)), np.zeros(3)
    steps[:, :rank] = np.reshape(image.GetDirection(), (size, size))[:rank, :rank].T
    origin[:rank] = image.GetOrigin()[:rank]
    grid = Grid(
        image.GetSize()[:rank][::-1],
        image.GetSpacing()[:rank][::-1],
        tuple((steps * _FROM_LPS)[::-1].tolist()),
        tuple((origin * _FROM_LPS).tolist()),
    )
    return Image(
        values, tuple(range(size - rank, size)), grid, is_x_first=False, segments=_slicer_segments(image)
    )


def _nibabel_values(image: Any) -> NDArray[Any]:
    values: NDArray[Any] = np.asanyarray(image.dataobj)
    stored = getattr(image.dataobj, "dtype", values.dtype)
    if values.dtype.kind == "f" and stored.kind in "iu":
        return rounded_labels(values, abs(float(getattr(image.dataobj, "slope", 0))))
    return values


def _has_position(image: Any) -> bool:
    """nibabel makes up an affine for a header that has none."""
    header = image.header
    if image.affine is None:
        return False
    if not np.allclose(image.affine, header.get_base_affine()):
        return True
    if hasattr(header, "get_sform"):
        return bool(header["sform_code"] or header["qform_code"])
    return not hasattr(header, "get_slope_inter") or ("origin" in header and bool(header["origin"][:3].any()))


def _of_nibabel(image: Any) -> Image:
    values = _nibabel_values(image)
    values = values.squeeze(tuple(axis for axis in range(3, values.ndim) if values.shape[axis] == 1))
    rank = min(values.ndim, 3)
    header = image.header
    unit = _MILLIMETRES.get(header.get_xyzt_units()[0], 1) if hasattr(header, "get_xyzt_units") else 1
    if _has_position(image):
        *steps, origin = unit * image.affine[:3, [*range(rank), 3]].T
        spacing = tuple(float(np.linalg.norm(step)) for step in steps)
        grid = Grid(
            values.shape[:rank], spacing, tuple(step.tolist() for step in steps), tuple(origin.tolist())
        )
    else:
        grid = Grid(values.shape[:rank], tuple(unit * abs(float(step)) for step in header.get_zooms()[:rank]))
    return Image(values, tuple(range(rank)), grid, is_x_first=True)


_READER_OF_BASE = {("SimpleITK", "Image"): _of_simpleitk, ("nibabel", "SpatialImage"): _of_nibabel}


@functools.lru_cache(maxsize=64)
def _reader_of(given: type) -> Callable[[Any], Image] | None:
    names = ((base.__module__.partition(".")[0], base.__name__) for base in given.__mro__)
    return next((_READER_OF_BASE[name] for name in names if name in _READER_OF_BASE), None)


def is_image(given: Any) -> bool:
    given_type: type = type(given)
    return _reader_of(given_type) is not None


def image_of(given: Array) -> Image | None:
    """None for anything that is not an image of these libraries."""
    given_type: type = type(given)
    reader = _reader_of(given_type)
    return reader(given) if reader else None
