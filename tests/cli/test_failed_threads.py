"""A thread that the system refuses is an error that names the causes."""

import os
from pathlib import Path

import numpy as np
import pytest

from program import noise

REFUSAL = "cannot start a thread: out of host memory, or at the limit on threads"


@pytest.fixture
def without_threads(strace):
    return [*strace, "-e", "trace=clone,clone3", "-e", "inject=clone,clone3:error=EAGAIN"]


@pytest.mark.parametrize(
    "command",
    [
        pytest.param(
            "convolve in.npy disk:20 --threads 2 -o out.npy",
            marks=pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core needs no thread"),
        ),
        "convolve in.npy box:3 --threads 1 --memory 256K -o out.npy",
        "compare masks masks --threads 2",
    ],
)
def test_a_refused_thread_leaves_the_older_output(faltung, without_threads, command):
    np.save("in.npy", noise((600, 800)))
    Path("out.npy").write_text("older")
    Path("masks").mkdir()
    for name in "ab":
        np.save(f"masks/{name}.npy", noise((10, 12), "bool"))
    assert REFUSAL in faltung.refuse(*command.split(), status=1, under=without_threads)


@pytest.mark.parametrize("test", ["ll", "prp"])
def test_a_mersenne_test_that_was_refused_a_thread_can_run_again(faltung, without_threads, test):
    command = ["mersenne", test, "9941", "--threads", "1"]
    process = faltung.start(*command, under=without_threads)
    assert (process.communicate()[1], process.returncode) == (f"faltung: {REFUSAL}\n", 1)
    assert '"status":"P"' in faltung.run(*command)
