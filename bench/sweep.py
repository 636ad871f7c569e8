"""Looks for losses: times problems beside their best peers, and `auto` beside the other methods.

Writes results for report.py after each problem, and ends with the worst ratios. The status is 1 if faltung
failed, or if no peer confirmed a result.
"""

import argparse
import os
import sys
import time
from collections import deque
from dataclasses import replace
from pathlib import Path

from results import Results, Trial
from runner import FOLDER
from trials.device import Device
from trials.filters import filter_jobs
from trials.problems import SHAPES, random_problem, shrunk
from trials.summary import summary
from trials.trial import compile_method, try_problem
from trials.workers import Job, outcomes

PROBLEMS = 200
LOG2_SAMPLES = {"cuda": 26, "cpu": 21}
BUDGET_MS = {"random": 9, "shapes": 60, "filters": 60}
COMPILING_SHARE = 0.6


def jobs_of(arguments: argparse.Namespace) -> list[Job]:
    samples = 2 ** (arguments.log2_samples or LOG2_SAMPLES[arguments.device])
    if arguments.set == "filters":
        jobs = filter_jobs(arguments.program)
    else:
        problems = [shrunk(problem, samples) for problem in SHAPES]
        if arguments.set == "random":
            problems = [random_problem(number, samples) for number in range(PROBLEMS)]
        forced = () if arguments.auto_only else None
        jobs = [Job(number, try_problem, (problem, forced)) for number, problem in enumerate(problems)]
    return [job for job in jobs[: arguments.first] if not arguments.only or job.number in arguments.only]


def compiled(jobs: list[Job], device: Device, processes: int, deadline: float) -> list[Job]:
    """Fills the disk caches, forced methods last. Gives the jobs cut to what was reached in time."""
    problems = {job.number: job.arguments[0] for job in jobs}
    forcing = {job.number for job in jobs if job.arguments[1] is None}
    queue = deque(Job(number, try_problem, (problem, ())) for number, problem in problems.items())
    ready: dict[int, list[str]] = {}
    for outcome in outcomes(queue, replace(device, budget_ms=0), processes, deadline):
        number, trial = outcome.job.number, outcome.trial
        if outcome.job.steps is compile_method:
            ready[number].append(outcome.job.arguments[1])
            continue
        ready[number] = []
        if trial and number in forcing:
            others = [method for method in trial["methods"] if method != trial["chosen"]]
            queue.extend(Job(number, compile_method, (problems[number], method)) for method in others)
    print(f"Compiled {len(ready)} of {len(jobs)} problems; {len(queue)} jobs were not started", flush=True)
    return [Job(number, try_problem, (problems[number], ready[number])) for number in sorted(ready)]


def measure(arguments: argparse.Namespace) -> dict[int, Trial]:
    start, jobs, results = time.monotonic(), jobs_of(arguments), Results()
    device = Device(arguments.device, arguments.budget_ms or BUDGET_MS[arguments.set])
    results.save(arguments.output)
    if device.is_gpu:
        seconds = arguments.compile_seconds or COMPILING_SHARE * arguments.seconds
        jobs = compiled(jobs, device, arguments.processes, start + seconds)
    print(f"Timing {len(jobs)} problems, from {time.monotonic() - start:.0f} s", flush=True)
    for outcome in outcomes(deque(jobs), device, 1, start + arguments.seconds):
        title = str(next(iter(outcome.job.arguments)))
        trial = outcome.trial or Trial(
            title=title, name="", problem={}, peers={}, errors={}, methods={}, failures={}
        )
        if outcome.failure:
            trial["failures"]["faltung"] = outcome.failure
        results.trials[f"{arguments.set}/{device.id}/{outcome.job.number}"] = trial
        results.save(arguments.output)
    print(f"Timed {len(results.trials)}, until {time.monotonic() - start:.0f} s")
    return results.trials_of(arguments.set, device.id)


def numbers(text: str) -> list[int]:
    return [int(word) for word in text.split(",")]


def parsed_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("set", nargs="?", choices=BUDGET_MS, default="random", help="the problems; filters run on the CPU")
    add("-o", "--output", type=Path, required=True)
    add("--device", choices=LOG2_SAMPLES, default="cuda")
    add("--seconds", type=float, default=600, help="the limit of the whole run")
    add("--compile-seconds", type=float, help="the most of it that goes to compiling; by default 60%%")
    add("--first", type=int, metavar="N", help="only the first N problems")
    add("--only", type=numbers, metavar="3,17", help="only the problems with these numbers")
    add("--auto-only", action="store_true", help="force no methods")
    add("--budget-ms", type=float, help="for each timing")
    add("--log2-samples", type=int, choices=range(16, 29), metavar="N", help="of the largest problem")
    add("--processes", type=int, default=min(16, os.cpu_count() or 1), help="that compile at once")
    add("--program", default=str(FOLDER.parent / "build/bin/faltung"), help="faltung's path")
    arguments = parser.parse_args()
    if arguments.set == "filters":
        arguments.device = "cpu"
    return arguments


def main() -> int:
    arguments = parsed_arguments()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # The workers inherit these.
    if arguments.device == "cpu":
        os.environ.update(FALTUNG_DEVICE="cpu", FALTUNG_NUM_THREADS="1")
    trials = measure(arguments)
    print("\n".join(summary(trials)))
    own = [{"faltung", *trial["methods"]} & trial["failures"].keys() for trial in trials.values()]
    return int(not trials or any(own) or not all(trial["peers"] for trial in trials.values()))


if __name__ == "__main__":
    sys.exit(main())
