"""Kernels that are no tensors. They are copied, since autograd would not notice a later change."""

import numpy as np
import torch

from faltung import _native
from faltung._arrays import Array, Operand, operand
from faltung._taps import copied_taps, in_order, wrapped_taps


def _copied_on_gpu(taps: Operand) -> torch.Tensor:
    """In the order of both libraries' streams. PyTorch's DLPack has neither that nor negative strides."""
    with torch._C._DisableFuncTorch():  # A transform would wrap the new tensor, and hide its memory.
        copy = torch.empty(taps.shape, dtype=getattr(torch, taps.dtype), device=taps.device)
        out = operand(copy, "kernel")
        in_order(_native.copy, out, taps)(taps.view, out.view, _native.Queue(out.kind.stream(out)))
    return copy


def _may_be_traced() -> bool:
    """A tracer would record the new tensor, but not the copy that fills it."""
    return bool(torch._C._len_torch_dispatch_stack() or torch.jit.is_tracing())


def as_tensor(kernel: Array, device: torch.device) -> torch.Tensor:
    """Taps on the image's GPU stay there."""
    if torch.compiler.is_compiling():
        return torch.from_numpy(np.array(kernel))
    if device.type == "cuda" and hasattr(kernel, "__dlpack_device__") and not _may_be_traced():
        taps = wrapped_taps(kernel)
        if taps.device == str(device) and 0 not in taps.shape:
            return _copied_on_gpu(taps)
    # PyTorch refuses to read a list of tensors that require gradients, which would otherwise get none.
    return torch.from_numpy(copied_taps(kernel))
