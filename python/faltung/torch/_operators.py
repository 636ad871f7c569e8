"""The three operators: what they compute, and the shapes, types and strides that a compiler is told."""

import functools
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch

from faltung._arrays import dtype_name
from faltung._arrays.axis_order import axis_order, order_with_rank
from faltung._convolve import adjoint_once, checked_options, kernel_gradient_once, run_once
from faltung._options import ConvolutionOptions

LIBRARY = torch.library.Library("faltung", "DEF")

#: Images of these are summed in float64.
WIDE_TYPES = (torch.int32, torch.uint32, torch.int64, torch.uint64, torch.float64, torch.complex128)


class Settings(NamedTuple):
    """The last arguments of each operator."""

    mode: str
    boundary: str
    fill: float
    origin: Sequence[int]
    axes: Sequence[int]
    correlate: bool
    #: The caller has normalised the kernel, and the convolution is to check that.
    sums_to_one: bool
    method: str

    def axes_from_end(self, image_rank: int, kernel_rank: int) -> list[int]:
        """These name the same axes of the image and of the result, whatever is put before them."""
        axes = list(self.axes or range(-kernel_rank, 0))
        if not 0 < len(axes) <= kernel_rank or not all(-image_rank <= axis < image_rank for axis in axes):
            raise ValueError(
                f"a kernel of {kernel_rank} axes cannot filter axes {axes} of an image with {image_rank}"
            )
        return [axis % image_rank - image_rank for axis in axes]


_SETTINGS = (
    "str mode, str boundary, float fill, int[] origin, int[] axes, "
    "bool correlate, bool sums_to_one, str method"
)


@functools.lru_cache(maxsize=256)
def options_of(settings: Settings) -> ConvolutionOptions:
    fixed = {"nan": "propagate", "dtype": None, "device": "auto", "normalize": settings.sums_to_one}
    lists = {"origin": settings.origin or None, "axes": settings.axes or None}
    return checked_options(settings._asdict() | fixed | lists, expected_runs=1)


def _options(given: Sequence[Any]) -> ConvolutionOptions:
    mode, boundary, fill, origin, axes, *rest = given
    return options_of(Settings(mode, boundary, fill, tuple(origin), tuple(axes), *rest))


def _convolve(image: torch.Tensor, kernel: torch.Tensor, *settings: Any) -> torch.Tensor:
    return run_once(image.detach(), kernel.detach(), None, None, _options(settings))


def _adjoint(cotangent: torch.Tensor, kernel: torch.Tensor, shape: list[int], *settings: Any) -> torch.Tensor:
    if cotangent.numel() == 0:
        return cotangent.new_zeros(shape)
    dtype = dtype_name(cotangent.dtype)
    return adjoint_once(cotangent.detach(), tuple(shape), dtype, kernel.detach(), _options(settings))


def _kernel_gradient(
    image: torch.Tensor, cotangent: torch.Tensor, shape: list[int], *settings: Any
) -> torch.Tensor:
    return kernel_gradient_once(image.detach(), cotangent.detach(), tuple(shape), _options(settings))


def _empty_in_order_of(source: torch.Tensor, shape: Sequence[int], dtype: torch.dtype) -> torch.Tensor:
    # Symbolic sizes cannot be the keys of a cache.
    order = order_with_rank(axis_order.__wrapped__(source.shape, source.stride()), len(shape))
    return torch.empty_permuted(shape, order or tuple(range(len(shape))), dtype=dtype, device=source.device)


def _result_shape(image: Sequence[int], kernel: Sequence[int], settings: Settings) -> list[int]:
    axes = settings.axes_from_end(len(image), len(kernel))
    shape, stack = list(image), list(kernel[: -len(axes)])
    growth = {"full": 1, "valid": -1}.get(settings.mode, 0)
    for axis, taps in zip(axes, kernel[-len(axes) :], strict=True):
        if shape[axis] != 0:
            shape[axis] = shape[axis] + growth * (taps - 1)
    for axis in range(-1, -len(image) - 1, -1):
        if stack and axis not in axes:
            kernels = stack.pop()
            shape[axis] = kernels if shape[axis] == 1 else shape[axis]
    return stack + shape


def _fake_convolve(image: torch.Tensor, kernel: torch.Tensor, *settings: Any) -> torch.Tensor:
    dtype = torch.float64 if image.dtype in WIDE_TYPES else torch.float32
    if image.is_complex() or kernel.is_complex():
        dtype = torch.promote_types(dtype, torch.complex64)
    return _empty_in_order_of(image, _result_shape(image.shape, kernel.shape, Settings(*settings)), dtype)


def _fake_adjoint(cotangent: torch.Tensor, _: torch.Tensor, shape: list[int], *__: Any) -> torch.Tensor:
    return _empty_in_order_of(cotangent, shape, cotangent.dtype)


def _fake_kernel_gradient(
    _: torch.Tensor, cotangent: torch.Tensor, shape: list[int], *__: Any
) -> torch.Tensor:
    return cotangent.new_empty(shape)


def untraced(function: Callable[..., Any]) -> Any:
    """Keeps the compiler out of a function that it meets in a plain call, without importing the compiler."""
    hidden = torch._disable_dynamo(function)
    return lambda *arguments: (hidden if "torch._dynamo" in sys.modules else function)(*arguments)


def _define(name: str, operands: str, run: Callable[..., Any], fake: Callable[..., Any]) -> Any:
    LIBRARY.define(f"{name}({operands}, {_SETTINGS}) -> Tensor", tags=[torch.Tag.pt2_compliant_tag])
    LIBRARY.impl(name, untraced(run), "CompositeExplicitAutograd")
    torch.library.register_fake(f"faltung::{name}", fake, lib=LIBRARY)
    return getattr(torch.ops.faltung, name).default


CONVOLVE = _define("convolve", "Tensor image, Tensor kernel", _convolve, _fake_convolve)
ADJOINT = _define("adjoint", "Tensor cotangent, Tensor kernel, SymInt[] image_shape", _adjoint, _fake_adjoint)
KERNEL_GRADIENT = _define(
    "kernel_gradient",
    "Tensor image, Tensor cotangent, SymInt[] kernel_shape",
    _kernel_gradient,
    _fake_kernel_gradient,
)
