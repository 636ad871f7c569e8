"""Deconvolution, in one call or by a plan."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, SupportsFloat, TypeAlias

import numpy as np
from numpy.typing import NDArray

from faltung import _native
from faltung._arrays import Array, Operand, dtype_name, host_values, on_stream, operand, output, produce
from faltung._arrays.axis_order import order_with_rank
from faltung._arrays.bfloat16 import widened
from faltung._arrays.masked import masked_as_nan, split_mask, with_nan
from faltung._cache import run_cached
from faltung._options import DeconvolutionOptions, Integers, integer, integers, real, text
from faltung._plan import Plan
from faltung._process import usable_device
from faltung._runner import Runner
from faltung._taps import form_of, identity_of, on_host
from faltung.kernels import Kernel

Spacing: TypeAlias = SupportsFloat | Iterable[SupportsFloat]
OnProgress: TypeAlias = Callable[[float], object]
_Runner: TypeAlias = Runner[_native.DeconvolutionPlan]


@dataclass(frozen=True, kw_only=True)
class DeconvolutionReport:
    """What was done with one PSF."""

    #: How many the last run made, or 0 before the first.
    iterations: int
    #: Whether the search for that number ended while the result was still improving.
    reached_cap: bool
    #: The error in the held-out samples after 0, 1, 2 and more iterations. Empty if the number was given.
    curve: tuple[float, ...] = field(repr=False)
    #: A sentence for each thing that was done to the PSF.
    psf_notes: tuple[str, ...]


Reports: TypeAlias = tuple[DeconvolutionReport, ...]


class Job(NamedTuple):
    """What may differ between the runs of one native plan."""

    on_progress: OnProgress | None = None
    #: For a block of a larger image: `SampleTotals` of faltung/deconvolve.hpp, for each item of the batch.
    totals: Sequence[Sequence[float]] = ()


def _job_of(on_progress: OnProgress | None) -> Job:
    if on_progress is not None and not callable(on_progress):
        raise TypeError(f"on_progress is {on_progress!r}; expected a function of the share that is done")
    return Job(on_progress)


def reports_of(rows: Iterable[tuple[int, bool, list[float], list[str]]]) -> Reports:
    return tuple(
        DeconvolutionReport(iterations=count, reached_cap=capped, curve=tuple(curve), psf_notes=tuple(notes))
        for count, capped, curve, notes in rows
    )


def warn_of_cap(reports: Reports) -> None:
    if counts := [report.iterations for report in reports if report.reached_cap]:
        message = f"still improving at the cap of {max(counts)} iterations; for more, pass iterations"
        warnings.warn(message, RuntimeWarning, stacklevel=3)


def _copied_psf(psf: Array) -> NDArray[Any]:
    values = host_values(widened(masked_as_nan(psf, "PSF")), "PSF")
    if values.size > 2**28:
        raise ValueError(f"the PSF {values.shape} has more samples than the limit of 2^28")
    return values.copy()


def _spacing(name: str, given: Any, rank: int) -> tuple[float, ...]:
    if given is None:
        return ()
    if isinstance(given, str) or not np.iterable(given):
        return (real(name, given),) * rank
    return tuple(real(name, step) for step in given)


def checked_problem(
    shape: tuple[int, ...], dtype: str, given: dict[str, Any]
) -> tuple[NDArray[Any], DeconvolutionOptions]:
    """The PSF on the host and the options, for an image of this shape and type."""
    psf, axes = given["psf"], integers("axes", given["axes"])
    if isinstance(psf, Kernel):
        axes = tuple(psf._native.axes_for(shape, axes))
        if len(axes) > 3:
            raise ValueError(f"{psf!r} would span {len(axes)} axes; name one to three of them in axes")
        values = psf.taps(len(axes))
    else:
        values = _copied_psf(psf)
    rank = len(axes) or values.ndim
    default_type = "float64" if dtype == "float64" else "float32"
    return values, DeconvolutionOptions(
        iterations=integers("iterations", given["iterations"]),
        background=real("background", given["background"]),
        tv=real("tv", given["tv"]),
        axes=axes,
        spacing=_spacing("spacing", given["spacing"], rank),
        psf_spacing=_spacing("psf_spacing", given["psf_spacing"], rank),
        dtype=default_type if given["dtype"] is None else dtype_name(given["dtype"]),
        device=text("device", given["device"]),
        memory_limit=integer("memory_limit", given["memory_limit"] or 0, bits=64),
    )


def native_plan(
    image: _native.View, home: str, psf: NDArray[Any], options: DeconvolutionOptions
) -> _native.DeconvolutionPlan:
    options = options._replace(device=usable_device(options.device, home))
    return _native.DeconvolutionPlan(image, on_host(psf).view, options)


def _refuse_capture(image: Operand) -> None:
    if image.kind.capture(image) is not None:
        raise ValueError("a deconvolution waits for the device, so a CUDA graph cannot capture it")


def _set_psf(runner: _Runner, psf: NDArray[Any], place: Operand) -> None:
    set_psf = runner.native.set_psf
    place.kind.launch(lambda _, *rest: set_psf(*rest), (place, on_host(psf)), place, runner.turns)


def _restore(runner: _Runner, image: Operand, out: Array | None, job: Job) -> tuple[Array, Reports]:
    rows = []

    def call(source: _native.View, result: _native.View, queue: _native.Queue) -> None:
        rows.extend(runner.native.restore(job, source, result, queue))

    order = order_with_rank(image.axis_order(), len(runner.shape))
    return produce(call, image, runner.shape, runner.dtype, out, runner.turns, order), reports_of(rows)


def _with_plan(
    image: Operand, psf: NDArray[Any], options: DeconvolutionOptions, use: Callable[[_Runner], Any]
) -> Any:
    """Finds a plan by the PSF's shape, and gives it the PSF unless it holds that already."""
    taps = on_host(psf)
    identity, is_new = identity_of(taps), False

    def make() -> _native.DeconvolutionPlan:
        nonlocal is_new
        is_new = True
        return native_plan(image.view, image.device, psf, options)

    def use_with_psf(runner: _Runner) -> Any:
        if not is_new and (identity is None or runner.holds != identity):
            _set_psf(runner, psf, image)
        runner.holds = identity
        return use(runner)

    return run_cached((options, form_of(taps)), make, image, use_with_psf, taps)


def restore_once(
    image: Operand, psf: NDArray[Any], options: DeconvolutionOptions, job: Job, out: Array | None = None
) -> tuple[Array, Reports]:
    outcome: tuple[Array, Reports] = _with_plan(
        image, psf, options, lambda runner: _restore(runner, image, out, job)
    )
    return outcome


def find_iterations_once(
    image: Operand, psf: NDArray[Any], options: DeconvolutionOptions, job: Job
) -> Reports:
    def find(runner: _Runner) -> Reports:
        rows = []

        def call(source: _native.View, _: _native.View, queue: _native.Queue) -> None:
            rows.extend(runner.native.find_iterations(job, source, queue))

        image.kind.launch(call, (image,), image, runner.turns)
        return reports_of(rows)

    reports: Reports = _with_plan(image, psf, options, find)
    return reports


def _gapped(plain: Operand, mask: NDArray[np.bool_] | None) -> Operand:
    return plain if mask is None else operand(with_nan(plain.array, mask, "image"), "image")


def deconvolve(
    x: Array,
    psf: Array | Kernel,
    *,
    iterations: Integers | None = None,
    background: float = 0,
    tv: float = 0,
    axes: Integers | None = None,
    spacing: Spacing | None = None,
    psf_spacing: Spacing | None = None,
    dtype: Any = None,
    out: Array | None = None,
    device: str = "auto",
    stream: Any = None,
    memory_limit: int | None = None,
    on_progress: OnProgress | None = None,
    return_reports: bool = False,
) -> Array:
    """Undoes the blur of `psf` in the image `x`, by accelerated Richardson-Lucy.

    Args:
        x: A real array of any kind that `convolve` takes. Samples that are NaN, infinite or masked are
            missing.
        psf: One of `faltung.kernels`, or an array with one to three axes. It is normalised and centred on its
            peak. If `axes` names fewer axes than it has, it is a stack of PSFs, whose leading axes broadcast
            against the batch axes; those that `x` lacks come first in the result.
        iterations: One number, or one for each PSF of a stack. By default it is found from the data, for each
            PSF; images that share a PSF share the number.
        background: A level that the detector adds. It is modelled, and is not in the result.
        tv: The weight of total variation, whatever the image's units. Useful values lie near 0.002.
        axes: The image's axis for each of the PSF's last; by default the last ones. The others are a batch.
        spacing: The size of the image's voxels along those axes, in any one unit.
        psf_spacing: That of the PSF's voxels, which is resampled if they differ. It needs `spacing`.
        dtype: float32 or float64. By default that of `out`, or else float64 only for a float64 image.
        out: Where the result goes: an array of the kind and device of `x` that does not overlap it.
        device: As for `convolve`.
        stream: The CUDA stream or OpenCL queue to use instead of the current one.
        memory_limit: The most bytes to work in. A larger image goes in overlapping tiles.
        on_progress: Called several times a second with the share that is done, from 0 to 1. What it raises
            ends the run and is passed on.
        return_reports: Whether to return a `DeconvolutionReport` for each PSF too.

    Returns:
        `out`, or a new array with the kind and the device of `x`. It has the image's shape and units, and is
        finite and never negative. With `return_reports`, a pair of that and the reports.

    Raises:
        TypeError, ValueError: An argument is wrong, or the named device cannot serve.
        MemoryError: The host or the device has no room.

    Warns:
        RuntimeWarning: The search for the number of iterations reached its cap.
    """
    given, job = dict(locals()), _job_of(on_progress)
    samples, mask = split_mask(x)
    with on_stream(samples, stream) as samples:
        plain = operand(samples, "image")
        _refuse_capture(plain)
        if dtype is None and (written := output(out, plain)):
            given["dtype"] = written.dtype
        values, options = checked_problem(plain.shape, plain.dtype, given)
        result, reports = restore_once(_gapped(plain, mask), values, options, job, out)
    warn_of_cap(reports)
    return (result, reports) if return_reports else result


class DeconvolutionPlan(Plan[_native.DeconvolutionPlan]):
    """`deconvolve`, prepared for any number of images with the shape, type and device of `x`.

    The samples of `x` are not read, and the PSF is copied. Without `iterations`, each run finds its own.
    """

    _role = "image"

    def __init__(
        self,
        x: Array,
        psf: Array | Kernel,
        *,
        iterations: Integers | None = None,
        background: float = 0,
        tv: float = 0,
        axes: Integers | None = None,
        spacing: Spacing | None = None,
        psf_spacing: Spacing | None = None,
        dtype: Any = None,
        device: str = "auto",
        stream: Any = None,
        memory_limit: int | None = None,
    ) -> None:
        given = dict(locals())
        with on_stream(split_mask(x)[0], stream) as samples:
            image = operand(samples, "image")
            _refuse_capture(image)
            self._psf, self._options = checked_problem(image.shape, image.dtype, given)
            self._reports: Reports | None = None
            self._prepare(image)

    def _make(self, pattern: _native.View) -> _native.DeconvolutionPlan:
        return native_plan(pattern, self._pattern.memory, self._psf, self._options)

    def __call__(
        self,
        x: Array,
        *,
        out: Array | None = None,
        stream: Any = None,
        on_progress: OnProgress | None = None,
    ) -> Array:
        """Runs the plan on `x`, which has the planned shape, type and device, and any strides."""
        job = _job_of(on_progress)
        samples, mask = split_mask(x)
        with on_stream(samples, stream) as samples:
            plain = operand(samples, "image")
            _refuse_capture(plain)
            runner, image = self._runner_for(plain), _gapped(plain, mask)
            is_as_planned = (plain.shape, plain.dtype) == (self._pattern.shape, self._pattern.dtype)
            if not is_as_planned or image.dtype == plain.dtype:
                result, reports = _restore(runner, image if is_as_planned else plain, out, job)
            else:  # Integers hold no NaN, so masked ones need a plan for floating point.
                result, reports = restore_once(image, self._psf, self._options, job, out)
        self._reports = reports
        warn_of_cap(reports)
        return result

    @property
    def reports(self) -> Reports:
        """One for each PSF of the stack, in C order, about the run that ended last."""
        return self._reports or reports_of(self._described().native.reports())
