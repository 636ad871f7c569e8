"""Counts of each chunk, summed in a tree."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any, SupportsIndex

import dask.array
import numpy as np

import faltung
from faltung._arrays import Array
from faltung._images import is_image
from faltung._options import Integers, flag, text
from faltung.dask._input import as_dask
from faltung.dask._tallies import LabelTally, MaskTally

_FAN_IN = 16


def compare(
    prediction: Array,
    reference: Array,
    *,
    labels: Integers | None = None,
    regions: Mapping[str, Integers] | None = None,
    ignore: SupportsIndex | None = None,
    threshold: float | None = None,
    reference_threshold: float | None = None,
    device: str = "auto",
    compute: bool = True,
) -> Any:
    """`faltung.compare` of two Dask arrays, whose chunks are NumPy or CuPy arrays of any known sizes.

    It gives counts and their ratios. Distances need whole surfaces, and so `faltung.compare`. `device`
    applies on the worker that runs each chunk. With `compute=False` the result is a `Delayed`.
    """
    if is_image(prediction) or is_image(reference):
        raise TypeError(
            "an operand is an image, and chunks have no geometry to align it by; use faltung.compare, or "
            "pass its array to compare by index"
        )
    first, second = as_dask(prediction, "prediction"), as_dask(reference, "reference")
    for role, array in (("prediction", first), ("reference", second)):
        if any(math.isnan(extent) for extent in array.shape):
            raise ValueError(f"the {role} has shape {array.shape}; call compute_chunk_sizes() on it first")
    if first.shape != second.shape:
        raise ValueError(
            f"the prediction is {first.shape} and the reference {second.shape}; expected one shape"
        )
    if isinstance(regions, Mapping):
        regions = {name: _listed(members) for name, members in regions.items()}
    options: dict[str, Any] = {"labels": _listed(labels), "regions": regions, "ignore": ignore}
    options |= {"threshold": threshold, "reference_threshold": reference_threshold}
    if first.ndim > 3:
        raise ValueError(
            f"the masks are {first.shape}, but a volume has at most three axes, and the others could hold "
            "the items of a batch or a channel for each label; compare each by itself, or ravel both to sum "
            "the counts"
        )
    # Stand-ins have the options checked now, and tell whether masks or labels are compared.
    types = first.dtype, second.dtype
    model = faltung.compare(np.empty(0, types[0]), np.empty(0, types[1]), device="cpu", **options)
    tally = LabelTally if model.reference_rule == "labels" else MaskTally

    axes = tuple(range(first.ndim))
    _, aligned = dask.array.unify_chunks(first, axes, second, axes, warn=False)
    count = dask.delayed(partial(tally.of_chunk, options | {"device": text("device", device)}))
    tallies = [
        count(*chunks) for chunks in zip(*(each.to_delayed().ravel() for each in aligned), strict=True)
    ]
    while len(tallies) > 1:
        tallies = [
            dask.delayed(tally.of_all)(tallies[at : at + _FAN_IN]) for at in range(0, len(tallies), _FAN_IN)
        ]
    scores = dask.delayed(partial(tally.scores, options=options, types=types))(tallies[0])
    return scores.compute() if flag("compute", compute) else scores


def _listed(labels: Any) -> Any:
    """A copy that every chunk can iterate over."""
    return list(labels) if np.iterable(labels) else labels
