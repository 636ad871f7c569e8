"""What the chunks of a deconvolution must agree on: each image's totals, and each PSF's iterations."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from faltung._arrays import Array, host_values, operand
from faltung._arrays.masked import masked_as_nan
from faltung._deconvolve import DeconvolutionReport, Job, Reports, find_iterations_once, warn_of_cap
from faltung._options import DeconvolutionOptions
from faltung.dask._pieces import Index, joined, part_within

#: An image of up to so many samples is tried whole, however small its chunks are.
_SAMPLES_OF_A_TRIAL = 1 << 22
_COUNT, _LIGHT = 0, 1


@dataclass(frozen=True)
class Layout:
    """How an image is cut into chunks."""

    chunks: tuple[Index, ...]
    #: Those that the PSF spans, in ascending order.
    axes: Index

    @property
    def shape(self) -> Index:
        return tuple(map(sum, self.chunks))

    @property
    def batch(self) -> Index:
        """The image's shape with one sample for each item."""
        return tuple(1 if axis in self.axes else extent for axis, extent in enumerate(self.shape))

    def blocks(self) -> list[tuple[Index, tuple[slice, ...]]]:
        """The index of each chunk that is not empty, and its place in the image."""
        spans = []
        for sizes in self.chunks:
            edges = itertools.pairwise(itertools.accumulate(sizes, initial=0))
            spans.append([(i, slice(start, stop)) for i, (start, stop) in enumerate(edges) if start < stop])
        return [
            (tuple(i for i, _ in block), tuple(span for _, span in block))
            for block in itertools.product(*spans)
        ]

    def items(self, place: Sequence[slice]) -> tuple[slice, ...]:
        """Where the items of that part of the image lie in an array of the batch's shape."""
        return tuple(slice(0, 1) if axis in self.axes else span for axis, span in enumerate(place))


class Site(NamedTuple):
    """The part of one item on which a PSF's number of iterations is found."""

    start: Index
    shape: Index
    totals: list[float]


def totals_of(axes: Index, background: float, chunk: Array) -> NDArray[np.float64]:
    """The fields of `SampleTotals` in faltung/deconvolve.hpp, along a new last axis."""
    samples = masked_as_nan(chunk, "image").astype(np.float64)
    is_finite = np.isfinite(samples)

    def total(terms: Array) -> NDArray[Any]:
        return host_values(np.where(is_finite, terms, 0).sum(axes, keepdims=True), "image")

    count, light = total(is_finite), total(np.maximum(samples - background, 0))
    return np.stack([count, light, total(samples < 0), total(np.maximum(-samples, 0))], axis=-1)


def summed(layout: Layout, parts: Sequence[NDArray[np.float64]]) -> NDArray[np.float64]:
    totals = np.zeros((*layout.batch, 4))
    for (_, place), part in zip(layout.blocks(), parts, strict=True):
        totals[layout.items(place)] += part
    return totals


def shape_of_a_trial(layout: Layout, halo: Sequence[int], samples_of_a_window: int) -> Index:
    """No more samples than a task holds anyway. The axis that is longest beside the PSF gives way."""
    shape = [extent if axis in layout.axes else 1 for axis, extent in enumerate(layout.shape)]
    while math.prod(shape) > max(samples_of_a_window, _SAMPLES_OF_A_TRIAL):
        longest = max(layout.axes, key=lambda axis: (shape[axis] - 1) / (halo[axis] + 1))
        shape[longest] = shape[longest] * 7 // 8
    return tuple(shape)


def items_of_psfs(layout: Layout, stack: Index) -> NDArray[np.int64]:
    """A row for each PSF, with the flat indices of the items that it serves."""
    batch = [extent for axis, extent in enumerate(layout.shape) if axis not in layout.axes]
    numbers = (np.arange(math.prod(shape)).reshape(shape) for shape in (batch, stack))
    items, psfs = np.broadcast_arrays(*numbers)
    return items.ravel()[np.argsort(psfs.ravel(), kind="stable")].reshape(math.prod(stack), -1)


def sites_of(
    layout: Layout,
    stack: Index,
    shape: Index,
    totals: NDArray[np.float64],
    parts: Sequence[NDArray[np.float64]],
) -> list[Site]:
    """For each PSF, the surroundings of the typical chunk in its item of median light."""
    places = np.array([[(span.start, span.stop) for span in place] for _, place in layout.blocks()])
    is_batch = np.isin(range(len(shape)), layout.axes, invert=True)
    light = _mean_light(totals).ravel()
    sites = []
    for served in items_of_psfs(layout, stack):
        lit = served[light[served] > 0] if light[served].any() else served
        item = np.array(
            np.unravel_index(lit[np.argsort(light[lit], kind="stable")[len(lit) // 2]], layout.batch)
        )
        within = np.where(is_batch, item - places[..., 0], 0)
        own = np.flatnonzero(((within >= 0) & (within < np.diff(places)[..., 0])).all(axis=1))
        typical = own[_typical(np.array([parts[int(block)][*within[block]] for block in own]))]
        around = np.clip((places[typical].sum(axis=1) - shape) // 2, 0, np.subtract(layout.shape, shape))
        sites.append(Site(tuple(np.where(is_batch, item, around).tolist()), shape, totals[*item].tolist()))
    return sites


def _mean_light(totals: NDArray[np.float64]) -> NDArray[np.float64]:
    return totals[..., _LIGHT] / np.maximum(totals[..., _COUNT], 1)


def _typical(chunks: NDArray[np.float64]) -> int:
    """Half of the light lies in chunks that are brighter, and errors lie where the light does."""
    order = np.argsort(_mean_light(chunks), kind="stable")
    light = np.cumsum(chunks[order, _LIGHT])
    return int(order[np.searchsorted(light, light[-1] / 2)])


def parts_of_sites(place: Sequence[slice], sites: list[Site], chunk: Array) -> dict[int, tuple[Index, Array]]:
    """What the chunk holds of each PSF's site, and where that starts in the site."""
    parts = (part_within(site.start, site.shape, place, chunk) for site in sites)
    return {number: part for number, part in enumerate(parts) if part}


def trial(
    number: int,
    psf: NDArray[Any],
    options: DeconvolutionOptions,
    sites: list[Site],
    parts: Sequence[dict[int, tuple[Index, Array]]],
) -> DeconvolutionReport:
    offsets, pieces = zip(*(part[number] for part in parts if number in part), strict=True)
    image = operand(joined(sites[number].shape, offsets, pieces), "image")
    return find_iterations_once(image, psf, options, Job(totals=[sites[number].totals]))[0]


def gathered(reports: Sequence[DeconvolutionReport]) -> Reports:
    warn_of_cap(tuple(reports))
    return tuple(reports)
