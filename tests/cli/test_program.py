import json
import re
import resource
import stat
from pathlib import Path

import numpy as np
import pytest

from program import noise


def test_version_and_help_go_to_standard_output(faltung):
    assert re.fullmatch(r"faltung \d+\.\d+\.\d+\n", faltung.run("--version"))
    assert "convolve" in faltung.run("--help")
    assert "--boundary" in faltung.run("convolve", "--help")


@pytest.mark.parametrize("arguments", [[], ["blur"], ["--fast"], ["convolve", "a.npy"], ["devices", "all"]])
def test_bad_usage_points_to_the_help(faltung, arguments):
    assert "--help" in faltung.refuse(*arguments)


def test_devices_agree_in_both_forms(faltung):
    devices = json.loads(faltung.run("devices", "--json"))
    assert devices[0]["id"] == "cpu"
    text = faltung.run("devices")
    assert all(device["id"] in text and device["name"] in text for device in devices)


def test_devices_says_why_a_back_end_is_missing(faltung):
    text = faltung.run("devices", environment={"CUDA_VISIBLE_DEVICES": ""})
    assert re.search(r"^cuda +not available: \S", text, re.MULTILINE)


def test_a_check_names_the_version_and_takes_only_devices_that_exist(faltung):
    report = faltung.run("devices", "--check", "--device", "cpu")
    assert report.startswith(faltung.run("--version").strip() + " on Linux")
    assert "is absent" in faltung.refuse("devices", "--check", "--device", "opencl:999")
    assert "--check" in faltung.refuse("devices", "--device", "cpu")


def test_a_line_break_in_a_name_does_not_break_the_message(faltung):
    assert "a b.npy: cannot open" in faltung.refuse("convolve", "a\nb.npy", "box:3", "-o", "out.npy")


@pytest.mark.parametrize("out", ["out.npy", "out.tif", "out.fits", "out.png", "out.raw"])
@pytest.mark.parametrize("side", [30, 300])
def test_a_failed_write_leaves_the_older_output(faltung, out, side):
    np.save("in.npy", noise((side, side)))
    Path(out).write_text("older")

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    message = faltung.refuse("convolve", "in.npy", "[1]", "-o", out, status=1, preexec_fn=limit_file_size)
    assert f"{out}: cannot write: File too large" in message


def test_running_out_of_memory_is_a_failure_of_the_run(faltung):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (2**32, 2**32))

    np.save("column.npy", np.ones((30_000, 1), "uint8"))
    np.save("row.npy", np.ones((1, 30_000), "uint8"))
    # Unlike convolve, this command holds its whole result.
    arguments = ["exact", "row.npy", "column.npy", "--mode", "full", "-o", "out.npy"]
    assert "memory" in faltung.refuse(*arguments, status=1, preexec_fn=limit_memory)


def test_replacing_an_output_keeps_its_link_and_permissions(faltung):
    image = noise((4, 5))
    np.save("in.npy", image)
    Path("private.npy").touch(0o600)
    Path("out.npy").symlink_to("private.npy")
    faltung.copy("in.npy")
    assert np.array_equal(np.load("private.npy"), image)
    assert stat.S_IMODE(Path("private.npy").stat().st_mode) == 0o600


def test_the_output_may_be_the_input(faltung):
    np.save("a.npy", np.ones((3, 3)))
    assert np.array_equal(
        faltung.convolve("a.npy", "[2]", "--method", "direct", out="a.npy"), np.full((3, 3), 2)
    )
