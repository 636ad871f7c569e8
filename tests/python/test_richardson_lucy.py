import runpy
from pathlib import Path

import numpy as np

import faltung

EXAMPLE = Path(__file__).parents[2] / "examples" / "richardson_lucy.py"


def test_the_example_halves_the_error(capsys, monkeypatch):
    monkeypatch.setattr("sys.argv", [EXAMPLE.name])
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    observed, restored = (float(line.split()[-1]) for line in capsys.readouterr().out.splitlines())
    assert restored < observed / 2


def test_a_flat_image_stays_flat_up_to_its_edges_under_a_lopsided_psf():
    deconvolve = runpy.run_path(str(EXAMPLE))["richardson_lucy"]
    flat, psf = np.full((8, 9), 5, np.float32), np.float32([[1, 2, 9], [1, 3, 1], [0, 0, 1]])
    np.testing.assert_allclose(deconvolve(flat, psf, 5), flat, rtol=1e-5)


def test_stars_on_a_black_background_come_back_finite_and_sharper():
    deconvolve = runpy.run_path(str(EXAMPLE))["richardson_lucy"]
    scene, psf = np.zeros((40, 48), np.float32), np.float32([[1, 2, 1], [2, 5, 2], [1, 2, 1]])
    scene[10, 12], scene[25, 30] = 1700, 340
    observed = faltung.convolve(scene, psf, normalize=True)
    restored = deconvolve(observed, psf, 50)
    assert np.linalg.norm(restored - scene) < np.linalg.norm(observed - scene) / 10
    assert not restored[30:].any()
    assert not deconvolve(np.zeros_like(scene), psf, 2).any()
