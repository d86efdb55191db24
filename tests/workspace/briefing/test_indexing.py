import itertools
import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from skillyard.inventory import items, scanning
from skillyard.search.index import discard
from skillyard.skill import disk
from skillyard.workspace.briefing import catalog
from skillyard.workspace.briefing.catalog import Catalog
from skillyard.workspace.briefing.view import BRIEFING, EVERY_SKILL, ITEMS, View
from support.installing import Checkout
from support.world import write

WORDS = ["kafka", "invoice", "migration", "kubernetes", "podcast", "spreadsheet"]
VIEWS = [("claude-code", BRIEFING), ("codex", BRIEFING), (None, ITEMS), (None, EVERY_SKILL)]


def git(world, *arguments):
    subprocess.run(["git", *arguments], cwd=world.project, check=True, capture_output=True)


@pytest.fixture
def project(world, monkeypatch):
    monkeypatch.setenv("HOME", str(world.home))
    git(world, "init")
    return world.project


def skill(name, description="Use for invoices.", body="Steps.", more=""):
    return f"---\nname: {name}\ndescription: {description}\n{more}---\n{body}\n"


def view_of(project, agent_id="claude-code", holds=BRIEFING, personal=True):
    return View(str(project), str(project), agent_id, personal, holds)


def found(view, text):
    return [match.name for match in catalog.search(view, text, 50)[0]]


def answers(view):
    matches, unsearched = catalog.search(view, " ".join(WORDS), 50)
    with Catalog.of(view) as opened:
        files = [match.key for match in matches if match.key.endswith("SKILL.md")]
        return (
            [(match.key, match.name, match.description, match.score) for match in matches],
            [vars(opened.skill(file)) for file in files],
            [vars(note) for note in opened.notes()],
            sorted(opened.names()),
            unsearched,
        )


@pytest.fixture
def files_read(monkeypatch):
    files, read = set(), items.read_limited

    def counted(path):
        files.add(path)
        return read(path)

    monkeypatch.setattr(items, "read_limited", counted)
    monkeypatch.setattr(disk, "read_limited", lambda path: counted(Path(path)))
    return files


@pytest.fixture
def library(project):
    for number in range(5):
        write(project / f".agents/skills/s{number}/SKILL.md", skill(f"s{number}"))
    (project / ".claude").mkdir(exist_ok=True)
    (project / ".claude/skills").symlink_to("../.agents/skills")
    return project


@pytest.mark.parametrize("field", ["body", "description"])
@pytest.mark.parametrize(("agent_id", "holds"), VIEWS)
def test_an_edit_reads_only_that_skill(library, files_read, agent_id, holds, field):
    view, folder = view_of(library, agent_id, holds), library / ".agents/skills/s2"
    assert found(view, "kafka") == []
    write(folder / "SKILL.md", skill("s2", **{field: "Tune Kafka."}))
    files_read.clear()
    assert found(view, "kafka") == ["s2"]
    assert {file.parent for file in files_read if file.name == "SKILL.md"} == {folder}


@pytest.mark.parametrize(("agent_id", "holds"), VIEWS)
def test_a_skill_that_comes_is_renamed_or_goes_has_no_other_read(library, files_read, agent_id, holds):
    view, skills = view_of(library, agent_id, holds), library / ".agents/skills"

    def found_and_read():
        files_read.clear()
        return found(view, "kafka"), {file.parent.name for file in files_read if file.name == "SKILL.md"}

    found(view, "kafka")
    write(skills / "lag/SKILL.md", skill("lag", "Tune Kafka."))
    write(library / "skillyard.toml", '[skills]\nlag = { source = "acme/skills" }\n')
    assert found_and_read() == (["lag"], {"lag"})
    write((skills / "lag").rename(skills / "delay") / "SKILL.md", skill("delay", "Tune Kafka."))
    assert found_and_read() == (["delay"], {"delay"})
    (library / "src").mkdir()
    assert found_and_read() == (["delay"], set())
    shutil.rmtree(skills / "delay")
    assert found_and_read() == ([], set())


@pytest.mark.parametrize("holds", [BRIEFING, ITEMS])
def test_a_change_to_skills_neither_asks_git_nor_searches_the_project(library, monkeypatch, holds):
    write(file := library / "api/.agents/skills/lag/SKILL.md", skill("lag"))
    view = view_of(library, "claude-code", holds)
    found(view, "kafka")
    monkeypatch.setattr(subprocess, "Popen", lambda *_, **__: pytest.fail("git was asked"))
    monkeypatch.setattr(scanning, "search", lambda *_, **__: pytest.fail("the project was searched"))
    write(file, skill("lag", "Tune Kafka."))
    assert found(view, "kafka") == ["lag"]
    write(library / ".agents/skills/more/SKILL.md", skill("more", "Tune Kafka."))
    assert sorted(found(view, "kafka")) == ["lag", "more"]


@pytest.mark.parametrize(("folder", "name"), [(".claude/skills/kit", "style.md"), ("kit", "SKILL.md")])
def test_a_rule_is_read_again_though_its_path_is_like_a_skills(world, project, folder, name):
    git(world, "init", root := world.top / folder)
    for text in "Be brief.", "Be kind.":
        write(root / ".agents/rules" / name, text)
        with Catalog.of(view_of(root)) as opened:
            assert [note.body for note in opened.notes()] == [text]


def test_a_skill_that_the_agent_still_finds_goes_when_it_is_excluded(project):
    write(project / "api/.agents/skills/lag/SKILL.md", skill("lag", "Tune Kafka."))
    view = View(str(project), str(project / "api"), "codex")
    assert found(view, "kafka") == ["lag"]
    write(project / "skillyard.toml", 'exclude = ["api"]')
    assert found(view, "kafka") == []


def test_an_ignored_skill_is_no_longer_shared_once_the_lock_drops_it(world, project):
    write(world.top / "source/lag/SKILL.md", skill("lag", "Tune Kafka."))
    write(project / ".gitignore", ".agents/skills")
    Checkout(project)("add", world.top / "source/lag")
    view = view_of(project, None, ITEMS, personal=False)
    assert found(view, "kafka") == ["lag"]
    (project / "skillyard.lock").unlink()
    assert found(view, "kafka") == []


@pytest.mark.parametrize(("agent_id", "holds"), [(None, EVERY_SKILL), ("opencode", BRIEFING)])
def test_a_link_inside_a_skill_counts_once_the_other_way_is_gone(world, project, agent_id, holds):
    skills = (world.home if agent_id else project) / ".agents/skills"
    write(skills / "outer/SKILL.md", skill("outer"))
    write((target := world.top / "lag") / "SKILL.md", skill("lag", "Tune Kafka."))
    (skills / "outer/lag").symlink_to(target)
    (link := skills / "lag").symlink_to(target)
    view = view_of(project, agent_id, holds)
    assert found(view, "kafka") == ["lag"]
    link.unlink()
    assert found(view, "kafka") == ["lag"]


def test_a_link_that_gives_way_to_a_skill_of_its_own_is_noticed(project):
    write(project / ".agents/skills/lag/SKILL.md", skill("lag"))
    (link := project / ".claude/skills/lag").parent.mkdir(parents=True)
    link.symlink_to("../../.agents/skills/lag")
    assert found(view_of(project), "kafka") == []
    link.unlink()
    write(link / "SKILL.md", skill("lag", "Tune Kafka."))
    assert found(view_of(project), "kafka") == ["lag"]


def test_a_manifest_renames_the_skills_that_did_not_change(library):
    view = view_of(library, "codex")
    found(view, "kafka")
    write(library / ".codex-plugin/plugin.json", '{"name": "shop"}')
    with Catalog.of(view) as opened:
        assert "shop:s0" in {name for _, name in opened.names()}


def test_a_new_rule_reads_no_skill(library, files_read):
    found(view_of(library), "kafka")
    write(rule := library / ".agents/rules/style.md", "Be brief.")
    files_read.clear()
    with Catalog.of(view_of(library)) as opened:
        assert [note.body for note in opened.notes()] == ["Be brief."]
    assert files_read == {rule}


@pytest.mark.parametrize(("agent_id", "holds"), VIEWS)
def test_a_new_or_growing_ignored_folder_reads_nothing(library, files_read, agent_id, holds):
    write(library / ".gitignore", "target\n")
    view = view_of(library, agent_id, holds)
    found(view, "kafka")
    files_read.clear()
    for folder in "target/a", "target/b":
        write(library / folder / ".agents/skills/built/SKILL.md", skill("built", "Tune Kafka."))
        assert found(view, "kafka") == []
    assert not files_read


@pytest.mark.parametrize("ignore_file", [".gitignore", "api/.gitignore", ".git/info/exclude", "../mine"])
@pytest.mark.parametrize("personal", [True, False])
def test_a_change_in_what_git_ignores_is_noticed(world, project, ignore_file, personal):
    git(world, "config", "core.excludesFile", str(project.parent / "mine"))
    write(project / "api/old/.agents/skills/lag/SKILL.md", skill("lag", "Tune Kafka."))
    view = view_of(project, None, personal=personal)
    assert found(view, "kafka") == ["lag"]
    write(project / ignore_file, "old\n")
    assert found(view, "kafka") == []
    write(project / ignore_file, "")
    assert found(view, "kafka") == ["lag"]


@pytest.mark.parametrize("holds", [BRIEFING, ITEMS])
@pytest.mark.parametrize("folder", ["", ".agents", ".agents/skills", ".agents/skills/lag"])
def test_a_skill_that_turns_private_stays_only_for_its_owner(project, holds, folder):
    write(project / ".agents/skills/lag/SKILL.md", skill("lag", "Tune Kafka."))
    own, shared = (view_of(project, None, holds, personal) for personal in (True, False))
    assert found(own, "kafka") == found(shared, "kafka") == ["lag"]
    write(project / folder / ".gitignore", "SKILL.md\n")
    assert (found(own, "kafka"), found(shared, "kafka")) == (["lag"], [])


def test_search_notices_a_first_command_and_an_unattached_skill(project):
    view = view_of(project, None, EVERY_SKILL)
    write(project / "samples/lag/notes.txt", "")
    (project / ".claude").mkdir(exist_ok=True)
    assert found(view, "kafka") == []
    write(project / ".claude/commands/brokers.md", "Restart Kafka.")
    assert found(view, "kafka") == ["brokers"]
    write(project / "samples/lag/SKILL.md", skill("lag", "Tune Kafka."))
    assert sorted(found(view, "kafka")) == ["brokers", "lag"]


def test_search_gives_a_description_as_it_is_written(project):
    write(project / ".agents/skills/lag/SKILL.md", skill("lag", "|\n  Tune Kafka.", more="license: MIT\n"))
    [match], _ = catalog.search(view_of(project, None, EVERY_SKILL), "kafka", 5)
    assert match.description == "Tune Kafka.\n"


def change(world, chance):
    tops = [
        world.project / ".agents",
        world.project / ".claude",
        world.project / "api/.agents",
        world.home / ".agents",
    ]
    folders = [top / "skills" / name for top, name in itertools.product(tops, [*"abcde", "e/f"])]
    present = [folder for folder in folders if folder.exists() and not folder.is_symlink()]
    folder, other = chance.choice(present or folders), chance.choice(folders)
    text = skill(
        chance.choice([folder.name] * 5 + ["a"]),
        chance.choice([*WORDS, '""', "kafka: [invoice"]),
        chance.choice(WORDS),
        chance.choice([""] * 5 + ["disable-model-invocation: true\n"]),
    )
    action = chance.choice(
        [*["edit", "add", "link"] * 3, "copy", "rename", "delete", "spoil", "note", "exclude"]
    )
    if action == "note":
        write(world.project / f".agents/memories/{folder.name}.md", chance.choice(WORDS))
    elif action == "exclude":
        write(world.project / "skillyard.toml", chance.choice(["", 'exclude = ["api"]']))
    elif other.is_symlink() or other.parent.is_symlink():
        (other if other.is_symlink() else other.parent).unlink()
    elif action == "add" or not present:
        write(other / "SKILL.md", skill(other.name, chance.choice(WORDS)))
    elif action == "edit":
        write(folder / "SKILL.md", text)
    elif action == "spoil":
        (folder / "SKILL.md").write_bytes(text.encode() + b"\xfc")
    elif action == "delete":
        shutil.rmtree(folder)
    elif not other.exists() and folder not in other.parents:
        other.parent.mkdir(parents=True, exist_ok=True)
        {"copy": shutil.copytree, "rename": shutil.move, "link": os.symlink}[action](folder, other)


@pytest.mark.parametrize(("agent_id", "holds"), VIEWS)
def test_after_any_changes_it_answers_as_a_new_index_does(
    world, project, tmp_path, monkeypatch, agent_id, holds
):
    view, chance = view_of(project, agent_id, holds), random.Random(f"{agent_id} {holds}")
    for _ in range(15):
        for _ in range(chance.choice([1, 1, 2])):
            change(world, chance)
        updated = answers(view)
        with monkeypatch.context() as patch:
            patch.setattr(View, "file", str(tmp_path / "new/index.sqlite"))
            discard(view.file)
            assert updated == answers(view)
