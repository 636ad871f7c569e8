"""The filters of faltung.scipy.ndimage that work axis by axis, against SciPy."""

import numpy as np
import pytest
import scipy.ndimage

from faltung.scipy import _sums, ndimage
from scipy_cases import FLOATS, INTEGERS, both, magnitude, spoiled, values
from scipy_strategies import for_all, seeds, shapes, st

modes = st.sampled_from(["reflect", "constant", "nearest", "mirror", "wrap", "grid-constant", "grid-wrap"])
sigmas = st.sampled_from([0.7, 0.5, 1.0])
WHOLE = ["convolve1d", "correlate1d", "uniform_filter1d", "uniform_filter", "laplace", "sobel", "prewitt"]
GAUSSIAN = ["gaussian_filter1d", "gaussian_filter", "gaussian_laplace", "gaussian_gradient_magnitude"]


def origins(size):
    return st.integers(-(size // 2), (size - 1) // 2)


@st.composite
def calls(draw, name, types, fills, limit=None):
    """No line is over 8 times as long as its axis, where SciPy's "reflect" goes wrong."""
    rank = draw(st.sampled_from([2, 1, 3, 4]))
    shape = tuple(extent + 1 for extent in draw(shapes(rank, 6 if rank < 3 else 3)))
    image = values(draw(seeds), shape, draw(st.sampled_from(types)), limit)
    options, any_axis, count = {"cval": draw(st.sampled_from(fills))}, st.integers(-rank, rank - 1), rank
    if name.endswith("1d") or name in ("sobel", "prewitt"):
        options["axis"] = draw(any_axis)
    else:
        options["axes"] = draw(st.none() | st.lists(any_axis, unique_by=lambda axis: axis % rank))
        count = rank if options["axes"] is None else len(options["axes"])

    def each(strategy):
        return draw(strategy if name.endswith("1d") else strategy | st.tuples(*[strategy] * count))

    options["mode"] = each(modes)
    if name.startswith("gaussian"):
        options |= {"sigma": each(sigmas), "truncate": draw(st.sampled_from([4.0, 2.5]))}
    if name.startswith("gaussian_filter"):
        options |= {"order": each(st.integers(0, 3)), "radius": each(st.none() | st.integers(0, 3))}
    if name.startswith("uniform"):
        options["size"] = each(st.integers(1, 7))
        options["origin"] = each(origins(np.min(options["size"], initial=7)))
    if name.startswith("co"):
        size = draw(st.integers(1, 7))
        options |= {"weights": values(draw(seeds), size, "int8", 9) / 4, "origin": draw(origins(size))}
    return image, options


def results(name, image, **options):
    return both(getattr(ndimage, name), getattr(scipy.ndimage, name), image, **options)


def assert_close(name, image, **options):
    if (pair := results(name, image, **options)) is None:
        return
    actual, expected = pair
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if name == "gaussian_gradient_magnitude":  # A complex root may change its sign with a rounding error.
        actual, expected = actual**2, expected**2
    scale = max(magnitude(each).max() for each in (image, expected, options.get("cval", 0)))
    share = 1e-4 if np.finfo(expected.dtype).bits == 32 else 1e-12
    np.testing.assert_allclose(actual, expected, rtol=0, atol=share * scale)


@pytest.mark.parametrize("name", WHOLE + GAUSSIAN)
@for_all(40, st.data())
def test_floating_point(name, data):
    image, options = data.draw(calls(name, [*FLOATS, "uint8", "int32"], [0.0, -1.5, 2, 1 - 2j], 999))
    if image.dtype.kind != "c":
        options["cval"] = options["cval"].real
    if image.dtype.kind in "iu":
        options["output"] = data.draw(st.sampled_from([np.float32, np.float64]))
    assert_close(name, image, **options)


@pytest.mark.parametrize("name", WHOLE + GAUSSIAN)
@for_all(40, st.data(), st.sampled_from([None, *INTEGERS[1:7]]))
def test_integers_are_truncated_after_each_axis(name, data, output):
    image, options = data.draw(calls(name, INTEGERS[1:], [0, 7, 0.5], 2**17))
    if name in GAUSSIAN:
        # A window of equal samples sums to within rounding of an integer, where SciPy may be 1 too low.
        image = np.random.default_rng(1).permutation(image.size).reshape(image.shape) * 3
        image, options["cval"] = image.astype(np.int32) % 11 * 9 + image, 0.25
        options["mode"] = "constant"
    if image.dtype == np.uint64:  # Wrapped sums near 2^64 would depend on their order.
        output = output or "int64"
    if pair := results(name, image, output=output, **options):
        np.testing.assert_array_equal(*pair, strict=True)


@pytest.mark.parametrize("name", GAUSSIAN)
@pytest.mark.parametrize("dtype", ["uint8", "int16", "int64"])
def test_gaussians_of_integers(name, dtype):
    np.testing.assert_array_equal(*results(name, values(1, (20, 30), dtype, 2**14), sigma=1.5), strict=True)


@pytest.mark.parametrize("name", ["laplace", "sobel", "prewitt"])
def test_a_bool_is_a_byte_between_the_axes(name):
    actual, expected = results(name, values(1, (9, 10), "bool"))
    np.testing.assert_array_equal(actual, expected.view(np.uint8) != 0, strict=True)


@pytest.mark.parametrize("size", [3, 7, 300])
@pytest.mark.parametrize("dtype", ["uint8", "uint16", "int32", "int64", "float32"])
def test_whole_means_are_not_rounded_down(dtype, size):
    image = np.repeat(values(1, (3, 4), "int64", 2**22), 200, axis=1).astype(dtype)
    output = "int32" if dtype == "float32" else None
    np.testing.assert_array_equal(*results("uniform_filter1d", image, size=size, output=output), strict=True)


@pytest.mark.parametrize("name", ["sobel", "laplace"])
def test_nan_spreads_as_in_scipy(name):
    assert_close(name, spoiled(1, values(1, (20, 30), "float32")))


@pytest.mark.parametrize(
    ("name", "dtype", "options"),
    [
        ("convolve", "uint8", {"weights": np.full((3, 3), 1 / 9)}),
        ("convolve", "float32", {"weights": np.eye(3)}),
        ("laplace", "float32", {}),
        ("laplace", "uint8", {}),
        ("sobel", "uint8", {"output": np.int16}),
        ("gaussian_filter", "float32", {"sigma": 2, "mode": "constant", "cval": 3}),
        ("uniform_filter", "complex64", {"size": 11}),
    ],
)
def test_one_pass_is_all_it_takes(monkeypatch, name, dtype, options):
    made, run_once = [], _sums.run_once
    monkeypatch.setattr(_sums, "run_once", lambda *given: made.append(run_once(*given)) or made[-1])
    result = getattr(ndimage, name)(values(1, (20, 30), dtype), **options)
    assert len(made) == 1
    assert result is made[0]


@pytest.mark.parametrize("dtype", ["float32", "uint8"])
def test_output_arrays_in_repeated_calls(dtype):
    for seed, is_in_place in enumerate([False, False, True, True, False]):
        image = values(seed, (9, 10), dtype)
        expected = scipy.ndimage.uniform_filter(image, 4)
        output = image if is_in_place else np.empty_like(image)
        assert ndimage.uniform_filter(image, 4, output) is output
        np.testing.assert_allclose(output, expected, rtol=0, atol=1e-6)


@pytest.mark.parametrize("dtype", ["float32", "uint8"])
def test_interleaved_channels_skip_zeros_and_wrap_around(library, dtype):
    image = values(1, (20, 70, 3), dtype)
    image = spoiled(2, image) if dtype == "float32" else image
    weights = np.array([[0, 2, 0], [1, -4, 3], [0, 1, 0]])
    result = library.get(ndimage.convolve(library.put(image), weights, axes=(0, 1)))
    expected = scipy.ndimage.convolve(image, weights, axes=(0, 1))
    np.testing.assert_allclose(result, expected, rtol=0, atol=2e-5, strict=True)


# An OpenCL compile takes seconds, so few cases run there.
ON_EVERY_KIND = {
    "wrapping": ("convolve", "uint8", {"weights": np.array([[0, -3, 1], [2, 0, 5], [1, 1, 0]]) / 2}),
    "gaps": ("correlate", "float32", {"weights": np.array([[0, 2, 1e-17], [1, -4, 3], [np.nan, 1, 0]])}),
    "fractions": ("correlate", "int16", {"weights": np.sin(np.arange(9)).reshape(3, 3), "origin": 1}),
    "blur": ("gaussian_filter", "float32", {"sigma": 1.5}),
    "integer blur": ("gaussian_filter", "uint8", {"sigma": 1.5}),
    "magnitude": ("gaussian_gradient_magnitude", "uint16", {"sigma": 1.5}),
    "box": ("uniform_filter", "uint8", {}),
    "edges": ("sobel", "float32", {"mode": ["wrap", "mirror"]}),
}


@pytest.mark.parametrize("case", ON_EVERY_KIND)
def test_array_kinds(library, case):
    if library.name == "pyopencl" and case not in ("wrapping", "gaps"):
        pytest.skip("it takes the same path as with JAX, at a compile each")
    name, dtype, options = ON_EVERY_KIND[case]
    for seed in range(4):  # Each second call is a warm one, and the last two have their weights beside them.
        image = (
            spoiled(seed, values(seed, (9, 10), dtype)) if case == "gaps" else values(seed, (9, 10), dtype)
        )
        given, expected = library.put(image), getattr(scipy.ndimage, name)(image, **options)
        moved = {"weights": library.put(options["weights"])} if seed > 1 and "weights" in options else {}
        result = getattr(ndimage, name)(given, **options | moved)
        assert (type(result), library.place(result)) == (type(given), library.place(given))
        np.testing.assert_allclose(library.get(result), expected, rtol=0, atol=2e-5, strict=True)
