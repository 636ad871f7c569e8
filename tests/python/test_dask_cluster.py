"""A cluster can stall anywhere from its start to its end, so it runs in a process group with a time limit."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

PATIENCE = 240  # Seconds.


def run_with_children(command, log, patience):
    """The exit status. No process that the command has started outlives this call."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with (
        log.open("w") as output,
        subprocess.Popen(command, env=environment, stdout=output, stderr=output, process_group=0) as leader,
    ):
        try:
            return leader.wait(patience)
        except subprocess.TimeoutExpired:
            pytest.fail(f"no end after {patience} s:\n{log.read_text()}")
        finally:
            with suppress(ProcessLookupError):
                os.killpg(leader.pid, signal.SIGKILL)


def test_a_volume_beyond_the_workers_memory_survives_the_death_of_one(tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    pytest.importorskip("zarr", minversion="3")
    # Dask and Zarr import CuPy where it is installed, which alone would nearly fill a worker.
    (tmp_path / "cupy.py").write_text("raise ImportError")
    monkeypatch.syspath_prepend(tmp_path)
    command, log = (
        [sys.executable, Path(__file__).with_name("losing_a_worker.py"), tmp_path],
        tmp_path / "log",
    )
    assert run_with_children(command, log, PATIENCE) == 0, log.read_text()


def test_a_stall_fails_in_time(tmp_path):
    with pytest.raises(pytest.fail.Exception, match="no end after"):
        run_with_children(["sh", "-c", "sleep 600 & wait"], tmp_path / "log", 0.1)
