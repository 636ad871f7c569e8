"""Whenever `mersenne work` dies or its disk fills up, no result is lost or doubled."""

import itertools
import os
import random
import shutil
import signal
import tempfile
import time
from pathlib import Path

import pytest

from gimps import certification, exponents, files_of_at_most, outcome, proofs, results


@pytest.fixture(autouse=True)
def _work_in_memory(monkeypatch, _work_in_empty_folder):
    """These tests sync thousands of times, and the death of a process does not depend on a disk."""
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else None) as folder:
        monkeypatch.chdir(folder)
        yield


def folder_with(name, worktodo):
    Path(name).mkdir()
    Path(name, "worktodo.txt").write_text(worktodo)
    return Path(name)


def test_a_hundred_kills(faltung):
    def start(folder):
        return faltung.start("mersenne", "work", "--dir", folder, "--checkpoint-seconds", 0.01)

    def findings(folder):
        return [(line["exponent"], line["res64"], line.get("proof")) for line in results(folder)]

    worktodo = "Test=19991\nPRP=1,2,19993,-1\n"
    clean = folder_with("clean", worktodo)
    began = time.monotonic()
    assert outcome(start(clean))[0] == 0
    longest_life = (time.monotonic() - began) / 3
    assert exponents(clean) == [19991, 19993]

    moments, kills = random.Random(8), 0
    while kills < 100:
        folder = folder_with(f"after-{kills}-kills", worktodo)
        while True:
            process = start(folder)
            if kills < 100:
                time.sleep(moments.uniform(0, longest_life))
                process.kill()
            status, _, errors = outcome(process)
            assert errors == ""
            if status != -signal.SIGKILL:
                break
            kills += 1
        assert (status, findings(folder)) == (0, findings(clean))
        assert proofs(folder) == {"proof/19993-3.proof": results(clean)[1]["proof"]["md5"]}
        assert (folder / "worktodo.txt").read_text() == ""
        if kills < 100:
            shutil.rmtree(folder)


def submit(folder):
    """Takes the results away without a look at their lock."""
    file = folder / "results.json.txt"
    sent = exponents(folder)
    file.unlink(missing_ok=True)
    return sent


CALLS = ["write", "fsync", "linkat", "rename", "unlink"]
KILLS = [(call, "signal=KILL", moves_results) for call in CALLS for moves_results in (False, True)]
FULL_DISKS = [(call, "error=ENOSPC", False) for call in CALLS if call != "unlink"]


def faulted_folders(faltung, strace, call, fault, fill):
    """For each such call of a run, a folder that `fill` set up and whose run met the fault at that call."""
    for nth in itertools.count(1):
        folder = folder_with(f"call-{nth}", "")
        fill(folder)
        trace = Path(f"trace-{nth}")
        tracer = [*strace, "-o", trace, "-e", f"trace={call}", "-e", f"inject={call}:{fault}:when={nth}"]
        outcome(faltung.start("mersenne", "work", "--dir", folder, under=tracer))
        if trace.read_text().count(f"{call}(") < nth:
            break
        yield folder
    assert nth > 4


@pytest.mark.parametrize(("call", "fault", "moves_results"), KILLS + FULL_DISKS)
def test_a_fault_at_each_system_call(faltung, strace, call, fault, moves_results):
    """Between them, these calls come before and after every step of handing in a result."""

    def fill(folder):
        (folder / "worktodo.txt").write_text("Test=2\n# mine\nTest=2\n")

    for folder in faulted_folders(faltung, strace, call, fault, fill):
        sent = submit(folder) if moves_results else []
        faltung.run("mersenne", "work", "--dir", folder)
        assert sent + exponents(folder) == [2, 2], folder
        assert (folder / "worktodo.txt").read_text() == "# mine\n"
        left = {file.name for file in folder.iterdir()} - {"results.json.txt"}
        assert left == {"worktodo.txt", "faltung.log", "faltung.lock", "faltung.workers"}


@pytest.mark.parametrize(
    ("call", "fault"),
    [(call, "signal=KILL") for call in ("linkat", "rename", "unlink")] + [("rename", "error=ENOSPC")],
)
def test_a_fault_at_each_step_of_additions_a_certification_and_a_proof(faltung, strace, call, fault):
    def fill(folder):
        (folder / "worktodo.txt").write_text("# mine")
        (folder / "worktodo.add").write_text(f"PRP=1,2,409,-1\n{certification(127, folder)[0]}")

    for folder in faulted_folders(faltung, strace, call, fault, fill):
        # An uploader takes whatever it finds, so that must be whole and have its result.
        uploaded = {name: md5 for name, md5 in proofs(folder).items() if name.startswith("proof/")}
        assert not uploaded or exponents(folder) == [127, 409], folder
        assert not (exponents(folder) and (folder / "M127.cert").exists()), folder
        for name in uploaded:
            (folder / name).unlink()
        faltung.run("mersenne", "work", "--dir", folder)
        assert exponents(folder) == [127, 409], folder
        assert [*uploaded.items(), *proofs(folder).items()] == [
            ("proof/409-1.proof", results(folder)[1]["proof"]["md5"])
        ], folder
        assert (folder / "worktodo.txt").read_text() == "# mine\n", folder
        left = {file.name for file in folder.iterdir()} - {"results.json.txt", "proof"}
        assert left == {"worktodo.txt", "faltung.log", "faltung.lock", "faltung.workers"}, folder


@pytest.mark.parametrize("torn", [0, 1, 40, -1])
def test_a_full_disk_and_then_a_torn_line(faltung, torn):
    older = '{"exponent": 3}\n' * 100
    file = folder_with("full", "Test=521\n") / "results.json.txt"
    file.write_text(older)
    limit = files_of_at_most(len(older) + 50)
    status, line, errors = outcome(
        faltung.start("mersenne", "work", "--dir", "full", "--json", preexec_fn=limit)
    )
    assert (status, file.read_text(), Path("full/worktodo.txt").read_text()) == (1, older, "Test=521\n")
    assert "results.json.txt: cannot write" in errors

    file.write_text(older + line[:torn])
    faltung.run("mersenne", "work", "--dir", "full")
    assert (file.read_text(), Path("full/worktodo.txt").read_text()) == (older + line, "")
