"""All commands take their skills from the inventory, so on an odd project they agree."""

import shutil
from pathlib import Path

import pytest

from skillyard import hook
from skillyard.evals.suites.finder import subjects_in
from support import odd_project
from support.cli import run
from support.odd_project import COMPOSED, DECOMPOSED
from support.world import write, write_skill

USABLE = {"installed", "plain", "grouped", "folder-name", DECOMPOSED, "mine", "claude-only", "nested"}
ATTACHED = USABLE | {"latin", "outside"}
ALL = ATTACHED | {"loose"}


@pytest.fixture
def project(world):
    odd_project.build(world)
    return world.project


def ask(project, *command):
    return run(project, *command, "--format", "json").json


def folders(rows, field):
    paths = (Path(row[field]) for row in rows)
    return sorted(path.parent.name if path.name == "SKILL.md" else path.name for path in paths)


def briefing(project, prompt):
    event = {"hook_event_name": "UserPromptSubmit", "cwd": str(project), "prompt": prompt}
    return hook.answer("claude-code", event)["hookSpecificOutput"]["additionalContext"]


def test_every_command_finds_the_same_skills(project):
    in_project = [row for row in ask(project, "list")["skills"] if row["scope"] == "project"]
    assert folders(in_project, "path") == sorted(ALL)
    assert f"{len(ALL)} skills in this project" in run(project, "doctor").out
    assert f"{len(ALL)} skills:" in run(project, "lint").out
    assert sorted(subject.folder.name for subject in subjects_in(project)) == sorted(ALL)
    assert folders(ask(project, "status")["skills"], "path") == sorted(ATTACHED)
    for listing in ask(project, "skill", "list"), ask(project, "context", "/api"):
        own = [row for row in listing["items"] if row["kind"] == "skill" and not row["personal"]]
        assert folders(own, "file") == sorted(USABLE)
        assert folders(listing["broken"], "file") == sorted(ATTACHED - USABLE)
    found = ask(project, "search", "work", "--limit", "50")["matches"]
    assert USABLE <= set(folders(found, "path")) <= ALL | {"personal"}


def test_each_record_has_its_standing(project):
    standings = {row["name"]: row["standing"] for row in ask(project, "skill", "list")["items"]}
    assert [standings[name] for name in ("plain", "mine", "installed")] == ["shared", "private", "installed"]


@pytest.mark.parametrize(
    ("typed", "folder"),
    [
        ("field-name", "folder-name"),
        ("folder-name", "folder-name"),
        ("FIELD-Name", "folder-name"),
        (".agents/skills/folder-name/", "folder-name"),
        ("/.agents/skills/folder-name/SKILL.md", "folder-name"),
        (COMPOSED, DECOMPOSED),
        (DECOMPOSED.upper(), DECOMPOSED),
        (f".agents/skills/{COMPOSED}", DECOMPOSED),
        ("grouped", "grouped"),
        ("Group/grouped", "grouped"),
        ("claude-only", "claude-only"),
        ("api/nested", "nested"),
        ("/api/nested", "nested"),
    ],
)
def test_every_command_means_the_same_skill_by_a_name(project, typed, folder):
    for command in ("why",), ("show",), ("skill", "read"), ("skill", "delete"), ("remove", "--force"):
        dry_run = ["--dry-run"] if {"delete", "remove"} & set(command) else []
        done = run(project, *command, typed, *dry_run)
        assert (done.status, folder in done.out + done.err) == (0, True), (command, done)


@pytest.mark.parametrize("typed", ["/api/nested", "/api/.agents/skills/nested/SKILL.md"])
def test_audit_takes_a_path_from_the_root(project, typed):
    assert [row["name"] for row in ask(project, "audit", typed)["skills"]] == ["nested"]


@pytest.mark.parametrize("command", [["list"], ["lint"], ["doctor"], ["why", "nested", "--in"]])
def test_a_folder_may_start_at_the_root(project, command):
    assert ask(project / "api", *command, "/api") == ask(project / "api", *command, project / "api")
    assert "'/nowhere'" in run(project, "list", "/nowhere").err


def test_a_link_names_its_skill_unless_another_is_called_so(project):
    for name in "shortcut", "field-name":
        (project / ".agents/skills" / name).symlink_to("group/grouped")
    assert "name: grouped" in run(project, "skill", "read", "shortcut").out
    assert "name: field-name" in run(project, "skill", "read", "field-name").out


@pytest.mark.parametrize("name", ["grouped", "claude-only", "field-name", "outside"])
def test_remove_takes_any_skill_with_its_links_and_undo_brings_it_back(project, name):
    run(project, "sync")
    before = ask(project, "status")
    assert run(project, "remove", name).status == 1
    assert run(project, "remove", name, "--force").status == 0
    assert len(ask(project, "status")["skills"]) == len(ATTACHED) - 1
    assert all(link.exists() for link in (project / ".claude/skills").iterdir())
    run(project, "undo")
    assert ask(project, "status") == before


def test_sync_links_a_grouped_skill_and_follows_it_to_another_group(project):
    run(project, "sync")
    skills = project / ".agents/skills"
    assert (project / ".claude/skills/grouped").resolve() == skills / "group/grouped"
    (skills / "group").rename(skills / "other")
    assert run(project, "sync", "--check").status == 1
    assert run(project, "sync").status == 0
    assert (project / ".claude/skills/grouped").resolve() == skills / "other/grouped"
    shutil.rmtree(skills / "other")
    run(project, "sync")
    assert not (project / ".claude/skills/grouped").is_symlink()


def test_a_grouped_skill_whose_link_is_taken_is_reported(project):
    write_skill(project / ".agents/skills/group/plain", name="other-plain")
    done = run(project, "sync")
    assert (done.status, "cannot be linked" in done.out) == (1, True)
    assert (project / ".claude/skills/plain").resolve() == project / ".agents/skills/plain"


def test_add_does_not_take_the_name_of_a_grouped_skill(project):
    done = run(project, "add", "./catalog", "--all", "--as", "grouped")
    assert (done.status, "The name grouped is taken" in done.err) == (1, True)


def test_a_name_that_windows_forbids_is_refused_with_that_cause(project):
    assert "Windows" in run(project, "new", "con", "--description", "Greets.").err


@pytest.mark.parametrize("name", ["My_Skill", "a--b", "pr\u00fcfung", "nul"])
def test_every_command_refuses_the_same_new_names(project, name):
    token = ask(project, "skill", "read", "plain")["token"]
    for command in (
        ("new", name, "--description", "Greets."),
        ("skill", "create", name, "--description", "Greets.", "--text", "Greet."),
        ("skill", "move", "plain", "--as", name, "--token", token),
        ("skill", "fork", "plain", "--as", name),
        ("add", "./catalog", "--all", "--as", name),
    ):
        done = run(project, *command)
        assert (done.status, "cannot name a skill" in done.err) == (2, True), command


def test_the_hook_names_the_file_and_the_cause_of_an_unusable_skill(project):
    write(project / ".agents/skills/lower/skill.md", "---\nname: lower\ndescription: Low.\n---\n")
    run(project, "connect", "--yes", "--agent", "claude-code")
    for name, cause in ("latin", "not UTF-8"), ("outside", "this link"), ("lower", "rename it"):
        text = briefing(project, f"::{name}")
        assert (f"skills/{name}/" in text, cause in text, "no skill has" in text) == (True, True, False)


def test_a_composed_path_means_the_folder_that_is_saved_decomposed(project):
    (project / DECOMPOSED).mkdir()
    assert run(project, "memory", "create", "m", "--path", f"/{COMPOSED}", "--text", "Found.").status == 0
    assert (project / DECOMPOSED / ".agents/memories/m.md").exists()
    run(project, "connect", "--yes", "--agent", "claude-code")
    assert "Found." in briefing(project, f"edit {COMPOSED}/x.py")
