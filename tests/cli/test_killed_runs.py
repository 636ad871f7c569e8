"""However a run ends, it leaves no part of a file, also where the file system has no files without a name."""

import contextlib
import ctypes
import errno
import os
import platform
import signal
import struct
import time
from pathlib import Path

import numpy as np
import pytest

SLOW = ["convolve", "in.npy", "disk:400", "--method", "direct", "--threads", 1, "-o"]
OPENAT = {"x86_64": 257, "aarch64": 56}


def refuse_unnamed_files():
    """Makes this process see every file system as NFS, by a seccomp filter on `openat` with O_TMPFILE."""
    load, if_equal, if_set, answer = 0x20, 0x15, 0x45, 0x06
    steps = [
        (load, 0, 0, 0),
        (if_equal, 0, 3, OPENAT[platform.machine()]),
        (load, 0, 0, 32),
        (if_set, 0, 1, os.O_TMPFILE & ~os.O_DIRECTORY),
        (answer, 0, 0, 0x50000 | errno.EOPNOTSUPP),
        (answer, 0, 0, 0x7FFF0000),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    prctl = ctypes.CDLL(None).prctl
    no_new_privileges, set_seccomp, filter_mode = 38, 22, 2
    assert prctl(no_new_privileges, *map(ctypes.c_ulong, (1, 0, 0, 0))) == 0
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    assert prctl(set_seccomp, ctypes.c_ulong(filter_mode), program) == 0


def has_an_output_open(process):
    for link in Path(f"/proc/{process.pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            target = link.readlink()
            if target.parent == Path.cwd() and target.name != "in.npy":
                return True
    return False


@contextlib.contextmanager
def writing(faltung, output, as_on_nfs):
    def prepare():
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)
        if as_on_nfs:
            refuse_unnamed_files()

    with faltung.start(*SLOW, output, preexec_fn=prepare) as process:
        try:
            while not has_an_output_open(process):
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.002)
            yield process
        finally:
            process.kill()


def hidden_files():
    return sorted(Path().glob(".*"))


@pytest.fixture(autouse=True)
def _input(_work_in_empty_folder):
    np.save("in.npy", np.ones((2000, 2000), "uint8"))


@pytest.mark.parametrize("output", ["out.npy", "out.tif", "out.fits", "out.png", "out.nii.gz", "out.mhd"])
def test_a_killed_run_leaves_nothing(faltung, output):
    try:
        os.close(os.open(".", os.O_TMPFILE | os.O_RDWR))
    except OSError:
        pytest.skip("this file system has no files without a name")
    Path(output).write_text("older")
    before = faltung.contents()
    with writing(faltung, output, as_on_nfs=False):
        pass
    assert faltung.contents() == before


@pytest.mark.parametrize("as_on_nfs", [False, True])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_run_leaves_nothing(faltung, number, as_on_nfs):
    Path("out.tif").write_text("older")
    before = faltung.contents()
    with writing(faltung, "out.tif", as_on_nfs) as process:
        process.send_signal(number)
        assert process.wait() == -number
    assert faltung.contents() == before


def test_a_later_run_clears_what_a_killed_one_left_and_spares_a_running_one(faltung):
    def convert():
        faltung.run("convert", "in.npy", "-o", "out.npy", preexec_fn=refuse_unnamed_files)
        assert np.array_equal(np.load("out.npy"), np.load("in.npy"))

    with writing(faltung, "slow.tif", as_on_nfs=True):
        [part] = hidden_files()
        convert()
        assert hidden_files() == [part]
    assert hidden_files() == [part]
    convert()
    assert hidden_files() == []


def test_the_part_file_of_another_host_is_cleared_after_a_day(faltung):
    for name, hours in [(".faltung-new.part", 23), (".faltung-old.part", 25), (".mine.part", 25)]:
        Path(name).touch()
        os.utime(name, (time.time() - hours * 3600,) * 2)
    faltung.run("convert", "in.npy", "-o", "out.npy", preexec_fn=refuse_unnamed_files)
    assert hidden_files() == [Path(".faltung-new.part"), Path(".mine.part")]


def test_a_run_killed_as_it_replaces_an_output_is_cleared_up_by_the_next(faltung, strace):
    arguments = ["convert", "in.npy", "-o", "out.npy"]
    Path("out.npy").write_text("older")
    faltung.start(*arguments, under=[*strace, "-e", "inject=/^rename:signal=KILL"]).communicate()
    assert Path("out.npy").read_text() == "older"
    faltung.run(*arguments)
    assert hidden_files() == []
