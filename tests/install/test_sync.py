import os
import shutil
from pathlib import Path

import platformdirs
import pytest

from support.installing import drop_cache, forbid_links, git, text, tree
from support.world import link, write, write_skill

FIXTURES = Path(__file__).parent / "fixtures"
CHANGING = [
    ("add", "acme/skills", "--skill", "gamma"),
    ("sync",),
    ("sync", "--frozen"),
    ("update",),
    ("remove", "alpha"),
    ("import",),
]


@pytest.mark.parametrize("flags", [(), ("--frozen",)])
def test_another_clone_gets_the_locked_bytes_although_the_source_has_moved(installed, repo, flags):
    repo.commit({"skills/alpha/SKILL.md": text("alpha", "New.\n")})
    drop_cache()
    other = installed.records_only()
    assert "missing" in other.refuses("sync", "--check")
    other("sync", *flags)
    assert tree(other.root) == tree(installed.root)


def test_frozen_works_from_the_cache_and_says_when_it_cannot(installed, repo):
    shutil.rmtree(repo.path)
    shutil.rmtree(installed.skill("alpha"))
    installed("sync", "--frozen")
    assert installed.read("alpha") == text("alpha")
    drop_cache()
    installed("sync", "--frozen")
    shutil.rmtree(installed.skill("alpha"))
    assert "acme/skills" in installed.refuses("sync", "--frozen", status=2)


def test_an_edit_is_reported_and_kept(installed):
    installed.edit("alpha", "Step 2.", "Mine.")
    write(installed.skill("alpha") / "notes.md", "Notes.\n")
    shutil.rmtree(installed.skill("beta"))
    for flag in "--frozen", "--check":
        assert "SKILL.md and notes.md" in installed.refuses("sync", flag)
    installed("sync")
    assert "Mine." in installed.read("alpha")
    alpha, beta = installed("status", "--format", "json").json["skills"]
    assert (alpha["edits"], beta["state"]) == ({"SKILL.md": "changed", "notes.md": "added"}, "installed")
    assert "-Step 2.\n+Mine.\n" in installed("diff").out


def test_a_changed_run_bit_is_an_edit_and_litter_is_not(installed):
    for name in "scripts/__pycache__/a.pyc", ".DS_Store":
        write(installed.skill("alpha") / name, b"\0")
    installed("sync", "--check")
    (installed.skill("alpha") / "SKILL.md").chmod(0o755)
    installed.refuses("sync", "--check")


def test_a_digest_mismatch_is_refused(installed):
    other = installed.records_only()
    digest = other.locked["beta"].files["SKILL.md"]
    write(other.lock, other.lock.read_text().replace(digest, "sha256:" + "0" * 64))
    assert "does not match the digests" in other.refuses("sync")


def test_a_windows_checkout_is_not_drift_and_its_links_are_repaired(here, repo):
    repo.commit({"skills/alpha/crlf.txt": "a\r\nb\r\n", "skills/alpha/mixed.txt": "a\r\nb\n"})
    here("add", "acme/skills", "--skill", "alpha")
    git(here.root, "config", "core.autocrlf", "input")
    here.commit()
    clone = here.clone("core.autocrlf=true", "core.symlinks=false")
    assert clone.read("alpha", "mixed.txt") == "a\r\nb\r\n"
    assert "edited" not in clone.refuses("sync", "--check")
    lock = clone.lock.read_bytes()
    clone("sync", "--frozen")
    assert clone.slot("alpha").is_symlink()
    assert clone.lock.read_bytes() == lock
    clone("sync", "--check")


@pytest.mark.parametrize("has_links", [True, False])
def test_the_whole_folder_may_be_a_link(here, repo, monkeypatch, has_links):
    link(here.root / ".claude/skills", here.root / ".agents/skills")
    here("add", "acme/skills", "--all")
    here("remove", "gamma")
    assert not here.skill("alpha").is_symlink()
    here.commit()
    clone = here.clone("core.symlinks=false")
    if not has_links:
        forbid_links(monkeypatch)
    clone("sync")
    assert clone.slot("beta").parent.is_symlink() == has_links
    assert [(clone.slot(name) / "SKILL.md").read_text() for name in ("alpha", "beta")] == [
        text("alpha"),
        text("beta"),
    ]
    clone("sync", "--check")


def test_hand_written_skills_are_linked_at_every_path(here):
    write(here.toml, 'exclude = ["vendor"]\n')
    for path in ".", "packages/api", "vendor/x", "node_modules/x":
        write_skill(here.root / path / ".agents/skills/mine")
    write_skill(here.skill("both"))
    write_skill(here.slot("both"), "Only for this agent.")
    link(here.slot("foreign"), here.root / "gone")
    here("sync")
    links = {name for name in tree(here.root) if name.endswith("/mine")}
    assert links == {".claude/skills/mine", "packages/api/.claude/skills/mine"}
    assert not here.slot("both").is_symlink()
    assert not here.lock.exists()

    shutil.rmtree(here.skill("mine"))
    assert "left over" in here.refuses("sync", "--check")
    here("sync")
    assert sorted(os.listdir(here.slot("mine").parent)) == ["both", "foreign"]


def test_hand_edits_to_the_toml_are_drift_until_sync_honours_them(installed, repo):
    repo.commit({"skills/alpha/SKILL.md": text("alpha", "New.\n")}, branch="next")
    wanted = '[skills]\nalpha = { source = "acme/skills#next" }\n\n'
    wanted += '[skills.third]\nsource = "acme/skills"\nskill = "gamma"\n'
    write(installed.toml, wanted)
    for flag in "--check", "--frozen":
        said = installed.refuses("sync", flag)
        assert all(f"{name}: " in said for name in ("alpha", "beta", "third"))
    installed("sync")
    assert sorted(os.listdir(installed.slot("beta").parent)) == list(installed.locked) == ["alpha", "third"]
    assert (installed.read("alpha"), installed.read("third")) == (
        text("alpha", "New.\n"),
        text("gamma").replace("gamma", "third", 1),
    )
    assert installed.toml.read_text() == wanted
    installed("sync", "--check")


def test_an_edited_skill_that_leaves_the_toml_stays_as_hand_written(installed):
    installed.edit("alpha", "Step 1.", "Mine.")
    write(installed.toml, "[skills]\n")
    installed("sync")
    assert [(s["name"], s["state"]) for s in installed("status", "--format", "json").json["skills"]] == [
        ("alpha", "hand-written")
    ]
    assert "Mine." in installed.read("alpha")


@pytest.mark.parametrize("settings", [None, "", "[lint]\nadvice = true\n"])
def test_without_skills_in_the_toml_the_lock_says_what_is_wanted(installed, settings):
    installed.toml.unlink() if settings is None else write(installed.toml, settings)
    installed.refuses("sync", status=0)
    installed("add", "acme/skills", "--skill", "gamma")
    installed("sync")
    assert list(installed.locked) == ["alpha", "beta", "gamma"]


def test_folders_that_git_ignores_follow_a_pulled_lock(here, repo):
    write(here.root / ".gitignore", ".agents\n.claude\n")
    here("add", "acme/skills", "--all")
    here.commit()
    clone = here.clone()
    clone("sync")
    clone.edit("alpha", "Step 1.", "Mine.")
    repo.commit({f"skills/{name}/SKILL.md": text(name) + "New.\n" for name in ("alpha", "beta")})
    here("update")
    here("remove", "gamma")
    here.commit()
    git(clone.root, "pull", "-q")
    assert "beta" not in clone.refuses("sync", "--frozen")
    clone("sync")
    assert clone.read("alpha") == text("alpha").replace("Step 1.", "Mine.") + "New.\n"
    assert clone.read("beta") == text("beta") + "New.\n"
    assert not clone.skill("gamma").exists()
    assert git(clone.root, "status", "--porcelain") == ""
    assert clone.refuses("sync", status=0).count("alpha") == 1


def test_a_pulled_edit_is_not_taken_for_an_old_version(installed, repo):
    installed.commit()
    clone = installed.clone()
    repo.commit({"skills/alpha/SKILL.md": text("alpha", "New.\n")})
    clone("update")
    write(clone.skill("alpha") / "SKILL.md", text("alpha"))
    clone.commit()
    git(installed.root, "pull", "-q", str(clone.root))
    assert "edited" in installed.refuses("sync", status=0)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda lock: lock.replace("\nbeta.source", "\n<<<<<<< HEAD\nbeta.source"), "merge conflict"),
        (lambda lock: lock.replace("version = 1", "version = 3\nmore = 1"), "newer Skillyard"),
        (lambda lock: lock[:-20], "skillyard.lock"),
        (lambda lock: lock[: lock.index("beta.files")], "damaged"),
        (lambda lock: "", "damaged"),
        (lambda lock: lock.replace('beta.files."', 'beta.files."../../'), "leads out"),
    ],
)
def test_a_damaged_lock_is_refused_by_every_command(installed, damage, cause):
    write(installed.lock, damage(installed.lock.read_text()))
    for command in *CHANGING, ("status",), ("sync", "--check"):
        assert cause in installed.refuses(*command, status=2)


@pytest.mark.parametrize("file", ["skillyard.lock", "skillyard.toml"])
@pytest.mark.parametrize(
    "key",
    [
        "..",
        "../../src",
        "/tmp/x",
        "a\\\\..\\\\b",
        ".git/x",
        "C:/x",
        "a//b",
        "ALPHA",
        ".claude/skills/alpha/x",
    ],
)
def test_a_key_cannot_lead_out_of_the_skill_folders(installed, file, key):
    path = installed.root / file
    write(path, path.read_text().replace("\nbeta", f'\n"{key}"'))
    assert file in installed.refuses("sync", status=2)


@pytest.mark.parametrize("name", [".agents", ".agents/skills", ".claude", ".claude/skills", "skillyard.lock"])
def test_nothing_is_written_through_a_link_that_leaves_the_project(installed, world, name):
    other = installed.records_only()
    (outside := world.top / "outside/skills").mkdir(parents=True)
    link(other.root / name, Path(shutil.move(other.lock, outside)) if name == "skillyard.lock" else outside)
    before = tree(outside)
    for command in CHANGING[:4]:
        assert "Replace the link" in other.refuses(*command)
    assert tree(outside) == before


@pytest.mark.parametrize("target", ["src", ".git/skills"])
def test_a_link_cannot_make_other_folders_pass_for_skills(installed, target):
    other = installed.records_only()
    write(other.root / target / "alpha/SKILL.md", text("alpha"))
    link(other.root / ".agents/skills", other.root / target)
    other.refuses("remove", "alpha", "--force")
    assert (other.root / target / "alpha/SKILL.md").exists()


def test_the_files_of_format_1_still_open(here):
    shutil.copytree(FIXTURES / "format-1", here.root, dirs_exist_ok=True)
    skills = here("status", "--format", "json").json["skills"]
    assert [(skill["name"], skill["state"]) for skill in skills] == [
        ("api/review", "missing"),
        ("deploy", "missing"),
    ]
    lock = here.lock.read_bytes()
    here("sync", "--frozen")
    assert (here.root / "api/.agents/skills/review/SKILL.md").read_text().startswith("---\nname: review\n")
    assert here.lock.read_bytes() == lock


def test_a_deleted_lock_is_made_again_and_edits_stay(installed, repo):
    installed.edit("alpha", "Step 1.", "Mine.")
    repo.commit({"skills/alpha/SKILL.md": text("alpha").replace("Step 9.", "Theirs.")})
    installed.lock.unlink()
    installed("sync")
    assert installed.read("alpha") == text("alpha").replace("Step 1.", "Mine.").replace("Step 9.", "Theirs.")
    assert list(installed.locked) == ["alpha", "beta"]

    installed.lock.unlink()
    shutil.rmtree(platformdirs.user_state_path("skillyard", appauthor=False))
    assert "Restore the lock from git" in installed.refuses("sync")


def test_files_that_git_ignores_reach_every_clone(here, repo):
    def built(checkout):
        return checkout.read("alpha", "dist/app.js")

    repo.commit({"skills/alpha/dist/app.js": "One."})
    write(here.root / ".gitignore", "dist/\n")
    here("add", "acme/skills", "--skill", "alpha")
    here.commit()
    clone = here.clone()
    clone.refuses("sync", "--check")
    clone("sync", "--frozen")
    assert built(clone) == "One."

    repo.commit({"skills/alpha/dist/app.js": "Two."})
    here("update")
    here.edit("alpha", "Step 1.", "Ours.")
    here.commit()
    git(clone.root, "pull", "-q")
    clone("sync")
    assert (built(clone), clone.read("alpha")) == ("Two.", here.read("alpha"))

    (clone.skill("alpha") / "dist/app.js").unlink()
    assert "dist/app.js" in clone.refuses("sync", status=0)


def test_the_same_files_from_a_later_commit_serve_offline(installed, repo):
    repo.commit({f"skills/{name}/SKILL.md": text(name) for name in ("alpha", "beta")}, rewrite=True)
    drop_cache()
    other = installed.records_only()
    other("sync", "--frozen")
    shutil.rmtree(repo.path)
    shutil.rmtree(other.skill("alpha"))
    other("sync", "--frozen")
    assert other.read("alpha") == text("alpha")
