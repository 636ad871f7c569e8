"""What was worked out from a call's arguments, kept for the next call with equal ones."""

from collections.abc import Hashable, Sequence
from typing import TypeVar

import numpy as np

from faltung._arrays.element_types import NAMES

T = TypeVar("T")

_MOST_ENTRIES = 256
_IMMUTABLE = frozenset(
    {str, int, float, complex, bool, type, type(None)}
    | {each for name in NAMES for each in (np.dtype(name).type, type(np.dtype(name)))}
)


def plain_key(values: Sequence[object]) -> Hashable:
    """Equal for equal values of equal types, since 1.0 is no integer. None if a value might change."""
    types = tuple(map(type, values))
    if _IMMUTABLE.issuperset(types):
        return tuple(values), types
    keys: list[Hashable] = []
    for value, kind in zip(values, types, strict=True):
        if kind in _IMMUTABLE or (kind.__module__, kind.__name__) == ("torch", "dtype"):
            keys.append(value)
        elif isinstance(value, tuple | list) and (key := plain_key(value)):
            keys.append(key)
        else:
            return None
    return tuple(keys), types


def keep(memo: dict[Hashable, T], key: Hashable, value: T) -> None:
    if len(memo) >= _MOST_ENTRIES:
        memo.clear()
    memo[key] = value
