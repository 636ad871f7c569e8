"""Sharpens a blurred, noisy image by Richardson-Lucy deconvolution, with one plan and its adjoint.

Usage: python richardson_lucy.py [PICTURE.png]        The picture needs Matplotlib.
"""

import sys
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

import faltung

Image: TypeAlias = NDArray[np.float32]


def ratio(numerator: Image, denominator: Image) -> Image:
    """Zero where the denominator is, as on a black background: one 0 / 0 would spread NaN everywhere."""
    quotient = np.zeros_like(denominator)
    np.divide(numerator, denominator, out=quotient, where=denominator > 0)
    return quotient


def richardson_lucy(observed: Image, psf: Image, iterations: int) -> Image:
    """The adjoint folds the boundary back, which a flipped kernel would not: the edges need no taper."""
    blur = faltung.ConvolutionPlan(observed, psf, boundary="reflect", normalize=True)
    sensitivity = blur.adjoint(np.ones_like(observed))
    estimate = np.full_like(observed, observed.mean())
    for _ in range(iterations):
        estimate *= ratio(blur.adjoint(ratio(observed, blur(estimate))), sensitivity)
    return estimate


def rings_and_beads(random: np.random.Generator, size: int = 192) -> Image:
    """Photon counts over a dim background."""
    scene = np.full((size, size), 20, np.float32)
    y, x = np.indices(scene.shape)
    for centre_y, centre_x, radius in random.uniform((0, 0, 10), (size, size, 40), (9, 3)):
        scene[abs(np.hypot(y - centre_y, x - centre_x) - radius) < 1.5] = 1500
    for centre_y, centre_x in random.uniform(0, size, (60, 2)):
        scene[np.hypot(y - centre_y, x - centre_x) < 2.5] = 2000
    return scene


def draw(images: dict[str, Image], path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.5, 2.9), layout="constrained")
    for axes, (title, image) in zip(figure.subplots(1, len(images)), images.items(), strict=True):
        axes.imshow(image, cmap="gray", vmin=0, vmax=2000)
        axes.set_title(title)
        axes.set_axis_off()
    figure.savefig(path, dpi=90)


def main() -> None:
    random = np.random.default_rng(7)
    scene = rings_and_beads(random)
    # A defocused lens spreads each point over a disk.
    psf = (np.hypot(*np.ogrid[-6:7, -6:7]) <= 6).astype(np.float32)
    blurred = faltung.convolve(scene, psf, boundary="reflect", normalize=True)
    observed = np.asarray(random.poisson(blurred), np.float32)
    restored = richardson_lucy(observed, psf, iterations=150)

    for name, image in (("observed", observed), ("restored", restored)):
        print(f"{name}: relative error {np.linalg.norm(image - scene) / np.linalg.norm(scene):.2f}")
    if len(sys.argv) > 1:
        draw({"Scene": scene, "Blurred, with photon noise": observed, "Restored": restored}, sys.argv[1])


if __name__ == "__main__":
    main()
