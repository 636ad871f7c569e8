"""Processes that do jobs until a deadline. One that crashes or hangs is replaced, and costs only its job."""

import multiprocessing
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any

from results import Trial
from trials.device import Device

JOB_SECONDS = 90


@dataclass(frozen=True)
class Job:
    number: int
    steps: Callable[..., Iterator[Trial]]  # Takes the device and the arguments.
    arguments: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Outcome:
    job: Job
    trial: Trial | None  # As far as it came.
    failure: str


def serve(pipe: Connection, device: Device) -> None:
    """Sends a job's trials, and then its failure, which is empty if there was none."""
    while True:
        job, failure = pipe.recv(), ""
        try:
            for trial in job.steps(device, *job.arguments):
                pipe.send(trial)
        except Exception as error:
            failure = f"{type(error).__name__}: {error}"[:300]
        device.wait()  # After a fault on the GPU this raises, and a fresh process takes over.
        device.release()
        pipe.send(failure)


class Worker:
    def __init__(self, device: Device) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=serve, args=(theirs, device), daemon=True)
        self.process.start()
        theirs.close()

    def start(self, job: Job) -> None:
        self.job, self.deadline = job, time.monotonic() + JOB_SECONDS
        self.trial: Trial | None = None
        self.pipe.send(job)

    def outcome(self) -> Outcome | None:
        """None while the job goes on."""
        try:
            while self.pipe.poll():
                if isinstance(message := self.pipe.recv(), str):
                    return Outcome(self.job, self.trial, message)
                self.trial = message
            if time.monotonic() < self.deadline:
                return None
            failure = f"stopped after {JOB_SECONDS} s"
        except (EOFError, OSError):
            failure = "the process died"
        self.process.kill()
        self.process.join()
        return Outcome(self.job, self.trial, failure)


def outcomes(jobs: deque[Job], device: Device, processes: int, deadline: float) -> Iterator[Outcome]:
    """The caller may add jobs meanwhile."""
    busy: list[Worker] = []
    idle: list[Worker] = []
    try:
        while (jobs or busy) and time.monotonic() < deadline:
            while jobs and len(busy) < processes:
                busy.append(idle.pop() if idle else Worker(device))
                busy[-1].start(jobs.popleft())
            wait([worker.pipe for worker in busy], timeout=0.2)
            for worker in list(busy):
                if outcome := worker.outcome():
                    busy.remove(worker)
                    idle += [worker] * worker.process.is_alive()
                    yield outcome
    finally:
        for worker in busy + idle:
            worker.process.kill()
        for worker in busy + idle:
            worker.process.join()
