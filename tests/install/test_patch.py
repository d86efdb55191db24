"""Edits that are recorded as intended."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillyard.changes.content import File, Folder
from skillyard.inventory import fingerprints as prints
from skillyard.inventory.inventory import Inventory
from skillyard.planning import patches
from support.installing import BODY, drop_cache, text, tree
from support.world import write

PATCH = "skillyard.patches/alpha.patch"
PIECES = st.sampled_from([b"a\n", b"b\r\n", b"\n", b"c ", b"\xff", b"\0", b"--- a\n", "é".encode()])
FILES = st.builds(File, st.lists(PIECES, max_size=6).map(b"".join), st.booleans())
FOLDERS = st.dictionaries(st.sampled_from(["SKILL.md", "a b/é.txt", "-x", "b/a"]), FILES).map(Folder)


@pytest.fixture
def patched(installed):
    installed.edit("alpha", "Step 1.", "Mine.")
    write(installed.skill("alpha") / "extra/notes.md", "Ours.\n")
    installed("patch", "alpha")
    return installed


def publish(repo, old, new):
    repo.commit({"skills/alpha/SKILL.md": text("alpha", BODY.replace(old, new))})


def state(here, name="alpha"):
    return {one["name"]: one["state"] for one in here("status", "--format", "json").json["skills"]}[name]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(FOLDERS, FOLDERS, st.booleans())
def test_a_patch_leads_from_any_files_to_any_others(source, wanted, is_converted):
    patch = patches.between(source, wanted)
    if patch and is_converted and b"\r" not in patch:
        patch = patch.replace(b"\n", b"\r\n")
    assert prints.same_skill(patches.applied(patch, source) if patch else source, wanted)


def test_a_patch_makes_the_checks_pass_until_the_next_edit(patched):
    assert "+Mine." in (patched.root / PATCH).read_text()
    assert state(patched) == "patched"
    assert "+Mine." in patched("diff").out
    assert "no new edits" in patched("patch", "alpha").out
    patched("sync", "--frozen")
    drop_cache()
    patched("sync", "--check")
    patched.edit("alpha", "Step 9.", "More.")
    assert "skillyard patch alpha" in patched("sync", "--check", status=1).out


@pytest.mark.parametrize("ignored", ["", ".agents/\n.claude/\n"])
def test_a_clone_gets_the_patched_skill_from_committed_files(patched, ignored):
    write(patched.root / ".gitignore", ignored)
    patched.commit()
    drop_cache()
    clone = patched.clone("core.autocrlf=true")
    clone("sync", "--frozen")
    clone("sync", "--check")
    assert "Mine." in clone.read("alpha")
    assert clone.read("alpha", "extra/notes.md").strip() == "Ours."


@pytest.mark.parametrize("is_here", [True, False])
def test_an_update_merges_and_renews_the_patch(patched, repo, is_here):
    publish(repo, "Step 3.", "Theirs.")
    if not is_here:
        shutil.rmtree(patched.skill("alpha"))
    patched("update")
    patched("sync", "--check")
    assert " Theirs." in (patched.root / PATCH).read_text()
    assert patched.read("alpha") == text(
        "alpha", BODY.replace("Step 1.", "Mine.").replace("Step 3.", "Theirs.")
    )


def test_an_update_does_not_record_other_edits(patched, repo):
    patched.edit("alpha", "Mine.", "Mine. A trial.")
    publish(repo, "Step 6.", "Theirs.")
    patched("update")
    assert all(line in patched.read("alpha") for line in ("Mine.", "Theirs.", "A trial."))
    assert "A trial." not in (patched.root / PATCH).read_text()
    assert state(patched) == "edited"


def test_a_patch_in_conflict_waits_for_a_choice(patched, repo):
    publish(repo, "Step 1.", "Theirs.")
    assert "conflict" in patched.refuses("update")
    patched("update", "alpha", "--take-theirs")
    patched("sync", "--check")
    assert list(patched.locked["alpha"].patched) == ["extra/notes.md"]


def test_a_patch_that_the_source_took_over_goes_and_the_lock_is_format_1_again(installed, repo):
    installed.edit("alpha", "Step 1.", "Mine.")
    installed("patch", "alpha")
    assert "version = 2" in installed.lock.read_text()
    publish(repo, "Step 1.", "Mine.")
    assert "patch is gone" in installed("update").out
    assert "version = 1" in installed.lock.read_text()
    assert not (installed.root / "skillyard.patches").exists()


@pytest.mark.parametrize(
    "damage", [lambda patch: patch.replace("-Step 1.", "-Gone."), lambda patch: "<<<<<<<"]
)
def test_a_patch_that_no_longer_applies_is_named_and_nothing_is_lost(patched, damage):
    write(patched.root / PATCH, damage((patched.root / PATCH).read_text()))
    assert f"{PATCH} no longer applies" in patched.refuses("sync")
    assert "not the one that the lock holds" in patched.refuses("sync", "--frozen")
    assert "not the one that the lock holds" in patched.refuses("sync", "--check")


def test_a_patch_cannot_write_outside_its_skill(patched):
    write(patched.root / PATCH, "--- /dev/null\n+++ b/../../outside\n@@ -0,0 +1 @@\n+Text\n")
    assert "no longer applies" in patched.refuses("sync")


def test_a_patch_that_was_edited_by_hand_is_applied(patched):
    write(patched.root / PATCH, (patched.root / PATCH).read_text().replace("+Mine.", "+Better.").rstrip())
    patched("sync")
    patched("sync", "--check")
    assert "Better." in patched.read("alpha")


def test_a_patch_that_was_not_committed_is_missed(patched):
    (patched.root / PATCH).unlink()
    assert f"{PATCH} is missing" in patched.refuses("sync")
    patched("patch", "alpha")
    patched("sync", "--check")


def test_a_pull_brings_a_new_patch_to_ignored_folders(installed):
    write(installed.root / ".gitignore", ".agents/\n.claude/\n")
    installed.commit()
    clone = installed.clone()
    clone("sync")
    installed.edit("alpha", "Step 1.", "Mine.")
    installed("patch", "alpha")
    shutil.copy(installed.lock, clone.lock)
    shutil.copytree(installed.root / "skillyard.patches", clone.root / "skillyard.patches")
    clone("sync", "--frozen")
    assert "Mine." in clone.read("alpha")


def test_what_git_ignores_stays_out_of_a_patch(here, repo):
    repo.commit({"skills/alpha/settings.local": "token =\n"})
    write(here.root / ".gitignore", "*.local\n.env\n")
    here("add", "acme/skills", "--skill", "alpha")
    here.edit("alpha", "Step 1.", "Mine.")
    for name in "settings.local", ".env":
        write(here.skill("alpha") / name, "token = private\n")
    assert "settings.local" in here("patch", "alpha").out
    assert "private" not in (here.root / PATCH).read_text()


def test_a_patch_that_git_would_ignore_is_refused(installed):
    write(installed.root / ".gitignore", "*.patch\n")
    installed.edit("alpha", "Step 1.", "Mine.")
    assert "!skillyard.patches/**" in installed.refuses("patch", "alpha")
    write(installed.root / ".gitignore", "*.patch\n!skillyard.patches/**\n")
    installed("patch", "alpha")


def test_dropping_removing_and_undoing(patched):
    before = tree(patched.root)
    assert "your patch" in patched.refuses("remove", "alpha")
    for command in ("remove", "alpha", "--force"), ("patch", "alpha", "--drop"):
        patched(*command)
        assert not (patched.root / PATCH).exists()
        patched("undo")
        assert tree(patched.root) == before
    patched("patch", "alpha", "--drop")
    assert state(patched) == "edited"


def test_a_patch_moves_with_its_skill(patched):
    (patched.root / "api").mkdir()
    token = Inventory.load(patched.root).find("alpha").token
    patched("skill", "move", "alpha", "--path", "api", "--token", token)
    assert list(tree(patched.root / "skillyard.patches")) == ["api/alpha.patch"]
    patched("sync", "--check")


def test_making_a_skill_manual_only_records_that_and_no_other_edit(installed):
    before = tree(installed.root)
    assert "alpha.patch with the lock" in installed("disable", "alpha", "--manual-only").out
    installed("sync", "--check")
    assert state(installed) == "patched"
    installed("undo")
    assert tree(installed.root) == before
    installed.edit("alpha", "Step 9.", "A trial.")
    installed("disable", "alpha", "--manual-only")
    assert "A trial." not in (installed.root / PATCH).read_text()
    installed.edit("alpha", "A trial.", "Step 9.")
    installed("enable", "alpha")
    installed("sync", "--check")
    assert state(installed) == "installed"
