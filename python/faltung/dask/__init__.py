"""Convolution and comparison of Dask arrays, chunk by chunk, on any of Dask's schedulers."""

from faltung.dask._compare import compare
from faltung.dask._convolve import convolve, correlate

__all__ = ["compare", "convolve", "correlate"]
