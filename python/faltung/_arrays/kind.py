"""What faltung needs of an array library."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from numpy.typing import NDArray

from faltung import _native
from faltung._arrays.axis_order import axis_order

#: An array of NumPy, CuPy, PyTorch, JAX or PyOpenCL, or what `numpy.asarray` takes. These share no type.
Array: TypeAlias = Any

#: Takes the views of the sources, the view of the output, and a `_native.Queue`.
NativeCall: TypeAlias = Callable[..., None]


@dataclass(slots=True)
class Operand:
    """An array that the engine can reach, in place wherever that is possible."""

    kind: "Kind"
    array: Array
    view: _native.View
    shape: tuple[int, ...]
    dtype: str
    #: "cpu", "cuda:N" or "opencl".
    device: str

    def axis_order(self) -> tuple[int, ...] | None:
        return axis_order(self.shape, self.view.strides)


@dataclass(slots=True)
class Turns:
    """The latest event of a plan on OpenCL, which the next run waits for."""

    events: list[Any] = field(default_factory=list)
    queue: Any = None
    lock: threading.Lock = field(default_factory=threading.Lock)


class Kind(ABC):
    """The arrays of one library. The defaults suit host memory and CUDA."""

    name: str

    @abstractmethod
    def wrap(self, array: Array, role: str) -> Operand:
        """Checks an argument. `role` names it in errors."""

    @abstractmethod
    def empty(self, like: Array, shape: tuple[int, ...], dtype: str) -> Array:
        """A new C-order array on the device of `like`. Raises `MemoryError` if there is no room."""

    @abstractmethod
    def to_host(self, array: Array) -> NDArray[Any]:
        """The values, once the work queued on them is done. It may share the array's memory."""

    @abstractmethod
    def from_host(self, values: NDArray[Any], like: Array) -> Array:
        """The values on the device of `like`."""

    def empty_in_order(
        self, like: Array, shape: tuple[int, ...], dtype: str, order: tuple[int, ...]
    ) -> Array:
        """As `empty`, with the axes of `order` from the slowest in memory to the fastest."""
        dense = self.empty(like, tuple(shape[axis] for axis in order), dtype)
        return dense.transpose([order.index(axis) for axis in range(len(order))])

    def signature(self, array: Array) -> Hashable:
        """Equal for arrays that `wrap` takes in place and alike, on one stream. None if that is in doubt."""
        return None

    def output_signature(self, array: Array) -> Hashable:
        """The same for an `out` that is finished once it is written."""
        return None

    def place(self, array: Array) -> Any:
        """For an array with a signature: its first element's address, or a buffer that starts there."""
        raise NotImplementedError

    def wrap_output(self, array: Array) -> Operand:
        """Checks the caller's `out`."""
        return self.wrap(array, "output")

    def finish(self, written: Operand, out: Array | None) -> Array:
        """What the caller gets, once the work that fills `written` is queued."""
        return written.array if out is None else out

    def stream(self, source: Operand) -> int:
        """The handle of the caller's current stream or queue."""
        return 0

    def cuda_stream(self, ordinal: int) -> int:
        """The handle of the caller's current stream on a CUDA device."""
        return 0

    def capture(self, source: Operand) -> int | None:
        """Names the capture into a CUDA graph that work on `source` would join, if there is one."""
        stream = self.stream(source) if source.device.startswith("cuda") else 0
        return _native.capture_id(source.device, stream) if stream else None

    def stream_identity(self, source: Operand) -> Hashable:
        """Equal for two operands if work on them runs in order, in one context."""
        return self.stream(source)

    def on_stream(self, array: Array, stream: Any) -> AbstractContextManager[Array]:
        """Makes `stream` the current one, and gives the array to use meanwhile."""
        raise ValueError(f"a stream was given for a {self.name} array, which has none; leave it out")

    def shares_memory(self, own: Operand, other: Operand) -> bool:
        """Whether work on `own` can read `other`, which may be of another kind, where it lies."""
        return own.device == other.device

    @contextmanager
    def lent_to(self, source: Operand, stream: int) -> Iterator[None]:
        """Work that is queued meanwhile on another library's CUDA stream may read `source`."""
        own, other = _native.Queue(self.stream(source)), _native.Queue(stream)
        _native.order_streams(source.view, own, other)
        try:
            yield
        finally:
            _native.order_streams(source.view, other, own)

    def release(self) -> None:  # noqa: B027
        """Lets go of what the kind keeps between calls."""

    def launch(self, call: NativeCall, sources: Sequence[Operand], out: Operand, turns: Turns | None) -> None:
        """Queues `call` behind the work on its operands and the last of `turns`."""
        call(*[source.view for source in sources], out.view, _native.Queue(self.stream(sources[0])))


def cuda_handle(stream: Any) -> int:
    """The `cudaStream_t` of a stream of any library."""
    if isinstance(stream, int) and not isinstance(stream, bool) and stream >= 0:
        return stream
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    for attribute in ("cuda_stream", "ptr"):
        if isinstance(handle := getattr(stream, attribute, None), int):
            return handle
    raise TypeError(f"stream is {stream!r}; expected a stream of CuPy or PyTorch, or its handle")
