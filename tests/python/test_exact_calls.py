"""`convolve_exact`, `ExactPlan` and `multiply`, and the SciPy layer on top of them."""

import pickle
import random

import numpy as np
import pytest
import scipy.ndimage
import scipy.signal

import faltung
import libraries
from faltung import _cache
from faltung.scipy import _integer_sums, ndimage, signal

RANDOM = np.random.default_rng(1)


def terms(shape, bits=20, dtype="int32"):
    return RANDOM.integers(-(2**bits), 2**bits, shape).astype(dtype)


def schoolbook(a, b):
    return np.convolve(a.astype(object), b.astype(object))


@pytest.fixture
def wide_library(library):
    if library.name.startswith("jax"):
        with pytest.importorskip("jax").enable_x64(True):
            yield library
    else:
        yield library


def test_one_cached_plan_serves_each_second_operand_wherever_it_lies(wide_library):
    faltung.clear_cache()
    a = terms(300)
    x = wide_library.put(a)
    for put, bits in ((wide_library.put, 2), (wide_library.put, 30), (np.array, 9)):
        b = terms(40, bits)
        result = faltung.convolve_exact(x, put(b))
        assert wide_library.place(result) == wide_library.place(x)
        np.testing.assert_array_equal(wide_library.get(result), np.int64(schoolbook(a, b)), strict=True)
    assert len(_cache.plans) == 1


def test_jax_may_not_narrow_the_result():
    x = libraries.load("jax-cpu").put(np.int32([2**30]))
    with pytest.raises(ValueError, match="jax_enable_x64"):
        faltung.convolve_exact(x, x)


@pytest.mark.parametrize("method", ["direct", "ntt", "galois", "nussbaumer"])
def test_a_plan_keeps_its_operand_through_a_pickle(method):
    a, b, modulus = terms(200, 62, "int64"), terms(70, 62, "int64"), 10**9 + 7
    expected = (schoolbook(a, b) % modulus)[35:235].tolist()
    plan = faltung.ExactPlan(a, b, mode="same", modulus=modulus, method=method)
    b[:] = 0
    out = np.empty(200, np.uint64)[::-1]
    assert plan(a, out=out) is out
    assert (plan.method, out.tolist()) == (method, expected)
    assert pickle.loads(pickle.dumps(plan))(a).tolist() == expected


def test_lists_stay_integers():
    assert faltung.convolve_exact([2**64 - 1, 1], [True], modulus=2**64 - 2).tolist() == [1, 1]
    assert faltung.convolve_exact([np.uint64(2**53 + 1), -1], [1]).tolist() == [2**53 + 1, -1]
    assert faltung.convolve_exact([], [1]).tolist() == []
    assert faltung.convolve_exact([2**62, -(2**62)], [1, 1]).tolist() == [2**62, 0, -(2**62)]


@pytest.mark.parametrize(
    ("a", "options", "error", "cause"),
    [
        ([1.0], {}, TypeError, "float64"),
        (np.ones(1, np.complex64), {}, TypeError, "complex64"),
        ([2**64], {}, ValueError, "neither int64 nor uint64"),
        ([2**63, -1], {}, ValueError, "neither int64 nor uint64"),
        ([2**62], {}, OverflowError, "does not fit int64"),
        ([2**62], {}, ValueError, "does not fit int64"),
        ([1], {"modulus": 1}, ValueError, "modulus is 1"),
        ([1], {"modulus": 2**64}, ValueError, "modulus"),
        ([1], {"modulus": 1e9}, TypeError, "modulus"),
        ([1], {"mode": "wrap"}, ValueError, "negacyclic"),
        ([[1]], {}, ValueError, "axes"),
    ],
)
def test_refusals(a, options, error, cause):
    with pytest.raises(error, match=cause):
        faltung.convolve_exact(a, [2], **options)


@pytest.mark.parametrize("method", ["auto", "gmp", "ntt"])
def test_products_equal_pythons(method):
    large = random.Random(1).getrandbits(100_003)
    for a, b in [
        (0, -5),
        (0, 0),
        (-1, -(2**64)),
        (large, -large),
        (1 - 2**640, large),
        (np.int8(-128), True),
    ]:
        assert faltung.multiply(a, b, method=method) == int(a) * b
    with pytest.raises(TypeError, match="float"):
        faltung.multiply(2.0, 3, method=method)


@pytest.fixture
def _by_the_engine(monkeypatch):
    calls = []

    def counted(*operands, **options):
        calls.append(options)
        return faltung.convolve_exact(*operands, **options)

    monkeypatch.setattr(_integer_sums, "convolve_exact", counted)
    yield
    assert calls


@pytest.mark.usefixtures("_by_the_engine")
@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize(("dtype", "bits"), [("uint8", 8), ("int64", 20), ("int64", 63), ("uint64", 63)])
@pytest.mark.parametrize("shapes", [((24, 30), (20, 21)), ((5, 6, 5, 7), (4, 5, 4, 6))])
def test_signal_wraps_around_as_scipy_does(mode, dtype, bits, shapes):
    a, b = (terms(shape, bits, dtype) for shape in shapes)
    expected = scipy.signal.convolve(a, b, mode, "direct")
    np.testing.assert_array_equal(signal.convolve(a, b, mode), expected, strict=True)


@pytest.mark.usefixtures("_by_the_engine")
@pytest.mark.parametrize(("mode", "cval"), [("constant", 0), ("constant", -300), ("mirror", 0), ("wrap", 0)])
def test_ndimage_keeps_its_boundaries(library, mode, cval):
    image, weights = terms((25, 30), 7, "int8"), terms((20, 21), 5)
    options = {"output": np.int32, "mode": mode, "cval": cval, "origin": (3, -2)}
    result = library.get(ndimage.convolve(library.put(image), weights, **options))
    np.testing.assert_array_equal(result, scipy.ndimage.convolve(image, weights, **options), strict=True)


def test_a_large_image_of_small_values_stays_in_floating_point(monkeypatch):
    monkeypatch.delattr(_integer_sums, "convolve_exact")
    a, b = terms(40_000, 7, "int64"), terms(500, 7, "int64")
    np.testing.assert_array_equal(signal.convolve(a, b), np.convolve(a, b), strict=True)
