"""The masked samples of NumPy's and astropy's arrays count as NaN."""

import pickle

import numpy as np
import pytest
from astropy import units
from astropy.nddata import CCDData, NDData
from astropy.utils.masked import Masked

import faltung

MEAN = np.full((3, 3), 1 / 9)
OPTIONS = {"nan": "interpolate", "boundary": "reflect"}
MASK = np.zeros((12, 14), bool)
MASK[5, 6] = True

CONTAINERS = {
    "numpy.ma": lambda values, mask: np.ma.array(values, mask=mask),
    "CCDData": lambda values, mask: CCDData(values, mask=mask, unit="adu"),
    "NDData": lambda values, mask: NDData(values, mask=mask),
    "NDData with flags": lambda values, mask: NDData(values, mask=mask * np.uint8(4)),
    "Masked": lambda values, mask: Masked(values, mask=mask),
    "Masked quantity": lambda values, mask: Masked(values * units.adu, mask=mask),
}


@pytest.fixture(params=CONTAINERS)
def masked(request):
    return CONTAINERS[request.param]


def ones_with_a_hot_pixel(dtype="float64", hot=1e6):
    return np.where(MASK, hot, 1).astype(dtype)


def test_a_masked_hot_pixel_is_interpolated_over(masked):
    values = ones_with_a_hot_pixel()
    result = faltung.convolve(masked(values, MASK), MEAN, **OPTIONS)
    assert type(result) is np.ndarray
    np.testing.assert_allclose(result, 1)
    np.testing.assert_array_equal(values, ones_with_a_hot_pixel())


def test_it_propagates_or_is_preserved_as_nan_is(masked):
    image = masked(ones_with_a_hot_pixel(), MASK)
    assert np.isnan(faltung.correlate(image, MEAN)).sum() == 9
    np.testing.assert_array_equal(np.isnan(faltung.convolve(image, MEAN, nan="preserve")), MASK)


def test_nothing_masked_is_the_plain_array(masked):
    values = ones_with_a_hot_pixel()
    expected = faltung.convolve(values, MEAN)
    np.testing.assert_array_equal(faltung.convolve(masked(values, MASK & False), MEAN), expected)


@pytest.mark.parametrize(("mask", "gaps"), [(None, 0), (False, 0), (True, MASK.size)])
def test_nddata_with_no_mask_or_one_value_for_all(mask, gaps):
    assert np.isnan(faltung.convolve(NDData(np.ones(MASK.shape), mask=mask), MEAN)).sum() == gaps


@pytest.mark.parametrize("dtype", ["bool", "uint8", ">i2", "int32", "uint64", "float16", ">f4", "float64"])
def test_the_result_has_the_type_that_the_bare_samples_give(dtype):
    values = ones_with_a_hot_pixel(dtype, hot=0)
    expected = faltung.convolve(np.ones_like(values), MEAN, **OPTIONS)
    result = faltung.convolve(np.ma.array(values, mask=MASK), MEAN, **OPTIONS)
    np.testing.assert_allclose(result, expected, rtol=1e-6, strict=True)


def test_the_masks_of_a_list_s_items_count():
    row = np.ma.array([1, 1e6, 1], mask=[0, 1, 0])
    out = faltung.convolve([row, [1.0, 1, 1]], np.ones(3) / 3, boundary="nearest", nan="interpolate")
    np.testing.assert_allclose(out, np.ones((2, 3)))


def test_both_parts_of_a_masked_complex_sample_are_nan():
    result = faltung.convolve(np.ma.array(np.ones(MASK.shape, np.complex64), mask=MASK), MEAN)
    assert (result.dtype, np.isnan(result.real).sum(), np.isnan(result.imag).sum()) == (np.complex64, 9, 9)


@pytest.mark.parametrize("dtype", ["uint16", "int64", "float32"])
@pytest.mark.parametrize("pattern_is_masked", [False, True])
def test_one_plan_takes_masked_and_plain_images(masked, dtype, pattern_is_masked):
    image, plain = (
        masked(ones_with_a_hot_pixel(dtype, 999), MASK),
        masked(np.ones(MASK.shape, dtype), MASK & False),
    )
    plan = faltung.ConvolutionPlan(image if pattern_is_masked else plain, MEAN, **OPTIONS)
    out = np.zeros(plan.output_shape, plan.output_dtype)
    np.testing.assert_allclose(plan(image, out=out), 1, rtol=1e-6)
    np.testing.assert_allclose(plan(plain), 1, rtol=1e-6)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(plan))(image), 1, rtol=1e-6)


def test_a_plan_refuses_a_masked_image_of_another_shape_or_type():
    plan = faltung.ConvolutionPlan(np.ones(MASK.shape, np.uint16), MEAN)
    for values, mask in ((np.ones(MASK.T.shape, np.uint16), MASK.T), (np.ones(MASK.shape, np.uint8), MASK)):
        with pytest.raises(ValueError, match="the plan expects 12 x 14"):
            plan(np.ma.array(values, mask=mask))


def test_the_adjoint_takes_masked_values_for_nan(masked):
    values = ones_with_a_hot_pixel()
    assert np.isnan(faltung.ConvolutionPlan(values, MEAN).adjoint(masked(values, MASK))).sum() == 9


def test_a_masked_tap_is_refused(masked):
    with pytest.raises(ValueError, match="must be finite"):
        faltung.convolve(np.ones((20, 20)), masked(np.ones(MASK.shape), MASK))


def test_other_operations_refuse_masked_values(masked):
    ones = np.ones(MASK.shape, np.int32)
    for operation in (
        faltung.convert,
        faltung.FftPlan(ones),
        lambda x: faltung.convert([x, x]),
        lambda x: faltung.compare(x, ones),
    ):
        with pytest.raises(TypeError, match="has masked values"):
            operation(masked(ones, MASK))
    with pytest.raises(TypeError, match="has masked values"):
        faltung.convolve_exact(masked(ones, MASK), ones)
    np.testing.assert_array_equal(faltung.convert(masked(ones, MASK & False)), ones)


@pytest.mark.parametrize("dtype", ["uint16", "int32", "float32"])
@pytest.mark.parametrize("nan", ["propagate", "interpolate", "preserve"])
@pytest.mark.parametrize("outside", [{"fill": 3}, {"boundary": "wrap"}])
def test_dask_chunks_may_be_masked(dtype, nan, outside):
    da = pytest.importorskip("dask.array")
    image = np.ma.array(ones_with_a_hot_pixel(dtype, 999), mask=MASK)
    lazy = faltung.dask.convolve(da.from_array(image, 3), MEAN, nan=nan, **outside)
    result = lazy.compute(scheduler="synchronous")
    assert type(result) is type(da.utils.meta_from_array(lazy)) is np.ndarray
    np.testing.assert_allclose(result, faltung.convolve(image, MEAN, nan=nan, **outside), 1e-6, strict=True)


def test_dask_takes_a_masked_array_in_memory(masked):
    pytest.importorskip("dask.array")
    lazy = faltung.dask.convolve(masked(ones_with_a_hot_pixel(), MASK), MEAN, **OPTIONS)
    np.testing.assert_allclose(lazy.compute(scheduler="synchronous"), 1)
