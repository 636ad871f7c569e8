"""What real data does to a scene, and the stopping rule is not told of."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import ndimage

from restoration.scenes import Image, Scene


def read_noise(scene: Scene) -> Scene:
    """Half as strong again as the photons' noise."""
    noise = np.random.default_rng(1).standard_normal(scene.data.shape, np.float32)
    return replace(scene, data=scene.data + 1.5 * np.sqrt(scene.expected.mean()) * noise)


def subtracted(scene: Scene) -> Scene:
    """A glow of three times the mean is subtracted, and its noise stays."""
    glow = 3 * scene.expected.mean()
    return replace(scene, data=np.random.default_rng(1).poisson(scene.expected + glow).astype("f4") - glow)


def offset(scene: Scene) -> Scene:
    """The camera adds three times the mean, which then belongs in the result."""
    level = 3 * scene.expected.mean()
    return replace(scene, data=scene.data + level, truth=scene.truth + level)


def no_noise(scene: Scene) -> Scene:
    return replace(scene, data=scene.expected)


def filtered(scene: Scene, apply: Callable[[Image], Image]) -> Scene:
    return replace(scene, truth=apply(scene.truth), expected=apply(scene.expected), data=apply(scene.data))


def shifted(scene: Scene) -> Scene:
    """By a fraction of a sample, with linear interpolation, as registration does."""
    shift = (0, 0.5, 0.3)[-scene.data.ndim :]
    return filtered(scene, lambda image: ndimage.shift(image, shift, order=1, mode="nearest"))


def smoothed(scene: Scene) -> Scene:
    sigma = (0, 0.8, 0.8)[-scene.data.ndim :]
    return filtered(scene, lambda image: ndimage.gaussian_filter(image, sigma))


def with_psf_scaled(scene: Scene, factor: float) -> Scene:
    centre = np.array(scene.psf.shape) // 2
    psf = ndimage.affine_transform(scene.psf, [1 / factor] * len(centre), centre * (1 - 1 / factor), order=1)
    return replace(scene, psf=psf / psf.sum())


HARDSHIPS: dict[str, Callable[[Scene], Scene]] = {
    "Read noise": read_noise,
    "Subtracted": subtracted,
    "Offset": offset,
    "No noise": no_noise,
    "Shifted": shifted,
    "Smoothed": smoothed,
    "Narrow PSF": lambda scene: with_psf_scaled(scene, 0.85),
    "Wide PSF": lambda scene: with_psf_scaled(scene, 1.15),
}
