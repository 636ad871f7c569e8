"""Signals, the GIL, forks and exit, each in an interpreter of its own."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import faltung
import libraries

PRELUDE = """
import os, signal, sys, threading, time
import numpy as np
import faltung

def in_child(work):
    if (child := os.fork()) == 0:
        signal.alarm(30)
        try:
            print(work())
        except RuntimeError as error:
            print(error)
        sys.exit()
    assert os.waitpid(child, 0)[1] == 0

def endless():
    '''Many minutes of work, most of whose output is never touched.'''
    x = np.broadcast_to(np.float32(1), (1 << 28,))
    faltung.convolve(x, np.arange(200_000), method="direct", device="cpu", dtype="uint8")
"""


def run(script):
    done = subprocess.run(
        [sys.executable, "-u", "-W", "ignore::DeprecationWarning", "-c", PRELUDE + textwrap.dedent(script)],
        env=os.environ | {"PYTHONPATH": os.pathsep.join([str(Path(faltung.__file__).parents[1]), *sys.path])},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


def test_only_numpy_is_imported():
    others = "{'cupy', 'dask', 'jax', 'pyopencl', 'scipy', 'torch'}"
    assert run(f"faltung.convolve([1], [1]); print({others} & set(sys.modules))") == ["set()"]


def test_devices_and_threads():
    assert faltung.devices()[0].id == "cpu"
    faltung.set_num_threads(3)
    assert faltung.get_num_threads() == 3
    faltung.set_num_threads(0)


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_from_another_thread_ends_a_long_call(threads):
    """The other thread runs only if the call has released the GIL."""
    assert run(f"""
        faltung.set_num_threads({threads})
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            endless()
        except KeyboardInterrupt:
            print(faltung.convolve([1, 2], [3]))
    """) == ["[3. 6.]"]


@pytest.mark.parametrize(
    ("samples", "nan"),
    [
        ("1e20 * (1 + draws)", "propagate"),
        ("10 ** (300 * draws * np.linspace(0, 1, 2048))", "propagate"),
        ("np.where(draws < 1e-3, np.inf, 1)", "propagate"),
        ("np.where(draws < 1e-5, 1, np.nan)", "interpolate"),
    ],
    ids=["large values", "wide range", "infinities", "tiny weights"],
)
def test_ctrl_c_ends_a_transform_of_hard_data(samples, nan):
    """Summing one of these 256 overlapping images directly would take minutes. The last is not reached."""
    assert run(f"""
        faltung.set_num_threads(1)
        draws = np.random.default_rng(0).random((2048 + 2 * 255, 2048))
        x = np.lib.stride_tricks.sliding_window_view({samples}, (2048, 2048))[::2, 0]
        v, u = np.mgrid[-1:1:1025j, -1:1:1025j]
        bell = np.exp(-30 * (u * u + v * v + u * v))
        plan = faltung.ConvolutionPlan(x, bell, nan="{nan}", method="fft", device="cpu", dtype="uint8")
        out = np.zeros(x.shape, np.uint8)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            plan(x, out=out)
        except KeyboardInterrupt:
            print(out[-1].any(), faltung.convolve([1, 2], [3]))
    """) == ["False [3. 6.]"]


@pytest.mark.parametrize("device", ["cpu", "opencl", "cuda"])
def test_ctrl_c_ends_a_deconvolution(device):
    if device != "cpu":
        libraries.require_device(device)
    assert run(f"""
        x, psf = np.ones((40, 44), np.uint16), np.outer([1, 2, 4, 2, 1], [1, 2, 3, 4, 3, 2, 1])
        faltung.deconvolve(x, psf, iterations=1, device="{device}")
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            faltung.deconvolve(x, psf, iterations=10**9, device="{device}")
        except KeyboardInterrupt:
            print(faltung.convolve([1, 2], [3]))
    """) == ["[3. 6.]"]


def test_ctrl_c_ends_a_long_comparison():
    """Each of the 50,000 labels has most of the volume for its box, which makes many minutes of work."""
    assert run("""
        labels = np.random.default_rng(0).integers(0, 50_000, (128, 128, 128), np.uint16)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            faltung.compare(labels, labels, distances=True, device="cpu")
        except KeyboardInterrupt:
            print(faltung.compare([1, 2], [1, 1])[1].tp)
    """) == ["1"]


def test_a_busy_plan_blocks_neither_a_signal_handler_nor_ctrl_c():
    refusal, interrupted = run("""
        x = np.broadcast_to(np.float32(1), (1 << 28,))
        plan = faltung.ConvolutionPlan(x, np.arange(200_000), method="direct", device="cpu", dtype="uint8")

        def run_with(handler):
            signal.signal(signal.SIGALRM, handler)
            signal.setitimer(signal.ITIMER_REAL, 0.5)
            try:
                plan(x)
            except (RuntimeError, KeyboardInterrupt) as error:
                print(repr(error))

        run_with(lambda *_: plan.scratch_bytes)
        threading.Thread(target=plan, args=(x,), daemon=True).start()
        time.sleep(0.3)
        run_with(signal.default_int_handler)
    """)
    assert "a signal handler used the plan whose run it interrupted" in refusal
    assert interrupted == "KeyboardInterrupt()"


def test_the_interpreter_exits_while_daemon_threads_compute():
    assert run("""
        def short_calls():
            while True:
                faltung.convolve(np.ones((64, 64)), np.ones((3, 3)))
        for target in (endless, short_calls):
            threading.Thread(target=target, daemon=True).start()
        time.sleep(0.5)
        print("done")
    """) == ["done"]


def test_the_cpu_works_after_a_fork():
    assert run("""
        x, k = np.ones((1000, 1000)), np.eye(9)
        plan = faltung.ConvolutionPlan(x, k, device="cpu")
        plan(x), faltung.devices()
        in_child(lambda: np.allclose([plan(x).max(), faltung.convolve(x, 2 * k).max()], [9, 18]))
    """) == ["True"]


def test_a_fork_during_a_call_raises():
    (line,) = run("""
        threading.Thread(target=endless, daemon=True).start()
        time.sleep(0.5)
        in_child(lambda: faltung.convolve([1], [1]))
    """)
    assert "forked while another thread was inside faltung" in line


@pytest.mark.parametrize("device", ["opencl", "cuda"])
def test_a_gpu_raises_after_a_fork(device):
    libraries.require_device(device)
    *refusals, fallback, in_parent = run(f"""
        x, k = np.ones((20, 24), np.float32), np.eye(3)
        plan = faltung.ConvolutionPlan(x, k, device="{device}")
        faltung.convolve(x, k, device="{device}")
        in_child(lambda: plan(x))
        in_child(lambda: faltung.convolve(x, k, device="{device}"))
        in_child(lambda: faltung.convert(x, device="{device}"))
        in_child(lambda: faltung.clear_cache() or faltung.convolve(x, k).max())
        print(plan(x).max())
    """)
    assert ["does not survive a fork" in line for line in refusals] == [True] * 3
    assert fallback == in_parent == "3.0"


def test_a_fork_after_another_library_started_cuda_returns():
    libraries.load("cupy")
    (line,) = run("""
        import cupy
        cupy.empty(1)
        x = np.ones((2048, 2048), np.float32)
        in_child(lambda: faltung.ConvolutionPlan(x, np.eye(31))(x).max().round())
    """)
    assert line == "31.0"
