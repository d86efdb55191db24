import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillyard.agents.copilot.parser import read, read_command
from skillyard.agents.reading import Reading, Rejection
from skillyard.skill.source import SkillSource
from support.world import skill_text, write

# Frontmatter, and the description that comes of it. The body is "Body."
DESCRIBED = {
    "description: |\n  a\n  b": "a\nb",
    "description: |\n  a\nlicense: MIT": "a\n",
    "description: |\n  a\n": "a\n",
    "description: !urgent a": "a",
    "description: 007": "007",
    "description: 1_000": "1_000",
    "description: 1e999": "1e999",
    "description: !!str 1": "1",
    "description: '  a '": "  a ",
    "description: a\nargument-hint:": "a",
    "description: a\nmetadata: {1: a, '1': b}": "a",
    "<<: {description: a}": "Body.",
    "just text": "Body.",
    "": "Body.",
}
# Frontmatter, and the field at fault.
REJECTED = {
    "license: MIT\ndescription: Use when: asked": "description",
    "description:": "description",
    "description: 0b11": "description",
    "description: !urgent 1": "description",
    "description: " + "🚀" * 513: "description",
    "name: 12": "name",
    "name: übersicht": "name",
    "name: " + "n" * 65: "name",
    "license: a\nlicense: a": "license",
    "metadata: {1: a, 0x1: b}": "0x1",
    "build: 99999999999999999999999": "build",
    "version: !!int a": "version",
    "argument-hint: [file]": "argument-hint",
    "allowed-tools:": "allowed-tools",
    "allowed-tools: [Read, 1]": "allowed-tools",
    "user-invocable: no": "user-invocable",
    "disable-model-invocation: 'true'": "disable-model-invocation",
}
COMMANDS = {
    "# Title\n\none\ntwo\n\nthree\nfour": "one two three",
    "---\ndescription: a\nuser-invocable: 3\n---\n": "a",
    "\ufeff---\ndescription: a\n---\n": "a",
    "\ufeff---\na: b: c\n---\n": "\ufeff--- a: b: c ---",
    "\n---\ndescription: a\n---\n": None,
    "---\nargument-hint: [a]\n---\n": None,
    "": "",
}


def fenced(frontmatter):
    return f"---\n{frontmatter}\n---\nBody.\n"


def parsed(text, folder="folder"):
    return read(SkillSource(folder, text.encode()))


@pytest.mark.parametrize(("frontmatter", "description"), DESCRIBED.items())
def test_description(frontmatter, description):
    assert parsed(fenced(frontmatter)) == Reading("folder", description)


@pytest.mark.parametrize(("frontmatter", "field"), REJECTED.items())
def test_rejection_names_the_field(frontmatter, field):
    assert parsed(fenced(frontmatter)).field == field


@pytest.mark.parametrize(("text", "description"), COMMANDS.items())
def test_command(text, description):
    reading = read_command("ship", SkillSource("commands", text.encode()))
    assert isinstance(reading, Rejection) if description is None else reading == Reading("ship", description)


def test_names():
    assert parsed(fenced("name: ' Release  notes '")).name == "Release-notes"
    assert parsed(fenced(""), folder="a b").name == "a-b"
    assert "taken from the path" in parsed(fenced(""), folder="a+b").reason


def test_summary_is_cut_between_characters():
    assert parsed("---\n---\n" + "x" * 1023 + "🚀").description == "x" * 1023


def test_file_size():
    largest = fenced("").ljust(1_048_576, "\n")
    assert parsed(largest) == Reading("folder", "Body.")
    assert parsed(largest + "\n").reason == "the file is larger than 1 MiB"


def test_encodings_are_named():
    assert "UTF-16" in read(SkillSource("x", fenced("").encode("utf-16"))).reason
    assert "carriage return" in parsed(fenced("").replace("\n", "\r")).reason


@given(st.text(st.characters(categories=("L", "N", "P", "S", "Zs")), max_size=200))
def test_quoted_text_survives_a_bom_and_crlf(description):
    text = skill_text("a", json.dumps(description, ensure_ascii=False))
    assert parsed(text) == parsed("\ufeff" + text.replace("\n", "\r\n")) == Reading("a", description)


@pytest.mark.real_agent
def test_the_program_agrees_with_these_tables(world):
    for index, frontmatter in enumerate([*DESCRIBED, *REJECTED]):
        write(world.project / f".agents/skills/skill-{index}/SKILL.md", fenced(frontmatter))
    for index, text in enumerate(COMMANDS):
        write(world.project / f".claude/commands/command-{index}.md", text)

    listing = world.confirmed("copilot")

    assert sum(entry.state == "dropped" for entry in listing.entries) == len(REJECTED) + 2
