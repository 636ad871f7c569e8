"""A file as an operand of `compare`."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faltung import _native
from faltung._files.gaps import marked_gaps
from faltung._files.messages import with_keywords
from faltung._files.reading import numbers_of
from faltung._images import Grid, Image, rounded_labels


def _grey(pixels: NDArray[Any], axis: int, path: Path) -> NDArray[Any]:
    """A grey picture may be saved in colour, with an alpha channel that says nothing."""
    planes = np.moveaxis(pixels, axis, 0)
    colours, alpha = (planes[:-1], planes[-1:]) if len(planes) in (2, 4) else (planes, planes[:0])
    if np.any(colours != colours[0]) or np.any(alpha != alpha.flat[:1]):
        raise ValueError(f"{path}: has colour or transparency; save labels as grey values or with a palette")
    grey: NDArray[Any] = colours[0]
    return grey


def _labels(path: Path, ignore: object) -> tuple[NDArray[Any], _native.Header]:
    path.stat()
    reader = _native.Reader(path, True)
    if len(images := reader.default_images()) > 1:
        raise ValueError(
            f"{path}: holds the images {reader.list_images(images)}; compare each as faltung.read gives it, "
            "or run `faltung compare` on the files"
        )
    values, header = numbers_of(reader), reader.header()
    if header.nodata not in (0, ignore) and (gaps := marked_gaps(values, header)) is not None and gaps.any():
        raise ValueError(
            f"{path}: has gaps, marked as {header.nodata:.17g}; give ignore={header.nodata:.17g} to leave "
            "out those of the reference"
        )
    return rounded_labels(values, header.value_step) if header.value_step else values, header


def label_image(path: Path, batch_axes: int, channel_axis: int | None, ignore: object) -> Image:
    """Its array is that of `read`, less a grey picture's colours and any axes of length 1 beside space."""
    with with_keywords():
        values, header = _labels(path, ignore)
    rank = values.ndim
    others = (channel_axis, None if channel_axis is None else channel_axis + rank)
    named = [axis for axis in range(rank) if axis < batch_axes or axis in others]
    if header.pose and (misused := set(named).intersection(header.spatial_axes())):
        raise ValueError(
            f"{path}: its axis {min(misused)} runs through the patient, and holds no channels and no batch"
        )
    letters = list((header.axes or "Q" * rank).replace("S", "C" if header.is_vector else "S"))
    for axis in named:
        letters[axis] = "C"
    header.axes = "".join(letters)
    # A stage's position is no place in a patient, and tools that write masks seldom pass it on.
    header.scales = [_native.AxisScale(scale.step, scale.unit, None) for scale in header.scales]
    spatial, shape, spacing, directions, origin = header.grid()
    if "S" in letters:
        values = np.expand_dims(_grey(values, letters.index("S"), path), letters.index("S"))
    layers = [axis for axis in range(rank) if axis not in spatial]
    segments = header.segments(math.prod(values.shape[axis] for axis in layers))
    # Without those before it, the caller's channel axis would be another.
    spare = [
        axis for axis in layers if values.shape[axis] == 1 and axis not in named and channel_axis is None
    ]
    kept = [axis for axis in range(rank) if axis not in spare]
    return Image(
        values.squeeze(tuple(spare)),
        tuple(kept.index(axis) for axis in spatial),
        Grid(tuple(shape), tuple(spacing), tuple(directions), tuple(origin)),
        is_x_first=False,
        segments=frozenset((name, str(layer), str(value)) for name, layer, value in segments),
    )
