"""A batch whose members have kernels of their own, as `fftconvolve` with `axes` allows.

One product of spectra would spread a bright sample's rounding over its whole member. So each kernel goes
through the engine, or, where the members are many and small, all are summed at once, tap by tap.
"""

import math
from typing import Any

import numpy as np

from faltung._arithmetic import cast, with_arithmetic
from faltung._arrays import Array, kind_of
from faltung.scipy._floating import floating_sums
from faltung.scipy._sums import Placement, Taps

#: Planning for a new kernel takes about as long as so many products in the array's own library.
_PRODUCTS_PER_PLAN = 100_000
#: Longer sums, added in order, would collect too much rounding.
_MOST_TAPS_IN_ORDER = 256


def member_sums(image: Array, taps: Taps, placement: Placement, axes: list[int], dtype: Any) -> Array:
    """Convolves along `axes` with zeros outside, and broadcasts along the others, into a floating type."""
    batch = [axis for axis in range(taps.ndim) if axis not in axes]
    shape = [max(n, k) for n, k in zip(image.shape, taps.shape, strict=True)]
    for axis in axes:
        shape[axis] = placement.outputs(axis, image.shape[axis], taps.shape[axis])
    leads = {axis: placement.margins(axis, taps.shape[axis])[0] for axis in axes}
    kernels = math.prod(taps.shape[axis] for axis in batch)
    count = taps.size // kernels
    by_taps = count <= _MOST_TAPS_IN_ORDER and count * math.prod(shape) <= kernels * _PRODUCTS_PER_PLAN

    def compute(samples: Array) -> Array:
        result = kind_of(samples).empty(samples, tuple(shape), np.dtype(dtype).name)
        if by_taps:
            _sum_by_taps(cast(samples, dtype), cast(taps, dtype), leads, result)
        else:
            _sum_by_kernels(samples, taps, placement, batch, dtype, result)
        return result

    return with_arithmetic(image, compute)


def _sum_by_kernels(
    image: Array, taps: Taps, placement: Placement, batch: list[int], dtype: Any, result: Array
) -> None:
    varying = [axis for axis in batch if taps.shape[axis] > 1]
    for index in np.ndindex(*(taps.shape[axis] for axis in varying)):
        member, source = [slice(None)] * taps.ndim, [slice(None)] * taps.ndim
        for axis, at in zip(varying, index, strict=True):
            member[axis] = slice(at, at + 1)
            source[axis] = member[axis] if image.shape[axis] > 1 else slice(None)
        result[tuple(member)] = floating_sums(image[tuple(source)], taps[tuple(member)], placement, dtype)


def _sum_by_taps(image: Array, taps: Taps, leads: dict[int, int], result: Array) -> None:
    """`leads` has, for each convolved axis, how many zeros lie before the image."""
    weights = kind_of(image).from_host(taps, image)
    result[...] = 0
    for index in np.ndindex(*(taps.shape[axis] for axis in leads)):
        tap, source, target = ([slice(None)] * taps.ndim for _ in range(3))
        for (axis, lead), at in zip(leads.items(), index, strict=True):
            shift = taps.shape[axis] - 1 - at - lead  # Output i meets sample i + shift.
            first = max(-shift, 0)
            end = max(min(result.shape[axis], image.shape[axis] - shift), first)
            tap[axis] = slice(at, at + 1)
            source[axis], target[axis] = slice(first + shift, end + shift), slice(first, end)
        with np.errstate(invalid="ignore", over="ignore"):
            result[tuple(target)] += image[tuple(source)] * weights[tuple(tap)]
