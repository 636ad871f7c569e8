"""Times stacks, new taps and learned kernels beside their peers, and prints a line of JSON for each row.

Every result is checked. Without a GPU, NumPy and SciPy stand in for CuPy, and PyTorch runs on the CPU.
"""

import argparse
import functools
import importlib
import itertools
import json
import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import signal
from scipy.fft import next_fast_len

import faltung
from peers.convolution import Variant
from peers.time_convolution import median_ms
from results import KernelWork, shape_text
from runner import FULL_SIDE

BUDGET_MS = 30
NEW_TAPS = (7, 31, 63)
LEARNED = (((8, 1, 1024, 1024), 7), ((8, 1, 1024, 1024), 31), ((32, 1, 128, 128), 15))
DEPTHWISE = (((16, 64, 128, 128), 7), ((16, 64, 128, 128), 15), ((16, 64, 128, 128), 31))

#: What was timed, and for faltung and each peer the milliseconds and the relative error.
Row = tuple[str, dict[str, tuple[float, float]]]


@dataclass
class Setting:
    device: str
    side: int
    only_warms: bool = False

    @property
    def is_gpu(self) -> bool:
        return self.device != "cpu"

    def module(self, name: str) -> Any:
        """NumPy or a part of SciPy, or CuPy's counterpart."""
        on_gpu = "cupy" if name == "numpy" else f"cupyx.{name}"
        return importlib.import_module(on_gpu if self.is_gpu else name)

    def scaled(self, extent: int, least: int = 1) -> int:
        return max(extent * self.side // FULL_SIDE, least)

    def put(self, values: Any) -> Any:
        return self.module("numpy").asarray(values)

    def time(self, run: Callable[[], Any], wait_for_gpu: Callable[[], Any] | None = None) -> float:
        if self.only_warms:
            return 0  # The check of the result makes the call.
        if not self.is_gpu:
            return median_ms(Variant(run, lambda: None), BUDGET_MS)
        return median_ms(
            Variant(run, wait_for_gpu or self.module("numpy").cuda.runtime.deviceSynchronize), BUDGET_MS
        )


Case = Callable[[Setting], Iterator[Row]]


@functools.cache
def noise(*shape: int) -> Any:
    return np.random.default_rng(shape).random(shape, dtype=np.float32) - 0.5


def distance(found: Any, exact: Any) -> float:
    return math.sqrt(((found - exact) ** 2).sum() / (exact**2).sum())


def corner_error(found: Any, image: Any, kernel: Any) -> float:
    """Of the first 64 x 64 outputs of an item. `image` and `kernel` are on the host."""
    exact = signal.fftconvolve(image[:128, :128].astype(float), kernel.astype(float), "same")[:64, :64]
    return distance(np.array(found[:64, :64].tolist()), exact)


def stamps(setting: Setting) -> Iterator[Row]:
    count = setting.scaled(1000, 2)
    images, psfs = noise(count, 64, 64), noise(count, 21, 21)
    x, k = setting.put(images), setting.put(psfs)
    runs = {
        "faltung": functools.partial(faltung.convolve, x, k, axes=(1, 2)),
        "CuPy fftconvolve": functools.partial(
            setting.module("scipy.signal").fftconvolve, x, k, "same", axes=(1, 2)
        ),
    }
    yield (
        f"{count:,} stamps of 64 x 64, each with its own 21 x 21",
        {
            name: (setting.time(run), corner_error(run()[-1], images[-1], psfs[-1]))
            for name, run in runs.items()
        },
    )


def bank(setting: Setting) -> Iterator[Row]:
    side, fft = setting.scaled(2048, 64), setting.module("scipy.fft")
    image, kernels = noise(side, side), noise(40, 31, 31)
    x, k = setting.put(image), setting.put(kernels)
    size = (next_fast_len(side + 30, real=True),) * 2
    spectra, out = fft.rfft2(k, size), setting.module("numpy").empty((40, side, side), np.float32)

    def by_spectra(known: Any) -> Any:
        return fft.irfft2(fft.rfft2(x, size) * known, size)[:, 15:, 15:]

    def trial(run: Callable[[], Any]) -> tuple[float, float]:
        return setting.time(run), corner_error(run()[-1], image, kernels[-1])

    plan, title = faltung.ConvolutionPlan(x, k, axes=(0, 1)), f"40 kernels of 31 x 31 on {side} x {side}"
    yield (
        f"{title}, by a plan",
        {"faltung": trial(lambda: plan(x, out=out)), "cuFFT": trial(lambda: by_spectra(spectra))},
    )
    yield (
        f"{title}, by one call",
        {
            "faltung": trial(lambda: faltung.convolve(x, k, axes=(0, 1), out=out)),
            "cuFFT": trial(lambda: by_spectra(fft.rfft2(k, size))),
        },
    )


def new_taps(side: int, taps: int, setting: Setting) -> Iterator[Row]:
    image = noise(*[setting.scaled(side, 64)] * 2)
    x = setting.put(image)
    kernels, out = list(noise(2, taps, taps)), setting.module("numpy").empty_like(x)

    def trial(pair: list[Any]) -> tuple[float, float]:
        turns = itertools.cycle(pair)
        ms = setting.time(lambda: faltung.convolve(x, next(turns), out=out))
        faltung.convolve(x, pair[0], out=out)
        return ms, corner_error(faltung.convolve(x, pair[1], out=out), image, kernels[1])

    unchanged = trial([kernels[1]] * 2)
    for place, pair in (("host", kernels), ("device", [setting.put(each) for each in kernels])):
        ms, error = trial(pair)
        yield (
            f"Added to a call by new {taps} x {taps} taps from the {place}, {shape_text(x.shape)}",
            {"faltung": (max(ms - unchanged[0], 0), error), "The call itself": unchanged},
        )


def torch_trials(
    setting: Setting, shape: tuple[int, ...], kernel: tuple[int, ...], learns: bool
) -> dict[str, tuple[float, float]]:
    """Forward and backward. A step that learns also has a loss and an update."""
    import torch

    torch.backends.cudnn.allow_tf32 = False
    x, k = (torch.tensor(noise(*each), device=setting.device, requires_grad=True) for each in (shape, kernel))
    cotangent, (_, channels, height, width), reach = x.detach().flip(0, 2), shape, kernel[-1] // 2
    size = [next_fast_len(extent + 2 * reach, real=True) for extent in (height, width)]

    def by_fft(image: Any, taps: Any) -> Any:
        whole = torch.fft.irfft2(torch.fft.rfft2(image, size) * torch.fft.rfft2(taps, size), size)
        return whole[..., reach : reach + height, reach : reach + width]

    def by_conv2d(image: Any, taps: Any) -> Any:
        weights = taps.flip(-2, -1).reshape(channels, 1, *kernel[-2:])
        return torch.nn.functional.conv2d(image, weights, padding=reach, groups=channels)

    def gradients(function: Callable[..., Any], image: Any, taps: Any) -> Any:
        return torch.autograd.grad(function(image, taps), (image, taps), cotangent.to(image.dtype))

    def step(function: Callable[..., Any]) -> None:
        function(x, k).square().mean().backward()
        with torch.no_grad():
            k.add_(k.grad.sign(), alpha=-1e-3)
            k.grad = x.grad = None

    def trial(function: Callable[..., Any]) -> tuple[float, float]:
        exact = gradients(by_fft, x.double(), k.double())  # Anew, since steps change the kernel.
        error = max(map(distance, gradients(function, x, k), exact))
        run = functools.partial(step, function) if learns else functools.partial(gradients, function, x, k)
        return setting.time(run, torch.cuda.synchronize), error

    ours = functools.partial(faltung.torch.convolve, axes=(2, 3))
    # Autograd's own thread would make the plans of all the cases one after another.
    with torch.autograd.set_multithreading_enabled(not setting.only_warms):
        return {"faltung": trial(ours), "torch.fft": trial(by_fft), "conv2d": trial(by_conv2d)}


def training(learns: bool, full_shape: tuple[int, ...], taps: int, setting: Setting) -> Iterator[Row]:
    shape = tuple(map(setting.scaled, full_shape, (1, 1, 32, 32)))
    kernel = (taps, taps) if learns else (shape[1], taps, taps)
    work = "PyTorch step with a learned kernel" if learns else "Depthwise, forward and backward"
    yield f"{work}, {shape_text(shape)}, K = {taps}", torch_trials(setting, shape, kernel, learns)


CASES: dict[str, list[Case]] = {
    "CuPy": [
        stamps,
        bank,
        *(functools.partial(new_taps, side, taps) for side in (2048, 8192) for taps in NEW_TAPS),
    ],
    "PyTorch": [
        *(functools.partial(training, True, *case) for case in LEARNED),
        *(functools.partial(training, False, *case) for case in DEPTHWISE),
    ],
}


def warm(library: str, setting: Setting) -> None:
    """Compiles the programs of all the cases at once."""
    # Threads that import one package at once can meet it half loaded.
    if library == "PyTorch":
        importlib.import_module("faltung.torch")
    else:
        for name in ("numpy", "scipy.fft", "scipy.signal"):
            setting.module(name)
    with ThreadPoolExecutor(len(CASES[library])) as pool:
        list(pool.map(lambda case: list(case(replace(setting, only_warms=True))), CASES[library]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", choices=CASES)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--side", type=int, default=FULL_SIDE)
    arguments = parser.parse_args()
    setting = Setting(arguments.device, arguments.side)
    warm(arguments.library, setting)
    name = next(device.name for device in faltung.devices() if device.id.startswith(setting.device))
    for case in CASES[arguments.library]:
        for title, trials in case(setting):
            times = {who: ms for who, (ms, _) in trials.items()}
            errors = {who: error for who, (_, error) in trials.items()}
            print(json.dumps({"row": title, **KernelWork(name=name, ms=times, errors=errors)}), flush=True)


if __name__ == "__main__":
    main()
