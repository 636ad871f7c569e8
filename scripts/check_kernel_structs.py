"""Checks that each struct in a kernel's arguments or buffers is laid out as the host's is.

OpenCL and CUDA lay out structs of numbers as C++ does on 64-bit Linux. So the kernels' structs are pasted
after the host's sources, with assertions on each field, and the C++ compiler is the judge.
"""

import os
import re
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


@dataclass
class Mirror:
    """The host's struct has the kernel's fields, by the same names unless `joined` says otherwise."""

    type: str
    joined: dict[str, str] = field(default_factory=dict)  # The kernel's fields for one of the host's.


@dataclass
class Size:
    """The host has no such struct, and relies only on this condition on its size."""

    condition: str


CONVOLVE, EXACT, MASKS, MERSENNE = "convolution::gpu::", "exact::gpu::", "masks::gpu::", "mersenne::gpu::"
NUSSBAUMER = "field::nussbaumer::"

# By the host's file, then by the kernel's file and struct.
HOST: dict[str, dict[str, Mirror | Size]] = {
    "memory/convert_kernel.cpp": {
        "memory/convert.cl Axis": Mirror("AxisPair"),
        "memory/convert.cl Frame": Mirror("ConvertFrame"),
    },
    "memory/post.cpp": {"memory/post.cl Parcel": Size("== WORDS * sizeof(uint)")},
    "ops/convolve/accumulator.cpp": {"convolve/accumulate.cl Boxes": Mirror("convolution::Boxes")},
    "ops/deconvolve/gpu/steps.cpp": {"deconvolve/parts/walk.cl Walk": Mirror("deconvolution::gpu::Walk")},
    "ops/convolve/gpu/band_blocks.cpp": {"convolve/bands/state.cl State": Size(f"<= {CONVOLVE}state_bytes")},
    "ops/convolve/gpu/bands.hpp": {
        "convolve/bands/state.cl Layout": Mirror(
            CONVOLVE + "Bands::Layout", {"scratch": "pitch sums missing marks lists"}
        ),
    },
    "ops/convolve/gpu/criteria.cpp": {
        "convolve/checks/criteria.cl Criteria": Size(f"<= {CONVOLVE}criteria_bytes"),
        "convolve/checks/criteria.cl PartFloor": Size("== 3 * sizeof(Real)"),
        "convolve/taps/criteria.cl Bounds": Mirror(CONVOLVE + "Criteria::Bounds"),
        "convolve/taps/findings.cl Findings": Size(f"== {CONVOLVE}findings_bytes"),
        "convolve/taps/pieces.cl Pieces": Mirror(CONVOLVE + "Pieces"),
        "convolve/taps/survey.cl ProbeReach": Mirror(CONVOLVE + "Criteria::ProbeReach"),
        "convolve/taps/survey.cl ProbeReaches": Size(f"== 3 * sizeof({CONVOLVE}Criteria::ProbeReach)"),
    },
    "ops/convolve/gpu/probe_lattice.hpp": {
        "convolve/checks/probes.cl ProbeLattice": Mirror(CONVOLVE + "ProbeLattice", {"axes": "z y x"}),
        "convolve/checks/probes.cl ProbeAxis": Mirror(CONVOLVE + "ProbeLattice::Axis"),
        "convolve/checks/probes.cl ProbeCount": Mirror(CONVOLVE + "ProbeLattice::Count"),
    },
    "ops/convolve/gpu/waves.cpp": {
        "convolve/checks/verdict.cl Tally": Size(f"<= {CONVOLVE}tally_bytes"),
        "convolve/checks/verdict.cl Verdict": Size(f"<= {CONVOLVE}verdict_bytes"),
        "convolve/parts/tile_pair.cl Wave": Mirror(CONVOLVE + "Wave"),
    },
    "ops/convolve/gpu/frame.hpp": {
        "convolve/parts/frame.cl Axis": Mirror(CONVOLVE + "Frame::Axis"),
        "convolve/parts/frame.cl Frame": Mirror(CONVOLVE + "Frame", {"axes": "z y x"}),
        "convolve/parts/frame.cl Stack": Mirror(CONVOLVE + "Frame::Stack"),
        "convolve/parts/frame.cl Other": Mirror(CONVOLVE + "Frame::Other"),
    },
    "ops/convolve/gpu/direct_tiling.hpp": {
        "convolve/parts/direct_tile.cl TapArguments": Size("== PATCH_TAPS * sizeof(Real)")
    },
    "ops/convolve/gpu/march.hpp": {"convolve/march/sums.cl MarchTaps": Size("== MARCH_TAPS * sizeof(Real)")},
    "ops/convolve/gpu/spectral.hpp": {
        "convolve/checks/court.cl Court": Size("<= 80 + 64"),  # See `with_court`.
        "convolve/parts/tile_pair.cl Partition": Mirror(CONVOLVE + "Partition"),
        "convolve/parts/tile_pair.cl Run": Mirror(CONVOLVE + "Run"),
    },
    "ops/convolve/gpu/worklist.hpp": {
        "convolve/checks/report.cl TileGrid": Mirror(CONVOLVE + "TileGrid"),
        "convolve/checks/worklist.cl Worklist": Size("== (3 + 4) * sizeof(uint)"),
        "convolve/checks/worklist.cl WorklistEntry": Size("== 4 * sizeof(uint)"),
    },
    "ops/exact/gpu/combiner.hpp": {"exact/combine.cl Plan": Mirror(EXACT + "Combiner::Plan")},
    "ops/exact/gpu/direct_solver.cpp": {
        "exact/direct.cl Geometry": Mirror(
            EXACT + "Geometry", {"output": "start_z start_y start_x output_y output_x wraps negates"}
        ),
        "exact/direct.cl Layout": Size(f"== sizeof({EXACT}Layout)"),
        "exact/parts/wide_sum.cl Divisor": Mirror(EXACT + "Divisor"),
    },
    "ops/exact/gpu/ntt_convolver.cpp": {
        "exact/parts/ntt_tile.cl Factor": Mirror(EXACT + "Factor"),
        "exact/parts/ntt_tile.cl Pass": Mirror(EXACT + "Pass"),
        "exact/parts/ntt_tile.cl Prime": Mirror(EXACT + "Prime"),
    },
    "ops/exact/gpu/operand.hpp": {
        "exact/parts/operand.cl Modulus": Mirror(EXACT + "Modulus"),
        "exact/parts/operand.cl Source": Mirror(EXACT + "Source"),
    },
    "ops/exact/gpu/spreader.cpp": {"exact/spread.cl Channel": Mirror(EXACT + "Channel")},
    "ops/fft/cufft/fixups.hpp": {"fft/symmetrize.cl Planes": Mirror("fourier::cufft::Symmetrizer::Planes")},
    "ops/fft/gpu/line_layout.hpp": {
        "fft/fused.cl Slabs": Mirror("fourier::gpu::SlabLayout"),
        "fft/parts/layout.cl Divider": Mirror("fourier::gpu::LineLayout::Divider"),
        "fft/parts/layout.cl Layout": Mirror("fourier::gpu::LineLayout"),
        "fft/parts/layout.cl Side": Mirror("fourier::gpu::LineLayout::Side"),
    },
    "ops/masks/gpu/components.cpp": {
        "masks/component_runs.cl LabelKind": Mirror("masks::LabelKind"),
        "masks/parts/run_words.cl Grid": Mirror(MASKS + "Grid"),
        "masks/parts/run_words.cl RowReach": Mirror("masks::RowReach"),
        "masks/parts/run_words.cl Run": Size(f"== {MASKS}run_bytes"),
        "masks/parts/run_words.cl Word": Size(f"== {MASKS}word_bytes"),
    },
    "ops/masks/gpu/confusion.cpp": {
        "masks/parts/pair_table.cl Entry": Mirror(
            MASKS + "Entry", {"prediction": "labels.prediction", "reference": "labels.reference"}
        ),
        "masks/parts/pair_table.cl Labels": Size("== 2 * sizeof(long)"),
        "masks/parts/pair_table.cl Summary": Size(f"== {MASKS}summary_words * sizeof(uint)"),
    },
    "ops/masks/gpu/distances.cpp": {
        "masks/distance.cl Finding": Mirror(MASKS + "Finding"),
        "masks/distance.cl Task": Mirror(MASKS + "Task"),
        "masks/parts/patch.cl PatchHead": Mirror("masks::PatchHead"),
        "masks/parts/patch.cl PatchNode": Mirror("masks::PatchNode"),
        "masks/surface.cl Member": Mirror("masks::Layer::Member"),
        "masks/surface.cl Point": Size("== sizeof(masks::Point)"),
    },
    "ops/masks/gpu/launcher.hpp": {"masks/parts/pair.cl Rules": Mirror(MASKS + "Launcher::Rules")},
    "ops/mersenne/square/gpu/direct_solver.cpp": {"mersenne/direct.cl Layout": Mirror(MERSENNE + "Layout")},
    "ops/mersenne/square/gpu/tables.cpp": {
        "mersenne/parts/columns.cl OddFactors": Mirror(MERSENNE + "OddFactors"),
        "mersenne/parts/digits.cl Weight": Mirror(f"{MERSENNE}Weight<{MERSENNE}MersenneField<61>>"),
    },
    "ops/mersenne/square/gpu/transform_engine.cpp": {
        "mersenne/parts/digits.cl Decrement": Mirror(MERSENNE + "Decrement", {"amounts": "even odd"}),
        "mersenne/parts/words.cl Words": Mirror(MERSENNE + "Words"),
        "mersenne/reorder.cl Split": Size("== 4 * sizeof(int)"),
    },
    "transform/field/gpu/field.hpp": {"arith/modular.cl Field": Mirror("field::Field")},
    "transform/field/nussbaumer/gpu_steps.cpp": {
        "field/nussbaumer_fold.cl Fold": Mirror(NUSSBAUMER + "Fold"),
        "field/nussbaumer_pass.cl RingPass": Mirror(NUSSBAUMER + "RingPass"),
        "field/nussbaumer_product.cl Products": Mirror(NUSSBAUMER + "Products"),
    },
}

# What the kernels' structs need besides each other. A type that varies is at its widest.
PRELUDE = """
namespace faltung::kernel_structs {
using uchar = unsigned char;
using Index = long;
using Real = double;
using WidePart = ulong;
using WideWeight = uint;
constexpr int TAPS_ARE_ARGUMENTS = 1, PATCH_TAPS = 9, MARCH_TAPS = 9, WORDS = 8;
template <class T> constexpr bool is_real = std::is_floating_point_v<std::remove_all_extents_t<T>>;
template <class T, std::size_t N> constexpr bool is_real<std::array<T, N>> = is_real<T>;
template <> constexpr bool is_real<std::byte> = true;  // The host holds reals of either width as bytes.
"""


@dataclass
class Struct:
    attributes: str
    body: str  # With the types of other structs renamed by `identifier`.
    parts: list[str]
    is_argument: bool = False  # Passed by value.

    def fields(self) -> list[str]:
        return re.findall(r"(\w+)(?:\[[^]]*\])*[,;]", self.body)


def identifier(key: str) -> str:
    return re.sub(r"\W", "_", key)


def code_of(file: str) -> str:
    return re.sub(r"//.*", "", (ROOT / "kernels" / file).read_text()).replace("\\\n", "")


def files_of(entry: str) -> list[str]:
    includes = re.findall(r'#include "(.*)"', code_of(entry))
    return [file for include in includes for file in files_of(include)] + [entry]


def read_entry(entry: str, structs: dict[str, Struct]) -> set[str]:
    """Adds the structs of a kernel's files, and returns those that its parameters name."""
    keys: dict[str, str] = {}
    macros: dict[str, str] = {}
    for file in files_of(entry):
        macros.update(re.findall(r"#define (\w+) (.*)", code_of(file)))
        for attributes, body, name in re.findall(r"typedef struct(.*?)\{(.*?)\} (\w+);", code_of(file), re.S):
            parts = [keys[word] for word in re.findall(r"\w+", body) if word in keys]
            body = re.sub(r"\w+", lambda word: identifier(keys.get(word[0], word[0])), body)
            body = re.sub(r"(?<=\[)\w+(?=\])", lambda word: macros.get(word[0], word[0]), body)
            keys[name] = f"{file} {name}"
            structs.setdefault(keys[name], Struct(attributes, body, parts))
    signature = "".join(re.findall(r"KERNEL faltung_\w+\((.*?)\)\s*\{", code_of(entry), re.S))
    named = set()
    for parameter in re.sub(r"\w+", lambda word: macros.get(word[0], word[0]), signature).split(","):
        for word in keys.keys() & re.findall(r"\w+", parameter):
            named.add(keys[word])
            structs[keys[word]].is_argument |= "*" not in parameter
    return named


def with_parts(key: str, structs: dict[str, Struct]) -> list[str]:
    return [part for direct in structs[key].parts for part in with_parts(direct, structs)] + [key]


def conditions(key: str, struct: Struct, host: Mirror | Size) -> dict[str, str]:
    """What must hold, with what to say where it does not."""
    own = identifier(key)
    found = {}
    if struct.is_argument:
        last = struct.fields()[-1]
        found[f"offsetof({own}, {last}) + sizeof({own}::{last}) == sizeof({own})"] = (
            "ends in padding, which rusticl refuses in an argument; add a field"
        )
    if isinstance(host, Size):
        return found | {f"sizeof({own}) {host.condition}": "has another size than the host expects"}
    found[f"sizeof({own}) == sizeof({host.type})"] = f"has another size than {host.type}"
    joined = {name: names.split() for name, names in host.joined.items()}
    covered = re.findall(r"\w+", " ".join(host.joined.values()))
    alone = {name: [name] for name in struct.fields() if name not in covered}
    for name, names in (alone | joined).items():
        size = f"offsetof({own}, {names[-1]}) + sizeof({own}::{names[-1]}) - offsetof({own}, {names[0]})"
        found[
            f"offsetof({own}, {names[0]}) == offsetof({host.type}, {name})"
            f" && {size} == sizeof({host.type}::{name})"
            f" && is_real<decltype({own}::{names[0]})> == is_real<decltype({host.type}::{name})>"
        ] = f"differs from {host.type} in {name}"
    return found


def assertions(files: list[str], structs: dict[str, Struct]) -> str:
    hosts = {key: host for file in files for key, host in HOST[file].items()}
    lines = [f'#include "{file}"' for file in files] + [PRELUDE]
    for key in dict.fromkeys(part for whole in hosts for part in with_parts(whole, structs)):
        lines.append(f"struct{structs[key].attributes}{identifier(key)} {{{structs[key].body}}};")
    for key, host in hosts.items():
        for condition, fault in conditions(key, structs[key], host).items():
            lines.append(f'static_assert({condition}, "kernels/{key} {fault}");')
    return "\n".join([*lines, "}"])


def batches() -> list[list[str]]:
    """Files to compile together, which saves most of the time. Sources of one folder would clash in names."""
    folders: dict[Path, list[str]] = defaultdict(list)
    for file in HOST:
        folders[Path(file).parent if file.endswith(".cpp") else Path(file)].append(file)
    most = max(map(len, folders.values()))
    return [[files[turn] for files in folders.values() if turn < len(files)] for turn in range(most)]


def main() -> None:
    structs: dict[str, Struct] = {}
    shared: set[str] = set()
    for path in sorted((ROOT / "kernels").rglob("*.cl")):
        if "KERNEL faltung_" in path.read_text():
            shared |= read_entry(str(path.relative_to(ROOT / "kernels")), structs)
    hosts = {key: host for listed in HOST.values() for key, host in listed.items()}
    if gone := hosts.keys() - structs.keys():
        sys.exit(f"{__file__} lists structs that no kernel has: {', '.join(sorted(gone))}")
    shared |= {part for key, host in hosts.items() if isinstance(host, Mirror) for part in structs[key].parts}
    if unlisted := shared - hosts.keys():
        sys.exit(f"add the host's side of these structs to {__file__}: {', '.join(sorted(unlisted))}")
    compiler = [os.environ.get("CXX", "c++"), "-std=c++20", "-fsyntax-only", "-fno-access-control", "-w"]
    command = [*compiler, "-Iinclude", "-Isrc", "-xc++", "-"]
    runs = [
        subprocess.run(command, input=assertions(files, structs).encode(), cwd=ROOT) for files in batches()
    ]
    if any(run.returncode for run in runs):
        sys.exit("the kernels and the host disagree about a struct")


if __name__ == "__main__":
    main()
