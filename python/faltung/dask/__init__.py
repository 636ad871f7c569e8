"""Convolution, deconvolution and comparison of Dask arrays, chunk by chunk, on any of Dask's schedulers."""

from faltung.dask._compare import compare
from faltung.dask._convolve import convolve, correlate
from faltung.dask._deconvolve import deconvolve

__all__ = ["compare", "convolve", "correlate", "deconvolve"]
