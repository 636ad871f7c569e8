"""Calls that are captured in a CUDA graph stay valid as long as the graph does, or are refused."""

import gc
import time
from contextlib import contextmanager

import numpy as np
import pytest

import faltung
import libraries
from faltung import _runner
from oracle import assert_close, convolved, random

IMAGE = random((200, 240))
FIRST, SECOND, THIRD = (random((5, 5), seed=seed) for seed in (1, 2, 3))
#: Its one bright sample makes a tile hard, and only such tiles read the spectra that are made late.
STARRY = IMAGE.copy()
STARRY[99, 99] = 1e12


class CupyGraph:
    def __init__(self, non_blocking=True):
        import cupy

        self.stream = cupy.cuda.Stream(non_blocking=non_blocking)
        self.synchronize = cupy.cuda.runtime.deviceSynchronize

    @contextmanager
    def capture(self):
        self.synchronize()
        with self.stream:
            self.stream.begin_capture()
            try:
                yield
            finally:
                self.graph = self.stream.end_capture()

    def replay(self):
        self.synchronize()
        self.graph.launch(self.stream)
        self.synchronize()


class TorchGraph:
    def __init__(self):
        import torch

        self.cuda, self.graph = torch.cuda, torch.cuda.CUDAGraph()

    def capture(self):
        return self.cuda.graph(self.graph)

    def replay(self):
        self.graph.replay()
        self.cuda.synchronize()


@pytest.fixture
def new_graph(cuda_library):
    faltung.clear_cache()
    return CupyGraph if cuda_library.name == "cupy" else TorchGraph


def assert_close_off_the_star(found, taps, correlate=False):
    exact = convolved(STARRY, taps, correlate=correlate)
    assert_close(found, exact)
    assert_close(*(np.where(abs(exact) < 1e3, each, 0) for each in (found, exact)))


def eventually(condition):
    """The driver tells of a graph's end on a thread of its own."""
    gc.collect()
    for _ in range(1000):
        if condition():
            return True
        time.sleep(0.01)
    return False


@pytest.mark.parametrize("method", ["direct", "texture", "tile-fft", "fft"])
def test_one_shot_calls_outlast_the_cache(cuda_library, new_graph, method):
    put, get, graph = cuda_library.put, cuda_library.get, new_graph()
    x, taps = put(0 * IMAGE), put(FIRST)
    with graph.capture():
        results = [faltung.convolve(x, k, method=method) for k in (FIRST, SECOND, taps, SECOND)]
        faltung.clear_cache()
    faltung.clear_cache()
    x[...] = put(STARRY)
    for latest in (THIRD, SECOND):
        assert_close_off_the_star(get(faltung.convolve(x, -latest, method=method)), -latest)
        taps[...] = put(latest)
        graph.replay()
        for result, k in zip(results, (FIRST, SECOND, latest, SECOND), strict=True):
            assert_close_off_the_star(get(result), k)


def test_transforms_and_residues(cuda_library, new_graph):
    put, get, graph = cuda_library.put, cuda_library.get, new_graph()
    terms = np.arange(256, dtype=np.int64)
    x, a, b = put(0 * IMAGE), put(0 * terms), put(0 * terms)
    with graph.capture():
        spectrum, residues = faltung.fft.fft2(x), faltung.convolve_exact(a, b, modulus=998244353)
        with pytest.raises(ValueError, match="graph cannot capture"):
            faltung.convolve_exact(a, b)
        with pytest.raises(ValueError, match="beside the first"):
            faltung.convolve_exact(a, terms, modulus=998244353)
    faltung.clear_cache()
    x[...], a[...], b[...] = put(IMAGE), put(terms), put(terms + 1)
    graph.replay()
    assert_close(get(spectrum), np.fft.fft2(IMAGE.astype(float)))
    assert get(residues).tolist() == np.convolve(terms, terms + 1).tolist()


@pytest.mark.parametrize("on_device", [False, True])
def test_a_graph_keeps_a_plan_and_fixes_its_taps(cuda_library, new_graph, on_device):
    put, get, graph = cuda_library.put, cuda_library.get, new_graph()
    x = put(STARRY)
    plan = faltung.ConvolutionPlan(x, SECOND, method="fft")
    plan.set_kernel(put(FIRST) if on_device else FIRST)
    with graph.capture():
        results = plan(x), plan.adjoint(x)
    with pytest.raises(ValueError, match="capture set_kernel"):
        plan.set_kernel(THIRD)
    assert_close_off_the_star(get(plan(x)), FIRST)
    assert_close_off_the_star(get(plan.adjoint(x)), FIRST, correlate=True)
    del plan
    gc.collect()
    faltung.clear_cache()
    assert _runner._held
    graph.replay()
    assert_close_off_the_star(get(results[0]), FIRST)
    assert_close_off_the_star(get(results[1]), FIRST, correlate=True)
    del graph
    assert eventually(lambda: faltung.clear_cache() or not _runner._held)


def test_a_plan_whose_taps_a_graph_sets(cuda_library, new_graph):
    put, get, graph = cuda_library.put, cuda_library.get, new_graph()
    x, taps = put(STARRY), put(FIRST)
    plan = faltung.ConvolutionPlan(x, taps, method="fft")
    with graph.capture():
        plan.set_kernel(taps)
        results = plan(x), plan.adjoint(x)
    with pytest.raises(ValueError, match="call set_kernel again"):
        plan(x)
    for latest in (SECOND, FIRST):
        plan.set_kernel(put(THIRD))
        for _ in range(3):
            assert_close_off_the_star(get(plan(x)), THIRD)
        taps[...] = put(latest)
        graph.replay()
        for forward, backward in (results, (plan(x), plan.adjoint(x))):
            assert_close_off_the_star(get(forward), latest)
            assert_close_off_the_star(get(backward), latest, correlate=True)


def test_a_replay_leaves_the_hosts_latest_taps_to_other_runs(cuda_library, new_graph):
    get, graph, x = cuda_library.get, new_graph(), cuda_library.put(STARRY)
    plan = faltung.ConvolutionPlan(x, FIRST, method="fft")
    with graph.capture():
        plan.set_kernel(SECOND)
        result = plan(x)
    assert_close_off_the_star(get(plan(x)), SECOND)
    plan.set_kernel(THIRD)
    graph.replay()
    assert_close_off_the_star(get(plan(x)), THIRD)
    assert_close_off_the_star(get(result), SECOND)


def test_large_taps_of_the_host_are_refused(cuda_library, new_graph):
    graph, x = new_graph(), cuda_library.put(IMAGE)
    with graph.capture():
        with pytest.raises(ValueError, match="put them on the device"):
            faltung.convolve(x, random((300, 300)), method="fft")
        result = faltung.convolve(x, FIRST)
    graph.replay()
    assert_close(cuda_library.get(result), convolved(IMAGE, FIRST))


def test_a_blocking_stream_needs_a_plan_from_before():
    library = libraries.load("cupy")
    graph, x = CupyGraph(non_blocking=False), library.put(IMAGE)
    faltung.convolve(x, FIRST, stream=graph.stream)
    with graph.capture():
        with pytest.raises(ValueError, match="non-blocking stream"):
            faltung.correlate(x, FIRST)
        result = faltung.convolve(x, SECOND)
    graph.replay()
    assert_close(library.get(result), convolved(IMAGE, SECOND))


def test_a_gradient_is_captured():
    library = libraries.load("torch-cuda")
    import torch

    graph, x, taps = TorchGraph(), library.put(IMAGE).requires_grad_(), library.put(FIRST)
    cotangent = library.put(IMAGE)
    with graph.capture():
        (gradient,) = torch.autograd.grad(faltung.torch.convolve(x, taps), x, cotangent)
    faltung.clear_cache()
    taps[...] = library.put(SECOND)
    graph.replay()
    assert_close(library.get(gradient), convolved(IMAGE, SECOND, correlate=True))
