"""The array libraries under test. One that is absent, or whose device is, reports a skip."""

import functools
import os
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pytest

import faltung

ALL = ["numpy", "torch-cpu", "jax-cpu", "pyopencl", "cupy", "torch-cuda", "jax-cuda"]


@dataclass(frozen=True)
class Library:
    name: str
    put: Callable  # From NumPy.
    get: Callable  # To NumPy.
    place: Callable  # Equal for arrays on one device.

    def require_out(self):
        if self.name.startswith("jax"):
            pytest.skip("JAX arrays are read-only")


def require_device(kind):
    """As in the other suites, FALTUNG_TEST_DEVICES names the devices to test, and an absent one fails."""
    named = os.environ.get("FALTUNG_TEST_DEVICES")
    present = [device.id for device in faltung.devices()]
    wanted = [name for name in (named.split(",") if named else present) if name.startswith(kind)]
    if not wanted:
        pytest.skip(f"no {kind} device is under test")
    assert f"{wanted[0]}:0" in present or wanted[0] in present


def _pyopencl():
    cl = pytest.importorskip("pyopencl")
    from pyopencl import array

    require_device("opencl")
    queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
    return (
        lambda values: array.to_device(queue, np.array(values, order="C")),
        lambda x: x.get(),
        lambda x: x.queue,
    )


def _cupy():
    cupy = pytest.importorskip("cupy")
    require_device("cuda")
    return cupy.asarray, cupy.asnumpy, lambda x: x.device


def _torch(device):
    torch = pytest.importorskip("torch")
    if device == "cuda":
        require_device("cuda")
    return (
        lambda values: torch.tensor(np.array(values), device=device),
        lambda x: x.cpu().numpy(),
        lambda x: x.device,
    )


def _jax(platform):
    jax = pytest.importorskip("jax")
    if platform == "cuda":
        require_device("cuda")
    device = jax.devices(platform)[0]
    return lambda values: jax.device_put(np.array(values), device), np.asarray, lambda x: x.device


@functools.cache
def load(name):
    family, _, device = name.partition("-")
    if family == "numpy":
        return Library(name, np.array, np.asarray, lambda x: "cpu")
    loader = {"pyopencl": _pyopencl, "cupy": _cupy, "torch": _torch, "jax": _jax}[family]
    return Library(name, *(loader(device) if device else loader()))
