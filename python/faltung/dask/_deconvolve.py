"""The task graph: sum each image, find the iterations on a part of one, and restore overlapping windows."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import dask.array
import numpy as np
from dask.base import tokenize
from dask.delayed import Delayed, delayed
from dask.highlevelgraph import HighLevelGraph
from numpy.typing import NDArray

from faltung._arrays import Array, dtype_name, operand
from faltung._arrays.masked import masked_as_nan
from faltung._deconvolve import Reports, Spacing, checked_problem, native_plan, reports_of
from faltung._options import DeconvolutionOptions, Integers
from faltung.dask import _survey
from faltung.dask._halo import overlapping
from faltung.dask._input import chunked_image, stand_in
from faltung.dask._passes import computed_again
from faltung.dask._pieces import Index
from faltung.dask._stack import Stack
from faltung.dask._survey import Layout
from faltung.dask._windows import (
    MOST_FOUND_ITERATIONS,
    WindowJob,
    halo_after,
    piece_of_window,
    restore_window,
)
from faltung.kernels import Kernel


def deconvolve(
    x: Array,
    psf: Array | Kernel,
    *,
    iterations: Integers | None = None,
    background: float = 0,
    tv: float = 0,
    axes: Integers | None = None,
    spacing: Spacing | None = None,
    psf_spacing: Spacing | None = None,
    dtype: Any = None,
    device: str = "auto",
    memory_limit: int | None = None,
    return_reports: bool = False,
) -> Any:
    """`faltung.deconvolve` of the Dask array `x`, whose chunks are NumPy, masked or CuPy arrays.

    Nothing is computed yet. The result has the chunks of `x`, and the axes that a stack of PSFs adds have one
    chunk each. `psf` is in memory. All chunks that share a PSF get one number of iterations. `x` is computed
    twice, or three times if that number is to be found, so that it never has to fit in memory.
    `device` and `memory_limit` apply to each task. With `return_reports`, the result comes in a pair with a
    `Delayed` of the reports; compute both in one call.
    """
    given = dict(locals())
    image = chunked_image(x)
    problem = _Problem.of(image, *checked_problem(image.shape, dtype_name(image.dtype, "image"), given))
    token = tokenize(image, problem.psf, problem.options)
    meta = np.empty_like(
        masked_as_nan(dask.array.utils.meta_from_array(image), "image"), problem.options.dtype
    )
    chunks = problem.stack.chunks(image.chunks)
    reports = delayed(partial(tuple, problem.reports), name=f"faltung-reports-{token}", pure=True)()
    if image.size == 0 or not problem.reports:
        result = dask.array.from_array(np.empty_like(meta, shape=tuple(map(sum, chunks))), chunks)
    else:
        totals, parts = _totals(token, image, problem)
        if not problem.options.iterations:
            reports = _trials(token, image, problem, totals, parts)
        result = _restored(token, image, problem, totals, reports, meta).rechunk(chunks)
    return (result, reports) if return_reports else result


@dataclass(frozen=True)
class _Problem:
    psf: NDArray[Any]
    options: DeconvolutionOptions
    layout: Layout
    stack: Stack
    halo: Index
    #: As far as they are known before any sample is read.
    reports: Reports

    @staticmethod
    def of(image: dask.array.Array, psf: NDArray[Any], options: DeconvolutionOptions) -> "_Problem":
        """Has the engine check the arguments now."""
        small = operand(stand_in(image, psf.shape, options.axes), "image")
        plan = native_plan(small.view, "cpu", psf, options._replace(device="cpu", memory_limit=0))
        axes = options.axes or tuple(range(-psf.ndim, 0))
        counts = zip(reports_of(plan.reports()), itertools.cycle(options.iterations or [0]))
        return _Problem(
            psf,
            options._replace(axes=axes),
            Layout(image.chunks, tuple(sorted(axis % image.ndim for axis in axes))),
            Stack.of(psf.shape, axes, image.shape),
            tuple(plan.halo()),
            tuple(replace(report, iterations=count) for report, count in counts),
        )

    @property
    def stack_shape(self) -> Index:
        return self.psf.shape[: -len(self.layout.axes)]

    def cores(self) -> Layout:
        """The chunks that tasks restore. Those narrower than the halo, which would be mostly waste, merge."""
        chunks = (_merged(sizes, halo) for sizes, halo in zip(self.layout.chunks, self.halo, strict=True))
        return Layout(tuple(chunks), self.layout.axes)


def _merged(sizes: Index, least: int) -> Index:
    merged: list[int] = []
    for size in filter(None, sizes):
        if merged and merged[-1] < least:
            merged[-1] += size
        else:
            merged.append(size)
    return tuple(merged)


def _as_delayed(name: str, tasks: dict[Any, Any], dependencies: Sequence[Any]) -> Delayed:
    """The task `name` among `tasks`."""
    return Delayed(name, HighLevelGraph.from_collections(name, tasks, dependencies=dependencies))


def _totals(token: str, image: dask.array.Array, problem: _Problem) -> tuple[Delayed, list[Any]]:
    """Those of each item, and the keys of each chunk's share."""
    name = f"faltung-totals-{token}"
    of_chunk = partial(_survey.totals_of, problem.layout.axes, problem.options.background)
    tasks: dict[Any, Any] = {
        (name, *index): (of_chunk, (image.name, *index)) for index, _ in problem.layout.blocks()
    }
    parts = list(tasks)
    tasks[name] = (partial(_survey.summed, problem.layout), parts)
    return _as_delayed(name, tasks, [image]), parts


def _trials(
    token: str, image: dask.array.Array, problem: _Problem, totals: Delayed, parts: list[Any]
) -> Delayed:
    """The reports, with each PSF's number of iterations."""
    layout, stack_shape = problem.layout, problem.stack_shape
    cores = problem.cores().chunks
    samples = math.prod(max(cores[axis]) + 2 * problem.halo[axis] for axis in layout.axes)
    choose = partial(
        _survey.sites_of, layout, stack_shape, _survey.shape_of_a_trial(layout, problem.halo, samples)
    )
    name = f"faltung-sites-{token}"
    sites = _as_delayed(name, {name: (choose, totals.key, parts)}, [totals])

    image, name = computed_again(image, [sites]), f"faltung-trial-{token}"
    psfs = problem.psf.reshape(-1, *problem.psf.shape[len(stack_shape) :])
    numbers = np.arange(len(psfs)).reshape(stack_shape)
    tasks: dict[Any, Any] = {}
    served: list[list[Any]] = [[] for _ in psfs]
    for index, place in layout.blocks():
        key = (f"faltung-site-{token}", *index)
        tasks[key] = (partial(_survey.parts_of_sites, place), sites.key, (image.name, *index))
        for number in np.ravel(problem.stack.part(numbers, place)):
            served[number].append(key)
    for number, keys in enumerate(served):
        tasks[name, number] = (partial(_survey.trial, number, psfs[number], problem.options), sites.key, keys)
    tasks[name] = (_survey.gathered, [(name, number) for number in range(len(psfs))])
    return _as_delayed(name, tasks, [image, sites])


def _restored(
    token: str, image: dask.array.Array, problem: _Problem, totals: Delayed, reports: Delayed, meta: Array
) -> dask.array.Array:
    """The halo depends on the iterations, so each chunk that the widest would reach cuts its piece later."""
    image, cores = computed_again(image, [totals, reports]), problem.cores()
    name, job_name = f"faltung-deconvolve-{token}", f"faltung-psf-{token}"
    numbers = np.arange(len(problem.reports)).reshape(problem.stack_shape)
    widest = halo_after(max(problem.options.iterations, default=MOST_FOUND_ITERATIONS), problem.halo)
    grid = [overlapping(*axis) for axis in zip(image.chunks, cores.chunks, widest, strict=True)]
    places = dict(problem.layout.blocks())
    tasks: dict[Any, Any] = {}
    for index, core in cores.blocks():
        job_key = (job_name, 0, *(index[axis] for axis in problem.stack.paired))
        if job_key not in tasks:
            job = WindowJob(problem.stack.part(problem.psf, core), problem.options, image.shape, problem.halo)
            own = np.ravel(problem.stack.part(numbers, core)).tolist()
            tasks[job_key] = (partial(job.with_iterations, own), reports.key)
        keys = []
        for chunk in itertools.product(*(axis[i] for axis, i in zip(grid, index, strict=True))):
            keys.append((f"faltung-halo-{token}", *index, *chunk))
            tasks[keys[-1]] = (partial(piece_of_window, core, places[chunk]), job_key, (image.name, *chunk))
        restore = partial(restore_window, core, cores.items(core))
        tasks[name, *(0 for _ in problem.stack.added), *index] = (restore, job_key, totals.key, keys)
    graph = HighLevelGraph.from_collections(name, tasks, dependencies=[image, totals, reports])
    return dask.array.Array(graph, name, problem.stack.chunks(cores.chunks), meta=meta)
