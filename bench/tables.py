"""The tables of docs/reference/performance.md, made from run.py's results."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence

from page import Table
from results import BOUNDARIES, FFT_ROUTES, FFT_THREADS, FFT_VOLUMES, Results, Trial, operands_of, shape_text
from trials.summary import best_peer, checked, notable, peer_ratio, verdict

Kernel = tuple[int, ...]
Times = Mapping[Kernel, float]
Column = Mapping[Kernel, str]

DATA_WITH_GAPS = ("scattered-nan", "blank")
SWEEP_PLOTS = {"cuda": "../images/sweep-gpu.png", "cpu": "../images/sweep-cpu.png"}


def time_text(ms: float) -> str:
    return f"{ms:.0f}" if ms >= 100 else f"{ms:#.3g}".rstrip(".")


def milliseconds(times: Times) -> Column:
    return {kernel: time_text(ms) for kernel, ms in times.items()}


def ratios(above: Times, below: Times) -> Column:
    return {kernel: f"{ms / below[kernel]:.2f}" for kernel, ms in above.items() if kernel in below}


def best_of(candidates: Mapping[str, Times]) -> Times:
    best: dict[Kernel, float] = {}
    for times in candidates.values():
        for kernel, ms in times.items():
            best[kernel] = min(ms, best.get(kernel, ms))
    return best


def table(
    title: str, caption: str, columns: Mapping[str, Column], heading: str = "Kernel"
) -> Iterator[Table]:
    """One row for each shape, squares first. Empty columns are left out, and so is an empty table."""
    columns = {name: column for name, column in columns.items() if column}
    kernels = {kernel for column in columns.values() for kernel in column}
    if not kernels:
        return
    rows = [[heading, *columns], ["---"] + ["---:"] * len(columns)]
    for kernel in sorted(kernels, key=lambda shape: (len(set(shape)), shape)):
        rows.append([shape_text(kernel), *(column.get(kernel, "") for column in columns.values())])
    yield Table(title, caption, rows)


def setting(results: Results, name: str) -> str:
    if name not in results.sweeps:
        return "Milliseconds."
    sweep = results.sweeps[name]
    return (
        f"{sweep['name']}, {shape_text(sweep['size'])} float32, in ms. A copy takes {sweep['copy_ms']:.3g}."
    )


def beside_peers(results: Results, name: str) -> dict[str, Column]:
    own = results.times(name)
    peers = {
        peer: {kernel: ms for kernel, ms in times.items() if kernel in own}
        for peer, times in results.peer_times(name).items()
    }
    return {
        "faltung": milliseconds(own),
        "Method": {kernel: cell["chosen"] for kernel, cell in results.cells(name).items()},
        **{peer: milliseconds(times) for peer, times in peers.items()},
        "Best peer / faltung": ratios(best_of(peers), own),
    }


def methods_table(results: Results) -> Iterator[Table]:
    forced: dict[str, Times] = {method: results.times("main", method) for method in results.methods("main")}
    columns = {f"`{method}`": milliseconds(times) for method, times in forced.items()}
    columns["`auto`"] = milliseconds(results.times("main"))
    columns["`auto` / best"] = ratios(results.times("main"), best_of(forced))
    columns["`texture` / `direct`"] = ratios(
        results.times("main", "texture"), results.times("main", "direct")
    )
    return table("Methods", setting(results, "main"), columns)


def variations_table(results: Results) -> Iterator[Table]:
    names = {f"`{boundary}`": boundary for boundary in BOUNDARIES} | {"Odd size": "odd", "OpenCL": "opencl"}
    columns = {title: ratios(results.times(name), results.times("main")) for title, name in names.items()}
    caption = (
        "Times of `auto`, relative to the plain case. The odd image has one row fewer and one column more."
    )
    return table("Boundaries, odd sizes and OpenCL", caption, columns)


def first_call_table(results: Results) -> Iterator[Table]:
    def first_calls(state: str) -> Column:
        sweeps = [name for name in results.sweeps if name.startswith(f"{state} cache")]
        cells = [item for name in sweeps for item in results.cells(name).items()]
        return milliseconds({kernel: cell["plan_ms"] + cell["first_run_ms"] for kernel, cell in cells})

    caption = "Planning and one run in a fresh process whose context exists, in ms."
    return table(
        "First call", caption, {"Empty cache": first_calls("empty"), "Warm cache": first_calls("warm")}
    )


def scratch_table(results: Results) -> Iterator[Table]:
    def images(method: str) -> Column:
        cells = results.cells("main", method)
        if not cells:
            return {}
        height, width = results.sweeps["main"]["size"]
        return {
            kernel: f"{cell['scratch_bytes'] / (4 * height * width):.3f}" for kernel, cell in cells.items()
        }

    return table(
        "Scratch memory",
        "In float32 images.",
        {f"`{method}`": images(method) for method in results.methods("main")},
    )


def others_table(results: Results) -> Iterator[Table]:
    own = ["faltung", "Copy"]
    rows = [["Work", *own, "Peers"], ["---", "---:", "---:", "---"]]
    for title, times in results.others.items():
        peers = ", ".join(f"{name} {time_text(ms)}" for name, ms in times.items() if name not in own)
        rows.append([title, *(time_text(times[name]) if name in times else "" for name in own), peers])
    if results.others:
        yield Table(
            "Other GPU work", "In ms. The copy is faltung's, of as many bytes.", rows, keeps_rows=True
        )


def cpu_table(results: Results) -> Iterator[Table]:
    columns = beside_peers(results, "cpu 1")
    columns["Speed-up on two threads"] = ratios(results.times("cpu 1"), results.times("cpu 2"))
    return table("CPU, one thread", setting(results, "cpu 1"), columns)


def fft_tables(results: Results, title: str, names: Sequence[str], peers: Sequence[str]) -> Iterator[Table]:
    """Times and errors of `names`. The first is compared with each of `peers`."""
    rows = {name: results.fft.get(name, []) for name in names}
    times = {name: {tuple(row["size"]): row["ms"] for row in rows[name]} for name in names}
    columns = {name: milliseconds(times[name]) for name in names}
    columns |= {f"{peer} / {names[0]}": ratios(times[peer], times[names[0]]) for peer in peers}
    device = next((row["name"] for name in names for row in rows[name]), "")
    yield from table(title, f"{device}, complex64 in place, in ms.", columns, "Size")
    errors = {name: {tuple(row["size"]): f"{row['error']:.1e}" for row in rows[name]} for name in names}
    yield from table(f"{title}: errors", "Relative to float64, in the L2 norm.", errors, "Size")


def fft_volumes_table(results: Results) -> Iterator[Table]:
    names = ("faltung, OpenCL", "faltung, CUDA", "cuFFT")
    rows = [["Volume", *names, "cuFFT / faltung, CUDA"], ["---"] + ["---:"] * (len(names) + 1)]
    for dtype in FFT_VOLUMES:
        timed = {name: row for name in names for row in results.fft.get(f"{name}: {dtype} volume", [])}
        if own := timed.get("faltung, CUDA"):
            cells = [time_text(timed[name]["ms"]) if name in timed else "" for name in names]
            ratio = f"{timed['cuFFT']['ms'] / own['ms']:.2f}" if "cuFFT" in timed else ""
            rows.append([f"{shape_text(own['size'])} {dtype}", *cells, ratio])
            caption = f"{own['name']}, in ms. cuFFT is called directly, forward and without scaling."
    if len(rows) > 2:
        yield Table("FFT of volumes", caption, rows)


def exact_tables(results: Results) -> Iterator[Table]:
    for title, run in results.exact.items():
        times: dict[str, dict[str, float]] = {}
        for row in (row for row in run["results"] if row["status"] == "ok"):
            times.setdefault(operands_of(row), {})[f"`{row['method']}`"] = row["ms"]
        for operands, ms in results.exact_peers.items():
            if operands in times and title == "one thread":
                times[operands]["GMP" if operands.endswith("bits") else "NTL"] = ms
        names = list(dict.fromkeys(name for by_name in times.values() for name in by_name))
        rows = [["Each operand", *names], ["---"] + ["---:"] * len(names)]
        for operands, by_name in times.items():
            rows.append([operands, *(time_text(by_name[name]) if name in by_name else "" for name in names)])
        caption = f"{run['name']}, in ms. `float64` is the four transforms of a floating-point product alone."
        yield Table(f"Exact products, {title}", caption, rows)


def rates_table(results: Results) -> Iterator[Table]:
    runs = {title: run for title, run in results.exact.items() if title != "two threads"}
    rates: dict[str, dict[str, str]] = {}
    for title, run in runs.items():
        for rate in (rate for rate in run["rates"] if rate["status"] == "ok"):
            rates.setdefault(rate["operation"], {})[title] = time_text(rate["per_second"] / 1e9)
    rows = [["Operation", *(f"{run['name']}, {title}" for title, run in runs.items())]]
    rows.append(["---"] + ["---:"] * len(runs))
    rows += [[operation, *(cells.get(title, "") for title in runs)] for operation, cells in rates.items()]
    if rates:
        yield Table("Arithmetic", "In 10^9 operations a second.", rows)


def squaring_tables(results: Results) -> Iterator[Table]:
    for title, run in results.mersenne.items():
        rows = [["Exponent", "Method", "Length", "Microseconds", "Traffic"], ["---:", "---"] + ["---:"] * 3]
        for exponent, method in dict.fromkeys((row["exponent"], row["method"]) for row in run["squarings"]):
            lengths = (
                row for row in run["squarings"] if (row["exponent"], row["method"]) == (exponent, method)
            )
            best = min(lengths, key=lambda row: row["microseconds"])
            figures = [time_text(best["microseconds"]), f"{best['share_of_copy_rate']:.0%}"]
            rows.append([f"{exponent:,}", f"`{method}`", f"{best['length']:,}", *figures])
        caption = f"{run['name']}, at each method's fastest length. Traffic is a share of the copy rate."
        if rows[2:]:
            yield Table(f"Squaring modulo 2^p - 1, {title}", caption, rows)


def prp_table(results: Results) -> Iterator[Table]:
    rows = [["Exponent", "Device", "Method", "Length", "Microseconds", "res64"]]
    rows.append(["---:", "---", "---", "---:", "---:", "---"])
    for title, run in results.mersenne.items():
        for row in run["tests"]:
            method = f"`{row['chosen']}`" + (" by `auto`" if row["method"] == "auto" else "")
            figures = [f"{row['length']:,}", time_text(row["microseconds"]), f"`{row['res64']}`"]
            rows.append([f"{row['exponent']:,}", f"{run['name']}, {title}", method, *figures])
    if rows[2:]:
        yield Table("PRP tests", "The first 10,000 iterations, under the Gerbicz check.", rows)


def hard_data_tables(results: Results) -> Iterator[Table]:
    for place, run in results.hard_data.items():
        right = [case for case in run["results"] if case["status"] == "ok"]
        kernels = sorted({tuple(case["kernel"]) for case in right})
        lines: dict[tuple[str, str], dict[Kernel, str]] = {}
        for case in right:
            policy = f", `{case['nan']}`" if case["data"] in DATA_WITH_GAPS else ""
            line = lines.setdefault((f"`{case['data']}`{policy}", f"`{case['taps']}`"), {})
            line[tuple(case["kernel"])] = f"{time_text(case['ms'])} ({case['clean_ratio']:.2f} x)"
        rows = [["Data", "Taps", *map(shape_text, kernels)], ["---"] * 2 + ["---:"] * len(kernels)]
        rows += [[*names, *(line.get(kernel, "") for kernel in kernels)] for names, line in lines.items()]
        worker = f"One thread of {run['name']}" if place == "CPU" else run["name"]
        caption = (
            f"{worker}, {shape_text(run['size'])} float32, in ms, "
            "and as a multiple of the same plan's time on noise."
        )
        if lines:
            yield Table(f"Hard data on the {place}", caption, rows)


def mask_tables(results: Results) -> Iterator[Table]:
    for place, run in results.masks.items():
        peers = run["peers"]
        rows = [["Case", "Size", "faltung", "Floor", *peers, "Best peer / faltung"]]
        rows.append(["---"] * 2 + ["---:"] * (len(peers) + 3))
        for cell in (cell for cell in run["results"] if cell["status"] == "ok"):
            theirs = [times.get(cell["case"]) for times in peers.values()]
            best = min(filter(None, theirs), default=None)
            times = [time_text(ms) if ms else "" for ms in (cell["ms"], cell["floor_ms"], *theirs)]
            ratio = f"{best / cell['ms']:.1f}" if best else ""
            rows.append([f"`{cell['case']}`", shape_text(cell["size"]), *times, ratio])
        worker = f"One thread of {run['name']}" if place == "CPU" else run["name"]
        caption = f"{worker}, in ms. The floor reads both operands at the rate of a copy."
        yield Table(f"Masks on the {place}", caption, rows)


def scoring_table(results: Results) -> Iterator[Table]:
    rows = [["Scored by", "Size", "Labels", "Seconds", "ms a label"], ["---"] * 2 + ["---:"] * 3]
    for title, row in results.scoring.items():
        times = (row["seconds"], 1e3 * row["seconds"] / max(1, row["labels"]))
        rows.append([title, shape_text(row["size"]), str(row["labels"]), *map(time_text, times)])
    if results.scoring:
        caption = "Two label volumes in memory, enlarged four times on each axis."
        yield Table("Scores with distances", caption, rows, keeps_rows=True)


def kernels_as_data_table(results: Results) -> Iterator[Table]:
    rows = [["Work", "faltung", "Beside it"], ["---", "---:", "---"]]
    for title, work in results.kernels_as_data.items():
        others = [f"{who} {time_text(ms)}" for who, ms in work["ms"].items() if who != "faltung"]
        rows.append([title, time_text(work["ms"]["faltung"]), ", ".join(others)])
    for name in {work["name"] for work in results.kernels_as_data.values()}:
        caption, before = f"{name}, float32, in ms.", "## The texture unit beside plain loads"
        yield Table("Stacks and learned kernels", caption, rows, keeps_rows=True, before=before)


def numbers_table(
    title: str, caption: str, heading: str, cells: dict[str, dict[str, str]]
) -> Iterator[Table]:
    """`cells` is by row and then by column."""
    columns = list(dict.fromkeys(column for row in cells.values() for column in row))
    rows = [[name, *(row.get(column, "") for column in columns)] for name, row in cells.items()]
    if rows:
        head = [[heading, *columns], ["---"] + ["---:"] * len(columns)]
        yield Table(title, caption, head + rows, keeps_rows=True)


def deconvolution_tables(results: Results) -> Iterator[Table]:
    cells = {
        title: {who: time_text(ms) for who, ms in times.items()}
        for title, times in results.deconvolution.items()
    }
    yield from numbers_table("Time to deconvolve", "16-bit data, in ms.", "Work", cells)
    cells = {
        scene: {"Data": f"{row['data']:.3f}"}
        | {who: f"{error:.3f} ({count})" for who, (error, count) in row["stops"].items()}
        | {"Rim / whole": f"{row['rim']:.2f}"}
        for scene, row in results.restorations.items()
    }
    caption = "Relative L2 error against the truth, and the number of iterations. Each peer is at its best."
    yield from numbers_table("Quality of restoration", caption, "Scene, photons", cells)
    cells = {
        scene: {hardship: f"{ratio:.2f}" for hardship, ratio in row.items()}
        for scene, row in results.stopping.items()
    }
    caption = "The default's error, relative to the best over all numbers of iterations."
    yield from numbers_table("Stopping on harder data", caption, "Scene, photons", cells)


def trial_table(title: str, caption: str, trials: Sequence[Trial], plot: str = "") -> Table:
    rows = [
        ["Problem", "faltung", "Best peer", "Its time", "Peer / faltung"],
        ["---", "---:", "---", "---:", "---:"],
    ]
    for trial in trials:
        peer, ms = best_peer(trial)
        memory = f", in {trial['peak_bytes'] / 1e6:.0f} MB of memory" if "peak_bytes" in trial else ""
        ratio = f"{1 / peer_ratio(trial):.2f}"
        rows.append([trial["title"] + memory, time_text(trial["ms"]), peer, time_text(ms), ratio])
    return Table(title, textwrap.fill(caption, 120), rows, before="## Hard data", plot=plot)


def shapes_tables(results: Results) -> Iterator[Table]:
    if trials := [trial for trial in results.trials_of("shapes", "cuda").values() if trial["peers"]]:
        caption = f"{trials[0]['name']}, in ms, from Python. The section is `shapes`."
        yield trial_table("Large kernels, complex data and colour", caption, trials)
    if trials := [trial for trial in results.trials_of("filters", "cpu").values() if trial["peers"]]:
        caption = (
            f"One thread of {trials[0]['name']}, in ms for one call. The section is `cpu-filters`."
            " The time of the command includes the start of its process, and SciPy's beside it does not."
        )
        yield trial_table("Everyday filters on the CPU", caption, trials)


def sweep_tables(results: Results) -> Iterator[Table]:
    for device, place, section, peers in (
        ("cuda", "GPU", "sweep", "CuPy and the cuFFT pipeline"),
        ("cpu", "CPU", "sweep-cpu", "SciPy and OpenCV, all on one thread"),
    ):
        if trials := checked(results.trials_of("random", device).values()):
            caption = (
                f"The section `{section}` draws problems of one to three axes, with batches, five types, four"
                " layouts, every mode, and kernels from 3 taps to the image's size. It timed warm plans for"
                f" {len(trials)} of them on {trials[0]['name']}, beside the best of {peers}."
                f" {verdict(trials)} The table has those on which faltung does worst, in ms."
            )
            yield trial_table(
                f"Random problems on the {place}", caption, notable(trials)[:5], SWEEP_PLOTS[device]
            )


def tables(results: Results) -> Iterator[Table]:
    yield from table("GPU", setting(results, "main"), beside_peers(results, "main"))
    yield from table("GPU, small image", setting(results, "small"), beside_peers(results, "small"))
    for make in (methods_table, variations_table, first_call_table, scratch_table, others_table, cpu_table):
        yield from make(results)
    yield from shapes_tables(results)
    yield from sweep_tables(results)
    yield from hard_data_tables(results)
    yield from kernels_as_data_table(results)
    yield from deconvolution_tables(results)
    yield from fft_tables(results, "FFT on the GPU", [*FFT_ROUTES, "VkFFT", "clFFT"], ["cuFFT", "VkFFT"])
    yield from fft_volumes_table(results)
    cpu_peers = ["scipy.fft", "FFTW"]
    yield from fft_tables(results, "FFT on the CPU", [*FFT_THREADS, *cpu_peers], cpu_peers)
    yield from exact_tables(results)
    yield from rates_table(results)
    yield from squaring_tables(results)
    yield from prp_table(results)
    yield from mask_tables(results)
    yield from scoring_table(results)
