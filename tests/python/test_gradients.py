from functools import partial

import numpy as np
import pytest

import faltung
import faltung.fft
import libraries
from faltung.scipy import ndimage, signal
from oracle import BOUNDARIES, MODES, assert_close, convolved, random

torch = pytest.importorskip("torch")
forward_mode = torch.autograd.forward_ad


@pytest.fixture(params=["torch-cpu", "torch-cuda"])
def leaf(request):
    put = libraries.load(request.param).put
    return lambda shape, dtype="float64": put(random(shape, dtype, seed=sum(shape))).requires_grad_()


def check(function, *inputs):
    assert torch.autograd.gradcheck(function, inputs, check_forward_ad=True)
    assert torch.autograd.gradgradcheck(function, inputs, fast_mode=True, check_fwd_over_rev=True)


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("mode", MODES)
def test_every_mode_and_boundary(leaf, mode, boundary):
    options = {"mode": mode, "boundary": boundary, "fill": 0.5, "origin": (-1, 1) if mode == "same" else 0}
    x, k = leaf((4, 5)), leaf((2, 3))
    found = faltung.torch.convolve(x, k, **options)
    assert_close(found.numpy(force=True), convolved(x.numpy(force=True), k.numpy(force=True), **options))
    check(partial(faltung.torch.convolve, **options), x, k)
    check(partial(faltung.torch.correlate, **options), x, k)


@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_a_kernel_that_reaches_around_the_image(leaf, boundary):
    check(partial(faltung.torch.convolve, boundary=boundary), leaf((1, 2)), leaf((3, 8)))


def test_axes_batches_and_normalize(leaf):
    options = {"axes": (2, 0), "boundary": "mirror", "normalize": True}
    check(partial(faltung.torch.convolve, **options), leaf((4, 2, 3)), leaf((2, 3)))
    check(faltung.torch.convolve, leaf((2, 3, 3)), leaf((2, 2, 2)))


@pytest.mark.parametrize("name", ["convolve", "correlate"])
@pytest.mark.parametrize("types", [("complex128",) * 2, ("float64", "complex128"), ("complex128", "float64")])
def test_complex_operands(leaf, name, types):
    check(partial(getattr(faltung.torch, name), fill=1.0), leaf((4, 5), types[0]), leaf((2, 3), types[1]))


def test_gradients_have_the_type_and_device_of_their_tensors(leaf):
    x, k = leaf((20, 24), "float16"), torch.ones(3, 3, dtype=torch.float64, requires_grad=True)
    faltung.torch.convolve(x, k, boundary="wrap").sum().backward()
    assert torch.equal(x.grad, torch.full_like(x, 9))
    assert torch.allclose(k.grad, x.double().sum().cpu().expand(3, 3))


def test_a_transposed_image_and_a_result_changed_in_place(leaf):
    check(lambda x, k: faltung.torch.convolve(x.T, k, boundary="reflect").mul_(2), leaf((4, 5)), leaf((2, 3)))


def test_one_operand_may_be_constant(leaf):
    x, k = leaf((4, 5)), leaf((2, 3))
    check(lambda image: faltung.torch.convolve(image, [[1, 2, 3], [4, 5, 6]], normalize=True), x)
    check(partial(faltung.torch.convolve, (100 * x).to(torch.int32)), k)


def test_gradients_that_are_not_finite_or_empty_pass_through(leaf):
    x, k = leaf((4, 5)), leaf((2, 3))
    (np.inf * faltung.torch.convolve(x, k)).sum().backward()
    assert not x.grad.isfinite().any()
    assert not k.grad.isfinite().any()
    x, k = leaf((0, 5)), leaf((2, 3))
    faltung.torch.convolve(x, k, mode="full").sum().backward()
    assert x.grad.shape == x.shape
    assert not k.grad.any()


def test_what_is_refused():
    with pytest.raises(TypeError, match=r"expected a torch\.Tensor"):
        faltung.torch.convolve(np.ones(3), [1])
    with pytest.raises(ValueError, match="sums to zero"):
        faltung.torch.convolve(torch.ones(3), [1, -1], normalize=True)


def test_no_gradient_is_dropped_in_silence():
    x = torch.ones(3, requires_grad=True)
    with pytest.raises(ValueError, match="fill requires a gradient"):
        faltung.torch.convolve(x, [1, 1], fill=x.mean())
    with pytest.raises(RuntimeError, match="requires grad"):
        faltung.torch.convolve(x, [x[0], x[1]])
    with torch.no_grad():
        assert faltung.torch.convolve(x, [x[0], x[1]], fill=x.mean()).tolist() == [2, 2, 2]


def test_a_tangent_is_not_spoiled_by_a_gap_in_the_image():
    with forward_mode.dual_level():
        x = forward_mode.make_dual(torch.tensor([1, np.nan, 1]), torch.tensor([1.0, 2, 3]))
        result = faltung.torch.convolve(x, [1, 10], mode="full", fill=5)
        assert forward_mode.unpack_dual(result).tangent.tolist() == [1, 12, 23, 30]


ONES = np.ones((4, 4), np.float32)
CANNOT_CARRY = {
    "image": lambda x: faltung.convolve(x, ONES),
    "kernel": lambda x: faltung.correlate(ONES, x),
    "list of taps": lambda x: faltung.torch.convolve(torch.ones(3), [x[0, 0], x[0, 1]]),
    "fill": lambda x: faltung.torch.convolve(torch.ones(3), [1, 1], fill=x.mean()),
    "out": lambda x: faltung.convolve(torch.ones(4, 4), ONES, out=x),
    "plan": lambda x: faltung.ConvolutionPlan(ONES, ONES)(x),
    "plan's kernel": lambda x: faltung.ConvolutionPlan(ONES, x),
    "adjoint": lambda x: faltung.ConvolutionPlan(ONES, ONES).adjoint(x),
    "convert": faltung.convert,
    "scale": lambda x: faltung.convert(ONES, scale=x.mean()),
    "FftPlan": lambda x: faltung.FftPlan(ONES)(x),
    **{name: getattr(faltung.fft, name) for name in ("fft", "irfft2", "hfftn", "ihfft")},
    "list of samples": lambda x: faltung.fft.fft(list(x)),
    **{f"signal.{name} in1": partial(getattr(signal, name), in2=ONES) for name in signal._OWN},
    **{f"signal.{name} in2": partial(getattr(signal, name), ONES) for name in signal._OWN},
    "fillvalue": lambda x: signal.convolve2d(ONES, ONES, fillvalue=x.mean()),
    "ndimage input": lambda x: ndimage.convolve(x, ONES),
    "ndimage weights": lambda x: ndimage.correlate(ONES, x),
    "cval": lambda x: ndimage.convolve(ONES, ONES, mode="constant", cval=x.mean()),
}


@pytest.mark.parametrize("name", CANNOT_CARRY)
def test_no_tangent_is_dropped_in_silence(name):
    with forward_mode.dual_level():
        x = forward_mode.make_dual(torch.ones(4, 4), torch.ones(4, 4))
        with pytest.raises(ValueError, match="has a forward-mode tangent"):
            CANNOT_CARRY[name](x)
        CANNOT_CARRY[name](x.detach())


def test_dask_refuses_a_tensor_with_or_without_a_tangent():
    lazy = pytest.importorskip("faltung.dask")
    x = torch.ones(4, 4)
    with forward_mode.dual_level(), pytest.raises(ValueError, match="has a forward-mode tangent"):
        lazy.convolve(forward_mode.make_dual(x, x), ONES)
    with pytest.raises(TypeError, match="the image is a Tensor, which Dask cannot hold"):
        lazy.convolve(x, ONES)
    with pytest.raises(TypeError, match="the prediction is a Tensor, which Dask cannot hold"):
        lazy.compare(x > 0, x > 0)


def test_the_tangents_of_torch_func_are_refused_too():
    with pytest.raises(ValueError, match="has a forward-mode tangent"):
        torch.func.jvp(CANNOT_CARRY["image"], (torch.ones(4, 4),), (torch.ones(4, 4),))


def test_shifts_carry_a_tangent_and_scores_need_none():
    with forward_mode.dual_level():
        x = forward_mode.make_dual(torch.ones(4), torch.arange(4.0))
        assert forward_mode.unpack_dual(faltung.fft.fftshift(x)).tangent.tolist() == [2, 3, 0, 1]
        assert faltung.compare(x, x, threshold=0.5)[1].dice == 1
