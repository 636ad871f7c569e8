"""The one problem that all of SciPy's convolutions come down to, for kernels of any number of axes."""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from faltung import _native
from faltung._arithmetic import along, cast, type_of, with_arithmetic
from faltung._arrays import Array, operand
from faltung._convert import convert
from faltung._convolve import checked_options, run_once
from faltung._options import Boundary, Conventions, ConvolutionOptions, Mode

#: A kernel on the host, with as many axes as the image.
Taps: TypeAlias = NDArray[Any]

MOST_ENGINE_AXES = 3


@dataclass(frozen=True)
class Placement:
    """How a kernel lies on an image. The origins are those of `faltung.convolve`, for every axis."""

    mode: Mode
    origins: tuple[int, ...]
    boundary: Boundary = "constant"
    #: None is a zero that not even a NaN tap turns into NaN.
    fill: Any = None
    #: The axes along which the taps are a stack of kernels, which broadcasts against the image.
    stacked: tuple[int, ...] = ()

    def filled(self, fill: Any) -> "Placement":
        return replace(self, fill=fill)

    def margins(self, axis: int, taps: int) -> tuple[int, int]:
        return _native.margins(self.mode, taps, self.origins[axis], False)

    def outputs(self, axis: int, samples: int, taps: int) -> int:
        return samples + sum(self.margins(axis, taps)) - (taps - 1)

    def extend(self, image: Array, axis: int, taps: int) -> Array:
        """Adds the margins that make the convolution along `axis` a "valid" one."""
        (before, after), extent = self.margins(axis, taps), image.shape[axis]
        if before == after == 0:
            return image
        extended = image[along(axis, _native.source_indices(-before, extent + after, extent, self.boundary))]
        if self.boundary == "constant":
            for outside in (slice(before), slice(before + extent, None)):
                extended[along(axis, outside)] = self.fill or 0
        return extended


def in_c_order(result: Array) -> Array:
    """SciPy's layout. Transposing afterwards is far quicker than while convolving."""
    return convert(result) if operand(result, "result").axis_order() else result


@dataclass(slots=True)
class Call:
    """One call of the engine."""

    kernel: Array
    options: ConvolutionOptions

    def __call__(self, image: Array, out: Array | None) -> Array:
        return run_once(image, self.kernel, out, None, self.options)


def engine_call(
    kernel: Array,
    axes: list[int],
    placement: Placement,
    dtype: Any,
    method: str = "auto",
    conventions: Conventions | None = None,
) -> Call:
    given = {
        "mode": placement.mode,
        "boundary": placement.boundary,
        "fill": placement.fill or 0,
        "origin": [placement.origins[axis] for axis in axes] if placement.mode == "same" else 0,
        "axes": axes,
        "dtype": dtype,
        "method": method,
    }
    fixed = {"correlate": False, "normalize": False, "nan": "propagate", "device": "auto"}
    return Call(kernel, checked_options(given | fixed, expected_runs=1)._replace(conventions=conventions))


def filtered_axes(taps: Taps, placement: Placement) -> list[int]:
    axes = [axis for axis, extent in enumerate(taps.shape) if extent > 1 and axis not in placement.stacked]
    return axes or [taps.ndim - 1]


def sums(
    image: Array, taps: Taps, placement: Placement, dtype: Any, method: str, out: Array | None = None
) -> Array:
    """Convolves with finite taps, into a floating-point type.

    The result may be written to `out`, and is returned in any case.
    """
    if isinstance(placement.fill, complex):
        return with_arithmetic(image, lambda x: _sums_with_complex_fill(x, taps, placement, dtype, method))
    axes = filtered_axes(taps, placement)
    if len(axes) > MOST_ENGINE_AXES:
        shortest = min(axes, key=lambda axis: taps.shape[axis])
        return with_arithmetic(image, lambda x: _sums_by_slices(x, taps, placement, dtype, method, shortest))
    return engine_call(_with_axes_last(taps, axes), axes, placement, dtype, method)(image, out)


def _with_axes_last(taps: Array, axes: list[int]) -> Array:
    """The other axes are then a stack for the image's batch axes. The taps may lie on a device."""
    order = [axis for axis in range(taps.ndim) if axis not in axes] + axes
    if order == sorted(order):
        return taps
    return taps.permute(order) if hasattr(taps, "permute") else taps.transpose(order)


def _sums_with_complex_fill(image: Array, taps: Taps, placement: Placement, dtype: Any, method: str) -> Array:
    """The engine's fill is real, so the image is extended here."""
    extended = cast(image, np.result_type(type_of(image), dtype))
    for axis, count in enumerate(taps.shape):
        extended = placement.extend(extended, axis, count)
    return sums(extended, taps, Placement("valid", placement.origins), dtype, method)


def _sums_by_slices(
    image: Array, taps: Taps, placement: Placement, dtype: Any, method: str, axis: int
) -> Array:
    """Adds up one convolution for each slice of the kernel across `axis`."""
    working = np.result_type(type_of(image), dtype)
    count = taps.shape[axis]
    extended = placement.extend(cast(image, working), axis, count)
    length = extended.shape[axis] - count + 1
    total: Array = 0
    for tap in range(count):
        shifted = extended[along(axis, slice(count - 1 - tap, count - 1 - tap + length))]
        part = sums(shifted, taps[along(axis, slice(tap, tap + 1))], placement, working, method)
        with np.errstate(invalid="ignore", over="ignore"):
            total += part
    return cast(total, dtype)
