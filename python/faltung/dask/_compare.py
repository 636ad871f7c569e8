"""Counts of each chunk, summed in a tree."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple, SupportsIndex

import dask.array
import numpy as np

import faltung
from faltung._arrays import Array
from faltung._options import Integers, flag, text
from faltung._scores import Key, Scores, scores_of_counts

_FAN_IN = 16


class _Tally(NamedTuple):
    """A label that a chunk lacks has only true negatives there, so those follow from the total at the end."""

    voxels: int
    #: True positives, false positives and false negatives.
    counts: dict[Key, tuple[int, ...]]


def compare(
    prediction: Array,
    reference: Array,
    *,
    labels: Integers | None = None,
    regions: Mapping[str, Integers] | None = None,
    ignore: SupportsIndex | None = None,
    threshold: float | None = None,
    device: str = "auto",
    compute: bool = True,
) -> Any:
    """`faltung.compare` of two Dask arrays, whose chunks are NumPy or CuPy arrays of any known sizes.

    It gives counts and their ratios. Distances need whole surfaces, and so `faltung.compare`. `device`
    applies on the worker that runs each chunk. With `compute=False` the result is a `Delayed`.
    """
    first, second = dask.array.asarray(prediction), dask.array.asarray(reference)
    for role, array in (("prediction", first), ("reference", second)):
        if any(math.isnan(extent) for extent in array.shape):
            raise ValueError(f"the {role} has shape {array.shape}; call compute_chunk_sizes() on it first")
    if first.shape != second.shape:
        raise ValueError(
            f"the prediction is {first.shape} and the reference {second.shape}; expected one shape"
        )
    if isinstance(regions, Mapping):
        regions = {name: _listed(members) for name, members in regions.items()}
    options: dict[str, Any] = {"labels": _listed(labels), "regions": regions}
    options |= {"ignore": ignore, "threshold": threshold}
    # Stand-ins have the options checked now, and give the keys that were asked for by name.
    named = list(
        faltung.compare(np.empty(0, first.dtype), np.empty(0, second.dtype), device="cpu", **options)
    )

    axes = tuple(range(first.ndim))
    _, aligned = dask.array.unify_chunks(first, axes, second, axes, warn=False)
    count = dask.delayed(partial(_count_chunk, options | {"device": text("device", device)}))
    tallies = [
        count(*chunks) for chunks in zip(*(each.to_delayed().ravel() for each in aligned), strict=True)
    ]
    while len(tallies) > 1:
        tallies = [dask.delayed(_add)(tallies[at : at + _FAN_IN]) for at in range(0, len(tallies), _FAN_IN)]
    scores = dask.delayed(partial(_scores, named))(tallies[0])
    return scores.compute() if flag("compute", compute) else scores


def _listed(labels: Any) -> Any:
    """A copy that every chunk can iterate over."""
    return list(labels) if np.iterable(labels) else labels


def _count_chunk(options: dict[str, Any], prediction: Array, reference: Array) -> _Tally:
    scores = dict(faltung.compare(prediction, reference, **options))
    ignore, threshold, device = options["ignore"], options["threshold"], options["device"]
    if ignore is None:
        voxels = reference.size
    else:
        some = next(iter(scores.values()), None) or faltung.count_masks(
            prediction, reference, ignore=ignore, threshold=threshold, device=device
        )
        voxels = some.tp + some.fp + some.fn + some.tn
    return _Tally(voxels, {key: (score.tp, score.fp, score.fn) for key, score in scores.items()})


def _add(tallies: list[_Tally]) -> _Tally:
    sums: dict[Key, tuple[int, ...]] = {}
    for tally in tallies:
        for key, counts in tally.counts.items():
            sums[key] = tuple(a + b for a, b in zip(sums.get(key, (0, 0, 0)), counts, strict=True))
    return _Tally(sum(tally.voxels for tally in tallies), sums)


def _scores(named: list[Key], tally: _Tally) -> Scores:
    keys = [*sorted(tally.counts.keys() - named), *named]
    return scores_of_counts(
        {key: (*tally.counts[key], tally.voxels - sum(tally.counts[key])) for key in keys}
    )
