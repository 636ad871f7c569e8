"""Stacks of kernels, new taps and learned kernels, by the Python package."""

import sys

from runner import PEER_ERROR_LIMIT, Benchmark


def kernels_as_data(benchmark: Benchmark) -> None:
    device = "cpu" if benchmark.gpu == "cpu" else benchmark.gpu_under("cuda")
    flags = [f"--device={device}", f"--side={benchmark.side}"]
    # A process for CuPy and one for PyTorch, so that the lack of one costs only its rows.
    for jobs in (["stamps", "bank", "new-taps"], ["training"]):
        for row in benchmark.rows_of(", ".join(jobs), "peers.time_kernels_as_data", *jobs, *flags):
            title = row.pop("row")
            print(f"{row['name']}: {title}: {row['ms']}", file=sys.stderr)
            for who, error in row["errors"].items():
                if not error <= PEER_ERROR_LIMIT:
                    benchmark.notice(f"{title}: {who} is off by {error:.1e}")
                    benchmark.failed |= who == "faltung"
                    del row["ms"][who]
            if "faltung" in row["ms"]:
                benchmark.results.kernels_as_data[title] = row


SECTIONS = (kernels_as_data,)
