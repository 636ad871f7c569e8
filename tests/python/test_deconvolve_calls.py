"""faltung.deconvolve and its plan, as Python sees them."""

import pickle
import warnings

import numpy as np
import pytest

import faltung
from deconvolution_oracle import bell, distance, observed
from faltung import _cache

PSF = bell((5, 7))
IMAGE = observed((40, 44), PSF)


def restored(image=IMAGE, psf=PSF, **options):
    return faltung.deconvolve(image, psf, **{"iterations": 4, "device": "cpu"} | options)


def test_each_kind_of_array_comes_back_as_it_was_given(library):
    x = library.put(IMAGE)
    result = faltung.deconvolve(x, library.put(PSF.astype(np.float32)), iterations=4)
    assert (type(result), library.place(result)) == (type(x), library.place(x))
    assert distance(library.get(result), restored()) < 1e-4
    library.require_out()
    out = library.put(np.zeros(IMAGE.shape, np.float32))
    assert faltung.DeconvolutionPlan(x, PSF, iterations=4)(x, out=out) is out
    assert distance(library.get(out), restored()) < 1e-4


@pytest.mark.parametrize("dtype", ["uint16", "int32", "float32", "float64"])
def test_masked_samples_are_missing_and_leave_the_type_alone(dtype):
    mask = np.random.default_rng(0).random(IMAGE.shape) < 0.1
    masked = np.ma.array(np.where(mask, 60000, IMAGE).astype(dtype), mask=mask)
    plan = faltung.DeconvolutionPlan(masked, PSF, iterations=4, device="cpu")
    for result in (restored(masked), plan(masked)):
        assert (type(result), result.dtype) == (np.ndarray, restored(masked.data).dtype)
        assert distance(result, restored(np.where(mask, np.nan, IMAGE))) < 1e-5
    with pytest.raises(ValueError, match="39"):
        plan(masked[1:])


def test_out_gives_the_type_and_may_have_any_strides():
    out = np.zeros((88, 40))[::-2].T
    assert restored(IMAGE.tolist(), out=out) is out
    assert distance(out, restored(dtype="float64")) < 1e-12
    assert restored(np.asfortranarray(IMAGE)).flags.f_contiguous


def test_a_described_kernel_is_its_taps():
    kernel = faltung.kernels.gaussian(1)
    assert np.array_equal(restored(psf=kernel), restored(psf=kernel.taps(2)))
    assert np.array_equal(restored(psf=kernel, axes=0), restored(psf=kernel.taps(1), axes=0))


def test_each_psf_of_a_stack_has_its_iterations_and_its_report():
    psfs = np.stack([PSF, PSF**2])
    for image in (IMAGE, np.stack([IMAGE, IMAGE])):
        result, reports = restored(image, psfs, axes=(-2, -1), iterations=[2, 5], return_reports=True)
        assert [report.iterations for report in reports] == [2, 5]
        assert distance(result, np.stack([restored(iterations=2), restored(psf=PSF**2, iterations=5)])) < 1e-5


def test_the_number_that_was_found_gives_the_same_result():
    result, (report,) = restored(iterations=None, return_reports=True)
    assert 1 <= report.iterations < len(report.curve)
    assert not report.reached_cap
    assert distance(result, restored(iterations=report.iterations)) < 1e-6


def test_the_report_says_that_the_psf_was_resampled():
    _, (report,) = restored(psf=bell((9, 13)), spacing=0.2, psf_spacing=(0.1, 0.1), return_reports=True)
    assert any("resampled" in note.lower() for note in report.psf_notes)


def test_reaching_the_cap_gives_a_warning_at_the_callers_line():
    psf = faltung.kernels.gaussian(2)
    stars = 1e6 * (np.random.default_rng(0).random((96, 96)) < 0.01)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        blurred = faltung.convolve(stars, psf)
        _, (report,) = restored(blurred, psf, iterations=None, return_reports=True)
    assert report.reached_cap
    assert [(each.category, each.filename) for each in caught] == [(RuntimeWarning, __file__)]
    assert f"cap of {report.iterations} iterations" in str(caught[0].message)


def test_psfs_of_one_shape_share_a_plan():
    faltung.clear_cache()
    psfs = [PSF, PSF**2, PSF**2, PSF]
    results = [restored(psf=psf) for psf in psfs]
    assert len(_cache.plans) == 1
    assert 0 < _cache.plans.host_bytes <= _cache.MOST_HOST_BYTES
    for psf, result in zip(psfs, results, strict=True):
        assert (
            distance(result, faltung.DeconvolutionPlan(IMAGE, psf, iterations=4, device="cpu")(IMAGE)) < 1e-6
        )


def test_a_plan_copies_its_psf_and_can_be_pickled():
    psf = PSF.copy()
    plan = faltung.DeconvolutionPlan(IMAGE, psf, iterations=4, device="cpu")
    psf[0, 0] = 9
    assert (plan.output_shape, plan.output_dtype, plan.device) == (IMAGE.shape, np.float32, "cpu")
    assert plan.reports[0].iterations == 0
    assert np.array_equal(pickle.loads(pickle.dumps(plan))(IMAGE), plan(IMAGE))
    assert plan.reports[0].iterations == 4


def test_progress_rises_and_goes_only_to_its_own_call():
    shares = []
    restored(on_progress=shares.append)
    seen = shares.copy()
    restored()
    assert shares == seen == sorted(seen)
    assert 0 <= seen[0] <= seen[-1] == 1


def test_what_on_progress_raises_ends_the_run_and_the_plan_stays_usable():
    plan = faltung.DeconvolutionPlan(IMAGE, PSF, iterations=4, device="cpu")

    def refuse(_):
        faltung.convolve([1], [1])
        raise KeyError("enough")

    with pytest.raises(KeyError, match="enough"):
        restored(iterations=10**9, on_progress=refuse)
    with pytest.raises(KeyError, match="enough"):
        plan(IMAGE, on_progress=refuse)
    with pytest.raises(RuntimeError, match="callback"):
        plan(IMAGE, on_progress=lambda _: plan(IMAGE))
    assert np.array_equal(plan(IMAGE), restored())


def test_an_empty_image_gives_an_empty_result():
    assert restored(np.zeros((0, 9, 9))).shape == (0, 9, 9)


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"psf": np.zeros((0, 3))}, ValueError, "PSF.*(empty|no )"),
        ({"psf": 0 * PSF}, ValueError, "PSF.*zero"),
        ({"psf": -PSF}, ValueError, "PSF.*negative"),
        ({"psf": np.ones((3, 3, 3))}, ValueError, "PSF.*axes"),
        ({"psf": 1j * PSF}, ValueError, "PSF.*(complex|real)"),
        ({"psf": "psf.tif"}, TypeError, "the PSF is of type str"),
        (
            {"psf": faltung.kernels.box(3), "image": np.ones((5,) * 4)},
            ValueError,
            "4 axes; name one to three",
        ),
        ({"image": 1j * IMAGE}, ValueError, "complex"),
        ({"iterations": 0}, ValueError, "iterations"),
        ({"iterations": 2.5}, TypeError, "iterations"),
        ({"iterations": [2, 3]}, ValueError, "iterations"),
        ({"background": np.nan}, ValueError, "background"),
        ({"tv": -1}, ValueError, "tv|total variation"),
        ({"spacing": (1, 2, 3)}, ValueError, "spacing"),
        ({"psf_spacing": 0}, ValueError, "spacing"),
        ({"dtype": "uint8"}, ValueError, "uint8"),
        ({"out": np.zeros(3, np.float32)}, ValueError, "out is"),
        ({"memory_limit": 100}, ValueError, "memory"),
        ({"on_progress": True}, TypeError, "on_progress"),
    ],
)
def test_bad_input_gets_one_line_with_its_cause(arguments, error, cause):
    with pytest.raises(error, match=cause) as caught:
        restored(**arguments)
    assert "\n" not in str(caught.value)
