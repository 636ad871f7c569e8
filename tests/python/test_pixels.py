"""Calls that follow a convolution, and that a plain FFT's rounding would break, on each device under test."""

import os

import numpy as np
import pytest

import faltung
from faltung.scipy import ndimage, signal
from oracle import convolved

NAMED = os.environ.get("FALTUNG_TEST_DEVICES")
DEVICES = [name.strip() for name in NAMED.split(",")] if NAMED else [each.id for each in faltung.devices()]

Y, X = np.mgrid[-15:16, -15:16]
BELL = np.exp(-(X * X + Y * Y + X * Y) / 30)
BELL /= BELL.sum()


@pytest.fixture(params=DEVICES, autouse=True)
def _on_each_device(request, monkeypatch):
    """The SciPy layer has no argument for the device."""
    monkeypatch.setenv("FALTUNG_DEVICE", request.param)
    faltung.clear_cache()
    assert faltung.ConvolutionPlan(np.ones((4, 4), "float32"), [[1]]).device.startswith(request.param)
    yield
    faltung.clear_cache()


def in_chunks(x, k):
    chunks = pytest.importorskip("dask.array").from_array(x, (75, 135))
    lazy = faltung.dask.convolve(chunks, k, method="fft")
    return lazy.compute(scheduler="synchronous")


CALLS = {
    "convolve": faltung.convolve,
    "convolve by fft": lambda x, k: faltung.convolve(x, k, method="fft"),
    "dask": in_chunks,
    "ndimage.convolve": lambda x, k: ndimage.convolve(x, k, mode="constant"),
    "signal.convolve": lambda x, k: signal.convolve(x, k, "same"),
    "signal.convolve2d": lambda x, k: signal.convolve2d(x, k, "same"),
    "signal.fftconvolve": lambda x, k: signal.fftconvolve(x, k, "same"),
    "signal.oaconvolve": lambda x, k: signal.oaconvolve(x, k, "same"),
}
each_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


def assert_keeps_the_rules(found, x, k):
    """For a non-negative image and kernel, in float32."""
    exact = convolved(x, k)
    peaks = np.pad(x, 15)
    for axis in (0, 1):
        peaks = np.lib.stride_tricks.sliding_window_view(peaks, 31, axis).max(axis=-1)
    assert np.all(abs(found - exact) <= 1e-3 * k.sum() * peaks)
    assert not found[exact == 0].any()
    assert found.min() >= 0


@each_call
def test_the_root_of_a_mean_square_is_real_beside_blank_regions(call):
    x = np.random.default_rng(0).normal(0, 100, (150, 270)).astype("float32")
    x[20:90, 30:120] = x[:, 220:] = 0
    k = BELL.astype("float32")
    squares = call(x**2, k)
    with np.errstate(invalid="raise"):
        assert np.sqrt(squares)[50, 70] == 0
    assert_keeps_the_rules(squares, x**2, k)


@each_call
def test_photons_can_be_drawn_from_a_blurred_point(call):
    point = np.zeros((150, 270), "float32")
    point[70, 130] = 1e6
    psf = BELL.astype("float32")
    rates = call(point, psf)
    photons = np.random.default_rng(0).poisson(rates)
    assert photons[55:86, 115:146].sum() == photons.sum() == pytest.approx(1e6, rel=0.01)
    assert_keeps_the_rules(rates, point, psf)


@each_call
def test_a_star_leaves_every_pixel_its_own_value(call):
    sky = np.random.default_rng(0).normal(0.01, 0.001, (150, 270)).astype("float32")
    sky[70, 130] = 1e7
    psf = BELL.astype("float32")
    np.testing.assert_allclose(call(sky, psf), convolved(sky, psf), rtol=1e-3)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("call", [signal.convolve, signal.fftconvolve, signal.oaconvolve])
def test_a_moving_average_of_a_step_starts_at_the_step(call, dtype):
    average = call(np.repeat([0, 1], 1000).astype(dtype), np.full(50, 1 / 50, dtype))
    assert np.array_equal(np.flatnonzero(average), np.arange(1000, 2049))
