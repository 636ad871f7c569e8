"""Devices and threads, and what is left of them after a fork."""

import os
import sys
from dataclasses import dataclass

from faltung import _native
from faltung._options import integer


@dataclass(frozen=True, kw_only=True)
class Device:
    """A device that faltung can use. The option `device` takes its `id`, such as "cuda:0"."""

    id: str
    name: str
    driver: str
    is_gpu: bool
    has_float64: bool
    has_textures: bool
    compute_units: int
    memory_bytes: int


def devices() -> list[Device]:
    """The CPU, then every CUDA device, then every OpenCL device with GPUs first."""
    return [Device(**fields) for fields in _native.devices()]


def set_num_threads(n: int) -> None:
    """Sets the most threads that one call uses on the CPU.

    0, the default, means `FALTUNG_NUM_THREADS` if that is set, and else one for each core.
    """
    _native.set_num_threads(integer("the number of threads", n))


def get_num_threads() -> int:
    """The most threads that one call uses on the CPU."""
    return _native.num_threads()


def usable_device(device: str, home: str) -> str:
    """The option `device` for data on `home`, unless that needs a driver which a fork has left behind."""
    if not _native.has_stale_drivers():
        return device
    wanted = os.environ.get("FALTUNG_DEVICE") or "auto" if device == "auto" else device
    if home != "cpu" or wanted not in ("auto", "cpu"):
        raise RuntimeError(
            f"device {wanted if home == 'cpu' else home} does not survive a fork; use the CPU, or start the "
            "process with the method 'spawn'"
        )
    return "cpu"


os.register_at_fork(after_in_child=lambda: _native.note_fork("pyopencl" in sys.modules))
