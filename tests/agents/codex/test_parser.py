import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillyard.agents.codex import parser, policy
from skillyard.agents.reading import Reading, Rejection
from skillyard.skill.source import SkillSource
from support.world import skill_text, write, write_skill

READ_AS = {
    "Use when: a: b": "Use when: a: b",
    "It's for: notes # or not": "It's for: notes",
    "[draft] Writes notes": "[draft] Writes notes",
    "{a: b}": "{a: b}",
    "{a, a}": "{a, a}",
    "`git log` digest": "`git log` digest",
    "C# and #tag rest": "C# and",
    "!important notes": "notes",
    "0x1F": "0x1F",
    '"null"': "null",
    "|\n  When: a: b\n\n  and c\nhint: [a] [b]": "When: a: b and c",
    '"a\\u00a0\\u3000b\\x1cc"': "a b\x1cc",
    "ok\nlicense: a\nlicense: b\nmetadata:": "ok",
    "ok\nmetadata: {short-description: [a]}": None,
    "ok\nmetadata: null": None,
    "ok\ndescription: again": None,
    "Good for:": None,
    "Triggers: notes and\n  changelogs": None,
    '"Notes" for: a release': None,
    "[a, b]": None,
    "~": None,
}
OFF = "policy:\n  allow_implicit_invocation: false\n"
MANUAL_ONLY = {
    OFF: True,
    OFF.replace("\n", "\r\n"): True,
    OFF + "unknown: [1]\ninterface:\n": True,
    OFF + "  products: [CODEX]\n": True,
    "\ufeff" + OFF: True,
    "\ufeffinterface:\n  display_name: Notes\n" + OFF: False,
    "\ufeff---\n" + OFF: False,
    OFF.replace("false", '"false"'): False,
    OFF.replace("false", "no"): False,
    "allow_implicit_invocation: false\n": False,
    OFF + "  products: [Codex]\n": False,
    OFF + "interface:\n  short_description: Use when: asked\n": False,
    OFF + "interface:\n  default_prompt: [a]\n": False,
    OFF + "dependencies:\n  tools: [github]\n": False,
    OFF + "dependencies:\n  tools:\n    - oauth: {callbackPort: 70000}\n": False,
}


def read(text, **options):
    return parser.read(SkillSource("folder", text.encode(), **options))


@pytest.mark.parametrize(("written", "expected"), READ_AS.items())
def test_description(written, expected):
    assert getattr(read(skill_text("notes", written)), "description", None) == expected


@pytest.mark.parametrize(("sidecar", "expected"), MANUAL_ONLY.items())
def test_openai_yaml_fails_open(sidecar, expected):
    assert read(skill_text("notes"), openai_yaml=sidecar.encode()).manual_only is expected


@pytest.mark.real_agent
def test_codex_agrees_with_both_tables(world):
    root = world.project / ".agents/skills"
    write(world.home / ".codex/config.toml", "features.omit_skill_descriptions = false")
    for index, written in enumerate(READ_AS):
        write_skill(root / f"text-{index}", written)
    for index, sidecar in enumerate(MANUAL_ONLY):
        write_skill(root / f"policy-{index}")
        write(root / f"policy-{index}/agents/openai.yaml", sidecar)

    sent = dict(world.ask("codex"))

    assert [sent.get(f"text-{index}") for index in range(len(READ_AS))] == list(READ_AS.values())
    assert [f"policy-{index}" not in sent for index in range(len(MANUAL_ONLY))] == list(MANUAL_ONLY.values())


@pytest.mark.parametrize(
    ("text", "cause", "field"),
    [
        ("\ufeff" + skill_text("a"), "byte order mark", None),
        (skill_text("a").replace("\n", "\r"), "carriage return", None),
        ("\n" + skill_text("a"), "first line", None),
        ("---\nname: a\n", "not closed", None),
        ("---\n---\n", "missing", "description"),
        (skill_text("é" * 65), "64 characters", "name"),
        (skill_text("a", '"Ships" it', "license: MIT\n"), "not valid YAML", "description"),
        (skill_text("a", "When: asked", "license: *MIT\n"), "not valid YAML", "license"),
        (skill_text("a", extra="metadata: private\n"), "not a mapping", "metadata"),
        (skill_text("a", extra="name: b\n"), "given twice", "name"),
    ],
)
def test_rejection_names_the_cause(text, cause, field):
    rejection = read(text)

    assert cause in rejection.reason
    assert rejection.field == field


def test_name_falls_back_to_the_folder():
    assert read(skill_text("~")) == Reading("folder", "Checks a release.")


def test_linked_file_is_rejected():
    assert isinstance(read(skill_text("a"), is_link=True), Rejection)


def test_other_products_are_neither_a_fault_nor_manual_only():
    sidecar = b"policy:\n  products: [chatgpt]\n"

    assert read(skill_text("a"), openai_yaml=sidecar) == Reading("a", "Checks a release.")
    assert policy.read(sidecar).for_other_products


@given(st.lists(st.text("ab:#'\"[]{}\\é🚀-", min_size=1), min_size=1), st.sampled_from(["\n", "\r\n"]))
def test_quoted_description_survives_the_repair_of_another_field(words, line_end):
    description = " ".join(words)
    text = skill_text("a", json.dumps(description, ensure_ascii=False), "compatibility: Needs: git\n")

    assert read(text.replace("\n", line_end)) == Reading("a", description)
