import functools
import math
from collections.abc import Hashable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
import pyopencl
import pyopencl.array
from numpy.typing import NDArray

from faltung import _native
from faltung._arrays.element_types import name_of
from faltung._arrays.kind import Array, Kind, NativeCall, Operand, Turns


def _queue_of(array: Array) -> Any:
    if array.queue is None:
        raise ValueError("the PyOpenCL array has no queue; give it one with with_queue, or pass stream=queue")
    return array.queue


@functools.lru_cache(maxsize=4)
def _keep_programs(queue: Any) -> object:
    """Without a plan to hold them, each conversion would load its program again."""
    return _native.keep_programs(queue.int_ptr)


def _blocks_if_dropped(event: Any) -> bool:
    """The event of a transfer guards host memory, so PyOpenCL waits for it when it goes."""
    complete = pyopencl.command_execution_status.COMPLETE
    return isinstance(event, pyopencl.NannyEvent) and bool(event.command_execution_status > complete)


def _flush_others(queues: Iterable[Any], own: Any) -> None:
    """A driver need not start the commands of one queue just because another waits for their events."""
    for queue in queues:
        if queue is not None and queue != own:
            queue.flush()


class PyopenclKind(Kind):
    """Work goes on the queue of the first array, waits for the events of all, and adds its own to them."""

    name = "PyOpenCL"

    def wrap(self, array: Array, role: str) -> Operand:
        if not isinstance(array, pyopencl.array.Array):
            raise TypeError(f"the {role} is of type {type(array).__name__}; expected a pyopencl.array.Array")
        if _native.has_stale_drivers():
            raise RuntimeError("OpenCL does not survive a fork; start the process with the method 'spawn'")
        dtype = name_of(array.dtype, role)
        if not array.dtype.isnative:
            raise TypeError(f"the {role} has type {array.dtype}; on a device, expected native byte order")
        memory = array.base_data
        if memory is not None and not isinstance(memory, pyopencl.MemoryObjectHolder):
            raise TypeError(f"the {role} lies in {type(memory).__name__}; expected an OpenCL buffer")
        handle = 0 if memory is None else memory.int_ptr
        view = _native.View.of_cl_mem(handle, array.offset, dtype, array.shape, array.strides)
        return Operand(self, array, view, array.shape, dtype, "opencl")

    def wrap_output(self, array: Array) -> Operand:
        out = self.wrap(array, "output")
        if array.size and array.base_data.flags & pyopencl.mem_flags.READ_ONLY:
            raise ValueError("out lies in a read-only buffer; expected one that may be written")
        return out

    def empty(self, like: Array, shape: tuple[int, ...], dtype: str) -> Array:
        queue = _queue_of(like)
        # NVIDIA's driver accepts any size, and fails only when the buffer is used.
        if math.prod(shape) * np.dtype(dtype).itemsize > queue.device.global_mem_size:
            raise MemoryError(f"no room for {shape} {dtype} on {queue.device.name}")
        try:
            return pyopencl.array.empty(queue, shape, np.dtype(dtype), allocator=like.allocator)
        except pyopencl.Error as error:
            too_large = error.code == pyopencl.status_code.INVALID_BUFFER_SIZE
            if too_large or isinstance(error, pyopencl.MemoryError):
                raise MemoryError(f"no room for {shape} {dtype} on {queue.device.name}: {error}") from error
            raise

    def to_host(self, array: Array) -> NDArray[Any]:
        if not array.flags.forc:  # PyOpenCL reads only dense arrays.
            source = self.wrap(array, "array")
            dense = self.wrap(self.empty(array, source.shape, source.dtype), "array")
            self.launch(_native.copy, [source], dense, None)
            array = dense.array
        return np.asarray(array.get(_queue_of(array)))

    def from_host(self, values: NDArray[Any], like: Array) -> Array:
        return pyopencl.array.to_device(_queue_of(like), np.asarray(values, order="C"), like.allocator)

    def stream(self, source: Operand) -> int:
        return int(_queue_of(source.array).int_ptr)

    def stream_identity(self, source: Operand) -> Hashable:
        # The queue itself, so that a new one cannot get its address.
        queue: Hashable = _queue_of(source.array)
        return queue

    def on_stream(self, array: Array, stream: Any) -> AbstractContextManager[Array]:
        if not isinstance(stream, pyopencl.CommandQueue):
            raise TypeError(f"stream is {stream!r}; for a PyOpenCL array, expected a CommandQueue")
        if stream.context != array.context:
            raise ValueError("the queue belongs to another context than the array; expected the same")
        _flush_others([array.queue], stream)
        return nullcontext(array.with_queue(stream))

    def shares_memory(self, own: Operand, other: Operand) -> bool:
        return other.kind is self and other.array.context == own.array.context

    def release(self) -> None:
        _keep_programs.cache_clear()

    def launch(self, call: NativeCall, sources: Sequence[Operand], out: Operand, turns: Turns | None) -> None:
        turns = turns or Turns()
        arrays = [each.array for each in (*sources, out) if each.kind is self]
        if any(array.context != out.array.context for array in arrays):
            raise ValueError("the arrays belong to different OpenCL contexts; expected one")
        own = _queue_of(sources[0].array)
        _keep_programs(own)
        with turns.lock:
            _flush_others([turns.queue, *(array.queue for array in arrays)], own)
            awaited = turns.events + [event for array in arrays for event in array.events]
            queue = _native.Queue(self.stream(sources[0]), [event.int_ptr for event in awaited])
            call(*[source.view for source in sources], out.view, queue)
            if not queue.done:
                return
            done = pyopencl.Event.from_int_ptr(queue.done, retain=False)
            turns.events, turns.queue = [done], own
        for array in arrays:
            # `add_event` blocks once a dozen have gathered, and this event follows all the earlier ones.
            kept = (event for event in array.events if event not in awaited or _blocks_if_dropped(event))
            array.events[:] = [done, *kept]


KIND = PyopenclKind()
