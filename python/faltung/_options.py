"""Options in the form that the native module reads and the plan cache compares.

Their types are checked here, and their values by the engine.
"""

import operator
from collections.abc import Callable, Iterable
from numbers import Real
from typing import Any, Literal, NamedTuple, SupportsIndex, TypeAlias

import numpy as np

from faltung._arrays.tangents import refuse_tangent

Mode: TypeAlias = Literal["same", "full", "valid"]
Boundary: TypeAlias = Literal["constant", "nearest", "reflect", "mirror", "wrap"]
NanPolicy: TypeAlias = Literal["propagate", "interpolate", "preserve"]
Effort: TypeAlias = Literal["estimate", "measure"]
Norm: TypeAlias = Literal["backward", "ortho", "forward"]
Convention: TypeAlias = Literal["monai", "medpy", "deepmind"]
Instances: TypeAlias = Literal["components", "labels", "brats"]
Integers: TypeAlias = SupportsIndex | Iterable[SupportsIndex]

#: A stand-in keeps this much of its last axes, which is enough to tell whether the last may be colour.
LONGER_THAN_COLOUR = 5

#: What device "auto" assumes of a plan when it weighs a GPU's start-up.
RUNS_OF_A_PLAN = 1000


class Conventions(NamedTuple):
    """What `scipy.ndimage` means by direct sums; see src/ops/convolve/reduction.hpp."""

    skips_zeros: bool = False
    sums_in_float64: bool = False
    truncation_margin: float | None = None


class ConvolutionOptions(NamedTuple):
    mode: str
    boundary: str
    fill: float
    origin: tuple[int, ...]
    axes: tuple[int, ...]
    correlate: bool
    normalize: bool
    nan: str
    dtype: str | None
    method: str
    device: str
    effort: str
    expected_runs: int
    memory_limit: int
    conventions: Conventions | None = None


class DeconvolutionOptions(NamedTuple):
    iterations: tuple[int, ...]
    background: float
    tv: float
    axes: tuple[int, ...]
    spacing: tuple[float, ...]
    psf_spacing: tuple[float, ...]
    dtype: str
    device: str
    memory_limit: int


class FftOptions(NamedTuple):
    inverse: bool
    real: bool
    axes: tuple[int, ...]
    shape: tuple[int, ...]
    norm: str
    method: str
    device: str
    effort: str
    expected_runs: int


class ExactOptions(NamedTuple):
    mode: str
    modulus: int | None
    method: str
    device: str
    effort: str
    expected_runs: int


class MultiplyOptions(NamedTuple):
    method: str
    device: str


class ConvertOptions(NamedTuple):
    scale: float
    offset: float
    transpose: tuple[int, ...]
    device: str


class CompareOptions(NamedTuple):
    labels: tuple[int, ...] | None
    regions: list[tuple[str, tuple[int, ...]]]
    ignore: int | None
    threshold: float | None
    reference_threshold: float | None
    spacing: tuple[float, ...]
    distances: bool
    convention: str
    tolerance: float
    tolerances: dict[str, float]
    instances: str | None
    lesions: dict[str, float]
    batch_axes: int
    channel_axis: int | None
    device: str


class CountOptions(NamedTuple):
    threshold: float | None
    reference_threshold: float | None
    labels: tuple[int, ...] | None
    ignore: int | None
    batch_axes: int
    device: str


class MersenneOptions(NamedTuple):
    device: str
    method: str
    length: int
    measures: bool | None
    folder: str
    checkpoint_seconds: float
    shift: int | None
    iterations: int | None
    on_progress: Callable[[dict[str, Any]], None] | None
    on_notice: Callable[[str], object]


def outside(boundary: Any, fill: Any, mode: Any, is_built_in: bool) -> tuple[Any, Any]:
    """The boundary and the fill value, with their defaults for None."""
    if boundary is None:
        boundary = "reflect" if is_built_in and fill is None and mode == "same" else "constant"
    return boundary, 0.0 if fill is None else fill


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} is {value!r}; expected a string")
    return value


def flag(name: str, value: object) -> bool:
    if value not in (True, False):
        raise TypeError(f"{name} is {value!r}; expected True or False")
    return bool(value)


def real(name: str, value: Any) -> float:
    """Also takes the arrays without axes that a reduction such as `x.mean()` gives."""
    if isinstance(value, float):
        return float(value)
    refuse_tangent(value, name)
    number = value.item() if getattr(value, "shape", None) == () else value
    if not isinstance(number, int | Real):
        raise TypeError(f"{name} is {value!r}; expected a real number")
    try:
        return float(number)
    except OverflowError:
        raise ValueError(f"{name} is too large; expected a value that float64 holds") from None


def integer(name: str, value: Any, bits: int = 32) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} has {value!r}; expected an integer") from None
    if abs(number) >= 1 << (bits - 1):
        raise ValueError(f"{name} has {number}; expected a magnitude below 2^{bits - 1}")
    return number


def integers(name: str, values: Any, bits: int = 32) -> tuple[int, ...]:
    """One integer or several. None gives the empty tuple, which the engine takes for its default."""
    if values is None:
        return ()
    if isinstance(values, int) or not np.iterable(values):
        return (integer(name, values, bits),)
    numbers = tuple(integer(name, value, bits) for value in values)
    if not numbers:
        raise ValueError(f"{name} is empty; expected at least one integer")
    return numbers
