"""`mersenne ll`, `prp` and `verify`."""

import hashlib
import json
import os
import pty
import re
import select
import signal
from pathlib import Path

import pytest

from gimps import LONG, fermat, files_of_at_most, last_json, lucas_lehmer, outcome, running, wait_until


def partial(faltung, test, exponent, iterations, *flags):
    line = json.loads(faltung.run("mersenne", test, exponent, "--iterations", iterations, "--json", *flags))
    assert (line["exponent"], line["iteration"]) == (exponent, iterations)
    return line["res64"]


@pytest.mark.parametrize(
    ("test", "exponent", "sentence", "status", "residue"),
    [
        ("ll", 2, "M2 is prime", "P", "0" * 16),
        ("ll", "M521", "M521 is prime", "P", "0" * 16),
        ("ll", 523, f"M523 is composite, res64 {lucas_lehmer(523)}", "C", lucas_lehmer(523)),
        ("prp", 521, "M521 is a probable prime", "P", "0" * 15 + "1"),
        ("prp", 523, f"M523 is composite, res64 {fermat(523)}", "C", fermat(523)),
    ],
)
def test_a_finished_test_prints_a_sentence_and_the_result_line(
    faltung, test, exponent, sentence, status, residue
):
    said, line = faltung.run("mersenne", test, exponent).splitlines()
    assert (said, json.loads(line)["status"], json.loads(line)["res64"]) == (sentence, status, residue)
    exit_status, out, errors = outcome(faltung.start("mersenne", test, exponent, "--json"))
    assert (exit_status, out, errors.count("\n")) == (0, line + "\n", 1)
    assert "has finished before" in errors
    assert line in Path("faltung.log").read_text()


def test_options_reach_the_result_line(faltung):
    flags = "--factors", "23", "--shift", 7, "--user", 'Zoë "z"', "--computer", "a\nb", "--dir", "new/folder"
    line = last_json(faltung.run("mersenne", "prp", 11, *flags))
    assert (line["status"], line["known-factors"], line["residue-type"]) == ("P", ["23"], 5)
    assert (line["shift-count"], line["user"], line["computer"]) == (7, 'Zoë "z"', "a\nb")
    assert list(faltung.contents()) == ["new"]


def test_iterations_count_from_the_start_also_on_resuming(faltung):
    for iterations in (0, 1, 300, 1000, 200):
        process = faltung.start("mersenne", "ll", 9941, "--iterations", iterations, "--json")
        assert last_json(outcome(process)[1])["res64"] == lucas_lehmer(9941, iterations)
    partial(faltung, "prp", 11213, 333)
    assert partial(faltung, "prp", 11213, 1000) == "FBA631FBCB73A011"


def test_resuming_at_many_iterations_gives_the_same_residue(faltung):
    for iterations in (1, 18, 19, 20, 21, 22, 23, 64, 99):
        partial(faltung, "prp", 700001, iterations)
    assert partial(faltung, "prp", 700001, 100) == partial(faltung, "prp", 700001, 100, "--dir", "whole")


@pytest.mark.parametrize("shift", [0, 1, 4422])
def test_the_shift_does_not_change_the_residue(faltung, shift):
    assert partial(faltung, "ll", 4423, 500, "--shift", shift) == lucas_lehmer(4423, 500)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("ll 9943", "9943 is composite"),
        ("prp 1", "out of range"),
        ("prp 2147483647", "out of range"),
        ("ll 99999999999999999999", "expected a prime"),
        ("ll 86,243", "'86,243'"),
        ("ll 127 --shift 127", "shift"),
        ("ll 127 --iterations -1", "--iterations"),
        ("ll 127 --checkpoint-seconds nan", "--checkpoint-seconds"),
        ("ll 127 --length 0.3K", "--length"),
        ("ll 127 --proof 3", "--proof"),
        ("prp 127 --proof 13", "--proof"),
        ("prp 11 --factors 29", "29 does not divide"),
        ("prp 11 --factors 2x", "'2x'"),
        ("verify absent.proof", "absent.proof"),
        ("work --dir absent", "absent/worktodo.txt"),
        ("", "faltung mersenne --help"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(faltung, arguments, words):
    assert words in faltung.refuse("mersenne", *arguments.split())


@pytest.mark.parametrize(
    ("flags", "words"),
    [("--length 1.25K", "1280"), ("--method fast", "'fast'"), ("--device cuda:99", "cuda")],
)
def test_what_cannot_serve_is_an_error(faltung, flags, words):
    status, out, errors = outcome(faltung.start("mersenne", "ll", 9941, *flags.split()))
    assert (status, out, errors.count("\n")) == (2, "", 1)
    assert words in errors


def test_gmp_does_not_override_the_device_of_the_environment(faltung):
    arguments = "mersenne", "ll", 127, "--method", "gmp"
    assert "cuda" in faltung.refuse(*arguments, environment={"FALTUNG_DEVICE": "cuda:99"})


def test_a_checkpoint_of_another_exponent_is_refused(faltung):
    partial(faltung, "ll", 521, 10)
    Path("M521-ll.checkpoint").rename("M607-ll.checkpoint")
    assert "M521" in faltung.refuse("mersenne", "ll", 607)


def test_a_damaged_checkpoint_falls_back_and_says_so(faltung):
    partial(faltung, "ll", 523, 10)
    partial(faltung, "ll", 523, 20)
    os.truncate("M523-ll.checkpoint", 50)
    status, out, errors = outcome(faltung.start("mersenne", "ll", 523))
    assert (status, last_json(out)["res64"]) == (0, lucas_lehmer(523))
    assert "damaged" in errors
    assert "damaged" in Path("faltung.log").read_text()


def test_a_full_disk_keeps_the_last_good_state(faltung):
    partial(faltung, "prp", 11213, 500)
    saved = Path("M11213-prp.checkpoint").read_bytes()
    status, out, errors = outcome(faltung.start("mersenne", "prp", 11213, preexec_fn=files_of_at_most(1000)))
    assert (status, out, errors.count("\n")) == (1, "", 1)
    assert Path("M11213-prp.checkpoint").read_bytes() == saved
    assert partial(faltung, "prp", 11213, 1000) == "FBA631FBCB73A011"


def test_proofs_are_valid_invalid_or_malformed(faltung):
    line = last_json(faltung.run("mersenne", "prp", 1279, "--proof", 3))
    proof = Path("1279-3.proof").read_bytes()
    assert line["proof"]["md5"] == hashlib.md5(proof).hexdigest()
    assert "valid. M1279 is a probable prime" in faltung.run("mersenne", "verify", "1279-3.proof")

    Path("changed.proof").write_bytes(proof[:-9] + bytes([proof[-9] ^ 1]) + proof[-8:])
    assert "changed.proof: the proof is invalid" in faltung.refuse(
        "mersenne", "verify", "changed.proof", status=1
    )
    Path("cut.proof").write_bytes(proof[:-1])
    assert "cut.proof: the proof is cut" in faltung.refuse("mersenne", "verify", "cut.proof")


def test_zero_middles_prove_nothing(faltung):
    header = b"PRP PROOF\nVERSION=2\nHASHSIZE=64\nPOWER=3\nNUMBER=M9949\n"
    Path("zeros.proof").write_bytes(header + (9).to_bytes(1244, "little") + bytes(3 * 1244))
    assert "invalid" in faltung.refuse("mersenne", "verify", "zeros.proof", status=1)


def test_the_result_survives_a_lost_proof_residue(faltung):
    partial(faltung, "prp", 1277, 1200, "--proof", 3)
    Path("M1277-residues/160.residue").unlink()
    status, out, errors = outcome(faltung.start("mersenne", "prp", 1277, "--proof", 3))
    assert (status, last_json(out)["res64"], last_json(out)["proof"]["power"]) == (0, fermat(1277), 2)
    assert "missing" in errors


def logged_iterations():
    log = Path("faltung.log")
    return [int(n) for n in re.findall(r"iteration (\d+)/", log.read_text() if log.exists() else "")]


@pytest.mark.parametrize(
    ("test", "number"), [("ll", signal.SIGINT), ("prp", signal.SIGTERM), ("prp", signal.SIGHUP)]
)
def test_a_signal_saves_and_the_next_run_resumes(faltung, test, number):
    def hear_hangups():
        signal.signal(signal.SIGHUP, signal.SIG_DFL)

    def run_briefly():
        seen = len(logged_iterations())
        with running(faltung.start("mersenne", test, LONG, preexec_fn=hear_hangups)) as process:
            wait_until(lambda: len(logged_iterations()) > seen)
            process.send_signal(number)
            status, out, errors = outcome(process)
        assert (status, out) == (-number, "")
        assert "saved and stopped" in errors
        return logged_iterations()[-1]

    saved = run_briefly()
    assert run_briefly() > saved > 0
    assert f"starting at iteration {saved}\n" in Path("faltung.log").read_text()


def test_a_second_process_in_the_folder_is_refused(faltung):
    Path("worktodo.txt").write_text("Test=127\n")
    with running(faltung.start("mersenne", "prp", LONG)):
        wait_until(logged_iterations)
        for command in (["ll", 127], ["work"]):
            status, out, errors = outcome(faltung.start("mersenne", *command))
            assert (status, out) == (2, "")
            assert "another test is running" in errors
    assert "M127 is prime" in faltung.run("mersenne", "work")


def test_progress_goes_to_a_terminal_and_the_log(faltung):
    screen, terminal = pty.openpty()
    shown = b""
    with running(faltung.start("mersenne", "prp", LONG, stderr=terminal)) as process:
        while not re.search(
            rb"PRP: [1-9]\d* [0-9A-F]{16} [1-9][\d.]+ us/it, 0 checks, [\d:dh ]+ left", shown
        ):
            assert select.select([screen], [], [], 60)[0], shown
            shown += os.read(screen, 4096)
        process.terminate()
        process.wait()
    os.close(screen)
    os.close(terminal)
    line = rf"iteration [1-9]\d*/{LONG}, res64 [0-9A-F]{{16}} at \d+, [\d.]+ us/it, 0 checks passed, .+ left"
    assert re.search(line, Path("faltung.log").read_text())
