"""The task graph: cut halos from the chunks, join them to windows, and convolve each window."""

import itertools
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import dask.array
import numpy as np
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph
from numpy.typing import NDArray

import faltung
from faltung import _native
from faltung._arrays import Array, needs_float64
from faltung._arrays.masked import masked_as_nan
from faltung._options import Boundary, Integers, Mode, NanPolicy, integers, outside, real
from faltung._taps import copied_taps
from faltung.dask._halo import Window, windows
from faltung.dask._input import chunked_image, stand_in
from faltung.dask._pieces import add_pieces, box, joined
from faltung.dask._stack import Stack
from faltung.kernels import Kernel


def convolve(
    x: Array,
    k: Array | Kernel,
    *,
    mode: Mode = "same",
    boundary: Boundary | None = None,
    fill: float | None = None,
    origin: Integers = 0,
    axes: Integers | None = None,
    nan: NanPolicy = "propagate",
    normalize: bool = False,
    dtype: Any = None,
    method: str = "auto",
    device: str = "auto",
) -> dask.array.Array:
    """`faltung.convolve` of the Dask array `x`, whose chunks are NumPy, masked or CuPy arrays of known sizes.

    Nothing is computed yet. In mode "same" the result has the chunks of `x`. `k` is one of
    `faltung.kernels`, or an array in memory, which may be a stack of kernels.
    The axes that a bank adds have one chunk each.
    `method` and `device` apply on the worker that runs each chunk.
    """
    return _lazily(correlates=False, **locals())


def correlate(
    x: Array,
    k: Array | Kernel,
    *,
    mode: Mode = "same",
    boundary: Boundary | None = None,
    fill: float | None = None,
    origin: Integers = 0,
    axes: Integers | None = None,
    nan: NanPolicy = "propagate",
    normalize: bool = False,
    dtype: Any = None,
    method: str = "auto",
    device: str = "auto",
) -> dask.array.Array:
    """`faltung.correlate` of the Dask array `x`. The arguments are those of `convolve`."""
    return _lazily(correlates=True, **locals())


@dataclass(frozen=True)
class _ChunkJob:
    """What the chunks with the same kernels share. Each worker plans for itself, and keeps the plans."""

    taps: NDArray[Any] | Kernel
    fill: float
    #: The type of a window that holds the fill value.
    filled_type: np.dtype[Any]
    options: dict[str, Any]
    correlates: bool
    #: If gaps are preserved, the index in a window of the sample that lies where the first output does.
    first_sample: tuple[int, ...] | None


def _lazily(
    x: Array, k: Array, correlates: bool, method: str, device: str, **options: Any
) -> dask.array.Array:
    image = chunked_image(x)
    options["axes"] = integers("axes", options["axes"]) or None
    options["origin"] = integers("origin", options["origin"]) or (0,)
    is_built_in = isinstance(k, Kernel) and k.is_built_in
    options["boundary"], options["fill"] = outside(
        options["boundary"], options["fill"], options["mode"], is_built_in
    )
    taps = k if isinstance(k, Kernel) else copied_taps(k)
    if isinstance(taps, Kernel):
        options["axes"] = tuple(taps._native.axes_for(image.shape, options["axes"] or ()))
        kernel_shape = tuple(taps._native.shape(len(options["axes"])))
    else:
        kernel_shape = taps.shape
    dtype = _result_type(image, taps, kernel_shape, options)
    options["axes"] = options["axes"] or _last_axes(kernel_shape)
    extents, origins = [1] * image.ndim, [0] * image.ndim
    stack = Stack.of(kernel_shape, options["axes"], image.shape)
    counts = kernel_shape[-len(options["axes"]) :]
    for axis, count, origin in zip(options["axes"], counts, itertools.cycle(options["origin"])):
        extents[axis], origins[axis] = count, origin
    placed = list(zip(extents, origins, strict=True))
    margins = [_native.margins(options["mode"], *axis, correlates) for axis in placed]
    # The index in a window of the sample that the kernel's centre lies on.
    centres = tuple(_native.margins("same", *axis, correlates)[0] for axis in placed)
    meta = np.empty_like(masked_as_nan(dask.array.utils.meta_from_array(image), "image"), dtype)
    if image.size == 0:
        shape = [n and n + sum(m) - k + 1 for n, k, m in zip(image.shape, extents, margins, strict=True)]
        shape = [sum(sizes) for sizes in stack.chunks([(extent,) for extent in shape])]
        return dask.array.from_array(np.empty_like(meta, shape=shape), chunks=-1)

    grid = [
        windows(*axis, options["boundary"])
        for axis in zip(image.chunks, extents, margins, centres, strict=True)
    ]
    fill = real("fill", options["fill"])
    of_chunks = {name: options[name] for name in ("axes", "nan", "normalize")}
    of_chunks |= {"dtype": dtype, "method": method, "device": device}
    first_sample = None
    if options["nan"] == "preserve":  # Chunks are convolved in mode "valid", which cannot.
        of_chunks["nan"] = "interpolate"
        first_sample = centres
    job = _ChunkJob(
        taps, fill, _type_with_fill(image.dtype, fill, dtype), of_chunks, correlates, first_sample
    )
    name = f"faltung-convolve-{tokenize(image, taps, correlates, method, device, options)}"
    graph = HighLevelGraph.from_collections(name, _tasks(name, image, grid, job, stack), dependencies=[image])
    chunks = [tuple(w.length - count + 1 for w in axis) for axis, count in zip(grid, extents, strict=True)]
    return dask.array.Array(graph, name, stack.chunks(chunks), meta=meta)


def _last_axes(kernel_shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(range(-len(kernel_shape), 0))


def _result_type(
    image: dask.array.Array,
    taps: NDArray[Any] | Kernel,
    kernel_shape: tuple[int, ...],
    options: dict[str, Any],
) -> np.dtype[Any]:
    """Has the engine check the arguments now."""
    small = stand_in(image, kernel_shape, options["axes"])
    method = "auto" if isinstance(taps, Kernel) else "direct"  # That would expand it.
    return faltung.ConvolutionPlan(small, taps, device="cpu", method=method, **options).output_dtype


def _type_with_fill(image: np.dtype[Any], fill: float, result: np.dtype[Any]) -> np.dtype[Any]:
    """The image's type if it holds the fill value, and else the type of the sums."""
    with np.errstate(invalid="ignore", over="ignore"):
        if np.array(fill).astype(image).item() == fill:
            return image
    return np.promote_types(image, np.float64 if needs_float64(result.name) else np.float32)


def _tasks(
    name: str, image: dask.array.Array, grid: list[list[Window]], job: _ChunkJob, stack: Stack
) -> dict[Any, Any]:
    job_name, halo_name = name.replace("convolve", "kernel"), name.replace("convolve", "halo")
    tasks: dict[Any, Any] = {}
    edges = [list(itertools.accumulate((w.length for w in axis), initial=0)) for axis in grid]
    for index in itertools.product(*(range(len(axis)) for axis in grid)):
        window = [axis[i] for axis, i in zip(grid, index, strict=True)]
        keys, offsets = add_pieces(tasks, (halo_name, *index), image, window)
        shape = tuple(axis.length for axis in window)
        job_key = (job_name, 0, *(index[axis] for axis in stack.paired))
        if job_key not in tasks:
            spans = [slice(at[i], at[i + 1]) for at, i in zip(edges, index, strict=True)]
            tasks[job_key] = replace(
                job, taps=job.taps if isinstance(job.taps, Kernel) else stack.part(job.taps, spans)
            )
        tasks[name, *(0 for _ in stack.added), *index] = (
            partial(_convolve_window, shape, offsets),
            job_key,
            keys,
        )
    return tasks


def _convolve_window(
    shape: tuple[int, ...], offsets: list[tuple[int, ...]], job: _ChunkJob, pieces: list[Array]
) -> Array:
    window = joined(shape, offsets, pieces, job.fill, job.filled_type)
    function = faltung.correlate if job.correlates else faltung.convolve
    result = function(window, job.taps, mode="valid", **job.options)
    if job.first_sample is not None:
        gaps = np.isnan(window[box(job.first_sample, result.shape[-window.ndim :])])
        result[np.broadcast_to(gaps, result.shape)] = np.nan if result.dtype.kind == "f" else 0
    return result
