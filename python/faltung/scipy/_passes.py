"""A filter as passes over the image, of which there are as few as its meaning allows."""

import cmath
import functools
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from faltung import kernels
from faltung._arithmetic import cast, namespace, with_arithmetic
from faltung._arrays import Array, Operand, needs_float64
from faltung._convert import convert
from faltung.scipy._arguments import mirrored
from faltung.scipy._filters import Filter, Line, Sum, Window
from faltung.scipy._floating import floating_sums
from faltung.scipy._one_call import call_for_means, fits_float32, for_unseen_taps, one_call
from faltung.scipy._sums import MOST_ENGINE_AXES, Call, Placement, Taps, engine_call
from faltung.scipy._truncated import real_sums, truncated, truncated_means

Type: TypeAlias = np.dtype[Any]
#: Takes the samples, and an array that it may write. It returns the result in any case.
Pass: TypeAlias = Callable[[Array, Array | None], Array]

#: Up to so many taps, direct sums are the best method whatever the taps are.
_FEW_TAPS = 81


def passes_of(meaning: Filter, image: Operand, dtype: Type) -> list[Pass]:
    passes = _of_filter(meaning, image, dtype)
    has_integers = dtype.kind in "biu" or np.dtype(image.dtype).kind in "biu"
    if has_integers and image.device == "opencl" and not image.array.context.devices[0].double_fp_config:
        return [lambda x, _: with_arithmetic(x, lambda on_host: run_passes(passes, on_host))]
    return passes


def _of_filter(meaning: Filter, image: Operand, dtype: Type) -> list[Pass]:
    source = np.dtype(image.dtype)
    if isinstance(meaning, Window):
        return [_on_device(meaning, image, dtype) or _of_window(meaning, source, dtype)]
    if isinstance(meaning, Sum):
        return _of_sum(meaning, source, dtype)
    return _of_lines(meaning, source, dtype)


def run_passes(passes: list[Pass], samples: Array, out: Array | None = None) -> Array:
    for each in passes[:-1]:
        samples = each(samples, None)
    return passes[-1](samples, out)


def _of_taps(taps: Taps, placement: Placement, source: Type, dtype: Type, skips_zeros: bool) -> Pass:
    if dtype.kind == "c":
        return lambda x, out: floating_sums(x, taps, placement, dtype, skips_zeros=skips_zeros, out=out)
    call = one_call(source, taps, placement, dtype, skips_zeros)
    return call or (lambda x, _: real_sums(x, taps, placement, dtype, skips_zeros))


def _spread(taps: Taps, axes: list[int], placement: Placement) -> Taps:
    """Gives the kernel the image's number of axes."""
    return np.expand_dims(taps, [axis for axis in range(len(placement.origins)) if axis not in axes])


def _on_device(window: Window, image: Operand, dtype: Type) -> Call | None:
    """Reading a few weights to the host would take longer than the whole filter."""
    weights, axes, placement, correlates = window
    is_small = 0 < len(axes) <= MOST_ENGINE_AXES and math.prod(weights.shape) <= _FEW_TAPS
    if weights.device == "cpu" or not image.kind.shares_memory(image, weights):
        return None
    if not is_small or dtype.kind == "c":
        return None
    conventions = for_unseen_taps(np.dtype(image.dtype), np.dtype(weights.dtype), placement.fill, dtype)
    if conventions is None:
        return None
    options = engine_call(None, axes, placement, dtype, "direct", conventions).options
    return Call(weights.array, options._replace(correlate=correlates))


def _of_window(window: Window, source: Type, dtype: Type) -> Pass:
    weights, axes, placement, correlates = window
    taps = _spread(_significant(weights.kind.to_host(weights.array)), axes, placement)
    if correlates:
        taps = np.flip(taps).conj()
        placement = replace(placement, origins=tuple(map(mirrored, placement.origins, taps.shape)))
    if taps.ndim > 0:
        return _of_taps(taps, placement, source, dtype, skips_zeros=True)
    of_line = _of_taps(taps.reshape(1), Placement("same", (0,), fill=0.0), source, dtype, skips_zeros=True)
    return lambda x, _: of_line(x.reshape(1), None).reshape(())


def _significant(weights: Taps) -> Taps:
    """SciPy drops each weight that does not exceed float64's epsilon, and so NaN as well."""
    taps = np.array(weights, np.result_type(weights, np.float64))
    for part in (taps.real, taps.imag) if taps.dtype.kind == "c" else (taps,):
        part[~(np.abs(part) > np.finfo(np.float64).eps)] = 0
    return taps


def _is_linear(lines: list[Line], source: Type, dtype: Type) -> bool:
    """Whether storing each line's result changes nothing. Wrapping around does not, if sums are exact."""
    if dtype.kind in "fc":
        return True
    has_small_integers = source.kind != "f" and source.itemsize <= 2 and dtype.name not in ("bool", "uint64")
    return has_small_integers and all(
        not line.is_mean
        and np.isin(line.taps, (-2, -1, 0, 1, 2)).all()
        and line.taps.size <= 3
        and line.placement.fill.is_integer()
        and abs(line.placement.fill) <= 2**16
        for line in lines
    )


def _weights(line: Line) -> Taps:
    return line.taps / line.taps.size if line.is_mean else line.taps


def _may_join(group: list[Line], line: Line) -> bool:
    """SciPy gives each line the same fill value, where one kernel gives it as the earlier lines filter it."""
    first, fill = group[0].placement, line.placement.fill
    if len(group) == MOST_ENGINE_AXES or first.boundary != line.placement.boundary:
        return False
    if not cmath.isfinite(fill) or fill.imag or not fits_float32(np.zeros(1), fill):
        return False
    return fill == 0 or all(abs(_weights(each).sum() - 1) < 1e-15 for each in group)


def _of_lines(lines: list[Line], source: Type, dtype: Type) -> list[Pass]:
    if not lines:
        return [lambda x, _: with_arithmetic(x, lambda samples: convert(cast(samples, dtype)))]
    joins, groups = _is_linear(lines, source, dtype), [[lines[0]]]
    for line in lines[1:]:
        if joins and _may_join(groups[-1], line):
            groups[-1].append(line)
        else:
            groups.append([line])
    # SciPy stores a bool as a byte, and the next line reads all of it.
    between = np.dtype(np.uint8) if dtype.kind == "b" else dtype
    types = [source, *[between] * (len(groups) - 1), dtype]
    return list(map(_of_group, groups, types, types[1:]))


def _of_group(group: list[Line], source: Type, dtype: Type) -> Pass:
    group = sorted(group, key=lambda line: line.axis)
    axes, lines = [line.axis for line in group], [_weights(line) for line in group]
    origins = tuple(map(sum, zip(*[line.placement.origins for line in group], strict=True)))
    placement = replace(group[0].placement, origins=origins)
    if group[0].is_mean and dtype.kind not in "fc":
        ones = _spread(group[0].taps, axes, placement)
        call = call_for_means(source, ones, placement, dtype)
        return call or (lambda x, _: truncated_means(x, ones, placement, dtype))
    if len(group) > 1 and math.prod(line.size for line in lines) > 3 ** len(lines):
        if not group[0].is_mean and not needs_float64(source.name) and not needs_float64(dtype.name):
            lines = [_in_float32(line) for line in lines]
        return engine_call(kernels.separable(lines), axes, placement.filled(placement.fill.real), dtype)
    taps = _spread(functools.reduce(np.multiply.outer, lines), axes, placement)
    return _of_taps(taps, placement, source, dtype, skips_zeros=False)


def _in_float32(line: Taps) -> Taps:
    """Rounds the taps but keeps their sum, so that a blur keeps an image's total. Small taps make that up."""
    rounded = line.astype(np.float32).astype(np.float64)
    lost = line.sum() - rounded.sum()
    able = rounded[rounded > 2**21 * abs(lost)]
    if line.min() < 0 or able.size == 0:
        return line
    chosen = rounded == able.min()
    rounded[chosen] = np.float32(able.min() + lost / chosen.sum())
    return rounded


def _of_sum(meaning: Sum, source: Type, dtype: Type) -> list[Pass]:
    if not meaning.terms:
        return _of_lines([], source, dtype)
    if not meaning.is_magnitude and (cross := _as_cross(meaning.terms, source, dtype)):
        return [cross]
    terms = [_of_lines(lines, source, dtype) for lines in meaning.terms]
    return [lambda x, _: with_arithmetic(x, lambda each: _total(each, terms, meaning.is_magnitude, dtype))]


def _as_cross(terms: list[list[Line]], source: Type, dtype: Type) -> Pass | None:
    """Second differences under one boundary add up to one kernel."""
    lines = [line for term in terms for line in term]
    axes = sorted({line.axis for line in lines})
    if not all(len(term) == 1 and term[0].taps.tolist() == [1, -2, 1] for term in terms):
        return None
    if len({line.placement.boundary for line in lines}) > 1 or len(axes) > MOST_ENGINE_AXES:
        return None
    if dtype.kind == "c" or not _is_linear(lines, source, dtype):
        return None
    cross = np.zeros([3] * len(axes))
    for line in lines:
        cross[tuple(slice(None) if axis == line.axis else 1 for axis in axes)] += line.taps
    placement = lines[0].placement
    return _of_taps(_spread(cross, axes, placement), placement, source, dtype, skips_zeros=True)


def _total(samples: Array, terms: list[list[Pass]], is_magnitude: bool, dtype: Type) -> Array:
    """In the result's type, so integers wrap around."""
    xp, total = namespace(samples), None
    # PyTorch has no arithmetic for the wider unsigned types.
    working = np.int64 if dtype.kind == "u" and dtype.itemsize > 1 else dtype
    with np.errstate(invalid="ignore", over="ignore"):
        for passes in terms:
            term = cast(run_passes(passes, samples), working)
            if is_magnitude:
                term *= term
            if total is None:
                total = term
            else:
                total += term
        total = cast(total, dtype)
        if not is_magnitude:
            return total
        if dtype.kind in "fc":
            return xp.sqrt(total, out=total)
        return truncated(xp.sqrt(cast(total, np.float64)), dtype)
