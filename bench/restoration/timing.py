"""Times the commands of faltung and deconwolf from file to file, and prints a line of JSON for each."""

import argparse
import json
import resource
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from restoration.scenes import filaments, observe, widefield
from results import shape_text

PSF = (31, 63, 63)
# Those of the shorter run, and how many the longer one adds: enough to stand out from the start's jitter.
ITERATIONS = {"GPU": (50, {"faltung": 1000, "deconwolf": 200}), "CPU": (2, {"faltung": 30, "deconwolf": 8})}


def write_inputs(program: str, shape: tuple[int, ...], folder: Path) -> None:
    scene = observe(filaments, (shape[0], 64, 64), widefield(PSF), 200)
    image = np.tile(scene.data.astype(np.uint16), (1, shape[1] // 64, shape[2] // 64))
    for name, values in (("image", image), ("psf", scene.psf)):
        np.save(folder / f"{name}.npy", values)
        subprocess.run([program, "convert", f"{name}.npy", "-o", f"{name}.tif"], cwd=folder, check=True)


def processor_seconds() -> float:
    """For one thread it is the time that passes on an idle machine, and other work disturbs it less."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds_of(command: list[str], iterations: int, folder: Path, clock: Callable[[], float]) -> float:
    (folder / "out.tif").unlink(missing_ok=True)
    start = clock()
    words = [word.replace("{}", str(iterations)) for word in command]
    subprocess.run(words, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return clock() - start


def commands(program: str, device: str) -> dict[str, list[str]]:
    files, on_cpu = ["image.tif", "psf.tif"], device == "cpu"
    ours = [program, "deconvolve", *files, "-o", "out.tif", "--iterations={}", f"--device={device}"]
    found = {"faltung": [*ours, "--threads=1"] if on_cpu else ours}
    if shutil.which("dw"):
        place = ["--threads", "1"] if on_cpu else ["--gpu"]
        found["deconwolf"] = ["dw", "--iter", "{}", "--float", "--out", "out.tif", *place, *files]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="faltung's path")
    parser.add_argument("device")
    parser.add_argument("shape", type=int, nargs=3, help="the last two are multiples of 64")
    given = parser.parse_args()
    program, on_cpu = str(Path(shutil.which(given.program) or given.program).resolve()), given.device == "cpu"
    clock = processor_seconds if on_cpu else time.perf_counter
    few, more = ITERATIONS["CPU" if on_cpu else "GPU"]
    work = f"{shape_text(given.shape)} with {shape_text(PSF)}"
    with tempfile.TemporaryDirectory() as name:
        write_inputs(program, given.shape, Path(name))
        for who, command in commands(program, given.device).items():
            # The first run fills the caches of kernels and plans.
            _, short, long = (seconds_of(command, n, Path(name), clock) for n in (1, few, few + more[who]))
            times = {f"An iteration, {work}": (long - short) / more[who]}
            times |= {} if on_cpu else {f"File to file, {few} iterations, {work}": short}
            for title, seconds in times.items():
                print(json.dumps({"row": title, "who": who, "ms": 1e3 * seconds}), flush=True)


if __name__ == "__main__":
    main()
