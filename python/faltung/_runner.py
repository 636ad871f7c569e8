"""A native plan, with what it takes to run it on any array and to let go of it."""

import sys
from collections import deque
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Generic, TypeVar

from faltung import _native
from faltung._arrays import Array, Operand, Turns, is_capturing, produce
from faltung._arrays.axis_order import order_with_rank

NativePlan = TypeVar("NativePlan", bound="_native._Plan")

#: Freeing a plan waits for its queued work. Such plans rest here until another is made, which waits anyway.
_retired: deque["_native._Plan"] = deque()
_MOST_RETIRED = 8
#: These may not be freed yet, because of a CUDA graph.
_held: deque["_native._Plan"] = deque()


def _is_held(native: "_native._Plan") -> bool:
    return native.is_in_a_graph() or is_capturing(native.device())


def _let_go(plans: deque["_native._Plan"], count: int) -> None:
    with suppress(IndexError):  # Another thread was quicker.
        for _ in range(count):
            if _is_held(native := plans.popleft()):
                _held.append(native)


def free_retired_plans() -> None:
    _let_go(_held, len(_held))
    _let_go(_retired, len(_retired))


def _retire(native: "_native._Plan") -> None:
    if _is_held(native):
        _held.append(native)
    elif native.is_busy():
        _retired.append(native)
        _let_go(_retired, len(_retired) - _MOST_RETIRED)


class Runner(Generic[NativePlan]):
    def __init__(self, native: NativePlan) -> None:
        self.native = native
        self._is_on_cuda = native.device().startswith("cuda")
        self.shape = tuple(native.output_shape())
        self.dtype = native.output_type()
        self.turns = Turns()
        #: Names the operand that a cached plan was last given, if that can be told.
        self.holds: Hashable = None
        # Transposing on the way would cost a small kernel ten times its own time.
        self._keeps_order = isinstance(native, _native.ConvolutionPlan | _native.ConventionalPlan)

    def order_for(self, source: Operand) -> tuple[int, ...] | None:
        """The order in memory of a new result's axes."""
        return order_with_rank(source.axis_order(), len(self.shape)) if self._keeps_order else None

    def __call__(self, source: Operand, out: Array | None) -> Array:
        order = self.order_for(source) if out is None else None
        return produce(self.native.run, source, self.shape, self.dtype, out, self.turns, order)

    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        if self._is_on_cuda and not is_finalizing():
            _retire(self.native)
