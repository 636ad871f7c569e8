"""Convolution and correlation, in one call, by a plan from the cache."""

import operator
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from faltung import _native
from faltung._arrays import (
    Array,
    Operand,
    dtype_name,
    on_stream,
    operand,
    output,
)
from faltung._arrays.axis_order import dense_strides, order_with_rank
from faltung._arrays.masked import masked_as_nan
from faltung._cache import run_cached
from faltung._convolution_runs import (
    ConvolutionRunner,
    native_plan,
    plan_for,
    run_adjoint,
    run_forward,
    run_kernel_gradient,
)
from faltung._memo import keep, plain_key
from faltung._options import (
    Boundary,
    ConvolutionOptions,
    Integers,
    Mode,
    NanPolicy,
    flag,
    integer,
    integers,
    outside,
    real,
    text,
)
from faltung._taps import (
    any_taps,
    form_of,
    frozen,
    identity_of,
    taps_beside,
    wrapped_taps,
)
from faltung._warm import note_route, request_of, rerun
from faltung.kernels import Kernel

_settings_of_a_call = operator.itemgetter(
    "mode", "boundary", "fill", "origin", "axes", "normalize", "nan", "dtype", "method", "device"
)
_known_options: dict[Hashable, ConvolutionOptions] = {}


def _options_of_a_call(given: dict[str, Any], correlate: bool) -> ConvolutionOptions:
    settings = plain_key(_settings_of_a_call(given))
    key = settings, correlate, isinstance(k := given["k"], Kernel) and k.is_built_in
    options = _known_options.get(key)
    if options is None:
        options = checked_options(given | {"correlate": correlate}, expected_runs=1)
        if settings is not None:
            keep(_known_options, key, options)
    return options


def checked_options(given: dict[str, Any], *, expected_runs: int) -> ConvolutionOptions:
    is_built_in = isinstance(k := given.get("k"), Kernel) and k.is_built_in
    boundary, fill = outside(given["boundary"], given["fill"], given["mode"], is_built_in)
    return ConvolutionOptions(
        mode=text("mode", given["mode"]),
        boundary=text("boundary", boundary),
        # One object for every NaN, which makes equal options compare equal.
        fill=np.nan if (fill := real("fill", fill)) != fill else fill,
        origin=integers("origin", given["origin"]),
        axes=integers("axes", given["axes"]),
        correlate=flag("correlate", given["correlate"]),
        normalize=flag("normalize", given["normalize"]),
        nan=text("nan", given["nan"]),
        dtype=None if given["dtype"] is None else dtype_name(given["dtype"]),
        method=text("method", given["method"]),
        device=text("device", given["device"]),
        effort=text("effort", given.get("effort", "estimate")),
        expected_runs=expected_runs,
        memory_limit=integer("memory_limit", given.get("memory_limit") or 0, bits=64),
    )


def _with_plan(
    image: Operand,
    k: Array,
    options: ConvolutionOptions,
    use: Callable[[ConvolutionRunner, Operand | None], Array],
) -> Array:
    """Finds a plan by the kernel's shape. `use` gets the taps unless the plan holds them already."""
    if isinstance(k, Kernel):  # It never changes, so it names its plan.
        plan = partial(native_plan, image.view, image.device, k, options)
        return run_cached((options, k), plan, image, lambda runner: use(runner, None))
    taps = taps_beside(image, wrapped_taps(k))
    identity = identity_of(taps)
    came_with_the_plan = False

    def make() -> _native.ConvolutionPlan:
        nonlocal came_with_the_plan
        # A graph must set the taps itself, and the host's are given to a new plan outside any stream.
        came_with_the_plan = taps.device != "cpu" or image.kind.capture(image) is None
        return plan_for(image, frozen(taps, identity), options)

    def use_with_taps(runner: ConvolutionRunner) -> Array:
        holds_them = came_with_the_plan or (identity is not None and runner.holds == identity)
        runner.holds = None
        result = use(runner, None if holds_them else frozen(taps, identity))
        runner.holds = identity
        return result

    return run_cached((options, form_of(taps)), make, image, use_with_taps, taps)


def run_once(x: Array, k: Array, out: Array | None, stream: Any, options: ConvolutionOptions) -> Array:
    request = request_of(x, k, out, options) if stream is None else None
    if request is not None and (result := rerun(request, x, k, out)) is not None:
        return result
    with on_stream(masked_as_nan(x, "image"), stream) as x:
        image = operand(x, "image")
        if options.dtype is None and (written := output(out, image)):
            options = options._replace(dtype=written.dtype)
        result = _with_plan(image, k, options, lambda runner, taps: run_forward(runner, image, taps, out))
    if request is not None:
        note_route(request, options, image, k, result)
    return result


def adjoint_once(
    y: Array, image_shape: tuple[int, ...], image_dtype: str, k: Array, options: ConvolutionOptions
) -> Array:
    """The adjoint of `run_once` on such an image, by the same cached plan if that image is dense."""
    result = operand(y, "argument")
    strides = dense_strides(image_shape, image_dtype, order_with_rank(result.axis_order(), len(image_shape)))
    pattern = result.view.as_pattern(image_dtype, image_shape, strides)
    image = replace(result, view=pattern, shape=image_shape, dtype=image_dtype)
    return _with_plan(image, k, options, lambda runner, taps: run_adjoint(runner, result, taps, image, None))


def kernel_gradient_once(
    x: Array, y: Array, kernel_shape: tuple[int, ...], options: ConvolutionOptions
) -> Array:
    """The gradient of `run_once` in such a kernel, by the same cached plan, whose taps do not matter."""
    image, cotangent = operand(x, "image"), operand(y, "cotangent")
    taps = any_taps(kernel_shape, cotangent.dtype)
    return run_cached(
        (options, form_of(taps)),
        lambda: plan_for(image, taps, options),
        image,
        lambda runner: run_kernel_gradient(runner, image, cotangent, kernel_shape, None),
        taps,
    )


def convolve(
    x: Array,
    k: Array | Kernel,
    *,
    mode: Mode = "same",
    boundary: Boundary | None = None,
    fill: float | None = None,
    origin: Integers = 0,
    axes: Integers | None = None,
    nan: NanPolicy = "propagate",
    normalize: bool = False,
    dtype: Any = None,
    out: Array | None = None,
    method: str = "auto",
    device: str = "auto",
    stream: Any = None,
) -> Array:
    """Convolves the image `x` with the kernel `k`.

    With `c = K // 2 + origin` on each axis, mode "same" is `out[i] = sum(k[j] * x[i + c - j])`.

    Args:
        x: An array of NumPy, CuPy, PyTorch, JAX or PyOpenCL, or a list. The masked samples of `numpy.ma`
            and of astropy's `CCDData`, `NDData` and `Masked` count as NaN.
        k: One of `faltung.kernels`, or an array with one to three axes of finite values.
            If `axes` names fewer axes than the array has, it is a stack of
            kernels, whose leading axes broadcast against the batch axes; those that `x` lacks come first in
            the result. Taps on the device of `x` are never read back, so bad ones give results that are not
            finite instead of an error.
        mode: Along an axis of N samples under K taps, "same" gives N outputs, "full" N + K - 1 and "valid"
            N - K + 1.
        boundary: What lies left of `abcd`: `fill` under "constant", `aaa` under "nearest", `cba` under
            "reflect", `dcb` under "mirror" and `bcd` under "wrap". The default is "constant", but "reflect"
            for a built-in kernel in mode "same" without `fill`.
        fill: The value outside a constant boundary, by default 0.
        origin: The shift of the kernel's centre in mode "same", for all its axes or for each.
        axes: The image's axis for each of the kernel's last; by default the last ones. The others are a
            batch. A 2D kernel needs it if the image may be in colour: if its last axis has length 3 or 4, and
            the two before are longer.
        nan: "propagate" spoils exactly the outputs whose window holds a NaN or an infinity. "interpolate"
            leaves NaN out and rescales by the taps that were used. "preserve" does that in mode "same", and
            then puts NaN back where the sample was missing.
        normalize: Whether to divide each kernel by its sum. Here and in interpolation, that must be at least
            1% of the sum of the taps' magnitudes.
        dtype: The result's type. By default that of `out`, or else float64 for float64 images and integers
            over 16 bits, and float32 for the rest; complex if either operand is. Integer results are rounded
            half to even and saturate, and those over 16 bits are summed in float64.
        out: Where the result goes: an array of the kind and device of `x` that does not overlap it.
        method: "auto", "direct", "texture", "tensor", "tile-fft", "fft" or "separable".
        device: "auto", "cpu", "cuda[:N]" or "opencl[:N]". "auto" is where `x` lies; for host memory it is
            `FALTUNG_DEVICE` if that is set, and else the device that finishes first.
        stream: The CUDA stream or OpenCL queue to use instead of the current one.

    Returns:
        `out`, or a new array with the kind, the device and the order of axes in memory of `x`. On a device
        the work is only queued.

    Raises:
        TypeError, ValueError: An argument is wrong, or the named method or device cannot serve.
        MemoryError: The host or the device has no room.
    """
    return run_once(x, k, out, stream, _options_of_a_call(locals(), correlate=False))


def correlate(
    x: Array,
    k: Array | Kernel,
    *,
    mode: Mode = "same",
    boundary: Boundary | None = None,
    fill: float | None = None,
    origin: Integers = 0,
    axes: Integers | None = None,
    nan: NanPolicy = "propagate",
    normalize: bool = False,
    dtype: Any = None,
    out: Array | None = None,
    method: str = "auto",
    device: str = "auto",
    stream: Any = None,
) -> Array:
    """Correlates the image `x` with the kernel `k`. The arguments are those of `convolve`.

    With `c = K // 2 + origin` on each axis, mode "same" is `out[i] = sum(conj(k[j]) * x[i - c + j])`.
    """
    return run_once(x, k, out, stream, _options_of_a_call(locals(), correlate=True))
