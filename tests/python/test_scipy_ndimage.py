"""faltung.scipy.ndimage against SciPy. Its "reflect" is wrong from 8 N + 1 taps, so these have fewer."""

import numpy as np
import pytest
import scipy.ndimage

from faltung.scipy import ndimage
from scipy_cases import FLOATS, INTEGERS, assert_matches, both, parameters, spoiled, values
from scipy_strategies import for_all, seeds, shapes, st

names = st.sampled_from(["convolve", "correlate"])
MODES = ["reflect", "constant", "nearest", "mirror", "wrap", "grid-mirror", "grid-constant", "grid-wrap"]


@st.composite
def problems(draw, image_types, kernel_types, fills, image_limit=None):
    rank = draw(st.sampled_from([2, 1, 3, 4, 5]))
    longest = {1: 8, 2: 7, 3: 5}.get(rank, 3)
    axes = draw(st.none() | st.lists(st.integers(-rank, rank - 1), min_size=1, unique_by=lambda a: a % rank))
    kernel_shape = draw(shapes(len(axes or range(rank)), longest))
    # The kernel's axes go to `axes` in ascending order, but the origins of a partial list in its own.
    order = [axis % rank for axis in axes] if axes and len(axes) < rank else range(rank)
    extents = [kernel_shape[sorted(order).index(axis)] for axis in order]
    each_origin = st.tuples(*[st.integers(-(n // 2), (n - 1) // 2) for n in extents])
    return (
        values(draw(seeds), draw(shapes(rank, longest)), draw(st.sampled_from(image_types)), image_limit),
        values(draw(seeds), kernel_shape, draw(st.sampled_from(kernel_types)), 9),
        {
            "mode": draw(st.sampled_from(MODES)),
            "cval": draw(st.sampled_from(fills)),
            "origin": draw(st.just(-1) | each_origin if min(extents) > 1 else each_origin),
            "axes": axes,
        },
    )


def compare(name, image, kernel, **options):
    if results := both(getattr(ndimage, name), getattr(scipy.ndimage, name), image, kernel, **options):
        assert_matches(*results, image, kernel, options.get("cval", 0))


@pytest.mark.parametrize("name", ndimage._OWN)
def test_signatures(name):
    assert parameters(getattr(ndimage, name)) == parameters(getattr(scipy.ndimage, name))


@for_all(400, names, problems(FLOATS, [*FLOATS, "int8", "bool"], [0.0, -1.5, 2, 1 - 2j]))
def test_floating_point(name, problem):
    image, kernel, options = problem
    compare(name, image, kernel, **options)


@for_all(
    500,
    names,
    problems(INTEGERS, ["int64", "uint8", "bool"], [0, 7, -300, 0.5], image_limit=2**17),
    st.sampled_from([1, 16, 2**20]),
    st.sampled_from([None, *INTEGERS, "float32", "float64"]),
)
def test_integers_truncate_and_wrap_around(name, problem, divisor, output):
    image, kernel, options = problem
    compare(name, image, kernel / divisor, output=output and np.dtype(output), **options)


@for_all(
    200,
    names,
    problems([*INTEGERS[1:], "float32"], ["float64", "float32"], [0, 7, -0.25], image_limit=2**20),
    st.booleans(),
    st.sampled_from(["int16", "uint8", "int64", "uint64", "float32"]),
)
def test_fractional_weights(name, problem, positive, output):
    image, kernel, options = problem
    compare(name, image, np.abs(kernel) if positive else kernel, output=output, **options)


@for_all(
    300,
    names,
    problems(FLOATS, FLOATS, [0.0, np.nan, np.inf]),
    seeds,
    st.sampled_from([[0], [0, 1e-17, np.nan, np.inf]]),
)
def test_zero_taps_hide_nan_and_infinity(name, problem, seed, odd_taps):
    image, kernel, options = problem
    compare(name, spoiled(seed, image), spoiled(seed + 1, kernel, odd_taps), **options)


@pytest.mark.parametrize("corner", [0, 1])
def test_a_large_kernel_keeps_infinities_apart_from_nan(corner):
    image, kernel = values(1, (150, 150), "float32"), np.abs(values(2, (31, 31), "float64"))
    image[20, 20], image[30, 30], image[100, 100], kernel[0, 0] = np.inf, -np.inf, np.nan, corner
    compare("convolve", image, kernel)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "int64"])
@pytest.mark.parametrize("width", [3, 31])
def test_a_flat_image_is_unchanged_by_a_mean(dtype, width):
    image = np.broadcast_to(np.arange(-128, 128).astype(dtype)[:, None, None], (256, 8, 8))
    result = ndimage.convolve(image, np.full((width, width), 1 / width**2), axes=(1, 2))
    np.testing.assert_array_equal(result, image, strict=True)


def test_small_integers_stay_exact_beside_a_huge_one():
    image = values(1, 3000, "int64", 999)
    image[0] = 2**62
    for output in ("int64", "float64"):
        actual, expected = (m.correlate(image, np.ones(999), output) for m in (ndimage, scipy.ndimage))
        np.testing.assert_array_equal(actual[500:], expected[500:], strict=True)


def test_reflect_folds_as_often_as_needed():
    image, kernel = values(1, 2, "int64", 99), values(2, 41, "int64", 99)
    expected = np.convolve(np.pad(image, 20, "symmetric"), kernel, "valid")
    np.testing.assert_array_equal(ndimage.convolve(image, kernel), expected)


@pytest.mark.parametrize("dtype", ["float32", ">f8", "uint8", "complex64"])
@pytest.mark.parametrize("target", ["separate", "strided", "input", "reversed input"])
def test_output_arrays(dtype, target):
    image, kernel = values(1, (6, 7), dtype), values(2, (3, 4), "int8", 3)
    original, expected = image.copy(), scipy.ndimage.convolve(image, kernel)
    output = {
        "separate": np.empty_like(image),
        "strided": np.empty((7, 12), dtype).T[::2],
        "input": image,
        "reversed input": image[::-1],
    }[target]
    assert ndimage.convolve(image, kernel, output) is output
    assert_matches(output.astype(expected.dtype), expected, original, kernel)


def test_a_real_output_type_is_promoted_with_a_warning():
    with pytest.warns(UserWarning, match="promoting specified output dtype to complex") as caught:
        result = ndimage.correlate(np.ones(2, np.complex64), [1j], output=np.float64)
    assert caught[0].filename == __file__
    np.testing.assert_array_equal(result, np.array([-1j, -1j]), strict=True)


LINE = np.array([1.0, 2.0, 5.0])


@pytest.mark.parametrize(
    ("image", "kernel", "options"),
    [
        (3.0, 2.0, {}),
        (np.uint8(3), 100, {}),
        ([], [1], {}),
        (LINE, [], {}),
        (LINE, [[1]], {}),
        (LINE, 2, {"axes": ()}),
        (LINE.astype("f2"), [1], {}),
        (LINE.astype(">i2"), [1], {}),
        (np.uint16([257]), np.float32([1]), {}),
        (np.int32([2**31 - 1, 5]), [2], {}),
        (np.uint64([2**63 + 2048]), [1], {}),
        (LINE.astype("f4") * np.float32(1e-30), [1e40], {}),
        (LINE, [0, 0], {}),
        (LINE, [1j], {"output": "float64"}),
        (LINE, [1j], {"output": np.empty(3)}),
        *[
            (LINE, [1], {"output": o})
            for o in (complex, "bool", "f2", ">f4", np.empty(2), np.broadcast_to(1.0, 3))
        ],
        *[(LINE, [1, 1], {"origin": origin}) for origin in (1, -2, -0.5, (0, 0))],
        *[(LINE, [1], {"mode": mode}) for mode in ("symm", ["wrap"], None)],
        *[(LINE, [1], {"axes": axes}) for axes in ((1,), (0, -1), 0.5)],
    ],
)
def test_bad_and_odd_arguments(image, kernel, options):
    compare("convolve", image, kernel, **options)


@pytest.mark.parametrize("dtype", [object, np.longdouble])
def test_types_beyond_the_engine(dtype):
    for args in ((LINE.astype(dtype), LINE), (LINE, LINE.astype(dtype)), (LINE, LINE, np.dtype(dtype))):
        with pytest.raises(NotImplementedError, match="SciPy"):
            ndimage.convolve(*args)
