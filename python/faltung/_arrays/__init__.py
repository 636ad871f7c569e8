"""One way to handle every library's arrays.

`operand(x)` wraps an argument. Its `kind` allocates beside it, moves it to and from the host, and queues
native calls on the caller's stream, and `produce` does all that a call with one result needs:

    with on_stream(x, stream) as x:
        source = operand(x, "image")
        return produce(native_function, source, shape, dtype, out)
"""

from faltung._arrays.element_types import dtype_name, needs_float64
from faltung._arrays.kind import Array, Kind, NativeCall, Operand, Turns
from faltung._arrays.operands import (
    host_values,
    is_capturing,
    kind_of,
    on_stream,
    operand,
    output,
    produce,
    release_kinds,
)

__all__ = [
    "Array",
    "Kind",
    "NativeCall",
    "Operand",
    "Turns",
    "dtype_name",
    "host_values",
    "is_capturing",
    "kind_of",
    "needs_float64",
    "on_stream",
    "operand",
    "output",
    "produce",
    "release_kinds",
]
