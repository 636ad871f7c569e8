"""What a set of trials says: where faltung loses to a peer, and where `auto` loses to another method."""

from collections.abc import Iterable, Iterator, Mapping

from results import Trial

NOTABLE_MS = 0.1  # Below this, the cost of a call from Python decides.
NEAR = 1.15
WORST_ROWS = 15


def best_peer(trial: Trial) -> tuple[str, float]:
    return min(trial["peers"].items(), key=lambda pair: pair[1])


def peer_ratio(trial: Trial) -> float:
    return trial["ms"] / best_peer(trial)[1]


def method_ratio(trial: Trial) -> float:
    return trial["ms"] / min(each.get("ms", trial["ms"]) for each in trial["methods"].values())


def checked(trials: Iterable[Trial]) -> list[Trial]:
    """Those whose result a peer confirms, the worst first."""
    return sorted((trial for trial in trials if trial["peers"]), key=peer_ratio, reverse=True)


def notable(trials: Iterable[Trial]) -> list[Trial]:
    return [trial for trial in checked(trials) if best_peer(trial)[1] > NOTABLE_MS]


def has_all_methods(trial: Trial) -> bool:
    methods = trial["methods"]
    return bool(methods) and all("ms" in methods[name] or name in trial["failures"] for name in methods)


def verdict(trials: Iterable[Trial]) -> str:
    long = notable(trials)
    losses = sum(peer_ratio(trial) > 1 for trial in long)
    text = f"Of the {len(long)} that take the best peer over {NOTABLE_MS} ms, faltung is slower on {losses}."
    complete = [trial for trial in long if has_all_methods(trial)]
    if any(len(trial["methods"]) > 1 for trial in complete):
        ratios = list(map(method_ratio, complete))
        share = sum(ratio <= NEAR for ratio in ratios) / len(ratios)
        text += (
            f" `auto` is within {NEAR - 1:.0%} of the best method on {share:.0%} of the {len(ratios)}"
            " for which every likely method was timed."
        )
    return text


def line(number: int, ratio: float, trial: Trial) -> str:
    peer, ms = best_peer(trial)
    methods = "; ".join(
        f"{'*' * (name == trial['chosen'])}{name} {each.get('ms', float('nan')):.3g}"
        f" (estimated {each['estimated_ms']:.3g}) {each['recipe']}".strip()
        for name, each in trial["methods"].items()
    )
    memory = f" in {trial['peak_bytes'] / 1e6:.0f} MB" if "peak_bytes" in trial else ""
    text = f"{ratio:6.2f} #{number} {trial['title']}: {trial['ms']:.3g} ms{memory}, {peer} {ms:.3g}"
    return f"{text}\n         {methods}" if methods else text


def summary(trials: Mapping[int, Trial]) -> Iterator[str]:
    good = {number: trial for number, trial in trials.items() if trial["peers"]}
    forced = {number: trial for number, trial in good.items() if trial["methods"]}
    long = {number: trial for number, trial in good.items() if best_peer(trial)[1] > NOTABLE_MS}
    short = {number: trial for number, trial in good.items() if number not in long}
    missed = {number: trial for number, trial in forced.items() if method_ratio(trial) > NEAR}
    for heading, some, ratio, count in (
        (f"Time over the best peer's, where that is over {NOTABLE_MS} ms:", long, peer_ratio, WORST_ROWS),
        ("The same for shorter problems:", short, peer_ratio, WORST_ROWS // 3),
        ("Time over the best method's:", missed, method_ratio, WORST_ROWS),
    ):
        worst = sorted(((ratio(trial), number) for number, trial in some.items()), reverse=True)[:count]
        yield from [heading] * bool(worst)
        yield from (line(number, value, some[number]) for value, number in worst)
    failures = [
        f"Failed: #{number} {trial['title']}: {who}: {text.splitlines()[0][:120]}"
        for number, trial in trials.items()
        for who, text in trial["failures"].items()
    ]
    yield from failures[:WORST_ROWS]
    names = ", ".join(sorted({trial["name"] for trial in good.values()})) or "No device"
    yield f"{names}: a peer confirms {len(good)} of {len(trials)} results; {len(failures)} steps failed."
    yield verdict(good.values())
