import pytest

from skillyard.agents.claude_code.parser import read
from skillyard.agents.reading import Reading, Rejection
from skillyard.skill.source import SkillSource
from support.claude_code import CLAUDE
from support.world import write

BODY = "First line."
LF, CRLF = "\n", "\r\n"
DESCRIPTIONS = [
    ("Use when: tests fail", LF, "Use when: tests fail"),
    ("Use when: tests fail", CRLF, "Use when: tests fail"),
    ("Use when: posting in #ops", LF, "Use when: posting in #ops"),
    ("Use when: posting in #ops", CRLF, BODY),
    ("Use when: ", LF, "Use when:"),
    ("[beta] Ships", LF, "[beta] Ships"),
    ("[beta] Ships", CRLF, BODY),
    ("**Ships** it", CRLF, "**Ships** it"),
    ("Use when: tests\n  fail", LF, BODY),
    (">\n  Ships it.\nlicense: see: file", LF, BODY),
    ('"Ships" # for now\nlicense: see: file', LF, "Ships"),
    ('"Ships & tells" \nlicense: see: file', LF, "Ships & tells"),
    ("Ports C# for #ops", LF, "Ports C# for"),
    ("Before --- after", LF, "Before"),
    ("&co ships", LF, "ships"),
    ("&co. ships", LF, "ships"),
    (", then ships", LF, ", then ships"),
    ("1.50", LF, "1.5"),
    ("[a, b]", LF, BODY),
    ('"Ships\n  it"', LF, "Ships it"),
    ('"Ships\\\n  \\ it"', LF, "Ships it"),
    ('"Ships\\\n  \\ it"', CRLF, "Ships\n it"),
    ('"Ships\nit"', LF, BODY),
    ("Ships\ntags: [\n  a\n]", LF, "Ships"),
    ("Ships\ntags: [a,\nb]", LF, BODY),
    ("Ships\ntags:\n  -\ta", LF, "Ships"),
    ("Ships\nmetadata:\n\towner: ops", LF, "Ships"),
    ("|\n  \tShips it", LF, "Ships it"),
    ('"Ships \\ud83d\\ude80"', LF, "Ships 🚀"),
    ("Ships\x0cit", LF, "Ships\x0cit"),
    ("Old\ndescription: New", LF, "New"),
]


def file_with(description, line_end=LF):
    return f"---\ndescription: {description}\n---\n\n## {BODY}\n".replace("\n", line_end).encode()


def reading(data, folder="ship"):
    return read(SkillSource(folder, data))


@pytest.mark.parametrize(("written", "line_end", "expected"), DESCRIPTIONS)
def test_description(written, line_end, expected):
    assert reading(file_with(written, line_end)).description == expected


@pytest.mark.real_agent
def test_the_program_reads_these_descriptions_the_same_way(world):
    for number, (written, line_end, _) in enumerate(DESCRIPTIONS):
        write(world.project / f".claude/skills/case-{number}/SKILL.md", file_with(written, line_end))

    listing = world.confirmed(CLAUDE)

    assert sum(entry.shown is not None for entry in listing.entries) == len(DESCRIPTIONS)


def test_the_folder_gives_the_name():
    assert reading(file_with("Ships.\nname: other")) == Reading("ship", "Ships.")


@pytest.mark.parametrize(
    ("data", "expected"),
    [(b"", "Skill"), (b"\n---\ndescription: x\n---\n", "---"), (b"w" * 101, "w" * 97 + "...")],
)
def test_without_frontmatter_the_first_line_stands_in(data, expected):
    assert reading(data) == Reading("ship", expected)


@pytest.mark.parametrize(("value", "expected"), [("true", True), ('"yes"', True), ("1", True), ("no", False)])
def test_manual_only(value, expected):
    assert reading(file_with(f"Ships.\ndisable-model-invocation: {value}")).manual_only is expected


def test_broken_yaml_loses_the_safety_switch_too():
    result = reading(file_with('"Ships" it\ndisable-model-invocation: true'))

    assert not result.manual_only
    assert "not valid YAML" in result.fields_ignored


@pytest.mark.parametrize("folder", ["Synced", "anthropic-skills:pdf", "a<b", " a", "a: b", "a\u200bb"])
def test_unusable_folder_names(folder):
    assert isinstance(reading(file_with("Ships."), folder), Rejection)


def test_size_limits():
    assert isinstance(reading(b"x" * 1_000_000), Reading)
    assert "1,000,000 bytes" in reading(b"x" * 1_000_001).reason
    assert "64 KB" in reading(file_with("x" * 66_000)).reason
