"""Real images against float64 sums, by the three rules of accuracy."""

import os

import numpy as np
import pytest
import tifffile
from astropy.io import fits
from scipy import ndimage

from program import reference

DEVICES = [name.strip() for name in (os.environ.get("FALTUNG_TEST_DEVICES") or "cpu").split(",")]
TARGETS = [
    (device, method)
    for device in DEVICES
    for method in ["auto", "direct", "fft", *(["tile-fft"] if device != "cpu" else [])]
]
pytestmark = pytest.mark.parametrize(("device", "method"), TARGETS)

Y, X = np.mgrid[-15:16, -15:16]
DISK = (X * X + Y * Y <= 15 * 15).astype(float)
BELL = np.exp(-(X * X + Y * Y + X * Y) / 30)


def assert_keeps_the_rules(found, exact, image, kernel):
    """For a non-negative kernel and float32 sums, with zeros outside the image."""
    assert np.array_equal(np.isnan(found), np.isnan(exact))
    known, samples = ~np.isnan(exact), np.nan_to_num(image).astype(float)
    peaks = ndimage.maximum_filter(abs(samples), kernel.shape, mode="constant")
    assert np.all((abs(found - exact) <= 1e-3 * kernel.sum() * peaks)[known])
    for sign in (1, -1):
        has_such_products = reference(sign * samples > 0, kernel) > 0
        assert not np.any((sign * found > 0) & ~has_such_products)


def test_a_mask_of_nuclei_under_a_disk_is_dilated(faltung, samples, device, method):
    mask = tifffile.imread(samples / "u16_nuclei_2d.tif") > 100
    tifffile.imwrite("mask.tif", mask.astype("uint8"))
    np.save("disk.npy", DISK)
    found = faltung.convolve("mask.tif", "disk.npy", "--device", device, "--method", method)
    dilated = ndimage.binary_dilation(mask, DISK)
    assert 0.1 < dilated.mean() < 0.9
    assert np.array_equal(found > 0, dilated)
    assert_keeps_the_rules(found, reference(mask, DISK), mask, DISK)


@pytest.mark.parametrize("nan", ["propagate", "interpolate"])
def test_a_radio_map_with_blanks(faltung, samples, device, method, nan):
    path = samples / "fits_f32_nan.fits"
    image = fits.getdata(path)
    np.save("bell.npy", BELL)
    faltung.convolve(path, "bell.npy", "--nan", nan, "--device", device, "--method", method, out="out.fits")
    if nan == "propagate":
        exact = reference(image, BELL)
    else:
        weights = reference(~np.isnan(image), BELL, fill=1)
        exact = reference(np.nan_to_num(image), BELL) * BELL.sum() / np.where(weights > 0, weights, np.nan)
    assert np.isfinite(exact).mean() > 0.4
    assert_keeps_the_rules(fits.getdata("out.fits"), exact, image, BELL)
