"""faltung.torch under PyTorch's compiler, transforms, autocast and CUDA graphs."""

from functools import partial

import pytest

import faltung
import libraries
from faltung._arrays import kind_of
from oracle import random

torch = pytest.importorskip("torch")
convolve, correlate = faltung.torch.convolve, faltung.torch.correlate
assert_close = torch.testing.assert_close
depthwise = partial(correlate, axes=(2, 3))


@pytest.fixture(params=["torch-cpu", "torch-cuda"])
def tensor(request):
    put = libraries.load(request.param).put
    return lambda *shape, dtype="float64": put(random(shape, dtype, seed=sum(shape)))


@pytest.fixture
def on_gpu():
    put = libraries.load("torch-cuda").put
    return lambda *shape: put(random(shape, "float32", seed=sum(shape)))


def by_conv2d(x, k):
    weights = k.to(x.device, torch.float64)[:, None]
    return torch.nn.functional.conv2d(x.double(), weights, padding="same", groups=len(k))


def with_gradients(function, x, k):
    x, k = x.detach().requires_grad_(), k.detach().requires_grad_()
    result = function(x, k)
    return result.detach(), *torch.autograd.grad(result.square().sum(), (x, k))


def assert_near(found, expected, tolerance=1e-5):
    for ours, theirs in zip(found, expected, strict=True):
        assert (ours.device, ours.shape) == (theirs.device, theirs.shape)
        assert (ours.double() - theirs).abs().max() <= tolerance * theirs.abs().max()


@pytest.mark.parametrize("layout", ["contiguous_format", "channels_last"])
def test_depthwise_convolution_is_that_of_conv2d(tensor, layout):
    layout = getattr(torch, layout)
    x, k = tensor(2, 3, 20, 37).contiguous(memory_format=layout), tensor(3, 5, 5)
    for kernel in (k, k.cpu()):
        found = with_gradients(depthwise, x, kernel)
        assert_close(found, with_gradients(by_conv2d, x, kernel))
        assert all(each.is_contiguous(memory_format=layout) for each in found[:2])


@pytest.mark.parametrize(("taps", "method"), [(3, "auto"), (7, "auto"), (31, "auto"), (63, "fft")])
def test_larger_images_and_kernels(tensor, taps, method):
    x, k = tensor(2, 2, 150, 200, dtype="float32"), tensor(2, taps, taps, dtype="float32")

    def by_fft(image, kernel):
        spectra = [torch.fft.rfft2(each.double(), (256, 288)) for each in (image, kernel)]
        return torch.fft.irfft2(spectra[0] * spectra[1]).roll((-(taps // 2),) * 2, (2, 3))[..., :150, :200]

    ours = partial(convolve, axes=(2, 3), method=method)
    assert_near(with_gradients(ours, x, k), with_gradients(by_fft, x, k))


@pytest.mark.parametrize("shapes", [((3, 4), (2, 2, 3)), ((2, 1, 3, 4), (2, 2, 3))])
def test_banks_have_derivatives(tensor, shapes):
    operands = [tensor(*shape).requires_grad_() for shape in shapes]
    function = partial(convolve, axes=(-2, -1), fill=0.5, normalize=True)
    assert torch.autograd.gradcheck(function, operands, fast_mode=True, check_forward_ad=True)
    assert torch.autograd.gradgradcheck(function, operands, fast_mode=True, check_fwd_over_rev=True)


@pytest.mark.parametrize("mapped", [(0, None), (None, 0), (1, 2)])
def test_vmap_is_a_loop_in_both_directions(tensor, mapped):
    def loss(x, k):
        return convolve(x, k, axes=(0, 1), mode="full", boundary="reflect").square().sum()

    function = torch.func.grad_and_value(loss, argnums=(0, 1))
    operands = tensor(4, 5, 6), tensor(4, 2, 3, 3)
    items = [
        [each[0 if axis is None else index] for each, axis in zip(operands, mapped, strict=True)]
        for index in range(4)
    ]
    given = [
        each[0] if axis is None else each.movedim(0, axis)
        for each, axis in zip(operands, mapped, strict=True)
    ]
    gradients, values = torch.vmap(function, mapped)(*given)
    for index, item in enumerate(items):
        assert_close(((gradients[0][index], gradients[1][index]), values[index]), function(*item))


@pytest.mark.parametrize("outer", ["jacfwd", "jacrev"])
@pytest.mark.parametrize("inner", ["jacfwd", "jacrev"])
def test_transforms_nest(tensor, outer, inner):
    def second_derivatives(function):
        first = getattr(torch.func, inner)(lambda x, k: function(x, k).sin().sum(), (0, 1))
        return getattr(torch.func, outer)(first, (0, 1))(tensor(1, 2, 3, 4), tensor(2, 3, 3))

    assert_close(second_derivatives(depthwise), second_derivatives(by_conv2d))


@pytest.mark.parametrize("name", ["float16", "bfloat16"])
def test_autocast_keeps_the_sums_in_float32(tensor, name):
    dtype = getattr(torch, name)
    x, k = tensor(2, 3, 20, 37).to(dtype), tensor(3, 5, 5, dtype="float32")
    with torch.autocast(x.device.type, dtype):
        found = with_gradients(depthwise, x, k)
        assert_close(depthwise(x, k.to(dtype)), depthwise(x, k.to(dtype).float()))
    assert [each.dtype for each in found] == [torch.float32, dtype, torch.float32]
    expected = with_gradients(by_conv2d, x.double(), k)
    assert_near(found[::2], expected[::2])
    assert_close(found[1], expected[1].to(dtype))


def test_the_operators_pass_opcheck(tensor):
    x, k, y = tensor(2, 6, 5).mT, tensor(3, 1, 2, 3), tensor(3, 2, 8, 6).mT
    x, k, y = (each.requires_grad_() for each in (x, k, y))
    settings = ("full", "wrap", 0.0, [0], [1, 2], False, False, "auto")
    torch.library.opcheck(torch.ops.faltung.convolve.default, (x, k, *settings))
    torch.library.opcheck(torch.ops.faltung.adjoint.default, (y, k, list(x.shape), *settings))
    torch.library.opcheck(torch.ops.faltung.kernel_gradient.default, (x, y, list(k.shape), *settings))


def two_layers(x, k):
    blurred = convolve(x, [[1, 2], [3, 4]], fill=1, origin=(0, -1), normalize=True)
    return depthwise(blurred.relu(), k, mode="valid")


def test_a_whole_graph_compiles_for_any_size(tensor):
    compiled = torch.compile(two_layers, fullgraph=True, dynamic=True, backend="aot_eager")
    for x in (tensor(2, 3, 9, 12), tensor(4, 3, 11, 10)):
        assert_close(
            with_gradients(compiled, x, tensor(3, 5, 5)), with_gradients(two_layers, x, tensor(3, 5, 5))
        )


def test_transforms_compile(tensor):
    function = torch.vmap(torch.func.grad(lambda k, x: convolve(x, k).square().sum()), (None, 0))
    operands = tensor(2, 3), tensor(4, 5, 6)
    assert_close(torch.compile(function, fullgraph=True, backend="aot_eager")(*operands), function(*operands))


def test_inductor_on_a_gpu(on_gpu):
    x, k = on_gpu(2, 3, 20, 37).contiguous(memory_format=torch.channels_last), on_gpu(3, 5, 5)
    compiled = torch.compile(lambda x, k: depthwise(x.sin(), k).cos(), fullgraph=True)
    assert_near(
        with_gradients(compiled, x, k), with_gradients(lambda x, k: by_conv2d(x.sin(), k).cos(), x, k)
    )


@pytest.mark.parametrize("taps", [5, 31])
def test_a_step_replays_in_a_cuda_graph(on_gpu, taps):
    x, k = on_gpu(2, 2, 150, 200), on_gpu(2, taps, taps)
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        with_gradients(depthwise, x, k)
    torch.cuda.current_stream().wait_stream(side)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):  # A wait or a read-back would end the capture with an error.
        found = with_gradients(depthwise, x, k)
    for _ in range(2):
        x.sin_()
        k.cos_()
        graph.replay()
        assert_near(found, with_gradients(depthwise, x, k))


def test_graphs_of_the_compiler_follow_a_changing_kernel(on_gpu):
    x, k = on_gpu(2, 2, 40, 50).requires_grad_(), on_gpu(2, 5, 5).requires_grad_()
    compiled = torch.compile(
        lambda x, k: depthwise(x.sin(), k).square().sum(), fullgraph=True, mode="reduce-overhead"
    )
    for _ in range(5):  # The first step warms up, the second records, and the others replay.
        torch.compiler.cudagraph_mark_step_begin()
        found = [each.clone() for each in torch.autograd.grad(compiled(x, k), (x, k))]
        assert_near(found, with_gradients(lambda x, k: by_conv2d(x.sin(), k), x, k)[1:])
        with torch.no_grad():
            k.mul_(3).cos_()


@pytest.mark.parametrize("name", ["cupy", "jax-cuda"])
def test_kernels_of_other_libraries_stay_on_the_gpu(on_gpu, name, monkeypatch):
    x, k = on_gpu(2, 3, 20, 37).requires_grad_(), on_gpu(3, 5, 5)
    foreign = libraries.load(name).put(k.flip(1).cpu().numpy())[:, ::-1]
    monkeypatch.setattr(kind_of(foreign), "to_host", lambda _: pytest.fail("the taps were read back"))
    expected = with_gradients(by_conv2d, x, k)[:2]
    assert_near([torch.func.grad(lambda x: depthwise(x, foreign).square().sum())(x)], expected[1:])
    result = depthwise(x, foreign)
    foreign *= 0
    assert_near([result, *torch.autograd.grad(result.square().sum(), x)], expected)


class Seen(torch.utils._python_dispatch.TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.names = set()

    def __torch_dispatch__(self, function, types, arguments=(), options=None):
        self.names.add(function.name())
        return function(*arguments, **(options or {}))


@pytest.mark.parametrize(
    ("types", "options"),
    [
        (("float32", "float32"), {"fill": 2.0}),
        (("float16", "float64"), {}),
        (("float64", "float32"), {"mode": "full", "boundary": "reflect"}),
    ],
)
def test_warm_eager_steps_agree_with_the_operators(tensor, types, options, monkeypatch):
    x, k = tensor(2, 1, 12, 9, dtype=types[0]).mT, tensor(3, 4, 5, dtype=types[1])
    function = partial(depthwise, **options)
    for kernel in (k, k.cpu()):
        with Seen() as seen:
            expected = with_gradients(function, x, kernel)
        assert {"faltung::convolve", "faltung::adjoint", "faltung::kernel_gradient"} <= seen.names
        with_gradients(function, x, 2 * kernel)
        with monkeypatch.context() as patch:
            patch.setattr("faltung._convolve.run_cached", lambda *_: pytest.fail("the full path was taken"))
            assert_close(with_gradients(function, x, kernel), expected)


@pytest.mark.parametrize("meanwhile", [lambda x, k: None, depthwise, lambda x, k: faltung.clear_cache()])
def test_layers_that_share_a_plan_keep_their_own_taps(tensor, meanwhile):
    def gradients(layer):
        x, k = tensor(2, 3, 8, 9).requires_grad_(), tensor(3, 5, 5).requires_grad_()
        loss = layer(layer(x, k), k.cos()).square().sum()
        meanwhile(x, k.sin())
        return torch.autograd.grad(loss, (x, k))

    for _ in range(2):
        assert_close(gradients(depthwise), gradients(by_conv2d))


def test_an_eager_call_has_batched_gradients_and_reads_negated_views(tensor):
    x, k = tensor(1, 2, 3, 4), tensor(2, 3, 3)
    jacobian = partial(torch.autograd.functional.jacobian, inputs=(x, k), vectorize=True)
    assert_close(jacobian(depthwise), jacobian(by_conv2d))
    for _ in range(2):
        assert_close(depthwise(torch.complex(x, x).conj().imag, k), -by_conv2d(x, k))


def test_a_plan_gives_the_gradient_without_autograd(tensor):
    x, k = tensor(2, 3, 20, 37), tensor(3, 5, 5)
    result, _, expected = with_gradients(by_conv2d, x, k)
    plan = faltung.ConvolutionPlan(x, k, axes=(2, 3), correlate=True)
    assert_close(plan.kernel_gradient(x, 2 * result), expected)
    with pytest.raises(ValueError, match="cotangent"):
        plan.kernel_gradient(x, result[1:])
