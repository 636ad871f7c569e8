"""Wherever a comment, a docstring or the manual lists an operation's methods, it lists those of its table."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TEXTS = ["include/faltung/*", "python/faltung/**/*.py", "docs/**/*.md", "README.md"]
# SciPy's own choices, and the benchmark's stand-in for a floating-point product.
SCIPY_METHODS, NO_METHOD = {"auto", "direct", "fft"}, {"float64"}


def lists_in(text):
    """Quoted names from "auto" on, with commas and a last "or" between them, or bare ones between bars."""
    quoted = re.findall(r'["`]+auto["`]+(?:(?:,| or)[\s/]+["`]+[\w-]+["`]+)+', text)
    barred = re.findall(r"\bauto(?:\\?\|[\w-]+)+", text)
    return [set(re.findall(r"[\w-]+", found)) - {"or"} - NO_METHOD for found in quoted + barred]


@pytest.fixture(scope="module")
def tables():
    program = os.environ.get("FALTUNG_PROGRAM", ROOT / "build/bin/faltung")
    commands = ["convolve", "fft", "exact", "multiply", "mersenne prp"]
    helps = (subprocess.check_output([program, *each.split(), "--help"], text=True) for each in commands)
    return [set(re.search(r"--method (\S+)", text)[1].split("|")) for text in helps]


def test_every_list_of_methods_is_that_of_a_table(tables):
    found = [
        (str(path.relative_to(ROOT)), names)
        for pattern in TEXTS
        for path in ROOT.glob(pattern)
        for names in lists_in(path.read_text())
        if names != SCIPY_METHODS and any(len(names & table) > 2 for table in tables)
    ]
    assert [(file, names) for file, names in found if names not in tables] == []
    assert [table for table in tables if table not in [names for _, names in found]] == []
