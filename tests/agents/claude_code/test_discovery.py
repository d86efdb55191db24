import subprocess

import pytest

from skillyard.agents.claude_code.predictor import passed_over
from skillyard.agents.listing import State
from skillyard.agents.live.compare import differences
from skillyard.agents.live.launch import request_text
from skillyard.agents.registry import AGENTS
from support.claude_code import CLAUDE, entry_named, listed_names, write_command
from support.world import link, program, write, write_skill

MANUAL = "disable-model-invocation: true\n"


@pytest.mark.real_agent
def test_roots_order_and_links(world):
    world.cwd = world.project / "app"
    personal, near, far = (folder / ".claude/skills" for folder in (world.home, world.cwd, world.project))
    for folder in (personal / "mine", near / "near", far / "Zulu", far / "_first", far / "notes (old)"):
        write_skill(folder)
    for unread in (world.top / ".claude/skills", world.project / ".agents/skills", far / "group"):
        write_skill(unread / "unread")
    write_skill(world.top / "elsewhere")
    link(far / "linked", world.top / "elsewhere")
    link(far / "second-link", world.top / "elsewhere")
    link(far / "broken", world.top / "missing")
    write_skill(far / "synced")

    listing = world.confirmed(CLAUDE)

    assert listed_names(listing) == ["mine", "near", "_first", "linked", "notes (old)", "Zulu"]
    assert world.states(CLAUDE).keys() - set(listed_names(listing)) == {"synced"}


@pytest.mark.real_agent
def test_commands_and_name_clashes(world):
    personal, project = world.home / ".claude", world.project / ".claude"
    for name, extra in [("both", ""), ("manual", MANUAL), ("waiting", "paths: src/**\n")]:
        write_skill(personal / "skills" / name, "Personal.", extra)
        write_skill(project / "skills" / name, "Project.")
    write_skill(project / "skills/loop")
    write_command(personal / "commands/zip.md", "Personal.")
    for path in (
        "both.md",
        "zip.md",
        "git/push.md",
        "kit/skill.md",
        "kit/part.md",
        "node_modules/x.md",
        "A.MD",
    ):
        write_command(project / "commands" / path)
    write(project / "commands/blank.md", "")
    write(project / "commands/rocket.md", "w" * 96 + "🚀 and more")
    link(project / "commands/again", project / "commands")

    listing = world.confirmed(CLAUDE)

    skills = ["both", "loop", "manual", "waiting"]
    assert listed_names(listing) == [*skills, "blank", "git:push", "kit", "rocket", "zip"]
    shown = [entry_named(listing, name).shown for name in ("both", "manual", "waiting", "zip")]
    assert shown == ["Personal.", "Project.", "Project.", "Personal."]
    rest = {(e.name, e.scope): (e.state, e.reason.path, e.reason.line) for e in listing.entries if e.reason}
    assert rest == {
        ("both", "project"): (State.SHADOWED, personal / "skills/both/SKILL.md", None),
        ("zip", "project"): (State.SHADOWED, personal / "commands/zip.md", None),
        ("loop", "built-in"): (State.SHADOWED, project / "skills/loop/SKILL.md", None),
        ("manual", "personal"): (State.HIDDEN, personal / "skills/manual/SKILL.md", 4),
        ("waiting", "personal"): (State.DEFERRED, personal / "skills/waiting/SKILL.md", 4),
    }


@pytest.mark.real_agent
@pytest.mark.parametrize(
    ("switch", "shadowed"), [("unused", 4), ("disableBundledSkills", 4), ("disableWorkflows", 1)]
)
def test_two_built_in_names_are_closed_to_projects(world, switch, shadowed):
    project = world.project / ".claude"
    write_skill(project / "skills/Workflow-Authoring", name="flows")
    write_skill(project / "skills/flows", name="workflow-authoring")
    write_skill(project / "skills/api", name="Claude-API")
    write_command(project / "commands/workflow-authoring.md")
    write_skill(world.home / ".claude/skills/claude-api")
    write(project / "settings.json", {switch: True})

    listing = world.confirmed(CLAUDE)

    assert listed_names(listing)[0] == "claude-api"
    assert [e.state for e in listing.entries if e.scope == "project"].count(State.SHADOWED) == shadowed


@pytest.mark.real_agent
def test_aliases_count_towards_the_cost(world):
    declared = {"a": "free", "b": "free", "c": "a", "d": "clear", "e": "loop", "f": "Two Words", "g": "größe"}
    for folder, name in declared.items():
        write_skill(world.project / ".claude/skills" / folder, "Ships.", name=name)

    request = request_text(AGENTS[CLAUDE], program(CLAUDE), world.environment())

    lines = [line for line in request.split("\n") if line.endswith(": Ships.")]
    labels = ["a (free)", "b", "c", "d", "e", "f", "g (größe)"]
    assert lines == [f"- {label}: Ships." for label in labels]
    entries = world.predict(CLAUDE).entries[: len(lines)]
    assert [(e.cost, e.size) for e in entries] == [(len(line) + 1, len(line.encode()) + 1) for line in lines]


@pytest.mark.real_agent
def test_without_git_the_search_climbs_until_home(world):
    world.cwd = world.home / "work/app"
    world.env["CLAUDE_CONFIG_DIR"] = str(world.top / "config")
    for folder in (world.cwd, world.home / "work", world.home):
        write_skill(folder / ".claude/skills" / f"in-{folder.name}")
    write_skill(world.top / "config/skills/moved")

    listing = world.confirmed(CLAUDE)

    assert listed_names(listing) == ["moved", "in-app", "in-work"]
    assert differences(listing, world.ask_in_mirror(CLAUDE)) == []


@pytest.mark.real_agent
def test_a_worktree_borrows_from_the_main_checkout(world):
    git = ["git", "-C", world.project, "-c", "user.name=tests", "-c", "user.email=tests@example.com"]
    world.cwd = world.top / "worktree"
    subprocess.run([*git, "commit", "--quiet", "--allow-empty", "--message=Start"], check=True)
    subprocess.run([*git, "worktree", "add", "--quiet", world.cwd], check=True)
    for name in ("borrowed", "off"):
        write_skill(world.project / ".claude/skills" / name)
    write(world.project / ".claude/settings.local.json", {"skillOverrides": {"off": "off"}})
    write_command(world.project / ".claude/commands/theirs.md")
    write_command(world.cwd / ".claude/commands/own.md")

    listing = world.confirmed(CLAUDE)

    assert listed_names(listing) == ["borrowed", "own"]
    assert differences(listing, world.ask_in_mirror(CLAUDE)) == []


def test_an_administrators_skill_wins(world):
    write_skill(world.home / ".claude/skills/ship")
    write_skill(world.predict(CLAUDE).roots[0].folder.path / "ship")

    entries = [entry for entry in world.predict(CLAUDE).entries if entry.name == "ship"]

    assert [(entry.scope, entry.state) for entry in entries] == [("admin", "full"), ("personal", "shadowed")]


def test_a_very_deep_commands_folder(world):
    folder = world.project / ".claude/commands"
    write_command(folder.joinpath(*"d" * 300) / "deep.md")

    assert list(world.states(CLAUDE)) == ["d:" * 300 + "deep"]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("ship/SKILL.md", None),
        ("SKILL.md", "SKILL.md must be in a folder of its own"),
        ("group/ship/SKILL.md", "it looks only one folder deep"),
        ("ship/skill.md", "the file must be named exactly SKILL.md"),
    ],
)
def test_passed_over(world, path, expected):
    environment = world.environment()

    assert passed_over(environment.at(world.project), environment.at(world.project / path)) == expected
