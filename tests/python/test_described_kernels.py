"""faltung.kernels beside SciPy, through every way to convolve."""

import pickle

import numpy as np
import pytest
from scipy import ndimage

import faltung
from faltung.kernels import box, disk, gaussian, separable

BOUNDARIES = ["constant", "nearest", "reflect", "mirror", "wrap"]


def noise(*shape, dtype=np.float32):
    return np.random.default_rng(7).random(shape).astype(dtype)


def assert_close(result, expected, tolerance=1e-5):
    np.testing.assert_allclose(result, expected, rtol=0, atol=tolerance * np.nanmax(np.abs(expected)))


@pytest.mark.parametrize("order", range(5))
@pytest.mark.parametrize(("sigma", "truncate"), [(0.3, 4), (1.125, 4), (2.5, 2.2), (0.05, 4), (0, 4)])
def test_gaussians_have_scipys_taps(sigma, truncate, order):
    taps = gaussian(sigma, order=order, truncate=truncate).taps(1)
    impulse = np.pad([1.0], len(taps) // 2 + 1)
    expected = ndimage.gaussian_filter(impulse, sigma, order, mode="constant", truncate=truncate)
    assert_close(np.pad(taps, 1), expected, 1e-14)


def test_boxes_and_disks_are_means():
    assert np.array_equal(box((1, 4)), np.full((1, 4), 0.25))
    assert np.array_equal(disk(1.4).taps(2) * 5, [[0, 1, 0], [1, 1, 1], [0, 1, 0]])
    assert np.array_equal(np.asarray(disk(0.3, spacing=(0.3, 0.1))) > 0, np.asarray(disk((1, 3))) > 0)
    assert np.asarray(disk((0, 2))).shape == (1, 5)


def test_built_ins_reflect_unless_told_otherwise():
    x = noise(9, 20)
    for options, of_scipy in [
        ({}, {}),
        ({"boundary": "constant"}, {"mode": "constant"}),
        ({"fill": 0}, {"mode": "constant"}),
        ({"fill": 2}, {"mode": "constant", "cval": 2}),
    ]:
        assert_close(faltung.convolve(x, box(3), **options), ndimage.uniform_filter(x, 3, **of_scipy))
    ones = np.ones((3, 3))
    assert_close(faltung.convolve(x, box(3), mode="full"), faltung.convolve(x, ones / 9, mode="full"))
    assert_close(faltung.convolve(x, separable(ones[:2])), faltung.convolve(x, ones))


@pytest.mark.parametrize("method", ["auto", "direct", "fft", "separable"])
@pytest.mark.parametrize("correlate", [False, True])
@pytest.mark.parametrize("axes", [(0, 1, 2), (2, 0, 1)])
def test_lines_act_as_their_product(method, correlate, axes):
    x, kernel = noise(6, 9, 20).T, separable([[1, -2, 5, 3], [-3], [2, 7]])
    options = {"axes": axes, "correlate": correlate, "normalize": True, "boundary": "mirror", "device": "cpu"}
    plan = faltung.ConvolutionPlan(x, kernel, method=method, **options)
    dense = faltung.ConvolutionPlan(x, np.asarray(kernel), method="direct", **options)
    assert_close(plan(x), dense(x))
    assert_close(plan.adjoint(x), dense.adjoint(x))


def test_axes_with_one_tap_do_not_count_against_the_three():
    x, sigma = noise(3, 4, 5, 6, 7), (1, 0, 0.5, 0, 2)
    expected = ndimage.gaussian_filter(x, sigma)
    assert_close(faltung.convolve(x, gaussian(sigma)), expected)
    assert_close(faltung.ConvolutionPlan(x, gaussian(sigma), memory_limit=1 << 22)(x), expected)


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("memory_limit", [None, 1 << 23])
def test_a_huge_gaussian_is_not_expanded(boundary, memory_limit):
    x = noise(10, 17, 24)
    options = {"boundary": boundary, "fill": 0.25, "memory_limit": memory_limit, "device": "cpu"}

    def blurred(values, outside):
        return ndimage.gaussian_filter(values.astype(float), 100, mode=boundary, cval=outside)

    plan = faltung.ConvolutionPlan(x, gaussian(100), **options)
    assert_close(plan(x), blurred(x, 0.25))
    assert plan.scratch_bytes < 1 << 23
    gaps = x < 0.3
    expected = blurred(np.where(gaps, 0, x), 0.25) / blurred(~gaps, 1)
    x[gaps] = np.nan
    for nan, wanted in [("interpolate", expected), ("preserve", np.where(gaps, np.nan, expected))]:
        assert_close(faltung.ConvolutionPlan(x, gaussian(100), nan=nan, **options)(x), wanted)


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize(
    ("mode", "nan"), [("same", "preserve"), ("full", "interpolate"), ("same", "propagate")]
)
def test_tiles_cut_beside_an_axis_that_stays_whole(boundary, mode, nan):
    x, kernel = noise(12, 6000, 16), separable([1 + noise(n) for n in (40, 4, 3)])
    x[3, 100, 5] = np.nan
    options = {"mode": mode, "boundary": boundary, "fill": 2, "nan": nan, "device": "cpu"}
    plan = faltung.ConvolutionPlan(x, kernel, memory_limit=1 << 23, **options)
    assert not plan.explain().startswith("tiles: 1 of")
    assert_close(plan(x), faltung.convolve(x, kernel, **options))


def test_a_huge_gaussian_has_an_adjoint():
    x, kernel = noise(5, 6, 7, dtype=float), gaussian((100, 90, 110), order=(0, 1, 0))
    plan, y = faltung.ConvolutionPlan(x, kernel, boundary="constant", device="cpu"), x[::-1] ** 2
    assert np.vdot(plan(x), y) == pytest.approx(np.vdot(x, plan.adjoint(y)), rel=1e-10, abs=0)


def test_plans_take_new_kernels_and_pickle():
    x = noise(2, 12, 20)
    plan = faltung.ConvolutionPlan(x, np.ones((9, 9)), boundary="reflect")
    for kernel in (gaussian(1), disk(4), box(9)):
        expected = ndimage.convolve(x, kernel.taps(2)[None])
        fresh = pickle.loads(pickle.dumps(plan))
        for each in (plan, fresh):
            each.set_kernel(kernel)
            assert_close(each(x), expected)
        assert_close(pickle.loads(pickle.dumps(plan))(x), expected)
    with pytest.raises(ValueError, match="make another plan"):
        plan.set_kernel(gaussian(2))


def test_kernels_describe_themselves():
    for kernel in (gaussian((1, 2), order=1, spacing=0.5), box(3), disk(2), separable([[1, 2], [3]])):
        assert eval(repr(kernel)) == kernel == pickle.loads(pickle.dumps(kernel))
    assert repr(gaussian(2)) == "faltung.kernels.gaussian(2.0)"


def test_dask_takes_them():
    dask_array = pytest.importorskip("dask.array")
    x = noise(12, 20, 30)
    result = faltung.dask.convolve(dask_array.from_array(x, chunks=11), gaussian((0, 1, 2), order=(0, 0, 1)))
    assert_close(result.compute(), ndimage.gaussian_filter(x, (0, 1, 2), (0, 0, 1)))


@pytest.mark.parametrize("sigma", [1, 100])
@pytest.mark.parametrize("options", [{}, {"fill": 2.0}])
def test_torch_takes_them(sigma, options):
    torch = pytest.importorskip("torch")
    x, kernel = noise(5, 6, 7, dtype=float), gaussian(sigma, order=(0, 0, 2))
    tensor = torch.tensor(x, requires_grad=True)
    result = faltung.torch.convolve(tensor, kernel, **options)
    assert_close(result.detach().numpy(), faltung.convolve(x, kernel, **options), 1e-9)
    result.sum().backward()
    assert tensor.grad.shape == x.shape


def test_torch_compiles_them():
    torch = pytest.importorskip("torch")
    from faltung.torch import convolve

    def blur(x, kernel):
        return convolve(convolve(x, kernel), mean)

    mean, compiled = box(2), torch.compile(blur, backend="eager", fullgraph=True)
    for width, kernel in [(9, gaussian(1)), (11, gaussian(10)), (12, separable([[1, 2], [3, 5]]))]:
        x = torch.tensor(noise(8, width))
        assert_close(compiled(x, kernel).numpy(), blur(x, kernel).numpy())


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: gaussian(-1), "sigma is -1"),
        (lambda: gaussian((1, np.inf)), "sigma is inf"),
        (lambda: gaussian(1, order=-1), "order is -1"),
        (lambda: gaussian(1, spacing=0), "spacing is 0"),
        (lambda: gaussian((1, 2), order=(0, 1, 2)), "order has 3 values, but sigma has 2"),
        (lambda: gaussian(1e300), "limit"),
        (lambda: box(0), "box is 0"),
        (lambda: disk(np.nan), "radius is nan"),
        (lambda: separable([]), "none was given"),
        (lambda: separable([[1], []]), "line 1 of the kernel is empty"),
        (lambda: separable([[1j]]), "real numbers"),
        (lambda: separable([[np.nan]]), "must be finite"),
        (lambda: np.asarray(box(3)), "any number of axes"),
        (lambda: gaussian(100).taps(3), r"2\^28"),
        (lambda: faltung.convolve(noise(8, 8), gaussian(1e6)), "limit"),
        (lambda: faltung.convolve(noise(8, 8), box((1, 2, 3))), "widths for 3 axes"),
        (lambda: faltung.convolve(noise(8, 8), box((2, 3)), axes=0), "widths for 2 axes"),
        (lambda: faltung.convolve(noise(8, 8, 3), box(3)), "may be colour"),
        (lambda: faltung.convolve(noise(2, 2, 2, 2), box(3)), "along 4 axes"),
        (lambda: faltung.convolve(noise(8, 8, 8), gaussian(100), method="fft"), r"2\^28"),
        (lambda: faltung.convolve(noise(8, 8), gaussian(1, order=1), normalize=True), "sums to zero"),
    ],
)
def test_bad_input_is_named(attempt, words):
    with pytest.raises(ValueError, match=words):
        attempt()
