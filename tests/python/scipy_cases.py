"""Seeded inputs for the comparisons with SciPy, and the comparison itself."""

import inspect
import warnings

import numpy as np
import pytest

INTEGERS = ["bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
FLOATS = ["float32", "float64", "complex64", "complex128"]


def values(seed, shape, dtype, limit=None):
    """Integers cover their type's whole range, or that part of it whose magnitude is at most `limit`."""
    random, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind == "b":
        return np.asarray(random.random(shape) < 0.5)
    if dtype.kind in "iu":
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        if limit is not None:
            low, high = max(low, -limit), min(high, limit)
        return random.integers(low, high, shape, dtype, endpoint=True)
    imaginary = 1j * random.standard_normal(shape) if dtype.kind == "c" else 0
    return np.asarray(random.standard_normal(shape) + imaginary).astype(dtype)


def spoiled(seed, array, markers=(np.nan, np.inf, -np.inf)):
    """A copy in which about one element in eight is one of `markers`."""
    random, result = np.random.default_rng(seed), array.copy()
    chosen = random.random(array.shape) < 0.125
    result.real[chosen] = random.choice(markers, chosen.sum())
    return result


def magnitude(array):
    array = np.abs(np.asarray(array, np.complex128))
    return np.where(np.isfinite(array), array, 0)


def tolerance(image, kernel, dtype, fill=0):
    """The engine's t |k|_1 max|x|, where a float16 result adds its own rounding."""
    t = {2: 2e-3, 4: 1e-5, 8: 2e-14}[np.finfo(dtype).dtype.itemsize]
    return t * magnitude(kernel).sum() * max(magnitude(image).max(initial=0), magnitude(fill).max())


def assert_matches(actual, expected, image, kernel, fill=0, precision=None):
    """Integers must be equal, and NaN and infinities must be in the same places."""
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if expected.dtype.kind in "biu":
        np.testing.assert_array_equal(actual, expected)
        return
    atol = tolerance(image, kernel, precision or expected.dtype, fill)
    for part in (np.real, np.imag):
        np.testing.assert_allclose(part(actual), part(expected), rtol=0, atol=atol)


def both(ours, theirs, *args, **kwargs):
    """The two results, or None once both have raised the same kind of exception."""
    try:
        with warnings.catch_warnings(action="ignore"):
            expected = theirs(*args, **kwargs)
    except (IndexError, RuntimeError, TypeError, ValueError) as error:
        with pytest.raises(type(error)):
            ours(*args, **kwargs)
        return None
    with warnings.catch_warnings(action="error"):
        return ours(*args, **kwargs), expected


def parameters(function):
    return [(each.name, each.kind, each.default) for each in inspect.signature(function).parameters.values()]
