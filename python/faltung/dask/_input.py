"""The arrays that Dask can cut into chunks."""

import dask.array
import numpy as np

from faltung._arrays import Array


def as_dask(array: Array, role: str) -> dask.array.Array:
    if hasattr(array, "dtype") and not isinstance(array.dtype, np.dtype):
        kind = type(array).__name__
        raise TypeError(f"the {role} is a {kind}, which Dask cannot hold; pass a Dask, NumPy or CuPy array")
    return dask.array.asarray(array)
