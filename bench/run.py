"""Times faltung and its peers in one run, and writes one JSON file for report.py."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from peers import CPU_PEERS, GPU_PEERS
from results import (
    BOUNDARIES,
    FFT_ROUTES,
    FFT_THREADS,
    HOST_KERNEL,
    METHODS,
    VOLUME_KERNELS,
    FftTime,
    MaskRun,
    MersenneRun,
    PeerTime,
    Results,
    Work,
    operands_of,
    shape_text,
)

FOLDER = Path(__file__).resolve().parent
FULL_SIDE = 8192
KERNELS = (3, 5, 7, 11, 15, 21, 31, 63, 127, 255)
# With sizes in between, which show whether only the usual ones are fast.
MAIN_KERNELS = sorted((*KERNELS, 13, 19, 41, 51, 95, 191))
FIRST_CALL_KERNELS = (7, 15, 255)
GPU_MILLISECONDS = 30
CPU_MILLISECONDS = 200
FFT_MILLISECONDS = 100
AWKWARD_FFT_SIDES = (1000, 1009)
MERSENNE_EXPONENTS = (77_936_863, 136_279_841, 332_192_831)
SMALL_MERSENNE_EXPONENT = 86_243
PEER_ERROR_LIMIT = 1e-4


def joined(values: Iterable[object]) -> str:
    return ",".join(map(str, values))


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

    def rows_of(self, name: str, script: str, *arguments: str) -> list[Any]:
        """The lines of JSON that a script of this folder prints."""
        command = [sys.executable, str(FOLDER / script), *arguments]
        output, _ = self.output_of(f"{name} is incomplete or absent", command, {})
        return [json.loads(line) for line in output.splitlines() if line.startswith(b"{")]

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
        words = [f"--{key}" if value is True else f"--{key}={value}" for key, value in flags.items()]
        output, succeeded = self.output_of(name, [self.program, "bench", case, "--json", *words], variables)
        self.failed |= not succeeded
        return json.loads(output) if output else None

    def bench(self, name: str, case: str, flags: dict[str, object], variables: dict[str, str]) -> Any:
        """The device's part of the report, or None."""
        report = self.report(name, case, flags, variables)
        return report and report["devices"][0]

    def sweep(self, name: str, variables: dict[str, str] | None = None, **flags: object) -> None:
        """One `faltung bench convolve`; by default `auto` on the GPU at the full size."""
        defaults = {
            "device": self.gpu,
            "size": joined([self.side] * 2),
            "kernels": joined(KERNELS),
            "methods": "auto",
        }
        if sweep := self.bench(name, "convolve", {**defaults, **flags}, variables or {}):
            self.results.sweeps[name] = sweep

    def record_sweep(self, name: str, title_of: Callable[[int], str]) -> None:
        """Copies a sweep's times into the table of other work."""
        for kernel, ms in self.results.times(name).items():
            times = {"faltung": ms, "Copy": self.results.sweeps[name]["copy_ms"]}
            self.results.others.setdefault(title_of(kernel[0]), {}).update(times)

    def time_other_peers(self, *peers: str) -> None:
        for peer in peers:
            command = [sys.executable, str(FOLDER / "other_peers.py"), peer, f"--side={self.side}"]
            output, _ = self.output_of(f"{peer} is incomplete or absent", command, {})
            for row in (json.loads(line) for line in output.splitlines() if line.startswith(b"{")):
                if not row["error"] < PEER_ERROR_LIMIT:
                    self.notice(f"{peer}: relative error {row['error']:.1e} at {row['row']}")
                times = self.results.others.setdefault(row["row"], {})
                times[peer] = min(row["ms"], times.get(peer, row["ms"]))

    def time_peers(
        self, peers: Iterable[str], sweeps: dict[int, str], kernels: Sequence[int], milliseconds: int
    ) -> None:
        """`sweeps` names, for each side, the sweep that the peers stand beside."""
        for peer in peers:
            command = [sys.executable, str(FOLDER / "time_peer.py"), peer, f"--milliseconds={milliseconds}"]
            command += ["--sides", *map(str, sweeps), "--kernels", *map(str, kernels)]
            output, _ = self.output_of(f"{peer} is incomplete or absent", command, {})
            rows: list[PeerTime] = [json.loads(line) for line in output.splitlines() if line.startswith(b"{")]
            for row in rows:
                if not row["error"] < PEER_ERROR_LIMIT:
                    self.notice(f"{peer}: relative error {row['error']:.1e} at K = {row['kernel']}")
                self.results.peers.setdefault(sweeps[row["side"]], []).append(row)

    def fft_rows(self, sides: Sequence[int], **flags: object) -> list[Any]:
        sizes = joined(f"{side}x{side}" for side in sides)
        report = self.report(f"FFT on {flags['device']}", "fft", {"sizes": sizes, **flags}, {})
        return report["results"] if report else []

    def record_fft(self, title: str, rows: Iterable[Any]) -> None:
        """Keeps the right results, and leaves a notice for each of the others."""
        for row in rows:
            error = row.get("error")
            if error is not None and error < PEER_ERROR_LIMIT and row.get("status", "ok") == "ok":
                timed = FftTime(size=row["size"], name=row["name"], ms=row["ms"], error=error)
                self.results.fft.setdefault(title, []).append(timed)
            else:
                self.notice(f"{title} at {shape_text(row['size'])}: {row.get('reason', 'a wrong result')}")

    def time_fft_peer(self, peer: str, command: list[str], sides: Sequence[int], milliseconds: int) -> None:
        arguments = map(str, [milliseconds, *sides])
        output, _ = self.output_of(f"{peer} is incomplete or absent", [*command, *arguments], {})
        self.record_fft(peer, (json.loads(line) for line in output.splitlines() if line.startswith(b"{")))

    def time_built_fft_peer(self, peer: str, sides: Sequence[int], milliseconds: int) -> None:
        name = f"time_{peer.lower()}"
        if program := shutil.which(name, path=FOLDER.parent / "build/fft-peers") or shutil.which(name):
            self.time_fft_peer(peer, [program], sides, milliseconds)
        else:
            self.notice(f"{peer}: skipped, since {name} is neither in build/fft-peers nor on the PATH")


def methods(benchmark: Benchmark) -> None:
    kernels = joined([2, *MAIN_KERNELS, "7x63", "1x1025"])
    benchmark.sweep("main", kernels=kernels, methods=joined([*METHODS, "auto"]))


def variations(benchmark: Benchmark) -> None:
    for boundary in BOUNDARIES:
        benchmark.sweep(boundary, boundary=boundary)
    benchmark.sweep("odd", size=joined([benchmark.side - 1, benchmark.side + 1]))


def opencl(benchmark: Benchmark) -> None:
    benchmark.sweep("opencl", device="opencl")


def small(benchmark: Benchmark) -> None:
    benchmark.sweep("small", size=joined([benchmark.small_side] * 2))


def first_call(benchmark: Benchmark) -> None:
    for taps in FIRST_CALL_KERNELS:
        with tempfile.TemporaryDirectory() as cache:
            variables = {"FALTUNG_CACHE_DIR": cache, "CUDA_CACHE_DISABLE": "1"}
            for state in ("empty", "warm"):
                benchmark.sweep(f"{state} cache {taps}", variables, kernels=taps, milliseconds=1)


def gpu_peers(benchmark: Benchmark) -> None:
    sweeps = {benchmark.side: "main", benchmark.small_side: "small"}
    benchmark.time_peers(GPU_PEERS, sweeps, MAIN_KERNELS, GPU_MILLISECONDS)


def conversion(benchmark: Benchmark) -> None:
    work = Work(benchmark.side)
    flags: dict[str, object] = {"device": benchmark.gpu, "size": joined(work.conversion_size)}
    if device := benchmark.bench("conversion", "convert", flags, {}):
        for result in device["results"]:
            if result["status"] == "ok":
                times = {"faltung": result["ms"], "Copy": device["floor_ms"]}
                benchmark.results.others[work.conversion(result["case"])] = times
    benchmark.time_other_peers("PyTorch copy_")


def int16(benchmark: Benchmark) -> None:
    benchmark.sweep("int16", dtype="int16", kernels=3)
    benchmark.record_sweep("int16", lambda _: Work(benchmark.side).int16)
    benchmark.time_other_peers("NPP")


def volume(benchmark: Benchmark) -> None:
    work = Work(benchmark.side)
    benchmark.sweep("volume", size=joined(work.volume_size), kernels=joined(VOLUME_KERNELS))
    benchmark.record_sweep("volume", work.volume)
    benchmark.time_other_peers("CuPy ndimage", "cuFFT")


def host(benchmark: Benchmark) -> None:
    benchmark.sweep("host", host=True, kernels=HOST_KERNEL)
    benchmark.record_sweep("host", lambda _: Work(benchmark.side).host)
    benchmark.time_other_peers("Pageable copies alone", "Pinned copies alone")


def cpu(benchmark: Benchmark) -> None:
    size = joined([benchmark.small_side] * 2)
    for threads in (1, 2):
        benchmark.sweep(
            f"cpu {threads}", device="cpu", size=size, threads=threads, milliseconds=CPU_MILLISECONDS
        )
    benchmark.time_peers(CPU_PEERS, {benchmark.small_side: "cpu 1"}, KERNELS, CPU_MILLISECONDS)


def gpu_fft_sides(benchmark: Benchmark) -> list[int]:
    return [*(benchmark.side // divisor for divisor in (8, 4, 2, 1)), *AWKWARD_FFT_SIDES]


def fft(benchmark: Benchmark) -> None:
    for api in ("opencl", "cuda"):
        device = benchmark.gpu_under(api)
        rows = benchmark.fft_rows(gpu_fft_sides(benchmark), device=device, milliseconds=FFT_MILLISECONDS)
        for title, route in FFT_ROUTES.items():
            benchmark.record_fft(title, (row for row in rows if (api, row["route"]) == route))


def fft_peers(benchmark: Benchmark) -> None:
    if not benchmark.has_gpu(benchmark.gpu_under("opencl")):
        benchmark.notice("VkFFT and clFFT: skipped, since there is no GPU 'opencl'")
        return
    for peer in ("VkFFT", "clFFT"):
        benchmark.time_built_fft_peer(peer, gpu_fft_sides(benchmark), FFT_MILLISECONDS)


def fft_cpu(benchmark: Benchmark) -> None:
    sides = [*(benchmark.side // divisor for divisor in (32, 16, 8, 4, 2)), *AWKWARD_FFT_SIDES]
    for title, threads in FFT_THREADS.items():
        rows = benchmark.fft_rows(sides, device="cpu", threads=threads, milliseconds=CPU_MILLISECONDS)
        benchmark.record_fft(title, rows)
    scipy = [sys.executable, str(FOLDER / "time_scipy_fft.py")]
    benchmark.time_fft_peer("scipy.fft", scipy, sides, CPU_MILLISECONDS)
    benchmark.time_built_fft_peer("FFTW", sides, CPU_MILLISECONDS)


def time_masks(benchmark: Benchmark, title: str, peers: Sequence[str], **flags: object) -> None:
    with tempfile.TemporaryDirectory() as folder:
        device = benchmark.bench(f"masks on the {title}", "compare", {"save": folder, **flags}, {})
        if not device:
            return
        run = benchmark.results.masks[title] = MaskRun(
            name=device["name"], results=device["results"], peers={}
        )
        answers: dict[str, int] = {}
        for peer in peers:
            for row in benchmark.rows_of(peer, "mask_peers.py", peer, folder):
                run["peers"].setdefault(peer, {})[row["case"]] = row["ms"]
                if answers.setdefault(row["case"], row["answer"]) != row["answer"]:
                    benchmark.notice(f"{peer}: its result for '{row['case']}' differs from another peer's")


def masks(benchmark: Benchmark) -> None:
    peers = ["Thrust", "CuPy", "PyTorch", "NumPy"]
    time_masks(benchmark, "GPU", peers, device=benchmark.gpu, side=max(64, benchmark.side // 16))


def masks_cpu(benchmark: Benchmark) -> None:
    side = max(64, benchmark.side // 32)
    time_masks(benchmark, "CPU", ["NumPy"], device="cpu", side=side, threads=1, milliseconds=CPU_MILLISECONDS)


def time_exact(benchmark: Benchmark, title: str, **flags: object) -> None:
    if benchmark.side < FULL_SIDE:
        flags |= {"bits": benchmark.side**2, "terms": benchmark.side**2 // 64}
    if device := benchmark.bench(f"exact products on {title}", "exact", flags, {}):
        benchmark.results.exact[title] = device


def exact(benchmark: Benchmark) -> None:
    for title in ("CUDA", "OpenCL"):
        time_exact(benchmark, title, device=benchmark.gpu_under(title.lower()))


def exact_cpu(benchmark: Benchmark) -> None:
    for title, threads in (("one thread", 1), ("two threads", 2)):
        time_exact(benchmark, title, device="cpu", threads=threads, milliseconds=CPU_MILLISECONDS)
    name = "time_exact_peer"
    program = shutil.which(name, path=FOLDER.parent / "build/exact-peers") or shutil.which(name)
    if not program:
        benchmark.notice(f"GMP and NTL: skipped, since {name} is not in build/exact-peers or on the PATH")
        return
    run = benchmark.results.exact.get("one thread")
    for operands, row in {operands_of(row): row for row in (run["results"] if run else [])}.items():
        sizes = [row["terms"], row["modulus"]] if row["modulus"] else [row["bits"]]
        output, succeeded = benchmark.output_of(name, [program, *map(str, [CPU_MILLISECONDS, *sizes])], {})
        if succeeded and (timed := json.loads(output))["status"] == "ok":
            benchmark.results.exact_peers[operands] = timed["ms"]
        else:
            benchmark.notice(f"{name}: no right result for {operands}")


def time_mersenne(benchmark: Benchmark, title: str, exponents: Sequence[int], **flags: object) -> None:
    name = f"Mersenne numbers on {title}"
    flags["exponents"] = joined(exponents) if benchmark.side >= FULL_SIDE else SMALL_MERSENNE_EXPONENT
    if not (squarings := benchmark.bench(name, "mersenne", flags, {})):
        return
    right = [row for row in squarings["results"] if row["status"] == "ok"]
    run = benchmark.results.mersenne[title] = MersenneRun(name=squarings["name"], squarings=right, tests=[])
    if flags["device"] == "cpu":
        return
    flags |= {"checked": True, "methods": "m31-m61,auto"}
    if tests := benchmark.bench(name, "mersenne", flags, {}):
        run["tests"] = [row for row in tests["results"] if row["status"] == "ok"]


def mersenne(benchmark: Benchmark) -> None:
    for title in ("CUDA", "OpenCL"):
        time_mersenne(benchmark, title, MERSENNE_EXPONENTS, device=benchmark.gpu_under(title.lower()))


def mersenne_cpu(benchmark: Benchmark) -> None:
    exponents = (1_257_787, 20_996_011, 136_279_841)
    for title, threads in (("one thread", 1), ("two threads", 2)):
        time_mersenne(
            benchmark, title, exponents, device="cpu", threads=threads, milliseconds=CPU_MILLISECONDS
        )


def score_volumes(benchmark: Benchmark, way: str) -> None:
    if not benchmark.volumes:
        benchmark.notice(f"scoring, {way}: skipped, since no --volumes were given")
        return
    for row in benchmark.rows_of(f"scoring, {way},", "score_volumes.py", way, *benchmark.volumes):
        benchmark.results.scoring |= row


def scoring(benchmark: Benchmark) -> None:
    score_volumes(benchmark, "GPU")


def scoring_cpu(benchmark: Benchmark) -> None:
    score_volumes(benchmark, "CPU")


def medpy(benchmark: Benchmark) -> None:
    score_volumes(benchmark, "MedPy")


SECTIONS: dict[str, Callable[[Benchmark], None]] = {
    section.__name__.replace("_", "-"): section
    for section in (
        methods,
        variations,
        opencl,
        small,
        first_call,
        gpu_peers,
        conversion,
        int16,
        volume,
        host,
        cpu,
        fft,
        fft_peers,
        fft_cpu,
        exact,
        exact_cpu,
        mersenne,
        mersenne_cpu,
        masks,
        masks_cpu,
        scoring,
        scoring_cpu,
        medpy,
    )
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
