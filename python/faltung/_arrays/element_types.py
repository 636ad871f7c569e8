"""The engine's element types, which go by NumPy's names."""

from typing import Any, NoReturn

import numpy as np

NAMES = (
    *("bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"),
    *("float16", "float32", "float64", "complex64", "complex128"),
)
_NAME_OF = {dtype: name for name in NAMES for dtype in (np.dtype(name), np.dtype(name).newbyteorder())}


def reject_type(dtype: object, role: str) -> NoReturn:
    raise TypeError(
        f"the {role} has type {dtype}; expected bool, an integer, float16, float32, float64, complex64 or "
        "complex128"
    )


def name_of(dtype: np.dtype[Any], role: str) -> str:
    return _NAME_OF.get(dtype) or reject_type(dtype, role)


def dtype_name(dtype: Any, role: str = "result") -> str:
    """The name of a type that is given as in NumPy or PyTorch."""
    if type(dtype).__module__ == "torch":
        name = str(dtype).removeprefix("torch.")
        return name if name in NAMES else reject_type(dtype, role)
    return name_of(np.dtype(dtype), role)


def needs_float64(name: str) -> bool:
    """Whether float32 cannot hold the type's values."""
    return name in ("int32", "uint32", "int64", "uint64", "float64", "complex128")
