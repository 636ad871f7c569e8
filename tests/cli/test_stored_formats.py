"""Each sample was written by the first release with its format, and is never regenerated."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import tifffile

from gimps import AID, fermat, outcome, proofs, results

SAMPLES = Path(__file__).parent / "samples"
BENCHMARKS = {
    "convolve": "--size 64,64 --kernels 3 --methods auto",
    "convert": "--size 64,64",
    "fft": "--sizes 16x16",
    "exact": "--bits 1000 --cases integers,rates --methods auto",
    "mersenne": "--exponents 1279 --methods gmp",
    "compare": "--side 64",
}


def sample(name):
    return json.loads((SAMPLES / name).read_text(encoding="utf-8"))


def leaves(value, path=()):
    """Each plain value by its path of keys and indices."""
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {leaf: plain for key, item in items for leaf, plain in leaves(item, (*path, key)).items()}


def assert_keeps_keys_and_types(new, old):
    def types(document):
        return {(path, type(value)) for path, value in leaves(document).items()}

    assert types(old) - types(new) == set()


def test_a_proof_still_verifies_and_is_still_what_is_written(faltung):
    assert "M607 is a probable prime" in faltung.run("mersenne", "verify", SAMPLES / "607-2.proof")
    faltung.run("mersenne", "prp", 607, "--proof", 2)
    assert Path("607-2.proof").read_bytes() == (SAMPLES / "607-2.proof").read_bytes()


def test_a_due_result_is_still_handed_in(faltung):
    shutil.copy(SAMPLES / "faltung.result-due", faltung.folder)
    Path("worktodo.txt").write_text("Test=607\n")
    faltung.start("mersenne", "work").communicate()
    assert Path("results.json.txt").read_text() == sample("faltung.result-due")["result"] + "\n"
    assert Path("worktodo.txt").read_text() == ""


@pytest.mark.parametrize("is_renamed", [False, True])
def test_a_folder_that_0_1_0_left_in_mid_test_resumes_and_hands_in_both_proofs(faltung, is_renamed):
    """It had handed in M607, whose proof lies beside the work file, and was stopped halfway through M9973."""
    shutil.copytree(SAMPLES / "work-0.1.0/in-mid-test", ".", dirs_exist_ok=True)
    (older,) = results()
    stopped_at = re.findall(r"iteration (\d+)/9973", Path("faltung.log").read_text())[-1]
    work_file, results_file, flags = "worktodo.txt", "results.json.txt", []
    if is_renamed:
        work_file = Path(work_file).rename("worktodo-0.txt")
        results_file = Path(results_file).rename("results-0.txt")
        flags = ["--work-file", work_file, "--results-file", results_file]

    status, _, errors = outcome(faltung.start("mersenne", "work", *flags))
    assert (status, errors.count("\n")) == (0, 1)
    assert "607-1.proof: moved to ./proof/607-1.proof" in errors
    assert f"M9973 PRP: starting at iteration {stopped_at}\n" in Path("faltung.log").read_text()
    first, second = results(name=results_file)
    # Python's integers give this residue, and an unbroken run of 0.1.0 this proof.
    res64, md5 = "36EA61AE9EBCDE07", "4d781b0901f4b62f0234b84cca699c2d"
    assert (first, second["res64"], second["proof"]["md5"], second["aid"]) == (older, res64, md5, AID)
    assert proofs() == {"proof/607-1.proof": older["proof"]["md5"], "proof/9973-3.proof": md5}
    assert res64 in faltung.run("mersenne", "verify", "proof/9973-3.proof")
    assert (Path(work_file).read_text(), list(Path().glob("M*"))) == ("", [])


@pytest.mark.parametrize("moment", ["proof-written", "result-due"])
def test_a_test_that_0_1_0_finished_is_handed_in_with_its_proof(faltung, moment):
    folder = SAMPLES / "work-0.1.0" / moment
    shutil.copytree(folder, ".", dirs_exist_ok=True)
    faltung.run("mersenne", "work")
    (result,) = results()
    assert (result["res64"], result["aid"]) == (fermat(1609), AID)
    assert proofs() == {"proof/1609-2.proof": result["proof"]["md5"]}
    assert proofs(folder) == {"1609-2.proof": result["proof"]["md5"]}
    assert Path("faltung.log").read_text().count("starting at") == 1, "it is not run again"
    assert (Path("worktodo.txt").read_text(), list(Path().glob("M*"))) == ("", [])


def test_a_receipt_of_format_2_is_still_handed_in(faltung):
    shutil.copytree(SAMPLES / "receipt-2", ".", dirs_exist_ok=True)
    faltung.run("mersenne", "work")
    assert Path("results-0.txt").read_text() == sample("receipt-2/faltung.result-due")["result"] + "\n"
    assert (Path("worktodo-0.txt").read_text(), Path("M127.cert").exists()) == ("", False)


def test_result_line(faltung):
    line = json.loads(faltung.run("mersenne", "ll", 607, "--json"))
    assert_keeps_keys_and_types(line, json.loads(sample("faltung.result-due")["result"]))


def test_compare_gives_every_value_of_its_sample(faltung):
    reference = np.zeros((6, 8), np.uint8)
    reference[1:4, 1:5], reference[5, 7] = 1, 2
    np.save("reference.npy", reference)
    np.save("prediction.npy", np.roll(reference == 1, 1, axis=1).astype(np.uint8))
    new = leaves(
        json.loads(faltung.run("compare", "prediction.npy", "reference.npy", "--distances", "--json"))
    )
    old = leaves(sample("compare.json"))
    assert {path: new[path] for path in old} == pytest.approx(old)


def test_info(faltung):
    metadata = {"axes": "CYX", "Name": "cells", "PhysicalSizeX": 0.25, "PhysicalSizeY": 0.5}
    tags = [(42113, "s", 0, "-1", True)]
    tifffile.imwrite("in.ome.tif", np.zeros((2, 6, 8), "int16"), metadata=metadata, extratags=tags)
    new, old = leaves(json.loads(faltung.run("info", "in.ome.tif", "--json"))), leaves(sample("info.json"))
    assert {path: new[path] for path in old} == old


def test_devices(faltung):
    assert_keeps_keys_and_types(json.loads(faltung.run("devices", "--json")), sample("devices.json"))


@pytest.mark.parametrize("name", BENCHMARKS)
def test_benchmark(faltung, name):
    new = json.loads(faltung.run("bench", name, *BENCHMARKS[name].split(), "--milliseconds", 1, "--json"))
    assert (new["format"], new["benchmark"]) == (1, name)
    assert_keeps_keys_and_types(new, sample(f"bench-{name}.json"))


def test_benchmark_of_hard_data(faltung):
    flags = [*BENCHMARKS["convolve"].split(), "--data", "stars", "--milliseconds", 1, "--json"]
    new = json.loads(faltung.run("bench", "convolve", *flags))
    assert (new["format"], new["benchmark"]) == (1, "convolve-data")
    assert_keeps_keys_and_types(new, sample("bench-convolve-data.json"))
