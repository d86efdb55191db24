import pytest

from skillyard.agents.gemini.parser import read
from skillyard.agents.reading import Reading
from skillyard.skill.source import SkillSource
from support.world import skill_text


def reading(text, encoding="utf-8"):
    return read(SkillSource("folder", text.encode(encoding)))


@pytest.mark.parametrize(
    ("written", "description"),
    [
        ("Tells #general", "Tells"),
        ("Job: tells #general", "Job: tells #general"),
        ("Job: drafts\n  and sends\n\n  notes", "Job: drafts and sends"),
        ("|\n  Drafts.\n  Sends.", "Drafts.\nSends.\n"),
        ("|\n  Drafts.\n  Sends.\nhint: [a] [b]", "Drafts. Sends."),
        ("Job: drafts\nmetadata:\n  description: inner", "inner"),
        ('"Reads C:\\Users"', "Reads C:\\Users"),
        ("[a, b]", "[a, b]"),
        ("", ""),
    ],
)
def test_description(written, description):
    assert reading(skill_text("notes", written)) == Reading("notes", description)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_encodings_with_a_mark(encoding):
    assert reading(skill_text("notes", "Prüft").replace("\n", "\r\n"), encoding) == Reading("notes", "Prüft")


def test_characters_that_no_file_name_may_hold_become_hyphens():
    assert reading(skill_text("a/b:c d")).name == "a-b-c d"


@pytest.mark.parametrize(
    ("text", "reason", "field"),
    [
        ("\n---\nname: a\n---\n", "the file does not start with a `---` line", None),
        ("---\nname: a\n----\n", "the frontmatter is not closed by a `---` line", None),
        ("---\nname: a\n---\n", "the frontmatter has no description", "description"),
        ("---\ndescription: a\n---", "the frontmatter has no name", "name"),
    ],
)
def test_rejections(text, reason, field):
    assert (reading(text).reason, reading(text).field) == (reason, field)
