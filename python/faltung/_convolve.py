"""Convolution and correlation, in one call or by a plan."""

import copy
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from faltung import _native
from faltung._arrays import (
    Array,
    Operand,
    dtype_name,
    host_values,
    needs_float64,
    on_stream,
    operand,
    output,
    produce,
)
from faltung._arrays.axis_order import dense_strides
from faltung._arrays.masked import masked_as_nan, split_mask, with_nan
from faltung._cache import new_runner, run_cached
from faltung._options import (
    RUNS_OF_A_PLAN,
    Boundary,
    ConvolutionOptions,
    Effort,
    Integers,
    Mode,
    NanPolicy,
    flag,
    integer,
    integers,
    real,
    text,
)
from faltung._plan import Plan
from faltung._process import usable_device
from faltung._runner import Runner

_Runner: TypeAlias = Runner[_native.ConvolutionPlan]

#: Planning for more takes so long that a copy of them to find the plan by is not worth its memory.
_MOST_CACHED_TAPS = 1 << 21


def checked_options(given: dict[str, Any], *, expected_runs: int) -> ConvolutionOptions:
    return ConvolutionOptions(
        mode=text("mode", given["mode"]),
        boundary=text("boundary", given["boundary"]),
        # One object for every NaN, which makes equal options compare equal.
        fill=np.nan if (fill := real("fill", given["fill"])) != fill else fill,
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


def _native_plan(
    image: _native.View, home: str, taps: NDArray[Any], options: ConvolutionOptions
) -> _native.ConvolutionPlan:
    options = options._replace(device=usable_device(options.device, home))
    return _native.ConvolutionPlan(image, operand(taps, "kernel").view, options)


def _host_taps(k: Array) -> NDArray[Any]:
    """A masked tap is NaN, which the engine refuses."""
    return host_values(masked_as_nan(k, "kernel"), "kernel")


def copied_taps(k: Array) -> NDArray[Any]:
    """A kernel that later changes to `k` do not reach."""
    taps = _host_taps(k)
    if taps.size > 2**28:
        raise ValueError(f"the kernel {taps.shape} has more taps than the limit of 2^28")
    return taps.copy()


def _with_plan(
    image: Operand, taps: NDArray[Any], options: ConvolutionOptions, use: Callable[[_Runner], Array]
) -> Array:
    if taps.size > _MOST_CACHED_TAPS:
        return use(new_runner(lambda: _native_plan(image.view, image.device, taps, options)))
    # The plan is made from the very bytes that name it, whatever another thread does to the kernel.
    values = taps.tobytes()

    def make() -> _native.ConvolutionPlan:
        frozen = np.frombuffer(values, taps.dtype).reshape(taps.shape)
        return _native_plan(image.view, image.device, frozen, options)

    return run_cached((options, taps.shape, taps.dtype, values), make, image, use, taps.size)


def run_once(x: Array, k: Array, out: Array | None, stream: Any, options: ConvolutionOptions) -> Array:
    with on_stream(masked_as_nan(x, "image"), stream) as x:
        image = operand(x, "image")
        taps = _host_taps(k)
        if options.dtype is None and (written := output(out, image)):
            options = options._replace(dtype=written.dtype)
        return _with_plan(image, taps, options, lambda runner: runner(image, out))


def _run_adjoint(
    runner: _Runner, result: Operand, image_shape: tuple[int, ...], image_dtype: str, out: Array | None
) -> Array:
    if (result.shape, result.dtype) != (runner.shape, runner.dtype):
        raise ValueError(
            f"the argument is {result.shape} {result.dtype}; expected {runner.shape} {runner.dtype}, like "
            "the plan's output"
        )
    is_wide = needs_float64(image_dtype) or needs_float64(runner.dtype)
    narrow, wide = ("complex64", "complex128") if "complex" in runner.dtype else ("float32", "float64")
    dtype = wide if is_wide else narrow
    return produce(runner.native.adjoint, result, image_shape, dtype, out, runner.turns, result.axis_order())


def adjoint_once(
    y: Array, image_shape: tuple[int, ...], image_dtype: str, taps: NDArray[Any], options: ConvolutionOptions
) -> Array:
    """The adjoint of `run_once` on such an image, by the same cached plan if that image is dense."""
    result = operand(y, "argument")
    strides = dense_strides(image_shape, image_dtype, result.axis_order())
    pattern = result.view.as_pattern(image_dtype, image_shape, strides)
    image = replace(result, view=pattern, shape=image_shape, dtype=image_dtype)
    return _with_plan(
        image, taps, options, lambda runner: _run_adjoint(runner, result, image_shape, image_dtype, None)
    )


def convolve(
    x: Array,
    k: Array,
    *,
    mode: Mode = "same",
    boundary: Boundary = "constant",
    fill: float = 0.0,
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
        k: One to three axes of finite values. A kernel on a device is read back, which waits for its stream.
        mode: Along an axis of N samples under K taps, "same" gives N outputs, "full" N + K - 1 and "valid"
            N - K + 1.
        boundary: What lies left of `abcd`: `fill` under "constant", `aaa` under "nearest", `cba` under
            "reflect", `dcb` under "mirror" and `bcd` under "wrap".
        fill: The value outside a constant boundary.
        origin: The shift of the kernel's centre in mode "same", for all its axes or for each.
        axes: The image's axis for each of the kernel's; by default the last ones. The others are a batch.
            A 2D kernel needs it if the image may be in colour: if its last axis has length 3 or 4, and the
            two before are longer.
        nan: "propagate" spoils exactly the outputs whose window holds a NaN or an infinity. "interpolate"
            leaves NaN out and rescales by the taps that were used. "preserve" does that in mode "same", and
            then puts NaN back where the sample was missing.
        normalize: Whether to divide the kernel by its sum. Here and in interpolation, that must be at least
            1% of the sum of the taps' magnitudes.
        dtype: The result's type. By default that of `out`, or else float64 for float64 images and integers
            over 16 bits, and float32 for the rest; complex if either operand is. Integer results are rounded
            half to even and saturate, and those over 16 bits are summed in float64.
        out: Where the result goes: an array of the kind and device of `x` that does not overlap it.
        method: "auto", "direct", "texture", "tile-fft", "fft" or "separable".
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
    return run_once(x, k, out, stream, checked_options({**locals(), "correlate": False}, expected_runs=1))


def correlate(
    x: Array,
    k: Array,
    *,
    mode: Mode = "same",
    boundary: Boundary = "constant",
    fill: float = 0.0,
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
    return run_once(x, k, out, stream, checked_options({**locals(), "correlate": True}, expected_runs=1))


class ConvolutionPlan(Plan[_native.ConvolutionPlan]):
    """A convolution prepared for one kernel, and for images of the shape, type and device of `x`.

    Call it as `plan(x)` or `plan(x, out=y)`. Any thread may do so, on any stream: the runs take turns. The
    kernel is copied, and the values of `x` are not read. The other arguments are those of `convolve`, and:

    Args:
        correlate: Whether to correlate instead.
        effort: "estimate" predicts the methods' times. "measure" times them and remembers the winner.
        memory_limit: For images on the host, the most bytes to work in. The work is then done in tiles.
    """

    _role = "image"

    def __init__(
        self,
        x: Array,
        k: Array,
        *,
        mode: Mode = "same",
        boundary: Boundary = "constant",
        fill: float = 0.0,
        origin: Integers = 0,
        axes: Integers | None = None,
        nan: NanPolicy = "propagate",
        normalize: bool = False,
        dtype: Any = None,
        method: str = "auto",
        device: str = "auto",
        stream: Any = None,
        correlate: bool = False,
        effort: Effort = "estimate",
        memory_limit: int | None = None,
    ) -> None:
        self._options = checked_options(locals(), expected_runs=RUNS_OF_A_PLAN)
        self._for_masked_integers: ConvolutionPlan | None = None
        with on_stream(split_mask(x)[0], stream) as x:
            image = operand(x, "image")
            self._taps = copied_taps(k)
            self._prepare(image)

    def __call__(self, x: Array, *, out: Array | None = None, stream: Any = None) -> Array:
        """Runs the plan on `x`, which has the planned shape, type and device, and any strides."""
        samples, mask = split_mask(x)
        if mask is None:
            return super().__call__(samples, out=out, stream=stream)
        gapped = with_nan(samples, mask, "image")
        is_as_planned = dtype_name(np.asarray(samples).dtype, "image") == self._pattern.dtype
        plan = self._for_type(gapped.dtype) if is_as_planned else self
        return Plan.__call__(plan, gapped, out=out, stream=stream)

    def _for_type(self, dtype: np.dtype[Any]) -> "ConvolutionPlan":
        """Integers hold no NaN, so the first masked ones get a second plan, for floating point."""
        if dtype.name == self._pattern.dtype:
            return self
        if self._for_masked_integers is None:
            growth = dtype.itemsize // np.dtype(self._pattern.dtype).itemsize
            strides = tuple(growth * stride for stride in self._pattern.strides)
            second = copy.copy(self)  # As a pickle would be: the problem without its native plan.
            second._pattern = self._pattern._replace(dtype=dtype.name, strides=strides)
            self._for_masked_integers = second
        return self._for_masked_integers

    def _make(self, pattern: _native.View) -> _native.ConvolutionPlan:
        return _native_plan(pattern, self._pattern.memory, self._taps, self._options)

    def adjoint(self, y: Array, *, out: Array | None = None, stream: Any = None) -> Array:
        """Applies the adjoint of the plan's linear part, that is without `fill` and any rounding.

        `y` has the shape and type of the plan's output. The result has the image's shape, and the floating-
        point type of the sums. A plan that interpolates over NaN has no adjoint.
        """
        with on_stream(masked_as_nan(y, "argument"), stream) as y:
            result = operand(y, "argument")
            return _run_adjoint(
                self._runner_for(result), result, self._pattern.shape, self._pattern.dtype, out
            )
