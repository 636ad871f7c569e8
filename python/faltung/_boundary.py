"""Which sample a position beyond the image stands for."""

import numpy as np
from numpy.typing import NDArray

from faltung._options import Boundary, Mode


def source_indices(start: int, stop: int, extent: int, boundary: Boundary) -> NDArray[np.intp]:
    """The sample for each position in [start, stop). "constant" has none, and gives those of "nearest"."""
    positions = np.arange(start, stop)
    if boundary == "wrap":
        return positions % extent
    if boundary in ("constant", "nearest") or extent == 1:
        return np.asarray(positions.clip(0, extent - 1))
    repeats_edge = boundary == "reflect"
    period = 2 * extent if repeats_edge else 2 * extent - 2
    phase = positions % period
    return np.where(phase < extent, phase, period - repeats_edge - phase)


def margins(mode: Mode, taps: int, centre: int) -> tuple[int, int]:
    """How many samples before and after an axis turn a convolution in `mode` into a "valid" one."""
    return {"same": (taps - 1 - centre, centre), "full": (taps - 1, taps - 1), "valid": (0, 0)}[mode]
