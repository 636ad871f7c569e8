"""`faltung.mersenne`, against Python's integers."""

import hashlib
import json
import os
import pickle
import signal
import threading

import pytest

from faltung import mersenne

#: A test of this takes hours.
LONG = 6972593


def test_primes_and_composites():
    candidates = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31]
    for test in (mersenne.lucas_lehmer, mersenne.prp):
        assert [p for p in candidates if test(p, device="cpu").is_prime] == [2, 3, 5, 7, 13, 17, 19, 31]


def test_a_partial_run():
    result = mersenne.prp(11213, iterations=1000, shift=77, device="cpu", method="gmp", effort="estimate")
    assert (result.test, result.is_finished, result.res64) == ("prp", False, 0xFBA631FBCB73A011)
    assert (result.shift, result.device, result.method, result.proof_file) == (77, "cpu", "gmp", None)
    line = json.loads(mersenne.result_line(result))
    assert line == {"exponent": 11213, "iteration": 1000, "res64": "FBA631FBCB73A011"}


def test_a_cofactor_with_a_proof(tmp_path):
    result = mersenne.prp(163, known_factors=[150287, 704161], proof_power=2, folder=tmp_path, device="cpu")
    assert int(result.res2048, 16) == pow(3, 2**163 - 2, 2**163 - 1)
    assert result.proof_md5 == hashlib.md5(result.proof_file.read_bytes()).hexdigest()
    verdict = mersenne.verify_proof(result.proof_file, device="cpu")
    assert verdict == mersenne.Verdict(
        is_valid=True,
        exponent=163,
        proof_power=2,
        known_factors=(150287, 704161),
        is_prime=False,
        res64=result.res64,
    )
    line = json.loads(mersenne.result_line(pickle.loads(pickle.dumps(result)), user="Zoë"))
    assert (line["user"], line["known-factors"], line["proof"]["power"]) == ("Zoë", ["150287", "704161"], 2)


def test_certification(tmp_path):
    (tmp_path / "start").write_bytes((12345).to_bytes(66, "little"))
    result = mersenne.certify(523, tmp_path / "start", 40, device="cpu")
    end = pow(12345, 2**40, 2**523 - 1).to_bytes(66, "little")
    assert (result.test, result.sha3_hash) == ("certification", hashlib.sha3_256(end).digest()[::-1].hex())


def saved_iteration(folder):
    notices = []
    mersenne.prp(LONG, folder=folder, iterations=0, device="cpu", on_notice=notices.append)
    return int(notices[0].split("at iteration ")[1].split(",")[0])


def interrupt():
    os.kill(os.getpid(), signal.SIGINT)


@pytest.mark.parametrize(
    ("stop", "raised"),
    [
        (lambda: False, mersenne.CancelledError),
        (lambda: 1 / 0, ZeroDivisionError),
        (interrupt, KeyboardInterrupt),
    ],
)
@pytest.mark.usefixtures("ctrl_c")
def test_stopping_saves_the_state(tmp_path, stop, raised):
    seen = []

    def on_progress(progress):
        seen.append(progress)
        return stop() if progress.iteration > 0 else None

    with pytest.raises(raised):
        mersenne.prp(LONG, folder=tmp_path, device="cpu", on_progress=on_progress)
    assert (seen[-1].stage, seen[-1].total) == ("testing", LONG)
    assert saved_iteration(tmp_path) == seen[-1].iteration > 0


@pytest.fixture
def ctrl_c():
    """A shell starts its background jobs with the signal ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("ctrl_c")
def test_other_threads_run_and_ctrl_c_needs_no_callback(tmp_path):
    def interrupt_once_saved():
        while not list(tmp_path.glob("*.previous")) and not has_ended.wait(0.01):
            pass
        if not has_ended.is_set():
            interrupt()

    has_ended = threading.Event()
    threading.Thread(target=interrupt_once_saved).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            mersenne.prp(LONG, folder=tmp_path, device="cpu", checkpoint_seconds=0)
    finally:
        has_ended.set()
    assert saved_iteration(tmp_path) > 0


def test_notices_are_logged_by_default(tmp_path, caplog):
    (tmp_path / "M127-ll.checkpoint").write_text("100% damaged")
    assert mersenne.lucas_lehmer(127, folder=tmp_path, device="cpu").is_prime
    assert "M127-ll.checkpoint: the checkpoint is damaged" in caplog.text


@pytest.mark.parametrize(
    ("exponent", "options", "raised", "words"),
    [
        (15, {}, ValueError, "composite"),
        (2**70, {}, ValueError, "exponent"),
        (7.0, {}, TypeError, "exponent"),
        (11, {"known_factors": [29]}, ValueError, "does not divide"),
        (11, {"known_factors": "23"}, TypeError, "integer"),
        (11, {"proof_power": 2}, ValueError, "folder"),
        (11, {"dir": "."}, TypeError, "'dir'"),
        (11, {"folder": "a\0b"}, ValueError, "null"),
        (11, {"effort": "hard"}, ValueError, "effort"),
        (11, {"on_progress": 1}, TypeError, "on_progress"),
    ],
)
def test_bad_arguments(exponent, options, raised, words):
    with pytest.raises(raised, match=words):
        mersenne.prp(exponent, **options)
