"""`mersenne work` beside AutoPrimeNet, whose part the tests play with files alone."""

import contextlib
import ctypes
import hashlib
import json
import os
import signal
import struct
import tempfile
import time
from pathlib import Path

import pytest

from gimps import (
    AID,
    LONG,
    certification,
    exponents,
    holding_lock,
    last_json,
    outcome,
    proofs,
    results,
    running,
    wait_until,
)

WORKTODO = Path("worktodo.txt")
ADDITIONS = Path("worktodo.add")
LOG = Path("faltung.log")


def worker(faltung, number, *flags):
    names = ["--work-file", f"worktodo-{number}.txt", "--results-file", f"results-{number}.txt"]
    return faltung.start("mersenne", "work", *names, *flags)


def append(file, text):
    with holding_lock(file), file.open("a") as stream:
        stream.write(text)


def times_logged(words):
    return LOG.read_text().count(words) if LOG.exists() else 0


@contextlib.contextmanager
def held_until_its_next_look(process):
    """Freezes a worker in its test for the second that passes between two looks at its files."""
    wait_until(lambda: times_logged("us/it"))
    process.send_signal(signal.SIGSTOP)
    yield
    time.sleep(1.05)
    process.send_signal(signal.SIGCONT)


@contextlib.contextmanager
def events_in(*folders):
    """Lists what inotify tells of each file that is written or moved into the folders, in order."""
    kinds = {0x2: "written", 0x80: "moved in", 0x100: "created"}
    libc, events = ctypes.CDLL(None), []
    with os.fdopen(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as queue:
        watches = {
            libc.inotify_add_watch(queue.fileno(), name.encode(), sum(kinds)): name for name in folders
        }
        yield events
        data = queue.read(1 << 20)
    while data:
        watch, kind, _, length = struct.unpack_from("iIII", data)
        name = data[16 : 16 + length].rstrip(b"\0").decode()
        events.append((Path(watches[watch], name), kinds[kind & sum(kinds)]))
        data = data[16 + length :]


def assert_only_renamed_into_place(events, name):
    assert [kind for path, kind in events if path == Path(name)] == ["moved in"]
    assert events.index((Path("results.json.txt"), "written")) < events.index((Path(name), "moved in"))


def test_a_proof_is_renamed_into_its_folder_after_its_result(faltung):
    Path("proof").mkdir()
    WORKTODO.write_text(f"PRP={AID},FFT2=4K,1,2,1609,-1,70,0\n")
    with events_in(".", "proof") as events:
        assert "the proof is ./proof/1609-2.proof" in faltung.run("mersenne", "work")
    assert_only_renamed_into_place(events, "proof/1609-2.proof")
    assert proofs() == {"proof/1609-2.proof": results()[0]["proof"]["md5"]}
    assert "is valid" in faltung.run("mersenne", "verify", "proof/1609-2.proof")


def test_the_folder_of_proofs_may_be_on_another_disk(faltung):
    if not os.access("/dev/shm", os.W_OK) or Path("/dev/shm").stat().st_dev == Path().stat().st_dev:
        pytest.skip("there is no second file system")
    WORKTODO.write_text("PRP=1,2,1609,-1\n")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as elsewhere:
        Path("proof").symlink_to(elsewhere)
        with events_in(".", "proof") as events:
            faltung.run("mersenne", "work")
        assert_only_renamed_into_place(events, "proof/1609-2.proof")
        assert proofs() == {"proof/1609-2.proof": results()[0]["proof"]["md5"]}


def test_a_proof_that_awaits_its_upload_is_not_replaced(faltung):
    WORKTODO.write_text('PRP=1,2,1031,-1\nPRP=1,2,1031,-1,"2063"\nPRP=1,2,1031,-1\n')
    assert "proof/1031-1-2.proof" in faltung.run("mersenne", "work")
    number, cofactor, again = (result["proof"]["md5"] for result in results())
    assert proofs() == {"proof/1031-1.proof": number, "proof/1031-1-2.proof": cofactor}
    assert number == again != cofactor


def test_a_proof_without_a_result_in_the_file_stays(faltung):
    md5 = last_json(faltung.run("mersenne", "prp", 1031, "--proof", 1))["proof"]["md5"]
    Path("results.json.txt").write_text(
        '"proof" is no JSON\n{"exponent":1031,"proof":{"power":1,"md5":"0"}}\n'
    )
    WORKTODO.write_text("Test=3\n")
    faltung.run("mersenne", "work")
    assert proofs() == {"1031-1.proof": md5}


def test_a_damaged_proof_is_not_offered_for_upload(faltung):
    line = last_json(faltung.run("mersenne", "prp", 1031, "--proof", 1))
    os.truncate("1031-1.proof", 100)
    WORKTODO.write_text("PRP=1,2,1031,-1\n")
    status, _, errors = outcome(faltung.start("mersenne", "work"))
    assert (status, results(), list(proofs())) == (0, [line], ["1031-1.proof"])
    assert "has been moved, deleted or changed" in errors


def test_a_proof_that_cannot_be_moved_yet_is_moved_by_the_next_run(faltung):
    Path("proof").touch()
    WORKTODO.write_text("PRP=1,2,1031,-1\n")
    status, _, errors = outcome(faltung.start("mersenne", "work"))
    assert status == 1
    assert "proof: cannot create the folder" in errors
    Path("proof").unlink()
    assert faltung.run("mersenne", "work") == ""
    assert (exponents(), list(proofs()), WORKTODO.read_text()) == ([1031], ["proof/1031-1.proof"], "")


def test_certifications_come_first_and_their_starts_go(faltung):
    (first, first_hash), (second, second_hash) = certification(1279), certification(521)
    Path("M607.cert").write_bytes(b"awaits its line")
    WORKTODO.write_text(f"Test=3\n{first}Test=5\n{second}{second}")
    faltung.run("mersenne", "work")
    assert exponents() == [1279, 521, 521, 3, 5]
    assert [result["sha3-hash"] for result in results()[:3]] == [first_hash, second_hash, second_hash]
    assert list(Path().glob("*.cert")) == [Path("M607.cert")]


def test_a_start_serves_no_second_assignment(faltung):
    line, _ = certification(521)
    other = line.replace(AID, AID[::-1])
    WORKTODO.write_text(line + other)
    status, _, errors = outcome(faltung.start("mersenne", "work"))
    assert (status, [result["aid"] for result in results()], WORKTODO.read_text()) == (2, [AID], other)
    assert "M521.cert" in errors


def test_a_certification_that_the_length_cannot_hold_stops_no_other_line(faltung):
    line, _ = certification(44497)
    WORKTODO.write_text(f"Test=4423\n{line}")
    status, _, errors = outcome(faltung.start("mersenne", "work", "--method", "m31-m61", "--length", 512))
    assert (status, exponents(), WORKTODO.read_text()) == (2, [4423], line)
    assert Path("M44497.cert").exists()
    assert "line 2 stays" in errors


@pytest.mark.parametrize("file", [WORKTODO, ADDITIONS], ids=str)
def test_a_certification_pauses_a_test_which_then_ends_with_its_proof(faltung, file):
    WORKTODO.write_text("PRP=1,2,44497,-1\n")
    with running(faltung.start("mersenne", "work")) as process:
        with held_until_its_next_look(process):
            WORKTODO.write_text(f"Test=521\nPRP={AID},1,2,44497,-1\n")
            line, expected = certification(1279)
            append(file, line)
        status, _, errors = outcome(process)
    assert (status, errors) == (0, "faltung: M44497 PRP: saved and paused for a certification\n")
    cert, prp, _ = results()
    assert (cert["sha3-hash"], prp["status"], prp["aid"]) == (expected, "P", AID)
    assert proofs() == {"proof/44497-4.proof": prp["proof"]["md5"]}
    assert (WORKTODO.read_text(), ADDITIONS.exists()) == ("", False)


def test_only_a_certification_that_can_start_pauses_a_test(faltung):
    line, expected = certification(1279)
    start = Path("M1279.cert")
    whole = start.read_bytes()
    start.write_bytes(whole[:-1])
    Path("M521.cert").write_bytes(bytes(66))
    WORKTODO.write_text(f"Test={LONG}\n{line}Cert=1,2,521,-1,9\nCert=1,2,607,-1,9\n")
    with running(faltung.start("mersenne", "work", "--threads", 1)) as process:
        with held_until_its_next_look(process):
            ADDITIONS.write_text("Test=3\n")
        time.sleep(0.5)
        assert (times_logged("stays"), times_logged("paused")) == (3, 0)
        start.write_bytes(whole)
        wait_until(lambda: times_logged("LL: starting at") == 2)
    assert ([result["sha3-hash"] for result in results()], times_logged("paused")) == ([expected], 1)
    assert times_logged("LL: starting at iteration 0\n") == 1


def test_a_lock_on_the_work_file_does_not_hold_up_a_running_test(faltung):
    WORKTODO.write_text("Test=44497\n")
    with running(faltung.start("mersenne", "work")) as process:
        with held_until_its_next_look(process):
            append(WORKTODO, certification(1279)[0])
            Path("worktodo.txt.lck").touch()
        assert "worktodo.txt.lck: waiting" in process.stderr.readline()
        Path("worktodo.txt.lck").unlink()
        assert outcome(process)[0] == 0
    assert exponents() == [44497, 1279]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_additions_go_to_the_end_of_the_work_file(faltung, encoding):
    WORKTODO.write_text("Test=3\n# mine")
    ADDITIONS.write_bytes("Test=5\r\n# caf\u00e9\r\nTest=3".encode(encoding))
    faltung.run("mersenne", "work")
    assert (exponents(), ADDITIONS.exists()) == ([3, 5, 3], False)
    assert WORKTODO.read_bytes() == "# mine\n# caf\u00e9\r\n".encode()


def test_additions_need_no_work_file_and_wait_for_their_lock(faltung):
    ADDITIONS.write_text("Test=3\nTest=5")
    Path("worktodo.add.lck").touch()
    with running(faltung.start("mersenne", "work")) as process:
        assert "worktodo.add.lck: waiting" in process.stderr.readline()
        ADDITIONS.write_text("Test=3\nTest=521\n")
        Path("worktodo.add.lck").unlink()
        assert outcome(process)[0] == 0
    assert exponents() == [3, 521]


def test_additions_that_are_too_large_stay(faltung):
    WORKTODO.write_text("Test=3\n")
    ADDITIONS.write_text("#" * (4 << 20))
    status, _, errors = outcome(faltung.start("mersenne", "work"))
    assert (status, WORKTODO.read_text(), ADDITIONS.stat().st_size) == (2, "Test=3\n", 4 << 20)
    assert "worktodo.add: is too large" in errors


def test_named_files_are_the_only_ones_used(faltung):
    for name, text in {"worktodo-0.txt": "Test=3", "worktodo-0.add": "Test=5", WORKTODO: "Test=7"}.items():
        Path(name).write_text(text)
    assert outcome(worker(faltung, 0))[0] == 0
    assert (exponents(name="results-0.txt"), results(), WORKTODO.read_text()) == ([3, 5], [], "Test=7")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--work-file", "gimps/worktodo.txt"], "without a folder"),
        (["--results-file", ""], "without a folder"),
        (["--results-file", "worktodo.txt"], "is both"),
        (["--work-file", "worktodo.add"], "other uses"),
        (["--results-file", "faltung.log"], "other uses"),
        (["--results-file", os.fsdecode(b"caf\xe9.txt")], "not UTF-8"),
        (["--work-file", "absent.txt"], "absent.txt"),
    ],
)
def test_names_that_cannot_serve_are_refused(faltung, flags, words):
    WORKTODO.write_text("Test=3\n")
    assert words in faltung.refuse("mersenne", "work", *flags)


def test_workers_share_a_folder_but_no_work_file_and_no_test(faltung):
    Path("worktodo-0.txt").write_text(f"Test={LONG}\n")
    Path("worktodo-1.txt").write_text(f"DoubleCheck={LONG}\nPRP=1,2,1609,-1\n")
    with running(worker(faltung, 0, "--threads", 1)) as first:
        wait_until(LOG.exists)
        first.send_signal(signal.SIGSTOP)
        status, _, errors = outcome(worker(faltung, 1))
        assert (status, errors.count("\n")) == (0, 1)
        assert "line 1 stays: another worker" in errors
        assert "another worker is serving this file" in outcome(worker(faltung, 0))[2]
        assert "another test is running" in faltung.refuse("mersenne", "ll", 127)
    assert (exponents(name="results-1.txt"), list(proofs())) == ([1609], ["proof/1609-2.proof"])
    assert Path("worktodo-1.txt").read_text() == f"DoubleCheck={LONG}\n"


def test_workers_may_share_a_results_file(faltung):
    shares = [[3, 5, 7] * 4, [13, 17, 19] * 4, [31, 61, 89] * 4]
    for number, share in enumerate(shares):
        Path(f"{number}.txt").write_text("".join(f"Test={p}\n" for p in share))
    workers = [faltung.start("mersenne", "work", "--work-file", f"{number}.txt") for number in range(3)]
    assert [outcome(process)[0] for process in workers] == [0, 0, 0]
    assert [[p for p in exponents() if p in share] for share in shares] == shares


def leave_a_result_due(faltung):
    """Worker 0 dies while it waits to append the result of a certification."""
    Path("worktodo-0.txt").write_text(certification(1279)[0])
    with holding_lock("results-0.txt"), running(worker(faltung, 0)):
        wait_until(lambda: not Path("M1279.cert").exists())


def test_any_worker_hands_in_what_another_left_and_spares_a_newer_start(faltung):
    leave_a_result_due(faltung)
    Path("M1279.cert").write_bytes(hashlib.shake_128().digest(160))
    Path("worktodo-1.txt").write_text("Test=3\n")
    assert outcome(worker(faltung, 1))[0] == 0
    assert (exponents(name="results-0.txt"), exponents(name="results-1.txt")) == ([1279], [3])
    assert (Path("worktodo-0.txt").read_text(), Path("M1279.cert").exists()) == ("", True)


def test_a_receipt_of_a_later_format_is_refused_and_stays(faltung):
    leave_a_result_due(faltung)
    receipt = Path("faltung.result-due")
    receipt.write_text(json.dumps(json.loads(receipt.read_text()) | {"format": 3}))
    assert "use a later faltung" in faltung.refuse("mersenne", "work")
