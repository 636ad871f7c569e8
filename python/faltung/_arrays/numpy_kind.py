from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faltung import _native
from faltung._arrays.element_types import name_of
from faltung._arrays.kind import Array, Kind, Operand
from faltung._arrays.masked import split_mask
from faltung._arrays.tangents import refuse_tangent

#: DLPack's numbers for ordinary and for pinned host memory.
_ON_THE_HOST = (1, 3)


def _as_ndarray(given: Array, role: str) -> NDArray[Any]:
    if type(given) is np.ndarray:
        return given
    refuse_tangent(given, f"the {role}")
    given, mask = split_mask(given)
    if mask is not None:
        raise TypeError(
            f"the {role} has masked values, which only the image of a convolution may have; fill them, in a "
            "segmentation with a label to ignore"
        )
    if not hasattr(given, "__array__"):
        on_a_device = f"the {role} is a {type(given).__name__} on a device"
        if hasattr(given, "__dlpack_device__"):
            if given.__dlpack_device__()[0] not in _ON_THE_HOST:
                raise TypeError(f"{on_a_device}; wrap it with cupy.from_dlpack or torch.from_dlpack")
            return np.from_dlpack(given)
        if hasattr(given, "__cuda_array_interface__"):
            raise TypeError(f"{on_a_device}; wrap it with cupy.asarray or torch.as_tensor")
    array = np.asarray(given)
    if array.ndim == 0 and array.dtype.kind in "OSU":
        raise TypeError(
            f"the {role} is of type {type(given).__name__}; expected an array or a list of numbers"
        )
    return array


class NumpyKind(Kind):
    """Also serves for lists and whatever else NumPy can read. Swapped bytes cost a copy."""

    name = "NumPy"

    def wrap(self, array: Array, role: str) -> Operand:
        array = _as_ndarray(array, role)
        dtype = name_of(array.dtype, role)
        if not array.dtype.isnative:
            array = array.astype(dtype)
        return Operand(self, array, _native.View.of_buffer(array, dtype), array.shape, dtype, "cpu")

    def signature(self, array: Array) -> Hashable:
        if type(array) is not np.ndarray or not array.dtype.isnative:
            return None
        return array.shape, array.strides, array.dtype

    def output_signature(self, array: Array) -> Hashable:
        return self.signature(array) if type(array) is np.ndarray and array.flags.writeable else None

    def place(self, array: Array) -> Any:
        return array

    def wrap_output(self, array: Array) -> Operand:
        if not isinstance(array, np.ndarray):
            raise TypeError(f"out is of type {type(array).__name__}; expected a NumPy array")
        if not array.flags.writeable:
            raise ValueError("out is read-only; expected an array that may be written")
        return self.wrap(array, "output")

    def finish(self, written: Operand, out: Array | None) -> Array:
        if out is not None and not out.dtype.isnative:
            out[...] = written.array
        return super().finish(written, out)

    def empty(self, like: Array, shape: tuple[int, ...], dtype: str) -> Array:
        return np.empty(shape, dtype)

    def to_host(self, array: Array) -> NDArray[Any]:
        return np.asarray(array)

    def from_host(self, values: NDArray[Any], like: Array) -> Array:
        return values


KIND = NumpyKind()
