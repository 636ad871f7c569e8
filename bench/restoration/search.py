"""Where faltung stops on a scene, and where the truth says that a method should."""

import functools
import warnings
from collections.abc import Callable
from typing import NamedTuple

import faltung
from restoration.scenes import Image, Scene

CAP = 500


class Stop(NamedTuple):
    error: float
    iterations: int


def best_stop(error_after: Callable[[int], float], start: int) -> Stop:
    """Descends with ever shorter steps. The error falls and then rises, so there is one valley."""
    error_after = functools.cache(error_after)
    best, step = start, max(start // 4, 1)
    while step >= max(best // 25, 1):
        better = min((best, max(best - step, 1), min(best + step, CAP)), key=error_after)
        best, step = better, step // 2 if better == best else step
    return Stop(error_after(best), best)


def by_default(scene: Scene, device: str = "cpu") -> tuple[Image, int]:
    plan = faltung.DeconvolutionPlan(scene.data, scene.psf, background=scene.background, device=device)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # The count shows the cap.
        return plan(scene.data), plan.reports[0].iterations


def faltung_best(scene: Scene, start: int, device: str = "cpu") -> Stop:
    restore = functools.partial(faltung.deconvolve, background=scene.background, device=device)
    return best_stop(lambda count: scene.error(restore(scene.data, scene.psf, iterations=count)), start)
