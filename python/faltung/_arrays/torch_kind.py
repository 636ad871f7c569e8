from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.utils.dlpack import to_dlpack

from faltung import _native
from faltung._arrays.axis_order import dense_strides
from faltung._arrays.element_types import NAMES, reject_type
from faltung._arrays.kind import Array, Kind, Operand, cuda_handle
from faltung._arrays.tangents import is_in_forward_mode, refuse_tangent

_NAME_OF = {getattr(torch, name): name for name in NAMES}


def _device_of(tensor: Array, role: str) -> str:
    if tensor.layout is not torch.strided:
        raise TypeError(f"the {role} has layout {tensor.layout}; expected a dense tensor")
    if tensor.is_cuda and torch.version.hip is None:
        return f"cuda:{tensor.get_device()}"
    if tensor.is_cpu:
        return "cpu"
    raise ValueError(f"the {role} is on {tensor.device}; expected the CPU or an NVIDIA GPU")


def is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, torch.cuda.OutOfMemoryError) or "can't allocate memory" in str(error)


class TorchKind(Kind):
    name = "PyTorch"

    def wrap(self, array: Array, role: str) -> Operand:
        refuse_tangent(array, f"the {role}")
        if array.requires_grad:
            if torch.is_grad_enabled():
                raise ValueError(f"the {role} requires a gradient; use faltung.torch.convolve, or detach it")
            array = array.detach()
        dtype = _NAME_OF.get(array.dtype) or reject_type(array.dtype, role)
        device = _device_of(array, role)
        array = array.resolve_conj().resolve_neg()
        view = _native.View.of_capsule(to_dlpack(array), dtype)
        return Operand(self, array, view, tuple(array.shape), dtype, device)

    def signature(self, array: Array) -> Hashable:
        if type(array) is not torch.Tensor or array.layout is not torch.strided or is_in_forward_mode():
            return None
        if (array.requires_grad and torch.is_grad_enabled()) or array.is_conj() or array.is_neg():
            return None
        try:
            if not array.data_ptr():
                return None
            layout = array.shape, array.stride(), array.dtype
        except RuntimeError:  # It has no memory of its own, as under `vmap`.
            return None
        if not array.is_cuda:
            return layout if array.is_cpu else None
        ordinal = array.get_device()
        return layout, ordinal, torch._C._cuda_getCurrentRawStream(ordinal)

    def place(self, array: Array) -> Any:
        return array.data_ptr()

    def wrap_output(self, array: Array) -> Operand:
        if array.is_conj() or array.is_neg():
            raise ValueError("out is a lazily conjugated or negated view; expected a plain tensor")
        return self.wrap(array, "output")

    def finish(self, written: Operand, out: Array | None) -> Array:
        if out is not None and not out.is_inference():
            # So that autograd notices if it had saved the old values.
            torch.autograd.graph.increment_version(out)
        return super().finish(written, out)

    def empty(self, like: Array, shape: tuple[int, ...], dtype: str) -> Array:
        try:
            return torch.empty(shape, dtype=getattr(torch, dtype), device=like.device)
        except RuntimeError as error:
            if is_out_of_memory(error):
                raise MemoryError(str(error)) from error
            raise

    def empty_in_order(
        self, like: Array, shape: tuple[int, ...], dtype: str, order: tuple[int, ...]
    ) -> Array:
        # Not a view, which autograd would forbid the caller to change in place.
        dense = self.empty(like, shape, dtype)
        return dense.set_(dense.untyped_storage(), 0, shape, dense_strides(shape, "uint8", order))

    def to_host(self, array: Array) -> NDArray[Any]:
        return np.asarray(array.numpy(force=True))

    def from_host(self, values: NDArray[Any], like: Array) -> Array:
        return torch.tensor(np.array(values, order="C"), device=like.device)

    def stream(self, source: Operand) -> int:
        if source.device == "cpu":
            return 0
        # `current_stream` builds an object, which takes as long as a launch.
        return int(torch._C._cuda_getCurrentRawStream(source.array.get_device()))

    def cuda_stream(self, ordinal: int) -> int:
        is_usable = torch.cuda.is_initialized() and ordinal < torch.cuda.device_count()
        return int(torch.cuda.current_stream(ordinal).cuda_stream) if is_usable else 0

    @contextmanager
    def on_stream(self, array: Array, stream: Any) -> Iterator[Array]:
        if not array.is_cuda:
            raise ValueError(f"a stream was given for a tensor on {array.device}; leave it out")
        if not isinstance(stream, torch.cuda.Stream):
            handle = cuda_handle(stream)
            stream = (
                torch.cuda.ExternalStream(handle, array.device)
                if handle
                else torch.cuda.default_stream(array.device)
            )
        if stream.device != array.device:
            raise ValueError(f"the stream is on {stream.device}, but the tensor is on {array.device}")
        with torch.cuda.stream(stream):
            yield array


KIND = TorchKind()
