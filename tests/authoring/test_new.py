import html
import json
import os
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillyard.agents.registry import AGENTS
from skillyard.authoring.creating import TEMPLATES, Answers, description_of, files_for
from skillyard.inventory.inventory import Inventory
from skillyard.skill.source import SkillSource
from support.cli import run
from support.world import write

AWKWARD = '"Ships": it\'s #1 --- C:\\new & <b>\n---\n发布说明：用于发布时 🚀 # 50% {x}: yes'
PIECES = [
    *"\"'`:#\\\n\t&*!|>%@[]{},-",
    "---",
    "\n---\n",
    ": ",
    " #",
    "\r\n",
    " ",
    "null",
    "1",
    "发布",
    "a",
    "é",
]


def findings(world):
    return [
        one
        for command in ("lint", "audit")
        for one in run(world.project, command, "--format=json").json["findings"]
    ]


def skill(world, name="release-notes"):
    return world.project / ".agents/skills" / name


@pytest.mark.parametrize("template", TEMPLATES)
def test_each_template_gives_a_clean_linked_skill_with_cases(world, template):
    made = run(
        world.project,
        "new",
        "release-notes",
        "--template",
        template,
        "--description",
        AWKWARD,
        "--openai-yaml",
    )

    assert made.status == 0, made.err
    assert ("fill in the <…> parts" in made.out) == ("procedure" in template)
    assert len(findings(world)) == ("procedure" in template)
    assert ("unfilled-template" in str(findings(world))) == ("procedure" in template)
    assert (world.project / ".claude/skills/release-notes").resolve() == skill(world)
    assert f"metadata:\n  template: {template}\n" in (skill(world) / "SKILL.md").read_text(encoding="utf-8")
    assert all(os.access(script, os.X_OK) for script in skill(world).glob("scripts/*"))
    cases = run(world.project, "eval", skill(world), "--list", "--format=json").json["cases"]
    assert {(case["skill"], case["kind"]) for case in cases} == {
        ("release-notes", "trigger"),
        ("release-notes", "outcome"),
    }


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.strip))
def test_every_parser_reads_a_description_as_it_was_typed(typed):
    files = files_for(Answers("notes", typed, manual_only=True))
    source = SkillSource("notes", files["SKILL.md"], files["agents/openai.yaml"])
    for agent in AGENTS.values():
        reading = agent.parser.read(source)
        assert reading.description.split() == typed.split(), agent.id
        assert reading.manual_only == bool(agent.manual_only_switch), agent.id


@pytest.mark.real_agent
@pytest.mark.parametrize("agent_id", ["claude-code", "codex"])
def test_real_agents_show_the_description_and_hide_a_manual_only_skill(world, agent_id):
    world.lift_limits()
    run(world.project, "new", "release-notes", "--description", AWKWARD)
    run(world.project, "new", "deploy", "--description", "Deploys.", "--manual-only")

    shown = dict(world.ask(agent_id))

    assert html.unescape(shown["release-notes"]).split() == AWKWARD.split()
    assert "deploy" not in shown


@pytest.mark.parametrize(
    ("answers", "description"),
    [
        (("Drafts notes", "", ""), "Drafts notes"),
        (
            ("Drafts notes", "we release", "tagging"),
            "Use when we release. Drafts notes. Do not use when tagging.",
        ),
        (
            ("Drafts.", "Use when we release.", "not when tagging"),
            "Use when we release. Drafts. Do not use when tagging.",
        ),
        (("Drafts.", "use cases are due", ""), "Use when use cases are due. Drafts."),
    ],
)
def test_answers_become_sentences(answers, description):
    assert description_of(Answers("notes", *answers)) == description


def test_when_not_to_fire_becomes_a_negative_case():
    files = files_for(Answers("notes", "Drafts notes", not_when="the user asks to tag a commit"))
    cases = json.loads(files["evals/eval_queries.json"])
    assert [case["should_trigger"] for case in cases if "tag a commit" in case["query"]] == [False]


def test_manual_only_names_the_agents_without_a_switch(world):
    made = run(world.project, "new", "release-notes", "--description", "Drafts.", "--manual-only")

    assert "in Gemini CLI and OpenCode the model can start" in made.out
    assert [(one["rule"], one["agents"]) for one in findings(world)] == [
        ("unsupported-switch", ["gemini", "opencode"]),
        ("unfilled-template", []),
    ]
    assert '"should_trigger": true' not in (skill(world) / "evals/eval_queries.json").read_text(
        encoding="utf-8"
    )


def test_a_body_a_path_and_undo(world):
    (world.project / "web").mkdir()
    body = "---\nA rule above.\n---\n1. Go.\n"

    run(world.project, "new", "notes", "--path", "web", "--description", "Drafts.", "--body", body)

    assert (
        (world.project / "web/.agents/skills/notes/SKILL.md")
        .read_text(encoding="utf-8")
        .endswith(f"---\n{body}")
    )
    assert run(world.project, "undo").status == 0
    assert list((world.project / "web").iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["Release Notes", "--description", "D."], 2, "such as `release-notes`"),
        (["notes"], 2, "--description"),
        (["notes", "--description", " "], 2, "needs a description"),
        (["notes", "--description", "x" * 1025], 2, "1,025 characters"),
        (["notes", "--description", "caf\udce9"], 2, "not UTF-8"),
        (
            ["notes", "--body", "---\nname: notes\ndescription: D.\nmetadata: x\n---\n"],
            2,
            "Codex would misread",
        ),
        (["notes", "--description", "D.", "--dry-run"], 0, "dry run"),
        (["notes", "--bundled"], 2, "Give a NAME"),
    ],
)
def test_nothing_is_written(world, arguments, status, cause):
    made = run(world.project, "new", *arguments)
    assert (made.status, cause in made.out + made.err) == (status, True), made.err
    assert [path.name for path in world.project.iterdir()] == [".git"]


def test_the_bundled_skills_install_in_one_command_and_keep_edits(world):
    assert run(world.project, "new", "--bundled").status == 0
    assert findings(world) == []
    edited = write(skill(world, "verified-regex") / "references/traps.md", "Mine.")

    again = run(world.project, "new", "--bundled")

    assert (again.status, edited.read_text(encoding="utf-8")) == (0, "Mine.")
    assert sorted(path.name for path in skill(world).parent.iterdir()) == [
        "skillyard-creator",
        "verified-regex",
    ]
    for agent_id in AGENTS:
        built_in = {entry.name for entry in world.predict(agent_id).entries if entry.scope == "built-in"}
        assert built_in.isdisjoint(TEMPLATES)


def test_the_bundled_skills_are_one_change_under_the_commands_own_name(world):
    assert "token" not in run(world.project, "new", "--bundled").out
    assert "  new skillyard-creator and verified-regex" in run(world.project, "history").out
    run(world.project, "undo")
    assert [path.name for path in world.project.iterdir()] == [".git"]


class TestInATerminal:
    ANSWERS = "Drafts notes: short ones\nwe release\n\ny\n"

    @pytest.fixture
    def editor(self, world, monkeypatch):
        monkeypatch.setattr("skillyard.cli.changing.has_terminal", lambda: True)

        def editor(old, new, status=0):
            edit = f"p = Path(sys.argv[1]); p.write_text(p.read_text().replace({old!r}, {new!r}))"
            script = write(
                world.top / "editor.py", f"import sys\nfrom pathlib import Path\n{edit}\nsys.exit({status})"
            )
            return {"VISUAL": f'"{sys.executable}" "{script}"'}

        return editor

    def test_answers_and_edits_are_saved_and_a_mistake_is_mended(self, world, editor):
        env = editor('"Use when we release. Drafts notes: short ones."', "Use when: we ship")

        assert run(world.project, "new", "release-notes", env=env, stdin=self.ANSWERS).status == 0

        assert 'description: "Use when: we ship"' in (skill(world) / "SKILL.md").read_text(encoding="utf-8")
        assert (skill(world) / "scripts/check.py").exists()
        assert [one["rule"] for one in findings(world)] == ["unfilled-template"]

    @pytest.mark.parametrize(
        ("edit", "stdin", "has_script"),
        [
            (("", "", 1), ANSWERS, True),
            (("name: release-notes", "name: other"), ANSWERS, True),
            (("", ""), "Drafts notes: short ones\n", False),
        ],
        ids=["editor fails", "saving fails", "interrupted"],
    )
    def test_typed_text_is_kept_for_another_try(self, world, editor, edit, stdin, has_script):
        failed = run(world.project, "new", "release-notes", env=editor(*edit), stdin=stdin)

        assert failed.status != 0
        kept = Path(failed.err.partition("--from ")[2].splitlines()[0])
        write(kept, kept.read_text(encoding="utf-8").replace("name: other", "name: release-notes"))
        assert run(world.project, "new", "release-notes", "--from", kept).status == 0
        assert "Drafts notes: short ones" in (skill(world) / "SKILL.md").read_text(encoding="utf-8")
        assert (skill(world) / "scripts/check.py").exists() == has_script

    def test_a_taken_name_is_refused_before_any_question(self, world, editor):
        run(world.project, "new", "release-notes", "--description", "Drafts.")
        again = run(world.project, "new", "release-notes", env=editor("", ""), stdin=self.ANSWERS)
        assert (again.status, again.out) == (1, "")


def test_a_full_openai_yaml_is_written_passes_lint_and_is_shown(world):
    icon = write(world.top / "pen.svg", "<svg/>")
    options = ["--icon-small", icon, "--brand-color=#1A73E8", "--mcp=docs=https://example.org/mcp"]
    run(
        world.project,
        "new",
        "release-notes",
        "--description=Drafts",
        "--when=we ship",
        "--body=Go.",
        *options,
    )

    assert findings(world) == []
    declared = run(world.project, "show", "release-notes", "--format=json").json["skills"][0]["openai_yaml"]
    assert declared["interface"]["short_description"] == "Drafts."
    assert (skill(world) / declared["interface"]["icon_small"]).read_bytes() == b"<svg/>"
    assert [(tool["value"], tool["url"]) for tool in declared["tools"]] == [
        ("docs", "https://example.org/mcp")
    ]
    assert "brand_color: #1A73E8" in run(world.project, "show", "release-notes").out
    assert Inventory.load(world.project).find("release-notes").source.origin == "manual"
