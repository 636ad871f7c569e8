"""The JSON that run.py writes and report.py reads."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NotRequired, Self, TypedDict

BOUNDARIES = ("nearest", "reflect", "mirror", "wrap")
VOLUME_KERNELS = (3, 7, 31)
HOST_KERNEL = 15
# The API and the route of `faltung bench fft`.
FFT_ROUTES = {
    "faltung, OpenCL": ("opencl", "native"),
    "faltung, CUDA": ("cuda", "native"),
    "cuFFT": ("cuda", "cufft"),
    "cuFFT, shared `cl_mem`": ("opencl", "cufft-shared"),
    "cuFFT, staged `cl_mem`": ("opencl", "cufft-staged"),
    "cuFFT, through the host": ("opencl", "cufft-host"),
}
# The type of each cube that is transformed, and how many times its side goes into the main image's.
FFT_VOLUMES = {"complex64": 16, "complex128": 32}
FFT_THREADS = {"faltung": 1, "faltung, two threads": 2}


def shape_text(shape: Iterable[int]) -> str:
    return " x ".join(map(str, shape))


@dataclass(frozen=True)
class Work:
    """The sizes and titles of the GPU work besides 2D float32 convolution, for a main image of `side`."""

    side: int

    @property
    def conversion_size(self) -> tuple[int, int]:
        return 2 * self.side, 2 * self.side

    @property
    def volume_size(self) -> tuple[int, int, int]:
        return self.side // 64, self.side // 8, self.side // 8

    @property
    def int16(self) -> str:
        return f"int16 in and out, {self.side} x {self.side}, K = 3"

    @property
    def host(self) -> str:
        return f"Host to host, {self.side} x {self.side} float32, K = {HOST_KERNEL}"

    def conversion(self, case: str) -> str:
        return f"int16 to float32, {shape_text(self.conversion_size)}, {case}"

    def volume(self, taps: int) -> str:
        return f"{shape_text(self.volume_size)} float32, K = {taps}"


class Cell(TypedDict):
    """One method under one kernel, as `faltung bench convolve --json` prints it."""

    kernel: list[int]
    method: str
    status: str
    chosen: NotRequired[str]
    ms: NotRequired[float]
    scratch_bytes: NotRequired[int]
    plan_ms: NotRequired[float]
    first_run_ms: NotRequired[float]
    error: NotRequired[float]


class Sweep(TypedDict):
    """One of the `devices` that `faltung bench convolve --json` prints."""

    id: str
    name: str
    size: list[int]
    copy_ms: float
    results: list[Cell]


class DataCase(TypedDict):
    """One of the `results` that `faltung bench convolve --data all --json` prints."""

    data: str
    nan: str
    taps: str
    kernel: list[int]
    status: str
    ms: float
    clean_ratio: float


class DataRun(TypedDict):
    name: str  # Of the device.
    size: list[int]
    results: list[DataCase]


class KernelWork(TypedDict):
    name: str  # Of the device.
    ms: dict[str, float]  # By "faltung" or a peer's name.
    errors: dict[str, float]


class Restoration(TypedDict):
    data: float  # The error of the data itself.
    stops: dict[
        str, tuple[float, int]
    ]  # The error and the iterations, by "Default", "Best" or a peer's name.
    rim: float  # The default's error there, relative to that of the whole.


class MethodTime(TypedDict):
    recipe: str
    estimated_ms: float
    ms: NotRequired[float]


class Trial(TypedDict):
    """One problem of sweep.py."""

    title: str
    name: str  # Of the device.
    problem: dict[str, object]
    ms: NotRequired[float]
    chosen: NotRequired[str]
    peak_bytes: NotRequired[int]
    peers: dict[str, float]  # The milliseconds of those whose result agrees with faltung's.
    methods: dict[str, MethodTime]  # Those that are not hopeless by their estimate.
    errors: dict[str, float]  # These two by peer or method.
    failures: dict[str, str]


class PeerTime(TypedDict):
    peer: str
    side: int
    kernel: int
    ms: float
    error: float


class FftTime(TypedDict):
    size: list[int]
    name: str  # Of the device.
    ms: float
    error: float


class MaskCase(TypedDict):
    """One of the `results` that `faltung bench compare --json` prints."""

    case: str
    size: list[int]
    status: str
    ms: float
    floor_ms: float


class MaskRun(TypedDict):
    name: str  # Of the device.
    results: list[MaskCase]
    peers: dict[str, dict[str, float]]  # Milliseconds by peer, and then by case.


class ExactCase(TypedDict):
    """One of the `results` that `faltung bench exact --json` prints."""

    case: str
    bits: NotRequired[int]
    terms: NotRequired[int]
    modulus: int | None
    method: str
    status: str
    ms: float


class Rate(TypedDict):
    operation: str
    status: str
    per_second: float


class ExactRun(TypedDict):
    name: str  # Of the device.
    results: list[ExactCase]
    rates: list[Rate]


WRAPPED_CASES = ("cyclic", "negacyclic")


def operands_of(row: ExactCase) -> str:
    if not row["modulus"]:
        return f"{row['bits']:,} bits"
    wrap = f", `{row['case']}`" if row["case"] in WRAPPED_CASES else ""
    return f"{row['terms']:,} terms modulo {row['modulus']}{wrap}"


class MersenneRow(TypedDict):
    """One of the `results` that `faltung bench mersenne --json` prints."""

    exponent: int
    method: str
    status: str
    length: int
    microseconds: float
    share_of_copy_rate: NotRequired[float]  # Of bare squarings.
    chosen: NotRequired[str]  # These two of a checked test.
    res64: NotRequired[str]


class MersenneRun(TypedDict):
    name: str  # Of the device.
    squarings: list[MersenneRow]
    tests: list[MersenneRow]


class ScoreTime(TypedDict):
    size: list[int]
    labels: int
    seconds: float


@dataclass
class Results:
    sweeps: dict[str, Sweep] = field(default_factory=dict)
    # By the name of the sweep that the peers stand beside.
    peers: dict[str, list[PeerTime]] = field(default_factory=dict)
    # Milliseconds by a title from `Work`, and then by "faltung", "Copy" or a peer's name.
    others: dict[str, dict[str, float]] = field(default_factory=dict)
    # By "GPU" or "CPU".
    hard_data: dict[str, DataRun] = field(default_factory=dict)
    # By the title of the row.
    kernels_as_data: dict[str, KernelWork] = field(default_factory=dict)
    # Milliseconds by the title of the row, and then by "faltung" or "deconwolf".
    deconvolution: dict[str, dict[str, float]] = field(default_factory=dict)
    # By scene.
    restorations: dict[str, Restoration] = field(default_factory=dict)
    # The default's error relative to the best, by scene and then by hardship.
    stopping: dict[str, dict[str, float]] = field(default_factory=dict)
    # By the set, the device and the problem's number, as in "random/cuda/17".
    trials: dict[str, Trial] = field(default_factory=dict)
    # By a key of FFT_ROUTES or FFT_THREADS, or by a peer's name.
    fft: dict[str, list[FftTime]] = field(default_factory=dict)
    # By "GPU" or "CPU".
    masks: dict[str, MaskRun] = field(default_factory=dict)
    # By who scored the two volumes that run.py was given.
    scoring: dict[str, ScoreTime] = field(default_factory=dict)
    # By a title such as "CUDA".
    exact: dict[str, ExactRun] = field(default_factory=dict)
    # Milliseconds of GMP or NTL on one thread, by `operands_of`.
    exact_peers: dict[str, float] = field(default_factory=dict)
    # By a title such as "CUDA".
    mersenne: dict[str, MersenneRun] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    @classmethod
    def load(cls, paths: Iterable[Path]) -> Self:
        """Merges runs of single sections. Later files win."""
        merged = cls()
        for path in paths:
            part = cls(**json.loads(path.read_text(encoding="utf-8")))
            merged.notices += part.notices
            for name in vars(part).keys() - {"notices"}:
                getattr(merged, name).update(getattr(part, name))
        return merged

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n", encoding="utf-8")

    def trials_of(self, name: str, device: str) -> dict[int, Trial]:
        prefix = f"{name}/{device}/"
        keys = [key for key in self.trials if key.startswith(prefix)]
        return {n: self.trials[f"{prefix}{n}"] for n in sorted(int(key.removeprefix(prefix)) for key in keys)}

    def methods(self, sweep: str) -> list[str]:
        """Those that were asked for by name."""
        cells = self.sweeps[sweep]["results"] if sweep in self.sweeps else []
        return list(dict.fromkeys(cell["method"] for cell in cells if cell["method"] != "auto"))

    def cells(self, sweep: str, method: str = "auto") -> dict[tuple[int, ...], Cell]:
        """The right results of one method, by kernel shape."""
        cells = self.sweeps[sweep]["results"] if sweep in self.sweeps else []
        return {tuple(c["kernel"]): c for c in cells if c["method"] == method and c["status"] == "ok"}

    def times(self, sweep: str, method: str = "auto") -> dict[tuple[int, ...], float]:
        return {kernel: cell["ms"] for kernel, cell in self.cells(sweep, method).items()}

    def peer_times(self, sweep: str) -> dict[str, dict[tuple[int, ...], float]]:
        times: dict[str, dict[tuple[int, ...], float]] = {}
        for row in self.peers.get(sweep, []):
            times.setdefault(row["peer"], {})[row["kernel"], row["kernel"]] = row["ms"]
        return times
