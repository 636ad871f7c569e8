"""Every device against the algorithm in NumPy's float64, at a fixed number of iterations."""

import os
from pathlib import Path

import numpy as np
import pytest

import faltung
from deconvolution_oracle import bell, deconvolved, distance, observed

SAMPLES = Path(__file__).parents[3] / "shared/data/images"
DEVICES = os.environ.get("FALTUNG_TEST_DEVICES", "").split(",")
TOLERANCE = {"float32": 1e-4, "float64": 1e-10}

pytestmark = pytest.mark.parametrize("device", DEVICES if any(DEVICES) else [d.id for d in faltung.devices()])


def assert_agrees(found, expected):
    assert found.min() >= 0
    assert distance(found, expected) < TOLERANCE[found.dtype.name]


def test_a_volume_of_nuclei(device):
    tifffile = pytest.importorskip("tifffile")
    if not SAMPLES.is_dir():
        pytest.skip(f"no sample images in {SAMPLES}")
    image, psf = (
        tifffile.imread(SAMPLES / name) for name in ("u16_nuclei_3d_deflate.tif", "psf3d_imagej_f32.tif")
    )
    centred = np.pad(psf, (0, 1))  # Its peak lies between the middle voxels, and the later one is the centre.
    found = faltung.deconvolve(image, psf, iterations=10, background=100, device=device)
    assert_agrees(found, deconvolved(image, centred, 10, background=100))


@pytest.mark.parametrize(
    ("offset", "has_gaps", "options"),
    [
        (0, False, {}),
        (100, False, {"background": 100}),
        (0, True, {}),
        (-22, False, {}),
        (0, False, {"tv": 0.01}),
        (-22, True, {"background": -5, "tv": 0.002, "spacing": (2, 1)}),
    ],
    ids=["plain", "background", "gaps", "negative samples", "total variation", "all together"],
)
def test_a_small_image(device, offset, has_gaps, options):
    psf = bell((5, 7))
    image = observed((40, 44), psf).astype(np.float32) + offset
    if has_gaps:
        image[10:22, 30:], image[::7, ::5], image[3, 3] = np.nan, np.nan, np.inf
    found = faltung.deconvolve(image, psf, iterations=12, device=device, **options)
    assert_agrees(found, deconvolved(image, psf, 12, **options))


@pytest.mark.parametrize(("shape", "taps"), [((300,), (9,)), ((9, 14, 17), (3, 5, 5))])
def test_lines_and_volumes_in_float64(device, shape, taps):
    if not next(each for each in faltung.devices() if each.id.startswith(device)).has_float64:
        pytest.skip(f"{device} has no float64")
    psf, options = bell(taps), {"background": 3, "tv": 0.002}
    image = observed(shape, psf) - 20.0
    found = faltung.deconvolve(image, psf, iterations=12, device=device, **options)
    assert_agrees(found, deconvolved(image, psf, 12, **options))
