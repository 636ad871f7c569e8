"""The order of an array's axes in memory."""

import functools

import numpy as np


@functools.lru_cache(maxsize=256)
def axis_order(shape: tuple[int, ...], strides: tuple[int, ...]) -> tuple[int, ...] | None:
    """The axes from the slowest to the fastest, or None for C order. Those that never step stay in place."""
    stepping = [axis for axis, extent in enumerate(shape) if extent > 1 and strides[axis] != 0]
    by_stride = sorted(stepping, key=lambda axis: -abs(strides[axis]))
    if by_stride == stepping or 0 in shape:
        return None
    moved = dict(zip(stepping, by_stride, strict=True))
    return tuple(moved.get(axis, axis) for axis in range(len(shape)))


def order_with_rank(order: tuple[int, ...] | None, rank: int) -> tuple[int, ...] | None:
    """The same order with leading axes added, which are the slowest, or dropped."""
    if order is None or len(order) == rank:
        return order
    added = rank - len(order)
    return (*range(added), *(axis + added for axis in order if axis + added >= 0))


def dense_strides(shape: tuple[int, ...], dtype: str, order: tuple[int, ...] | None) -> list[int]:
    strides, step = [0] * len(shape), np.dtype(dtype).itemsize
    for axis in reversed(order or range(len(shape))):
        strides[axis] = step
        step *= shape[axis]
    return strides
