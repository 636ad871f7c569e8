"""One-shot convolutions that repeat an earlier one, each in one native call.

Nothing is checked or decided here. A call that went the whole way leaves its route, and a call with equal
options, on arrays that lie alike, takes that route to the same cached plan.
"""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from faltung import _native
from faltung._arrays import Array, Kind, Operand, kind_of, operand
from faltung._arrays.bfloat16 import is_bfloat16
from faltung._cache import host_settings, key_of, plans, put_back
from faltung._memo import keep
from faltung._options import ConvolutionOptions
from faltung._taps import form_of, frozen, identity_of, wrapped_taps
from faltung.kernels import Kernel


class _Route(NamedTuple):
    kind: Kind
    key: Hashable
    patterns: _native.Patterns
    device: str
    stream: int
    #: The type of NumPy's taps, which are compared with those that the plan holds. Otherwise None.
    compared_type: str | None


_routes: dict[Hashable, _Route] = {}


def request_of(x: Array, k: Array, out: Array | None, options: ConvolutionOptions) -> Hashable:
    """All that a route depends on, or None if the call must go the whole way."""
    kind = kind_of(x)
    image = kind.signature(x)
    taps = (k.shape, k.dtype) if type(k) is np.ndarray else k if type(k) is Kernel else kind.signature(k)
    written = () if out is None else kind.output_signature(out)
    if image is None or taps is None or written is None:
        return None
    return options, image, taps, written, host_settings()


def note_route(
    request: Hashable, options: ConvolutionOptions, image: Operand, k: Array, result: Array
) -> None:
    if request in _routes or 0 in image.shape or image.axis_order():
        return
    written = operand(result, "output")
    if 0 in written.shape or written.axis_order():
        return
    form, pattern, identity = k, image.view, None  # A `Kernel` is part of its plan, so it needs no pattern.
    if type(k) is not Kernel:
        taps = wrapped_taps(k)
        if type(k) is np.ndarray:
            identity = identity_of(taps)
            if identity is None or not k.dtype.isnative:
                return
        elif taps.device != image.device or is_bfloat16(k):  # The plan then read a copy.
            return
        form, pattern = form_of(taps), frozen(taps, identity).view
    patterns = _native.Patterns(image.view, pattern, written.view)
    key, stream = key_of((options, form), image), image.kind.stream(image)
    compared_type = identity[0] if identity else None
    keep(_routes, request, _Route(image.kind, key, patterns, image.device, stream, compared_type))


def rerun(request: Hashable, x: Array, k: Array, out: Array | None) -> Array | None:
    """The result, or None if the call must go the whole way."""
    route = _routes.get(request)
    if route is None:
        return None
    kind, key, patterns, device, stream, compared_type = route
    if stream and _native.capture_id(device, stream) is not None:
        return None
    entry = plans.take(key)
    if entry is None:
        return None
    runner = entry.runner
    if compared_type is None:
        identity, taps = None, None if type(k) is Kernel else kind.place(k)
    else:
        identity = compared_type, k.tobytes()
        taps = None if identity == runner.holds else identity[1]
    try:
        result = kind.empty(x, runner.shape, runner.dtype) if out is None else out
        scratch = runner.native.rerun(patterns, kind.place(x), taps, kind.place(result), stream)
    except MemoryError:
        return None
    runner.holds = identity
    (plans.put if scratch == entry.scratch else put_back)(key, entry)
    return result
