"""From arguments to operands, and from a native call to its result."""

import functools
import importlib
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from numpy.typing import NDArray

from faltung import _native
from faltung._arrays import numpy_kind
from faltung._arrays.kind import Array, Kind, NativeCall, Operand, Turns

#: Found by name, so that no library is imported before one of its arrays arrives.
_MODULE_OF_BASE = {
    ("cupy", "ndarray"): "cupy_kind",
    ("torch", "Tensor"): "torch_kind",
    ("jax", "Array"): "jax_kind",
    ("jax", "Tracer"): "jax_kind",
    ("jaxlib", "ArrayImpl"): "jax_kind",
    ("pyopencl", "Array"): "pyopencl_kind",
}


@functools.lru_cache(maxsize=64)
def _kind_of_type(array_type: type) -> Kind:
    for base in array_type.__mro__:
        if module := _MODULE_OF_BASE.get((base.__module__.partition(".")[0], base.__name__)):
            kind: Kind = importlib.import_module(f"faltung._arrays.{module}").KIND
            return kind
    return numpy_kind.KIND


def kind_of(array: Array) -> Kind:
    """The array's library. Whatever is not of another one is left to NumPy."""
    array_type: type = type(array)
    return _kind_of_type(array_type)


def _kinds_in_use() -> list[Kind]:
    modules = (sys.modules.get(f"faltung._arrays.{name}") for name in set(_MODULE_OF_BASE.values()))
    return [module.KIND for module in modules if module and hasattr(module, "KIND")]


def release_kinds() -> None:
    for kind in _kinds_in_use():
        kind.release()


def is_capturing(device: str) -> bool:
    """Whether the current stream of any library on this CUDA device is being captured into a graph."""
    if _native.has_stale_drivers():
        return False
    streams = (kind.cuda_stream(int(device.partition(":")[2])) for kind in _kinds_in_use())
    return any(stream and _native.capture_id(device, stream) is not None for stream in streams)


def operand(array: Array, role: str) -> Operand:
    """Wraps an argument, or raises an error that calls it `role`."""
    return kind_of(array).wrap(array, role)


def host_values(array: Array, role: str) -> NDArray[Any]:
    """An argument of any kind as a NumPy array in native byte order. For one on a device, this waits."""
    given = operand(array, role)
    return given.kind.to_host(given.array)


def on_stream(array: Array, stream: Any) -> AbstractContextManager[Array]:
    """Makes `stream`, unless it is None, the current one, and gives the array to use meanwhile."""
    return nullcontext(array) if stream is None else kind_of(array).on_stream(array, stream)


def output(out: Array | None, source: Operand) -> Operand | None:
    """Wraps the caller's `out`, which must be of the kind of `source` and on its device."""
    if out is None:
        return None
    if kind_of(out) is not source.kind:
        raise TypeError(
            f"out is of type {type(out).__module__}.{type(out).__name__}; expected a {source.kind.name} "
            "array, like the input"
        )
    written = source.kind.wrap_output(out)
    if written.device != source.device:
        raise ValueError(f"out is on {written.device}; expected it on {source.device}, with the input")
    return written


def produce(
    call: NativeCall,
    source: Operand,
    shape: tuple[int, ...],
    dtype: str,
    out: Array | None = None,
    turns: Turns | None = None,
    order: tuple[int, ...] | None = None,
    others: Sequence[Operand] = (),
) -> Array:
    """Queues `call(source, *others, result, queue)`, and returns `out`, or a new array beside `source`."""
    kind = source.kind
    written = output(out, source)
    if written is None:
        like = source.array
        new = kind.empty_in_order(like, shape, dtype, order) if order else kind.empty(like, shape, dtype)
        written = kind.wrap(new, "output")
    if written.shape != shape or written.dtype != dtype:
        raise ValueError(f"out is {written.shape} {written.dtype}; expected {shape} {dtype}")
    kind.launch(call, (source, *others), written, turns)
    return kind.finish(written, out)
