"""Makes and runs native convolution plans, for one-shot calls and for `ConvolutionPlan`."""

from typing import Any, TypeAlias

from faltung import _native
from faltung._arrays import (
    Array,
    NativeCall,
    Operand,
    needs_float64,
    produce,
)
from faltung._arrays.axis_order import order_with_rank
from faltung._options import (
    ConvolutionOptions,
)
from faltung._plan import Pattern
from faltung._process import usable_device
from faltung._runner import Runner
from faltung._taps import (
    in_order,
)
from faltung.kernels import Kernel

ConvolutionRunner: TypeAlias = Runner[_native.ConvolutionPlan]


def native_plan(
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


def plan_for(image: Operand, taps: Operand, options: ConvolutionOptions) -> _native.ConvolutionPlan:
    """A device's taps are read in the order of the image's stream."""
    if taps.device == "cpu":
        return native_plan(image.view, image.device, taps.view, options)
    made = []

    def make(pattern: _native.View, kernel: _native.View, _: _native.View, queue: _native.Queue) -> None:
        made.append(native_plan(pattern, image.device, kernel, options, queue))

    image.kind.launch(in_order(make, image, taps), (image, taps), image, None)
    return made[0]


def run_forward(runner: ConvolutionRunner, image: Operand, taps: Operand | None, out: Array | None) -> Array:
    if taps is None:
        return runner(image, out)
    call = in_order(runner.native.run_with, image, taps)
    return produce(
        call, image, runner.shape, runner.dtype, out, runner.turns, runner.order_for(image), [taps]
    )


def _type_of_sums(runner: ConvolutionRunner, image_dtype: str) -> str:
    narrow, wide = ("complex64", "complex128") if "complex" in runner.dtype else ("float32", "float64")
    return wide if needs_float64(image_dtype) or needs_float64(runner.dtype) else narrow


def run_kernel_gradient(
    runner: ConvolutionRunner, image: Operand, cotangent: Operand, shape: tuple[int, ...], out: Array | None
) -> Array:
    if (cotangent.kind, cotangent.device) != (image.kind, image.device):
        raise ValueError(
            f"the cotangent is a {cotangent.kind.name} array on {cotangent.device}; expected a "
            f"{image.kind.name} array on {image.device}, like the image"
        )
    dtype = _type_of_sums(runner, image.dtype)
    return produce(runner.native.kernel_gradient, image, shape, dtype, out, runner.turns, None, [cotangent])


def run_adjoint(
    runner: ConvolutionRunner,
    result: Operand,
    taps: Operand | None,
    image: Operand | Pattern,
    out: Array | None,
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
