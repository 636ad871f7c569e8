"""The arrays that Dask can cut into chunks."""

import math
from collections.abc import Sequence
from typing import Any

import dask.array
import numpy as np
from numpy.typing import NDArray

from faltung._arrays import Array
from faltung._arrays.masked import masked_as_nan
from faltung._arrays.tangents import refuse_tangent
from faltung._options import LONGER_THAN_COLOUR
from faltung.dask._stack import Stack


def as_dask(array: Array, role: str) -> dask.array.Array:
    if hasattr(array, "dtype") and not isinstance(array.dtype, np.dtype):
        kind = type(array).__name__
        raise TypeError(f"the {role} is a {kind}, which Dask cannot hold; pass a Dask, NumPy or CuPy array")
    return dask.array.asarray(array)


def chunked_image(x: Array) -> dask.array.Array:
    refuse_tangent(x, "the image")
    image = as_dask(masked_as_nan(x, "image"), "image")
    if any(math.isnan(extent) for extent in image.shape):
        raise ValueError(f"the image has shape {image.shape}; call compute_chunk_sizes() on it first")
    return image


def stand_in(image: dask.array.Array, kernel: tuple[int, ...], axes: Sequence[int] | None) -> NDArray[Any]:
    """For the engine to check arguments on: an image with few more samples than the kernel covers."""
    axes = axes or range(-len(kernel), 0)
    count_of = {axis % max(image.ndim, 1): n for axis, n in zip(axes[::-1], kernel[::-1], strict=False)}
    count_of |= {axis: image.shape[axis] for axis in Stack.of(kernel, axes, image.shape).paired}
    shape = [
        min(extent, max(count_of.get(axis, 1), LONGER_THAN_COLOUR if axis >= image.ndim - 3 else 1))
        for axis, extent in enumerate(image.shape)
    ]
    return np.empty(shape, image.dtype)
