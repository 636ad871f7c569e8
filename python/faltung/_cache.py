"""The plans of recent one-shot calls."""

import math
import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from faltung import _native
from faltung._arrays import Array, Operand, release_kinds
from faltung._runner import Runner, free_retired_plans

T = TypeVar("T")

MOST_PLANS = 32
MOST_HOST_BYTES = 128 << 20
MOST_DEVICE_BYTES = 2 << 30


class Entry(NamedTuple):
    runner: Runner[Any]
    scratch: int
    host_bytes: int
    device_bytes: int


class PlanCache:
    """Keeps the most recently used plans. One that is in use is taken out, so that threads never queue."""

    def __init__(self) -> None:
        self._entries: OrderedDict[Hashable, Entry] = OrderedDict()
        self.host_bytes = self.device_bytes = 0
        self.renew_lock()

    def __len__(self) -> int:
        return len(self._entries)

    def renew_lock(self) -> None:
        # Reentrant, because a signal handler may call faltung.
        self._lock = threading.RLock()

    def take(self, key: Hashable) -> Entry | None:
        with self._lock:
            entry = self._entries.pop(key, None)
            if entry:
                self.host_bytes -= entry.host_bytes
                self.device_bytes -= entry.device_bytes
            return entry

    def put(self, key: Hashable, entry: Entry) -> None:
        if entry.host_bytes > MOST_HOST_BYTES or entry.device_bytes > MOST_DEVICE_BYTES:
            return
        with self._lock:
            if self._entries.setdefault(key, entry) is entry:
                self.host_bytes += entry.host_bytes
                self.device_bytes += entry.device_bytes
        if self._exceeds(MOST_PLANS):
            self.trim(MOST_PLANS)

    def _exceeds(self, most_plans: int) -> bool:
        return (
            len(self._entries) > most_plans
            or self.host_bytes > MOST_HOST_BYTES
            or self.device_bytes > MOST_DEVICE_BYTES
        )

    def trim(self, most_plans: int) -> None:
        evicted = []  # Freeing may take a while, so it is left until the lock is released.
        with self._lock:
            while self._entries and self._exceeds(most_plans):
                evicted.append(self.take(next(iter(self._entries))))


plans = PlanCache()
os.register_at_fork(after_in_child=plans.renew_lock)

#: The plans of the latest capture into a CUDA graph. Replays change them, so they serve no other calls.
_of_capture: dict[tuple[int, Hashable], Runner[Any]] = {}


def clear_cache() -> None:
    """Frees the plans that one-shot calls have left, with their memory on every device."""
    plans.trim(0)
    _of_capture.clear()
    release_kinds()
    free_retired_plans()


def with_room(attempt: Callable[[], T]) -> T:
    """Tries again with an empty cache if memory runs out."""
    try:
        return attempt()
    except MemoryError:
        clear_cache()
    return attempt()


def new_runner(make: Callable[[], Any]) -> Runner[Any]:
    free_retired_plans()
    return Runner(with_room(make))


def _weigh(runner: Runner[Any], source: Operand, scratch: int, taps: Operand | None) -> Entry:
    count = 0 if taps is None else math.prod(taps.shape)
    if taps is not None and taps.device != "cpu":
        return Entry(runner, scratch, 0, scratch + 8 * count)
    # The host's taps are held to compare the next with, by the plan, and as the method arranges them.
    tap_bytes = 48 * count
    if runner.native.device() == "cpu":
        return Entry(runner, scratch, scratch + tap_bytes, 0)
    copied = (source, runner) if source.device == "cpu" else ()
    copies = sum(math.prod(array.shape) * np.dtype(array.dtype).itemsize for array in copied)
    return Entry(runner, scratch, tap_bytes, scratch + copies)


def _runner_of_capture(capture: int, key: Hashable, make: Callable[[], Any]) -> Runner[Any]:
    if runner := _of_capture.get((capture, key)):
        return runner
    if any(other != capture for other, _ in list(_of_capture)):
        _of_capture.clear()
    entry = plans.take(key)
    runner = _of_capture[capture, key] = entry.runner if entry else Runner(make())
    runner.holds = None
    return runner


def host_settings() -> Hashable:
    """What a plan for host memory depends on, besides its arguments."""
    return _native.num_threads(), _native.device_setting()


def key_of(problem: Hashable, source: Operand) -> Hashable:
    return (
        *(problem, source.shape, source.view.strides, source.dtype, source.device),
        source.kind.stream_identity(source),
        host_settings() if source.device == "cpu" else None,
    )


def put_back(key: Hashable, entry: Entry) -> None:
    """Returns an entry that was taken and used, with what its scratch memory has grown by."""
    native = entry.runner.native
    if growth := native.scratch_bytes() - entry.scratch:
        on_host = growth if native.device() == "cpu" else 0
        sizes = entry.host_bytes + on_host, entry.device_bytes + growth - on_host
        entry = Entry(entry.runner, entry.scratch + growth, *sizes)
    plans.put(key, entry)


def run_cached(
    problem: Hashable,
    make: Callable[[], Any],
    source: Operand,
    use: Callable[[Runner[Any]], Array],
    taps: Operand | None = None,
) -> Array:
    """Uses the native plan that `make` returns, or an earlier one for this `problem` and such a source."""
    key = key_of(problem, source)
    if (capture := source.kind.capture(source)) is not None:
        return use(_runner_of_capture(capture, key, make))
    if entry := plans.take(key):
        runner = entry.runner
    else:
        _of_capture.clear()
        plans.trim(MOST_PLANS - 1)  # Now, because later freeing would wait for this call's work too.
        runner = new_runner(make)
    result = with_room(lambda: use(runner))
    # Scratch memory grows with the first adjoint.
    scratch = runner.native.scratch_bytes()
    plans.put(key, entry if entry and entry.scratch == scratch else _weigh(runner, source, scratch, taps))
    return result
