"""Tests of 2^p - 1 that check themselves, for a prime exponent p up to 2,000,000,000.

The calls release the GIL. Ctrl-C, or an exception from a callback, is raised once the state is saved.
"""

import logging
import operator
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, SupportsIndex, TypeAlias, TypedDict, Unpack, get_args

from faltung import _native
from faltung._options import Effort, MersenneOptions, integer, real, text
from faltung._process import usable_device

__all__ = [
    "CancelledError",
    "Options",
    "Progress",
    "Result",
    "Verdict",
    "certify",
    "lucas_lehmer",
    "prp",
    "result_line",
    "verify_proof",
]

_Test: TypeAlias = Literal["lucas_lehmer", "prp", "certification"]
_Stage: TypeAlias = Literal["testing", "proving", "verifying"]


class CancelledError(RuntimeError):
    """`on_progress` returned False. With a folder, the same call resumes the test."""


@dataclass(frozen=True, kw_only=True)
class Progress:
    """`iteration` and `total` count the stage's steps. `res64` is unchecked, and of `res64_iteration`."""

    stage: _Stage
    iteration: int
    total: int
    res64: int
    res64_iteration: int
    microseconds_per_iteration: float
    seconds_left: float
    checks_passed: int
    checks_failed: int


@dataclass(frozen=True, kw_only=True)
class Result:
    """What a test found. A run with `iterations` is not finished, and finds only `res64`.

    `is_prime` is proved by Lucas-Lehmer and probable by PRP; with known factors it speaks of the cofactor.
    `res2048` and `residue_type` are PRP's, and `sha3_hash` a certification's. `timestamp` counts seconds
    since 1970.
    """

    test: _Test
    exponent: int
    iteration: int
    is_finished: bool
    is_prime: bool
    res64: int
    res2048: str
    residue_type: int
    known_factors: tuple[int, ...]
    proof_power: int
    proof_md5: str
    proof_file: Path | None
    sha3_hash: str
    shift: int
    checks_passed: int
    checks_failed: int
    device: str
    method: str
    length: int
    timestamp: int


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """Whether a proof is valid. If so, `is_prime` and `res64` are what it shows."""

    is_valid: bool
    exponent: int
    proof_power: int
    known_factors: tuple[int, ...]
    is_prime: bool
    res64: int


class Options(TypedDict, total=False):
    """The keyword arguments that every test takes.

    Attributes:
        device: "auto", "cpu", "cuda[:N]" or "opencl[:N]".
        method: "auto", "m31-m61", "m61", "float64-m31", "direct" or "gmp".
        length: The transform's length in words; by default the fastest.
        effort: "estimate" or "measure". By default a long run measures its candidates.
        folder: Holds checkpoints and proofs, for one test at a time. A test resumes from it, and a finished
            one is reported again at once. By default nothing is stored.
        checkpoint_seconds: By default 600.
        shift: The first residue is multiplied by 2^shift; by default it is random.
        iterations: Stops at this iteration, counted from the test's start.
        on_progress: Called a few times a second. Returning False raises `CancelledError`.
        on_notice: Gets a line on what was survived, such as a failed check. By default that is a warning of
            the logger "faltung.mersenne".
    """

    device: str
    method: str
    length: int
    effort: Effort | None
    folder: str | os.PathLike[str] | None
    checkpoint_seconds: float
    shift: int | None
    iterations: int | None
    on_progress: Callable[[Progress], object] | None
    on_notice: Callable[[str], object] | None


def lucas_lehmer(exponent: SupportsIndex, **options: Unpack[Options]) -> Result:
    """Iteration n is n steps of x^2 - 2 from 4. The Jacobi check catches half of all errors."""
    return _result(_native.lucas_lehmer(integer("exponent", exponent, 64), _checked(options)))


def prp(
    exponent: SupportsIndex,
    *,
    known_factors: Iterable[SupportsIndex] = (),
    proof_power: int = 0,
    **options: Unpack[Options],
) -> Result:
    """Iteration n is n squarings of 3. The Gerbicz check covers every one.

    With `known_factors` the test is of what remains of 2^p - 1. A `proof_power` from 1 to 12 writes a proof,
    and needs a `folder` with room for 2^power residues. With 0, only a resumed test that began with a proof
    writes one.
    """
    factors = [str(operator.index(factor)) for factor in known_factors]
    power = integer("proof_power", proof_power)
    return _result(_native.prp(integer("exponent", exponent, 64), factors, power, _checked(options)))


def certify(
    exponent: SupportsIndex,
    start: str | os.PathLike[str],
    squarings: SupportsIndex,
    **options: Unpack[Options],
) -> Result:
    """Squares the residue in the file `start`, of ceil(p / 8) little-endian bytes, and hashes the result."""
    count = integer("squarings", squarings, 64)
    return _result(_native.certify(integer("exponent", exponent, 64), _path(start), count, _checked(options)))


def verify_proof(file: str | os.PathLike[str], **options: Unpack[Options]) -> Verdict:
    """Checks a GIMPS proof of version 2. An invalid one is a verdict, and a malformed file a ValueError.

    The options `folder`, `checkpoint_seconds`, `shift` and `iterations` have no effect here.
    """
    fields = _native.verify_proof(_path(file), _checked(options))
    fields["known_factors"] = tuple(map(int, fields["known_factors"]))
    return Verdict(**fields)


def result_line(result: Result, *, user: str = "", computer: str = "", aid: str = "") -> str:
    """The JSON object that GIMPS takes, or for an unfinished test its exponent, iteration and res64."""
    if not isinstance(result, Result):
        raise TypeError(f"result is {result!r}; expected what a test returned")
    fields = vars(result) | {
        "test": get_args(_Test).index(result.test),
        "known_factors": list(map(str, result.known_factors)),
        "proof_file": result.proof_file or "",
    }
    return _native.result_line(fields, text("user", user), text("computer", computer), text("aid", aid))


def _result(fields: dict[str, Any]) -> Result:
    fields["test"] = get_args(_Test)[fields["test"]]
    fields["known_factors"] = tuple(map(int, fields["known_factors"]))
    fields["proof_file"] = fields["proof_file"] if fields["proof_power"] else None
    return Result(**fields)


def _path(path: str | os.PathLike[str]) -> str:
    name = os.fsdecode(path)
    if "\0" in name:
        raise ValueError(f"the path {name!r} holds a null character")
    return name


def _reporter(on_progress: Callable[[Progress], object]) -> Callable[[dict[str, Any]], None]:
    def report(fields: dict[str, Any]) -> None:
        progress = Progress(**fields | {"stage": get_args(_Stage)[fields["stage"]]})
        answer = on_progress(progress)
        if answer is not None and not answer:
            raise CancelledError(f"on_progress stopped the test at iteration {progress.iteration}")

    return report


def _checked(given: Options) -> MersenneOptions:
    if unknown := given.keys() - Options.__annotations__.keys():
        raise TypeError(f"unknown option {min(unknown)!r}; expected {', '.join(Options.__annotations__)}")
    effort, folder = given.get("effort"), given.get("folder")
    shift, iterations = given.get("shift"), given.get("iterations")
    on_progress, on_notice = given.get("on_progress"), given.get("on_notice")
    if effort not in (None, *get_args(Effort)):
        raise ValueError(f"unknown effort {effort!r}; expected one of estimate, measure")
    for name, callback in (("on_progress", on_progress), ("on_notice", on_notice)):
        if callback is not None and not callable(callback):
            raise TypeError(f"{name} is {callback!r}; expected a function")
    return MersenneOptions(
        device=usable_device(text("device", given.get("device", "auto")), "cpu"),
        method=text("method", given.get("method", "auto")),
        length=integer("length", given.get("length", 0), 64),
        measures=None if effort is None else effort == "measure",
        folder="" if folder is None else _path(folder),
        checkpoint_seconds=real("checkpoint_seconds", given.get("checkpoint_seconds", 600)),
        shift=None if shift is None else integer("shift", shift, 64),
        iterations=None if iterations is None else integer("iterations", iterations, 64),
        on_progress=None if on_progress is None else _reporter(on_progress),
        on_notice=logging.getLogger(__name__).warning if on_notice is None else on_notice,
    )
