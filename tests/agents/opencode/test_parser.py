import pytest

from skillyard.agents.opencode.parser import read
from skillyard.agents.reading import Reading
from skillyard.skill.source import SkillSource
from support.world import skill_text


def reading(text):
    return read(SkillSource("folder", text.encode()))


@pytest.mark.parametrize(
    ("written", "description"),
    [
        ("Tells #general", "Tells"),
        ("Job: tells #general", "Job: tells #general"),
        ("Job: drafts\n  and sends", "Job: drafts\nand sends"),
        ("See http://a.b #1\nlicense: a: b", "See http://a.b #1"),
        ('"Notes" for a release. Triggers: tags', "Notes"),
        (">\n  Drafts.\n  Sends.", "Drafts. Sends.\n"),
        ('""', ""),
    ],
)
def test_description(written, description):
    assert reading(skill_text("notes", written)) == Reading("notes", description)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff---\r\nname: a\r\ndescription: b\r\n---\r\n",
        "--- yaml\nname: a\ndescription: b\n-----\n",
        "---\nname: a\ndescription: b\n",
        '---json\n{"name": "a", "description": "b"}\n---\n',
    ],
)
def test_fences(text):
    assert reading(text) == Reading("a", "b")


def test_a_skill_without_a_description_loads_but_is_not_listed():
    assert reading("---\nname: a\n---\n") == Reading("a", None)


@pytest.mark.parametrize(
    ("text", "words", "field"),
    [
        (skill_text("2048"), "read as a number", "name"),
        (skill_text("a", "2025-03-04"), "read as a date", "description"),
        ("\ufeff" + skill_text("a", "Job: sends"), "not valid YAML", "description"),
        (skill_text("a", ""), "has no value", "description"),
        (skill_text("a", "Drafts.\n  Job: sends"), "not valid YAML", "description"),
        (skill_text("a", extra="argument-hint: [a] [b]\n"), "not valid YAML", "argument-hint"),
        (skill_text("a", extra="name: b\n"), "given twice", "name"),
        ("---js\n{name: 'a'}\n---\n", "runs as code", None),
        ("---\nname: a\n\nSome text.\n", "not closed", None),
    ],
)
def test_rejections(text, words, field):
    assert words in reading(text).reason
    assert reading(text).field == field
