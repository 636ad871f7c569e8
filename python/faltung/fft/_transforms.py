"""The eighteen transforms of `scipy.fft`: three pairs of a direction and its inverse, over 1, 2 or n axes."""

from typing import Any, NamedTuple, Protocol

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


class _OneAxis(Protocol):
    def __call__(
        self,
        x: Array,
        n: int | None = None,
        axis: int = -1,
        norm: Norm | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
    ) -> Array: ...


class _ManyAxes(Protocol):
    def __call__(
        self,
        x: Array,
        s: Integers | None = None,
        axes: Integers | None = ...,
        norm: Norm | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
    ) -> Array: ...


def _one_axis(name: str, form: _Form, doc: str) -> _OneAxis:
    def function(
        x: Array,
        n: int | None = None,
        axis: int = -1,
        norm: Norm | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
    ) -> Array:
        source = _source(form, x, workers, plan)
        return _run(form, source, *axis_and_length(source.shape, n, axis, form.real and form.inverse), norm)

    function.__name__, function.__qualname__, function.__doc__ = name, name, doc
    return function


def _many_axes(name: str, form: _Form, default_axes: tuple[int, ...] | None, doc: str) -> _ManyAxes:
    def function(
        x: Array,
        s: Integers | None = None,
        axes: Integers | None = default_axes,
        norm: Norm | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
    ) -> Array:
        source = _source(form, x, workers, plan)
        return _run(form, source, *axes_and_lengths(source.shape, s, axes, form.real and form.inverse), norm)

    function.__name__, function.__qualname__, function.__doc__ = name, name, doc
    return function


fft = _one_axis(
    "fft",
    _FFT,
    "The discrete Fourier transform along `axis`, of `x` cut or padded with zeros to `n` samples.",
)
ifft = _one_axis("ifft", _IFFT, "The inverse of `fft`.")
rfft = _one_axis("rfft", _RFFT, "The `n // 2 + 1` frequencies from 0 up of real samples.")
irfft = _one_axis(
    "irfft", _IRFFT, "The inverse of `rfft`, with `n` samples: by default `2 * (m - 1)` for m frequencies."
)
hfft = _one_axis(
    "hfft", _HFFT, "The real spectrum, of `n` points, of a Hermitian signal whose first half is `x`."
)
ihfft = _one_axis("ihfft", _IHFFT, "The inverse of `hfft`.")

fft2 = _many_axes("fft2", _FFT, (-2, -1), "`fftn` along the last two axes by default.")
ifft2 = _many_axes("ifft2", _IFFT, (-2, -1), "`ifftn` along the last two axes by default.")
rfft2 = _many_axes("rfft2", _RFFT, (-2, -1), "`rfftn` along the last two axes by default.")
irfft2 = _many_axes("irfft2", _IRFFT, (-2, -1), "`irfftn` along the last two axes by default.")
hfft2 = _many_axes("hfft2", _HFFT, (-2, -1), "`hfftn` along the last two axes by default.")
ihfft2 = _many_axes("ihfft2", _IHFFT, (-2, -1), "`ihfftn` along the last two axes by default.")

fftn = _many_axes(
    "fftn", _FFT, None, "`fft` along `axes` with the lengths `s`: by default along all, or the last `len(s)`."
)
ifftn = _many_axes("ifftn", _IFFT, None, "The inverse of `fftn`.")
rfftn = _many_axes(
    "rfftn",
    _RFFT,
    None,
    "`fftn` of real samples, with only the frequencies from 0 up along the last of `axes`.",
)
irfftn = _many_axes(
    "irfftn", _IRFFT, None, "The inverse of `rfftn`. `s` is the shape of the result along `axes`."
)
hfftn = _many_axes(
    "hfftn",
    _HFFT,
    None,
    "The real spectrum of a Hermitian signal, of which `x` is half along the last of `axes`.",
)
ihfftn = _many_axes("ihfftn", _IHFFT, None, "The inverse of `hfftn`.")
