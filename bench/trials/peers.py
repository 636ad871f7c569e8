"""The peers' ways to solve a problem. Each gives None if it cannot, or if it is hopeless by count.

A result may be a view, in any order in memory, which only favours the peer.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.fft import next_fast_len

from trials.device import Run
from trials.operands import Operands
from trials.problems import Problem

Filter = Callable[[Any, Any], Any]  # Of an image and a kernel, in mode `same`.

PAD_MODES = {"constant": "constant", "reflect": "symmetric", "nearest": "edge", "wrap": "wrap"}
# Beyond these, direct sums lose to the same library's FFT many times over.
MOST_DIRECT_TAPS = {"cpu": 125, "cuda": 1100}
MOST_LOOPED_KERNELS = 16


def along(problem: Problem, values: list[Any], elsewhere: Any) -> tuple[Any, ...]:
    """A value for each of the image's axes, from one for each filtered axis."""
    given = dict(zip(problem.axes, values, strict=True))
    return tuple(given.get(axis, elsewhere) for axis in range(len(problem.shape)))


def in_any_mode(given: Operands, same: Filter, kernel: Any) -> Run:
    """Pads for `full`, crops for `valid`, and loops over a stack."""
    problem, xp = given.problem, given.device.xp
    margins = along(problem, [(n // 2, (n - 1) // 2) for n in problem.taps], (0, 0))
    inner = [slice(after, n - before) for n, (before, after) in zip(problem.shape, margins, strict=True)]

    def run() -> Any:
        image = xp.pad(given.image, margins) if problem.mode == "full" else given.image
        if problem.stack:
            result = xp.stack([same(image[i] if problem.batch else image, k) for i, k in enumerate(kernel)])
        else:
            result = same(image, kernel)
        return result[(..., *inner)] if problem.mode == "valid" else result

    return run


def ndimage(given: Operands) -> Run | None:
    problem, library = given.problem, given.device.scipy("ndimage")
    if math.prod(problem.taps) > MOST_DIRECT_TAPS[given.device.id] or problem.stack > MOST_LOOPED_KERNELS:
        return None
    kernel = given.kernel if problem.stack else given.kernel.reshape(along(problem, list(problem.taps), 1))
    return in_any_mode(
        given,
        lambda x, k: library.convolve(x, k, output=np.dtype(problem.out), mode=problem.boundary),
        given.on_device(kernel),
    )


def ndimage_by_lines(given: Operands) -> Run | None:
    problem, library = given.problem, given.device.scipy("ndimage")
    types = [np.dtype(given.sum_type)] * (len(problem.axes) - 1) + [np.dtype(problem.out)]

    def same(image: Any, lines: Any) -> Any:
        for axis, line, dtype in zip(problem.axes, lines, types, strict=True):
            image = library.convolve1d(image, line, axis=axis, output=dtype, mode=problem.boundary)
        return image

    return in_any_mode(given, same, [given.on_device(line) for line in given.lines]) if given.lines else None


def planes_of(given: Operands) -> Any:
    """The image with its filtered axes last."""
    is_interleaved = given.problem.layout == "channels-last"
    return given.device.xp.moveaxis(given.image, -1, 0) if is_interleaved else given.image


def as_result(given: Operands, planes: Any) -> Any:
    planes = planes.astype(given.problem.out, copy=False)
    return given.device.xp.moveaxis(planes, 0, -1) if given.problem.layout == "channels-last" else planes


def window(problem: Problem) -> list[slice]:
    """The outputs within the full convolution of the image, extended unless its boundary is constant."""
    pairs = zip(problem.extents, problem.taps, strict=True)
    if problem.boundary != "constant":
        return [slice(k - 1, k - 1 + n) for n, k in pairs]
    return [
        {"same": slice(k // 2, k // 2 + n), "valid": slice(k - 1, n), "full": slice(0, n + k - 1)}[
            problem.mode
        ]
        for n, k in pairs
    ]


def signal(given: Operands, function: str, **options: Any) -> Run:
    problem, convolve = given.problem, getattr(given.device.scipy("signal"), function)
    planes, kernel = planes_of(given), given.on_device(given.kernel)
    planes = planes[None] if kernel.ndim > planes.ndim else planes
    kernel = kernel[None] if kernel.ndim < planes.ndim else kernel
    margins = [(0, 0)] * (planes.ndim - len(problem.taps)) + [((n - 1) // 2, n // 2) for n in problem.taps]
    options = options or {"axes": tuple(range(planes.ndim - len(problem.taps), planes.ndim))}
    crop = (..., *window(problem))

    def run() -> Any:
        image = planes
        if problem.boundary != "constant":
            image = given.device.xp.pad(image, margins, PAD_MODES[problem.boundary])
        return as_result(given, convolve(image.astype(given.sum_type, copy=False), kernel, **options)[crop])

    return run


def fftconvolve(given: Operands) -> Run | None:
    is_small = math.prod(given.problem.taps) <= 27 and not given.problem.stack
    return None if is_small else signal(given, "fftconvolve")


def oaconvolve(given: Operands) -> Run | None:
    """Its blocks pay only along one long axis."""
    (taps, *others), extent = given.problem.taps, given.problem.extents[0]
    return signal(given, "oaconvolve") if not others and 9 < taps < extent / 8 else None


def direct_signal(given: Operands) -> Run | None:
    is_short_line = given.image.ndim == given.kernel.ndim == 1 and given.kernel.size <= 255
    return signal(given, "convolve", method="direct") if is_short_line else None


def margin_copies(given: Operands) -> list[tuple[Any, Any, int]]:
    """For each margin of the extended image: where it lies, the indices that fill it, and their axis."""
    problem, copies = given.problem, []
    for axis, (extent, taps) in enumerate(
        zip(problem.extents, problem.taps, strict=True), -len(problem.taps)
    ):
        before, pad = (taps - 1) // 2, given.device.xp.pad
        sources = pad(
            before + given.device.xp.arange(extent), (before, taps // 2), PAD_MODES[problem.boundary]
        )
        for margin in (slice(0, before), slice(before + extent, extent + taps - 1)):
            if margin.stop > margin.start:
                copies.append(((..., margin, *[slice(None)] * (-1 - axis)), sources[margin], axis))
    return copies


def cufft_pipeline(given: Operands) -> Run:
    """Cached plans, a cached spectrum that holds the scale, and a padded buffer."""
    problem, fft, planes = given.problem, given.device.scipy("fft"), planes_of(given)
    is_extended, crop = problem.boundary != "constant", window(problem)
    forward, inverse = (fft.fftn, fft.ifftn) if problem.dtype == "complex64" else (fft.rfftn, fft.irfftn)
    # What wraps around may spoil the outputs before the window.
    lengths = tuple(next_fast_len(part.stop, real=True) for part in crop)
    axes = tuple(range(-len(lengths), 0))
    kernel = given.on_device(given.kernel / math.prod(lengths)).astype(given.sum_type)
    spectrum = forward(kernel, lengths, axes=axes)
    padded = given.device.xp.zeros(planes.shape[: axes[0]] + lengths, given.sum_type)
    starts = [(taps - 1) // 2 * is_extended for taps in problem.taps]
    inside = (..., *(slice(start, start + n) for start, n in zip(starts, problem.extents, strict=True)))
    copies = margin_copies(given) if is_extended else []

    def run() -> Any:
        padded[inside] = planes
        for margin, sources, axis in copies:
            padded[margin] = padded.take(sources, axis=padded.ndim + axis)
        product = forward(padded, axes=axes)
        if spectrum.ndim > product.ndim:
            product = product * spectrum
        else:
            product *= spectrum
        whole = inverse(product, lengths, axes=axes, norm="forward", overwrite_x=True)
        return as_result(given, whole[(..., *crop)])

    return run


def opencv(given: Operands) -> Run | None:
    problem = given.problem
    if len(problem.taps) != 2 or problem.dtype == "complex64" or problem.boundary == "wrap":
        return None
    import cv2

    cv2.setNumThreads(1)
    depth = cv2.CV_32F if problem.out == "float32" else -1
    borders = {
        "constant": cv2.BORDER_CONSTANT,
        "reflect": cv2.BORDER_REFLECT,
        "nearest": cv2.BORDER_REPLICATE,
    }
    options: dict[str, Any] = {
        "anchor": [(n - 1) // 2 for n in problem.taps[::-1]],
        "borderType": borders[problem.boundary],
    }
    lines = [given.on_device(line[::-1]) for line in given.lines[::-1]]

    def same(image: Any, kernel: Any, out: Any = None) -> Any:
        if image.ndim == 3 and problem.layout != "channels-last":
            out = np.empty(image.shape, problem.out)
            for item, place in zip(image, out, strict=True):
                same(item, kernel, place)
            return out
        if lines:
            return cv2.sepFilter2D(image, depth, *lines, dst=out, **options)
        return cv2.filter2D(image, depth, kernel, dst=out, **options)

    return in_any_mode(given, same, given.on_device(given.kernel[..., ::-1, ::-1]))


PEERS: dict[str, dict[str, Callable[[Operands], Run | None]]] = {
    "cuda": {
        "cuFFT": cufft_pipeline,
        "CuPy ndimage": ndimage,
        "CuPy convolve1d": ndimage_by_lines,
        "CuPy fftconvolve": fftconvolve,
        "CuPy oaconvolve": oaconvolve,
    },
    "cpu": {
        "OpenCV": opencv,
        "SciPy ndimage": ndimage,
        "SciPy convolve1d": ndimage_by_lines,
        "SciPy fftconvolve": fftconvolve,
        "SciPy oaconvolve": oaconvolve,
        "SciPy convolve": direct_signal,
    },
}
