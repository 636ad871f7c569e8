"""The plans of recent one-shot calls."""

import math
import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from faltung import _native
from faltung._arrays import Array, Operand
from faltung._runner import Runner, free_retired_plans

T = TypeVar("T")

MOST_PLANS = 32
MOST_HOST_BYTES = 128 << 20
MOST_DEVICE_BYTES = 2 << 30


class Entry(NamedTuple):
    runner: Runner[Any]
    host_bytes: int
    device_bytes: int


class PlanCache:
    """Keeps the most recently used plans. One that is in use is taken out, so that threads never queue."""

    def __init__(self) -> None:
        self._entries: OrderedDict[Hashable, Entry] = OrderedDict()
        self.renew_lock()

    def __len__(self) -> int:
        return len(self._entries)

    def renew_lock(self) -> None:
        # Reentrant, because a signal handler may call faltung.
        self._lock = threading.RLock()

    def take(self, key: Hashable) -> Entry | None:
        with self._lock:
            return self._entries.pop(key, None)

    def put(self, key: Hashable, entry: Entry) -> None:
        if entry.host_bytes > MOST_HOST_BYTES or entry.device_bytes > MOST_DEVICE_BYTES:
            return
        with self._lock:
            # Freeing may take a while, so it is left until the lock is released.
            evicted = [self._entries.pop(key, None)]
            self._entries[key] = entry
            while self._is_over_a_limit():
                evicted.append(self._entries.popitem(last=False)[1])

    def clear(self) -> None:
        with self._lock:
            evicted, self._entries = self._entries, OrderedDict()
        evicted.clear()

    def _is_over_a_limit(self) -> bool:
        host_bytes = device_bytes = 0
        for entry in self._entries.values():
            host_bytes += entry.host_bytes
            device_bytes += entry.device_bytes
        return len(self) > MOST_PLANS or host_bytes > MOST_HOST_BYTES or device_bytes > MOST_DEVICE_BYTES


plans = PlanCache()
os.register_at_fork(after_in_child=plans.renew_lock)


def clear_cache() -> None:
    """Frees the plans that one-shot calls have left, with their memory on every device."""
    plans.clear()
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


def _weigh(runner: Runner[Any], source: Operand, taps: int) -> Entry:
    # The taps are held by the key, by the problem, and as the method arranges them.
    tap_bytes = 48 * taps
    scratch = runner.native.scratch_bytes()
    if runner.native.device() == "cpu":
        return Entry(runner, scratch + tap_bytes, 0)
    if source.device == "cpu":
        for array in (source, runner):
            scratch += math.prod(array.shape) * np.dtype(array.dtype).itemsize
    return Entry(runner, tap_bytes, scratch)


def run_cached(
    problem: Hashable, make: Callable[[], Any], source: Operand, out: Array | None, taps: int = 0
) -> Array:
    """Runs the native plan that `make` returns, or an earlier one for this `problem` and such a source."""
    key = (
        *(problem, source.shape, source.view.strides, source.dtype, source.device),
        source.kind.stream_identity(source),
        (_native.num_threads(), os.environ.get("FALTUNG_DEVICE")) if source.device == "cpu" else None,
    )
    entry = plans.take(key) or _weigh(new_runner(make), source, taps)
    result = with_room(lambda: entry.runner(source, out))
    plans.put(key, entry)
    return result
