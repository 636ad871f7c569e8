"""The rules for `vmap`. The mapped axis becomes the first of the batch and of the stack, in one call."""

from collections.abc import Sequence
from typing import Any

import torch

from faltung.torch._operators import ADJOINT, CONVOLVE, KERNEL_GRADIENT, LIBRARY, Settings

_Mapped = Sequence[int | None]


def _rank(tensor: torch.Tensor, mapped: int | None) -> int:
    return int(tensor.ndim) - (mapped is not None)


def _leading(tensor: torch.Tensor, mapped: int | None, rank: int) -> torch.Tensor:
    """The mapped axis, or one of length 1, and then `rank` axes."""
    tensor = tensor.unsqueeze(0) if mapped is None else tensor.movedim(mapped, 0)
    return tensor[(slice(None), *[None] * (rank + 1 - tensor.ndim))]


def _for_each(cotangent: torch.Tensor, mapped: int | None, count: int) -> torch.Tensor:
    return cotangent.expand(count, *cotangent.shape) if mapped is None else cotangent.movedim(mapped, 0)


def _padded(shape: Sequence[int], count: int, rank: int) -> list[int]:
    return [count, *[1] * (rank - len(shape)), *shape]


def _with_axes(given: Sequence[Any], image_rank: int, kernel_rank: int) -> Settings:
    settings = Settings(*given)
    return settings._replace(axes=settings.axes_from_end(image_rank, kernel_rank))


def _convolve(
    _: Any, mapped: _Mapped, image: torch.Tensor, kernel: torch.Tensor, *given: Any
) -> tuple[torch.Tensor, int]:
    ranks = _rank(image, mapped[0]), _rank(kernel, mapped[1])
    operands = _leading(image, mapped[0], max(ranks)), _leading(kernel, mapped[1], max(ranks))
    return CONVOLVE(*operands, *_with_axes(given, *ranks)), 0


def _adjoint(
    info: Any, mapped: _Mapped, cotangent: torch.Tensor, kernel: torch.Tensor, shape: list[int], *given: Any
) -> tuple[torch.Tensor, int]:
    count, rank = info.batch_size, _rank(cotangent, mapped[0])
    operands = _for_each(cotangent, mapped[0], count), _leading(kernel, mapped[1], rank)
    settings = _with_axes(given, len(shape), _rank(kernel, mapped[1]))
    return ADJOINT(*operands, _padded(shape, count, rank), *settings).reshape(count, *shape), 0


def _kernel_gradient(
    info: Any, mapped: _Mapped, image: torch.Tensor, cotangent: torch.Tensor, shape: list[int], *given: Any
) -> tuple[torch.Tensor, int]:
    count, rank = info.batch_size, _rank(cotangent, mapped[1])
    operands = _leading(image, mapped[0], rank), _for_each(cotangent, mapped[1], count)
    settings = _with_axes(given, _rank(image, mapped[0]), len(shape))
    return KERNEL_GRADIENT(*operands, _padded(shape, count, rank), *settings).reshape(count, *shape), 0


def register() -> None:
    for operator, rule in ((CONVOLVE, _convolve), (ADJOINT, _adjoint), (KERNEL_GRADIENT, _kernel_gradient)):
        torch.library.register_vmap(operator, rule, lib=LIBRARY)
