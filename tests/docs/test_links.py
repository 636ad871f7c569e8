"""Every link leads somewhere, and the front page leads to every page."""

import re

import pytest

from pages import PAGES, ROOT, prose_of


def links_of(page):
    """The files, each with its anchor or an empty one."""
    targets = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page))
    return [((page.parent / name).resolve() if name else page, anchor) for name, anchor in targets]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in links_of(page):
        assert file.exists()
        assert not anchor or anchor in anchors_of(file), f"{file.name}#{anchor}"


def test_the_index_lists_every_page():
    assert set(PAGES[1:]) - {file for file, _ in links_of(ROOT / "README.md")} == set()
