"""Python's integers as the oracle of the Mersenne tests, and what those tests share."""

import contextlib
import hashlib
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


def certification(p, folder=".", squarings=50):
    """Writes a start file, and returns the line that asks for it and the hash that is right."""
    modulus, size = 2**p - 1, (p + 7) // 8
    start = pow(3, p, modulus)
    Path(folder, f"M{p}.cert").write_bytes(start.to_bytes(size, "little"))
    end = pow(start, 2**squarings, modulus).to_bytes(size, "little")
    return f"Cert={AID},1,2,{p},-1,{squarings}\n", hashlib.sha3_256(end).digest()[::-1].hex()


def results(folder=".", name="results.json.txt"):
    file = Path(folder, name)
    return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []


def exponents(folder=".", name="results.json.txt"):
    return [result["exponent"] for result in results(folder, name)]


def proofs(folder="."):
    """The MD5 of every proof and part of one, by its path in the folder."""
    files = [*Path(folder).glob("*.proof*"), *Path(folder).glob("proof/*")]
    return {str(file.relative_to(folder)): hashlib.md5(file.read_bytes()).hexdigest() for file in files}


@contextlib.contextmanager
def holding_lock(file):
    lock = Path(f"{file}.lck")
    lock.touch(exist_ok=False)
    yield
    lock.unlink()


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
