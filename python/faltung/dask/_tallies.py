"""What a chunk tells of a comparison.

How the reference is read depends on all its values, which no chunk knows. So each chunk is counted in every
way that may hold. At the end `faltung.compare` chooses, from a few voxels that stand for all the values.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

import faltung
from faltung._arrays import Array
from faltung._scores import Key, Scores, scores_of_counts

#: Stands for all the values of a chunk that has fractions.
_FRACTION = 0.5


def _labels_in(chunk: Array, options: dict[str, Any]) -> list[int]:
    """Ascending, without 0 and the ignored one."""
    found = faltung.confusion_matrix(chunk, chunk, ignore=options["ignore"], device=options["device"])
    return [label for label in found.labels.tolist() if label != 0]


def _ends(values: Iterable[float]) -> set[float]:
    ascending = sorted(values)
    return {*ascending[:1], *ascending[-1:]}


@dataclass(frozen=True)
class LabelTally:
    #: The voxels of each pair of labels.
    pairs: Counter[tuple[int, int]]

    @classmethod
    def of_chunk(cls, options: dict[str, Any], prediction: Array, reference: Array) -> "LabelTally":
        found = faltung.confusion_matrix(
            prediction, reference, ignore=options["ignore"], device=options["device"]
        )
        pairs = zip(found.prediction.tolist(), found.reference.tolist(), strict=True)
        return cls(Counter(dict(zip(pairs, found.counts.tolist(), strict=True))))

    @classmethod
    def of_all(cls, tallies: list["LabelTally"]) -> "LabelTally":
        pairs: Counter[tuple[int, int]] = Counter()
        for tally in tallies:
            pairs.update(tally.pairs)
        return cls(pairs)

    def scores(self, options: dict[str, Any], types: tuple[Any, Any]) -> Scores:
        sides = [np.array([pair[side] for pair in self.pairs], types[side]) for side in (0, 1)]
        model = faltung.compare(*sides, device="cpu", **options)
        if model.reference_rule == "labels":
            groups = [{label: label for label in model if isinstance(label, int)}]
            regions = options["regions"] or {}
            groups += [dict.fromkeys(np.atleast_1d(regions[name]).tolist(), name) for name in regions]
        else:
            groups = [{label: 1 for pair in self.pairs for label in pair if label != 0}]
        counts = {key: [0, 0, 0] for key in model}
        for group in groups:
            self._count(group, counts)
        voxels = self.pairs.total()
        return scores_of_counts({key: (*row, voxels - sum(row)) for key, row in counts.items()}, model)

    def _count(self, key_of: dict[int, Any], counts: dict[Key, list[int]]) -> None:
        for (predicted, actual), voxels in self.pairs.items():
            claimed, present = key_of.get(predicted), key_of.get(actual)
            if claimed is not None:
                counts[claimed][0 if claimed == present else 1] += voxels
            if present is not None and claimed != present:
                counts[present][2] += voxels


@dataclass(frozen=True)
class MaskTally:
    #: Of the reference, other than 0: the least and the greatest, which is enough to choose the rule.
    values: set[float]
    #: The four counts under each rule that the chunk allows.
    counts: dict[str, tuple[int, ...]]
    #: Like `values`, for a prediction of numbers that no threshold cuts.
    predicted: set[float] = field(default_factory=set)

    @classmethod
    def of_chunk(cls, options: dict[str, Any], prediction: Array, reference: Array) -> "MaskTally":
        def count(**cut: Any) -> tuple[int, ...]:
            shared = {name: options[name] for name in ("threshold", "ignore", "device")}
            found = faltung.count_masks(prediction, reference, **shared, **cut)
            return found.tp, found.fp, found.fn, found.tn

        cut = {name: options[name] for name in ("labels", "reference_threshold")}
        if reference.dtype == bool or cut["reference_threshold"] is not None:
            cut_counts = dict.fromkeys(("mask", "reference_threshold"), count(**cut))
            is_cut = options["threshold"] is not None or prediction.dtype == bool
            return cls(set(), cut_counts, _ends(() if is_cut else _labels_in(prediction, options)))
        try:
            values = _labels_in(reference, options)
        except ValueError:
            try:
                return cls({_FRACTION}, {"threshold": count(**cut)})
            except ValueError:
                if options["threshold"] is None:
                    raise
                # Unlike the whole reference, a chunk may be all true or all false.
                return cls({_FRACTION}, {"threshold": count(reference_threshold=options["threshold"])})
        unions = {"mask": values}
        if options["threshold"] is not None:
            unions["threshold"] = [value for value in values if value >= options["threshold"]]
        if cut["labels"] is not None:
            unions["union_of_labels"] = sorted(set(values) & set(np.atleast_1d(cut["labels"]).tolist()))
        counts = {labels: count(labels=labels) for labels in set(map(tuple, unions.values()))}
        return cls(_ends(values), {rule: counts[tuple(unions[rule])] for rule in unions})

    @classmethod
    def of_all(cls, tallies: list["MaskTally"]) -> "MaskTally":
        values = {value for tally in tallies for value in tally.values}
        rules = [rule for rule in tallies[0].counts if all(rule in tally.counts for tally in tallies)]
        return cls(
            {_FRACTION} if _FRACTION in values else _ends(values),
            {
                rule: tuple(map(sum, zip(*(tally.counts[rule] for tally in tallies), strict=True)))
                for rule in rules
            },
            _ends(value for tally in tallies for value in tally.predicted),
        )

    def scores(self, options: dict[str, Any], types: tuple[Any, Any]) -> Scores:
        values = self._stand_ins(options["threshold"], types[1])
        predicted = np.array([*self.predicted] or [0], types[0])
        model = faltung.compare(*np.meshgrid(predicted, values), device="cpu", **options)
        return scores_of_counts({1: self.counts[model.reference_rule]}, model)

    def _stand_ins(self, threshold: float | None, dtype: Any) -> Array:
        """Like the reference, they may have no true voxel or no false one."""
        has_fractions = _FRACTION in self.values
        tp, fp, fn, tn = self.counts["threshold" if has_fractions else "mask"]
        values = [*self.values, 0] if fp + tn or not self.values else [*self.values]
        if has_fractions and tp + fn and threshold is not None and threshold > 1:
            return np.array([*values, threshold + _FRACTION])
        return np.array(values, dtype)
