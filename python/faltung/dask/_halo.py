"""Along one axis, the pieces of the input's chunks that each output chunk needs.

An output chunk is the "valid" convolution of a window of the extended image. That window may span any number
of chunks, and beyond the image's ends it may fold over them many times.
"""

import bisect
import itertools
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from faltung._native import source_indices
from faltung._options import Boundary

#: A run of a chunk's samples, or a list of them.
Selection: TypeAlias = range | tuple[int, ...]


class Piece(NamedTuple):
    chunk: int
    selection: Selection
    #: Where it starts in the window.
    offset: int


class Window(NamedTuple):
    """What the pieces leave uncovered holds the fill value."""

    length: int
    pieces: tuple[Piece, ...]


def windows(
    chunks: tuple[int, ...], taps: int, margins: tuple[int, int], centre: int, boundary: Boundary
) -> list[Window]:
    """One for each output chunk. Those are the input's, with the outermost grown or cut to fit `margins`."""
    edges = [0, *itertools.accumulate(chunks)]
    before, after = margins
    outputs = edges[-1] + before + after - (taps - 1)
    # An output belongs to the chunk under the kernel's centre, so that chunks are mostly used whole.
    lead = before - centre
    inner = (edge + lead for edge in edges if 0 < edge < edges[-1])
    cuts = sorted({0, outputs, *(cut for cut in inner if 0 < cut < outputs)})
    return [
        _window(edges, start - before, stop - before + taps - 1, boundary)
        for start, stop in itertools.pairwise(cuts)
    ]


def overlapping(chunks: tuple[int, ...], cores: tuple[int, ...], halo: int) -> list[list[int]]:
    """For each of the `cores`, the chunks that hold it and `halo` samples on either side."""
    edges = [0, *itertools.accumulate(chunks)]
    return [
        [piece.chunk for piece in _inside(edges, max(start - halo, 0), min(stop + halo, edges[-1]), 0)]
        for start, stop in itertools.pairwise(itertools.accumulate(cores, initial=0))
    ]


def _window(edges: list[int], start: int, stop: int, boundary: Boundary) -> Window:
    extent = edges[-1]
    pieces = list(_inside(edges, max(start, 0), min(stop, extent), origin=start))
    if boundary != "constant":
        pieces += _outside(edges, start, min(stop, 0), boundary, origin=start)
        pieces += _outside(edges, max(start, extent), stop, boundary, origin=start)
    return Window(stop - start, tuple(pieces))


def _chunk_of(edges: list[int], sample: int) -> int:
    return bisect.bisect_right(edges, sample) - 1


def _inside(edges: list[int], start: int, stop: int, origin: int) -> Iterator[Piece]:
    while start < stop:
        chunk = _chunk_of(edges, start)
        end = min(stop, edges[chunk + 1])
        yield Piece(chunk, range(start - edges[chunk], end - edges[chunk]), start - origin)
        start = end


def _outside(edges: list[int], start: int, stop: int, boundary: Boundary, origin: int) -> Iterator[Piece]:
    samples = source_indices(start, stop, edges[-1], boundary).tolist()
    for chunk, group in itertools.groupby(samples, lambda sample: _chunk_of(edges, sample)):
        selection = tuple(sample - edges[chunk] for sample in group)
        yield Piece(chunk, selection, start - origin)
        start += len(selection)
