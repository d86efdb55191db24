from pathlib import Path

import pyromark
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from skillyard.changes.content import File, Folder
from skillyard.inventory.items import Item, Kind
from skillyard.planning.compiled.rendering import for_block
from skillyard.planning.compiled.sections import Damaged, Page, Section
from support.world import write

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
    return for_block(
        Item(kind=Kind.RULE, path="", personal=False, file=Path("/nowhere/.agents/rules/a.md"), planned=files)
    )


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


def test_what_would_import_a_file_is_put_in_backticks():
    text = section("Read @secret.md, @../key and me@x.org, `a @b.md`\n\n```\n@a.md\n<!-- x -->\n```").text
    assert "Read `@secret.md`, `@../key` and me@x.org, `a @b.md`\n\n```\n@a.md\n<!-- x -->\n```" in text


@pytest.mark.parametrize("name", ["api/.env", "keys.JSON", "prod.env.old", "api/own.xyz", "top.xyz"])
def test_a_file_is_known_by_its_name_or_by_being_there(tmp_path, name):
    write(tmp_path / "api/own.xyz", "")
    write(tmp_path / "top.xyz", "")
    file = write(tmp_path / "api/.agents/rules/a.md", f"Never read @{name}.")
    rule = Item(kind=Kind.RULE, path="api", personal=False, file=file)
    assert f"Never read `@{name}`." in for_block(rule).text


@pytest.mark.parametrize(
    "body",
    [
        "Import from @types/node.\n\n    @Override\n    <?php echo 1;",
        "Use @pytest.fixture, not @app.route. Pin @tanstack/react-query@5.x, and ask @ann.lee.",
        "<?php echo 1;",
        "<script setup>",
        "A lone ` and a <!-- comment --> & more.",
        "---\n\nNever: push\n\n---",
    ],
)
def test_other_text_stays_as_typed(body):
    assert f"\n{body}\n" in section(body).text


FORMATTED = [
    ("* one\n* two\n\n*Mind* __this__.", "- one\n\n- two\n\n_Mind_ **this**."),
    ("A long line about a*b.", "A long line\nabout a\\*b.  "),
    ("|a|b|\n|-|-|\n|1|2|", "| a   | b   |\n| --- | --- |\n| 1   | 2   |"),
    ("1. a\n1. b\n\nTitle\n=====", "1. a\n2. b\n\n# Title"),
    ("```ts\nf(x=>{g('a')})\n```", '```ts\nf((x) => {\n  g("a");\n});\n```'),
]
EDITED = [
    ("Use a < b.", "Use a > b."),
    ("Use `'`.", 'Use `"`.'),
    ("Never push.", "**Never** push."),
    ("```python\nif a:\n    b\nc\n```", "```python\nif a:\n    b\n    c\n```"),
]


@pytest.mark.parametrize(("body", "changed"), FORMATTED + EDITED)
def test_a_formatters_changes_are_no_edit_but_all_others_are(body, changed):
    written = section(body)
    found = Section(written.name, written.digest, written.text.replace(body, changed))
    assert found.text != written.text
    assert found.is_edited == ((body, changed) in EDITED)
    assert found.is_current(written) == found.is_current(section(changed)) == (not found.is_edited)


def test_a_rule_about_quotes_follows_a_change_in_its_example():
    assert not section("```ts\nf('a')\n```").is_current(section('```ts\nf("a")\n```'))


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
