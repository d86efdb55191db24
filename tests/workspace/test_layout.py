"""Which files hold which rule, in the set-ups that people have."""

import pytest

from skillyard.agents.registry import AGENTS
from skillyard.inventory.inventory import Inventory
from skillyard.planning.compiled.delivery import Delivery
from support.cli import run
from support.workspaces import contents, use_agents, write_rule
from support.world import link, write

LONG = "Annotate every function.\n\nAlso the private ones.\n"


def sync(world):
    outcome = run(world.project, "sync")
    assert outcome.status == run(world.project, "sync", "--check").status == 0, outcome.out
    return outcome.out


def text(world, name):
    return (world.project / name).read_text(encoding="utf-8")


def copies(world, start=""):
    inventory = Inventory.load(world.project)
    delivery, rule = Delivery(inventory.project), inventory.find("a")
    found = {
        id: delivery.copies(delivery.intake(one.instructions, start), rule) for id, one in AGENTS.items()
    }
    return {id: len(loads) for id, loads in found.items() if len(loads) != 1}


@pytest.mark.parametrize(
    ("own", "added"),
    [
        ({}, ["AGENTS.md", "GEMINI.md"]),
        ({"AGENTS.md": "A", "CLAUDE.md": "C"}, [".claude/rules/skillyard.md", "GEMINI.md"]),
        ({"AGENTS.md": "Same", "CLAUDE.md": "Same", "GEMINI.md": "Same"}, []),
        ({"AGENTS.md": "A", "GEMINI.md": "G"}, [".gemini/skillyard.md"]),
        ({"GEMINI.md": "G"}, ["AGENTS.md"]),
        ({"AGENTS.override.md": "O"}, ["AGENTS.md", "GEMINI.md"]),
        ({"CLAUDE.md": "C"}, [".claude/rules/skillyard.md", "AGENTS.md", "GEMINI.md", "opencode.jsonc"]),
    ],
)
def test_the_fewest_files_bring_a_rule_once_and_go_with_it(world, own, added):
    for name, words in own.items():
        write(world.project / name, f"{words}\n")
    before = contents(world.project)
    rule = write_rule(world.project, "a")
    sync(world)
    assert sorted(contents(world.project).keys() - before.keys()) == [".agents/rules/a.md", *added]
    assert copies(world) == copies(world, "api") == {}
    rule.unlink()
    sync(world)
    assert contents(world.project) == before


@pytest.mark.parametrize("name", ["CLAUDE.local.md", "CLAUDE.md", "AGENTS.override.md"])
def test_a_private_file_loses_no_rule_and_changes_nothing_that_is_committed(world, name):
    write(world.project / ".gitignore", name)
    write(world.project / "AGENTS.md", "Ours.\n")
    write_rule(world.project, "a")
    sync(world)
    shared = contents(world.project)
    write(world.project / name, "Mine.\n")
    sync(world)
    assert copies(world) == {}
    assert contents(world.project).items() >= shared.items()
    (world.project / name).unlink()
    sync(world)
    assert contents(world.project) == shared


def test_rules_in_a_folder_that_git_ignores_are_said_to_be_private(world):
    write(world.project / ".gitignore", ".agents/\n")
    write_rule(world.project, "a")
    assert ".agents/rules: git ignores this folder" in sync(world)
    write(world.project / ".gitignore", ".agents/rules/a.md\n")
    assert "git ignores" not in sync(world)


def test_a_compiled_file_that_git_ignores_is_named_once(world):
    write(world.project / ".gitignore", ".claude/\nCLAUDE.local.md\n")
    write(world.project / "CLAUDE.local.md", "Mine.\n")
    write_rule(world.project, "a")
    write_rule(world.project, "b", LONG, paths=["*.py"])
    assert "git ignores .claude/rules/skillyard/b.md, so teammates lack" in sync(world)
    assert "teammates" not in sync(world)


def test_always_on_rules_come_first_by_priority_and_scoped_ones_as_a_line(world):
    write_rule(world.project, "a", "Low.", priority="low")
    write_rule(world.project, "b", LONG, paths=["*.py"], title="Types", priority="high")
    write_rule(world.project, "c", "Use tabs.", paths=["*.go"])
    write_rule(world.project, "z", "High.", priority="high")
    write_rule(world.project / "api", "d", LONG, paths=["*.sql"])
    sync(world)
    lines = [line for line in text(world, "AGENTS.md").splitlines() if line[:1] not in ("", "<", "#")]
    assert lines == [
        "High.",
        "Low.",
        "- `*.py`: Types (`.agents/rules/b.md`)",
        "- `*.go`: Use tabs.",
        "- `api/**/*.sql`: `api/.agents/rules/d.md`",
    ]
    assert LONG in text(world, ".claude/rules/skillyard/b.md")
    assert not (world.project / "api/AGENTS.md").exists()


def test_agents_with_scoped_files_need_no_pointers(world):
    use_agents(world.project, "claude-code", "copilot")
    write_rule(world.project, "a", LONG, paths=["*.py"])
    sync(world)
    assert [name for name in contents(world.project) if name.endswith(".md")] == [
        ".agents/rules/a.md",
        ".claude/rules/skillyard/a.md",
    ]


def test_an_edit_among_the_pointers_is_kept_and_holds_up_no_new_one(world):
    write_rule(world.project, "a", "Use tabs.", paths=["*.go"])
    sync(world)
    write(world.project / "AGENTS.md", text(world, "AGENTS.md").replace("tabs", "spaces"))
    write_rule(world.project, "b", LONG, paths=["*.py"])
    assert [run(world.project, "sync").status for _ in range(2)] == [1, 1]
    page = text(world, "AGENTS.md")
    assert (page.count("Use spaces."), page.count("rules/b.md")) == (1, 1)


@pytest.mark.parametrize(
    ("end", "count", "status"), [(b" \n", -1, 0), (b"\r\n", 4, 0), (b"\r\n", -1, 0), (b"\r", -1, 1)]
)
def test_other_line_ends_are_no_drift_and_bring_no_second_block(world, end, count, status):
    write(world.project / "AGENTS.md", "Ours.\n")
    write_rule(world.project, "a")
    sync(world)
    file = world.project / "AGENTS.md"
    file.write_bytes(saved := file.read_bytes().replace(b"\n", end, count))
    outcome = run(world.project, "sync")
    assert (outcome.status, "CR alone" in outcome.out) == (status, bool(status))
    assert file.read_bytes() == saved


def test_the_pointer_to_a_rule_that_breaks_stays(world):
    rule = write_rule(world.project, "a", LONG, paths=["*.py"])
    sync(world)
    before = text(world, "AGENTS.md")
    write(rule, "---\npriority: soon\n---\n")
    assert run(world.project, "sync").status == 1
    assert text(world, "AGENTS.md") == before


def test_a_rules_folder_that_links_to_the_rules_gets_nothing_written_into_it(world):
    write(world.project / "CLAUDE.md", "Ours.\n")
    write_rule(world.project, "a")
    write_rule(world.project, "b", LONG, paths=["*.py"])
    link(world.project / ".claude/rules", world.project / ".agents/rules")
    said = sync(world)
    assert sorted(file.name for file in (world.project / ".agents/rules").iterdir()) == ["a.md", "b.md"]
    assert "skips a rules folder that is a link" in said
    assert "remove the link .claude/rules" in said
    assert copies(world, "api") == {"claude-code": 0, "copilot": 2}


@pytest.mark.parametrize(
    ("head", "status", "said", "compiled"),
    [
        ('applyTo: "**/*.ts"', 0, "", "- `**/*.ts`: Body."),
        ('path: "*.py"', 1, "`path` is not a key", None),
        ('pahts: "*.py"', 1, "`pahts` is not a key", None),
        ('paths: "*.py"\nexclude: "a.py"', 1, "`exclude` is not a key", None),
        ("priority: low\nonly_in: api", 0, "`only_in` in its frontmatter has no effect", "Body."),
        ("only_in: api", 0, "`only_in` sets nothing here", "only_in: api"),
        ("trigger: manual", 1, "`trigger` is manual", None),
        ('trigger: model_decision\nglobs: "*.py"', 1, "make it a skill", None),
        ("inclusion: fileMatch", 1, "no `paths` say when", None),
        ('trigger: glob\nglobs: "*.py"', 0, "", "- `*.py`: Body."),
        ("trigger: always_on", 0, "", "## Rule: a\n\nBody."),
        ("Trigger: a failed deploy", 0, "", "Trigger: a failed deploy"),
        ("globs: null\nalwaysApply: true", 0, "", "## Rule: a\n\nBody."),
        ("\nNever: push to main\n", 0, "", "Never: push to main"),
        ("Do this: a: b\n- and [that", 0, "", "- and [that"),
    ],
)
def test_nothing_between_two_dashed_lines_is_dropped_in_silence(world, head, status, said, compiled):
    write_rule(world.project, "a", f"---\n{head}\n---\nBody.\n")
    outcome = run(world.project, "sync")
    assert (outcome.status, said in outcome.out) == (status, True)
    assert compiled in text(world, "AGENTS.md") if compiled else not (world.project / "AGENTS.md").exists()
