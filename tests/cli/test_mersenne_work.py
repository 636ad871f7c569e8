"""`mersenne work`, beside people and programs that use the same files."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from gimps import (
    AID,
    LONG,
    certification,
    exponents,
    fermat,
    last_json,
    lucas_lehmer,
    outcome,
    results,
    running,
    wait_until,
)

WORKTODO = Path("worktodo.txt")
RESULTS = Path("results.json.txt")


def work(faltung, text, *flags):
    WORKTODO.write_bytes(text if isinstance(text, bytes) else text.encode())
    return outcome(faltung.start("mersenne", "work", *flags))


def test_every_kind_of_work(faltung):
    cert_line, cert_hash = certification(1279)
    text = f'DoubleCheck={AID},523,70,1\nPRP=N/A,1,2,1609,-1,70,0\nPRP=1,2,11,-1,"23"\n{cert_line}'
    status, out, errors = work(faltung, text, "--user", "me", "--json")
    assert (status, out, errors) == (0, RESULTS.read_text(), "")

    cert, ll, prp, cofactor = results()
    assert (ll["worktype"], ll["res64"], ll["aid"], ll["user"]) == ("LL", lucas_lehmer(523), AID, "me")
    assert (prp["res64"], prp["proof"]["power"], "aid" in prp) == (fermat(1609), 2, False)
    assert (cofactor["status"], cofactor["known-factors"]) == ("P", ["23"])
    assert cert["sha3-hash"] == cert_hash
    assert WORKTODO.read_text() == ""
    kept = {"worktodo.txt", "results.json.txt", "faltung.log", "faltung.lock", "faltung.workers", "proof"}
    assert set(faltung.contents()) == kept


def test_a_published_cofactor_residue(faltung):
    assert work(faltung, 'PRP=N/A,1,2,130439,-1,99,0,3,5,"260879"\n', "--proof", 0)[0] == 0
    (result,) = results()
    assert result["res2048"].endswith("553AE8AB0A62D1C4")
    assert "proof" not in result


def test_other_lines_stay_byte_for_byte_with_one_notice(faltung):
    pieces = [
        b"\xef\xbb\xbf[Worker #1]\r\n# caf\xe9\r\n",
        b"test = 521 \r\n",
        b"\r\nFactor=N/A,1277,60,70\r\n[Worker #2]\n",
        b"PRP=1,2,607,-1 # mine\n",
        b"PRP=1,2,127,1",
    ]
    status, _, errors = work(faltung, b"".join(pieces))
    assert (status, exponents(), WORKTODO.read_bytes()) == (0, [521, 607], b"".join(pieces[::2]))
    first, second = errors.splitlines()
    assert "worktodo.txt: line 5 stays: 'Factor'" in first
    assert "worktodo.txt: line 8 stays: 1*2^127+1" in second


def test_notices_do_not_flood(faltung):
    status, _, errors = work(faltung, "".join(f"Factor={n},60,70\n" for n in range(1000)))
    assert (status, errors.count("\n")) == (0, 11)
    assert "990 more lines" in errors


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("Test=12x7", "'12x7'"),
        ("PRP=1,2,127", "expected PRP="),
        ("Test=9943", "composite"),
        ("PRP=1,2,-7,-1", "out of range"),
        ('PRP=1,2,11,-1,"29"', "does not divide"),
        ("Cert=1,2,127,-1,9", "M127.cert"),
    ],
)
def test_a_bad_line_is_named_and_holds_up_no_other(faltung, line, words):
    status, out, errors = work(faltung, f"# mine\n{line}\n")
    assert (status, out, errors.count("\n"), RESULTS.exists()) == (2, "", 1, False)
    assert "worktodo.txt: line 2 " in errors
    assert words in errors

    status, _, errors = work(faltung, f"{line}\nTest=521\n")
    assert (status, exponents(), WORKTODO.read_text()) == (2, [521], f"{line}\n")
    assert errors.count("line 1 ") == 2, "before the next test begins, and at the end"


@pytest.mark.parametrize(
    ("flags", "words"), [("--method fast", "'fast'"), ("--device gpu", "'gpu'"), ("--length 1000M", "length")]
)
def test_a_bad_flag_is_not_blamed_on_the_lines(faltung, flags, words):
    status, out, errors = work(faltung, "Test=521\nTest=607\n", *flags.split())
    assert (status, out, errors.count("\n"), WORKTODO.read_text()) == (2, "", 1, "Test=521\nTest=607\n")
    assert words in errors
    assert "worktodo.txt" not in errors


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("mark", ["\ufeff", ""])
def test_lines_in_utf16_are_served_among_those_in_utf8(faltung, encoding, mark):
    comment = "# \u010d\u0a0a \U0001f642\r\n"
    wide = f"{mark}Test=521\r\n{comment}PRP=1,2,\u00a0127,\u22121\r\n".encode(encoding)
    status, _, errors = work(faltung, b"Test=3\n" + wide + b"Test=5\n")
    assert (status, errors, exponents()) == (0, "", [3, 521, 127, 5])
    assert WORKTODO.read_bytes() == (mark + comment).encode(encoding)


def test_a_huge_file_is_refused(faltung):
    WORKTODO.touch()
    os.truncate(WORKTODO, 1 << 30)
    status, _, errors = outcome(faltung.start("mersenne", "work"))
    assert status == 2
    assert "4 MiB" in errors


def test_a_line_given_twice_is_served_twice(faltung):
    assert work(faltung, "Test=2\nTest=2\nTest=2\nTest=2\n")[0] == 0
    assert (exponents(), WORKTODO.read_text()) == ([2] * 4, "")


def test_older_results_and_linked_files_stay(faltung):
    Path("elsewhere").mkdir()
    Path("elsewhere/results").write_text('{"exponent": 3}')
    Path("elsewhere/work").touch(0o600)
    RESULTS.symlink_to("elsewhere/results")
    WORKTODO.symlink_to("elsewhere/work")
    assert work(faltung, "Test=5\n")[0] == 0
    assert (exponents(), RESULTS.is_symlink(), WORKTODO.is_symlink()) == ([3, 5], True, True)
    assert (WORKTODO.read_text(), WORKTODO.stat().st_mode & 0o777) == ("", 0o600)


@pytest.mark.parametrize(
    ("edited", "served", "aid"),
    [
        ("Test=521\nTest=44497\n# new\n", [44497, 521], None),
        ("doublecheck = N/A,44497,70,1\n# new\n", [44497], None),
        (f"# new\nTest={AID},44497\n", [44497], AID),
        ("# new\n", [44497], None),
    ],
    ids=["added on top", "respelled", "registered", "removed"],
)
def test_edits_during_a_test(faltung, edited, served, aid):
    lock = Path("worktodo.txt.lck")
    WORKTODO.write_text("Test=44497\n")
    with running(faltung.start("mersenne", "work")) as process:
        wait_until(Path("faltung.log").exists)
        lock.touch(exist_ok=False)
        WORKTODO.write_text(edited)
        lock.unlink()
        assert outcome(process)[0] == 0
    assert (exponents(), results()[0].get("aid"), WORKTODO.read_text()) == (served, aid, "# new\n")


def test_it_waits_for_the_lock_of_another_program(faltung):
    lock = Path("results.json.txt.lck")
    lock.touch()
    WORKTODO.write_text("Test=521\n")
    with running(faltung.start("mersenne", "work")) as process:
        assert "results.json.txt.lck: waiting" in process.stderr.readline()
        process.terminate()
        assert process.wait(60) == -signal.SIGTERM
    assert (lock.exists(), results(), WORKTODO.read_text()) == (True, [], "Test=521\n")

    lock.unlink()
    faltung.run("mersenne", "work")
    assert (exponents(), WORKTODO.read_text()) == ([521], "")


def test_a_signal_keeps_the_line_and_starts_no_other(faltung):
    text = f"Test={LONG}\nTest=521\n"
    WORKTODO.write_text(text)
    with running(faltung.start("mersenne", "work")) as process:
        wait_until(Path("faltung.log").exists)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
    assert (results(), WORKTODO.read_text(), Path(f"M{LONG}-ll.checkpoint").exists()) == ([], text, True)


def interrupt_work(faltung, text, *flags):
    WORKTODO.write_text(text)
    with running(faltung.start("mersenne", "work", "--checkpoint-seconds", 0, *flags)) as process:
        wait_until(lambda: any(Path().glob("*.checkpoint")))
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
    assert results() == []


@pytest.mark.parametrize(("flags", "power"), [((), 4), (("--proof", 6), 6)])
def test_prp_goes_on_with_the_proof_that_work_began(faltung, flags, power):
    interrupt_work(faltung, f"PRPDC={AID},1,2,44497,-1\n", *flags)
    line = last_json(faltung.run("mersenne", "prp", 44497))
    assert line["proof"]["power"] == power
    assert "is valid" in faltung.run("mersenne", "verify", f"44497-{power}.proof")
    # The test was begun for this double check, so it is not repeated.
    faltung.run("mersenne", "work")
    assert results() == [line | {"aid": AID}]
    assert Path(f"proof/44497-{power}.proof").exists()


@pytest.mark.parametrize(
    ("test", "line"), [("ll", f"DoubleCheck={AID},3"), ("ll", "doublecheck=3"), ("prp", "PRPDC=1,2,3,-1")]
)
def test_a_double_check_of_a_finished_test_is_a_new_test(faltung, test, line):
    # With three shifts to draw from, an equal one would soon show.
    for shift in [0, 1, 2] * 3:
        first = last_json(faltung.run("mersenne", test, 3, "--shift", shift))
        status, _, errors = work(faltung, line)
        assert (status, results()[-1]["res64"]) == (0, first["res64"])
        assert results()[-1]["shift-count"] != shift
        assert "another shift" in errors


def test_a_double_check_that_finished_under_another_id_is_not_handed_in(faltung):
    interrupt_work(faltung, f"DoubleCheck={AID},44497\n")
    first = last_json(faltung.run("mersenne", "ll", 44497))
    assert work(faltung, f"DoubleCheck={AID[::-1]},44497\n")[0] == 0
    assert results()[0]["shift-count"] != first["shift-count"]


def test_a_first_test_that_has_finished_is_handed_in(faltung):
    first = last_json(faltung.run("mersenne", "ll", 523))
    assert work(faltung, "Test=523\n")[0] == 0
    assert results() == [first]


def on_a_disk_of(kilobytes, line):
    """For `under`. The folder `disk` is that small for the command."""
    Path("disk").mkdir(exist_ok=True)
    script = f"mount -t tmpfs -o size={kilobytes}k tmpfs disk && echo {line} > disk/worktodo.txt"
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", f'{script} && exec "$@"', "sh"]
    if subprocess.run([*command, "true"], check=False, capture_output=True).returncode != 0:
        pytest.skip("this user may not mount a small disk")
    return command


@pytest.mark.parametrize(("kilobytes", "power"), [(80, 0), (136, 1), (200, 3), (400, 4)])
def test_work_picks_a_power_that_fits_a_small_disk(faltung, kilobytes, power):
    small = on_a_disk_of(kilobytes, "PRP=1,2,44497,-1")
    status, out, errors = outcome(faltung.start("mersenne", "work", "--dir", "disk", under=small))
    assert status == 0, errors
    assert last_json(out).get("proof", {"power": 0})["power"] == power
    assert ("the disk has room for" in errors) == (power < 4)


def test_a_power_that_does_not_fit_is_refused_with_both_sizes(faltung):
    small = on_a_disk_of(200, "PRP=1,2,86243,-1")
    status, _, errors = outcome(faltung.start("mersenne", "work", "--dir", "disk", "--proof", 3, under=small))
    assert status == 1
    assert re.search(r"needs 2\d\d kB of disk space, and \d{3} kB are free", errors)
