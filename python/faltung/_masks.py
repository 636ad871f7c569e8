"""How a predicted segmentation agrees with a reference."""

import math
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, SupportsIndex

import numpy as np

from faltung import _native
from faltung._arrays import Array, on_stream, operand, produce
from faltung._cache import with_room
from faltung._mask_operands import PackedMask, Pair, array_of, pair_of
from faltung._options import CompareOptions, Integers, flag, integer, real, text
from faltung._process import usable_device
from faltung._scores import ConfusionMatrix, Counts, Key, Score, Scores


def _threshold(value: float | None) -> float | None:
    return None if value is None else real("threshold", value)


def _spacing(given: Any) -> tuple[float, ...]:
    if given is None:
        return ()
    steps = tuple(real("spacing", step) for step in (given if np.iterable(given) else [given]))
    if not steps:
        raise ValueError("spacing is empty; expected a value for each axis, or one for all")
    return steps


def _regions(given: Mapping[str, Integers] | None, pair: Pair) -> list[tuple[str, tuple[int, ...]]]:
    if given is None:
        return []
    if not isinstance(given, Mapping):
        raise TypeError(f"regions is {given!r}; expected a mapping such as {{'lungs': [2, 3]}}")
    return [(text("a region's name", name), pair.labels(f"region {name!r}", given[name])) for name in given]


def compare(
    prediction: Array | PackedMask,
    reference: Array | PackedMask,
    *,
    labels: Integers | None = None,
    regions: Mapping[str, Integers] | None = None,
    ignore: SupportsIndex | None = None,
    threshold: float | None = None,
    spacing: float | Iterable[float] | None = None,
    distances: bool = False,
    tolerance: float = 2.0,
    device: str = "auto",
    stream: Any = None,
) -> Mapping[Key, Score]:
    """Scores a segmentation against a reference, and waits for the result.

    Args:
        prediction, reference: Arrays of one shape on one device, of any real types, or packed masks.
            Floating-point labels within 0.001 of a whole number are rounded. With a threshold, or if either
            is bool or packed, both are masks of the one label 1.
        labels: Those to score. By default all that occur in either operand, except 0 and `ignore`.
        regions: Names for unions of labels, such as `{"lungs": [2, 3]}`, which are scored as well.
        ignore: Voxels where the reference has this label are left out of both operands.
        threshold: Numbers are true from this value up. If it is not positive, as for logits, the
            reference's label 0 stays false all the same.
        spacing: Between voxel centres, for each axis in the arrays' order, or one for all. By default 1.
        distances: Whether to measure `hd`, `hd95`, `assd` and `nsd`, which needs one to three axes.
        tolerance: Of `nsd`, in the unit of the spacing.
        device, stream: As in `convolve`.

    Returns:
        A `Score` for each label, and then for each region's name: `result[1].dice`.
    """
    with on_stream(array_of(prediction), stream) as predicted:
        pair = pair_of(predicted, prediction, reference)
        options = CompareOptions(
            None if labels is None else pair.labels("labels", labels),
            _regions(regions, pair),
            pair.ignored(ignore),
            _threshold(threshold),
            _spacing(spacing),
            flag("distances", distances),
            real("tolerance", tolerance),
            pair.device(device),
        )
        return Scores(*pair.run(_native.compare, options, *pair.packed))


def count_masks(
    prediction: Array | PackedMask,
    reference: Array | PackedMask,
    *,
    threshold: float | None = None,
    ignore: SupportsIndex | None = None,
    batch_axes: int = 0,
    device: str = "auto",
    stream: Any = None,
) -> Counts:
    """Counts how two masks agree, where every label but 0 is true.

    Each index along the first `batch_axes` axes is counted by itself, as for slices or the items of a batch.
    The counts are then NumPy arrays of the shape of those axes. The other arguments are those of `compare`.
    """
    rank = integer("batch_axes", batch_axes)
    with on_stream(array_of(prediction), stream) as predicted:
        pair = pair_of(predicted, prediction, reference)
        options = _threshold(threshold), pair.ignored(ignore), rank, pair.device(device)
        rows = np.frombuffer(pair.run(_native.count_masks, *options, *pair.packed), np.int64)
    if rank == 0:
        return Counts(*rows.tolist())
    batch = (pair.packed[0] or pair.prediction.shape)[:rank]
    return Counts(*rows.reshape(-1, 4).T.copy().reshape(4, *batch))


def confusion_matrix(
    prediction: Array,
    reference: Array,
    *,
    ignore: SupportsIndex | None = None,
    device: str = "auto",
    stream: Any = None,
) -> ConfusionMatrix:
    """Counts the voxels of each pair of labels that occurs. The arguments are those of `compare`."""
    if isinstance(prediction, PackedMask) or isinstance(reference, PackedMask):
        raise TypeError("an operand is a packed mask, which has no labels; use count_masks")
    with on_stream(array_of(prediction), stream) as predicted:
        pair = pair_of(predicted, prediction, reference)
        found, pairs = pair.run(_native.confusion_matrix, pair.ignored(ignore), pair.device(device))
    labels = np.frombuffer(found, np.int64)
    *sides, counts = np.frombuffer(pairs, np.int64).reshape(-1, 3).T
    if len(labels) and labels[0] < 0:
        operands = zip((pair.prediction, pair.reference), sides, strict=True)
        if any(each.dtype == "uint64" and side.min() < 0 for each, side in operands):
            labels, sides = np.sort(labels.view(np.uint64)), [side.view(np.uint64) for side in sides]
    return ConfusionMatrix(labels=labels, prediction=sides[0], reference=sides[1], counts=counts)


def pack_mask(mask: Array, *, threshold: float | None = None, stream: Any = None) -> PackedMask:
    """Packs a mask to one bit a voxel, on its device, for `compare` and `count_masks`.

    Values of `threshold` or more are true. Without it, all but zero are.
    """
    if isinstance(mask, PackedMask):
        raise TypeError("the mask is packed already; expected an array")
    with on_stream(array_of(mask), stream) as array:
        source = operand(array, "mask")
        usable_device("cpu", source.device)
        pack = partial(_native.pack_mask, _threshold(threshold))
        size = (math.prod(source.shape) + 7) // 8
        return PackedMask(with_room(lambda: produce(pack, source, (size,), "uint8")), source.shape)
