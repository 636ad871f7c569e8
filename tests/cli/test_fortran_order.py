"""A .npy file in Fortran order is read in time that is proportional to its size."""

import os
import re
import resource
from pathlib import Path

import numpy as np
import pytest

from program import noise

SLABS = ["convolve", "in.npy", "[1]", "--method", "direct", "--memory", "256K", "-o", "out.npy"]


def count_reads(faltung, *arguments, **options):
    process = faltung.start(*arguments, **options)
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    counts = Path(f"/proc/{process.pid}/io")
    text = counts.read_text() if os.access(counts, os.R_OK) else ""
    assert (process.communicate()[1], process.returncode) == ("", 0)
    if not text:
        pytest.skip("this kernel does not count a process's reads")
    return int(re.search(r"syscr: (\d+)", text)[1])


@pytest.mark.parametrize("arguments", [["convert", "in.npy", "-o", "out.npy"], SLABS], ids=lambda a: a[0])
def test_the_file_is_read_in_long_runs(faltung, arguments):
    image = noise((64, 256, 300), "uint8")
    np.save("in.npy", np.asfortranarray(image))
    assert count_reads(faltung, *arguments) < image.size / 500
    assert np.array_equal(np.load("out.npy"), image)


@pytest.mark.parametrize(
    ("shape", "dtype"),
    [((1100, 1030), ">i2"), ((3, 100_001), "f4"), ((7, 5, 3, 1, 2999), "u1"), ((90_001, 3), "?")],
)
def test_any_shape_and_type_is_turned(faltung, shape, dtype):
    image = noise(shape, dtype)
    np.save("in.npy", np.asfortranarray(image))
    Path("scratch").mkdir()
    faltung.run(*SLABS, environment={"TMPDIR": "scratch"})
    assert np.array_equal(np.load("out.npy"), image)
    assert list(Path("scratch").iterdir()) == []


@pytest.mark.parametrize("fault", ["no folder", "no room"])
def test_without_a_place_for_the_copy_the_file_is_still_read(faltung, fault):
    image = noise((600, 500), "uint8")
    np.save("in.npy", np.asfortranarray(image, "int64"))
    room = 2 * image.size if fault == "no room" else resource.RLIM_INFINITY
    faltung.run(
        *SLABS,
        "--dtype=uint8",
        environment={"TMPDIR": "absent" if fault == "no folder" else "."},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert np.array_equal(np.load("out.npy"), image)
