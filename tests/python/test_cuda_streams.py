"""Each test holds a stream up with a slow kernel, so that work on a wrong stream would run too early."""

import numpy as np
import pytest

import faltung
import libraries
from oracle import assert_close, convolved, random

IMAGE = random((200, 240))
KERNEL = random((3, 3), seed=1)
EXACT = convolved(IMAGE, KERNEL)
CYCLES = 1_000_000_000


class CupyStreams:
    def __init__(self):
        import cupy

        self.cupy = cupy
        source = 'extern "C" __global__ void spin(long long n) { n += clock64(); while (clock64() < n); }'
        self.spin = cupy.RawKernel(source, "spin")
        self.spin.compile()
        self.synchronize = cupy.cuda.runtime.deviceSynchronize

    def make(self):
        return self.cupy.cuda.Stream(non_blocking=True)

    def use(self, stream):
        return stream

    def hold_up(self):
        self.spin((1,), (1,), (np.int64(CYCLES),))

    def is_busy(self, stream):
        return not stream.done

    def handle(self, stream):
        return stream.ptr


class TorchStreams:
    def __init__(self):
        import torch

        self.make, self.use, self.synchronize = torch.cuda.Stream, torch.cuda.stream, torch.cuda.synchronize
        self.hold_up = lambda: torch.cuda._sleep(CYCLES)

    def is_busy(self, stream):
        return not stream.query()

    def handle(self, stream):
        return stream.cuda_stream


@pytest.fixture
def streams(cuda_library):
    return CupyStreams() if cuda_library.name == "cupy" else TorchStreams()


@pytest.mark.parametrize("method", ["direct", "tile-fft", "fft"])
def test_warm_calls_queue_on_the_current_stream_without_waiting(cuda_library, streams, method):
    stream = streams.make()
    with streams.use(stream):
        source, x = cuda_library.put(IMAGE), cuda_library.put(0 * IMAGE)
        plan = faltung.ConvolutionPlan(x, KERNEL, method=method)

        def calls():
            return (
                plan(x),
                faltung.convolve(x, KERNEL, method=method),
                plan.adjoint(x),
                faltung.convert(x, scale=2),
            )

        calls()
        x[...] = x * 0
        streams.hold_up()
        x[...] = source
        results = calls()
        assert streams.is_busy(stream)
        for result, exact in zip(
            results, (EXACT, EXACT, convolved(IMAGE, KERNEL, correlate=True), 2 * IMAGE), strict=True
        ):
            assert_close(cuda_library.get(result), exact)


def test_a_cold_call_waits_for_taps_on_the_stream(cuda_library, streams):
    with streams.use(streams.make()):
        x, taps, kernel = map(cuda_library.put, (IMAGE, KERNEL, 0 * KERNEL))
        streams.hold_up()
        kernel[...] = taps
        assert_close(cuda_library.get(faltung.convolve(x, kernel)), EXACT)


@pytest.mark.parametrize("as_handle", [False, True])
def test_a_named_stream(cuda_library, streams, as_handle):
    stream = streams.make()
    named = streams.handle(stream) if as_handle else stream
    source, x = cuda_library.put(IMAGE), cuda_library.put(0 * IMAGE)
    faltung.convolve(x, KERNEL, stream=named)
    streams.synchronize()
    with streams.use(stream):
        streams.hold_up()
        x[...] = source
    result = faltung.convolve(x, KERNEL, stream=named)
    stream.synchronize()
    assert_close(cuda_library.get(result), EXACT)
    assert_close(cuda_library.get(faltung.convolve(x, KERNEL, stream=0)), EXACT)
    with pytest.raises(TypeError, match="expected a stream"):
        faltung.convolve(x, KERNEL, stream="default")


@pytest.mark.parametrize("method", ["tile-fft", "fft"])
def test_runs_of_a_plan_take_turns_across_streams(cuda_library, streams, method):
    x, first_out, second_out = map(cuda_library.put, (IMAGE, 0 * IMAGE, 0 * IMAGE))
    plan = faltung.ConvolutionPlan(x, KERNEL, method=method)
    plan(x)
    first, second = streams.make(), streams.make()
    streams.synchronize()
    with streams.use(first):
        streams.hold_up()
        plan(x, out=first_out)
    with streams.use(second):
        plan(first_out, out=second_out)
        assert streams.is_busy(first)
        assert_close(cuda_library.get(second_out), convolved(EXACT, KERNEL))


def test_dropping_a_plan_neither_waits_nor_spoils_its_work(cuda_library, streams):
    stream = streams.make()
    with streams.use(stream):
        x, out = cuda_library.put(IMAGE), cuda_library.put(0 * IMAGE)
        plan = faltung.ConvolutionPlan(x, KERNEL, method="fft")
        plan(x)
        streams.hold_up()
        plan(x, out=out)
        del plan
        assert streams.is_busy(stream)
        faltung.ConvolutionPlan(x, 0 * KERNEL, method="fft")
        assert_close(cuda_library.get(out), EXACT)


@pytest.mark.parametrize("method", ["direct", "tile-fft", "fft"])
def test_changing_taps_queue_without_waiting(cuda_library, streams, method):
    stream, kernels = streams.make(), random((200, 3, 3))
    with streams.use(stream):
        x, on_device = cuda_library.put(IMAGE), cuda_library.put(kernels)
        outs = cuda_library.put(np.zeros((200, *IMAGE.shape), np.float32))

        def calls(count):
            for index in range(count):
                taps = on_device[index] if index % 2 else kernels[index]
                faltung.convolve(x, taps, method=method, out=outs[index])

        calls(8)
        streams.hold_up()
        calls(200 if method == "direct" else 40)  # The driver queues about a thousand launches.
        assert streams.is_busy(stream)
        for index in (38, 39):
            assert_close(cuda_library.get(outs[index]), convolved(IMAGE, kernels[index]))


def test_taps_of_another_library_are_read_in_the_order_of_their_stream(cuda_library, streams):
    other = libraries.load("torch-cuda" if cuda_library.name == "cupy" else "cupy")
    others = TorchStreams() if cuda_library.name == "cupy" else CupyStreams()
    own, theirs = streams.make(), others.make()
    with streams.use(own), others.use(theirs):
        x, taps, source, zeros = cuda_library.put(IMAGE), *map(other.put, (KERNEL, KERNEL, 0 * KERNEL))
        faltung.convolve(x, taps)
        taps[...] = zeros
        streams.synchronize()
        others.hold_up()
        taps[...] = source
        early = faltung.convolve(x, taps)
        streams.hold_up()
        late = faltung.convolve(x, taps)
        taps[...] = zeros
        assert streams.is_busy(own)
        for result in (early, late):
            assert_close(cuda_library.get(result), EXACT)


def test_taps_of_jax(cuda_library):
    taps = libraries.load("jax-cuda").put(KERNEL)
    assert_close(cuda_library.get(faltung.convolve(cuda_library.put(IMAGE), taps)), EXACT)


def test_a_full_device_gives_memory_errors_and_recovers(cuda_library):
    """This takes nearly all of the card's memory for a moment."""
    runtime = pytest.importorskip("cupy").cuda.runtime
    x, wide = cuda_library.put(np.ones((8192, 8192), np.float32)), np.ones((255, 255))
    faltung.clear_cache()
    taken = runtime.malloc(runtime.memGetInfo()[0] - (100 << 20))
    try:
        with pytest.raises(MemoryError, match="CUDA failed to allocate"):
            faltung.ConvolutionPlan(x, wide, method="fft")
        with pytest.raises(MemoryError):
            faltung.convert(x, "float64")
    finally:
        runtime.free(taken)
    assert float(faltung.convolve(x, wide, method="fft")[999, 999]) == pytest.approx(wide.size, rel=1e-5)


@pytest.mark.parametrize("is_current", [False, True])
def test_a_comparison_follows_the_work_on_its_stream(cuda_library, streams, is_current):
    stream = streams.make()
    mask, late = cuda_library.put(np.ones(999, np.uint8)), cuda_library.put(np.zeros(999, np.uint8))
    assert faltung.compare(mask, late)[1].tp == 0
    with streams.use(stream):
        streams.hold_up()
        late[...] = mask
        if is_current:
            assert faltung.compare(mask, late)[1].tp == 999
    assert faltung.compare(mask, late, stream=stream)[1].tp == 999
