"""What each filter of `scipy.ndimage` means, as convolutions that follow one another."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from faltung._arrays import Operand
from faltung.scipy._arguments import (
    checked_axes,
    checked_axis,
    checked_origin,
    for_each_axis,
    mirrored,
    placement_of,
)
from faltung.scipy._sums import Placement, Taps


class Input(NamedTuple):
    """What a filter knows of a call besides its own arguments."""

    rank: int
    fill: complex
    weights: Operand


class Line(NamedTuple):
    """A convolution along one axis."""

    axis: int
    taps: Taps
    placement: Placement
    #: Whether the taps are ones, and the sum is divided by their number.
    is_mean: bool = False


class Window(NamedTuple):
    """A convolution whose zero taps lie outside the window. The weights' axes go to `axes`, which ascend."""

    weights: Operand
    axes: list[int]
    placement: Placement
    correlates: bool


@dataclass
class Sum:
    """The sum of several filters of the input, or the root of the sum of their squares."""

    terms: list[list[Line]]
    is_magnitude: bool = False


Filter = list[Line] | Window | Sum


def window(given: Input, mode: Any, origin: Any, axes: Any, correlates: bool) -> Window:
    axes, shape = checked_axes(axes, given.rank), given.weights.shape
    # SciPy disregards the order of a complete list, for the origins too.
    axes = sorted(axes) if len(axes) == given.rank else axes
    if len(shape) != len(axes):
        raise RuntimeError(f"weights.ndim ({len(shape)}) must match len(axes) ({len(axes)})")
    if 0 in shape:
        raise RuntimeError(f"the weights have shape {shape}; expected at least one")
    extents = dict(zip(sorted(axes), shape, strict=True))
    shifts = zip(axes, for_each_axis("origin", origin, len(axes)), strict=True)
    origins = {axis: checked_origin(shift, extents[axis]) for axis, shift in shifts}
    return Window(
        given.weights, sorted(axes), placement_of(given.rank, origins, mode, given.fill), correlates
    )


def _line(given: Input, axis: Any, taps: Any, mode: Any, origin: int = 0) -> Line:
    axis = checked_axis(axis, given.rank)
    taps = np.asarray(taps, complex if np.iscomplexobj(taps) else float)
    return Line(axis, taps, placement_of(given.rank, {axis: origin}, mode, given.fill))


def weighted_line(given: Input, axis: Any, mode: Any, origin: Any, correlates: bool) -> list[Line]:
    weights = given.weights
    if len(weights.shape) != 1 or 0 in weights.shape:
        raise RuntimeError(f"no filter weights given: they have shape {weights.shape}; expected one axis")
    taps = weights.kind.to_host(weights.array).copy()
    origin = checked_origin(origin, taps.size)
    if correlates:
        taps, origin = taps[::-1].conj(), mirrored(origin, taps.size)
    return [_line(given, axis, taps, mode, origin)]


def gaussian_line(
    given: Input, axis: Any, sigma: Any, order: Any, mode: Any, truncate: Any, radius: Any
) -> list[Line]:
    sigma = float(sigma)
    radius = int(truncate * sigma + 0.5) if radius is None else radius
    if not isinstance(radius, Integral) or int(radius) < 0:
        raise ValueError(f"Radius must be a nonnegative integer, but is {radius} for a sigma of {sigma}")
    if order < 0:
        raise ValueError(f"order must be non-negative, but is {order}")
    if sigma == 0:
        raise ZeroDivisionError("sigma is 0; expected a positive width")
    steps = np.arange(-int(radius), int(radius) + 1) / sigma
    bell = np.exp(-0.5 * steps**2)
    # Each derivative of the bell is the bell times a Hermite polynomial.
    before, hermite = np.zeros_like(steps), np.ones_like(steps)
    for degree in range(order):
        before, hermite = hermite, steps * hermite - degree * before
    return [_line(given, axis, bell / bell.sum() * hermite / (-sigma) ** order, mode)]


def gaussian(
    given: Input, sigma: Any, order: Any, mode: Any, truncate: Any, radius: Any, axes: Any
) -> list[Line]:
    axes = checked_axes(axes, given.rank)
    named = {"sigma": sigma, "order": order, "mode": mode, "radius": radius}
    settings = zip(axes, *[for_each_axis(*each, len(axes)) for each in named.items()], strict=True)
    return [
        gaussian_line(given, axis, width, degree, boundary, truncate, reach)[0]
        for axis, width, degree, boundary, reach in settings
        if width > 1e-15
    ]


def gaussian_derivatives(
    given: Input, order: int, sigma: Any, mode: Any, axes: Any, truncate: Any, radius: Any
) -> Sum:
    """As in SciPy, a term has its axis's mode on every axis, and a gradient smooths even beyond `axes`."""
    axes = checked_axes(axes, given.rank)
    if order == 2 and len(axes) < given.rank:
        widths = dict(zip(axes, for_each_axis("sigma", sigma, len(axes)), strict=True))
        sigma = [widths.get(axis, 0) for axis in range(given.rank)]
    terms = []
    for axis, boundary in zip(axes, for_each_axis("mode", mode, len(axes)), strict=True):
        orders = [order if other == axis else 0 for other in range(given.rank)]
        terms.append(gaussian(given, sigma, orders, boundary, truncate, radius, None))
    return Sum(terms, is_magnitude=order == 1)


def box_line(given: Input, axis: Any, size: Any, mode: Any, origin: Any) -> list[Line]:
    axis = checked_axis(axis, given.rank)
    if size < 1:
        raise RuntimeError(f"incorrect filter size {size}; expected at least 1")
    origin = mirrored(checked_origin(origin, size), operator.index(size))
    return [_line(given, axis, np.ones(size), mode, origin)._replace(is_mean=True)]


def box(given: Input, size: Any, mode: Any, origin: Any, axes: Any) -> list[Line]:
    axes = checked_axes(axes, given.rank)
    named = {"size": size, "mode": mode, "origin": origin}
    settings = zip(axes, *[for_each_axis(*each, len(axes)) for each in named.items()], strict=True)
    return [
        box_line(given, axis, int(width), boundary, shift)[0]
        for axis, width, boundary, shift in settings
        if width > 1
    ]


def edges(given: Input, axis: Any, mode: Any, smoothing: Sequence[int]) -> list[Line]:
    axis, modes = checked_axis(axis, given.rank), for_each_axis("mode", mode, given.rank)
    across = [_line(given, other, smoothing, modes[other]) for other in range(given.rank) if other != axis]
    return [_line(given, axis, [1, 0, -1], modes[axis]), *across]


def second_differences(given: Input, mode: Any, axes: Any) -> Sum:
    axes = checked_axes(axes, given.rank)
    settings = zip(axes, for_each_axis("mode", mode, len(axes)), strict=True)
    return Sum([[_line(given, axis, [1, -2, 1], boundary)] for axis, boundary in settings])
