"""Convolution for PyTorch's autograd, differentiable any number of times in the image and the kernel.

The convolution and its adjoint are each other's derivative in the image, and both run on faltung. The
gradient in the kernel is a correlation of two images, which PyTorch's FFT does on their device. In
forward mode, each operand's tangent takes that operand's place in one more convolution.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from faltung import _native
from faltung._arrays import Array, dtype_name
from faltung._convolve import adjoint_once, checked_options, run_once
from faltung._options import Boundary, ConvolutionOptions, Integers, Mode, flag
from faltung._taps import copied_taps

__all__ = ["convolve", "correlate"]


@dataclass(frozen=True)
class _Problem:
    taps: NDArray[Any]
    options: ConvolutionOptions
    image_shape: tuple[int, ...]
    image_dtype: str

    def linear_part(self, image: torch.Tensor) -> "_Problem":
        return replace(self, options=self.options._replace(fill=0.0), image_dtype=dtype_name(image.dtype))

    def margins(self, kernel_axis: int) -> tuple[int, int]:
        """How far the kernel reaches past the two ends of the image."""
        origins = self.options.origin or (0,)
        taps, origin = self.taps.shape[kernel_axis], origins[kernel_axis % len(origins)]
        return _native.margins(self.options.mode, taps, origin, self.options.correlate)


def _extended(image: torch.Tensor, problem: _Problem) -> torch.Tensor:
    """`image` has the filtered axes last."""
    rank = problem.taps.ndim
    if problem.options.boundary == "constant":
        widths = [width for axis in reversed(range(rank)) for width in problem.margins(axis)]
        return torch.nn.functional.pad(image, widths, value=problem.options.fill)
    for axis in range(rank):
        (before, after), extent = problem.margins(axis), image.shape[axis - rank]
        sources = _native.source_indices(-before, extent + after, extent, problem.options.boundary)
        image = image.index_select(axis - rank, torch.from_numpy(sources).to(image.device))
    return image


def _fast_length(least: int) -> int:
    unit = 1 << max(least.bit_length() - 4, 0)
    return next(factor * unit for factor in (8, 9, 10, 12, 14, 15, 16) if factor * unit >= least)


def _as_gradient_of(tensor_dtype: torch.dtype, gradient: torch.Tensor) -> torch.Tensor:
    return (gradient if tensor_dtype.is_complex else gradient.real).to(tensor_dtype)


def _kernel_gradient(
    image: torch.Tensor, kernel: torch.Tensor, cotangent: torch.Tensor, problem: _Problem
) -> torch.Tensor:
    if cotangent.numel() == 0:
        return torch.zeros_like(kernel)
    last = tuple(range(-kernel.ndim, 0))
    axes = problem.options.axes or last
    extended = _extended(image.to(cotangent.dtype).movedim(axes, last), problem)
    lengths = [_fast_length(extended.shape[axis]) for axis in last]
    fft = torch.fft
    forward, inverse = (fft.fftn, fft.ifftn) if cotangent.is_complex() else (fft.rfftn, fft.irfftn)
    spectra = forward(extended, lengths, last) * forward(cotangent.movedim(axes, last), lengths, last).conj()
    spectrum = spectra.reshape(-1, *spectra.shape[-kernel.ndim :]).sum(0)
    lags = inverse(spectrum, lengths, last)[tuple(map(slice, kernel.shape))]
    gradient = lags if problem.options.correlate else lags.flip(last).conj()
    return _as_gradient_of(kernel.dtype, gradient).to(kernel.device)


def _tangent(function: Any, operands: Any, tangents: Any, linear: _Problem, whole: _Problem) -> torch.Tensor:
    """The product rule. A missing tangent is not taken for zeros, since 0 times a NaN is NaN."""
    (data, kernel), (of_data, of_kernel, _) = operands, tangents
    terms = [] if of_data is None else [function.apply(of_data, kernel, linear)]
    if of_kernel is not None:
        terms.append(function.apply(data, of_kernel, replace(whole, taps=copied_taps(of_kernel.detach()))))
    return sum(terms[1:], terms[0])


class _Convolution(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, image: torch.Tensor, kernel: torch.Tensor, problem: _Problem) -> torch.Tensor:
        context.save_for_backward(image if context.needs_input_grad[1] else None, kernel)
        context.save_for_forward(image, kernel)
        context.set_materialize_grads(False)
        context.problem = problem
        return run_once(image, problem.taps, None, None, problem.options)

    @staticmethod
    def jvp(context: Any, *tangents: torch.Tensor | None) -> torch.Tensor:
        problem = context.problem
        unfilled = replace(problem, options=problem.options._replace(fill=0.0))
        return _tangent(_Convolution, context.saved_tensors, tangents, unfilled, problem)

    @staticmethod
    def backward(context: Any, cotangent: torch.Tensor | None) -> tuple[torch.Tensor | None, ...]:
        if cotangent is None:
            return None, None, None
        (image, kernel), problem = context.saved_tensors, context.problem
        of_image = of_kernel = None
        if context.needs_input_grad[0]:
            spread = _Adjoint.apply(cotangent, kernel, problem)
            of_image = _as_gradient_of(getattr(torch, problem.image_dtype), spread)
        if context.needs_input_grad[1]:
            of_kernel = _kernel_gradient(image, kernel, cotangent, problem)
        return of_image, of_kernel, None


class _Adjoint(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, result: torch.Tensor, kernel: torch.Tensor, problem: _Problem) -> torch.Tensor:
        context.save_for_backward(result, kernel)
        context.save_for_forward(result, kernel)
        context.set_materialize_grads(False)
        context.problem = problem
        if result.numel() == 0:
            return result.new_zeros(problem.image_shape)
        return adjoint_once(result, problem.image_shape, problem.image_dtype, problem.taps, problem.options)

    @staticmethod
    def jvp(context: Any, *tangents: torch.Tensor | None) -> torch.Tensor:
        return _tangent(_Adjoint, context.saved_tensors, tangents, context.problem, context.problem)

    @staticmethod
    def backward(context: Any, cotangent: torch.Tensor | None) -> tuple[torch.Tensor | None, ...]:
        if cotangent is None:
            return None, None, None
        (result, kernel), problem = context.saved_tensors, context.problem.linear_part(cotangent)
        of_result = of_kernel = None
        if context.needs_input_grad[0]:
            of_result = _Convolution.apply(cotangent, kernel, problem)
        if context.needs_input_grad[1]:
            of_kernel = _kernel_gradient(cotangent, kernel, result, problem)
        return of_result, of_kernel, None


def _apply(given: dict[str, Any]) -> torch.Tensor:
    image, kernel = given["x"], given["k"]
    if not isinstance(image, torch.Tensor):
        raise TypeError(f"the image is of type {type(image).__name__}; expected a torch.Tensor")
    fixed = {"nan": "propagate", "dtype": None, "device": "auto", "normalize": False}
    options = checked_options(given | fixed, expected_runs=1)
    if torch.is_grad_enabled() and getattr(given["fill"], "requires_grad", False):
        raise ValueError("fill requires a gradient, which only the image and the kernel get; detach it")
    # PyTorch refuses to read a list of tensors that require gradients, which would otherwise get none.
    values = kernel.detach() if isinstance(kernel, torch.Tensor) else kernel
    taps = copied_taps(values)
    if not isinstance(kernel, torch.Tensor):
        kernel = torch.from_numpy(taps)
    if flag("normalize", given["normalize"]):
        # Dividing here lets autograd see it. The engine judges whether the sum is too near zero.
        run_once(np.empty((0,) * taps.ndim), taps, None, None, _only_normalizing(options))
        kernel, taps = kernel / kernel.sum(), taps / taps.sum(dtype=np.result_type(taps, float))
    problem = _Problem(taps, options, tuple(image.shape), dtype_name(image.dtype, "image"))
    return _Convolution.apply(image, kernel, problem)


def _only_normalizing(options: ConvolutionOptions) -> ConvolutionOptions:
    return options._replace(normalize=True, axes=(), method="auto", device="cpu")


def convolve(
    x: torch.Tensor,
    k: Array,
    *,
    mode: Mode = "same",
    boundary: Boundary = "constant",
    fill: float = 0.0,
    origin: Integers = 0,
    axes: Integers | None = None,
    normalize: bool = False,
    method: str = "auto",
) -> torch.Tensor:
    """`faltung.convolve` with gradients. The kernel is read back once, so a copy on the CPU saves a wait."""
    return _apply({**locals(), "correlate": False})


def correlate(
    x: torch.Tensor,
    k: Array,
    *,
    mode: Mode = "same",
    boundary: Boundary = "constant",
    fill: float = 0.0,
    origin: Integers = 0,
    axes: Integers | None = None,
    normalize: bool = False,
    method: str = "auto",
) -> torch.Tensor:
    """`faltung.correlate` with gradients."""
    return _apply({**locals(), "correlate": True})
