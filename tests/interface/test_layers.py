"""Includes point one way, and only the runtime knows one maker's devices from another's."""

import re
from pathlib import Path

SOURCE = Path(__file__).parents[2] / "src"
LEVELS = {"core": 0, "runtime": 1, "memory": 2, "plan": 3, "transform": 4, "ops": 5, "c_api": 6, "io": 6}
PORTABLE = {"core", "memory", "plan", "transform", "ops"}
VENDOR = re.compile(r"cuda|opencl|nvidia|nvrtc|pocl|\bsm_|\bcl_|[.>]architecture\b", re.IGNORECASE)
# Each is allowed in the files whose paths start so.
ALLOWED = {
    "core/layout.cpp": "Memory::opencl",  # Whether an address has a pointer or a handle.
    "memory/copy.cpp": "OpenCL context",  # In a message.
    "ops/exact/convolver.cpp": "OpenCL context",
    "ops/fft/cufft/": ".*",
    "plan/wisdom.cpp": r"\.architecture",  # As a key, whatever it says.
}


def code_lines():
    """Each line without its comment, after the file's path and the line's number."""
    for file in sorted(SOURCE.rglob("*.[ch]pp")):
        for number, line in enumerate(file.read_text().splitlines(), 1):
            yield file.relative_to(SOURCE).as_posix(), number, line.partition("//")[0]


def part_of(path):
    """The layer, and within ops the operation."""
    folders = path.split("/")
    return folders[:2] if folders[0] == "ops" else folders[:1]


def may_include(path, header):
    own, other = part_of(path), part_of(header)
    if (own[-1], other[-1]) == ("deconvolve", "convolve"):
        return True
    return other == ["faltung"] or other == own or LEVELS[other[0]] < LEVELS[own[0]]


def test_a_file_includes_only_its_own_part_and_lower_layers():
    includes = [
        (path, header) for path, _, line in code_lines() for header in re.findall(r'#include "(.*)"', line)
    ]
    assert {part_of(path)[0] for path, _ in includes} == set(LEVELS)
    assert [each for each in includes if not may_include(*each)] == []


def test_portable_layers_ask_for_capabilities_and_name_no_vendor():
    def names_a_vendor(path, line):
        allowed = "|".join(pattern for start, pattern in ALLOWED.items() if path.startswith(start))
        return part_of(path)[0] in PORTABLE and VENDOR.search(re.sub(allowed, "", line))

    assert [f"{path}:{number}" for path, number, line in code_lines() if names_a_vendor(path, line)] == []
