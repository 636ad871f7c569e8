"""Past each limit of docs/reference/limits.md, a call is refused before it copies an operand."""

import resource
from pathlib import Path

import numpy as np
import pytest

import faltung

SMALL = np.ones(4, "int64")


def ones(count):
    return np.broadcast_to(np.int64(1), (count,))


@pytest.fixture
def little_memory():
    before = resource.getrlimit(resource.RLIMIT_AS)
    held = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (held + (256 << 20), before[1]))
    yield
    resource.setrlimit(resource.RLIMIT_AS, before)


CALLS = {
    "convolve": (lambda: faltung.convolve(SMALL, ones(2**28 + 1), device="cpu"), 28),
    "ConvolutionPlan": (lambda: faltung.ConvolutionPlan(SMALL, ones(2**28 + 1), device="cpu"), 28),
    "fftn": (lambda: faltung.fft.fftn(ones(2**29 + 1)), 29),
    "padded rfft": (lambda: faltung.fft.rfft(SMALL, 2**29 + 1), 29),
    "convolve_exact": (lambda: faltung.convolve_exact(ones(2**30), SMALL, device="cpu"), 30),
    "convolve_exact's b": (lambda: faltung.convolve_exact(SMALL, ones(2**30), device="cpu"), 30),
    "ExactPlan": (lambda: faltung.ExactPlan(ones(2**30), SMALL, device="cpu"), 30),
    "ExactPlan's b": (lambda: faltung.ExactPlan(SMALL, ones(2**30), device="cpu"), 30),
}


@pytest.mark.usefixtures("little_memory")
@pytest.mark.parametrize("name", CALLS)
def test_the_refusal_needs_no_memory(name):
    call, bits = CALLS[name]
    with pytest.raises(ValueError, match=rf"limit of 2\^{bits}"):
        call()
