"""Runs clang-tidy on the sources that have no stamp, and stamps those that pass. scripts/tidy calls it.

A stamp's name is a hash of all that the verdict depends on, so it holds in any checkout.
"""

import functools
import hashlib
import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TIDY = ["clang-tidy-22", "--quiet", "--extra-arg=-fno-caret-diagnostics"]
CORES = len(os.sched_getaffinity(0))
STAMP_LIFE_SECONDS = 30 * 24 * 3600


def files_read(database: Path) -> dict[Path, list[str]]:
    """Each source with all that it includes. One that cannot be preprocessed is left out."""
    command = ["clang-scan-deps-22", f"-compilation-database={database}", "-j", str(CORES)]
    rules = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    files = {}
    for rule in rules.replace("\\\n", " ").splitlines():
        names = [name.replace("\\ ", " ") for name in re.findall(r"(?:\\ |\S)+", rule)[1:]]
        if names:
            files[Path(names[0]).resolve()] = names
    return files


@functools.cache
def fingerprint(name: str) -> str:
    return f"{name} {hashlib.sha256(Path(name).read_bytes()).hexdigest()}"


def stamp_names(command: list[str], database: Path) -> dict[Path, str]:
    version = subprocess.check_output([TIDY[0], "--version"], text=True)
    tool = [*command, *re.findall(r".*version.*", version), fingerprint(__file__)]
    commands = {Path(entry["file"]).resolve(): entry["command"] for entry in json.loads(database.read_text())}
    names = {}
    for source, files in files_read(database).items():
        settings = [str(path) for folder in source.parents if (path := folder / ".clang-tidy").exists()]
        facts = "\n".join([*tool, commands[source], *map(fingerprint, settings + files)])
        names[source] = hashlib.sha256(facts.replace(str(ROOT), "").encode()).hexdigest()
    return names


def tidy_command(build: Path, precompiled: str) -> list[str]:
    flags = ["-include-pch", precompiled, "-Xclang", "-fno-validate-pch"] if precompiled else []
    return [*TIDY, "-p", str(build), *(f"--extra-arg={flag}" for flag in flags)]


def check(command: list[str], source: Path, stamp: Path | None) -> bool:
    run = subprocess.run([*command, source], capture_output=True, text=True, check=False)
    if run.returncode != 0:
        print(f"{source} fails:\n{run.stdout}{run.stderr}", flush=True)
    elif stamp:
        stamp.touch()
    return run.returncode == 0


def remove_old_stamps(folder: Path) -> None:
    for stamp in folder.iterdir():
        if stamp.stat().st_mtime < time.time() - STAMP_LIFE_SECONDS:
            stamp.unlink(missing_ok=True)


def main() -> int:
    build, folder = Path(sys.argv[1]), Path(sys.argv[2])
    command = tidy_command(build, precompiled=sys.argv[3])
    sources = [Path(argument).resolve() for argument in sys.argv[4:]]
    folder.mkdir(parents=True, exist_ok=True)
    remove_old_stamps(folder)
    names = stamp_names(command, build / "compile_commands.json")
    stamps = {source: folder / name for source, name in names.items()}
    changed = [source for source in sources if source not in stamps or not stamps[source].exists()]
    print(f"clang-tidy checks {len(changed)} of {len(sources)} files", flush=True)
    with ThreadPoolExecutor(CORES) as pool:
        verdicts = list(pool.map(lambda source: check(command, source, stamps.get(source)), changed))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
