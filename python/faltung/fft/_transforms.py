"""The eighteen transforms of `scipy.fft`: three pairs of a direction and its inverse, over 1, 2 or n axes."""

from typing import Any, NamedTuple

from faltung._arithmetic import conjugate, supported_operand
from faltung._arrays import Array, Operand
from faltung._convert import convert
from faltung._fft_plan import transform
from faltung._options import Integers, Norm
from faltung.fft._arguments import axes_and_lengths, axis_and_length, check_ignored


class _Form(NamedTuple):
    #: For a real transform, this is the direction from complex to real.
    inverse: bool
    real: bool
    #: Whether the complex side is the signal. That is the real transform of the conjugate, run backwards.
    hermitian: bool = False


_FFT = _Form(inverse=False, real=False)
_IFFT = _Form(inverse=True, real=False)
_RFFT = _Form(inverse=False, real=True)
_IRFFT = _Form(inverse=True, real=True)
_HFFT = _Form(inverse=True, real=True, hermitian=True)
_IHFFT = _Form(inverse=False, real=True, hermitian=True)

_OPPOSITE: dict[Norm, Norm] = {"backward": "forward", "ortho": "ortho", "forward": "backward"}


def _source(form: _Form, x: Array, workers: Any, plan: Any) -> Operand:
    check_ignored(workers, plan)
    source = supported_operand(x, "input")
    if form.real and not form.inverse and source.dtype.startswith("complex"):
        raise TypeError(f"x must be a real sequence, but has type {source.dtype}")
    return source


def _run(form: _Form, source: Operand, axes: list[int], lengths: list[int], norm: Norm | None) -> Array:
    norm = "backward" if norm is None else norm
    if norm not in _OPPOSITE:
        raise ValueError(f'Invalid norm value {norm!r}, should be "backward", "ortho" or "forward"')
    if not axes:
        if form.real:
            raise ValueError("at least 1 axis must be transformed")
        return convert(source.array)
    result = transform(
        conjugate(source.array) if form == _HFFT else source.array,
        inverse=form.inverse,
        real=form.real,
        axes=axes,
        shape=lengths,
        norm=_OPPOSITE[norm] if form.hermitian else norm,
    )
    return conjugate(result) if form == _IHFFT else result


def _one_axis(form: _Form, x: Array, n: Any, axis: Any, norm: Any, workers: Any, plan: Any) -> Array:
    source = _source(form, x, workers, plan)
    return _run(form, source, *axis_and_length(source.shape, n, axis, form.real and form.inverse), norm)


def _many_axes(form: _Form, x: Array, s: Any, axes: Any, norm: Any, workers: Any, plan: Any) -> Array:
    source = _source(form, x, workers, plan)
    return _run(form, source, *axes_and_lengths(source.shape, s, axes, form.real and form.inverse), norm)


def fft(
    x: Array,
    n: int | None = None,
    axis: int = -1,
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The discrete Fourier transform along `axis`, of `x` cut or padded with zeros to `n` samples."""
    return _one_axis(_FFT, x, n, axis, norm, workers, plan)


def ifft(
    x: Array,
    n: int | None = None,
    axis: int = -1,
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The inverse of `fft`."""
    return _one_axis(_IFFT, x, n, axis, norm, workers, plan)


def rfft(
    x: Array,
    n: int | None = None,
    axis: int = -1,
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The `n // 2 + 1` frequencies from 0 up of real samples."""
    return _one_axis(_RFFT, x, n, axis, norm, workers, plan)


def irfft(
    x: Array,
    n: int | None = None,
    axis: int = -1,
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The inverse of `rfft`, with `n` samples: by default `2 * (m - 1)` for m frequencies."""
    return _one_axis(_IRFFT, x, n, axis, norm, workers, plan)


def hfft(
    x: Array,
    n: int | None = None,
    axis: int = -1,
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The real spectrum, of `n` points, of a Hermitian signal whose first half is `x`."""
    return _one_axis(_HFFT, x, n, axis, norm, workers, plan)


def ihfft(
    x: Array,
    n: int | None = None,
    axis: int = -1,
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The inverse of `hfft`."""
    return _one_axis(_IHFFT, x, n, axis, norm, workers, plan)


def fft2(
    x: Array,
    s: Integers | None = None,
    axes: Integers | None = (-2, -1),
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """`fftn` along the last two axes by default."""
    return _many_axes(_FFT, x, s, axes, norm, workers, plan)


def ifft2(
    x: Array,
    s: Integers | None = None,
    axes: Integers | None = (-2, -1),
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """`ifftn` along the last two axes by default."""
    return _many_axes(_IFFT, x, s, axes, norm, workers, plan)


def rfft2(
    x: Array,
    s: Integers | None = None,
    axes: Integers | None = (-2, -1),
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """`rfftn` along the last two axes by default."""
    return _many_axes(_RFFT, x, s, axes, norm, workers, plan)


def irfft2(
    x: Array,
    s: Integers | None = None,
    axes: Integers | None = (-2, -1),
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """`irfftn` along the last two axes by default."""
    return _many_axes(_IRFFT, x, s, axes, norm, workers, plan)


def hfft2(
    x: Array,
    s: Integers | None = None,
    axes: Integers | None = (-2, -1),
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """`hfftn` along the last two axes by default."""
    return _many_axes(_HFFT, x, s, axes, norm, workers, plan)


def ihfft2(
    x: Array,
    s: Integers | None = None,
    axes: Integers | None = (-2, -1),
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """`ihfftn` along the last two axes by default."""
    return _many_axes(_IHFFT, x, s, axes, norm, workers, plan)


def fftn(
    x: Array,
    s: Integers | None = None,
    axes: Integers | None = None,
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """`fft` along `axes` with the lengths `s`: by default along all, or the last `len(s)`."""
    return _many_axes(_FFT, x, s, axes, norm, workers, plan)


def ifftn(
    x: Array,
    s: Integers | None = None,
    axes: Integers | None = None,
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The inverse of `fftn`."""
    return _many_axes(_IFFT, x, s, axes, norm, workers, plan)


def rfftn(
    x: Array,
    s: Integers | None = None,
    axes: Integers | None = None,
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """`fftn` of real samples, with only the frequencies from 0 up along the last of `axes`."""
    return _many_axes(_RFFT, x, s, axes, norm, workers, plan)


def irfftn(
    x: Array,
    s: Integers | None = None,
    axes: Integers | None = None,
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The inverse of `rfftn`. `s` is the shape of the result along `axes`."""
    return _many_axes(_IRFFT, x, s, axes, norm, workers, plan)


def hfftn(
    x: Array,
    s: Integers | None = None,
    axes: Integers | None = None,
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The real spectrum of a Hermitian signal, of which `x` is half along the last of `axes`."""
    return _many_axes(_HFFT, x, s, axes, norm, workers, plan)


def ihfftn(
    x: Array,
    s: Integers | None = None,
    axes: Integers | None = None,
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The inverse of `hfftn`."""
    return _many_axes(_IHFFT, x, s, axes, norm, workers, plan)
