"""The masked arrays of NumPy and astropy, whose masked samples a convolution counts as NaN."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faltung._arrays.element_types import name_of, needs_float64
from faltung._arrays.kind import Array

#: The attribute that holds the samples. Classes are found by name, so that astropy is never imported.
_SAMPLES_OF_BASE = {
    ("numpy", "MaskedArray"): "data",
    ("astropy", "NDData"): "data",
    ("astropy", "Masked"): "unmasked",
}


@functools.lru_cache(maxsize=64)
def _samples_attribute(array_type: type) -> str | None:
    names = ((base.__module__.partition(".")[0], base.__name__) for base in array_type.__mro__)
    return next((_SAMPLES_OF_BASE[name] for name in names if name in _SAMPLES_OF_BASE), None)


def split_mask(array: Array) -> tuple[Array, NDArray[np.bool_] | None]:
    """The bare samples, and where they are masked, or None if none is. Other arrays pass unchanged."""
    if isinstance(array, list | tuple):
        return _split_masks(array)
    array_type: type = type(array)
    attribute = _samples_attribute(array_type)
    if attribute is None:
        return array, None
    samples, inner = split_mask(getattr(array, attribute))
    mask = np.asarray(False if array.mask is None else array.mask, bool)
    if not mask.any():
        return samples, inner
    return samples, mask if inner is None else mask | inner


def _split_masks(items: Sequence[Array]) -> tuple[Array, NDArray[np.bool_] | None]:
    """The same for a list, whose items' masks NumPy would drop."""
    if set(map(type, items)) <= {bool, int, float, complex}:
        return items, None
    if (type(items[-1]).__module__, type(items[-1]).__name__) == ("faltung", "Calibration"):
        raise TypeError("`read` gives a pair, not an array; unpack it as values, calibration = read(path)")
    parts = [split_mask(item) for item in items]
    if all(mask is None for _, mask in parts):
        return items, None
    masks = [np.broadcast_to(False if mask is None else mask, np.shape(samples)) for samples, mask in parts]
    return np.array([samples for samples, _ in parts]), np.array(masks)


def with_nan(samples: Array, mask: NDArray[np.bool_] | None, role: str) -> Array:
    """A copy with NaN under the mask. Integers take the type of their sums, so the result keeps its type."""
    if mask is None:
        return samples
    samples = np.asarray(samples)
    dtype = name_of(samples.dtype, role)
    if samples.dtype.kind in "biu":
        dtype = "float64" if needs_float64(dtype) else "float32"
    gapped: NDArray[Any] = samples.astype(dtype)
    np.copyto(gapped, complex(np.nan, np.nan) if gapped.dtype.kind == "c" else np.nan, where=mask)
    return gapped


def masked_as_nan(array: Array, role: str) -> Array:
    """The bare samples of a masked array, with NaN for the masked ones. Other arrays pass unchanged."""
    return with_nan(*split_mask(array), role)
