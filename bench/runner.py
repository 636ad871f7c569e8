"""Runs `faltung bench` and the peers' programs, and keeps what they report."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from results import Results

FOLDER = Path(__file__).resolve().parent
PYTHON_PATH = {"PYTHONPATH": os.pathsep.join(filter(None, [str(FOLDER), os.environ.get("PYTHONPATH")]))}
FULL_SIDE = 8192
CPU_MILLISECONDS = 200
PEER_ERROR_LIMIT = 1e-4


def joined(values: Iterable[object]) -> str:
    return ",".join(map(str, values))


def json_lines(output: bytes) -> list[Any]:
    return [json.loads(line) for line in output.splitlines() if line.startswith(b"{")]


def built_peer(name: str, project: str) -> str | None:
    return shutil.which(name, path=FOLDER.parent / "build" / project) or shutil.which(name)


@dataclass
class Benchmark:
    program: str
    gpu: str
    side: int
    timeout: float
    volumes: list[str]  # The arguments of score_volumes.py, or none.
    results: Results = field(default_factory=Results)
    failed: bool = False

    @property
    def small_side(self) -> int:
        return self.side // 4

    def notice(self, text: str) -> None:
        print(text, file=sys.stderr)
        self.results.notices.append(text)

    def output_of(self, name: str, command: list[str], variables: dict[str, str]) -> tuple[bytes, bool]:
        """What the command printed, also if it failed, and whether it succeeded."""
        try:
            done = subprocess.run(
                command, capture_output=True, env=os.environ | variables, timeout=self.timeout, check=False
            )
        except subprocess.TimeoutExpired as error:
            self.notice(f"{name}: stopped after {self.timeout:g} s")
            return error.stdout or b"", False
        if done.returncode != 0:
            lines = done.stderr.decode(errors="replace").strip().splitlines()
            self.notice(f"{name}: {lines[-1] if lines else f'exit status {done.returncode}'}")
        return done.stdout, done.returncode == 0

    def rows_of(self, name: str, module: str, *arguments: str) -> list[Any]:
        """The lines of JSON that a module of this folder prints."""
        command = [sys.executable, "-m", module, *arguments]
        output, _ = self.output_of(f"{name} is incomplete or absent", command, PYTHON_PATH)
        return json_lines(output)

    def gpu_under(self, api: str) -> str:
        return self.gpu if self.gpu.startswith(api) else api

    def has_gpu(self, name: str) -> bool:
        devices = json.loads(subprocess.check_output([self.program, "devices", "--json"]))
        return any(
            device["id"] == name or (device["id"] == f"{name}:0" and device["is_gpu"]) for device in devices
        )

    def report(self, name: str, case: str, flags: dict[str, object], variables: dict[str, str]) -> Any:
        """What `faltung bench` prints for the one device in `flags`, or None."""
        if flags["device"] != "cpu" and not self.has_gpu(str(flags["device"])):
            self.notice(f"{name}: skipped, since there is no GPU '{flags['device']}'")
            return None
        given = {key: value for key, value in flags.items() if value is not None}
        words = [f"--{key}" if value is True else f"--{key}={value}" for key, value in given.items()]
        output, succeeded = self.output_of(name, [self.program, "bench", case, "--json", *words], variables)
        self.failed |= not succeeded
        return json.loads(output) if output else None

    def bench(self, name: str, case: str, flags: dict[str, object], variables: dict[str, str]) -> Any:
        """The device's part of the report, or None."""
        report = self.report(name, case, flags, variables)
        return report and report["devices"][0]
