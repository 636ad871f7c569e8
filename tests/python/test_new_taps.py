"""Plans belong to shapes, and take any taps: from the host or the device, one kernel or a stack."""

import copy
import os
import pickle
import resource
from pathlib import Path

import numpy as np
import pytest

import faltung
import libraries
from faltung import _cache
from faltung._convolve import adjoint_once, checked_options
from oracle import assert_close, convolved, random

IMAGE = random((20, 24))
FIRST, SECOND = random((3, 3), seed=1), random((3, 3), seed=2)
BANK = random((2, 3, 3), seed=3)


@pytest.fixture
def no_reading_back(library, monkeypatch):
    if library.name not in ("pyopencl", "cupy", "torch-cuda", "jax-cuda"):
        pytest.skip("the taps lie on the host")
    kind = faltung._arrays.kind_of(library.put(FIRST))
    monkeypatch.setattr(type(kind), "to_host", lambda *_: pytest.fail("the taps were read back"))


def test_one_plan_serves_taps_from_anywhere(library):
    faltung.clear_cache()
    x = library.put(IMAGE)
    for taps, put in [(FIRST, np.array), (SECOND, library.put), (FIRST, np.array), (FIRST, library.put)] * 2:
        assert_close(library.get(faltung.convolve(x, put(taps))), convolved(IMAGE, taps))
    assert len(_cache.plans) == 1


def test_a_kernel_that_is_changed_in_place_is_seen():
    taps = FIRST.copy()
    faltung.convolve(IMAGE, taps)
    taps[...] = SECOND
    assert_close(faltung.convolve(IMAGE, taps), convolved(IMAGE, SECOND))
    assert_close(faltung.convolve(IMAGE, taps.view(np.int32)), convolved(IMAGE, SECOND.view(np.int32)))


@pytest.mark.usefixtures("no_reading_back")
def test_taps_on_the_device_stay_there(library):
    x, half = library.put(IMAGE), SECOND.astype(np.float16)
    assert_close(library.get(faltung.convolve(x, library.put(half))), convolved(IMAGE, half))
    plan = faltung.ConvolutionPlan(x, library.put(FIRST))
    assert_close(library.get(plan(x)), convolved(IMAGE, FIRST))
    plan.set_kernel(library.put(np.nan * FIRST))
    assert np.isnan(library.get(plan(x))).all()


@pytest.mark.parametrize("name", ["torch-cpu", "torch-cuda"])
@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "float64", "int8", "bool"])
def test_tensors_of_taps_in_any_type_serve_repeated_calls(name, dtype):
    library = libraries.load(name)
    torch = pytest.importorskip("torch")
    x = library.put(IMAGE)
    for values in (FIRST, SECOND, FIRST):
        taps = library.put(9 * values).to(getattr(torch, dtype))
        assert_close(library.get(faltung.convolve(x, taps)), convolved(IMAGE, library.get(taps.double())))


def test_taps_elsewhere_come_by_way_of_the_host():
    library = libraries.load("pyopencl")
    other = libraries.load.__wrapped__("pyopencl")
    assert_close(faltung.convolve(IMAGE, library.put(FIRST)), convolved(IMAGE, FIRST))
    assert_close(faltung.convolve(library.put(IMAGE), other.put(SECOND)).get(), convolved(IMAGE, SECOND))


def test_an_empty_image_takes_new_taps(library):
    x = library.put(IMAGE[:0])
    plan = faltung.ConvolutionPlan(x, library.put(FIRST))
    for taps in (SECOND, library.put(FIRST), FIRST):
        plan.set_kernel(taps)
        assert plan(x).shape == faltung.convolve(x, taps).shape == (0, 24)


@pytest.mark.parametrize("on_device", [False, True])
def test_a_plan_and_its_pickle_follow_new_taps(library, on_device):
    x, put = library.put(IMAGE), library.put if on_device else np.array
    plan = faltung.ConvolutionPlan(x, put(FIRST))
    early, given = copy.copy(plan), put(SECOND)
    plan.adjoint(x)
    plan.set_kernel(given)
    if not library.name.startswith("jax"):
        given *= 0
    for each in (plan, pickle.loads(pickle.dumps(plan))):
        assert_close(library.get(each(x)), convolved(IMAGE, SECOND))
        assert_close(library.get(each.adjoint(x)), convolved(IMAGE, SECOND, correlate=True))
    late = copy.copy(early)
    late.set_kernel(put(SECOND))
    assert_close(library.get(late(x)), convolved(IMAGE, SECOND))
    assert_close(library.get(early(x)), convolved(IMAGE, FIRST))


@pytest.mark.parametrize(
    ("taps", "words"),
    [(np.ones((3, 4)), "make another plan"), (1j * FIRST, "real one"), (np.inf * FIRST, "must be finite")],
)
def test_refused_taps_leave_the_old_ones(library, taps, words):
    x = library.put(IMAGE)
    plan = faltung.ConvolutionPlan(x, FIRST)
    for each in (plan, copy.copy(plan)):
        with pytest.raises(ValueError, match=words):
            each.set_kernel(taps)
        for runs in (each, copy.copy(each)):
            assert_close(library.get(runs(x)), convolved(IMAGE, FIRST))


def test_a_complex_plan_stays_complex():
    plan = faltung.ConvolutionPlan(IMAGE, 1j * FIRST)
    plan.set_kernel(SECOND)
    again = copy.copy(plan)
    assert again.output_dtype == np.complex64
    assert_close(again(IMAGE), convolved(IMAGE, SECOND))


def test_masked_integers_follow_new_taps():
    x = np.ma.masked_greater(random((20, 24), "uint8"), 90)
    plan = faltung.ConvolutionPlan(x, abs(FIRST), nan="interpolate")
    for taps in (abs(FIRST), abs(SECOND), abs(FIRST)):
        plan.set_kernel(taps)
        assert_close(plan(x), faltung.convolve(x, taps, nan="interpolate"))


def test_the_method_follows_the_taps():
    # One thread takes so small an image, so the choice does not depend on the number of cores.
    x, line = np.empty((200, 200), np.float32), np.hanning(9)[1:-1]
    plan = faltung.ConvolutionPlan(x, np.outer(line, line), device="cpu")
    for taps in (random((7, 7)), np.outer(line, line)):
        plan.set_kernel(taps)
        assert str(plan) == str(faltung.ConvolutionPlan(x, taps, device="cpu"))
    assert plan.method == "separable"


@pytest.mark.parametrize("name", ["numpy", "pyopencl", "cupy"])
def test_ten_thousand_kernels_neither_compile_nor_grow(name):
    library = libraries.load(name)
    x, out, kernels = library.put(IMAGE), library.put(IMAGE), random((10_000, 3, 3))
    on_device = library.put(kernels[:16])

    def run(count):
        for index in range(count):
            faltung.convolve(x, kernels[index] if index % 4 else on_device[index // 4 % 16], out=out)
            if index % 100 == 99:
                assert_close(library.get(out), convolved(IMAGE, kernels[index]))
        compiled = sum(1 for _ in Path(os.environ["FALTUNG_CACHE_DIR"]).glob("programs/*"))
        resident = int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()
        return (compiled, len(_cache.plans), _cache.plans.host_bytes, _cache.plans.device_bytes), resident

    faltung.clear_cache()
    (state, resident), (later_state, later_resident) = run(500), run(10_000)
    assert later_state == state
    assert later_resident - resident < 2 << 20


@pytest.mark.parametrize("on_device", [False, True])
def test_a_bank_adds_an_axis_that_the_adjoint_sums(library, on_device):
    x, bank = library.put(IMAGE), library.put(BANK) if on_device else BANK
    exact = np.array([convolved(IMAGE, taps) for taps in BANK])
    y = faltung.convolve(x, bank, axes=(0, 1))
    assert_close(library.get(y), exact)
    spread = sum(convolved(plane, taps, correlate=True) for plane, taps in zip(exact, BANK, strict=True))
    plan = faltung.ConvolutionPlan(x, bank, axes=(0, 1))
    assert_close(library.get(plan.adjoint(y)), spread)
    given = faltung.convolve.__kwdefaults__ | {"axes": (0, 1), "correlate": False}
    options = checked_options(given, expected_runs=1)
    assert_close(library.get(adjoint_once(y, IMAGE.shape, "float32", bank, options)), spread)


@pytest.mark.usefixtures("no_reading_back")
def test_scipys_batch_of_kernels_is_one_stack(library):
    faltung.clear_cache()
    x, taps = library.put(IMAGE[..., None]), library.put(BANK.transpose(1, 2, 0))
    found = faltung.scipy.signal.fftconvolve(x, taps, axes=(0, 1))
    assert_close(library.get(found), np.stack([convolved(IMAGE, k, "full") for k in BANK], axis=-1))
    assert len(_cache.plans) == 1


def test_added_axes_are_the_slowest_in_memory():
    x = np.asfortranarray(IMAGE)
    plan = faltung.ConvolutionPlan(x, BANK, axes=(0, 1))
    for y in (plan(x), faltung.convolve(x, -BANK, axes=(0, 1)), faltung.convolve(x, BANK, axes=(0, 1))):
        assert y.transpose(0, 2, 1).flags.c_contiguous
        assert plan.adjoint(y).flags.f_contiguous
    assert plan.adjoint(np.ascontiguousarray(y.T).T).flags.f_contiguous
    assert plan.adjoint(np.ascontiguousarray(y.transpose(1, 2, 0)).transpose(2, 0, 1)).flags.c_contiguous


def test_a_kernel_for_each_colour_of_a_masked_image_into_out():
    x, stack = np.ma.masked_greater(random((20, 24, 2)), 0.9), abs(BANK)
    out = np.empty((2, 20, 24)).transpose(1, 2, 0)
    assert faltung.convolve(x, stack, axes=(0, 1), nan="preserve", normalize=True, out=out) is out
    for colour, taps in enumerate(stack):
        alone = faltung.convolve(x[..., colour], taps, nan="preserve", normalize=True, dtype=float)
        np.testing.assert_allclose(out[..., colour], alone, rtol=0, atol=1e-14)
