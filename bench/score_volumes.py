"""Scores two enlarged label volumes with distances, and prints a line of JSON for each way to do so."""

import argparse
import json
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import faltung
from results import ScoreTime

ENLARGEMENT = 4
MEDPY_LABELS = 3
RUNS = 3

# A title, the number of labels scored, the seconds that took, and whether the scores agree with the CPU's.
Times = Iterator[tuple[str, int, float, bool]]


def enlarged(path: Path) -> Any:
    volume = np.load(path)
    for axis in range(volume.ndim):
        volume = volume.repeat(ENLARGEMENT, axis)
    return volume


def timed(call: Callable[[], Any], runs: int) -> tuple[float, Any]:
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        result = call()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result


def agree(first: Any, second: Any) -> bool:
    return bool(np.allclose(first, second, rtol=0, atol=1e-5, equal_nan=True))


def rows_of(scores: Any) -> list[tuple[Any, ...]]:
    return [(row.tp, row.fp, row.fn, row.hd, row.hd95, row.assd, row.nsd) for row in scores.values()]


def on_cpu(volumes: list[Any], score: Callable[..., Any], spacing: list[float]) -> Times:
    faltung.set_num_threads(1)
    for convention in ("monai", "deepmind"):
        seconds, scores = timed(partial(score, *volumes, device="cpu", convention=convention), RUNS)
        yield (
            f"faltung, `{convention}`, one thread of {faltung.devices()[0].name}",
            len(scores),
            seconds,
            True,
        )


def on_gpu(volumes: list[Any], score: Callable[..., Any], spacing: list[float]) -> Times:
    import cupy

    name = next(device.name for device in faltung.devices() if device.id == "cuda:0")
    places = {"the host": volumes, "the device": [cupy.asarray(each) for each in volumes]}
    for convention, place in (("monai", "the host"), ("monai", "the device"), ("deepmind", "the device")):
        expected = score(*volumes, device="cpu", convention=convention)
        call = partial(score, *places[place], device="cuda:0", convention=convention)
        seconds, scores = timed(call, 2 * RUNS + 1)
        is_right = list(scores) == list(expected) and agree(rows_of(scores), rows_of(expected))
        yield f"faltung, `{convention}`, {name}, volumes on {place}", len(scores), seconds, is_right


def with_medpy(volumes: list[Any], score: Callable[..., Any], spacing: list[float]) -> Times:
    from medpy.metric import binary

    scores = score(*volumes, device="cpu", convention="medpy")
    by_size = sorted((label for label in scores if scores[label].tp), key=lambda label: scores[label].tp)
    labels = by_size[:: max(1, (len(by_size) - 1) // (MEDPY_LABELS - 1))][:MEDPY_LABELS]

    def measure(label: int) -> list[float]:
        masks = [volume == label for volume in volumes]
        step = spacing if len(spacing) > 1 else spacing[0]
        return [binary.dc(*masks), *(f(*masks, step) for f in (binary.hd, binary.assd, binary.hd95))]

    seconds, found = timed(lambda: [measure(label) for label in labels], 1)
    expected = [(row.dice, row.hd, row.assd, row.hd95) for row in map(scores.get, labels)]
    yield "MedPy, one thread", len(labels), seconds, agree(found, expected)


def with_surface_distance(volumes: list[Any], score: Callable[..., Any], spacing: list[float]) -> Times:
    import surface_distance as peer

    scores = score(*volumes, device="cpu", convention="deepmind")
    labels = [label for label in scores if scores[label].tp]

    def measure(label: int) -> list[float]:
        prediction, reference = (volume == label for volume in volumes)
        found = peer.compute_surface_distances(
            reference, prediction, np.broadcast_to(spacing, reference.ndim)
        )
        return [peer.compute_robust_hausdorff(found, 95), peer.compute_surface_dice_at_tolerance(found, 2)]

    seconds, found = timed(lambda: [measure(label) for label in labels], 1)
    expected = [(scores[label].hd95, scores[label].nsd) for label in labels]
    yield "surface-distance, one thread", len(labels), seconds, agree(found, expected)


WAYS = {"CPU": on_cpu, "GPU": on_gpu, "MedPy": with_medpy, "surface-distance": with_surface_distance}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("way", choices=WAYS)
    parser.add_argument("volumes", type=Path, nargs=2, help="the prediction and the reference, as .npy")
    parser.add_argument("--spacing", type=float, nargs="+", default=[1], help="before the enlargement")
    arguments = parser.parse_args()
    volumes = [enlarged(path) for path in arguments.volumes]
    spacing = [step / ENLARGEMENT for step in arguments.spacing]
    score = partial(faltung.compare, spacing=spacing, distances=True)
    for title, labels, seconds, is_right in WAYS[arguments.way](volumes, score, spacing):
        if not is_right:
            raise RuntimeError(f"the scores of '{title}' differ from those of faltung on the CPU")
        row = ScoreTime(size=list(volumes[0].shape), labels=labels, seconds=seconds)
        print(json.dumps({title: row}), flush=True)


if __name__ == "__main__":
    main()
