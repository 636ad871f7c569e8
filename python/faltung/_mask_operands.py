"""The two operands of a comparison, and the labels that options name."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from faltung._arrays import Array, Operand, operand
from faltung._arrays.bfloat16 import is_bfloat16, nearest_bfloat16, widened
from faltung._cache import with_room
from faltung._options import integer, real, text
from faltung._process import usable_device

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class PackedMask:
    """A mask with one bit for each voxel.

    Attributes:
        bits: A line of uint8 of any kind of array, as `numpy.packbits(mask, bitorder="little")` gives.
        shape: That of the mask.
    """

    bits: Array
    shape: tuple[int, ...]


def array_of(mask: Array | PackedMask) -> Array:
    """Counts have no derivative, so a tensor with a gradient or a tangent is as good as any."""
    array = mask.bits if isinstance(mask, PackedMask) else mask
    return array.detach() if hasattr(array, "requires_grad") else array


def mask_operand(array: Array, role: str) -> Operand:
    return operand(widened(array), role)


def threshold_for(mask: Array | PackedMask, name: str, value: float | None) -> float | None:
    """The engine rounds a threshold to its operand's type, but sees bfloat16 as float32."""
    if value is None:
        return None
    return nearest_bfloat16(real(name, value)) if is_bfloat16(mask) else real(name, value)


def packed_shape(mask: Array | PackedMask) -> tuple[int, ...] | None:
    return tuple(integer("shape", n, 64) for n in mask.shape) if isinstance(mask, PackedMask) else None


def _label(name: str, value: Any, is_uint64: bool) -> int:
    """The engine takes a uint64 label as the int64 with the same bits."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} has {value!r}; expected an integer") from None
    least = 0 if is_uint64 else -(1 << 63)
    if not least <= number < least + (1 << 64):
        raise ValueError(f"{name} has {number}; expected a value of {'uint64' if is_uint64 else 'int64'}")
    return number - (1 << 64) if number >= 1 << 63 else number


class Pair(NamedTuple):
    prediction: Operand
    reference: Operand
    #: For each, the shape of the mask if it is packed.
    packed: tuple[tuple[int, ...] | None, tuple[int, ...] | None]

    def labels(self, name: str, values: Any) -> tuple[int, ...]:
        """One label or several."""
        types = self.prediction.dtype, self.reference.dtype
        is_uint64 = "uint64" in types and all(dtype.startswith("uint") for dtype in types)
        several = values.tolist() if hasattr(values, "tolist") else values
        return tuple(_label(name, v, is_uint64) for v in (several if np.iterable(several) else [several]))

    def ignored(self, value: Any) -> int | None:
        return None if value is None else _label("ignore", value, self.reference.dtype == "uint64")

    def device(self, option: str) -> str:
        return usable_device(text("device", option), self.prediction.device)

    def run(self, call: Callable[..., T], *arguments: object) -> T:
        """`call(*arguments, prediction, reference, queue)`, behind the work queued on the operands."""
        results: list[T] = []

        def keep(*views: object) -> None:
            results.append(call(*arguments, *views))

        with_room(partial(self.prediction.kind.launch, keep, [self.prediction], self.reference, None))
        return results[-1]


def pair_of(predicted: Array, prediction: Array | PackedMask, reference: Array | PackedMask) -> Pair:
    """`predicted` is the array of `prediction`, as `on_stream` gave it."""
    first, second = mask_operand(predicted, "prediction"), mask_operand(array_of(reference), "reference")
    if first.device != second.device:
        raise ValueError(
            f"the prediction is on {first.device} and the reference on {second.device}; move one"
        )
    if first.kind is not second.kind and first.device != "cpu":
        raise TypeError(
            f"the prediction is of {first.kind.name} and the reference of {second.kind.name}, whose streams "
            "are not in step; convert one with from_dlpack"
        )
    return Pair(first, second, (packed_shape(prediction), packed_shape(reference)))
