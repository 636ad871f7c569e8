"""The definitions of the scores, in plain NumPy."""

import math

import numpy as np


def label_volume(shape, values, dtype="uint8", seed=0):
    """Blocks of three voxels a side, with a tenth of the voxels changed."""
    random = np.random.default_rng(seed)
    coarse = np.random.default_rng(0).integers(len(values), size=[n // 3 + 1 for n in shape])
    chosen = coarse[np.ix_(*(np.arange(n) // 3 for n in shape))]
    chosen = np.where(random.random(shape) < 0.1, random.integers(len(values), size=shape), chosen)
    return np.array(values, dtype)[chosen]


def volumes(shape, values, dtype="uint8"):
    return label_volume(shape, values, dtype, 1), label_volume(shape, values, dtype, 2)


def counts(predicted, actual, kept=True, axis=None):
    cases = predicted & actual, predicted & ~actual, ~predicted & actual, ~predicted & ~actual
    return [np.sum(case & kept, axis).tolist() for case in cases]


def counts_in(record):
    return [np.asarray(count).tolist() for count in (record.tp, record.fp, record.fn, record.tn)]


def surface(mask):
    padded = np.pad(mask, 1)
    neighbours = [np.roll(padded, step, axis) for axis in range(mask.ndim) for step in (-1, 1)]
    return np.argwhere(padded & ~np.all(neighbours, 0))


def distances(predicted, actual, spacing, tolerance):
    if not (predicted.any() and actual.any()):
        return [math.inf, math.inf, math.inf, 0] if predicted.any() or actual.any() else [math.nan] * 4
    table = np.linalg.norm((surface(predicted)[:, None] - surface(actual)) * np.array(spacing), axis=2)
    directed = table.min(0), table.min(1)
    both = np.concatenate(directed)
    return [both.max(), max(np.percentile(d, 95) for d in directed), both.mean(), np.mean(both <= tolerance)]


def distances_in(record):
    return [record.hd, record.hd95, record.assd, record.nsd]
