"""Wisdom and the compile cache across processes, `tune`, and `bench`."""

import json
import os

import numpy as np
import pytest

from program import assert_close, noise, reference

DEVICES = [name.strip() for name in (os.environ.get("FALTUNG_TEST_DEVICES") or "cpu").split(",")]
SWEEP = ["--size", "64,80", "--kernels", "3,5x9"]


@pytest.fixture(autouse=True)
def _start_without_wisdom(faltung, tmp_path_factory):
    faltung.cache = tmp_path_factory.mktemp("cache")
    np.save(faltung.folder / "in.npy", noise((64, 80), "float32"))


def explain(faltung, *flags, **options):
    # Not separable, like the kernels that tune times.
    np.save("k.npy", kernel := np.arange(9).reshape(3, 3) ** 2 / 204)
    text = faltung.run("convolve", "in.npy", "k.npy", "-o", "out.npy", "--explain", *flags, **options)
    assert_close(np.load("out.npy"), reference(np.load("in.npy"), kernel))
    return text


def choice(text):
    return next(line for line in text.splitlines() if line.startswith("choice:"))


def cache_files(faltung):
    """A file that is written again gets a new inode or time."""
    files = [path for path in faltung.cache.rglob("*") if path.is_file()]
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in files}


def wisdom_file(faltung):
    (path,) = faltung.cache.glob("wisdom/*.json")
    return path


@pytest.mark.parametrize("device", DEVICES)
def test_a_second_process_times_and_compiles_nothing(faltung, device):
    flags = ["--device", device] + ([] if device == "cpu" else ["--method", "direct"])
    first = explain(faltung, "--plan", "measure", *flags)
    assert "measured" in first
    assert "stored wisdom" not in first
    stored = cache_files(faltung)
    for plan in ["measure", "estimate"]:
        later = explain(faltung, "--plan", plan, *flags)
        assert "stored wisdom" in later
        assert "measured" not in later
        assert choice(later) == choice(first)
    assert cache_files(faltung) == stored


def test_wisdom_decides_the_method(faltung):
    for method in ["direct", "fft"]:
        explain(faltung, "--plan", "measure", "--method", method)
    wisdom = json.loads(wisdom_file(faltung).read_text())
    for winner in ["fft", "direct"]:
        for time in wisdom["problems"][0]["times"]:
            time["seconds"] = 1e-6 if time["method"] == winner else 1
        wisdom_file(faltung).write_text(json.dumps(wisdom, indent=2))
        assert choice(explain(faltung)).startswith(f"choice: {winner} ")


def test_edited_parameters_never_reach_a_solver(faltung):
    explain(faltung, "--plan", "measure", "--method", "fft")
    wisdom = json.loads(wisdom_file(faltung).read_text())
    for time in wisdom["problems"][0]["times"]:
        time.update(parameters=dict.fromkeys(time["parameters"], -7), seconds=1e-12)
    wisdom_file(faltung).write_text(json.dumps(wisdom))
    assert "stored wisdom" not in explain(faltung)


def test_measuring_works_where_nothing_can_be_stored(faltung):
    cache = {"FALTUNG_CACHE_DIR": "in.npy/cache"}
    assert "measured" in explain(faltung, "--plan", "measure", environment=cache)
    assert "cannot store wisdom" in faltung.refuse("tune", "convolve", *SWEEP, status=1, environment=cache)


def test_tune_stores_what_convolve_then_uses(faltung):
    text = faltung.run("tune", "convolve", *SWEEP, "--candidates", 1)
    assert str(wisdom_file(faltung)) in text
    wisdom = json.loads(wisdom_file(faltung).read_text())
    assert wisdom["format"] == 1
    assert [problem["sizes"] for problem in wisdom["problems"]] == [
        [1, 1, 64, 80, 1, 3, 3],
        [1, 1, 64, 80, 1, 5, 9],
    ]
    later = explain(faltung, "--plan", "measure")
    assert "stored wisdom" in later
    assert "measured" not in later


def test_tunes_that_run_at_once_keep_each_others_times(faltung):
    runs = [faltung.start("tune", "convolve", "--size", "64,80", "--kernels", taps) for taps in range(2, 6)]
    assert [(run.communicate()[1], run.returncode) for run in runs] == [("", 0)] * 4
    assert len(json.loads(wisdom_file(faltung).read_text())["problems"]) == 4


def test_bench_reports_each_method_under_each_kernel(faltung):
    flags = ["--boundary", "mirror", "--threads", 1, "--milliseconds", 1, "--json"]
    report = json.loads(faltung.run("bench", "convolve", *SWEEP, *flags))
    assert (report["format"], report["boundary"]) == (1, "mirror")
    (device,) = report["devices"]
    assert (device["id"], device["threads"], device["size"]) == ("cpu", 1, [64, 80])
    *methods, last = dict.fromkeys(cell["method"] for cell in device["results"])
    assert (last, {"direct", "fft", "texture", "separable"} & {*methods}) == ("auto", {"direct", "fft"})
    assert [(cell["kernel"], cell["method"]) for cell in device["results"]] == [
        (kernel, method) for kernel in [[3, 3], [5, 9]] for method in [*methods, last]
    ]
    for cell in device["results"]:
        assert cell["status"] == "ok"
        assert 0 < cell["error"] < 3e-6
        assert cell["megapixels_per_second"] == pytest.approx(64 * 80 / cell["ms"] / 1e3)
        assert cell["copy_ratio"] == pytest.approx(cell["ms"] / device["copy_ms"])


def test_bench_says_which_method_cannot_serve(faltung):
    text = faltung.run("bench", "convolve", *SWEEP, "--methods", "texture,direct", "--milliseconds", 1)
    assert text.count("unsupported: method texture cannot serve on cpu") == 2
    assert text.count("direct on cpu (") == 2


@pytest.mark.parametrize("command", [["tune", "convolve"], ["bench", "convolve"]])
@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--device=gpu", "expected cpu, cuda[:N] or opencl[:N]"),
        ("--device=opencl:99", "opencl:99 is absent"),
        ("--size=0,8", "--size"),
        ("--size=2,2,2,2", "--size"),
        ("--size=8,a", "--size"),
        ("--kernels=3,0", "--kernels"),
        ("--kernels=3x", "--kernels"),
        ("--kernels=3x3x3", "more axes"),
        ("--kernels=99999", "taps"),
        ("--methods=direct,fast", "unknown method 'fast'"),
        ("--dtype=complex64", "--dtype"),
        ("--threads=-1", "--threads"),
    ],
)
def test_bad_flags_are_refused_before_anything_runs(faltung, command, flag, cause):
    assert cause in faltung.refuse(*command, flag)
    assert not any(faltung.cache.iterdir())
