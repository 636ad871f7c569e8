"""Convolution of Dask arrays, chunk by chunk, on any of Dask's schedulers."""

from faltung.dask._convolve import convolve, correlate

__all__ = ["convolve", "correlate"]
