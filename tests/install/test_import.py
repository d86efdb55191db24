import os

import pytest

from skillyard.changes.content import File, Folder
from skillyard.install.npm_lock import computed_hash
from support.installing import text, tree
from support.world import link, write, write_skill


def npm_install(here, name, folder=".agents/skills", **more):
    write(here.root / folder / name / "SKILL.md", text(name))
    entry = {
        "source": "acme/skills",
        "sourceType": "github",
        "skillPath": f"skills/{name}/SKILL.md",
        "computedHash": computed_hash(Folder({"SKILL.md": File(text(name).encode())})),
    }
    write(here.root / "skills-lock.json", {"version": 1, "skills": {name: entry | more}})


def test_identical_copies_collapse_and_differing_ones_are_shown(here):
    for folder in ".claude", ".github", ".gemini":
        write_skill(here.root / folder / "skills/same")
        write_skill(here.root / folder / "skills/odd", f"For {folder}.")
    link(here.root / ".opencode/skills/same", here.root / ".gemini/skills/same")
    before = tree(here.root)
    said = here("import", status=1).out
    assert "differs from .claude/skills/odd in SKILL.md" in said
    after = tree(here.root)
    assert {name for name in after if "same" in name} == {
        ".agents/skills/same/SKILL.md",
        ".claude/skills/same",
    }
    assert all(after[name] == before[name] for name in before if "odd" in name)
    here("undo")
    assert tree(here.root) == before


def test_a_link_the_other_way_round_is_turned(here):
    write_skill(here.slot("mine"))
    link(here.skill("mine"), here.slot("mine"))
    here("sync", "--check")
    here("import")
    assert here.slot("mine").is_symlink()
    assert (here.slot("mine") / "SKILL.md").exists()
    assert "nothing to import" in here.refuses("import", status=0)


def test_personal_skills_are_gathered_and_private_files_stay_private(here, world):
    write_skill(world.home / ".codex/skills/mine")
    write(world.home / ".codex/skills/mine/.env", "KEY=1").chmod(0o600)
    write_skill(world.home / ".codex/skills/.system/built-in")
    here("import", "--global")
    assert world.states("claude-code") == {"mine": "full"}
    assert (world.home / ".agents/skills/mine/.env").stat().st_mode & 0o777 == 0o600
    assert os.listdir(world.home / ".codex/skills") == [".system"]


@pytest.mark.parametrize("folder", [".agents/skills", ".claude/skills", "lost"])
def test_the_npm_lock_is_taken_over(here, repo, folder):
    repo.commit({"skills/alpha/metadata.json": "{}"})
    npm_install(here, "alpha", folder)
    here("import")
    assert here.locked["alpha"].revision == repo.head
    assert (here.slot("alpha") / "metadata.json").exists()
    here("sync", "--check")
    here.refuses("import", status=0)


def test_an_older_version_is_not_taken_for_an_edit(here, repo):
    npm_install(here, "alpha")
    repo.commit({"skills/alpha/SKILL.md": text("alpha", "New.\n")})
    here("import")
    assert here.read("alpha") == text("alpha")
    here("sync", "--check")
    here("update")
    assert here.read("alpha") == text("alpha", "New.\n")


def test_an_edit_is_not_taken_for_an_older_version(here, repo):
    npm_install(here, "alpha")
    here.edit("alpha", "Step 1.", "Mine.")
    here("import")
    repo.commit({"skills/alpha/SKILL.md": text("alpha") + "New.\n"})
    here("update")
    assert here.read("alpha") == text("alpha").replace("Step 1.", "Mine.") + "New.\n"


def test_an_unusable_entry_or_lock_changes_nothing(here, repo):
    npm_install(here, "alpha", source="acme/gone")
    assert "acme/gone" in here.refuses("import")
    write(here.root / "skills-lock.json", {"version": 1, "skills": {"../../x": {"source": "acme/skills"}}})
    assert "no longer has it" in here.refuses("import")
    write(here.root / "skills-lock.json", '{"version": 1,\n<<<<<<< HEAD\n')
    assert "damaged" in here.refuses("import", status=2)


def test_the_hash_is_the_one_that_skills_1_7_4_records():
    files = {"SKILL.md": text("alpha"), "a_b.md": "1", "a-b.md": "2", "Z.md": "3", "refs/a.md": "4"}
    assert (
        computed_hash(Folder({name: File(data.encode()) for name, data in files.items()}))
        == "5f8709489be876e166d98cd4eb9432395e6c4008f5484161000b71cdff8572ca"
    )


def test_a_skill_is_found_in_the_folder_that_skills_gave_it(here, repo):
    repo.commit({"skills/alpha/SKILL.md": text("ce:Review")})
    write(here.skill("ce-review") / "SKILL.md", text("ce:Review"))
    entry = {"source": "acme/skills", "sourceType": "github", "skillPath": "skills/alpha/SKILL.md"}
    write(here.root / "skills-lock.json", {"version": 1, "skills": {"ce:Review": entry}})
    here("import")
    assert list(here.locked) == ["ce-review"]
