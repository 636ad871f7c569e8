"""Kernels of `faltung.kernels` as tensors, which are all that the operators take."""

import marshal
import math
from collections.abc import Sequence
from typing import Any

import torch

from faltung._options import LONGER_THAN_COLOUR
from faltung.kernels import Kernel

_MOST_EXPANDED_TAPS = 1 << 12


def _parts(
    kernel: Kernel, shape: Sequence[int], named: Sequence[int], method: str
) -> tuple[tuple[int, ...], list[Any]]:
    axes = tuple(kernel._native.axes_for(shape, named))
    lines = kernel.lines(len(axes))
    is_small = math.prod(kernel._native.shape(len(axes))) <= _MOST_EXPANDED_TAPS
    is_whole = len(axes) <= 3 and (is_small or method not in ("auto", "separable"))
    return axes, [kernel.taps(len(axes))] if lines is None or is_whole else lines


def _listed(
    recipe: bytes, shape: Sequence[int], named: Sequence[int], method: str
) -> tuple[tuple[int, ...], tuple[tuple[Any, float], ...]]:
    axes, parts = _parts(Kernel(*marshal.loads(recipe)), shape, named, method)
    return axes, tuple((part.tolist(), float(part.sum())) for part in parts)


# The compiler cannot follow the native module. This is `assume_constant_result`, without importing it.
_listed._dynamo_marked_constant = True  # type: ignore[attr-defined]


def _capped(extent: int) -> int:
    """A plain number even for a symbolic extent, which tells as well whether the image may be colour."""
    for short in range(LONGER_THAN_COLOUR):
        if extent == short:
            return short
    return LONGER_THAN_COLOUR


def spelled_out(
    kernel: Kernel, image: torch.Tensor, named: Sequence[int], method: str
) -> tuple[tuple[int, ...], list[tuple[torch.Tensor, float]]]:
    """The filtered axes, and the whole kernel or, if it is large, its lines. Each comes with its sum."""
    if torch.compiler.is_compiling():
        shape = tuple(_capped(extent) for extent in image.shape)
        axes, listed = _listed(kernel._recipe, shape, named, method)
        return axes, [
            (torch.tensor(taps, dtype=torch.float64, device="cpu"), total) for taps, total in listed
        ]
    axes, parts = _parts(kernel, tuple(image.shape), named, method)
    return axes, [(torch.from_numpy(part), float(part.sum())) for part in parts]
