"""Turns run.py's results into Markdown tables, and prints them or puts them into the performance page."""

import argparse
from pathlib import Path

from page import NotPlacedError, with_table
from results import Results
from tables import SWEEP_PLOTS, tables


def draw(results: Results, path: Path) -> None:
    from crossover import draw_crossover  # Only the plot needs matplotlib.

    draw_crossover(results, path)


def draw_sweep(results: Results, device: str, path: Path) -> None:
    from distribution import draw_distribution

    draw_distribution(results.trials_of("random", device).values(), path)


def rewrite(results: Results, path: Path, *, drop_columns: bool) -> None:
    page = path.read_text(encoding="utf-8")
    placed, plots = [], []
    for new in tables(results):
        try:
            page = with_table(page, new, drop_columns=drop_columns)
            placed.append(new.title)
            plots.append(new.plot)
        except NotPlacedError as reason:
            print(f"Left out '{new.title}': {reason}")
    path.write_text(page, encoding="utf-8")
    print(f"Rewrote in {path}: {'; '.join(placed) or 'nothing'}")
    if {"GPU", "Methods"} <= set(placed):  # The plot shows these two tables.
        draw(results, path.parent / "../images/crossover.png")
    for device, plot in SWEEP_PLOTS.items():
        if plot in plots:
            draw_sweep(results, device, path.parent / plot)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "results", type=Path, nargs="+", help="run.py's output; later files override earlier ones"
    )
    parser.add_argument("--page", type=Path, help="the page to rewrite, with its plot, in place of printing")
    parser.add_argument(
        "--drop-columns", action="store_true", help="rewrite a table even if it loses a column, as of a peer"
    )
    arguments = parser.parse_args()
    results = Results.load(arguments.results)
    if arguments.page:
        rewrite(results, arguments.page, drop_columns=arguments.drop_columns)
    else:
        print("\n".join(new.markdown() for new in tables(results)))
    for notice in results.notices:
        print(f"Notice: {notice}")


if __name__ == "__main__":
    main()
