import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillyard.skill import openai_yaml, yamltree
from skillyard.skill.document import Document
from skillyard.skill.links import relative_links
from skillyard.skill.quoting import quoted
from skillyard.skill.source import SkillSource
from support.generated import PUNCTUATION
from support.odd_skills import RESAVED
from support.world import skill_text


def parse(content, sidecar=None):
    data = content.encode() if isinstance(content, str) else content
    return Document.parse(SkillSource("notes", data, sidecar and sidecar.encode()))


def test_fields_know_their_place():
    document = parse(skill_text("notes", "🚀 Ships.", "allowed-tools: Read  # enough\n"))
    field = document.fields["allowed-tools"]
    assert document.text[field.key_start : field.end] == "allowed-tools: Read"
    assert document.body == "Follow the steps.\n"
    assert document.mistakes == []


@pytest.mark.parametrize(
    "way",
    [
        *(
            "bom",
            "crlf",
            "cr",
            "utf-16",
            "blank-first",
            "title-first",
            "fence-blanks",
            "fence-long",
            "fence-dots",
        ),
        *("unclosed", "no-space", "tab-after-colon", "capital-keys"),
    ],
)
def test_a_file_means_the_same_however_it_was_saved(way):
    document = parse(RESAVED[way](skill_text("other")))
    assert (document.name, document.description) == ("other", "Checks a release.")
    assert document.body.strip() == "Follow the steps."


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Use when: tagging", "Use when: tagging"),
        ("Use when: tagging  # keep short", "Use when: tagging"),
        ("Tells #general", "Tells #general"),
        ("#1 tool", "#1 tool"),
        ("Ships. # keep short", "Ships."),
        ("One\ntwo", "One two"),
        ("\n  Use when: tagging", "Use when: tagging"),
        ('"Fast" and "safe"', '"Fast" and "safe"'),
        ('"Says "hi" to all"', 'Says "hi" to all'),
        ("'It's quick'", "It's quick"),
        ("'The users' notes'", "The users' notes"),
        ('"Reads C:\\new\\table"', "Reads C:\\new\\table"),
        ("!important note", "!important note"),
        ("1.50", "1.50"),
    ],
)
def test_description_as_meant(typed, meant):
    assert parse(skill_text("notes", typed)).description == meant


def test_a_broken_field_leaves_the_others_readable():
    document = parse(skill_text("notes", '"Ships" it', "disable_model_invocation: yes\n"))
    assert document.disables_model_invocation


def test_an_indented_field_is_not_taken_into_the_value_above():
    document = parse("---\nname: notes\n description: Ships.\n---\n")
    assert (document.name, document.description) == ("notes", "Ships.")


def test_frontmatter_in_a_code_block_is_an_example():
    assert parse("# Writing skills\n```\n" + skill_text("example") + "```\n").fields == {}


def test_openai_yaml():
    servers = openai_yaml.mcp_servers(
        "interface: {display_name: Notes}\npolicy: {allow_implicit_invocation: false, products: [codex]}\n"
        "dependencies:\n  tools:\n    - {type: mcp, value: docs}\n    - {type: cli, value: git}\n    - odd\n"
    )
    assert servers == {"docs"}
    assert openai_yaml.mcp_servers("dependencies: [") == set()


def test_relative_links():
    markdown = (
        "🚀 [a](a%20b.md#top) `[code](x.md)` [web](https://example.invalid) [here](#top)\n"
        "<me@example.invalid> ![pic][p] [template]({url})\n\n[p]: <img/p 1.png>\n```\n[fenced](y.md)\n```\n"
    )
    links = [(link.target, markdown[link.start : link.end]) for link in relative_links(markdown)]
    assert links == [("a b.md", "[a](a%20b.md#top)"), ("img/p 1.png", "![pic][p]")]


@given(st.text())
def test_quoted_text_reads_back_unchanged(text):
    assert yamltree.parse(f"key: {quoted(text)}\n").get("key").text == text
    assert "---" not in quoted(text)


@given(
    st.lists(st.sampled_from([*PUNCTUATION, "\n", "\r\n", "name", "description", "x", "\n---\n"])),
    st.binary(),
)
def test_any_file_parses_and_is_written_back_unchanged(parts, noise):
    for data in ("---\n" + "".join(parts)).encode(), noise:
        source = SkillSource("notes", data, data)
        assert Document.parse(source).without([]) == source
