import os
from pathlib import Path

import numpy as np
import pytest

import faltung
from faltung import _cache
from oracle import assert_close, convolved, random

IMAGE = random((20, 24))


@pytest.fixture(autouse=True)
def _empty_cache():
    faltung.clear_cache()
    assert (len(_cache.plans), _cache.plans.host_bytes, _cache.plans.device_bytes) == (0, 0, 0)


def test_equal_calls_share_a_plan():
    for _ in range(3):
        faltung.convolve(IMAGE.copy(), [[1, 2]], fill=float("nan"))
    assert len(_cache.plans) == 1


def test_kernels_of_equal_bytes_are_told_apart():
    taps = np.array([[1, 2, 3, 4]], np.int32)
    for kernel in (taps, taps.T, taps.reshape(2, 2), taps.reshape(2, 2).T, taps.view(np.int16)):
        assert_close(faltung.convolve(IMAGE, kernel), convolved(IMAGE, kernel))


def test_the_environment_is_read_again(monkeypatch):
    faltung.convolve(IMAGE, [1])
    monkeypatch.setenv("FALTUNG_DEVICE", "abacus")
    with pytest.raises(ValueError, match="FALTUNG_DEVICE"):
        faltung.convolve(IMAGE, [1])


def test_changing_taps_neither_compile_nor_grow(library):
    def compiled():
        return sorted(Path(os.environ["FALTUNG_CACHE_DIR"]).rglob("*"))

    x = library.put(IMAGE)
    faltung.convolve(x, random((3, 3)))
    before = compiled()
    kernels = [random((3, 3), seed=seed) for seed in range(2 * _cache.MOST_PLANS)]
    results = [faltung.convolve(x, kernel) for kernel in kernels]
    assert len(_cache.plans) == 1
    assert compiled() == before
    faltung.clear_cache()
    for result, kernel in zip(results, kernels, strict=True):
        assert_close(library.get(result), convolved(IMAGE, kernel))


def test_the_plans_are_counted():
    for fill in range(2 * _cache.MOST_PLANS):
        faltung.convolve(IMAGE, [1, 2], fill=fill)
    assert len(_cache.plans) == _cache.MOST_PLANS


def test_the_bytes_are_bounded(monkeypatch):
    def run(fill):
        faltung.convolve(IMAGE, random((9, 9)), fill=fill, method="fft", device="cpu")

    run(0)
    monkeypatch.setattr(_cache, "MOST_HOST_BYTES", 3 * _cache.plans.host_bytes)
    for fill in range(8):
        run(fill)
    assert len(_cache.plans) == 3
    faltung.convolve(random((400, 400)), random((200, 200)), method="fft", device="cpu")
    assert len(_cache.plans) == 3
