"""The plot of the random problems: faltung's time over the best peer's, and over its own best method's."""

from collections.abc import Iterable
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullLocator, PercentFormatter

from results import Trial
from trials.summary import NEAR, NOTABLE_MS, best_peer, checked, has_all_methods, method_ratio, peer_ratio


def finish(axes: Axes) -> None:
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    axes.grid(alpha=0.25)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=3, frameon=False, fontsize="small")


def draw_peers(axes: Axes, trials: list[Trial]) -> None:
    for method in sorted({trial["chosen"] for trial in trials}):
        some = [trial for trial in trials if trial["chosen"] == method]
        axes.loglog([best_peer(trial)[1] for trial in some], list(map(peer_ratio, some)), ".", label=method)
    axes.axhline(1, color="black", linewidth=1.2, label="as fast as the peer")
    axes.axvline(NOTABLE_MS, color="grey", linestyle=":")
    axes.set(title="Beside the best peer", xlabel="the peer's milliseconds", ylabel="time over the peer's")
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter(FormatStrFormatter("%g"))
    finish(axes)


def draw_methods(axes: Axes, trials: list[Trial]) -> None:
    if ratios := [method_ratio(trial) for trial in trials if has_all_methods(trial)]:
        axes.ecdf(ratios, color="black", linewidth=2.5, label="faltung (auto)")
    axes.axvline(NEAR, color="grey", linestyle=":", label=f"{NEAR - 1:.0%} slower")
    axes.set(
        title="Beside its best method", xlabel="time over the best method's", ylabel="problems within it"
    )
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    finish(axes)


def draw_distribution(all_trials: Iterable[Trial], path: Path) -> None:
    trials = checked(all_trials)
    figure = Figure(figsize=(10, 4.6), layout="constrained")
    # Where no other method was timed, `auto` would seem to be the best on every problem.
    compares = any(sum("ms" in each for each in trial["methods"].values()) > 1 for trial in trials)
    draw_peers(figure.add_subplot(1, 1 + compares, 1), trials)
    if compares:
        draw_methods(figure.add_subplot(1, 2, 2), trials)
    figure.suptitle(f"{len(trials)} random problems on {trials[0]['name']}")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=110)
