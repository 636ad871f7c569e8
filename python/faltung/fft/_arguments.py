"""SciPy's checks of a transform's arguments, with its kinds of exception."""

import operator
import os
from typing import Any

import numpy as np


def _integers(name: str, values: Any) -> list[int]:
    try:
        return [operator.index(value) for value in (values if np.iterable(values) else [values])]
    except TypeError as error:
        raise ValueError(f"{name} must be a scalar or iterable of integers, but is {values!r}") from error


def checked_axes(axes: Any, rank: int) -> list[int]:
    given = _integers("axes", axes)
    if not all(-rank <= axis < rank for axis in given):
        raise ValueError(f"axes exceeds dimensionality of input: they are {given}, and it has {rank}")
    if len({axis % rank for axis in given}) != len(given):
        raise ValueError(f"all axes must be unique, but they are {given}")
    return [axis % rank for axis in given]


def axes_and_lengths(shape: tuple[int, ...], s: Any, axes: Any, halved: bool) -> tuple[list[int], list[int]]:
    """For a transform of several axes. `halved` says that the last holds only the frequencies from 0 up."""
    rank = len(shape)
    lengths = None if s is None else _integers("shape", s)
    if axes is not None:
        axes = checked_axes(axes, rank)
    elif lengths is not None and len(lengths) > rank:
        raise ValueError(f"shape requires more axes than are present: it is {lengths}, and there are {rank}")
    else:
        axes = list(range(0 if lengths is None else rank - len(lengths), rank))
    if lengths is not None and axes and len(lengths) != len(axes):
        raise ValueError(
            f"axes and shape arguments have to be of the same length, but are {axes} and {lengths}"
        )
    lengths = [shape[axis] if n == -1 else n for axis, n in zip(axes, lengths or [-1] * rank, strict=False)]
    _check_lengths(lengths)
    if halved and s is None and axes:
        lengths[-1] = max(2 * lengths[-1] - 2, 1)
    return axes, lengths


def axis_and_length(shape: tuple[int, ...], n: Any, axis: Any, halved: bool) -> tuple[list[int], list[int]]:
    """The same for a transform of one axis."""
    axis = operator.index(axis)
    if not -len(shape) <= axis < len(shape):
        raise IndexError(f"axis {axis} is out of range for an input of shape {shape}")
    default = 2 * shape[axis] - 2 if halved else shape[axis]
    lengths = [default if n is None else operator.index(n)]
    _check_lengths(lengths)
    return [axis % len(shape)], lengths


def _check_lengths(lengths: list[int]) -> None:
    if any(length < 1 for length in lengths):
        raise ValueError(f"invalid number of data points ({lengths}) specified; expected at least 1")


def check_ignored(workers: int | None, plan: object) -> None:
    if plan is not None:
        raise NotImplementedError(
            "Passing a precomputed plan is not supported; call a faltung.FftPlan instead"
        )
    if workers == 0:
        raise ValueError("workers must not be zero")
    if workers is not None and workers < -(cores := os.cpu_count() or 1):
        raise ValueError(f"workers value out of range; got {workers}, must not be less than {-cores}")
