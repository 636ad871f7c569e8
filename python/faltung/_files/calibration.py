"""What a file says about its samples, and how that passes to and from the formats' one header."""

import itertools
import math
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from faltung import _native
from faltung._options import real, text

Vector = tuple[float, float, float]

_NOT_SPATIAL = "SCTR"
_GEOMETRY = ("axes", "spacing", "units", "start", "origin", "directions")


class Provenance(NamedTuple):
    """What `write` needs beyond the public fields. It holds no open file, and can be pickled."""

    format: _native.Format
    images: tuple[int, ...]
    stamp: tuple[int, int]
    dtype: str
    axes: str
    nodata: float | None
    across: Vector
    #: The header's other fields, which hold as long as the axes do.
    fields: dict[str, Any]
    #: What a file of another format would not say.
    loss: str


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """Where an image's samples lie, and what they measure. Axes are in the array's order.

    Attributes:
        axes: A letter for each axis, or none if they have no names. X, Y, Z and Q (unknown) are spatial. S is
            for the samples of a pixel, C for channel, T for time, and R for a run of separate images.
        spacing: From a sample to the next along each axis, or None where that is not known.
        units: Of `spacing` and `start`, such as "um", "deg" or "s". One string serves for all spatial axes.
            `read` gives all spatial lengths one unit, and so too all angles.
        start: The first sample's coordinate along each axis that has one, such as a stage's position.
        origin, directions: In a patient, the first voxel's centre in millimetres and RAS, and a unit vector
            for each axis, which is zero unless the axis is spatial.
        value_unit: Such as "Jy/beam".
        nodata: The number that marks a gap in the file. If you set it, it also marks those in your array,
            unless that is a masked array.
        name: Of a FITS extension or an OME series.
        shape: Of the grid that it describes, or None for any.
        source: The file that was read. An output of its format gets all else in it that is still true.
    """

    axes: str = ""
    spacing: tuple[float | None, ...] = ()
    units: tuple[str, ...] | str = ""
    start: tuple[float | None, ...] = ()
    origin: Vector | None = None
    directions: tuple[Vector, ...] = ()
    value_unit: str = ""
    nodata: float | None = None
    name: str = ""
    shape: tuple[int, ...] | None = None
    source: Path | None = field(default=None, compare=False)
    _provenance: Provenance | None = field(default=None, compare=False, repr=False)

    @property
    def spatial_axes(self) -> tuple[int, ...]:
        """Those that are not colour, channel, time or a run of images, as `axes` for a filter."""
        letters = self.axes or "Q" * len(self.shape or self.spacing)
        return tuple(axis for axis, letter in enumerate(letters) if letter not in _NOT_SPATIAL)


def stamp_of(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def path_of(given: object) -> Path:
    if not isinstance(given, str | os.PathLike):
        raise TypeError(f"the path is of type {type(given).__name__}; expected a string or a Path")
    return Path(given)


def _vector(name: str, values: Any) -> Vector:
    if np.shape(values) != (3,) or not np.isfinite(values).all():
        raise ValueError(f"{name} has {values!r}; expected three finite numbers")
    return float(values[0]), float(values[1]), float(values[2])


def _in_unit(scale: _native.AxisScale, unit: str) -> _native.AxisScale:
    """As it is, if the unit measures something else."""
    factor = _native.unit_factor(scale.unit, unit)
    if factor is None:
        return scale
    return _native.AxisScale(scale.step * factor, unit, None if scale.start is None else scale.start * factor)


def _scales_of(header: _native.Header) -> list[_native.AxisScale]:
    """A file may have nanometres along x and micrometres along z, but an option `spacing` takes one unit."""
    scales = header.scales or [_native.AxisScale(0, "", None)] * len(header.shape)
    for slower, faster in itertools.combinations(header.spatial_axes(), 2):
        scales[slower] = _in_unit(scales[slower], scales[faster].unit)
    return scales


def calibration_of(header: _native.Header) -> Calibration:
    scales = _scales_of(header)
    pose, nodata = header.pose, header.nodata
    return Calibration(
        axes=header.axes,
        spacing=tuple(scale.step or None for scale in scales),
        units=tuple(scale.unit for scale in scales),
        start=tuple(scale.start for scale in scales),
        origin=_vector("origin", pose.origin) if pose else None,
        directions=tuple(_vector("directions", each) for each in pose.directions) if pose else (),
        value_unit=header.value_unit,
        nodata=None if nodata is None or math.isnan(nodata) else nodata,
        name=header.name,
        shape=tuple(header.shape),
    )


def calibration_as_read(
    header: _native.Header, path: Path, format_: _native.Format, images: list[int], stamp: tuple[int, int]
) -> Calibration:
    fields = {name: getattr(header, name) for name in ("alpha", "is_vector", "vector_frame", "is_print_size")}
    across = _vector("directions", header.pose.across) if header.pose else (0, 0, 0)
    loss = header.meaning_lost_in(_native.Format.fits)
    calibration = calibration_of(header)
    provenance = Provenance(
        format_, tuple(images), stamp, header.dtype, header.axes, calibration.nodata, across, fields, loss
    )
    return replace(calibration, source=path.absolute(), _provenance=provenance)


def changed_field(calibration: Calibration, original: _native.Header) -> str | None:
    """The first one that differs, of those that a format's own metadata may also state."""
    given, own = calibration_of(header_of(calibration, tuple(original.shape))), calibration_of(original)
    return next((name for name in (*_GEOMETRY, "name") if getattr(given, name) != getattr(own, name)), None)


def _for_each_axis(name: str, given: Any, shape: tuple[int, ...], missing: Any) -> list[Any]:
    if isinstance(given, str) or not np.iterable(given):
        raise TypeError(f"{name} is {given!r}; expected a tuple with an entry for each axis")
    entries = list(given)
    if entries and len(entries) != len(shape):
        raise ValueError(f"{name} is {given!r}, but the array is {shape}; expected an entry for each axis")
    return entries or [missing] * len(shape)


def _scale(step: Any, unit: Any, start: Any) -> _native.AxisScale:
    if step is not None and not 0 < real("spacing", step) < math.inf:
        raise ValueError(f"spacing has {step}; expected a positive number, or None")
    if start is not None and not math.isfinite(real("start", start)):
        raise ValueError(f"start has {start}; expected a finite number, or None")
    return _native.AxisScale(float(step or 0), text("a unit", unit), None if start is None else float(start))


def _checked_axes(axes: str, shape: tuple[int, ...]) -> str:
    _for_each_axis("axes", list(text("axes", axes)), shape, None)
    if set(axes) - set("XYZQ" + _NOT_SPATIAL) or any(axes.count(letter) > 1 for letter in "XYZSCT"):
        raise ValueError(f"axes is {axes!r}; expected X, Y, Z, S, C and T at most once each, and Q or R")
    return axes


def _pose(calibration: Calibration, shape: tuple[int, ...], spatial: list[int]) -> _native.Pose:
    known = calibration._provenance
    rows = _for_each_axis("directions", calibration.directions, shape, (0, 0, 0))
    directions = [_vector("directions", row) for row in rows]
    lengths = [float(axis in spatial) for axis in range(len(shape))]
    if known is None and not np.allclose([math.hypot(*row) for row in directions], lengths, atol=1e-4):
        raise ValueError("directions must have length 1 for each spatial axis, and 0 for the others")
    origin = _vector("origin", calibration.origin)
    return _native.Pose(origin, directions, known.across if known else (0, 0, 0))


def header_of(calibration: Calibration, shape: tuple[int, ...]) -> _native.Header:
    """Of a grid of this shape. It has nothing that only one format knows."""
    header = _native.Header()
    header.shape = list(shape)
    known = calibration._provenance
    if known and known.axes == calibration.axes:
        _for_each_axis("axes", list(known.axes), shape, None)
        header.axes = known.axes
        for name, value in known.fields.items():
            setattr(header, name, value)
    else:
        header.axes = _checked_axes(calibration.axes, shape)
    spatial = header.spatial_axes()
    units = calibration.units
    if isinstance(units, str):
        units = tuple(units if axis in spatial else "" for axis in range(len(shape)))
    scales = list(
        map(
            _scale,
            _for_each_axis("spacing", calibration.spacing, shape, None),
            _for_each_axis("units", units, shape, ""),
            _for_each_axis("start", calibration.start, shape, None),
        )
    )
    if any(scale.step or scale.unit or scale.start is not None for scale in scales):
        header.scales = scales
    if calibration.origin is not None or len(calibration.directions) > 0:
        header.pose = _pose(calibration, shape, spatial)
    header.name = text("name", calibration.name)
    header.value_unit = text("value_unit", calibration.value_unit)
    return header
