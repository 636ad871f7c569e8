"""Convolution for PyTorch, differentiable any number of times in the image and the kernel.

These are registered operators, so they also work under `torch.compile`, `torch.func` and CUDA graphs.
"""

from typing import Any

import torch

from faltung._arrays import Array
from faltung._options import Boundary, Integers, Mode, flag, integer, integers, outside, real, text
from faltung.kernels import Kernel
from faltung.torch import _batching, _derivatives
from faltung.torch._described import spelled_out
from faltung.torch._eager import convolve_plainly, is_plain
from faltung.torch._kernels import as_tensor
from faltung.torch._operators import CONVOLVE, WIDE_TYPES, Settings

__all__ = ["convolve", "correlate"]

_derivatives.register()
_batching.register()


def _integers(name: str, values: Any) -> tuple[int, ...]:
    """The compiler cannot follow NumPy's test for a sequence."""
    if isinstance(values, (tuple, list)) and values:
        return tuple([integer(name, value) for value in values])
    return integers(name, values)


def _fill(value: Any) -> float:
    if isinstance(value, float) or (torch.compiler.is_compiling() and isinstance(value, int)):
        return float(value)
    if torch.is_grad_enabled() and getattr(value, "requires_grad", False):
        raise ValueError("fill requires a gradient, which only the image and the kernel get; detach it")
    return real("fill", value)


def _normalized(kernel: torch.Tensor, image: torch.Tensor, rank: int) -> torch.Tensor:
    """Dividing here lets autograd see it. The engine then refuses a sum that was zero, or too near it."""
    is_wide = image.dtype in WIDE_TYPES or not (kernel.is_floating_point() or kernel.is_complex())
    kernel = kernel.to(torch.promote_types(kernel.dtype, torch.float64 if is_wide else torch.float32))
    sums = kernel.sum(tuple(range(-min(rank, kernel.ndim), 0)), keepdim=True)
    return kernel / torch.where(sums == 0, 1, sums)


def _apply(image: torch.Tensor, k: Array, settings: Settings) -> torch.Tensor:
    if not isinstance(image, torch.Tensor):
        raise TypeError(f"the image is of type {type(image).__name__}; expected a torch.Tensor")
    if isinstance(k, Kernel):
        return _apply_described(image, k, settings)
    kernel = k if isinstance(k, torch.Tensor) else as_tensor(k, image.device)
    if image.dtype == torch.bfloat16:
        image = image.float()
    if settings.sums_to_one:
        kernel = _normalized(kernel, image, len(settings.axes) or kernel.ndim)
    if settings.method == "separable":  # Only the host can find the factors.
        kernel = kernel.cpu()
    if is_plain(image, kernel):
        return convolve_plainly(image, kernel, settings)
    return CONVOLVE(image, kernel, *settings)


def _apply_described(image: torch.Tensor, kernel: Kernel, settings: Settings) -> torch.Tensor:
    axes, parts = spelled_out(kernel, image, settings.axes, settings.method)
    if len(parts) == 1:
        return _apply(image, parts[0][0], settings._replace(axes=axes))
    if len(settings.origin) not in (0, 1, len(axes)):
        raise ValueError(f"origin has {len(settings.origin)} values; expected one, or {len(axes)}")
    fill = settings.fill
    origins = tuple(settings.origin or (0,)) * len(axes)
    for axis, (line, total), origin in zip(axes, parts, origins, strict=False):
        along = settings._replace(axes=(axis,), origin=(origin,), fill=fill, method="auto")
        image = _apply(image, line, along)
        fill *= 1.0 if settings.sums_to_one else total
    return image


def _settings(
    k: Array | Kernel,
    mode: str,
    boundary: str | None,
    fill: Any,
    origin: Any,
    axes: Any,
    normalize: bool,
    method: str,
    correlates: bool,
) -> Settings:
    boundary, fill = outside(boundary, fill, mode, isinstance(k, Kernel) and k.is_built_in)
    return Settings(
        text("mode", mode),
        text("boundary", boundary),
        _fill(fill),
        _integers("origin", origin),
        _integers("axes", axes),
        correlates,
        flag("normalize", normalize),
        text("method", method),
    )


def convolve(
    x: torch.Tensor,
    k: Array | Kernel,
    *,
    mode: Mode = "same",
    boundary: Boundary | None = None,
    fill: float | None = None,
    origin: Integers = 0,
    axes: Integers | None = None,
    normalize: bool = False,
    method: str = "auto",
) -> torch.Tensor:
    """`faltung.convolve` with gradients. With both tensors on one GPU, neither direction waits for it."""
    return _apply(x, k, _settings(k, mode, boundary, fill, origin, axes, normalize, method, False))


def correlate(
    x: torch.Tensor,
    k: Array | Kernel,
    *,
    mode: Mode = "same",
    boundary: Boundary | None = None,
    fill: float | None = None,
    origin: Integers = 0,
    axes: Integers | None = None,
    normalize: bool = False,
    method: str = "auto",
) -> torch.Tensor:
    """`faltung.correlate` with gradients."""
    return _apply(x, k, _settings(k, mode, boundary, fill, origin, axes, normalize, method, True))
