"""Every library's arrays go in, and the same kind comes out. The cases share few programs."""

import pickle

import numpy as np
import pytest

import faltung
import libraries
from faltung._arrays import host_values, kind_of, operand
from oracle import assert_close, convolved, random

IMAGE = random((20, 24))
KERNEL = random((3, 3), seed=1)


def assert_beside(library, result, x):
    assert type(result) is type(x)
    assert library.place(result) == library.place(x)


def test_the_result_lies_beside_the_image(library):
    x = library.put(IMAGE)
    for kernel in (KERNEL, KERNEL.tolist(), library.put(KERNEL)):
        result = faltung.convolve(x, kernel, boundary="reflect")
        assert_beside(library, result, x)
        assert_close(library.get(result), convolved(IMAGE, KERNEL, boundary="reflect"))
    assert np.array_equal(library.get(x), IMAGE)


def test_a_kernel_of_any_kind_serves_a_host_image(library):
    wide = np.repeat(KERNEL, 2, axis=1)
    assert_close(faltung.convolve(IMAGE, library.put(wide)[:, ::2]), convolved(IMAGE, KERNEL))


def test_strided_images(library):
    x = library.put(IMAGE)
    assert_close(library.get(faltung.convolve(x[1::2, 3:], KERNEL)), convolved(IMAGE[1::2, 3:], KERNEL))
    assert_close(library.get(faltung.convolve(x.T, KERNEL)), convolved(IMAGE.T, KERNEL))
    if not library.name.startswith("torch"):  # It has no negative strides.
        assert_close(
            library.get(faltung.convolve(x[::-1, ::-1], KERNEL)), convolved(IMAGE[::-1, ::-1], KERNEL)
        )


def test_a_result_keeps_the_order_of_axes_in_memory(library):
    library.require_out()
    values = random((20, 24, 2))
    x = library.put(values)
    x = x.permute(2, 0, 1) if library.name.startswith("torch") else x.transpose((2, 0, 1))
    plan = faltung.ConvolutionPlan(x, KERNEL)
    for result, correlate in ((faltung.convolve(x, KERNEL), False), (plan.adjoint(x), True)):
        assert operand(result, "result").view.strides == (4, 192, 8)
        assert_close(
            host_values(result, "result"), convolved(values.transpose(2, 0, 1), KERNEL, correlate=correlate)
        )


def test_out_is_written_in_place_and_nothing_around_it(library):
    library.require_out()
    frame = library.put(np.full((22, 50), 7, np.float32))
    out = frame[1:-1, 1:-1:2]
    assert faltung.convolve(library.put(IMAGE), KERNEL, out=out) is out
    written = library.get(frame).copy()
    assert_close(written[1:-1, 1:-1:2], convolved(IMAGE, KERNEL))
    written[1:-1, 1:-1:2] = 7
    assert (written == 7).all()


def test_an_empty_image_gives_an_empty_result(library):
    x = library.put(np.empty((0, 5), np.float32))
    for result in (faltung.convolve(x, KERNEL), faltung.convert(x), faltung.ConvolutionPlan(x, KERNEL)(x)):
        assert type(result) is type(x)
        assert tuple(result.shape) == (0, 5)


def test_conversion(library):
    values = random((5, 7), "int16")
    x = library.put(values)
    result = faltung.convert(x, "float32", scale=0.5, offset=1, transpose=(1, 0))
    assert_beside(library, result, x)
    assert library.get(result).dtype == np.float32
    assert np.array_equal(library.get(result), values.T * 0.5 + 1)


def test_fft_plan(library):
    values = random((3, 16), "complex64")
    x = library.put(values)
    result = faltung.FftPlan(x, axes=-1)(x)
    assert_beside(library, result, x)
    assert_close(library.get(result), np.fft.fft(values.astype(complex)))


@pytest.mark.parametrize("first", ["run", "adjoint", "describe"])
def test_a_pickled_plan_is_rebuilt(library, first):
    x = library.put(IMAGE)
    original = faltung.ConvolutionPlan(x, library.put(KERNEL), boundary="wrap")
    plan = pickle.loads(pickle.dumps(original))
    steps = {
        "run": lambda: assert_close(library.get(plan(x)), convolved(IMAGE, KERNEL, boundary="wrap")),
        "adjoint": lambda: assert_close(
            library.get(plan.adjoint(x)), convolved(IMAGE, KERNEL, boundary="wrap", correlate=True)
        ),
        "describe": lambda: np.testing.assert_equal(
            (plan.method, plan.output_shape), (original.method, IMAGE.shape)
        ),
    }
    for step in (steps.pop(first), *steps.values()):
        step()


def test_a_kernel_changed_in_place_is_noticed(library):
    library.require_out()
    x, kernel = library.put(IMAGE), library.put(KERNEL)
    faltung.convolve(x, kernel)
    faltung.convert(library.put(2 * KERNEL), out=kernel)
    assert_close(library.get(faltung.convolve(x, kernel)), convolved(IMAGE, 2 * KERNEL))


def test_no_room_for_the_result_is_a_memory_error(library):
    x = library.put(np.ones((1, 1), np.float32))
    with pytest.raises(MemoryError):
        kind_of(x).empty(x, (1 << 24, 1 << 24), "float32")
    assert_close(library.get(faltung.convolve(library.put(IMAGE), KERNEL)), convolved(IMAGE, KERNEL))


def test_arrays_of_other_kinds_are_refused_as_out_and_by_plans(library):
    if library.name == "numpy":
        pytest.skip("NumPy is the other kind here")
    x = library.put(IMAGE)
    with pytest.raises(TypeError, match=r"out is of type numpy\.ndarray; expected a"):
        faltung.convolve(x, KERNEL, out=np.empty_like(IMAGE))
    if not library.name.endswith("cpu"):
        with pytest.raises(ValueError, match="the image is on cpu, but the plan's pattern is on"):
            faltung.ConvolutionPlan(x, KERNEL)(IMAGE)
        with pytest.raises(ValueError, match="device cpu was named, but the image is on"):
            faltung.convolve(x, KERNEL, device="cpu")


@pytest.mark.parametrize("name", ["jax-cpu", "jax-cuda"])
def test_jax_rules(name):
    library = libraries.load(name)
    import jax

    x = library.put(IMAGE)
    with pytest.raises(ValueError, match="read-only"):
        faltung.convolve(x, KERNEL, out=library.put(IMAGE))
    with pytest.raises(TypeError, match="pure_callback"):
        jax.jit(lambda traced: faltung.convolve(traced, KERNEL))(x)
    first, second = faltung.convolve(x, KERNEL), faltung.convolve(x, -KERNEL)
    assert np.array_equal(first, -second)
    assert not jax.numpy.zeros(IMAGE.shape, device=x.device).any()

    integers = random((9,), "int32")
    narrowed = faltung.convolve(library.put(integers), [1, 2])
    assert narrowed.dtype == np.float32
    assert np.array_equal(narrowed, convolved(integers, [1, 2]))
    with jax.enable_x64(True):
        assert faltung.convolve(library.put(integers), [1, 2]).dtype == np.float64


def test_torch_rules():
    torch = pytest.importorskip("torch")
    values = random((6, 5), "complex64")
    assert_close(
        faltung.convolve(torch.tensor(values).conj(), KERNEL).numpy(), convolved(values.conj(), KERNEL)
    )
    assert faltung.convert(torch.ones(2), torch.uint16).dtype == torch.uint16

    leaf = torch.tensor(IMAGE, requires_grad=True)
    with pytest.raises(ValueError, match=r"faltung\.torch\.convolve"):
        faltung.convolve(leaf, KERNEL)
    with torch.no_grad():
        assert_close(faltung.convolve(leaf, KERNEL).numpy(), convolved(IMAGE, KERNEL))
    with pytest.raises(TypeError, match="bfloat16"):
        faltung.convolve(torch.ones(4, 4, dtype=torch.bfloat16), KERNEL)
    with pytest.raises(ValueError, match="is on meta"):
        faltung.convolve(torch.ones(4, 4, device="meta"), KERNEL)

    saved = torch.ones(IMAGE.shape)
    loss = (leaf * saved).sum()
    faltung.convolve(torch.tensor(IMAGE), KERNEL, out=saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
