"""The crossover plot: time against kernel size, for faltung's methods and for its peers."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullLocator

from results import Results

# A line further above faltung's slowest time than this factor would only flatten the others.
HEADROOM = 20
TICK_RATIO = 1.35


def squares(times: Mapping[tuple[int, ...], float]) -> tuple[list[int], list[float]]:
    sides = sorted(kernel[0] for kernel in times if len(set(kernel)) == 1)
    return sides, [times[side, side] for side in sides]


def spread_out(sides: list[int]) -> list[int]:
    """Those whose labels do not touch on a logarithmic axis."""
    ticks: list[int] = []
    for side in sides:
        if not ticks or side >= TICK_RATIO * ticks[-1]:
            ticks.append(side)
    return ticks


def draw_panel(
    axes: Axes, title: str, lines: Mapping[str, Mapping[tuple[int, ...], float]], results: Results
) -> None:
    copy_ms = results.sweeps["main"]["copy_ms"]
    sides, times = squares(results.times("main"))
    axes.loglog(sides, times, "o-", color="black", linewidth=2.5, markersize=5, label="faltung (auto)")
    for name, line in lines.items():
        axes.plot(*squares(line), ".-", linewidth=1.2, label=name)
    axes.axhline(copy_ms, color="grey", linestyle=":", label="plain copy")
    axes.set(title=title, xlabel="kernel side", ylim=(0.7 * copy_ms, HEADROOM * max(times, default=copy_ms)))
    ticks = spread_out(sides)
    axes.set_xticks(ticks, [str(side) for side in ticks])
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter(FormatStrFormatter("%g"))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_minor_locator(NullLocator())
    axes.grid(alpha=0.25)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=3, frameon=False, fontsize="small")


def draw_crossover(results: Results, path: Path) -> None:
    sweep = results.sweeps["main"]
    figure = Figure(figsize=(10, 4.6), layout="constrained")
    left = figure.add_subplot(1, 2, 1, ylabel="milliseconds")
    draw_panel(left, "Beside its peers", results.peer_times("main"), results)
    methods = {method: results.times("main", method) for method in results.methods("main")}
    draw_panel(figure.add_subplot(1, 2, 2), "Its methods", methods, results)
    figure.suptitle(f"{sweep['size'][0]} x {sweep['size'][1]} float32 on {sweep['name']}")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=110)
