"""Fourier transforms with the signatures of `scipy.fft`, for arrays on the host or a device.

The module also serves as a back end: `with scipy.fft.set_backend(faltung.fft)`, or for the whole program
`scipy.fft.set_global_backend(faltung.fft)`.

`overwrite_x` and `workers` are accepted and change nothing: the input always stays as it is, and
`faltung.set_num_threads` sets the threads. Plans come from a cache.
"""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from faltung._arithmetic import supported_operand
from faltung._convert import convert
from faltung.fft import _transforms
from faltung.fft._helpers import fftfreq, fftshift, ifftshift, next_fast_len, prev_fast_len, rfftfreq
from faltung.fft._transforms import (
    fft,
    fft2,
    fftn,
    hfft,
    hfft2,
    hfftn,
    ifft,
    ifft2,
    ifftn,
    ihfft,
    ihfft2,
    ihfftn,
    irfft,
    irfft2,
    irfftn,
    rfft,
    rfft2,
    rfftn,
)

__all__ = [
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "hfft2",
    "hfftn",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "next_fast_len",
    "prev_fast_len",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]

__ua_domain__ = "numpy.scipy.fft"


def _leave_to_others(method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """The global back end has taken the place of SciPy's own, so none may come after it."""
    scipy_fft = sys.modules["scipy.fft"]
    try:
        with scipy_fft.skip_backend(sys.modules[__name__]):
            scipy_fft.dct([0.0])
    except NotImplementedError:
        with scipy_fft.set_backend("scipy", only=True):
            return method(*args, **kwargs)
    return NotImplemented


def __ua_function__(method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Answers a call of `scipy.fft`, or leaves it to the next back end."""
    function = getattr(_transforms, method.__name__, None)
    if function is None:
        return _leave_to_others(method, args, kwargs)

    def call(x: Any, *rest: Any, **named: Any) -> Any:
        source = supported_operand(x, "input")
        # Code that calls SciPy counts on float64 for every integer type.
        is_integer = np.dtype(source.dtype).kind in "biu"
        return function(convert(source.array, np.float64) if is_integer else source.array, *rest, **named)

    try:
        return call(*args, **kwargs)
    except NotImplementedError:
        return _leave_to_others(method, args, kwargs)
