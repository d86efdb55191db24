import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillyard.agents.registry import AGENTS
from skillyard.checks.lint.fix import fixed
from skillyard.checks.lint.misreading import misreadings
from skillyard.skill.document import Document
from skillyard.skill.source import SkillSource
from support.generated import mistyped_skill
from support.odd_skills import RESAVED
from support.world import skill_text


def document_of(content, sidecar=None):
    data = content.encode() if isinstance(content, str) else content
    return Document.parse(SkillSource("notes", data, sidecar))


def harmed(document):
    return misreadings(document, document.source, AGENTS.values()).keys()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("description: Use when: tagging", 'description: "Use when: tagging"'),
        ("description: Use when: a\n  tag is due", 'description: "Use when: a\n  tag is due"'),
        ("description: Use when: tagging  # short", 'description: "Use when: tagging"  # short'),
        ('description: "Ships" it', "description: '\"Ships\" it'"),
        ('description: "Reads C:\\Users"', "description: 'Reads C:\\Users'"),
        ("description: Tells #general", 'description: "Tells #general"'),
        ("description: One --- two", 'description: "One --\\x2d two"'),
        ("description:Ships.", "description: Ships."),
        ("description：发布", "description: 发布"),
        ("Description: Ships.", "description: Ships."),
        ("description: Ships.\ndescription: Ships.", "description: Ships."),
        ("description: Ships.\nargument-hint: [tag]", 'description: Ships.\nargument-hint: "[tag]"'),
        ("description: Ships.\nmetadata:\n\ta: b", "description: Ships.\nmetadata:\n  a: b"),
        ("description: Ships.\nmetadata:\n  a: b: c", 'description: Ships.\nmetadata:\n  a: "b: c"'),
        ("description: Ships.\nuser-invocable: no", "description: Ships.\nuser-invocable: false"),
        ("description: x\ndisable-model-invocation = true", "description: x\ndisable-model-invocation: true"),
        ("description: x\ndisable-model-invokation: true,", "description: x\ndisable-model-invocation: true"),
        ("description:x\npaths:\n- a\n\n# Ours\n- b", "description: x\npaths:\n- a\n\n# Ours\n- b"),
        ("descripton: Ships.", "description: Ships."),
        ('description: "Ships\nit"', 'description: "Ships\n  it"'),
        ('description: "Says "hi"" # short', "description: 'Says \"hi\"' # short"),
        ("description: x\nallowed-tools: * # all", 'description: x\nallowed-tools: "*" # all'),
        ("description: x\npaths:\n  - **/*.ts # ours", 'description: x\npaths:\n  - "**/*.ts" # ours'),
        ("description: x\ndisable_model_invocation: true", "description: x\ndisable-model-invocation: true"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_edit_touches_nothing_else(before, after, newline):
    def file(lines):
        return f"---\n# Owned by docs\nname: notes\n{lines}\nlicense: MIT # ours\n---\nBody: *x*\n".replace(
            "\n", newline
        )

    assert fixed(document_of(file(before))).data.decode() == file(after)


@pytest.mark.parametrize(
    "way", ["bom", "cr", "utf-16", "blank-first", "fence-long", "fence-dots", "capital-keys"]
)
def test_a_resaved_file_becomes_the_clean_one(way):
    assert fixed(document_of(RESAVED[way](skill_text("notes")))).data == skill_text("notes").encode()


@pytest.mark.parametrize(
    ("fields", "body"),
    [
        ("name: notes\n\n# Ours\ndescription: Ships.\n\ndisable-model-invocation: true\n", "\n# Notes\n"),
        ("name: notes\ndescription: Ships.\n", "\n# Notes\n\nGo.\n\n---\n\nStop.\n"),
    ],
)
def test_a_missing_closing_line_goes_after_the_last_field(fields, body):
    assert fixed(document_of(f"---\n{fields}{body}")).data.decode() == f"---\n{fields}---\n{body}"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("  description: Ships.", "  name: notes\n  description: Ships."),
        ('{"description": "Ships."}', '{name: notes, "description": "Ships."}'),
    ],
)
def test_a_missing_name_is_laid_out_as_the_other_fields(before, after):
    assert fixed(document_of(f"---\n{before}\n---\n")).data.decode() == f"---\n{after}\n---\n"


def test_a_title_above_the_frontmatter_moves_into_the_body():
    assert fixed(document_of("# Notes\n" + skill_text("notes", body="Go.\n"))).data.endswith(
        b"---\n# Notes\nGo.\n"
    )


@pytest.mark.parametrize(
    "content",
    [
        skill_text("notes", "n" * 2000),
        skill_text("notes", ""),
        skill_text("notes", extra="description: Something else.\n"),
        skill_text("notes", extra="paths: [*.ts, *.js]\n"),
        skill_text("notes", "Prüft: alles").encode("cp1252"),
        "# Notes\n",
        "# Notes\n\n~~~\n" + skill_text("example") + "~~~\n",
        skill_text("notes", extra="author:me\n"),
        skill_text("notes", extra="<<<<<<< HEAD\nlicense: a\n=======\nlicense: b\n>>>>>>> main\n"),
        skill_text("notes", extra="license: MIT\n  version: 1\n"),
        skill_text("notes", extra="metadata: team: docs\n"),
        "---\nname: notes\ndescription: Ships.\n- Tag it.\n",
        "---\nname: notes\ndescription: Ships. ---\nGo.\n",
        "---\n\n" + skill_text("notes"),
    ],
    ids=lambda content: ascii(content[-40:]),
)
def test_what_needs_the_author_is_left_alone(content):
    document = document_of(content)
    assert harmed(document)
    assert fixed(document) == document.source


@pytest.mark.parametrize(
    "sidecar",
    [
        b'policy:\n  allow_implicit_invocation: "false"\n',
        b"allow_implicit_invocation: false\n",
        b"policy:\n\tallow-implicit-invocation: no\n",
    ],
)
def test_a_switch_that_fails_open_is_closed(sidecar):
    mended = fixed(document_of(skill_text("notes"), sidecar))
    assert mended.openai_yaml == b"policy:\n  allow_implicit_invocation: false\n"


@settings(max_examples=600)
@given(
    st.integers(0, 10**9),
    st.sampled_from(["plain"] * 12 + ["bom", "utf-16", "blank-first", "title-first", "unclosed"]),
)
def test_fixing_is_idempotent_and_keeps_the_meaning(seed, way):
    before = document_of(RESAVED[way](mistyped_skill(random.Random(seed), "notes")))
    after = Document.parse(fixed(before))

    assert fixed(after) == after.source
    assert harmed(after) <= harmed(before)
    assert (after.name, after.description) == (before.name, before.description)
    assert after.disables_model_invocation == before.disables_model_invocation
    assert after.body.endswith(before.body)
    if not harmed(before):
        assert after.source == before.source


@given(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1), st.text(), st.booleans())
def test_clean_files_stay_byte_for_byte(description, body, crlf):
    typed = json.dumps(description.replace("---", "-").replace(":\\", ":"), ensure_ascii=False)
    text = skill_text("notes", typed, "# a comment\nmetadata: {a: 'b'}\n", body)
    document = document_of(text.replace("\n", "\r\n") if crlf else text)
    assert fixed(document) == document.source
