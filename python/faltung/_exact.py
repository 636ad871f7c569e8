"""Convolutions and products of integers, without rounding."""

import operator
from collections.abc import Sequence
from typing import Any, Literal, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from faltung import _native
from faltung._arithmetic import type_of
from faltung._arrays import Array, Operand, host_values, on_stream, operand, produce
from faltung._arrays.masked import split_mask
from faltung._cache import run_cached, with_room
from faltung._options import RUNS_OF_A_PLAN, Effort, ExactOptions, MultiplyOptions, text
from faltung._plan import Plan
from faltung._process import usable_device
from faltung._runner import Runner

ExactMode: TypeAlias = Literal["full", "same", "valid", "cyclic", "negacyclic"]


def _whole(name: str, value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{name} is of type {type(value).__name__}; expected an integer") from None


def _checked(given: dict[str, Any], *, expected_runs: int) -> ExactOptions:
    modulus = None if given["modulus"] is None else _whole("the modulus", given["modulus"])
    if modulus is not None and not 2 <= modulus < 2**64:
        found = modulus if abs(modulus) <= 2**64 else f"a number of {modulus.bit_length()} bits"
        raise ValueError(f"the modulus is {found}; expected one from 2 to 2^64 - 1")
    return ExactOptions(
        mode=text("mode", given["mode"]),
        modulus=modulus,
        method=text("method", given["method"]),
        device=text("device", given["device"]),
        effort=text("effort", given.get("effort", "estimate")),
        expected_runs=expected_runs,
    )


def _integers(array: Array, role: str) -> Operand:
    if isinstance(array, list | tuple) and split_mask(array)[1] is None:
        array = _typed(array, role)
    given = operand(array, role)
    if np.dtype(given.dtype).kind not in "biu":
        raise TypeError(f"the {role} has type {given.dtype}; expected integers or bool")
    return given


def _typed(values: Sequence[Any], role: str) -> NDArray[Any]:
    """By itself NumPy makes floats of an empty list, and of one that mixes uint64 with signed integers."""
    array = np.asarray(values)
    if array.dtype.kind not in "fO":
        return array
    terms = np.asarray(values, object)
    if not all(isinstance(term, int | np.integer) for term in terms.flat):
        return array
    for dtype, least in (("uint64", 0), ("int64", -(2**63))):
        if all(least <= int(term) < least + 2**64 for term in terms.flat):
            return terms.astype(dtype)
    raise ValueError(f"the {role} has terms that neither int64 nor uint64 holds together")


def _native_plan(a: _native.View, home: str, b: NDArray[Any], options: ExactOptions) -> _native.ExactPlan:
    options = options._replace(device=usable_device(options.device, home))
    return _native.ExactPlan(a, operand(b, "second operand").view, options)


def _unnarrowed(result: Array) -> Array:
    if type_of(result).itemsize < 8:
        raise ValueError("JAX narrows the result to 32 bits, where it may wrap around; enable jax_enable_x64")
    return result


def convolve_exact(
    a: Array,
    b: Array,
    *,
    mode: ExactMode = "full",
    modulus: SupportsIndex | None = None,
    out: Array | None = None,
    method: str = "auto",
    device: str = "auto",
    stream: Any = None,
) -> Array:
    """Convolves integers without rounding: `out[i] = sum(a[i - j] * b[j])`.

    Args:
        a: Integers or bool of one to three axes: an array of NumPy, CuPy, PyTorch, JAX or PyOpenCL, or a
            list.
        b: Likewise, with as many axes. Unless it is of the kind and device of `a`, it goes by way of the
            host.
        mode: Along an axis of N and K terms, "full" gives all N + K - 1 sums, "same" the N from `K // 2`,
            and "valid" the N - K + 1 that take all K terms. For N = K, "cyclic" and "negacyclic" give the
            sums modulo x^N - 1 and x^N + 1.
        modulus: From 2 to 2^64 - 1. With it the result is uint64 from 0 up to the modulus, and else int64.
        out: Where the result goes: an array of the kind and device of `a` that does not overlap it.
        method: "auto", "direct", "ntt", "galois" or "nussbaumer".
        device, stream: As in `convolve`.

    Returns:
        `out`, or a new array with the kind and the device of `a`.

    Raises:
        TypeError: An operand is not of integers.
        OverflowError: A sum does not fit int64. It is a `ValueError` too.
        ValueError: An argument is wrong, or the method or device cannot serve.
        MemoryError: The host or the device has no room.
    """
    options = _checked(locals(), expected_runs=1)
    with on_stream(a, stream) as a:
        first, second = _integers(a, "first operand"), _integers(b, "second operand")
        is_captured = first.kind.capture(first) is not None
        if is_captured and (second.kind, second.device) != (first.kind, first.device):
            raise ValueError(
                "a CUDA graph needs the second operand beside the first, in an array of its kind"
            )
        holds_b = False

        def make() -> _native.ExactPlan:
            nonlocal holds_b
            holds_b = not is_captured
            b = _largest_like(second) if is_captured else second.kind.to_host(second.array)
            return _native_plan(first.view, first.device, b, options)

        def use(runner: Runner[_native.ExactPlan]) -> Array:
            return runner(first, out) if holds_b else _run_with(runner, first, second, out)

        return _unnarrowed(run_cached((options, second.shape, second.dtype), make, first, use))


def _largest_like(b: Operand) -> NDArray[Any]:
    """A replay may bring any values, and a capture cannot read them."""
    limits = None if b.dtype == "bool" else np.iinfo(b.dtype)
    return np.full(b.shape, True if limits is None else limits.min or limits.max, b.dtype)


def _run_with(runner: Runner[_native.ExactPlan], a: Operand, b: Operand, out: Array | None) -> Array:
    if (b.kind, b.device) != (a.kind, a.device):
        b = operand(a.kind.from_host(b.kind.to_host(b.array), a.array), "second operand")
    return produce(runner.native.run_with, a, runner.shape, runner.dtype, out, runner.turns, others=[b])


class ExactPlan(Plan[_native.ExactPlan]):
    """An exact convolution that keeps `b` transformed, for operands of the shape, type and device of `a`.

    Call it as `plan(a)` or `plan(a, out=y)`. Any thread may do so, on any stream: the runs take turns. `b` is
    copied, and the values of `a` are not read. The other arguments are those of `convolve_exact`, and:

    Args:
        effort: "estimate" predicts the methods' times. "measure" times them and remembers the winner.
    """

    _role = "first operand"

    def __init__(
        self,
        a: Array,
        b: Array,
        *,
        mode: ExactMode = "full",
        modulus: SupportsIndex | None = None,
        method: str = "auto",
        device: str = "auto",
        stream: Any = None,
        effort: Effort = "estimate",
    ) -> None:
        self._options = _checked(locals(), expected_runs=RUNS_OF_A_PLAN)
        with on_stream(a, stream) as a:
            first = _integers(a, self._role)
            self._b = host_values(_integers(b, "second operand").array, "second operand")
            self._prepare(first)
        self._b = self._b.copy()  # Only now, since planning refuses one that is too large.

    def _make(self, pattern: _native.View) -> _native.ExactPlan:
        return _native_plan(pattern, self._pattern.memory, self._b, self._options)

    def __call__(self, a: Array, *, out: Array | None = None, stream: Any = None) -> Array:
        """Convolves `a`, which has the planned shape, type and device, and any strides, with `b`."""
        a = _typed(a, self._role) if isinstance(a, list | tuple) else a
        return _unnarrowed(super().__call__(a, out=out, stream=stream))


def _limbs_of(magnitude: int) -> NDArray[np.uint64]:
    return np.frombuffer(magnitude.to_bytes((magnitude.bit_length() + 63) // 64 * 8, "little"), "<u8")


def multiply(a: SupportsIndex, b: SupportsIndex, *, method: str = "auto", device: str = "auto") -> int:
    """The product of two integers of up to 2^34 bits each.

    Args:
        method: "auto", "gmp", "direct", "ntt", "galois" or "nussbaumer". "auto" leaves small ones to GMP.
        device: "auto", "cpu", "cuda[:N]" or "opencl[:N]". "auto" is `FALTUNG_DEVICE` if that is set, and else
            the device that finishes first.
    """
    options = MultiplyOptions(text("method", method), usable_device(text("device", device), "cpu"))
    first, second = _whole("the first factor", a), _whole("the second factor", b)
    factors = [_limbs_of(abs(factor)) for factor in (first, second)]
    limbs = np.empty(sum(map(len, factors)), "<u8")
    views = [operand(array, "factor").view for array in (*factors, limbs)]
    with_room(lambda: _native.multiply(options, views[0], views[1], views[2]))
    magnitude = int.from_bytes(limbs.data, "little")
    return -magnitude if (first < 0) != (second < 0) else magnitude
