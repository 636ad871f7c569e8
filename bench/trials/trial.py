"""One problem: faltung's own choice, its peers, and the other methods that have a chance."""

import contextlib
import functools
import importlib
import re
from collections.abc import Collection, Iterator
from dataclasses import asdict
from typing import Any

import faltung
from results import MethodTime, Trial
from trials.device import Device, Run, require_agreement
from trials.operands import Operands, operands_of
from trials.peers import PEERS
from trials.problems import Problem

CANDIDATE = re.compile(r"^[* ] (\S+) +([\d.e+-]+) ms[a-z ]*?( \w+=.*)?$", re.MULTILINE)
# A method has a chance while its estimate is within this factor and this time of the best.
HOPELESS_FACTOR, HOPELESS_MS = 3, 0.01


def new_trial(title: str, device: Device) -> Trial:
    return Trial(title=title, name=device.name, problem={}, peers={}, errors={}, methods={}, failures={})


@contextlib.contextmanager
def noting_failure(trial: Trial, who: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        trial["failures"][who] = f"{type(error).__name__}: {error}"[:300]


def plan_of(given: Operands, method: str) -> Any:
    problem, kernel = given.problem, given.kernel
    if problem.kernel == "Gaussian":
        kernel = importlib.import_module("faltung.kernels").gaussian(problem.sigma)
    options: dict[str, Any] = {"mode": problem.mode, "boundary": problem.boundary, "dtype": problem.out}
    return faltung.ConvolutionPlan(given.image, kernel, axes=problem.axes, method=method, **options)


def hopeful_methods(plan: Any) -> dict[str, MethodTime]:
    """The best recipe of each."""
    found: dict[str, MethodTime] = {}
    for method, ms, recipe in CANDIDATE.findall(plan.explain().partition("candidates on")[2]):
        found.setdefault(method, MethodTime(recipe=recipe.strip(), estimated_ms=float(ms)))
    limit = HOPELESS_FACTOR * min((each["estimated_ms"] for each in found.values()), default=0) + HOPELESS_MS
    return {method: each for method, each in found.items() if each["estimated_ms"] <= limit}


def time_own_choice(trial: Trial, given: Operands) -> Any:
    """Gives the result."""
    run: Run
    if given.problem.drop_in:
        convolve = importlib.import_module("faltung.scipy.ndimage").convolve
        run = functools.partial(convolve, given.image, given.kernel, mode=given.problem.boundary)
        result = run()
    else:
        plan = plan_of(given, "auto")
        result = plan(given.image)
        run = functools.partial(plan, given.image, out=result)
        trial["chosen"], trial["methods"] = plan.method, hopeful_methods(plan)
    trial["ms"] = given.device.time(run)
    if trial.get("chosen") in trial["methods"]:
        trial["methods"][trial["chosen"]]["ms"] = trial["ms"]
    return result


def time_peer(trial: Trial, device: Device, peer: str, run: Run, result: Any) -> None:
    trial["errors"][peer] = require_agreement(run(), result)
    trial["peers"][peer] = device.time(run)


def time_method(trial: Trial, given: Operands, method: str, result: Any) -> None:
    plan = plan_of(given, method)
    out = plan(given.image)
    trial["errors"][method] = require_agreement(out, result)
    trial["methods"][method]["ms"] = given.device.time(lambda: plan(given.image, out=out))


def try_problem(device: Device, problem: Problem, forced: Collection[str] | None) -> Iterator[Trial]:
    """Gives the trial after each step, so that a crash loses only the rest. None forces every method."""
    trial, given = new_trial(str(problem), device), operands_of(problem, device)
    trial["problem"] = asdict(problem)
    result = time_own_choice(trial, given)
    yield trial
    for peer, prepare in PEERS[device.id].items():
        with noting_failure(trial, peer):
            if run := prepare(given):
                time_peer(trial, device, peer, run, result)
    yield trial
    for method in trial["methods"]:
        if method != trial["chosen"] and (forced is None or method in forced):
            with noting_failure(trial, method):
                time_method(trial, given, method, result)
            yield trial


def compile_method(device: Device, problem: Problem, method: str) -> Iterator[Trial]:
    given = operands_of(problem, device)
    plan_of(given, method)(given.image)
    yield new_trial(str(problem), device)
