"""Python's integers as the oracle of the Mersenne tests, and what those tests share."""

import contextlib
import json
import resource
import time
from pathlib import Path

AID = "0123456789ABCDEF0123456789ABCDEF"
#: A test of this takes hours, so it is still running whenever it is looked at.
LONG = 6972593


def res64(residue):
    return f"{residue % 2**64:016X}"


def lucas_lehmer(p, iterations=None):
    modulus, residue = 2**p - 1, 4
    for _ in range(p - 2 if iterations is None else iterations):
        square = residue * residue + modulus - 2
        residue = ((square & modulus) + (square >> p)) % modulus
    return res64(residue)


def fermat(p):
    return res64(pow(3, 2**p - 2, 2**p - 1))


def last_json(out):
    return json.loads(out.splitlines()[-1])


def results(folder="."):
    file = Path(folder, "results.json.txt")
    return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []


def exponents(folder="."):
    return [result["exponent"] for result in results(folder)]


def outcome(process):
    """The exit status, standard output and standard error."""
    out, errors = process.communicate(timeout=120)
    return process.returncode, out, errors


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@contextlib.contextmanager
def running(process):
    with process:
        try:
            yield process
        finally:
            process.kill()


def files_of_at_most(size):
    """For `preexec_fn`. A write past this size is cut short and then fails, as on a full disk."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
