"""Cutting a window's pieces out of the chunks, and joining them again."""

import itertools
import math
from collections.abc import Sequence
from functools import partial
from typing import Any, TypeAlias

import dask.array
import numpy as np

from faltung._arithmetic import along
from faltung._arrays import Array
from faltung._arrays.masked import masked_as_nan
from faltung.dask._halo import Selection, Window

Index: TypeAlias = tuple[int, ...]


def add_pieces(
    tasks: dict[Any, Any], prefix: tuple[Any, ...], image: dask.array.Array, window: Sequence[Window]
) -> tuple[list[Any], list[Index]]:
    """The keys of the window's pieces, and where each starts in it.

    Halos are tasks of their own, so that only they travel between workers or outlive their chunk.
    """
    keys, offsets = [], []
    for number, pieces in enumerate(itertools.product(*(axis.pieces for axis in window))):
        chunk, selections, offset = zip(*pieces, strict=True)
        key = (image.name, *chunk)
        if selections != tuple(range(sizes[i]) for sizes, i in zip(image.chunks, chunk, strict=True)):
            key, whole = (*prefix, number), key
            tasks[key] = (partial(_cut, selections), whole)
        keys.append(key)
        offsets.append(offset)
    return keys, offsets


def _cut(selections: tuple[Selection, ...], chunk: Array) -> Array:
    """A copy, since a view would keep the whole chunk in memory."""
    piece = chunk[tuple(slice(s.start, s.stop) if isinstance(s, range) else slice(None) for s in selections)]
    for axis, selection in enumerate(selections):
        if isinstance(selection, tuple):
            piece = piece[along(axis, list(selection))]
    return piece.copy()


def joined(
    shape: Index, offsets: Sequence[Index], pieces: Sequence[Array], fill: float = 0, filled_type: Any = bool
) -> Array:
    """A dense window, with NaN for masked samples and `fill`, which `filled_type` holds, in the rest."""
    pieces = [masked_as_nan(piece, "image") for piece in pieces]
    dtype = np.result_type(*{piece.dtype for piece in pieces})
    if sum(piece.size for piece in pieces) == math.prod(shape):
        window = np.empty_like(pieces[0], dtype, shape=shape, order="C")
    else:
        window = np.full_like(pieces[0], fill, np.promote_types(dtype, filled_type), shape=shape, order="C")
    for offset, piece in zip(offsets, pieces, strict=True):
        window[box(offset, piece.shape)] = piece
    return window


def box(start: Sequence[int], shape: Sequence[int]) -> tuple[slice, ...]:
    return tuple(slice(at, at + n) for at, n in zip(start, shape, strict=True))


def part_within(
    start: Index, shape: Index, place: Sequence[slice], chunk: Array
) -> tuple[Index, Array] | None:
    """What a chunk at `place` holds of a box, if anything, and where that starts in the box."""
    first, end = np.array([(span.start, span.stop) for span in place]).T
    low, high = np.maximum(first, start), np.minimum(end, np.add(start, shape))
    if (low >= high).any():
        return None
    piece = chunk[tuple(map(slice, low - first, high - first))]
    return tuple((low - start).tolist()), chunk if piece.shape == chunk.shape else piece.copy()
