"""The operators as each other's derivatives.

Each is a derivative of one form, the real part of `sum(conj(cotangent) * convolve(image, kernel))`, in one
of its three operands. So its own derivative in an operand is the operator that gives that operand.

`torch.library.register_autograd` has neither forward mode nor `torch.func`, so the rules are registered as
PyTorch's own are: as the operator's kernel for autograd, which sees one level of a transform at a time.
"""

from collections.abc import Sequence
from enum import Enum
from functools import partial
from typing import Any, NamedTuple

import torch
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd import forward_ad
from torch.autograd.function import _SingleLevelFunction

from faltung.torch._operators import ADJOINT, CONVOLVE, KERNEL_GRADIENT, LIBRARY, Settings, untraced


class Role(Enum):
    IMAGE = ADJOINT
    COTANGENT = CONVOLVE
    KERNEL = KERNEL_GRADIENT


#: What the operator that gives each role takes.
_OPERANDS = {
    Role.IMAGE: (Role.COTANGENT, Role.KERNEL),
    Role.COTANGENT: (Role.IMAGE, Role.KERNEL),
    Role.KERNEL: (Role.IMAGE, Role.COTANGENT),
}


class _Call(NamedTuple):
    gives: Role
    #: The operator's arguments after its two tensors.
    rest: tuple[Any, ...]
    #: The caller's modes, which the outer levels of a transform need again.
    records: bool
    carries_tangents: bool


def _evaluate(
    role: Role, operands: dict[Role, torch.Tensor], shape: Sequence[int], settings: Settings
) -> torch.Tensor:
    tensors = [operands[each] for each in _OPERANDS[role]]
    return role.value(*tensors, *([] if role is Role.COTANGENT else [shape]), *settings)


def _varying(role: Role, settings: Settings) -> Settings:
    """For a call in which a tangent or a gradient stands in this role."""
    if role is Role.IMAGE:
        return settings._replace(fill=0.0)
    return (
        settings._replace(method="auto")
        if role is Role.KERNEL and settings.method == "separable"
        else settings
    )


def gradients_of(
    gives: Role,
    settings: Settings,
    patterns: Sequence[tuple[torch.Size, torch.dtype, torch.device]],
    saved: Sequence[torch.Tensor | None],
    needs: Sequence[bool],
    incoming: torch.Tensor,
) -> list[torch.Tensor | None]:
    """In the two operands of the operator that gave this role."""
    roles, gradients = _OPERANDS[gives], [None, None]
    operands = dict(zip(roles, saved, strict=True)) | {gives: incoming}
    for index, (shape, dtype, device) in enumerate(patterns):
        if needs[index]:
            gradient = _evaluate(roles[index], operands, shape, _varying(gives, settings))
            is_too_wide = gradient.is_complex() and not dtype.is_complex
            gradients[index] = (gradient.real if is_too_wide else gradient).to(device, dtype)
    return gradients


class _Function(_SingleLevelFunction):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, first: torch.Tensor, second: torch.Tensor, call: _Call) -> torch.Tensor:
        needs = context.needs_input_grad
        context.save_for_backward(first if needs[1] else None, second if needs[0] else None)
        context.save_for_forward(first, second)
        context.set_materialize_grads(False)
        context.gives = call.gives
        context.settings = Settings(*call.rest[-len(Settings._fields) :])._replace(sums_to_one=False)
        context.patterns = [(tensor.shape, tensor.dtype, tensor.device) for tensor in (first, second)]
        with (
            torch.set_grad_enabled(call.records),
            forward_ad._set_fwd_grad_enabled(call.carries_tangents),
            torch._C._AutoDispatchBelowAutograd(),
        ):
            result = call.gives.value(first, second, *call.rest)
        context.shape = result.shape
        return result

    @staticmethod
    def backward(context: Any, incoming: torch.Tensor | None) -> tuple[torch.Tensor | None, ...]:
        if incoming is None:
            return None, None, None
        saved, needs = context.saved_tensors, context.needs_input_grad
        return *gradients_of(context.gives, context.settings, context.patterns, saved, needs, incoming), None

    @staticmethod
    def jvp(context: Any, *tangents: torch.Tensor | None) -> torch.Tensor:
        """The product rule. A missing tangent is not taken for zeros, since 0 times a NaN is NaN."""
        roles = _OPERANDS[context.gives]
        with forward_ad._set_fwd_grad_enabled(True):  # For the tangents of outer levels.
            primals = [forward_ad.unpack_dual(tensor, level=0).primal for tensor in context.saved_tensors]
            operands = dict(zip(roles, primals, strict=True))
            terms = [
                _evaluate(
                    context.gives, operands | {role: tangent}, context.shape, _varying(role, context.settings)
                )
                for role, tangent in zip(roles, tangents, strict=False)
                if tangent is not None
            ]
            return sum(terms[1:], terms[0])


def _differentiable(gives: Role, first: torch.Tensor, second: torch.Tensor, *rest: Any) -> torch.Tensor:
    records = torch.is_grad_enabled()
    call = _Call(gives, rest, records, torch._C._is_fwd_grad_enabled())
    if torch._C._are_functorch_transforms_active():
        with enable_single_level_autograd_function():
            return _Function.apply(first, second, call)
    if forward_ad._current_level >= 0 or (records and (first.requires_grad or second.requires_grad)):
        return _Function.apply(first, second, call)
    with torch._C._AutoDispatchBelowAutograd():
        return gives.value(first, second, *rest)


def register() -> None:
    for role in Role:
        LIBRARY.impl(role.value, untraced(partial(_differentiable, role)), "Autograd")
