"""Times faltung and its peers in one run, and writes one JSON file for report.py."""

import argparse
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from runner import FOLDER, FULL_SIDE, Benchmark
from sections import (
    convolution,
    deconvolution,
    exact,
    fft,
    hard_data,
    kernels_as_data,
    masks,
    mersenne,
    trials,
)

SECTIONS: dict[str, Callable[[Benchmark], None]] = {
    section.__name__.replace("_", "-"): section
    for job in (convolution, trials, hard_data, kernels_as_data, deconvolution, fft, exact, mersenne, masks)
    for section in job.SECTIONS
}


def run_sections(benchmark: Benchmark, names: Sequence[str], output: Path) -> None:
    for name in names:
        start = time.perf_counter()
        SECTIONS[name](benchmark)
        benchmark.results.save(output)
        print(f"{name} took {time.perf_counter() - start:.0f} s", file=sys.stderr)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument(
        "--sections", nargs="+", choices=SECTIONS, default=list(SECTIONS), help="what to time"
    )
    parser.add_argument("--program", default=str(FOLDER.parent / "build/bin/faltung"), help="faltung's path")
    parser.add_argument("--gpu", default="cuda", help="the device of the GPU sections")
    parser.add_argument(
        "--side", type=int, default=FULL_SIDE, help="of the image; the small one has a quarter of it"
    )
    parser.add_argument("--timeout", type=float, default=300, help="seconds for each sweep and each peer")
    parser.add_argument(
        "--volumes", nargs=2, metavar=("PREDICTION", "REFERENCE"), help="label volumes to score, as .npy"
    )
    parser.add_argument("--spacing", nargs="+", default=["1"], help="of the volumes")
    arguments = parser.parse_args()
    volumes = [*arguments.volumes, "--spacing", *arguments.spacing] if arguments.volumes else []
    benchmark = Benchmark(arguments.program, arguments.gpu, arguments.side, arguments.timeout, volumes)
    try:
        run_sections(benchmark, arguments.sections, arguments.output)
    except OSError as error:
        parser.error(str(error))
    return 1 if benchmark.failed else 0


if __name__ == "__main__":
    sys.exit(main())
