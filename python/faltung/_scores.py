"""What comparisons of masks return."""

import math
import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

#: A label, or a region's name.
Key: TypeAlias = int | str

_COUNTS = struct.Struct("4q")
_DISTANCES = struct.Struct("4d")
_MOST_DENSE_LABELS = 1 << 13


def _ratio(part: Any, rest: Any) -> Any:
    if isinstance(part, np.ndarray):
        with np.errstate(invalid="ignore"):
            return part / (part + rest)
    return part / (part + rest) if part + rest else math.nan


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
        vars(self).update(
            dice=_ratio(2 * self.tp, self.fp + self.fn),
            iou=_ratio(self.tp, self.fp + self.fn),
            precision=_ratio(self.tp, self.fp),
            recall=_ratio(self.tp, self.fn),
            specificity=_ratio(self.tn, self.fp),
        )


@dataclass(frozen=True, kw_only=True)
class Score(Counts):
    """The counts of one label or region, and its surface distances if they were asked for.

    If one mask is empty, the distances are infinite and `nsd` is 0. If both are, all four are NaN.

    Attributes:
        hd: The largest distance from a voxel of one surface to the other surface.
        hd95: The larger of the two directions' 95th percentiles, linearly interpolated.
        assd: The mean distance over both surfaces together.
        nsd: The share of both surfaces within the tolerance.
    """

    hd: float | None = None
    hd95: float | None = None
    assd: float | None = None
    nsd: float | None = None


class Scores(Mapping[Key, Score]):
    """Makes each record when it is asked for, since making a hundred takes longer than a GPU's work."""

    def __init__(self, rows: dict[Key, int], counts: bytes, distances: bytes) -> None:
        self._rows, self._counts, self._distances = rows, counts, distances

    def __getitem__(self, key: Key) -> Score:
        row = self._rows[key]
        distances = _DISTANCES.unpack_from(self._distances, row * _DISTANCES.size) if self._distances else ()
        # The one NaN object, so that records with undefined distances can be equal.
        named = {
            name: math.nan if math.isnan(value) else value
            for name, value in zip(("hd", "hd95", "assd", "nsd"), distances, strict=False)
        }
        return Score(*_COUNTS.unpack_from(self._counts, row * _COUNTS.size), **named)

    def __iter__(self) -> Iterator[Key]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return "{" + ",\n ".join(f"{key!r}: {score}" for key, score in self.items()) + "}"


def scores_of_counts(counts: Mapping[Key, tuple[int, ...]]) -> Scores:
    rows = {key: row for row, key in enumerate(counts)}
    return Scores(rows, b"".join(_COUNTS.pack(*each) for each in counts.values()), b"")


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
