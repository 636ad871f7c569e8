"""A disk that fills up at any point, and memory that runs out at any point, leave the older output."""

import resource
from pathlib import Path

import numpy as np
import pytest

from program import noise

FORMATS = ["npy", "raw", "tif", "png", "fits", "nii", "nii.gz", "nrrd", "nhdr", "mha", "mhd"]
COMMANDS = [
    *(f"convert in.npy -o out.{extension}" for extension in FORMATS),
    *(f"convert in.npy --compress -o out.{extension}" for extension in ("nrrd", "mha")),
    "convolve in.npy box:3 -o out.npy",
    "convolve in.npy box:3 --memory 64K -o out.tif",
    "fft in.npy -o out.npy",
    "exact in.npy [[1,2],[3,4]] -o out.npy",
    "multiply digits.txt digits.txt -o out.txt",
    "compare mask.npy mask.npy --overlay out.png",
]


def limited(kind, amount):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (amount, amount))}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_write_that_fails_anywhere_leaves_the_older_output(faltung, command):
    np.save("in.npy", noise((100, 120)))
    np.save("mask.npy", noise((100, 120), "bool"))
    Path("digits.txt").write_text("7" * 10_000)
    faltung.run(*command.split())
    whole = faltung.contents()
    outputs = list(Path().glob("out.*"))
    size = max(path.stat().st_size for path in outputs)
    for path in outputs:
        path.write_text("older")
    for room in (0, 8, 400, size // 2, size - 1):
        process = faltung.start(*command.split(), **limited(resource.RLIMIT_FSIZE, room))
        errors = process.communicate()[1]
        assert (process.returncode, errors.count("\n")) == (1, 1), errors
        assert "out." in errors
        assert "cannot write: File too large" in errors
        assert faltung.contents() == whole | {path.name: b"older" for path in outputs}
    faltung.run(*command.split())
    assert faltung.contents() == whole


@pytest.mark.parametrize(
    "command",
    [
        "convolve in.npy disk:20 -o out.npy",
        "fft in.npy -o out.npy",
        "exact in.npy [[1,2],[3,4]] --method ntt -o out.npy",
        "convert in.npy --transpose 1,0 --dtype float64 -o out.npy",
        "multiply digits.txt digits.txt --method gmp -o out.txt",
        "compare mask.npy mask.npy --distances",
        "mersenne prp 57885161 --iterations 1 --method gmp --dir ../tests",
    ],
)
def test_memory_that_runs_out_anywhere_is_one_line(faltung, command):
    np.save("in.npy", noise((1500, 2000)))
    np.save("mask.npy", noise((1500, 2000), "bool"))
    Path("digits.txt").write_text("0x" + "7" * 12_000_000)
    before = sorted(Path().iterdir())
    one_thread = {"FALTUNG_NUM_THREADS": "1"}

    def run_within(mebibytes, *arguments):
        process = faltung.start(
            *arguments, environment=one_thread, **limited(resource.RLIMIT_AS, mebibytes << 20)
        )
        errors = process.communicate()[1]
        return process.returncode, errors

    least = next(size for size in range(16, 1024, 4) if run_within(size, "--version")[0] == 0)
    for failures, mebibytes in enumerate(range(least + 4, 1024, 12)):
        status, errors = run_within(mebibytes, *command.split())
        if status == 0:
            assert failures > 0
            return
        assert (status, errors.count("\n")) == (1, 1), errors
        assert "memory" in errors
        assert sorted(Path().iterdir()) == before
    pytest.fail("it never had enough")
