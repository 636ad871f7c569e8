"""Fourier transforms with NumPy's meaning, in one call or by a plan."""

from functools import partial
from typing import Any

from faltung import _native
from faltung._arrays import Array, on_stream, operand
from faltung._cache import run_cached
from faltung._options import RUNS_OF_A_PLAN, Effort, FftOptions, Integers, Norm, flag, integers, text
from faltung._plan import Plan
from faltung._process import usable_device


def _checked(given: dict[str, Any], *, expected_runs: int) -> FftOptions:
    return FftOptions(
        inverse=flag("inverse", given["inverse"]),
        real=flag("real", given["real"]),
        axes=integers("axes", given["axes"]),
        shape=integers("shape", given["shape"], bits=64),
        norm=text("norm", "backward" if given["norm"] is None else given["norm"]),
        method=text("method", given["method"]),
        device=text("device", given["device"]),
        effort=text("effort", given.get("effort", "estimate")),
        expected_runs=expected_runs,
    )


def _native_plan(source: _native.View, home: str, options: FftOptions) -> _native.FftPlan:
    return _native.FftPlan(source, options._replace(device=usable_device(options.device, home)))


def transform(
    x: Array,
    *,
    inverse: bool = False,
    real: bool = False,
    axes: Integers | None = None,
    shape: Integers | None = None,
    norm: Norm | None = "backward",
    out: Array | None = None,
    method: str = "auto",
    device: str = "auto",
    stream: Any = None,
) -> Array:
    """One transform, by a cached plan. The arguments are those of `FftPlan`."""
    options = _checked(locals(), expected_runs=1)
    with on_stream(x, stream) as x:
        source = operand(x, "input")
        make = partial(_native_plan, source.view, source.device, options)
        return run_cached(options, make, source, lambda runner: runner(source, out))


class FftPlan(Plan[_native.FftPlan]):
    """A Fourier transform for inputs of the shape, type and device of `x`, whose values are not read.

    Call it as `plan(x)` or `plan(x, out=y)`; `out` may be `x` itself. Any thread may do so, on any stream:
    the runs take turns. It computes in float64 for float64, complex128 and integers over 16 bits, and else in
    float32.

    Args:
        inverse: Whether the transform is that of `numpy.fft.ifftn` instead of `fftn`.
        real: Whether it is that of `rfftn`, or with `inverse` of `irfftn`.
        axes: By default all, or the last ones if `shape` is given. The others are a batch.
        shape: The length along each of `axes`, to which the input is cut or padded: NumPy's `s`.
        norm: Which direction is divided by the number of points: "backward", "forward", or "ortho" for both
            by its square root.
        method: "auto", "native" or "cufft". "auto" never takes cuFFT.
        device: As in `convolve`.
        effort: "estimate" predicts the methods' times. "measure" times them and remembers the winner.
    """

    _role = "input"

    def __init__(
        self,
        x: Array,
        *,
        inverse: bool = False,
        real: bool = False,
        axes: Integers | None = None,
        shape: Integers | None = None,
        norm: Norm | None = "backward",
        method: str = "auto",
        device: str = "auto",
        effort: Effort = "estimate",
    ) -> None:
        self._options = _checked(locals(), expected_runs=RUNS_OF_A_PLAN)
        self._prepare(operand(x, "input"))

    def _make(self, pattern: _native.View) -> _native.FftPlan:
        return _native_plan(pattern, self._pattern.memory, self._options)
