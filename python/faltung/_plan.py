"""What all plans share."""

from abc import ABC, abstractmethod
from typing import Any, Generic, NamedTuple

import numpy as np

from faltung import _native
from faltung._arrays import Array, Operand, on_stream, operand
from faltung._cache import new_runner
from faltung._runner import NativePlan, Runner


class Pattern(NamedTuple):
    """The arrays that a plan is made for."""

    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: str
    #: "cpu", "cuda" or "opencl".
    memory: str

    @staticmethod
    def of(source: Operand) -> "Pattern":
        return Pattern(source.shape, source.view.strides, source.dtype, _memory_of(source))


def _memory_of(source: Operand) -> str:
    return source.device.partition(":")[0]


class Plan(ABC, Generic[NativePlan]):
    """A pickle holds only the problem. The plan is made anew beside the first array that it then meets."""

    _role: str

    def _prepare(self, source: Operand) -> None:
        self._pattern = Pattern.of(source)
        self._runner: Runner[NativePlan] | None = None
        self._runner_for(source)

    @abstractmethod
    def _make(self, pattern: _native.View) -> NativePlan: ...

    def _runner_at(self, place: _native.View) -> Runner[NativePlan]:
        shape, strides, dtype, _ = self._pattern
        return new_runner(lambda: self._make(place.as_pattern(dtype, shape, strides)))

    def _runner_for(self, source: Operand) -> Runner[NativePlan]:
        if self._runner is None:
            if _memory_of(source) != self._pattern.memory:
                raise ValueError(f"the array is on {source.device}; the plan is for {self._pattern.memory}")
            if 0 in source.shape and 0 not in self._pattern.shape:
                raise ValueError(f"the array is empty; the plan is for shape {self._pattern.shape}")
            self._runner = self._runner_at(source.view)
        return self._runner

    def _described(self) -> Runner[NativePlan]:
        """Until an unpickled plan has met an array, the first device of its kind stands in."""
        if self._runner is not None:
            return self._runner
        runner = self._runner_at(_native.View.one_byte_on(self._pattern.memory))
        if self._pattern.memory == "cpu":
            self._runner = runner
        return runner

    def __call__(self, x: Array, *, out: Array | None = None, stream: Any = None) -> Array:
        """Runs the plan on `x`, which has the planned shape, type and device, and any strides."""
        with on_stream(x, stream) as x:
            source = operand(x, self._role)
            return self._runner_for(source)(source, out)

    @property
    def output_shape(self) -> tuple[int, ...]:
        """The shape of a result."""
        return self._described().shape

    @property
    def output_dtype(self) -> np.dtype[Any]:
        """The type of a result."""
        return np.dtype(self._described().dtype)

    @property
    def method(self) -> str:
        """The method that was chosen."""
        return self._described().native.method()

    @property
    def device(self) -> str:
        """The device that does the work."""
        return self._described().native.device()

    @property
    def scratch_bytes(self) -> int:
        """The working memory that the method holds on its device."""
        return self._described().native.scratch_bytes()

    def explain(self) -> str:
        """The problem, the candidates with their times, and the choice, for people to read."""
        return self._described().native.explain()

    def __str__(self) -> str:
        return self._described().native.summary()

    def __repr__(self) -> str:
        shape, _, dtype, memory = self._pattern
        state = f"for {memory}, not yet rebuilt" if self._runner is None else f"by {self}"
        return f"<faltung.{type(self).__name__} of {shape} {dtype} {state}>"

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_runner": None}
