"""Draws the picture in docs/guides/deconvolution.md: the preview of a simulated wide-field stack.

Usage: .venv/bin/python scripts/draw_deconvolution.py        Run scripts/test first, which builds both.
"""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import tifffile
from numpy.typing import NDArray
from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = ROOT / "build/bin/faltung"
PICTURE = ROOT / "docs/images/deconvolution.png"
PSF = "widefield:na=1.4,wavelength=520nm,index=1.515"
SHAPE = (16, 80, 128)
MARGIN = (6, 24, 24)  # The specimen runs on past the field.
VOXEL = np.array([0.2, 0.065, 0.065])
OFFSET = 100
PHOTONS = 200


def specimen(random: np.random.Generator) -> NDArray[np.float64]:
    """Filaments that bend gently, and beads."""
    scene = np.zeros(np.add(SHAPE, np.multiply(2, MARGIN)))
    size = VOXEL * np.array(scene.shape)
    for _ in range(12):
        turns = np.cumsum(random.normal(0, (0.01, 0.03, 0.03), (1600, 3)), axis=0)
        headings = random.normal(0, (0.25, 1, 1)) + turns
        path = np.cumsum(0.01 * headings / np.linalg.norm(headings, axis=1, keepdims=True), axis=0)
        path += random.uniform(0.2 * size, 0.8 * size) - path[len(path) // 2]
        scene += np.histogramdd(path, scene.shape, [(0, side) for side in size])[0]
    scene[tuple(random.integers(0, scene.shape, (60, 3)).T)] += 40
    return scene


def save(path: Path, stack: NDArray[np.generic]) -> None:
    metadata = {"axes": "ZYX", "spacing": VOXEL[0], "unit": "um"}
    tifffile.imwrite(path, stack, imagej=True, resolution=(1 / VOXEL[2], 1 / VOXEL[1]), metadata=metadata)


def faltung(*arguments: str | Path) -> None:
    subprocess.run([PROGRAM, *arguments], check=True)


def draw(folder: Path) -> None:
    random = np.random.default_rng(4)
    stack, preview = folder / "stack.tif", folder / "preview.png"
    save(stack, specimen(random).astype(np.float32))
    faltung("convolve", stack, PSF, "--boundary", "constant", "-o", stack)
    blurred = tifffile.imread(stack)[tuple(slice(margin, -margin) for margin in MARGIN)]
    save(stack, (random.poisson(PHOTONS * blurred / blurred.max()) + OFFSET).astype(np.uint16))
    faltung("deconvolve", stack, PSF, "--background", str(OFFSET), "--preview", preview, "-o", stack)
    # A palette makes the file a few times smaller.
    Image.open(preview).quantize(64, Image.Quantize.MAXCOVERAGE).save(PICTURE, optimize=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        draw(Path(name))
