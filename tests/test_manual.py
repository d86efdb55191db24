"""The manual's links, and the places in the code that it names, lead somewhere."""

import re
from urllib.parse import unquote, urlsplit

import pyromark
import pytest

from support.world import REPOSITORY

PAGES = sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/**/*.md")])


def html_of(page):
    return pyromark.html(page.read_text(encoding="utf-8"), options=pyromark.Options.ENABLE_TABLES)


def anchors_in(page):
    """As GitHub makes them from the headings."""
    anchors = set()
    for heading in re.findall(r"<h\d>(.*?)</h\d>", html_of(page)):
        anchor = re.sub(r"<[^>]*>|&\w+;|[^\w -]", "", heading).lower().replace(" ", "-")
        numbered = (f"{anchor}-{count}" for count in range(1, len(anchors) + 1))
        anchors.add(next(one for one in (anchor, *numbered) if one not in anchors))
    return anchors


def dead_links(page):
    dead = []
    for link in re.findall(r'<(?:a href|img src)="([^"]*)"', html_of(page)):
        address = urlsplit(link)
        if address.scheme:
            continue
        target = page.parent / unquote(address.path) if address.path else page
        if not target.exists() or (address.fragment and unquote(address.fragment) not in anchors_in(target)):
            dead.append(link)
    return dead


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    assert dead_links(page) == []


def test_a_missing_page_or_heading_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# `::a` b\n\n# A b\n\n[1](#a-b) [2](page.md#a-b-1) [3](#c) ![4](gone.png) `[5](code.md)`\n"
        "```sh\n# c\n```\n"
    )
    assert dead_links(page) == ["#c", "gone.png"]


def test_the_places_that_contributing_names_exist():
    text = (REPOSITORY / "CONTRIBUTING.md").read_text(encoding="utf-8")
    places = re.findall(r"`([\w.-]+/[\w./-]*)`", text)
    tops = REPOSITORY, REPOSITORY / "src/skillyard"
    assert places
    assert [place for place in places if not any((top / place).exists() for top in tops)] == []
