"""A convolution that the caller keeps, with its taps."""

import copy
import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faltung import _native
from faltung._arrays import (
    Array,
    Operand,
    dtype_name,
    on_stream,
    operand,
)
from faltung._arrays.masked import masked_as_nan, split_mask, with_nan
from faltung._cache import new_runner, with_room
from faltung._convolution_runs import (
    ConvolutionRunner,
    native_plan,
    plan_for,
    run_adjoint,
    run_kernel_gradient,
)
from faltung._convolve import checked_options
from faltung._options import (
    RUNS_OF_A_PLAN,
    Boundary,
    Effort,
    Integers,
    Mode,
    NanPolicy,
)
from faltung._plan import Pattern, Plan
from faltung._taps import (
    copied_taps,
    in_order,
    on_host,
    taps_beside,
    wrapped_taps,
)
from faltung.kernels import Kernel

_NOT_PICKLED = ("_changing", "_place", "_for_masked_integers")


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
                self._runner = new_runner(lambda: plan_for(image, taps, self._options))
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

    def _runner_for(self, source: Operand) -> ConvolutionRunner:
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
                return native_plan(pattern, self._pattern.memory, taps, options)
            taps = taps.taps(rank)
        if self._is_complex and taps.dtype.kind != "c":
            taps = taps.astype(np.complex128)
        return native_plan(pattern, self._pattern.memory, on_host(taps).view, self._options)

    def adjoint(self, y: Array, *, out: Array | None = None, stream: Any = None) -> Array:
        """Applies the adjoint of the plan's linear part, that is without `fill` and any rounding.

        `y` has the shape and type of the plan's output. The result has the image's shape, and the floating-
        point type of the sums. A plan that interpolates over NaN has no adjoint.
        """
        with on_stream(masked_as_nan(y, "argument"), stream) as y:
            result = operand(y, "argument")
            return run_adjoint(self._runner_for(result), result, None, self._pattern, out)

    def kernel_gradient(self, x: Array, y: Array, *, out: Array | None = None, stream: Any = None) -> Array:
        """The gradient in the kernel of `sum(conj(y) * plan(x)).real`, whatever the plan's taps.

        `y` has the shape and type of the plan's output. The result has the kernel's shape, and the floating-
        point type of the sums. A plan that normalises or interpolates over NaN has no such gradient.
        """
        with on_stream(masked_as_nan(x, "image"), stream) as x:
            image, cotangent = operand(x, "image"), operand(masked_as_nan(y, "cotangent"), "cotangent")
            return run_kernel_gradient(self._runner_for(image), image, cotangent, self._kernel_shape, out)
