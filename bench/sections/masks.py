"""Counting and scoring masks."""

import tempfile
from collections.abc import Sequence

from results import MaskRun
from runner import CPU_MILLISECONDS, Benchmark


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
            for row in benchmark.rows_of(peer, "peers.time_masks", peer, folder):
                run["peers"].setdefault(peer, {})[row["case"]] = row["ms"]
                if answers.setdefault(row["case"], row["answer"]) != row["answer"]:
                    benchmark.notice(f"{peer}: its result for '{row['case']}' differs from another peer's")


def masks(benchmark: Benchmark) -> None:
    peers = ["Thrust", "CuPy", "PyTorch", "NumPy"]
    time_masks(benchmark, "GPU", peers, device=benchmark.gpu, side=max(64, benchmark.side // 16))


def masks_cpu(benchmark: Benchmark) -> None:
    side = max(64, benchmark.side // 32)
    time_masks(benchmark, "CPU", ["NumPy"], device="cpu", side=side, threads=1, milliseconds=CPU_MILLISECONDS)


def score_volumes(benchmark: Benchmark, way: str) -> None:
    if not benchmark.volumes:
        benchmark.notice(f"scoring, {way}: skipped, since no --volumes were given")
        return
    for row in benchmark.rows_of(f"scoring, {way},", "score_volumes", way, *benchmark.volumes):
        benchmark.results.scoring |= row


def scoring(benchmark: Benchmark) -> None:
    score_volumes(benchmark, "GPU")


def scoring_cpu(benchmark: Benchmark) -> None:
    score_volumes(benchmark, "CPU")


def medpy(benchmark: Benchmark) -> None:
    score_volumes(benchmark, "MedPy")


def surface_distance(benchmark: Benchmark) -> None:
    score_volumes(benchmark, "surface-distance")


SECTIONS = (masks, masks_cpu, scoring, scoring_cpu, medpy, surface_distance)
