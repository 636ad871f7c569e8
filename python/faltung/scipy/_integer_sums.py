"""SciPy's placements, boundaries and numbers of axes, on top of `convolve_exact`."""

import math

import numpy as np

from faltung._arithmetic import cast
from faltung._arrays import Array
from faltung._convert import convert
from faltung._exact import convolve_exact
from faltung.scipy._sums import MOST_ENGINE_AXES, Placement, Taps

#: The engine transforms an image whole, in many times its memory. Floating point works in tiles.
_MOST_TERMS = 1 << 27


def can_take(image: Array, taps: Taps) -> bool:
    terms = math.prod(n + 3 * (k - 1) for n, k in zip(image.shape, taps.shape, strict=True))
    return 0 not in image.shape and terms <= _MOST_TERMS


def integer_sums(image: Array, taps: Taps, placement: Placement) -> Array:
    """Convolves into int64, which must hold the sums."""
    is_plain = placement.boundary == "constant" and not placement.fill
    if is_plain and placement.mode != "valid" and taps.ndim <= MOST_ENGINE_AXES:
        full = convolve_exact(image, taps)
        if placement.mode == "full":
            return full
        starts = [placement.margins(axis, count)[1] for axis, count in enumerate(taps.shape)]
        kept = tuple(slice(at, at + n) for at, n in zip(starts, image.shape, strict=True))
        return convert(full[kept], np.int64)  # A dense copy, as SciPy gives.
    if placement.mode != "valid":
        image = cast(image, np.int64)  # Which holds any fill.
    for axis, count in enumerate(taps.shape):
        image = placement.extend(image, axis, count)
    return _valid_sums(image, taps)


def _valid_sums(image: Array, taps: Taps) -> Array:
    if taps.ndim <= MOST_ENGINE_AXES:
        return convolve_exact(image, taps, mode="valid")
    # The first two axes become one, on which the kernel's slices lie as far apart as the image's.
    outer, inner, *rest = image.shape
    spread = np.zeros((taps.shape[0], inner, *taps.shape[2:]), taps.dtype)
    spread[:, : taps.shape[1]] = taps
    merged = spread.reshape(-1, *taps.shape[2:])[: (taps.shape[0] - 1) * inner + taps.shape[1]]
    rows = np.arange(outer - taps.shape[0] + 1)[:, None] * inner + np.arange(inner - taps.shape[1] + 1)
    return _valid_sums(image.reshape(-1, *rest), merged)[rows]
