"""A convolution's kernel on its way to a plan. One on the image's device never leaves it."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faltung._arrays import Array, NativeCall, Operand, numpy_kind, operand
from faltung._arrays.bfloat16 import widened
from faltung._arrays.masked import masked_as_nan

#: A copy of more taps, only to compare the next ones with, is not worth its memory.
_MOST_COMPARED_TAPS = 1 << 21


def wrapped_taps(k: Array) -> Operand:
    """A masked tap is NaN, which the engine refuses."""
    return operand(k if type(k) is np.ndarray else widened(masked_as_nan(k, "kernel")), "kernel")


def on_host(values: NDArray[Any]) -> Operand:
    return numpy_kind.KIND.wrap(values, "kernel")


def any_taps(shape: tuple[int, ...], dtype: str) -> Operand:
    """For work that does not depend on their values."""
    return on_host(np.broadcast_to(np.ones((), dtype), shape))


def taps_beside(image: Operand, taps: Operand) -> Operand:
    """The taps themselves if work on the image can read them on its device, and else as a NumPy array."""
    if taps.kind is numpy_kind.KIND:
        return taps
    if taps.device != "cpu":
        if 0 in image.shape or 0 in taps.shape:  # No output depends on their values.
            return any_taps(taps.shape, taps.dtype)
        if image.kind.shares_memory(image, taps):
            return taps
        if taps.kind.capture(taps) is not None:
            raise ValueError(
                f"a CUDA graph needs the taps ({taps.device}) on the image's device ({image.device})"
            )
    return on_host(taps.kind.to_host(taps.array))


def copied_taps(k: Array) -> NDArray[Any]:
    """A kernel on the host that later changes to `k` do not reach."""
    given = wrapped_taps(k)
    taps = given.kind.to_host(given.array)
    if taps.size > 2**28:
        raise ValueError(f"the kernel {taps.shape} has more taps than the limit of 2^28")
    return taps.copy()


def identity_of(taps: Operand) -> tuple[str, bytes] | None:
    """Equal for equal taps of one shape, or None if they are not to be compared."""
    if taps.device != "cpu" or taps.array.size > _MOST_COMPARED_TAPS:
        return None
    return taps.dtype, taps.array.tobytes()


def frozen(taps: Operand, identity: tuple[str, bytes] | None) -> Operand:
    """The very bytes that name the taps, whatever another thread does to the kernel meanwhile."""
    return taps if identity is None else on_host(np.frombuffer(identity[1], taps.dtype).reshape(taps.shape))


def form_of(taps: Operand) -> Hashable:
    """All that a plan depends on."""
    return taps.shape, taps.dtype.startswith("complex")


def in_order(call: NativeCall, image: Operand, taps: Operand) -> NativeCall:
    """Taps of another library have a stream of their own, on which they are written, changed and freed."""
    if taps.device == "cpu" or taps.kind is image.kind:
        return call

    def ordered(*arguments: Any) -> None:
        with taps.kind.lent_to(taps, image.kind.stream(image)):
            call(*arguments)

    return ordered
