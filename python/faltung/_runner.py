"""A native plan, with what it takes to run it on any array and to let go of it."""

from collections import deque
from collections.abc import Hashable
from contextlib import suppress
from typing import Generic, TypeVar

from faltung import _native
from faltung._arrays import Array, Operand, Turns, produce
from faltung._arrays.axis_order import order_with_rank

NativePlan = TypeVar("NativePlan", bound="_native._Plan")

#: Freeing a plan waits for its queued work. Such plans rest here until another is made, which waits anyway.
_retired: deque[object] = deque(maxlen=8)


def free_retired_plans() -> None:
    with suppress(IndexError):
        while True:
            _retired.pop()


class Runner(Generic[NativePlan]):
    def __init__(self, native: NativePlan) -> None:
        self.native = native
        self.shape = tuple(native.output_shape())
        self.dtype = native.output_type()
        self.turns = Turns()
        #: Names the operand that a cached plan was last given, if that can be told.
        self.holds: Hashable = None
        # Transposing on the way would cost a small kernel ten times its own time.
        self._keeps_order = isinstance(native, _native.ConvolutionPlan)

    def order_for(self, source: Operand) -> tuple[int, ...] | None:
        """The order in memory of a new result's axes."""
        return order_with_rank(source.axis_order(), len(self.shape)) if self._keeps_order else None

    def __call__(self, source: Operand, out: Array | None) -> Array:
        order = self.order_for(source) if out is None else None
        return produce(self.native.run, source, self.shape, self.dtype, out, self.turns, order)

    def __del__(self, retired: deque[object] = _retired) -> None:
        if self.native.is_busy():
            retired.append(self.native)
