"""Puts new tables into a Markdown page, each under the heading that bears its title."""

import re
from dataclasses import dataclass

Rows = list[list[str]]


@dataclass(frozen=True)
class Table:
    title: str
    caption: str
    rows: Rows  # The first two are the columns' names and their alignments.
    # Whether different sections measure its rows, so that a run of one must keep the others.
    keeps_rows: bool = False
    # The heading in front of which it goes if the page lacks its own.
    before: str = ""
    # The path of a plot that follows it, from the page.
    plot: str = ""

    def markdown(self, rows: Rows | None = None) -> str:
        lines = [f"| {' | '.join(row)} |" for row in rows or self.rows]
        lines += ["", f"![{self.title}]({self.plot})"] if self.plot else []
        return "\n".join([f"### {self.title}", "", self.caption, "", *lines, ""])


class NotPlacedError(Exception):
    """Says why a table does not go into the page."""


def with_table(page: str, table: Table, *, drop_columns: bool) -> str:
    """Replaces the caption and the table that follow the heading, or adds them if it has none yet."""
    heading = rf"^### {re.escape(table.title)}\n"
    place = re.search(heading + r"(?:\n(?:[^#\n].*\n)+\n((?:\|.*\n)+)(?:\n!\[.*\n)?)?", page, re.MULTILINE)
    if not place and table.before and f"\n{table.before}\n" in page:
        return page.replace(f"\n{table.before}\n", f"\n{table.markdown()}\n{table.before}\n", 1)
    if not place:
        raise NotPlacedError("the page has no such heading")
    old = [[cell.strip() for cell in line[1:-1].split("|")] for line in (place[1] or "").splitlines()]
    lost = [name for name in (old[0] if old else []) if name not in table.rows[0]]
    if lost and not drop_columns:
        raise NotPlacedError(f"the results lack {', '.join(lost)}; time those too, or pass --drop-columns")
    rows = table.rows
    if table.keeps_rows:
        rows = rows[:2] + list({row[0]: row for row in old[2:] + rows[2:]}.values())
    return page[: place.start()] + table.markdown(rows) + page[place.end() :]
