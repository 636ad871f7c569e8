"""The CPU's transform of complex blocks, and its way back to real ones."""

import numpy as np
import pytest
from scipy import signal

import faltung


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
@pytest.mark.parametrize(("shape", "taps"), [((150, 260), (11, 13)), ((9000,), (130,)), ((30, 40), (30, 40))])
@pytest.mark.parametrize("data", ["noise", "star", "hole", "nan", "real"])
def test_each_part_keeps_the_rules(dtype, shape, taps, data):
    random = np.random.default_rng(1)
    image = (random.normal(size=shape) + 1j * random.normal(size=shape)).astype(dtype)
    kernel = (random.normal(size=taps) + 1j * random.normal(size=taps)).astype(dtype)
    if data == "hole":
        image[: len(image) // 2] = 0
    elif data == "real":
        image.imag = kernel.imag = 0
    elif data != "noise":
        image.flat[5] = 1e15 if data == "star" else np.nan
    exact = signal.convolve(image.astype(complex), kernel.astype(complex), method="direct")
    scale = signal.convolve(abs(image).astype(float), abs(kernel).max() * np.ones(taps), method="direct")
    result = faltung.convolve(image, kernel, mode="full", method="fft", device="cpu")
    known = ~np.isnan(exact)
    assert np.array_equal(~np.isnan(result), known)
    assert np.all(abs(result - exact)[known] <= (1e-3 if dtype is np.complex64 else 1e-9) * scale[known])
    assert not result.imag[exact.imag == 0].any()
