import os
import shutil
from pathlib import Path

import pytest

from support.installing import Checkout, drop_cache, forbid_links, text, tree
from support.remotes import Program, Symlink, write_files
from support.world import link, write, write_skill

UPSTREAM = text("alpha").replace("Step 11.", "Theirs.")
MERGED = UPSTREAM.replace("Step 2.", "Mine.")


@pytest.fixture
def conflicted(installed, repo):
    installed.edit("alpha", "Step 11.", "Mine.")
    write(installed.skill("alpha") / "notes.md", "Notes.")
    repo.commit({"skills/alpha/SKILL.md": UPSTREAM, "skills/alpha/new.md": "New."})
    return installed


@pytest.fixture
def copied(here, repo, monkeypatch):
    forbid_links(monkeypatch)
    here("add", "acme/skills", "--skill", "alpha")
    return here


@pytest.mark.parametrize("has_cache", [True, False])
def test_edits_and_added_files_survive_an_update(installed, repo, has_cache):
    installed.edit("alpha", "Step 2.", "Mine.")
    write(installed.skill("alpha") / "notes.md", "Notes.")
    first = repo.head
    repo.commit({"skills/alpha/SKILL.md": UPSTREAM, "skills/alpha/run": Program("go")})
    if not has_cache:
        drop_cache()
    assert [s["name"] for s in installed("outdated", "--format", "json", status=1).json["skills"]] == [
        "alpha"
    ]
    assert "-Step 11.\n+Theirs.\n" in installed.refuses("update", "--dry-run", status=0)
    installed("update", "--yes")
    assert (installed.slot("alpha") / "SKILL.md").read_text() == MERGED
    assert installed.read("alpha", "notes.md") == "Notes."
    assert os.access(installed.skill("alpha") / "run", os.X_OK)
    assert [entry.revision for entry in installed.locked.values()] == [repo.head, first]
    installed("outdated")


def test_converted_line_ends_are_no_edit_in_a_merge(installed, repo):
    installed.edit("alpha", "Step 2.", "Mine.")
    for name in "alpha", "beta":
        installed.edit(name, "\n", "\r\n")
    assert installed("diff").out.count("\n+") == 2  # the header and the edit
    repo.commit({"skills/alpha/SKILL.md": UPSTREAM, "skills/beta/SKILL.md": text("beta", "New.\n")})
    installed("update")
    assert installed.read("alpha") == MERGED.replace("\n", "\r\n")
    assert installed.read("beta") == text("beta", "New.\n")


def test_edits_to_a_skill_from_a_folder_merge_too(here, world):
    source = write_files(world.top / "source", {"alpha/SKILL.md": text("alpha")})
    here("add", source)
    here.edit("alpha", "Step 2.", "Mine.")
    write(source / "alpha/SKILL.md", UPSTREAM)
    here("update")
    assert here.read("alpha") == MERGED


def test_a_base_that_is_gone_for_good_makes_a_conflict(installed, repo):
    installed.edit("alpha", "Step 2.", "Mine.")
    repo.commit({"skills/alpha/SKILL.md": UPSTREAM}, rewrite=True)
    drop_cache()
    assert "started from is gone" in installed.refuses("update", "alpha")


def test_a_conflict_leaves_the_skill_alone_until_it_is_resolved(conflicted):
    assert "--keep-mine" in conflicted.refuses("update", "--yes")
    folder = Path(conflicted("update", "--format", "json", status=1).json["conflicts"][0]["folder"])
    assert not folder.is_relative_to(conflicted.root)
    assert (folder / "mine/SKILL.md").read_text() == conflicted.read("alpha")
    assert (folder / "theirs/SKILL.md").read_text() == UPSTREAM
    assert "still holds conflict markers" in conflicted.refuses("update", "--resolved")

    write(folder / "merged/SKILL.md", text("alpha", "Both.\n"))
    conflicted.refuses("update")
    conflicted("update", "alpha", "--resolved")
    assert not folder.exists()
    assert conflicted.read("alpha") == text("alpha", "Both.\n")
    assert sorted(tree(conflicted.skill("alpha"))) == ["SKILL.md", "new.md", "notes.md"]


@pytest.mark.parametrize("command", [("update", "--take-theirs"), ("remove", "beta")])
@pytest.mark.parametrize("was_begun", [False, True])
def test_a_settled_or_abandoned_conflict_is_cleaned_up_but_work_on_it_stays(conflicted, was_begun, command):
    folder = Path(conflicted("update", "--format", "json", status=1).json["conflicts"][0]["folder"])
    if was_begun:
        write(folder / "merged/SKILL.md", "Half done.\n")
    for path in (folder, *folder.rglob("*")) if command[0] == "remove" else ():
        os.utime(path, (0, 0))
    conflicted(*command)
    assert folder.exists() == was_begun


def test_a_moved_project_knows_its_installed_versions(installed, repo):
    write(installed.root / ".gitignore", ".agents/skills\n.claude/skills\n")
    mate = Checkout(shutil.copytree(installed.root, installed.root.with_name("mate"), symlinks=True))
    repo.commit({"skills/alpha/SKILL.md": UPSTREAM})
    mate("update")
    moved = Checkout(installed.root.rename(installed.root.with_name("moved")))
    shutil.copy(mate.lock, moved.lock)
    moved("sync")
    assert moved.read("alpha") == UPSTREAM


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_copied_project_finds_its_installed_versions_in_the_locks_history(installed, repo, is_edited):
    write(installed.root / ".gitignore", ".agents/skills\n.claude/skills\n")
    installed.commit()
    copy = Checkout(shutil.copytree(installed.root, installed.root.with_name("copy"), symlinks=True))
    if is_edited:
        write(copy.skill("alpha") / "mine.md", "Mine.\n")
    repo.commit({"skills/alpha/SKILL.md": UPSTREAM})
    installed("update")
    shutil.copy(installed.lock, copy.lock)
    copy.commit()
    copy("sync")
    assert copy.read("alpha") == UPSTREAM
    assert (copy.skill("alpha") / "mine.md").exists() == is_edited


def test_a_resolution_does_not_overwrite_a_later_edit(conflicted):
    folder = Path(conflicted("update", "--format", "json", status=1).json["conflicts"][0]["folder"])
    write(folder / "merged/SKILL.md", text("alpha", "Both.\n"))
    conflicted.edit("alpha", "Step 1.", "Later.")
    conflicted.refuses("update", "--resolved")


@pytest.mark.parametrize(("flag", "line"), [("--keep-mine", "Mine."), ("--take-theirs", "Theirs.")])
def test_a_side_can_be_chosen_and_taken_back(conflicted, flag, line):
    before = tree(conflicted.root)
    conflicted("update", flag)
    assert conflicted.read("alpha") == text("alpha").replace("Step 11.", line)
    assert sorted(tree(conflicted.skill("alpha"))) == ["SKILL.md", "new.md", "notes.md"]
    conflicted("undo")
    assert tree(conflicted.root) == before


def test_one_skills_trouble_does_not_hold_up_the_others(conflicted, repo):
    conflicted("add", "acme/skills", "--skill", "gamma")
    repo.commit(
        {
            "skills/beta/SKILL.md": None,
            "skills/gamma/SKILL.md": None,
            "moved/gamma/SKILL.md": text("gamma", "New.\n"),
        }
    )
    assert "has no skill called beta" in conflicted("update", status=1).out
    assert (conflicted.read("beta"), conflicted.read("gamma")) == (text("beta"), text("gamma", "New.\n"))


def test_a_skill_that_was_replaced_by_a_link_is_not_written_through(installed, repo, world):
    shutil.move(installed.skill("alpha"), world.top / "checkout")
    link(installed.skill("alpha"), world.top / "checkout")
    repo.commit({"skills/alpha/SKILL.md": UPSTREAM})
    assert "no longer a folder" in installed.refuses("update")
    installed("remove", "alpha", "--force")
    assert (world.top / "checkout/SKILL.md").read_text() == text("alpha")


def test_remove_takes_files_links_and_records_together(installed):
    before = tree(installed.root)
    installed.refuses("remove", "alpha", "--dry-run", status=0)
    installed("remove", "alpha")
    assert not any("alpha" in name for name in tree(installed.root))
    assert "alpha" not in installed.lock.read_text() + installed.toml.read_text()
    installed("undo")
    assert tree(installed.root) == before


@pytest.mark.parametrize("name", ["alpha", "mine"])
def test_removing_ones_own_work_needs_force_and_can_be_undone(installed, name):
    write_skill(installed.skill(name), "My own.")
    assert "--force" in installed.refuses("remove", name, "--yes")
    before = tree(installed.root)
    installed("remove", name, "--force")
    assert not installed.skill(name).exists()
    installed("undo")
    assert tree(installed.root) == before


def test_undo_refuses_to_overwrite_a_later_edit(installed):
    installed.edit("alpha", "Step 1.", "Mine.")
    assert "SKILL.md has changed" in installed.refuses("undo", "--yes")


def test_history_and_undo_cover_lint_fix(installed):
    file = write_skill(installed.skill("mine"), "Use when: always")
    broken = file.read_bytes()
    installed("lint", "--fix")
    assert file.read_bytes() != broken
    installed.refuses("undo", "--dry-run", status=0)
    installed("undo")
    assert file.read_bytes() == broken
    changes = installed("history", "--format", "json").json["changes"]
    assert [(c["summary"], c["undone"]) for c in changes[1:]] == [
        ("lint --fix: 1 file", True),
        ("add alpha and beta", False),
    ]
    installed("undo")
    assert tree(installed.root).keys() == {".agents/skills/mine/SKILL.md"}
    assert "nothing to undo" in installed.refuses("undo")


def test_without_links_a_copy_follows_the_skill(copied, repo):
    assert not copied.slot("alpha").is_symlink()
    copied("sync", "--check")
    copied.edit("alpha", "Step 2.", "Mine.")
    copied("sync")
    assert "Mine." in (copied.slot("alpha") / "SKILL.md").read_text()
    repo.commit({"skills/alpha/SKILL.md": UPSTREAM})
    copied("update")
    assert (copied.slot("alpha") / "SKILL.md").read_text() == MERGED
    copied("remove", "alpha", "--force")
    assert not copied.slot("alpha").exists()


@pytest.mark.parametrize("command", ["sync", "update"])
def test_an_edit_in_a_copy_reaches_the_skill(copied, repo, command):
    copied.edit("alpha", "Step 2.", "Mine.", copied.slot("alpha"))
    for refused in ("remove", "alpha"), ("sync", "--frozen"), ("sync", "--check"), ("undo",):
        copied.refuses(*refused)
    repo.commit({"skills/alpha/SKILL.md": UPSTREAM})
    copied(command)
    assert "Mine." in copied.read("alpha")
    copied("update")
    assert copied.read("alpha") == (copied.slot("alpha") / "SKILL.md").read_text() == MERGED


@pytest.mark.parametrize("command", ["sync", "update"])
@pytest.mark.parametrize("name", ["SKILL.md", "notes.md"])
def test_a_file_deleted_from_a_copy_comes_back(copied, command, name):
    write(copied.skill("alpha") / "notes.md", "Mine.\n")
    copied("sync")
    before = tree(copied.skill("alpha"))
    (copied.slot("alpha") / name).unlink()
    assert f"gets back {name}" in copied(command).out
    assert tree(copied.skill("alpha")) == before
    (copied.slot("alpha") / name).rename(copied.slot("alpha") / "other.txt")
    assert f"lacks {name}" in copied.refuses(command)


def test_edits_in_both_the_copy_and_the_skill_are_left_to_the_user(copied):
    copied.edit("alpha", "Step 2.", "In the copy.", copied.slot("alpha"))
    copied.edit("alpha", "Step 3.", "In the skill.")
    assert "was edited" in copied.refuses("sync")


def test_a_project_can_ask_for_copies(installed):
    write(installed.toml, "copy = true\n" + installed.toml.read_text())
    installed("sync")
    assert not installed.slot("alpha").is_symlink()
    assert (installed.slot("alpha") / "SKILL.md").read_text() == text("alpha")


def test_a_run_bit_set_in_a_copy_reaches_the_skill(copied):
    (copied.slot("alpha") / "SKILL.md").chmod(0o755)
    copied("sync")
    assert tree(copied.skill("alpha"))["SKILL.md"].executable
    (copied.skill("alpha") / "SKILL.md").chmod(0o644)
    copied("sync")
    assert not tree(copied.slot("alpha"))["SKILL.md"].executable


def test_a_source_cannot_rename_its_skill_to_a_name_that_is_taken(installed, repo):
    repo.commit({"skills/alpha/SKILL.md": text("beta")})
    assert "now calls it beta, and that name is taken" in installed.refuses("update")
    installed("add", "acme/skills", "--skill", "skills/alpha", "--as", "alpha")
    assert installed.read("alpha") == text("beta").replace("name: beta", "name: alpha")
    repo.commit({"skills/beta/SKILL.md": text("delta")})
    assert "now calls it delta" in installed("update").out


def test_an_unsafe_update_changes_nothing(installed, repo):
    repo.commit({"skills/alpha/SKILL.md": UPSTREAM, "skills/beta/key": Symlink("../../../outside")})
    assert "leads out of the source" in installed.refuses("update")
    installed("update", "alpha")
    assert installed.read("alpha") == UPSTREAM


def test_a_suggested_command_quotes_the_name_and_keeps_the_scope(here, repo, world):
    wanted = '[skills]\n"$(id)" = {source = "acme/skills", skill = "alpha"}\n'
    write(world.home / ".agents/skillyard.toml", wanted)
    here("sync", "--global")
    here.edit("alpha", "Step 11.", "Mine.", world.home / ".agents/skills/$(id)")
    repo.commit({"skills/alpha/SKILL.md": UPSTREAM})
    assert "`skillyard diff '$(id)' --global`" in here("status", "--global").out
    assert "`skillyard update '$(id)' --resolved --global`" in here("update", "--global", status=1).out
