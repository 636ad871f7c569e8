"""The options of a comparison that may take several forms."""

import operator
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from faltung._mask_operands import Pair
from faltung._options import Integers, integer, real, text

#: For all scores, or by label or region's name, where the key None stands for all others.
Tolerance: TypeAlias = float | Mapping[Any, float]

_DEFAULT_TOLERANCE = 2.0
_READER_OF_RULE: dict[str, Callable[[str, Any], float]] = {
    "dilation": integer,
    "least_volume": real,
    "penalty": real,
}


def spacing_of(given: Any, of_images: tuple[float, ...]) -> tuple[float, ...]:
    if given is None:
        return of_images
    steps = tuple(real("spacing", step) for step in (given if np.iterable(given) else [given]))
    if not steps:
        raise ValueError("spacing is empty; expected a value for each axis, or one for all")
    if of_images and not (len(steps) in (1, len(of_images)) and np.allclose(steps, of_images, 1e-6, 0)):
        raise ValueError(
            f"spacing is {steps}, but the images have {of_images} in the order of their arrays; leave it out "
            "to measure by theirs, or pass their arrays to measure by yours"
        )
    return of_images or steps


def regions_of(given: Mapping[str, Integers] | None, pair: Pair) -> list[tuple[str, tuple[int, ...]]]:
    if given is None:
        return []
    if not isinstance(given, Mapping):
        raise TypeError(f"regions is {given!r}; expected a mapping such as {{'lungs': [2, 3]}}")
    return [(text("a region's name", name), pair.labels(f"region {name!r}", given[name])) for name in given]


def _score_name(key: Any) -> str:
    try:
        return key if isinstance(key, str) else str(int(operator.index(key)))
    except TypeError:
        raise TypeError(f"a tolerance is for {key!r}; expected a label or a region's name") from None


def tolerances_of(given: Tolerance) -> tuple[float, dict[str, float]]:
    """That of most scores, and those of others by name."""
    if isinstance(given, float) or not isinstance(given, Mapping):
        return real("tolerance", given), {}
    named = {_score_name(key): real("tolerance", value) for key, value in given.items() if key is not None}
    return real("tolerance", given.get(None, _DEFAULT_TOLERANCE)), named


def lesion_rules(given: Mapping[str, float] | None, instances: object) -> dict[str, float]:
    if given is None:
        return {}
    if not isinstance(given, Mapping) or not given.keys() <= _READER_OF_RULE.keys():
        raise TypeError(f"lesions is {given!r}; expected a mapping with any of {', '.join(_READER_OF_RULE)}")
    if instances != "brats":
        raise ValueError(f"lesions were given, but instances is {instances!r}; they are rules of 'brats'")
    return {name: _READER_OF_RULE[name](name, value) for name, value in given.items()}
