from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import jax
import numpy as np
from numpy.typing import NDArray

from faltung import _native
from faltung._arrays.element_types import name_of
from faltung._arrays.kind import Array, Kind, NativeCall, Operand, Turns

_DLPACK_CPU, _DLPACK_CUDA = 1, 2


def _device_of(array: Array, role: str) -> str:
    if isinstance(array, jax.core.Tracer):
        raise TypeError(f"the {role} is being traced by JAX; call faltung through jax.pure_callback")
    if len(array.devices()) != 1:
        raise ValueError(f"the {role} is spread over {len(array.devices())} devices; expected one")
    memory, ordinal = array.__dlpack_device__()
    if memory not in (_DLPACK_CPU, _DLPACK_CUDA):
        raise ValueError(f"the {role} is on {array.device}; expected the CPU or an NVIDIA GPU")
    return "cpu" if memory == _DLPACK_CPU else f"cuda:{ordinal}"


class JaxKind(Kind):
    """JAX keeps its streams to itself, so a call waits for its input and for its own work."""

    name = "JAX"

    def wrap(self, array: Array, role: str) -> Operand:
        device = _device_of(array, role)
        dtype = name_of(array.dtype, role)
        view = _native.View.of_capsule(array.block_until_ready().__dlpack__(), dtype)
        return Operand(self, array, view, array.shape, dtype, device)

    def wrap_output(self, array: Array) -> Operand:
        raise ValueError("out is a JAX array, and those are read-only; leave it out")

    def finish(self, written: Operand, out: Array | None) -> Array:
        # Unless 64-bit types are enabled, JAX's own functions narrow their results too.
        allowed = jax.dtypes.canonicalize_dtype(written.dtype)
        return written.array if allowed == written.dtype else written.array.astype(allowed)

    def empty(self, like: Array, shape: tuple[int, ...], dtype: str) -> Array:
        try:
            with jax.ensure_compile_time_eval(), jax.enable_x64(True):
                zeros = jax.numpy.zeros(shape, dtype, device=next(iter(like.devices())))
                # A scalar may be a constant that others share.
                return (zeros if shape else zeros.copy()).block_until_ready()
        except (RuntimeError, ValueError) as error:
            if "RESOURCE_EXHAUSTED" in str(error):
                raise MemoryError(str(error)) from error
            raise

    def empty_in_order(
        self, like: Array, shape: tuple[int, ...], dtype: str, order: tuple[int, ...]
    ) -> Array:
        return self.empty(like, shape, dtype)  # JAX has only one layout.

    def to_host(self, array: Array) -> NDArray[Any]:
        return np.asarray(array)

    def from_host(self, values: NDArray[Any], like: Array) -> Array:
        return jax.device_put(values, next(iter(like.devices())))

    @contextmanager
    def lent_to(self, source: Operand, stream: int) -> Iterator[None]:
        try:
            yield
        finally:
            if _native.order_streams(source.view, _native.Queue(stream), _native.Queue(0)):
                _native.synchronize(source.device)

    def launch(self, call: NativeCall, sources: Sequence[Operand], out: Operand, turns: Turns | None) -> None:
        super().launch(call, sources, out, turns)
        _native.synchronize(out.device)


KIND = JaxKind()
