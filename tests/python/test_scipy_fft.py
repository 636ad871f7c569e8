"""faltung.fft against scipy.fft, and as its back end."""

import numpy as np
import pytest
import scipy.fft
import scipy.signal

import faltung.fft
from scipy_cases import FLOATS, INTEGERS, both, parameters, values
from scipy_strategies import for_all, seeds, shapes, st

FAMILIES = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
norms = st.sampled_from([None, "backward", "ortho", "forward"])
arrays = st.builds(
    values,
    seeds,
    st.integers(1, 4).flatmap(lambda rank: shapes(rank, 9)),
    st.sampled_from([*FLOATS, "float16", "int32", "uint64"]),
)


def assert_close(actual, expected):
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    limit = 1.5e-6 if expected.dtype.char in "fF" else 1e-14
    assert np.linalg.norm(actual - expected) <= limit * np.linalg.norm(expected)


def compare(name, x, *args, **kwargs):
    before = np.copy(x)
    if results := both(getattr(faltung.fft, name), getattr(scipy.fft, name), x, *args, **kwargs):
        assert_close(*results)
    np.testing.assert_array_equal(x, before)


@pytest.mark.parametrize("name", faltung.fft.__all__)
def test_signatures(name):
    assert parameters(getattr(faltung.fft, name)) == parameters(getattr(scipy.fft, name))


@for_all(300, st.sampled_from(FAMILIES), arrays, st.none() | st.integers(1, 20), st.integers(-2, 1), norms)
def test_one_axis(name, x, n, axis, norm):
    compare(name, x, n, axis, norm)


@for_all(400, st.sampled_from(FAMILIES), st.sampled_from("n2"), arrays, norms, st.data())
def test_many_axes(family, suffix, x, norm, data):
    options = {"norm": norm}
    count = data.draw(st.integers(1, x.ndim)) if suffix == "n" else 2
    if data.draw(st.booleans()):
        options["axes"] = [
            axis - data.draw(st.sampled_from([0, x.ndim]))
            for axis in data.draw(st.permutations(range(x.ndim)))[:count]
        ]
    if data.draw(st.booleans()):
        options["s"] = data.draw(st.tuples(*[st.integers(1, 11) | st.just(-1)] * count))
    compare(family + suffix, x, **options)


@pytest.mark.parametrize(
    ("name", "x", "options"),
    [
        ("fft", 3.0, {}),
        ("fftn", 3.0, {}),
        ("fft", [], {}),
        ("fft", [], {"n": 2}),
        ("fft", np.ones((0, 4)), {}),
        ("fft", np.arange(5, dtype=">f4")[::-1], {"workers": -1}),
        *[("fft", [1, 2], {"n": n}) for n in (-1, 0, 1.5)],
        *[("fft", [1, 2], {"workers": workers}) for workers in (0, -(10**6), 3)],
        ("fft", [1, 2], {"norm": "unit"}),
        ("fft", [1, 2], {"plan": object()}),
        ("irfft", [1.0], {}),
        ("irfftn", [1.0], {}),
        *[(name, [1.0, 2.0], {"axes": ()}) for name in ("rfftn", "irfftn")],
        ("fftn", np.ones(2), {"axes": ()}),
        *[("fftn", [[1, 2]], {"axes": axes}) for axes in (2, (0, -2), 0.5, 1)],
        *[("fftn", [[1, 2]], {"s": s}) for s in ((1, 2, 3), (0, 2), 3)],
        ("fft2", [[1, 2]], {"s": 3}),
    ],
)
def test_bad_and_odd_arguments(name, x, options):
    compare(name, x, **options)


def test_fast_lengths():
    for target in [*range(300), 10**6 + 1, 2**40 + 1]:
        for name in ("next_fast_len", "prev_fast_len"):
            for real in (False, True):
                assert getattr(faltung.fft, name)(target, real) == getattr(scipy.fft, name)(target, real)
    with pytest.raises(ValueError, match="positive"):
        faltung.fft.next_fast_len(-1)


def test_frequencies_and_shifts():
    x = values(1, (4, 5), "float64")
    for name, args in [("fftfreq", (5, 0.1)), ("rfftfreq", (6,)), ("fftshift", (x,)), ("ifftshift", (x, 1))]:
        np.testing.assert_array_equal(getattr(faltung.fft, name)(*args), getattr(scipy.fft, name)(*args))


@pytest.mark.parametrize("name", [family + suffix for family in FAMILIES for suffix in ("", "2", "n")])
def test_as_scipys_only_back_end(name):
    x = values(1, (6, 10), "float32")
    expected = getattr(scipy.fft, name)(x, norm="ortho")
    with scipy.fft.set_backend(faltung.fft, only=True):
        assert_close(getattr(scipy.fft, name)(x=x, norm="ortho", overwrite_x=True), expected)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_narrow_integers_get_float64_only_through_scipy(dtype):
    x = values(1, 12, dtype)
    expected = scipy.fft.fft(x)
    with scipy.fft.set_backend(faltung.fft, only=True):
        assert_close(scipy.fft.fft(x), expected)
    assert_close(faltung.fft.fft(x), expected.astype(np.complex64 if x.itemsize <= 2 else np.complex128))


def test_scipys_own_functions_run_on_the_back_end():
    with scipy.fft.set_backend(faltung.fft, only=True):
        assert_close(scipy.signal.fftconvolve([1.0, 2.0], [1.0, 10.0]), np.array([1.0, 12.0, 20.0]))


@pytest.mark.parametrize(
    ("name", "dtype"), [("dct", float), ("idstn", float), ("fft", np.longdouble), ("fft", object)]
)
def test_what_the_back_end_lacks_is_left_to_scipy(name, dtype):
    function, x = getattr(scipy.fft, name), np.arange(6).astype(dtype)
    expected = function(x)
    with scipy.fft.set_backend(faltung.fft):
        np.testing.assert_array_equal(function(x), expected, strict=True)
    with scipy.fft.set_backend(faltung.fft, only=True), pytest.raises(NotImplementedError):
        function(x)


@pytest.fixture
def _restore_global_back_end():
    yield
    scipy.fft.set_global_backend("scipy", try_last=True)


@pytest.mark.usefixtures("_restore_global_back_end")
@pytest.mark.parametrize(
    ("name", "dtype", "more"),
    [
        *((f"{way}{kind}{n}", float, ()) for way in ("", "i") for kind in ("dct", "dst") for n in ("", "n")),
        ("fht", float, (0.1, 0.5)),
        ("ifht", float, (0.1, 0.5)),
        ("fft", np.longdouble, ()),
        ("rfftn", object, ()),
    ],
)
def test_what_the_global_back_end_lacks_is_left_to_scipy(name, dtype, more):
    function, x = getattr(scipy.fft, name), np.arange(6).astype(dtype)
    expected = function(x, *more)
    scipy.fft.set_global_backend(faltung.fft)
    np.testing.assert_array_equal(function(x, *more), expected, strict=True)
    samples = values(1, 1000, "float32")
    np.testing.assert_array_equal(scipy.fft.fft(samples), faltung.fft.fft(samples))
