from pathlib import Path

import pyromark
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from skillyard.changes.content import File, Folder
from skillyard.inventory.items import Item, Kind
from skillyard.workspace.sections import Damaged, Page, for_block

PIECES = [b"text", b"\n", b"\r\n", b"\xe9", b"\xef\xbb\xbf", b" ", b"<!-- x -->", "ü".encode()]
HOSTILE = [
    "\n",
    "\r",
    "\n\n",
    "```",
    "~~~~",
    "`",
    "<!--",
    "-->",
    "    ",
    "> ",
    "- ",
    "x",
    " @a.md",
    "<pre>",
    "é",
]
HOSTILE += ["<!-- skillyard:end -->", "<!-- skillyard:rule a 00000000 -->", "<script", "<?", "<![CDATA["]


def section(body):
    files = Folder({"a.md": File(f"---\ntitle: a\n---\n{body}".encode())})
    return for_block(Item(kind=Kind.RULE, path="", personal=False, file=Path("a.md"), planned=files))


@given(st.lists(st.sampled_from(PIECES), max_size=8).map(b"".join))
def test_adding_a_block_keeps_every_byte_and_taking_it_out_restores_the_file(original):
    written = Page.parse(original).holding([section("Obey.")])
    assert written.startswith(original)
    page = Page.parse(written)
    assert page.sections == (section("Obey."),)
    assert page.holding(page.sections) == written
    assert page.holding([]) == original


@example("``````~~~~```\n```~~~~```")
@example("x```\n<?```")
@given(st.lists(st.sampled_from(HOSTILE), max_size=10).map("".join))
def test_a_rule_cannot_break_out_of_its_block(body):
    written = Page.parse(b"").holding([section(body)]) + b"\n# After\n"
    [found] = Page.parse(written).sections
    assert not found.is_edited
    assert pyromark.html(written.decode()).endswith("<h1>After</h1>\n")


def test_imports_are_disarmed_but_code_is_left_alone():
    text = section("Read @secret.md and me@x.org, `a @b`\n\n```\n@dataclass\n<!-- x -->\n```").text
    assert "Read &#64;secret.md and me@x.org, `a @b`\n\n```\n@dataclass\n<!-- x -->\n```" in text


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text.replace(b"<!-- skillyard:end -->", b""),
        lambda text: text.partition(b"\n")[2],
        lambda text: text + text,
        lambda text: text.replace(b"skillyard:rule a ", b"skillyard:rule "),
        lambda text: text.replace(b"rules) -->", b"rules) --> typed"),
        lambda text: text.decode().encode("utf-16"),
    ],
)
def test_damaged_markers_are_refused(damage):
    with pytest.raises(Damaged, match=r"marker on line \d|not UTF-8"):
        Page.parse(damage(Page.parse(b"").holding([section("Obey.")])))
