"""Convolution and correlation, in one call or by a plan."""

import copy
import operator
import threading
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from faltung import _native
from faltung._arrays import (
    Array,
    NativeCall,
    Operand,
    dtype_name,
    needs_float64,
    on_stream,
    operand,
    output,
    produce,
)
from faltung._arrays.axis_order import dense_strides, order_with_rank
from faltung._arrays.masked import masked_as_nan, split_mask, with_nan
from faltung._cache import new_runner, run_cached, with_room
from faltung._memo import keep, plain_key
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
    outside,
    real,
    text,
)
from faltung._plan import Pattern, Plan
from faltung._process import usable_device
from faltung._runner import Runner
from faltung._taps import (
    any_taps,
    copied_taps,
    form_of,
    frozen,
    identity_of,
    in_order,
    on_host,
    taps_beside,
    wrapped_taps,
)
from faltung._warm import note_route, request_of, rerun
from faltung.kernels import Kernel

_Runner: TypeAlias = Runner[_native.ConvolutionPlan]

_NOT_PICKLED = ("_changing", "_place", "_for_masked_integers")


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


def _native_plan(
    image: _native.View,
    home: str,
    taps: _native.View | Kernel,
    options: ConvolutionOptions,
    queue: _native.Queue | None = None,
) -> _native.ConvolutionPlan:
    options = options._replace(device=usable_device(options.device, home))
    if isinstance(taps, Kernel):
        return _native.ConvolutionPlan(image, taps._native, options)
    plan_type: Any = _native.ConventionalPlan if options.conventions else _native.ConvolutionPlan
    plan: _native.ConvolutionPlan = plan_type(image, taps, options, queue)
    return plan


def _plan_for(image: Operand, taps: Operand, options: ConvolutionOptions) -> _native.ConvolutionPlan:
    """A device's taps are read in the order of the image's stream."""
    if taps.device == "cpu":
        return _native_plan(image.view, image.device, taps.view, options)
    made = []

    def make(pattern: _native.View, kernel: _native.View, _: _native.View, queue: _native.Queue) -> None:
        made.append(_native_plan(pattern, image.device, kernel, options, queue))

    image.kind.launch(in_order(make, image, taps), (image, taps), image, None)
    return made[0]


def _run(runner: _Runner, image: Operand, taps: Operand | None, out: Array | None) -> Array:
    if taps is None:
        return runner(image, out)
    call = in_order(runner.native.run_with, image, taps)
    return produce(
        call, image, runner.shape, runner.dtype, out, runner.turns, runner.order_for(image), [taps]
    )


def _type_of_sums(runner: _Runner, image_dtype: str) -> str:
    narrow, wide = ("complex64", "complex128") if "complex" in runner.dtype else ("float32", "float64")
    return wide if needs_float64(image_dtype) or needs_float64(runner.dtype) else narrow


def _run_kernel_gradient(
    runner: _Runner, image: Operand, cotangent: Operand, shape: tuple[int, ...], out: Array | None
) -> Array:
    if (cotangent.kind, cotangent.device) != (image.kind, image.device):
        raise ValueError(
            f"the cotangent is a {cotangent.kind.name} array on {cotangent.device}; expected a "
            f"{image.kind.name} array on {image.device}, like the image"
        )
    dtype = _type_of_sums(runner, image.dtype)
    return produce(runner.native.kernel_gradient, image, shape, dtype, out, runner.turns, None, [cotangent])


def _run_adjoint(
    runner: _Runner, result: Operand, taps: Operand | None, image: Operand | Pattern, out: Array | None
) -> Array:
    if (result.shape, result.dtype) != (runner.shape, runner.dtype):
        raise ValueError(
            f"the argument is {result.shape} {result.dtype}; expected {runner.shape} {runner.dtype}, like "
            "the plan's output"
        )
    call: NativeCall = runner.native.adjoint
    if taps is not None:
        call = in_order(runner.native.adjoint_with, result, taps)
    order = order_with_rank(result.axis_order(), len(image.shape))
    others = [] if taps is None else [taps]
    return produce(
        call, result, image.shape, _type_of_sums(runner, image.dtype), out, runner.turns, order, others
    )


def _with_plan(
    image: Operand, k: Array, options: ConvolutionOptions, use: Callable[[_Runner, Operand | None], Array]
) -> Array:
    """Finds a plan by the kernel's shape. `use` gets the taps unless the plan holds them already."""
    if isinstance(k, Kernel):  # It never changes, so it names its plan.
        plan = partial(_native_plan, image.view, image.device, k, options)
        return run_cached((options, k), plan, image, lambda runner: use(runner, None))
    taps = taps_beside(image, wrapped_taps(k))
    identity = identity_of(taps)
    came_with_the_plan = False

    def make() -> _native.ConvolutionPlan:
        nonlocal came_with_the_plan
        # A graph must set the taps itself, and the host's are given to a new plan outside any stream.
        came_with_the_plan = taps.device != "cpu" or image.kind.capture(image) is None
        return _plan_for(image, frozen(taps, identity), options)

    def use_with_taps(runner: _Runner) -> Array:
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
        result = _with_plan(image, k, options, lambda runner, taps: _run(runner, image, taps, out))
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
    return _with_plan(image, k, options, lambda runner, taps: _run_adjoint(runner, result, taps, image, None))


def kernel_gradient_once(
    x: Array, y: Array, kernel_shape: tuple[int, ...], options: ConvolutionOptions
) -> Array:
    """The gradient of `run_once` in such a kernel, by the same cached plan, whose taps do not matter."""
    image, cotangent = operand(x, "image"), operand(y, "cotangent")
    taps = any_taps(kernel_shape, cotangent.dtype)
    return run_cached(
        (options, form_of(taps)),
        lambda: _plan_for(image, taps, options),
        image,
        lambda runner: _run_kernel_gradient(runner, image, cotangent, kernel_shape, None),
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


class ConvolutionPlan(Plan[_native.ConvolutionPlan]):
    """A convolution for kernels of the shape of `k`, and images of the shape, type and device of `x`.

    Call it as `plan(x)` or `plan(x, out=y)`. Any thread may do so, on any stream: the runs take turns. The
    kernel is copied, and the values of `x` are not read. The other arguments are those of `convolve`, and:

    Args:
        correlate: Whether to correlate instead.
        effort: "estimate" predicts the methods' times. "measure" times them and remembers the winner.
        memory_limit: For images on the host, the most bytes to work in. The work is then done in tiles.
    """

    _role = "image"
    #: An array of the images' kind and device, by which to find the caller's stream.
    _place: Array | None
    #: None while they lie on the device.
    _taps: NDArray[Any] | Kernel | None

    def __init__(
        self,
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
        method: str = "auto",
        device: str = "auto",
        stream: Any = None,
        correlate: bool = False,
        effort: Effort = "estimate",
        memory_limit: int | None = None,
    ) -> None:
        self._options = checked_options(locals(), expected_runs=RUNS_OF_A_PLAN)
        self._start()
        with on_stream(split_mask(x)[0], stream) as x:
            image = operand(x, "image")
            if isinstance(k, Kernel):
                rank = len(k._native.axes_for(image.shape, self._options.axes))
                self._kernel_shape, self._kernel_dtype = tuple(k._native.shape(rank)), "float64"
                self._is_complex, self._taps = False, k
                self._prepare(image)
                return
            taps = taps_beside(image, wrapped_taps(k))
            self._kernel_shape, self._kernel_dtype = taps.shape, taps.dtype
            self._is_complex = taps.dtype.startswith("complex")
            self._taps = copied_taps(taps.array) if taps.device == "cpu" else None
            self._pattern, self._runner = Pattern.of(image), None
            if self._taps is None:
                self._runner = new_runner(lambda: _plan_for(image, taps, self._options))
            self._runner_for(image)
            if self._taps is None:
                self._give(taps, image)

    def set_kernel(self, k: Array | Kernel, *, stream: Any = None) -> None:
        """Takes new taps of the same shape, for the runs that follow. A complex plan also takes real ones.

        They are copied in the order of the stream. Those on the plan's device are not read back, and neither
        are they checked. After an error the plan keeps its old taps.
        """
        with self._changing:
            if self._place is None:
                self._set_before_first_run(k if isinstance(k, Kernel) else copied_taps(k))
                return
            with on_stream(self._place, stream) as array:
                place = operand(array, "plan")
                if isinstance(k, Kernel):
                    self._give_described(k, place)
                else:
                    self._give(taps_beside(place, wrapped_taps(k)), place)

    def _give_described(self, kernel: Kernel, place: Operand) -> None:
        runner = self._runner_for(place)

        def call(_: _native.View, at: _native.View, queue: _native.Queue) -> None:
            runner.native.set_kernel(kernel._native, at, queue)

        with_room(lambda: place.kind.launch(call, (place,), place, runner.turns))
        self._taps = kernel

    def _give(self, taps: Operand, place: Operand) -> None:
        runner = self._runner_for(place)
        values = copied_taps(taps.array) if taps.device == "cpu" else None
        given = taps if values is None else on_host(values)
        call = in_order(lambda _, *rest: runner.native.set_kernel(*rest), place, given)
        with_room(lambda: place.kind.launch(call, (place, given), place, runner.turns))
        self._taps, self._kernel_dtype = values, taps.dtype

    def _set_before_first_run(self, taps: NDArray[Any] | Kernel) -> None:
        """An unpickled plan does not know its device yet, so a stand-in judges the taps."""
        given = taps._native if isinstance(taps, Kernel) else on_host(taps).view
        self._described().native.set_kernel(given, _native.View.one_byte_on("cpu"), _native.Queue(0))
        self._taps = taps

    def _runner_for(self, source: Operand) -> _Runner:
        if self._place is not None and self._runner is not None:
            return self._runner
        with self._changing:
            runner = super()._runner_for(source)
            self._place = source.kind.empty(source.array, (0 if 0 in source.shape else 1,), "uint8")
        return runner

    def _read_taps(self) -> NDArray[Any] | Kernel:
        """Waits if they lie on the device."""
        with self._changing:
            if self._taps is not None:
                return self._taps
            taps, place = np.empty(self._kernel_shape, self._kernel_dtype), operand(self._place, "plan")
            runner = self._runner_for(place)
            read = runner.native.read_kernel
            place.kind.launch(lambda _, *rest: read(*rest), (place, on_host(taps)), place, runner.turns)
            return taps

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__() | {"_taps": self._read_taps()}
        return {name: value for name, value in state.items() if name not in _NOT_PICKLED}

    def __setstate__(self, state: dict[str, Any]) -> None:
        taps = state["_taps"]
        if "_kernel_shape" not in state:  # A pickle of 0.1.0 has only the taps.
            self._kernel_shape, self._is_complex = taps.shape, taps.dtype.kind == "c"
        self.__dict__.update(state)
        self._start()

    def _start(self) -> None:
        self._changing = threading.RLock()
        self._place = None
        self._for_masked_integers: ConvolutionPlan | None = None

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
        with self._changing:
            second = self._for_masked_integers
            if second is None:
                growth = dtype.itemsize // np.dtype(self._pattern.dtype).itemsize
                strides = tuple(growth * stride for stride in self._pattern.strides)
                second = copy.copy(self)  # As a pickle would be: the problem without its native plan.
                second._pattern = self._pattern._replace(dtype=dtype.name, strides=strides)
                self._for_masked_integers = second
            elif second._taps is not self._taps:
                second.set_kernel(self._taps)
                second._taps = self._taps
            return second

    def _make(self, pattern: _native.View) -> _native.ConvolutionPlan:
        taps = self._read_taps()
        if isinstance(taps, Kernel):
            rank = len(self._options.axes or self._kernel_shape)
            if not self._is_complex:
                # One that came by `set_kernel` spans the plan's axes, not the image's.
                options = self._options._replace(axes=self._options.axes or tuple(range(-rank, 0)))
                return _native_plan(pattern, self._pattern.memory, taps, options)
            taps = taps.taps(rank)
        if self._is_complex and taps.dtype.kind != "c":
            taps = taps.astype(np.complex128)
        return _native_plan(pattern, self._pattern.memory, on_host(taps).view, self._options)

    def adjoint(self, y: Array, *, out: Array | None = None, stream: Any = None) -> Array:
        """Applies the adjoint of the plan's linear part, that is without `fill` and any rounding.

        `y` has the shape and type of the plan's output. The result has the image's shape, and the floating-
        point type of the sums. A plan that interpolates over NaN has no adjoint.
        """
        with on_stream(masked_as_nan(y, "argument"), stream) as y:
            result = operand(y, "argument")
            return _run_adjoint(self._runner_for(result), result, None, self._pattern, out)

    def kernel_gradient(self, x: Array, y: Array, *, out: Array | None = None, stream: Any = None) -> Array:
        """The gradient in the kernel of `sum(conj(y) * plan(x)).real`, whatever the plan's taps.

        `y` has the shape and type of the plan's output. The result has the kernel's shape, and the floating-
        point type of the sums. A plan that normalises or interpolates over NaN has no such gradient.
        """
        with on_stream(masked_as_nan(x, "image"), stream) as x:
            image, cotangent = operand(x, "image"), operand(masked_as_nan(y, "cotangent"), "cotangent")
            return _run_kernel_gradient(self._runner_for(image), image, cotangent, self._kernel_shape, out)
