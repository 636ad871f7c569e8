from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import cupy
import numpy as np
from numpy.typing import NDArray

from faltung import _native
from faltung._arrays.element_types import name_of
from faltung._arrays.kind import Array, Kind, Operand, cuda_handle

#: Tells DLPack's producer not to wait: the work goes on the producer's own stream.
_NO_SYNCHRONISATION = -1


def _stream_of(handle: int) -> Any:
    if handle == 0:
        return cupy.cuda.Stream.null
    if not hasattr(cupy.cuda.Stream, "from_external"):  # Before CuPy 14.
        return cupy.cuda.ExternalStream(handle)
    return cupy.cuda.Stream.from_external(SimpleNamespace(__cuda_stream__=lambda: (0, handle)))


class CupyKind(Kind):
    name = "CuPy"

    def wrap(self, array: Array, role: str) -> Operand:
        dtype = name_of(array.dtype, role)
        with array.device as device:
            if not array.dtype.isnative:
                raise TypeError(f"the {role} has type {array.dtype}; on a device, expected native byte order")
            # DLPack counts strides in elements, and CuPy would round others.
            if not array.flags.c_contiguous and any(stride % array.itemsize for stride in array.strides):
                raise ValueError(f"the {role} has strides {array.strides}; expected whole elements")
            view = _native.View.of_capsule(array.__dlpack__(stream=_NO_SYNCHRONISATION), dtype)
        return Operand(self, array, view, array.shape, dtype, f"cuda:{device.id}")

    def signature(self, array: Array) -> Hashable:
        if type(array) is not cupy.ndarray:
            return None
        ordinal = array.data.device_id
        return array.shape, array.strides, array.dtype, ordinal, self.cuda_stream(ordinal)

    def output_signature(self, array: Array) -> Hashable:
        return self.signature(array)

    def place(self, array: Array) -> Any:
        return array.data.ptr

    def empty(self, like: Array, shape: tuple[int, ...], dtype: str) -> Array:
        if like.data.device_id == cupy.cuda.runtime.getDevice():
            return cupy.empty(shape, dtype)
        with like.device:
            return cupy.empty(shape, dtype)

    def to_host(self, array: Array) -> NDArray[Any]:
        with array.device:
            return np.asarray(array.get())

    def from_host(self, values: NDArray[Any], like: Array) -> Array:
        with like.device:
            return cupy.asarray(values)

    def stream(self, source: Operand) -> int:
        return self.cuda_stream(source.array.device.id)

    def cuda_stream(self, ordinal: int) -> int:
        return int(cupy.cuda.get_current_stream(ordinal).ptr)

    @contextmanager
    def on_stream(self, array: Array, stream: Any) -> Iterator[Array]:
        if not isinstance(stream, cupy.cuda.Stream):
            stream = _stream_of(cuda_handle(stream))
        with array.device, stream:
            yield array


KIND = CupyKind()
