"""Stacks of kernels, new taps and learned kernels, by the Python package."""

import sys

from runner import PEER_ERROR_LIMIT, Benchmark


def kernels_as_data(benchmark: Benchmark) -> None:
    device = "cpu" if benchmark.gpu == "cpu" else "cuda"
    flags = [f"--device={device}", f"--side={benchmark.side}"]
    for library in ("CuPy", "PyTorch"):
        for row in benchmark.rows_of(library, "peers.time_kernels_as_data", library, *flags):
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
