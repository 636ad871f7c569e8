"""faltung.scipy.signal against SciPy."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.signal

import faltung
from faltung.scipy import signal
from scipy_cases import FLOATS, INTEGERS, assert_matches, both, parameters, spoiled, values
from scipy_strategies import for_all, seeds, shapes, st

modes = st.sampled_from(["full", "same", "valid"])
types = st.sampled_from([*FLOATS, *INTEGERS])


@st.composite
def pairs(draw, ranks, types=types, limit=None):
    rank = draw(st.sampled_from(ranks))
    longest = {1: 20, 2: 7, 3: 5}.get(rank, 3)
    first_type = draw(types)
    second_type = draw(st.just(first_type) | types)
    return tuple(
        values(draw(seeds), draw(shapes(rank, longest)), dtype, limit) for dtype in (first_type, second_type)
    )


def compare(name, in1, in2, *args, precision=None, **kwargs):
    if results := both(getattr(signal, name), getattr(scipy.signal, name), in1, in2, *args, **kwargs):
        assert_matches(*results, in1, in2, kwargs.get("fillvalue", 0), precision)


@pytest.mark.parametrize("name", signal._OWN)
def test_signatures(name):
    assert parameters(getattr(signal, name)) == parameters(getattr(scipy.signal, name))


@for_all(400, st.sampled_from(["convolve", "correlate"]), pairs([1, 2, 3, 4, 5, 0]), modes, st.booleans())
def test_convolve_and_correlate(name, pair, mode, direct):
    def ours(*args):
        return getattr(signal, name)(*args, method="direct" if direct else "auto")

    def theirs(*args):
        return getattr(scipy.signal, name)(*args, method="direct")

    if results := both(ours, theirs, *pair, mode):
        assert_matches(*results, *pair)


@for_all(100, pairs([1, 2, 3], st.sampled_from(["float16", *FLOATS, "int32", "uint8"]), limit=9), modes)
def test_method_fft(pair, mode):
    coarsest = "float32" if any(each.dtype.char in "efF" for each in pair) else None
    is_half = np.result_type(*pair) == np.float16
    compare("convolve", *pair, mode, "fft", precision="float16" if is_half else coarsest)


@for_all(
    400,
    st.sampled_from(["convolve2d", "correlate2d"]),
    pairs([2]),
    modes,
    st.sampled_from(["fill", "wrap", "symm", "pad", "circular", "symmetric"]),
    st.sampled_from([0, 3, -2, 1.5, 2 - 1j, 2**40]),
)
def test_two_axes_with_boundaries(name, pair, mode, boundary, fill):
    compare(name, *pair, mode, boundary, fillvalue=fill)


@for_all(
    400, st.sampled_from(["fftconvolve", "oaconvolve"]), pairs([1, 2, 3, 4, 0], limit=999), modes, st.data()
)
def test_axes_and_broadcasting(name, pair, mode, data):
    in1, in2 = pair
    axes = None
    if in1.ndim and data.draw(st.booleans()):
        axes = data.draw(
            st.lists(st.integers(-in1.ndim, in1.ndim - 1), min_size=1, unique_by=lambda a: a % in1.ndim)
        )
        others = set(range(in1.ndim)) - {axis % in1.ndim for axis in axes}
        shape = [
            data.draw(st.sampled_from([in1.shape[a], 1, n])) if a in others else n
            for a, n in enumerate(in2.shape)
        ]
        in2 = values(0, shape, in2.dtype, 999)
    # SciPy transforms each operand in its own precision.
    coarsest = "float32" if any(each.dtype.char in "fF" for each in pair) else None
    compare(name, in1, in2, mode, axes, precision=coarsest)


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize(
    ("first", "second", "axes"),
    [
        ((3, 400), (3, 300), 1),
        ((400, 1, 2), (301, 3, 1), 0),
        ((2, 30, 40), (2, 20, 21), (1, 2)),
        ((3, 300), (3, 400), 1),
    ],
)
def test_long_kernels_that_differ_along_a_batch(first, second, axes, mode):
    compare("fftconvolve", values(1, first, "complex128"), values(2, second, "float64"), mode, axes)


@pytest.mark.parametrize(("members", "samples", "taps"), [(50, 60, 5), (2, 200_000, 3)])
def test_a_member_of_a_batch_keeps_a_star_a_nan_and_zeros_to_their_windows(members, samples, taps):
    lines = np.full((members, samples), 0.01, np.float32)
    lines[:, 10], lines[:, 20], lines[:, 40:] = 1e7, np.nan, 0
    kernels = np.random.default_rng(1).random((members, taps), np.float32)
    expected = [np.convolve(line, kernel) for line, kernel in zip(lines.astype(float), kernels, strict=True)]
    np.testing.assert_allclose(signal.fftconvolve(lines, kernels, axes=1), expected, rtol=1e-5)


@for_all(
    150,
    st.sampled_from(["convolve2d", "correlate2d"]),
    pairs([2], st.sampled_from(FLOATS[:2])),
    modes,
    seeds,
    st.data(),
)
def test_non_finite_samples_taps_and_fills(name, pair, mode, seed, data):
    in1, in2 = (
        spoiled(seed, pair[0]),
        spoiled(seed + 1, pair[1], data.draw(st.sampled_from([[0], [0, np.inf, np.nan]]))),
    )
    boundary, fill = data.draw(
        st.sampled_from([("fill", 0), ("fill", np.nan), ("fill", -np.inf), ("symm", 0)])
    )
    compare(name, in1, in2, mode, boundary, fillvalue=fill)


@for_all(60, pairs([1], st.just("float64")), st.sampled_from(["full", "valid"]), seeds)
def test_a_nan_in_either_line_spoils_only_what_it_overlaps(pair, mode, seed):
    compare("convolve", spoiled(seed, pair[0]), spoiled(seed + 1, pair[1]), mode, "direct")


@pytest.mark.parametrize(
    ("dtype", "limit"), [("uint8", None), ("int64", 999), ("int64", 2**20), ("uint64", None)]
)
def test_long_integer_sums_are_exact(dtype, limit):
    in1, in2 = values(1, 5000, dtype, limit), values(2, 1500, dtype, limit)
    np.testing.assert_array_equal(signal.convolve(in1, in2), np.convolve(in1, in2), strict=True)


def test_worked_types_and_values():
    image, kernel = np.full((2, 2), 257, np.uint16), np.ones((2, 2), np.float32)
    assert signal.convolve(image, kernel).dtype == np.float32
    assert signal.fftconvolve(image, kernel).dtype == np.float64
    assert signal.convolve(image, np.ones((1, 1), np.uint8)).tolist() == image.tolist()
    assert signal.convolve([2**62 + 1, 1], [1, 4]).tolist() == [2**62 + 1, 5, 4]
    assert signal.convolve(np.array([1, 2], ">i2")[::-1], np.int16([1, 10])).tolist() == [2, 21, 10]


def test_method_fft_warns_of_nan_but_keeps_it_local():
    samples = np.ones(100)
    samples[50] = np.nan
    with pytest.warns(RuntimeWarning, match="Use of fft convolution") as caught:
        result = signal.convolve(samples, np.ones(5), method="fft")
    assert caught[0].filename == __file__
    assert np.isnan(result).sum() == 5


ONES = np.ones((3, 3))


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("convolve", (ONES, [1])),
        ("convolve", ([1.0], [])),
        ("convolve", (np.ones((0, 3)), ONES, "same")),
        ("convolve", (ONES, ONES, "middle")),
        ("correlate", (ONES, ONES, "full", "quick")),
        ("convolve", (ONES.astype("f2"), ONES.astype("f2"), "full", "direct")),
        ("convolve2d", ([1], [1])),
        ("convolve2d", (ONES, ONES, "same", "reflect")),
        ("convolve2d", (ONES, ONES, "same", "fill", [1, 2])),
        ("convolve2d", (ONES, ONES, "same", "fill", [])),
        ("convolve2d", (ONES, ONES, "same", "fill", [[2]])),
        ("convolve2d", (np.ones((0, 3)), ONES)),
        ("convolve2d", (ONES, np.ones((0, 2)), "same")),
        ("correlate2d", (ONES.astype("f2"), ONES.astype("f2"))),
        ("fftconvolve", ([], [1, 2])),
        ("fftconvolve", (ONES, ONES, "middle")),
        *[("oaconvolve", (ONES, ONES, "full", axes)) for axes in ([], 2, [0, -2], 0.5)],
    ],
)
def test_bad_and_odd_arguments(name, args):
    compare(name, *args)


@pytest.mark.parametrize("name", signal._OWN)
@pytest.mark.parametrize("dtype", [object, np.longdouble, np.clongdouble])
def test_types_beyond_the_engine(name, dtype):
    for pair in ((ONES.astype(dtype), ONES), (ONES, ONES.astype(dtype))):
        with pytest.raises(NotImplementedError, match="SciPy"):
            getattr(signal, name)(*pair)


def test_scipy_is_never_imported():
    script = (
        "import sys; sys.modules['scipy'] = None\n"
        "from faltung import fft; from faltung.scipy import ndimage, signal\n"
        "print(signal.convolve([1, 2], [1, 1]), ndimage.correlate([1, 2], [1, 1]), fft.rfft([1, 2]).real)"
    )
    environment = {**os.environ, "PYTHONPATH": str(Path(faltung.__file__).parents[1])}
    assert (
        subprocess.check_output([sys.executable, "-c", script], text=True, env=environment)
        == "[1 3 2] [2 3] [ 3. -1.]\n"
    )
