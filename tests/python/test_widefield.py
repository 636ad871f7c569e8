"""The wide-field PSF against Airy's pattern, the light on the axis, and another program's figures."""

import pickle

import numpy as np
import pytest
from scipy import integrate, ndimage, special

import faltung
from faltung.kernels import widefield

OIL = {"na": 1.4, "wavelength": 0.52, "index": 1.515, "spacing": (0.25, 0.1, 0.1)}


# From the scalar model of psfmodels 0.3.3, averaged over 9 x 9 x 9 points a voxel and divided by its sum.
@pytest.mark.parametrize(
    ("na", "index", "depth", "pixel", "expected"),
    [
        (1.4, 1.515, 0.25, 0.1, [0.024385, 0.0010151, 0.0017863, 0.00027003]),
        (1.45, 1.515, 0.1, 0.065, [0.01172, 0.0028958, 0.0069942, 0.00029412]),
        (1.2, 1.333, 0.3, 0.108, [0.021536, 0.0013944, 0.0016707, 0.00026788]),
        (0.75, 1, 0.5, 0.16, [0.018041, 0.001713, 0.0039775, 0.000361]),
        (0.3, 1, 3, 0.65, [0.039423, 0.00060712, 0.014662, 0.00022117]),
    ],
)
def test_an_independent_model_agrees(na, index, depth, pixel, expected):
    taps = widefield(
        na=na, wavelength=0.52, index=index, spacing=(depth, pixel, pixel), size=(9, 21, 21)
    ).taps()
    found = taps[[4, 4, 6, 8], [10, 10, 10, 13], [10, 12, 10, 15]]
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-3 * expected[0])
    np.testing.assert_allclose(found, expected, rtol=0.01)


@pytest.mark.parametrize("spacing", [(0.05, 0.05), (0.1, 0.4)])
def test_the_focal_plane_is_airys_pattern_over_each_pixel(spacing):
    nodes, weights = np.polynomial.legendre.leggauss(16)
    y, x = ((np.arange(-10, 11)[:, None] + nodes / 2) * step for step in spacing)
    v = 2 * np.pi * 1.4 / 0.52 * np.hypot(y[:, :, None, None], x)
    airy = np.einsum("aibj,i,j", (special.j1(v) / v) ** 2, weights, weights)
    taps = widefield(**OIL | {"spacing": spacing}, size=21).taps()
    np.testing.assert_allclose(taps, airy / airy.sum(), rtol=0, atol=2e-5 * taps.max())


def test_the_light_on_the_axis():
    def light(z):
        def wave(cosine):
            return cosine * np.exp(2j * np.pi * 1.515 / 0.52 * z * cosine)

        return abs(integrate.quad(wave, np.sqrt(1 - (1.4 / 1.515) ** 2), 1, complex_func=True)[0]) ** 2

    expected = np.array([integrate.quad(light, z - 0.15, z + 0.15)[0] for z in np.arange(-6, 7) * 0.3])
    taps = widefield(**OIL | {"spacing": (0.3, 0.002, 0.002)}, size=(13, 1, 1)).taps().ravel()
    np.testing.assert_allclose(taps, expected / expected.sum(), rtol=1e-3)


def test_it_is_a_built_in():
    kernel = widefield(**OIL | {"spacing": 0.1}, size=5)
    assert eval(repr(kernel)) == pickle.loads(pickle.dumps(kernel)) == kernel
    for shape in (9, 12), (6, 9, 12):
        image = np.random.default_rng(0).random(shape)
        expected = ndimage.convolve(image, kernel.taps(len(shape)))
        np.testing.assert_allclose(faltung.convolve(image, kernel, device="cpu"), expected, rtol=1e-12)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"index": 1.333}, "less than the immersion"),
        ({"index": 0.9, "na": 0.5}, "index is 0.9"),
        ({"na": np.nan}, "na is nan"),
        ({"wavelength": -1}, "wavelength is -1"),
        ({"wavelength": 520}, "one unit"),
        ({"spacing": (250, 100, 100)}, "one unit"),
        ({"spacing": (0, 0.1, 0.1)}, "spacing is 0"),
        ({"spacing": (0.1,)}, "z, y, x or y, x"),
        ({"size": 8}, "odd"),
        ({"size": (9, 9)}, "size has 2 values"),
        ({"size": 1001}, "limit"),
        ({"size": (1, 1, 100001)}, "smaller size"),
    ],
)
def test_impossible_optics_are_named(change, words):
    with pytest.raises(ValueError, match=words):
        widefield(**OIL | change).taps()
