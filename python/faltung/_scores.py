"""What comparisons of masks return."""

import math
import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from faltung import _native
from faltung._options import CompareOptions

#: A label, or a region's name.
Key: TypeAlias = int | str

_COUNTS = struct.Struct("4q")
_RATIOS = struct.Struct("5d")
_RATIO_NAMES = ("dice", "iou", "precision", "recall", "specificity")
_DISTANCES = struct.Struct("4d")
_DISTANCE_NAMES = ("hd", "hd95", "assd", "nsd")
_INSTANCES = struct.Struct("3q4d")
_INSTANCE_NAMES = ("instance_tp", "instance_fp", "instance_fn", "f1", "pq", "instance_dice", "instance_hd95")
#: In the order of the engine's `ReferenceRule`.
_RULES = ("labels", "mask", "threshold", "reference_threshold", "union_of_labels")
_MOST_DENSE_LABELS = 1 << 13


@dataclass(frozen=True)
class Counts:
    """True and false positives and negatives, and their ratios, which are NaN where the denominator is zero.

    They are Python numbers, or for a batch NumPy arrays of its shape.
    """

    tp: Any
    fp: Any
    fn: Any
    tn: Any
    dice: Any = field(init=False, compare=False)
    iou: Any = field(init=False, compare=False)
    precision: Any = field(init=False, compare=False)
    recall: Any = field(init=False, compare=False)
    specificity: Any = field(init=False, compare=False)

    def __post_init__(self) -> None:
        counts = self.tp, self.fp, self.fn, self.tn
        if all(isinstance(count, int) for count in counts):
            vars(self).update(_named(_RATIO_NAMES, _RATIOS, _native.ratios(_COUNTS.pack(*counts)), 0))
            return
        rows = np.stack(np.broadcast_arrays(*counts), -1).astype(np.int64, casting="same_kind")
        ratios = np.frombuffer(_native.ratios(rows.tobytes())).reshape(*rows.shape[:-1], len(_RATIO_NAMES))
        vars(self).update(zip(_RATIO_NAMES, np.moveaxis(ratios, -1, 0).copy(), strict=True))


@dataclass(frozen=True, kw_only=True)
class Score(Counts):
    """The counts of one label or region, and its distances and instance scores if they were asked for.

    If one mask is empty, the distances are infinite and `nsd` is 0. If both are, all four are NaN.

    Attributes:
        hd: The largest distance from a point of one surface to the other surface.
        hd95: The 95th percentile, as the convention takes it.
        assd: The mean distance over both surfaces together.
        nsd: The share of both surfaces within the tolerance.
        convention: That of the distances.
        instance_tp, instance_fp, instance_fn: The matches, the false finds and the misses.
        f1: Of those three counts.
        pq: Panoptic quality: the sum of the matches' IoU, over TP + FP / 2 + FN / 2.
        instance_dice: The sum of the matches' Dice, over TP + FP + FN.
        instance_hd95: With distances, the mean `hd95` of the matches. For "brats" it follows the convention
            "deepmind", and each miss and false find enters it with the penalty.
    """

    hd: float | None = None
    hd95: float | None = None
    assd: float | None = None
    nsd: float | None = None
    convention: str | None = None
    instance_tp: int | None = None
    instance_fp: int | None = None
    instance_fn: int | None = None
    f1: float | None = None
    pq: float | None = None
    instance_dice: float | None = None
    instance_hd95: float | None = None


class _Table(NamedTuple):
    """The rows of all items of a call. Blocks that were not asked for are empty."""

    counts: bytes
    distances: bytes
    instances: bytes
    convention: str
    reference_rule: str
    spacing: tuple[float, ...]


def _named(names: tuple[str, ...], layout: struct.Struct, block: bytes, row: int) -> dict[str, Any]:
    values = layout.unpack_from(block, row * layout.size) if block else ()
    # The one NaN object, so that records with undefined values can be equal.
    return {
        name: math.nan if math.isnan(value) else value for name, value in zip(names, values, strict=False)
    }


class Scores(Mapping[Key, Score]):
    """A `Score` for each label, and then for each region's name.

    Each record is made when it is asked for, since making a hundred takes longer than a GPU's work.
    """

    def __init__(self, rows: dict[Key, int], table: _Table) -> None:
        self._rows, self._table = rows, table

    @property
    def convention(self) -> str:
        """Whose surfaces and percentiles any distances follow."""
        return self._table.convention

    @property
    def reference_rule(self) -> str:
        """One of "labels", "mask", "threshold", "reference_threshold" and "union_of_labels"."""
        return self._table.reference_rule

    @property
    def spacing(self) -> tuple[float, ...]:
        """As it was given, or as the images have it. It is empty if lengths are in voxels."""
        return self._table.spacing

    def __getitem__(self, key: Key) -> Score:
        row, table = self._rows[key], self._table
        named = _named(_INSTANCE_NAMES, _INSTANCES, table.instances, row)
        if table.distances:
            named |= _named(_DISTANCE_NAMES, _DISTANCES, table.distances, row) | {
                "convention": table.convention
            }
        else:
            named.pop("instance_hd95", None)
        return Score(*_COUNTS.unpack_from(table.counts, row * _COUNTS.size), **named)

    def __iter__(self) -> Iterator[Key]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return "{" + ",\n ".join(f"{key!r}: {score}" for key, score in self.items()) + "}"


def scores_of_items(
    rows: list[dict[Key, int]],
    counts: bytes,
    distances: bytes,
    instances: bytes,
    rule: int,
    options: CompareOptions,
) -> list[Scores]:
    table = _Table(counts, distances, instances, options.convention, _RULES[rule], options.spacing)
    return [Scores(each, table) for each in rows]


def scores_of_counts(counts: Mapping[Key, tuple[int, ...]], like: Scores) -> Scores:
    block = b"".join(_COUNTS.pack(*each) for each in counts.values())
    table = _Table(block, b"", b"", like.convention, like.reference_rule, like.spacing)
    return Scores({key: row for row, key in enumerate(counts)}, table)


@dataclass(frozen=True, eq=False, kw_only=True)
class ConfusionMatrix:
    """The pairs of labels that occur, in NumPy arrays.

    Attributes:
        labels: Those of either operand, ascending, with 0 if it occurs.
        prediction, reference, counts: `counts[k]` voxels have `prediction[k]` in the one operand and
            `reference[k]` in the other.
    """

    labels: NDArray[Any]
    prediction: NDArray[Any]
    reference: NDArray[Any]
    counts: NDArray[np.int64]

    @cached_property
    def matrix(self) -> NDArray[np.int64]:
        """`matrix[i, j]` voxels have `labels[i]` in the prediction and `labels[j]` in the reference."""
        size = len(self.labels)
        if size > _MOST_DENSE_LABELS:
            raise ValueError(
                f"{size} labels occur, and a dense matrix is for at most {_MOST_DENSE_LABELS}; use the "
                "arrays prediction, reference and counts"
            )
        dense = np.zeros((size, size), np.int64)
        dense[self.labels.searchsorted(self.prediction), self.labels.searchsorted(self.reference)] = (
            self.counts
        )
        return dense
