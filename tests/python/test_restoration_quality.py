"""Deconvolution with default settings, against the truth of the benchmark's simulated scenes."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import signal

import faltung

sys.path.append(str(Path(__file__).parents[2] / "bench"))

from restoration import scenes
from restoration.hardships import HARDSHIPS
from restoration.search import CAP, by_default, faltung_best

# What bench/run.py finds for deconwolf 0.4.7 at its best number of iterations. scikit-image's are larger.
PEER_ERRORS = {
    "Filaments, 3D, 200": 0.3302,
    "Filaments, 2D, 10": 0.4041,
    "Beads, 2D, 300": 0.1180,
    "Cells, 2D, 100": 0.3025,
    "Stars, 2D, 10,000": 0.1825,
}


@pytest.fixture(scope="module")
def cells():
    return scenes.SCENES["Cells, 2D, 100"](0)


def assert_stops_near_the_best(scene):
    result, count = by_default(scene)
    best = faltung_best(scene, count)
    assert scene.error(result) <= 1.1 * best.error, f"stopped at {count}, and not at {best.iterations}"
    return result, best


@pytest.mark.parametrize("name", PEER_ERRORS)
def test_the_default_is_near_the_best_also_at_the_rim(name):
    scene = scenes.SCENES[name](0)
    result, best = assert_stops_near_the_best(scene)
    assert best.error <= 1.02 * PEER_ERRORS[name]
    assert scene.rim_error(result) <= 1.2 * scene.error(result)


@pytest.mark.parametrize("name", ["Read noise", "Subtracted", "Offset", "Shifted", "Smoothed", "Narrow PSF"])
def test_the_rule_needs_no_model_of_the_noise(cells, name):
    assert_stops_near_the_best(HARDSHIPS[name](cells))


@pytest.mark.parametrize("place", [(50, 50), (49, 49), (120, 31)])
def test_a_hot_pixel_does_not_end_the_search(place):
    scene = scenes.observe(scenes.stars, (160, 160), scenes.seeing(), 2000, 100)
    hot = scene.data.copy()
    hot[place] = 65535
    assert by_default(replace(scene, data=hot))[1] == pytest.approx(by_default(scene)[1], rel=0.25)


@pytest.mark.parametrize("mark", [-1e9, -1e30])
def test_one_hugely_negative_sample_does_not_erase_the_rest(cells, mark):
    marked = cells.data.copy()
    marked[7, 9] = mark
    assert cells.error(by_default(replace(cells, data=marked))[0]) < 1.1 * cells.error(by_default(cells)[0])


@pytest.mark.parametrize("name", ["Shifted", "Read noise"])
def test_a_line_stops_near_the_best(name):
    line = scenes.observe(scenes.cells, (20_000,), scenes.seeing((31,), 6), 1000)
    assert_stops_near_the_best(HARDSHIPS[name](line))


@pytest.mark.parametrize("name", ["Offset", "Subtracted", "Shifted"])
def test_the_gain_does_not_change_the_count(cells, name):
    scene = HARDSHIPS[name](cells)
    counts = {by_default(replace(scene, data=gain * scene.data))[1] for gain in (1, 1, 1e-12, 0.37, 3e11)}
    assert len(counts) == 1


def test_data_without_noise_gets_many_iterations(cells):
    scene = HARDSHIPS["No noise"](cells)
    result, count = by_default(scene)
    assert 300 < count <= CAP
    assert scene.error(result) < 0.2 * scene.error(scene.data)


@pytest.mark.parametrize("shape", [(1, 1), (2, 3), (1, 40), (5, 5)])
def test_a_tiny_flat_image_stays_flat(shape):
    result = faltung.deconvolve(np.full(shape, 7, np.float32), scenes.seeing((9, 9)), device="cpu")
    np.testing.assert_allclose(result, 7, rtol=1e-4)


@pytest.mark.parametrize(
    ("psf", "shape"), [(scenes.seeing(), (96, 96)), (scenes.widefield((9, 21, 21)), (20, 48, 48))]
)
@pytest.mark.parametrize("background", [0, 20])
def test_a_compact_object_keeps_its_flux(psf, shape, background):
    flux, centre = 1e6, np.array(shape) // 2
    truth = scenes.spots(shape, centre[None], np.array([flux]), 1)
    expected = np.maximum(signal.fftconvolve(truth, psf, "same"), 0) + background
    data = np.random.default_rng(0).poisson(expected).astype(np.float32)
    result = faltung.deconvolve(data, psf, background=background, device="cpu")
    assert result[tuple(slice(c - 5, c + 6) for c in centre)].sum() == pytest.approx(flux, rel=0.01)
