"""Specimens that run on past the field, and what a microscope or a telescope records of them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import fft, ndimage, signal

Image = NDArray[np.floating]
Shape = tuple[int, ...]
Specimen = Callable[[Shape, Generator], Image]

VOLUME, PLANE = (32, 96, 96), (256, 256)


def widefield(shape: Shape = (15, 31, 31)) -> Image:
    """A scalar pupil: NA 1.4 in oil at 520 nm, with voxels of 200 x 80 x 80 nm. Two axes give the focus."""
    side, (planes, rows, columns) = 128, (1, *shape)[-3:]
    frequencies = np.hypot(*np.meshgrid(*[fft.fftfreq(side, 80)] * 2))
    axial = np.sqrt(np.maximum((1.515 / 520) ** 2 - frequencies**2, 0))
    depths = 200 * (np.arange(planes) - planes // 2)
    pupils = (frequencies <= 1.4 / 520) * np.exp(2j * np.pi * axial * depths[:, None, None])
    light = np.roll(abs(fft.ifft2(pupils)) ** 2, (rows // 2, columns // 2), (1, 2))[:, :rows, :columns]
    return np.asarray(light / light.sum(), np.float32).reshape(shape)


def seeing(shape: Shape = (31, 31), width: float = 5) -> Image:
    """Moffat's profile of exponent 3, with this full width at half maximum."""
    squares = sum(offsets**2 for offsets in np.ix_(*[np.arange(n) - n // 2 for n in shape]))
    light = (1 + squares * 4 * (2 ** (1 / 3) - 1) / width**2) ** -3.0
    return np.asarray(light / np.sum(light), np.float32)


def spots(shape: Shape, places: Image, weights: Image, radius: float) -> Image:
    counts, _ = np.histogramdd(places, shape, [(0, n) for n in shape], weights=weights)
    return np.asarray(ndimage.gaussian_filter(counts.astype(np.float32), radius))


def filaments(shape: Shape, rng: Generator) -> Image:
    count, steps = int(np.prod(shape) ** 0.5) // 8, 400
    headings = rng.normal(size=(count, 1, len(shape))) + rng.normal(
        0, 0.04, (count, steps, len(shape))
    ).cumsum(1)
    strides = 0.4 * headings / np.linalg.norm(headings, axis=2, keepdims=True)
    places = rng.uniform(0, shape, (count, 1, len(shape))) + strides.cumsum(1)
    return spots(shape, places.reshape(-1, len(shape)) % shape, rng.uniform(0.3, 1, count).repeat(steps), 0.8)


def beads(shape: Shape, rng: Generator) -> Image:
    count = int(np.prod(shape)) // 3 ** (len(shape) + 3)
    return spots(shape, rng.uniform(0, shape, (count, len(shape))), rng.uniform(0.5, 1, count), 1)


def cells(shape: Shape, rng: Generator) -> Image:
    """Bright membranes around a mottled interior."""
    field = ndimage.gaussian_filter(rng.standard_normal(shape, np.float32), 5, mode="wrap")
    field = field / field.std() - 0.4
    grain = ndimage.gaussian_filter(rng.standard_normal(shape, np.float32), 1.5)
    interior = (field > 0) * np.maximum(0.3 + 0.12 * grain / grain.std(), 0)
    return np.asarray(ndimage.gaussian_filter(interior + np.exp(-((field / 0.15) ** 2)), 0.6))


def stars(shape: Shape, rng: Generator) -> Image:
    """Over a hundredfold range of flux, in front of faint nebulae."""
    count = int(np.prod(shape)) // 100
    light = spots(shape, rng.uniform(0, shape, (count, len(shape))), rng.uniform(0.01, 1, count) ** -1, 0.8)
    clouds = ndimage.gaussian_filter(rng.standard_normal(shape, np.float32), 12)
    return np.asarray(light + 0.05 * np.maximum(clouds / clouds.std(), 0))


@dataclass(frozen=True)
class Scene:
    truth: Image
    psf: Image
    expected: Image  # The mean count of photons, with the background.
    data: Image
    background: float

    def error(self, result: Image) -> float:
        return float(np.linalg.norm(result - self.truth) / np.linalg.norm(self.truth))

    def rim_error(self, result: Image) -> float:
        """In the outer sixteenth at both ends of every axis."""
        rim = np.ones(self.truth.shape, bool)
        rim[tuple(slice(n // 16, n - n // 16) for n in self.truth.shape)] = False
        return float(np.linalg.norm((result - self.truth)[rim]) / np.linalg.norm(self.truth[rim]))


def observe(
    specimen: Specimen, shape: Shape, psf: Image, photons: float, background: float = 0, seed: int = 0
) -> Scene:
    """The brightest sample expects `photons` above the background."""
    rng = np.random.default_rng(seed)
    whole = specimen(tuple(n + k - 1 for n, k in zip(shape, psf.shape, strict=True)), rng).astype(np.float32)
    blurred = np.maximum(signal.fftconvolve(whole, psf, "valid"), 0)
    exposure = photons / blurred.max()
    truth = whole[tuple(slice(k // 2, k // 2 + n) for n, k in zip(shape, psf.shape, strict=True))]
    expected = exposure * blurred + background
    return Scene(exposure * truth, psf, expected, rng.poisson(expected).astype(np.float32), background)


SCENES: dict[str, Callable[[int], Scene]] = {
    "Filaments, 3D, 200": lambda seed: observe(filaments, VOLUME, widefield(), 200, seed=seed),
    "Beads, 3D, 30": lambda seed: observe(beads, VOLUME, widefield(), 30, seed=seed),
    "Cells, 3D, 1,000": lambda seed: observe(cells, VOLUME, widefield(), 1000, seed=seed),
    "Filaments, 2D, 10": lambda seed: observe(filaments, PLANE, widefield((31, 31)), 10, seed=seed),
    "Beads, 2D, 300": lambda seed: observe(beads, PLANE, widefield((31, 31)), 300, 5, seed),
    "Cells, 2D, 100": lambda seed: observe(cells, PLANE, seeing(), 100, seed=seed),
    "Stars, 2D, 10,000": lambda seed: observe(stars, PLANE, seeing(), 10_000, 100, seed),
}
