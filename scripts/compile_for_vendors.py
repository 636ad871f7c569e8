"""Compiles what write_gpu_programs wrote for AMD's and Intel's cards, and fails on errors and large spills.

Usage: compile_for_vendors.py PROGRAMS CACHE, with clang-15 and ocloc on the PATH. What a compile spills is
kept in CACHE, under a hash of the program, the command and the compilers' versions.
"""

import hashlib
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

#: The bytes that a thread may keep in memory for want of registers: half of what Intel's have in them.
MOST_SPILLED = 256
#: This kernel works only on tiles of hard data, and holds all the state of their repair.
MOST_SPILLED_BY = {"faltung_convolve_bands": 768}


@cache
def compiler_versions() -> str:
    return subprocess.check_output(["dpkg-query", "-W", "clang-15", "rocm-device-libs", "libigc1"], text=True)


@dataclass(frozen=True)
class Build:
    target: str
    program: Path

    def __str__(self) -> str:
        return f"{self.program.stem.removeprefix('faltung_')} for {self.target}"

    def command(self) -> list[str]:
        options = self.program.read_text().partition("\n")[0].removeprefix("// ")
        if not self.target.startswith("gfx"):
            return ["ocloc", "compile", "-device", self.target, "-options", options, "-file"]
        libraries = "--rocm-device-lib-path=/usr/lib/x86_64-linux-gnu/amdgcn/bitcode"
        target = ["-target", "amdgcn-amd-amdhsa", f"-mcpu={self.target}", libraries]
        # AMD's runtime defines the macro, and Clang alone does not.
        return ["clang-15", *target, *options.split(), "-D__IMAGE_SUPPORT__=1", "-O3", "-S", "-o", "-"]

    def spilled_in(self, output: str) -> int:
        if self.target.startswith("gfx"):
            return 4 * int(re.findall(r"\.vgpr_spill_count: (\d+)", output)[0])
        # It counts registers of 32 bytes, which the threads of one SIMD instruction share.
        spill = re.search(r"compiled SIMD(\d+) allocated \d+ regs and spilled around (\d+)", output)
        return int(spill[2]) * 32 // int(spill[1]) if spill else 0

    def run(self, results: Path) -> int | str:
        """The bytes that a thread spills, or the compiler's complaint."""
        inputs = "\n".join([compiler_versions(), *self.command(), self.program.read_text()])
        result = results / hashlib.sha256(inputs.encode()).hexdigest()
        if result.exists() and (known := result.read_text()).isdigit():
            return int(known)
        with tempfile.TemporaryDirectory() as folder:
            done = subprocess.run([*self.command(), self.program], cwd=folder, capture_output=True, text=True)
        if done.returncode != 0:
            return done.stderr or done.stdout
        spilled = self.spilled_in(done.stdout + done.stderr)
        result.write_text(str(spilled))
        return spilled


def builds(programs: Path) -> list[Build]:
    amd = [
        Build(target, file) for file in sorted(programs.glob("amd/*.cl")) for target in ("gfx1030", "gfx90a")
    ]
    # Arc has no float64, so the older HD Graphics stands in for the programs that need it.
    needs_float64 = re.compile(r'#define \w+_TYPE double|#line 1 ".*wide_float64')
    intel = [
        Build("skl" if needs_float64.search(file.read_text()) else "acm-g10", file)
        for file in sorted(programs.glob("intel/*.cl"))
    ]
    if not amd or not intel:
        sys.exit(f"{programs} lacks the programs of a vendor")
    return amd + intel


def main() -> None:
    programs, results = (Path(argument).resolve() for argument in sys.argv[1:])
    results.mkdir(parents=True, exist_ok=True)
    everything = builds(programs)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = list(pool.map(lambda build: build.run(results), everything))
    faults = 0
    for build, outcome in zip(everything, outcomes, strict=True):
        limit = MOST_SPILLED_BY.get(build.program.stem, MOST_SPILLED)
        if isinstance(outcome, str):
            print(f"FAILED: {build} does not compile:\n{outcome}")
            faults += 1
        elif outcome > limit:
            print(f"FAILED: {build} spills {outcome} bytes a thread, over the limit of {limit}")
            faults += 1
        elif outcome > 0:
            print(f"{build} spills {outcome} bytes a thread")
    print(f"{len(everything) - faults} of {len(everything)} builds passed")
    sys.exit(faults > 0)


if __name__ == "__main__":
    main()
