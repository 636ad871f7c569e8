"""`scipy.ndimage`'s linear filters, with its signatures, centring, result types and errors.

Any other name is SciPy's own.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

from faltung._arrays import Array
from faltung._options import Integers
from faltung.scipy import _filters
from faltung.scipy._fallback import Fallback
from faltung.scipy._filtering import NO_WEIGHTS, apply

_OWN = (
    *("convolve", "convolve1d", "correlate", "correlate1d", "laplace", "prewitt", "sobel"),
    *("gaussian_filter", "gaussian_filter1d", "gaussian_gradient_magnitude", "gaussian_laplace"),
    *("uniform_filter", "uniform_filter1d"),
)
_fallback = Fallback("ndimage", _OWN)
__getattr__, __dir__ = _fallback.find, _fallback.names

_Modes: TypeAlias = str | Sequence[str]
_Widths: TypeAlias = float | Sequence[float]


def convolve(
    input: Array,
    weights: Array,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: Integers = 0,
    *,
    axes: Integers | None = None,
) -> Array:
    """Convolves `input` with `weights`, whose centre is at `K // 2 + origin` on each axis.

    Args:
        input: An array of any number of axes, on the host or a device.
        weights: One axis for each of `axes`. A zero hides the NaN or infinity under it.
        output: The array to write, which may be `input`, or the result's type. By default that of `input`.
            Integer results are truncated and wrap around.
        mode: What lies outside: "reflect", "constant", "nearest", "mirror", "wrap", or a "grid-" synonym.
        cval: The value outside under "constant".
        origin: The shift of the centre, for all of `axes` or for each.
        axes: The axes to filter; by default all.
    """
    return apply(_filters.window, input, weights, output, cval, mode, origin, axes, False)


def correlate(
    input: Array,
    weights: Array,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: Integers = 0,
    *,
    axes: Integers | None = None,
) -> Array:
    """Correlates `input` with `weights`, which are conjugated. The arguments are those of `convolve`."""
    return apply(_filters.window, input, weights, output, cval, mode, origin, axes, True)


def convolve1d(
    input: Array,
    weights: Array,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Array:
    """Convolves along `axis`. Here a zero weight does not hide what is under it."""
    return apply(_filters.weighted_line, input, weights, output, cval, axis, mode, origin, False)


def correlate1d(
    input: Array,
    weights: Array,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Array:
    """Correlates along `axis`, with conjugated weights. A zero weight does not hide what is under it."""
    return apply(_filters.weighted_line, input, weights, output, cval, axis, mode, origin, True)


def gaussian_filter1d(
    input: Array,
    sigma: float,
    axis: int = -1,
    order: int = 0,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | None = None,
) -> Array:
    """Convolves along `axis` with a Gaussian or its derivative, to `radius` or else `truncate` sigmas."""
    return apply(
        _filters.gaussian_line, input, NO_WEIGHTS, output, cval, axis, sigma, order, mode, truncate, radius
    )


def gaussian_filter(
    input: Array,
    sigma: _Widths,
    order: Integers = 0,
    output: Any = None,
    mode: _Modes = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: Integers | None = None,
    axes: Integers | None = None,
) -> Array:
    """`gaussian_filter1d` along each of `axes`, which may have its own sigma, order, mode and radius."""
    return apply(
        _filters.gaussian, input, NO_WEIGHTS, output, cval, sigma, order, mode, truncate, radius, axes
    )


def gaussian_laplace(
    input: Array,
    sigma: _Widths,
    output: Any = None,
    mode: _Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Integers | None = None,
    **kwargs: Any,
) -> Array:
    """The sum of a Gaussian's second derivatives along `axes`. `kwargs` go to `gaussian_filter`."""
    return apply(
        _filters.gaussian_derivatives,
        input,
        NO_WEIGHTS,
        output,
        cval,
        2,
        sigma,
        mode,
        axes,
        *_reach(**kwargs),
    )


def gaussian_gradient_magnitude(
    input: Array,
    sigma: _Widths,
    output: Any = None,
    mode: _Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Integers | None = None,
    **kwargs: Any,
) -> Array:
    """The length of the gradient by a Gaussian's derivatives. `kwargs` go to `gaussian_filter`."""
    return apply(
        _filters.gaussian_derivatives,
        input,
        NO_WEIGHTS,
        output,
        cval,
        1,
        sigma,
        mode,
        axes,
        *_reach(**kwargs),
    )


def _reach(*, truncate: float = 4.0, radius: Integers | None = None) -> tuple[float, Integers | None]:
    return truncate, radius


def uniform_filter1d(
    input: Array,
    size: int,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Array:
    """The mean of `size` samples along `axis`."""
    return apply(_filters.box_line, input, NO_WEIGHTS, output, cval, axis, size, mode, origin)


def uniform_filter(
    input: Array,
    size: Integers = 3,
    output: Any = None,
    mode: _Modes = "reflect",
    cval: complex = 0.0,
    origin: Integers = 0,
    *,
    axes: Integers | None = None,
) -> Array:
    """`uniform_filter1d` along each of `axes`, which may have its own size, mode and origin."""
    return apply(_filters.box, input, NO_WEIGHTS, output, cval, size, mode, origin, axes)


def laplace(
    input: Array,
    output: Any = None,
    mode: _Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Integers | None = None,
) -> Array:
    """The sum of the second differences along `axes`."""
    return apply(_filters.second_differences, input, NO_WEIGHTS, output, cval, mode, axes)


def sobel(
    input: Array, axis: int = -1, output: Any = None, mode: _Modes = "reflect", cval: complex = 0.0
) -> Array:
    """The central difference along `axis`, smoothed by the weights 1, 2, 1 along every other axis."""
    return apply(_filters.edges, input, NO_WEIGHTS, output, cval, axis, mode, (1, 2, 1))


def prewitt(
    input: Array, axis: int = -1, output: Any = None, mode: _Modes = "reflect", cval: complex = 0.0
) -> Array:
    """The central difference along `axis`, smoothed by the weights 1, 1, 1 along every other axis."""
    return apply(_filters.edges, input, NO_WEIGHTS, output, cval, axis, mode, (1, 1, 1))
