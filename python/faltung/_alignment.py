"""Lays a prediction along its reference where either is a file or an image with a geometry."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from faltung import _native
from faltung._arrays import Array
from faltung._files.labels import label_image
from faltung._images import Grid, Image, image_of
from faltung._mask_operands import PackedMask, array_of, mask_operand
from faltung._options import flag


class Aligned(NamedTuple):
    prediction: Array | PackedMask
    reference: Array | PackedMask
    #: Along the reference's spatial axes, if an image gave it.
    spacing: tuple[float, ...] = ()


class NamedAxes(NamedTuple):
    """Those that are not spatial."""

    batch: int = 0
    channel: int | None = None

    def spatial(self, rank: int) -> tuple[int, ...]:
        others = () if self.channel is None else (self.channel, self.channel + rank)
        return tuple(axis for axis in range(max(self.batch, 0), rank) if axis not in others)


def _grid(given: Any, image: Image | None, named: NamedAxes, role: str) -> Grid:
    if image is None:
        shape = given.shape if isinstance(given, PackedMask) else mask_operand(array_of(given), role).shape
        return Grid(tuple(shape[axis] for axis in named.spatial(len(shape))))
    if named.spatial(image.values.ndim) != image.spatial_axes:
        raise ValueError(
            f"the {role} is an image whose array is {image.values.shape}, with the spatial axes "
            f"{image.spatial_axes}; batch_axes and channel_axis must name all others, and only those"
        )
    return image.grid


def _reversed(image: Image) -> Image:
    """With its spatial axes in the other library's order."""
    shape, spacing, directions, origin = image.grid
    values = np.moveaxis(image.values, image.spatial_axes, image.spatial_axes[::-1])
    grid = Grid(shape[::-1], spacing[::-1], directions[::-1], origin)
    return image._replace(values=values, grid=grid, is_x_first=not image.is_x_first)


def _turned(image: Image, axes: list[int], flips: list[bool]) -> Array:
    """Axes that either image lacks have length 1."""
    spatial = image.spatial_axes
    first, count = spatial[0], len(spatial)
    values = np.flip(
        image.values, tuple(spatial[axis] for axis, flip in zip(axes, flips, strict=True) if flip)
    )
    order = [axis for axis in axes if axis >= 0] + [axis for axis in range(count) if axis not in axes]
    values = np.moveaxis(values, [spatial[axis] for axis in order], spatial)
    if sorted(axes) == list(range(count)):
        return values
    shape = [image.grid.shape[axis] if axis >= 0 else 1 for axis in axes]
    return values.reshape(*values.shape[:first], *shape, *values.shape[first + count :])


def _image(given: Any, named: NamedAxes, ignore: object) -> Image | None:
    if isinstance(given, str | os.PathLike):
        return label_image(Path(given), *named, ignore)
    return image_of(given)


def _require_same_segments(prediction: Image, reference: Image) -> None:
    predicted, actual = prediction.segments, reference.segments
    if predicted and actual and (predicted != actual or len({layer for _, layer, _ in actual}) > 1):
        raise ValueError(
            "the images are segmentations of 3D Slicer whose segments differ in their names or values, or "
            "lie in several layers, so they could pair by name or by value; run `faltung compare` on the "
            "files to pair them by name, or pass their arrays to pair them by value"
        )


def aligned(
    prediction: Any,
    reference: Any,
    ignore_geometry: bool,
    named: NamedAxes,
    ignore: object,
    distances: bool = False,
) -> Aligned:
    """An array beside an image is taken to be in the order of that image's own arrays."""
    by_index = flag("ignore_geometry", ignore_geometry)
    first, second = _image(prediction, named, ignore), _image(reference, named, ignore)
    if first is None and second is None:
        return Aligned(prediction, reference)
    if first is not None and second is not None:
        _require_same_segments(first, second)
        if first.is_x_first != second.is_x_first:
            first = _reversed(first)
    grids = _grid(prediction, first, named, "prediction"), _grid(reference, second, named, "reference")
    axes, flips, spacing = _native.align_grids(*grids, by_index, distances)
    return Aligned(
        prediction if first is None else _turned(first, axes, flips),
        reference if second is None else second.values,
        tuple(spacing),
    )


def values_of(mask: Any) -> Array | PackedMask:
    """An image's array. Anything else passes unchanged."""
    image = image_of(mask)
    return mask if image is None else image.values
