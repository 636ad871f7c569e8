"""The little element-wise work that SciPy's conventions need, done by the array's own library."""

import importlib
from collections.abc import Callable
from typing import Any

import numpy as np

from faltung._arrays import Array, Operand, host_values, kind_of, operand
from faltung._arrays.tangents import refuse_tangent

#: These spell `where`, `isfinite`, `flip`, operators and assignment alike.
_MODULE_OF_KIND = {"NumPy": "numpy", "CuPy": "cupy", "PyTorch": "torch"}


def supported_operand(array: Array, role: str) -> Operand:
    """As `operand`, but types that only SciPy can compute with raise `NotImplementedError`."""
    refuse_tangent(array, f"the {role}")
    if is_numpy(array) and not hasattr(array, "__dlpack__"):
        array = np.asarray(array)
    if isinstance(array, np.ndarray):
        array = np.asarray(array)
        check_supported(array.dtype, role)
    return operand(array, role)


def check_supported(dtype: np.dtype[Any], role: str) -> None:
    if dtype.char in "OgG":
        raise NotImplementedError(
            f"the {role} has type {dtype}, which faltung cannot compute with; convert it to a type of at "
            "most double precision, or use SciPy"
        )


def is_numpy(array: Array) -> bool:
    return kind_of(array).name == "NumPy"


def namespace(array: Array) -> Any:
    """The library of an array that `with_arithmetic` has let through."""
    return importlib.import_module(_MODULE_OF_KIND[kind_of(array).name])


def _has_arithmetic(array: Array) -> bool:
    return kind_of(array).name in _MODULE_OF_KIND


def with_arithmetic(array: Array, compute: Callable[[Array], Array]) -> Array:
    """`compute(array)`. Arrays of JAX and PyOpenCL, which lack some of it, go by way of the host."""
    if _has_arithmetic(array):
        return compute(array)
    return kind_of(array).from_host(compute(host_values(array, "input")), array)


def is_finite(array: Array) -> bool:
    """Whether every element is. On a device, this waits."""
    values = array if _has_arithmetic(array) else host_values(array, "input")
    return bool(namespace(values).isfinite(values).all())


def type_of(array: Array) -> np.dtype[Any]:
    return np.dtype(str(array.dtype).removeprefix("torch."))


def cast(array: Array, dtype: Any) -> Array:
    """Converts as C does: fractions are cut off, and integers wrap around."""
    if kind_of(array).name == "PyTorch":
        return array.to(getattr(namespace(array), np.dtype(dtype).name))
    with np.errstate(invalid="ignore", over="ignore"):
        return array.astype(dtype, copy=False)


def conjugate(array: Array) -> Array:
    if type_of(array).kind != "c":
        return array
    return array.conj().resolve_conj() if kind_of(array).name == "PyTorch" else array.conj()


def flip(array: Array) -> Array:
    """Reverses every axis."""
    if kind_of(array).name == "PyTorch" and (dtype := type_of(array)).kind == "u":
        # PyTorch cannot flip the wider unsigned types.
        return cast(flip(cast(array, f"i{dtype.itemsize}")), dtype)
    return with_arithmetic(array, lambda values: namespace(values).flip(values, tuple(range(values.ndim))))


def along(axis: int, selection: Any) -> tuple[Any, ...]:
    """The index that applies `selection` to one axis."""
    return (*[slice(None)] * axis, selection)
