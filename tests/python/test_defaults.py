"""Requests that are refused as doubtful, wide integer results, and gaps that are put back."""

import numpy as np
import pytest
import scipy.ndimage
from astropy.convolution import RickerWavelet2DKernel

import faltung

RED = np.tile(np.uint8([255, 0, 0]), (32, 32, 1))
MEAN = np.full((3, 3), 1 / 9)


def through_dask(x, k, **options):
    da = pytest.importorskip("dask.array")
    return faltung.dask.convolve(da.from_array(x, 13), k, **options).compute(scheduler="synchronous")


def through_torch(x, k, **options):
    torch = pytest.importorskip("torch")
    return faltung.torch.convolve(torch.from_numpy(x), k, **options).numpy()


def by_plan(x, k, **options):
    return faltung.ConvolutionPlan(x, k, **options)(x)


def in_tiles(x, k, **options):
    return by_plan(x, k, memory_limit=1 << 20, **options)


CALLS = [faltung.convolve, by_plan, in_tiles, through_dask]


@pytest.mark.parametrize("call", [*CALLS, faltung.correlate, through_torch])
def test_an_array_that_may_be_colour_needs_axes(call):
    with pytest.raises(ValueError, match="axes 0,1 to filter each colour, or axes 1,2 if"):
        call(RED, MEAN)
    np.testing.assert_allclose(call(RED, MEAN, axes=(0, 1))[9, 9], [255, 0, 0], rtol=1e-6)
    np.testing.assert_allclose(call(RED, MEAN, axes=(1, 2))[9, 9], [85, 85, 0], rtol=1e-6)


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("shape", [(32, 32, 2), (32, 32, 16), (3, 32, 3), (32, 3)])
def test_no_piece_of_another_array_is_taken_for_colour(call, shape):
    np.testing.assert_allclose(call(np.ones(shape), MEAN, boundary="reflect"), np.ones(shape))


def test_the_scipy_layer_follows_scipy_on_colour():
    image = RED.astype(float)
    expected = scipy.ndimage.convolve(image, MEAN[None])
    np.testing.assert_allclose(faltung.scipy.ndimage.convolve(image, MEAN[None]), expected)


def difference_of_gaussians():
    squares = np.sum(np.square(np.mgrid[-8:9, -8:9]), axis=0)
    narrow, wide = (np.exp(-squares / (2 * sigma**2)).astype(np.float32) for sigma in (1, 2))
    return narrow / narrow.sum() - wide / wide.sum()


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("kernel", [RickerWavelet2DKernel(2).array, difference_of_gaussians()])
@pytest.mark.parametrize("options", [{"normalize": True}, {"nan": "interpolate"}, {"nan": "preserve"}])
def test_a_kernel_that_nearly_sums_to_zero_is_not_divided_by(call, kernel, options):
    image = np.ones((40, 40), np.float32)
    image[5, 5] = np.nan
    with pytest.raises(ValueError, match="under 1%"):
        call(image, kernel, **options)


def test_torch_does_not_normalise_such_a_kernel_either():
    with pytest.raises(ValueError, match="under 1%"):
        through_torch(np.ones((40, 40)), difference_of_gaussians(), normalize=True)


@pytest.mark.parametrize("dtype", ["int32", "uint32", "int64", "uint64"])
def test_wide_integer_results_are_exact(dtype):
    image = np.random.default_rng(1).integers(0, 2**16, (300, 310), np.uint16)
    totals = np.pad(image.astype(np.int64), (51, 50)).cumsum(0).cumsum(1)
    expected = totals[101:, 101:] - totals[:-101, 101:] - totals[101:, :-101] + totals[:-101, :-101]
    result = faltung.convolve(image, np.ones((101, 101)), dtype=dtype)
    np.testing.assert_array_equal(result, expected.astype(dtype), strict=True)


@pytest.mark.parametrize("call", CALLS)
def test_the_fill_of_a_wide_integer_result_is_not_rounded_to_float32(call):
    assert call(np.zeros(20, np.uint8), [1, 1, 1], fill=2**24 + 1, dtype="int32")[0] == 2**24 + 1


def test_the_adjoint_of_a_wide_integer_result_is_float64():
    plan = faltung.ConvolutionPlan(np.zeros(3, np.uint8), [1], dtype="int32")
    y = np.int32([2**24 + 1, 0, -1])
    np.testing.assert_array_equal(plan.adjoint(y), y.astype(np.float64), strict=True)


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("options", [{}, {"origin": (1, -2), "fill": np.nan}, {"axes": (2, 0)}])
def test_preserve_interpolates_and_puts_the_gaps_back(call, options):
    random = np.random.default_rng(2)
    image, kernel = random.random((7, 20, 30)), random.random((3, 4))
    image[random.random(image.shape) < 0.1] = np.nan
    interpolated = faltung.convolve(image, kernel, nan="interpolate", **options)
    expected = np.where(np.isnan(image), np.nan, interpolated)
    np.testing.assert_allclose(call(image, kernel, nan="preserve", **options), expected, rtol=1e-12)


@pytest.mark.parametrize("call", CALLS)
def test_a_preserved_gap_is_zero_in_an_integer_result(call):
    result = call(np.float32([4, 4, np.nan, 4]), [1, 1, 1], nan="preserve", fill=np.nan, dtype="uint8")
    assert result.tolist() == [12, 12, 0, 12]


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("mode", ["full", "valid"])
def test_preserve_needs_mode_same(call, mode):
    with pytest.raises(ValueError, match="needs mode same"):
        call(np.ones(9), [1, 1], nan="preserve", mode=mode)


def test_preserve_on_every_kind_of_array(library):
    image = np.ones((9, 10), np.float32)
    image[4, 5] = np.nan
    result = faltung.convolve(library.put(image), MEAN, nan="preserve", fill=np.nan)
    np.testing.assert_allclose(library.get(result), image, rtol=1e-6)


@pytest.mark.parametrize("method", ["direct", "fft"])
def test_weights_may_sum_past_the_range_of_float32(method):
    image = np.full((60, 60), 1e-10, np.float32)
    image[30, 30] = np.nan
    out = faltung.convolve(image, np.full((41, 41), 1e36), boundary="wrap", nan="interpolate", method=method)
    np.testing.assert_allclose(out, 41 * 41 * 1e26, rtol=1e-6)
