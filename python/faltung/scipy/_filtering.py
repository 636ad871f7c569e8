"""A call of one of `scipy.ndimage`'s filters, from its arguments to its result."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from faltung._arithmetic import is_numpy, supported_operand
from faltung._arrays import Array, Operand, kind_of
from faltung._convert import convert
from faltung._memo import keep, plain_key
from faltung.scipy._arguments import checked_fill, destination
from faltung.scipy._filters import Filter, Input
from faltung.scipy._passes import Pass, passes_of, run_passes
from faltung.scipy._sums import Call, in_c_order

#: For the filters that make their own.
NO_WEIGHTS = np.empty(0)
#: Beyond so many, weights are not worth keeping.
_MOST_KEPT_WEIGHTS = 4096

#: The passes of earlier calls that needed nothing but the engine.
_known: dict[Hashable, list[Pass]] = {}


def apply(
    meaning: Callable[..., Filter], array: Array, weights: Array, output: Any, cval: Any, *arguments: Any
) -> Array:
    """`meaning` takes an `Input` and `arguments`."""
    out = output if type(output) is type(array) else None
    request = _request(meaning, array, weights, out, (output if out is None else None, cval, *arguments))
    passes = _known.get(request)
    if passes is None or (out is not None and _may_overlap(array, out)):
        return _check_and_apply(request, meaning, array, weights, output, cval, arguments)
    if isinstance(first := passes[0], Call) and first.kernel is None:
        return Call(weights, first.options)(array, out)
    return run_passes(passes, array, out)


def _request(meaning: Hashable, array: Array, weights: Array, out: Array, rest: tuple[Any, ...]) -> Hashable:
    """All that the passes depend on, or None if that cannot be told."""
    kind = kind_of(array)
    taps: Hashable
    if type(weights) is np.ndarray:
        taps = (
            (weights.shape, weights.dtype, weights.tobytes()) if weights.size <= _MOST_KEPT_WEIGHTS else None
        )
    else:
        taps = plain_key(weights) if type(weights) is list else kind.signature(weights)
    image, settings = kind.signature(array), plain_key(rest)
    written = () if out is None else kind.output_signature(out)
    if image is None or taps is None or settings is None or written is None:
        return None
    return meaning, image, taps, settings, written


def _check_and_apply(
    request: Hashable,
    meaning: Callable[..., Filter],
    array: Array,
    weights: Array,
    output: Any,
    cval: Any,
    arguments: tuple[Any, ...],
) -> Array:
    image, kernel = supported_operand(array, "input"), supported_operand(weights, "kernel")
    is_complex = any(each.dtype.startswith("complex") for each in (image, kernel))
    dtype, out = destination(output, image, is_complex)
    if "float16" in (image.dtype, dtype.name) or (dtype.kind == "c" and not is_complex):
        raise RuntimeError(f"array type not supported: the input is {image.dtype} and the output {dtype}")
    given = Input(len(image.shape), checked_fill(cval, image, is_complex), kernel)
    passes = passes_of(meaning(given, *arguments), image, dtype.newbyteorder("="))
    if 0 in image.shape:
        result = image.kind.empty(image.array, image.shape, dtype.name)
    else:
        result = run_passes(
            passes, image.array, None if out is None or _may_overlap(image.array, out) else out
        )
        may_have_warned = is_complex and output is not None
        if request is not None and dtype.isnative and not image.axis_order() and not may_have_warned:
            _keep(request, passes, kernel, weights)
    if out is not None:
        return out if result is out else convert(result, out=out)
    result = in_c_order(result)
    return result.astype(dtype) if not dtype.isnative and is_numpy(result) else result


def _keep(request: Hashable, passes: list[Pass], kernel: Operand, weights: Array) -> None:
    """A request holds the values of NumPy's weights and of lists. Any others must come with each call."""
    calls = [each for each in passes if isinstance(each, Call)]
    if len(calls) < len(passes):
        return
    if type(weights) in (np.ndarray, list):
        keep(_known, request, passes)
    elif calls[0].kernel is kernel.array:
        without_weights: list[Pass] = [Call(None, calls[0].options)]
        keep(_known, request, without_weights)


def _may_overlap(array: Array, out: Array) -> bool:
    kind = kind_of(array)
    if kind.name not in ("NumPy", "CuPy") or kind_of(out) is not kind:
        return True
    return bool(np.may_share_memory(array, out))
