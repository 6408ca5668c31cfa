"""Every relative link in the Markdown pages leads to a file, and to a heading that it has."""

import re

import pytest

from project import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("config/*.md"), *ROOT.glob("docs/**/*.md")]
PAGES = sorted(page for page in PAGES if page.parent.name != "templates")


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    broken = []
    for link in re.findall(r'(?:\]\(|src="|href=")([^)":]+)[)"]', prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / (path or page.name)
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    return broken


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    assert broken_links(page) == []


def test_a_missing_file_and_a_missing_heading_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# The `first` one: a_b\n```sh\n# Comment\n```\n"
        "[a](#the-first-one-a_b) [b](page.md#comment) [c](https://example.org/x) ![d](gone.png)"
    )
    assert broken_links(page) == ["page.md#comment", "gone.png"]
