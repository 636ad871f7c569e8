"""The manual's pages, and the examples in them."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
TUTORIAL = ROOT / "docs/tutorial.md"
PROGRAM = Path(os.environ.get("FALTUNG_PROGRAM", ROOT / "build/bin/faltung")).resolve()
BLOCK = re.compile(
    r"^(?:<!-- (?:needs: (?P<needs>\w+)|not run: (?P<why_not>[^\n]+)) -->\n)?"
    r"```(?P<language>\w*)\n(?P<code>.*?)^```",
    re.MULTILINE | re.DOTALL,
)


@dataclass(frozen=True)
class Example:
    page: Path
    line: int
    code: str
    needs: str | None  # A kind of device.
    why_not: str | None

    def __str__(self):
        return f"{self.page.name}:{self.line}"

    def skip_unless_it_can_run(self):
        if self.why_not:
            pytest.skip(f"{self} is not run: {self.why_not}")
        if self.needs and self.needs not in os.environ.get("FALTUNG_TEST_DEVICES", ""):
            pytest.skip(f"{self} needs a {self.needs} device in FALTUNG_TEST_DEVICES")


def text_of(page):
    return page.read_text(encoding="utf-8")


def prose_of(page):
    return BLOCK.sub("", text_of(page))


def examples(language):
    """Without the tutorial's, which run together."""
    return [
        Example(
            page,
            block.string.count("\n", 0, block.start("code")) + 1,
            *block.group("code", "needs", "why_not"),
        )
        for page in PAGES
        if page != TUTORIAL
        for block in BLOCK.finditer(text_of(page))
        if block["language"] == language
    ]
