"""The tasks that restore one chunk, the core, from a window with a halo around it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faltung._arrays import Array, operand
from faltung._deconvolve import Job, Reports, restore_once
from faltung._options import DeconvolutionOptions
from faltung.dask._pieces import Index, joined, part_within

#: `most_iterations` in src/ops/deconvolve/stopping.hpp.
MOST_FOUND_ITERATIONS = 500
_ITERATIONS_OF_A_HALO = 36


def halo_after(iterations: int, halo: Index) -> Index:
    """The effect of a window's edge spreads with the root of the number of iterations."""
    growth = math.sqrt(max(iterations / _ITERATIONS_OF_A_HALO, 1))
    return tuple(math.ceil(growth * width) for width in halo)


@dataclass(frozen=True)
class WindowJob:
    """What the chunks with the same PSFs share."""

    psf: NDArray[Any]
    options: DeconvolutionOptions
    image_shape: Index
    halo: Index

    def with_iterations(self, psfs: list[int], reports: Reports) -> "WindowJob":
        counts = tuple(reports[psf].iterations for psf in psfs)
        most = max(counts) if self.options.iterations else min(max(counts), MOST_FOUND_ITERATIONS)
        return replace(
            self, options=self.options._replace(iterations=counts), halo=halo_after(most, self.halo)
        )

    def window(self, core: Sequence[slice]) -> tuple[Index, Index]:
        """Its start and its shape."""
        start = np.maximum(np.subtract([span.start for span in core], self.halo), 0)
        stop = np.minimum(np.add([span.stop for span in core], self.halo), self.image_shape)
        return tuple(start.tolist()), tuple((stop - start).tolist())


def piece_of_window(
    core: Sequence[slice], place: Sequence[slice], job: WindowJob, chunk: Array
) -> tuple[Index, Array] | None:
    return part_within(*job.window(core), place, chunk)


def restore_window(
    core: Sequence[slice],
    items: tuple[slice, ...],
    job: WindowJob,
    totals: NDArray[np.float64],
    parts: list[tuple[Index, Array] | None],
) -> Array:
    start, shape = job.window(core)
    offsets, pieces = zip(*filter(None, parts), strict=True)
    window = operand(joined(shape, offsets, pieces), "image")
    result, _ = restore_once(window, job.psf, job.options, Job(totals=totals[items].reshape(-1, 4).tolist()))
    # A stack may lengthen a batch axis, which has no halo.
    kept = (
        slice(span.start - first, span.stop - first) if halo else slice(None)
        for span, first, halo in zip(core, start, job.halo, strict=True)
    )
    return result[..., *kept].copy()
