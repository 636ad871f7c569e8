import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import faltung
from oracle import BOUNDARIES, assert_close, convolved, random

IMAGE = random((40, 50))
KERNEL = random((5, 4), seed=1)


def test_a_plan_describes_itself_and_owns_its_taps():
    kernel = KERNEL.copy()
    plan = faltung.ConvolutionPlan(IMAGE, kernel, mode="valid", method="fft", device="cpu", effort="measure")
    kernel[...] = 0
    assert (plan.output_shape, plan.output_dtype) == ((36, 47), np.float32)
    assert (plan.method, plan.device) == ("fft", "cpu")
    assert plan.scratch_bytes > 0
    assert str(plan).startswith("fft")
    assert str(plan) in plan.explain()
    assert "(40, 50) float32" in repr(plan)
    for each in (plan, copy.deepcopy(plan)):
        assert_close(each(np.asfortranarray(IMAGE)), convolved(IMAGE, KERNEL, mode="valid"))


@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_the_adjoint_satisfies_its_identity(boundary):
    x = random((9, 8), "complex128")
    plan = faltung.ConvolutionPlan(
        x, random((3, 4), "complex128"), mode="full", boundary=boundary, correlate=True
    )
    y = random(plan.output_shape, "complex128", seed=2)
    assert np.vdot(y, plan(x)) == pytest.approx(np.vdot(plan.adjoint(y), x), rel=1e-12)


@pytest.mark.parametrize(
    ("image", "dtype", "sums"),
    [
        ("uint8", None, "float32"),
        ("uint8", "int16", "float32"),
        ("uint8", "int32", "float64"),
        ("int32", "float32", "float64"),
        ("float32", "float64", "float64"),
        ("float64", "complex64", "complex128"),
        ("complex64", None, "complex64"),
    ],
)
def test_the_adjoint_has_the_type_of_the_sums(image, dtype, sums):
    plan = faltung.ConvolutionPlan(np.zeros(3, image), [1, 2], dtype=dtype)
    out = np.empty(3, sums)
    assert plan.adjoint(np.ones(3, plan.output_dtype), out=out) is out
    assert out.tolist() == [2, 3, 3]


def test_a_memory_limit_gives_the_same_result():
    x = random((500, 600))
    plan = faltung.ConvolutionPlan(x, KERNEL, memory_limit=1 << 20)
    assert plan.scratch_bytes <= 1 << 20
    assert_close(plan(x), convolved(x, KERNEL))


def test_threads_share_a_plan_and_the_cache(library):
    images = [random((70, 80), seed=seed) for seed in range(4)]
    kernel = random((3, 3))
    method = "fft" if library.name in ("numpy", "cupy", "torch-cuda") else "direct"
    plan = faltung.ConvolutionPlan(library.put(images[0]), kernel, method=method)

    def work(image):
        x, exact = library.put(image), convolved(image, kernel)
        for _ in range(20):
            assert_close(library.get(plan(x)), exact)
            assert_close(library.get(faltung.convolve(x, kernel, method=method)), exact)

    with ThreadPoolExecutor(len(images)) as pool:
        list(pool.map(work, images))


def test_fft_options_have_numpys_meaning():
    x = random((6, 10, 9), "float64")
    forward = faltung.FftPlan(x, real=True, axes=(2, 0), shape=(12, 5), norm="ortho")
    spectrum = forward(x)
    assert_close(spectrum, np.fft.rfftn(x, (12, 5), (2, 0), "ortho"))
    inverse = faltung.FftPlan(spectrum, real=True, inverse=True, axes=(2, 0), norm="forward")
    assert_close(
        pickle.loads(pickle.dumps(inverse))(spectrum), np.fft.irfftn(spectrum, None, (2, 0), "forward")
    )


def test_an_fft_runs_in_place():
    x = random((8, 12), "complex128")
    exact = np.fft.fftn(x)
    faltung.FftPlan(x)(x, out=x)
    assert_close(x, exact)
