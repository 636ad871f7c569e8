"""Deconvolution as docs/internals/deconvolution.md states it, in float64, and small images to try it on."""

import numpy as np

from oracle import convolved


def _full(x, k):
    shape, axes = np.add(x.shape, k.shape) - 1, range(x.ndim)
    return np.fft.irfftn(np.fft.rfftn(x, shape, axes) * np.fft.rfftn(k, shape, axes), shape, axes)


def _smoothed(y, weight, spacing):
    """One damped step down the total variation. Beyond its ends, `y` repeats its last voxel."""
    stiffness = (min(spacing) / np.array(spacing)) ** 2
    steps = [np.diff(y, axis=axis, append=y.take([-1], axis)) for axis in range(y.ndim)]
    squares = 1e-6 * y**2 + sum(s * step**2 for s, step in zip(stiffness, steps, strict=True))
    divergence = damping = 0
    for axis, (s, step) in enumerate(zip(stiffness, steps, strict=True)):
        first = (slice(None),) * axis + (0,)
        behind = np.roll(squares, 1, axis)
        behind[first] = (squares - s * step**2)[first]
        divergence += s * np.diff(step / np.sqrt(squares), axis=axis, prepend=0)
        damping += s * (squares**-0.5 + behind**-0.5)
    return y + y * divergence / (1 / weight + 2 * y * damping)


def deconvolved(image, psf, iterations, background=0, tv=0, spacing=None):
    """`psf` has odd extents, and its peak in the middle."""
    psf = psf.astype(float) / psf.sum(dtype=float)
    counts = np.isfinite(image)
    data = np.where(counts, image, 0).astype(float)
    first = np.maximum(data[counts] - background, 0).mean()
    deficit = min(-data[data < 0].sum(), 4 * first * (data < 0).sum())
    shift = max(5 * deficit / max((data < 0).sum(), counts.sum() / 100), -background)
    valid = tuple(slice(k - 1, k - 1 + n) for k, n in zip(psf.shape, image.shape, strict=True))
    factor = 1 / np.maximum(_full(counts.astype(float), np.flip(psf)), 1e-3)
    x = y = np.full(factor.shape, first)
    for i in range(1, iterations + 1):
        model = np.maximum(_full(y, psf)[valid] + background + shift, 1e-6 * first)
        ratio = counts * (np.maximum(data + shift, 0) / model - 1)
        if tv:
            y = _smoothed(y, tv, spacing or (1,) * y.ndim)
        new = y * np.maximum(1 + factor * _full(ratio, np.flip(psf)), 0)
        least = max(1e-2 * 0.97**i, 1e-9) * first
        x, y = new, np.maximum(new + max(i - 2, 0) / (i + 1) * (new - x), 0.1 * new + least)
    return x[tuple(slice(k // 2, k // 2 + n) for k, n in zip(psf.shape, image.shape, strict=True))]


def bell(shape):
    """A PSF that needs no preparing: lopsided, with its peak in the middle and no background."""
    grid = np.meshgrid(*(np.linspace(-1, 1, n + 2)[1:-1] for n in shape), indexing="ij")
    taps = np.maximum(1 - sum(u * u for u in grid), 0) ** 3 * (1 + 0.3 * grid[0] - 0.2 * grid[-1])
    return taps / taps.sum()


def observed(shape, psf, seed=0):
    """Counts from beads on a dim field, which runs on past the edges."""
    rng = np.random.default_rng(seed)
    scene = 20 + 2000 * (rng.random(np.add(shape, psf.shape) - 1) < 0.02)
    return rng.poisson(convolved(scene, psf, "valid")).astype(np.uint16)


def distance(found, expected):
    assert found.shape == expected.shape
    return np.linalg.norm((found - expected).ravel()) / np.linalg.norm(expected.ravel())
