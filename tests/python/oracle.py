"""Convolution by its definition, in float64."""

import numpy as np

PAD_MODES = {"nearest": "edge", "reflect": "symmetric", "mirror": "reflect", "wrap": "wrap"}
BOUNDARIES = ["constant", *PAD_MODES]
MODES = ["same", "full", "valid"]


def random(shape, dtype="float32", seed=0):
    values = np.random.default_rng(seed).uniform(-1, 1, (2, *shape))
    kind = np.dtype(dtype).kind
    return {"c": values[0] + 1j * values[1], "f": values[0], "b": values[0] > 0}.get(
        kind, 50 * (values[0] + (kind == "u"))
    ).astype(dtype)


def convolved(x, k, mode="same", boundary="constant", fill=0, origin=0, axes=None, correlate=False):
    x, k = (np.asarray(each, np.result_type(np.asarray(each), float)) for each in (x, k))
    last = range(x.ndim - k.ndim, x.ndim)
    x = np.moveaxis(x, axes or last, last)
    reach = np.array(k.shape) - 1
    centre = (reach + 1) // 2 + origin
    before = {"same": centre if correlate else reach - centre, "full": reach, "valid": 0 * reach}[mode]
    after = reach - before if mode == "same" else before
    widths = [(0, 0)] * last.start + list(zip(before, after, strict=True))
    x = (
        np.pad(x, widths, constant_values=fill)
        if boundary == "constant"
        else np.pad(x, widths, PAD_MODES[boundary])
    )
    windows = np.lib.stride_tricks.sliding_window_view(x, k.shape, tuple(last))
    return np.moveaxis(
        np.tensordot(windows, k.conj() if correlate else np.flip(k), k.ndim), last, axes or last
    )


def assert_close(found, exact):
    """Within the relative L2 error that the manual gives for random data."""
    assert found.shape == exact.shape
    tolerance = 2e-14 if found.dtype in (np.float64, np.complex128) else 3e-6
    assert np.linalg.norm((found - exact).ravel()) <= tolerance * np.linalg.norm(exact.ravel())
