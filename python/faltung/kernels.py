"""Kernels that are described, not listed. `convolve`, `correlate` and plans take them in place of an array.

A kernel made of scalars spans the filtered axes, which are all of the image's unless `axes` names some. One
with a value for each axis applies as an array of so many axes would. A separable one is never expanded,
unless it is small and another method is faster. All but `separable` are the built-ins, whose
boundary defaults to "reflect" in mode "same" unless `fill` is given.
"""

import marshal
from collections.abc import Callable, Iterable
from typing import Any, SupportsFloat, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from faltung import _native
from faltung._arrays import Array
from faltung._options import Integers, integer, real
from faltung._taps import copied_taps

__all__ = ["Kernel", "box", "disk", "gaussian", "separable", "widefield"]

_T = TypeVar("_T")
_Reals: TypeAlias = SupportsFloat | Iterable[SupportsFloat]

_PARAMETERS: dict[str, dict[str, float]] = {
    "gaussian": {"order": 0, "truncate": 4, "spacing": 1},
    "box": {},
    "disk": {"spacing": 1},
}


class Kernel:
    """What the functions of this module return. It never changes, and `numpy.asarray` gives its taps."""

    __slots__ = ("_arguments", "_name", "_native", "_recipe")

    def __init__(self, name: str, arguments: tuple[Any, ...]) -> None:
        self._name, self._arguments = name, arguments
        self._native: _native.Kernel = getattr(_native.Kernel, name)(*arguments)
        #: One constant for PyTorch's compiler, which would make symbols of numbers that change.
        self._recipe = marshal.dumps((name, arguments))

    @property
    def ndim(self) -> int | None:
        """The number of axes, or None if it spans the filtered ones."""
        return self._native.rank() or None

    @property
    def is_built_in(self) -> bool:
        """Whether its boundary defaults to "reflect"."""
        return self._name != "separable"

    def taps(self, ndim: int | None = None) -> NDArray[np.float64]:
        """Every tap. A kernel made of scalars needs the number of axes."""
        return self._native.taps(self._rank(ndim))

    def lines(self, ndim: int | None = None) -> list[NDArray[np.float64]] | None:
        """The line along each axis whose outer product it is, or None if it is no such product."""
        return [np.array(line) for line in self._native.lines(self._rank(ndim))] or None

    def _rank(self, ndim: int | None) -> int:
        if ndim is None and self.ndim is None:
            raise ValueError(f"{self!r} spans any number of axes; ask for so many, as in .taps(2)")
        rank = self._native.rank() if ndim is None else integer("ndim", ndim)
        if not 1 <= rank <= 64:
            raise ValueError(f"ndim is {rank}; expected 1 to 64")
        return rank

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError(f"{self!r} holds no array of its taps, so they cannot be had without a copy")
        return np.asarray(self.taps(), dtype)

    def __repr__(self) -> str:
        if self._name == "separable":
            lines = (np.array2string(line, threshold=9, separator=", ") for line in self.lines() or ())
            return f"faltung.kernels.separable([{', '.join(lines)}])"
        if self._name == "widefield":
            settings = zip(("na", "wavelength", "index", "spacing", "size"), self._arguments, strict=True)
            listed = ", ".join(f"{name}={value}" for name, value in settings if value)
            return f"faltung.kernels.widefield({listed})"
        width, *rest = self._arguments
        given = zip(_PARAMETERS[self._name].items(), rest, strict=True)
        named = "".join(f", {name}={value}" for (name, default), value in given if value != default)
        return f"faltung.kernels.{self._name}({width}{named})"

    def __reduce__(self) -> tuple[type["Kernel"], tuple[str, tuple[Any, ...]]]:
        return Kernel, (self._name, self._arguments)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Kernel) and (self._name, self._arguments) == (other._name, other._arguments)

    def __hash__(self) -> int:
        return hash(self._arguments)


def _per_axis(read: Callable[[str, Any], _T], name: str, given: Any) -> _T | tuple[_T, ...]:
    if isinstance(given, int | float | str) or not np.iterable(given):
        return read(name, given)
    return tuple(read(name, value) for value in given)


def gaussian(sigma: _Reals, *, order: Integers = 0, truncate: float = 4, spacing: _Reals = 1) -> Kernel:
    """The taps of SciPy's `gaussian_filter`.

    Args:
        sigma: The standard deviation, for all axes or for each. 0 leaves an axis alone.
        order: That of the derivative, which is taken per pixel.
        truncate: The taps end so many standard deviations from the centre.
        spacing: The size of a pixel, in the unit of `sigma`.
    """
    widths, orders = _per_axis(real, "sigma", sigma), _per_axis(integer, "order", order)
    steps = _per_axis(real, "spacing", spacing)
    return Kernel("gaussian", (widths, orders, real("truncate", truncate), steps))


def box(size: Integers) -> Kernel:
    """The mean of `size` samples, along all axes or along each."""
    return Kernel("box", (_per_axis(integer, "size", size),))


def disk(radius: _Reals, *, spacing: _Reals = 1) -> Kernel:
    """The mean of the samples within `radius` of the centre, where a pixel measures `spacing`."""
    return Kernel("disk", (_per_axis(real, "radius", radius), _per_axis(real, "spacing", spacing)))


def widefield(
    *, na: float, wavelength: float, index: float, spacing: _Reals, size: Integers | None = None
) -> Kernel:
    """The PSF of a wide-field microscope by scalar diffraction, integrated over each voxel. It sums to 1.

    Args:
        na: The objective's numerical aperture.
        wavelength: That of the emitted light in vacuum, in the unit of `spacing`.
        index: The refractive index of the immersion medium, which the sample is taken to share.
        spacing: The size of a voxel along z, y and x, or of a pixel along y and x for the focal plane.
        size: The odd number of taps along all axes or along each. By default it follows from the optics.
    """
    optics = real("na", na), real("wavelength", wavelength), real("index", index)
    extents = 0 if size is None else _per_axis(integer, "size", size)
    return Kernel("widefield", (*optics, _per_axis(real, "spacing", spacing), extents))


def _packed(line: Array) -> bytes:
    taps = line if type(line) is np.ndarray else copied_taps(line)
    if taps.ndim != 1 or taps.dtype.kind not in "biuf":
        raise ValueError(f"a line is {taps.shape} {taps.dtype}; expected one axis of real numbers")
    return taps.astype(np.float64, copy=False).tobytes()


def separable(lines: Iterable[Array]) -> Kernel:
    """The outer product of `lines`, one for each filtered axis. Its boundary defaults to "constant"."""
    if not np.iterable(lines):
        raise TypeError(f"lines is {lines!r}; expected a line of taps for each axis")
    return Kernel("separable", tuple(_packed(line) for line in lines))
