"""The manual's tables of options agree with `--help`, in both directions."""

import re
import subprocess
from collections import defaultdict

import pytest

from pages import PROGRAM, ROOT, prose_of, text_of

OPTION = r"--[a-z][a-z-]*"
SECTIONS = {
    title: text
    for name in ("command-line.md", "benchmarks.md")
    for title, text in re.findall(
        r"^## ([a-z ]+)\n(.*?)(?=^## |\Z)", prose_of(ROOT / "docs/reference" / name), re.M | re.S
    )
}


def helps_from(command):
    """The help of each command below this one, by its words."""
    text = subprocess.check_output([PROGRAM, *command, "--help"], text=True)
    found = {command: text} if command else {}
    for word in re.findall(r"^  ([a-z]+) ", text.partition("Subcommands:")[2], re.M):
        found |= helps_from((*command, word))
    return found


@pytest.fixture(scope="module")
def helps():
    return helps_from(())


def options_in(help_text):
    return set(re.findall(rf"^  (?:-\w,)?({OPTION})", help_text, re.M)) - {"--help"}


def section_of(command):
    """A subcommand has a section of its own, or shares that of its command."""
    return " ".join(command) if " ".join(command) in SECTIONS else command[0]


def test_the_synopsis_names_every_command(helps):
    synopsis = text_of(ROOT / "docs/reference/command-line.md").split("```")[1]
    for command in helps:
        lines = " ".join(re.findall(rf"^faltung {command[0]}\b.*", synopsis, re.M))
        assert command[-1] in re.findall(r"\w+", lines), command


def test_the_tables_hold_exactly_the_options(helps):
    offered = defaultdict(set)
    for command, text in helps.items():
        if options := options_in(text):
            offered[section_of(command)] |= options
    first_cells = {title: re.findall(r"^\| (.*?) \|", text, re.M) for title, text in SECTIONS.items()}
    assert {
        title: set(re.findall(OPTION, " ".join(cells))) for title, cells in first_cells.items()
    } == offered


def test_rows_that_list_choices_list_them_all(helps):
    compared = 0
    for command, text in helps.items():
        section = SECTIONS.get(section_of(command), "").replace("\\|", "|")
        for option, choices in re.findall(rf"^  ({OPTION}) (?:TEXT:\{{)?([\w-]+[|,][^\s}}]+)", text, re.M):
            if row := re.search(rf"`{option} (\S+\|\S+)`", section):
                assert set(row[1].split("|")) == set(re.split("[|,]", choices)), (command, option)
                compared += 1
    assert compared > 10
