"""What git ignores works for its owner, and no command makes it committable."""

import itertools
import shutil
import zipfile

import pytest

from skillyard import Workspace
from skillyard.sources import cache
from support.installing import Checkout, files_of, git, text
from support.killing import interrupt, needs_fork
from support.remotes import GitHub
from support.workspaces import token_of, write_rule
from support.world import write, write_skill

SECRET = "hunter2"


@pytest.fixture
def here(world):
    git(world.project, "init", "-q")
    return Checkout(world.project)


@pytest.fixture(params=["gitignore", "deeper", "info/exclude", "excludesFile", "worktree", "submodule"])
def ignoring(request, world, here):
    """A checkout, and a function that has git ignore paths below `.agents` by one of its means."""
    file = here.root / ".gitignore"
    if request.param == "info/exclude":
        file = here.root / ".git/info/exclude"
    elif request.param == "excludesFile":
        git(here.root, "config", "core.excludesFile", str(file := world.top / "ignored"))
    elif request.param == "worktree":
        git(here.root, "commit", "-qm", "Start", "--allow-empty")
        git(here.root, "worktree", "add", "-q", str(world.top / "tree"))
        file, here = here.root / ".git/info/exclude", Checkout(world.top / "tree")
    elif request.param == "submodule":
        git(here.root, "init", "-q", "inner")
        git(here.root / "inner", "commit", "-qm", "Start", "--allow-empty")
        git(here.root, "submodule", "add", "./inner", "inner")
        git(here.root, "submodule", "absorbgitdirs")
        file, here = here.root / "inner/.gitignore", Checkout(here.root / "inner")

    def ignore(*paths):
        target, top = (
            (here.root / ".agents/.gitignore", "") if request.param == "deeper" else (file, "/.agents")
        )
        write(target, "".join(f"{top}/{path}\n" for path in paths))

    return here, ignore


def committable(here):
    """The names and texts of all that `git add -A` would stage."""
    names = git(here.root, "ls-files", "--cached", "--others", "--exclude-standard").splitlines()
    files = (here.root / name for name in names if not name.endswith(".gitignore"))
    return "\n".join(
        f"{f.relative_to(here.root).as_posix()} {f.read_text() if f.is_file() else ''}" for f in files
    )


def said(outcome):
    return outcome.out + outcome.err


def change(here, kind, verb, name, *more):
    return said(here(kind, verb, name, *more, "--token", token_of(here.root, name)))


def test_no_route_compiles_a_private_rule(ignoring):
    here, ignore = ignoring
    ignore("rules/*.local.md")
    here("rule", "create", "team", "--text", "Be brief")
    here("rule", "create", "me.local", "--text", SECRET)
    assert SECRET not in committable(here)
    change(here, "rule", "edit", "me.local", "--text", f"{SECRET} again")
    change(here, "rule", "edit", "team", "--text", "Be kind")
    here("sync")
    assert SECRET not in committable(here)
    assert "ignoring" in change(here, "rule", "move", "me.local", "--as", "mine")
    assert SECRET not in committable(here)
    assert "Be kind" in (here.root / "AGENTS.md").read_text()
    assert SECRET in here("context", "hello").out
    assert "private" in here("rule", "list").out


def test_the_owner_reads_and_edits_an_ignored_file(here):
    write(here.root / ".gitignore", "mine/\nconfig.json\n")
    write_skill(here.skill("mine"))
    write(here.skill("mine") / "config.json", "{}")
    change(here, "skill", "edit", "mine", "--file", "config.json", "--text", SECRET)
    assert SECRET in here("skill", "read", "mine", "--file", "config.json").out
    assert "private" in here("skill", "list").out
    assert "private" in here("list").out
    assert "mine" not in committable(here)


def test_a_rule_leaves_the_compiled_files_once_it_is_ignored(here):
    here("rule", "create", "mine", "--text", SECRET)
    write(here.root / ".gitignore", "mine.md\n")
    here("sync")
    assert SECRET not in committable(here)
    git(here.root, "add", "--force", ".agents/rules/mine.md")
    here("sync")
    assert SECRET in (here.root / "AGENTS.md").read_text()


@pytest.mark.parametrize("copy", ["false", "true"])
def test_links_and_copies_hold_nothing_private(ignoring, copy):
    here, ignore = ignoring
    write(here.toml, f"copy = {copy}\n")
    ignore("skills/mine/", "skills/ours/config.json")
    write_skill(here.skill("mine"), SECRET)
    write_skill(here.skill("ours"))
    write(here.skill("ours") / "config.json", SECRET)
    before = committable(here)
    here("sync")
    assert (here.slot("mine") / "SKILL.md").is_file()
    assert ".claude/skills/ours" in committable(here)
    assert SECRET not in committable(here)
    assert "skills/mine" not in committable(here)
    here("sync", "--check")
    here("undo")
    assert committable(here) == before
    assert (
        "Skillyard"
        not in (here.root / git(here.root, "rev-parse", "--git-path", "info/exclude").strip()).read_text()
    )


@pytest.mark.parametrize("pattern", ["config.json", "/.agents/skills/ours/config.json"])
def test_a_copy_loses_a_file_once_that_is_ignored(here, pattern):
    write(here.toml, "copy = true\n")
    write_skill(here.skill("ours"))
    write(here.skill("ours") / "config.json", SECRET)
    here("sync")
    write(here.root / ".gitignore", pattern)
    here("sync")
    assert not (here.slot("ours") / "config.json").exists()
    change(here, "skill", "edit", "ours", "--file", "config.json", "--text", f"{SECRET} again")
    assert SECRET not in committable(here)
    here("sync", "--check")


def test_a_file_from_an_ignored_copy_stays_ignored_when_it_is_carried_over(here):
    write(here.toml, "copy = true\n")
    write(here.root / ".gitignore", ".claude/\n")
    write_skill(here.skill("ours"))
    here("sync")
    write(here.slot("ours") / "config.json", SECRET)
    assert "keeps ignoring .agents/skills/ours/config.json" in said(here("sync"))
    here("sync")
    assert here.read("ours", "config.json") == SECRET
    assert SECRET not in committable(here)


def test_a_tracked_copy_gets_no_private_edit(here):
    write(here.toml, "copy = true\n")
    write_skill(here.skill("mine"))
    here("sync")
    here.commit()
    git(here.root, "rm", "-r", "--cached", ".agents/skills/mine")
    write(here.root / ".gitignore", "/.agents/skills/mine/\n")
    write_skill(here.skill("mine"), SECRET)
    assert "git tracks it" in said(here("sync", status=1))
    assert SECRET not in committable(here)


def test_the_link_is_shared_once_its_skill_is(here):
    write(here.root / ".gitignore", "/.agents/skills/mine/\n")
    here("skill", "create", "mine", "--description", "Use for my notes.", "--text", "Go.")
    assert "mine" not in committable(here)
    write(here.root / ".gitignore", "")
    here("sync")
    assert ".claude/skills/mine" in committable(here)


def test_no_link_is_made_that_cannot_be_ignored(here):
    write(here.root / ".gitignore", "/.agents/skills/mine/\n!/.claude/**\n")
    write_skill(here.skill("mine"))
    outcome = here("sync", status=1)
    assert "`!/.claude/**` in .gitignore" in outcome.out + outcome.err
    assert not here.slot("mine").exists()


def test_a_move_carries_small_ignored_files_and_leaves_folders(ignoring):
    here, ignore = ignoring
    ignore("skills/ours/config.json", "skills/ours/cache/")
    write_skill(here.skill("ours"))
    for name in "config.json", "cache/data":
        write(here.skill("ours") / name, SECRET)
    told = change(here, "skill", "move", "ours", "--as", "theirs")
    assert "keeps ignoring" in told
    assert "left cache" in told
    assert (here.read("theirs", "config.json"), here.read("ours", "cache/data")) == (SECRET, SECRET)
    assert SECRET not in committable(here)
    assert "theirs/SKILL.md" in committable(here)
    here("undo")
    assert here.read("ours", "config.json") == SECRET
    assert not here.skill("theirs").exists()


def test_forks_make_nothing_committable(here):
    write(here.root / ".gitignore", "/.agents/skills/mine/\n/.agents/skills/ours/config.json\n")
    write_skill(here.skill("mine"), SECRET)
    write_skill(here.skill("ours"))
    write(here.skill("ours") / "config.json", SECRET)
    assert "does not get config.json" in said(here("skill", "fork", "ours", "--as", "second"))
    assert "keeps ignoring" in said(here("skill", "fork", "mine", "--as", "third"))
    assert SECRET not in committable(here)
    assert "third" not in committable(here)


def test_what_a_deleted_skill_ignored_stays_ignored(here):
    write_skill(here.skill("ours"))
    write(here.skill("ours") / ".gitignore", "config.json\n")
    write(here.skill("ours") / "config.json", SECRET)
    assert "left config.json" in change(here, "skill", "delete", "ours")
    assert here.read("ours", "config.json") == SECRET
    assert SECRET not in committable(here)


@pytest.mark.parametrize("pattern", [".claude/", "/.claude/skills/mine/config.json"])
def test_import_keeps_things_ignored(here, pattern):
    write(here.root / ".gitignore", pattern)
    write_skill(here.slot("mine"))
    write(here.slot("mine") / "config.json", SECRET)
    outcome = here("import")
    assert "keeps ignoring" in outcome.out + outcome.err
    assert here.read("mine", "config.json") == SECRET
    assert SECRET not in committable(here)


def test_import_leaves_a_skill_with_an_ignored_folder(here):
    write(here.root / ".gitignore", "node_modules")
    write_skill(here.slot("ours"))
    write(here.slot("ours") / "node_modules/a.js", "")
    assert "git ignores .claude/skills/ours/node_modules" in here.refuses("import")


@pytest.mark.parametrize("option", ["--all", "--follow"])
def test_a_shared_skills_private_files_have_no_say_in_the_lock(here, world, option):
    skill = write_skill(here.root / "skills/build-docs").parent
    write(here.root / ".gitignore", ".env\n*.local.md\ndrafts/\n")
    here("add", skill.parent, option)
    clean = committable(here)
    here("undo")
    for name in ".env", "build-notes.local.md", "drafts/dist/plan.md", "../../.env":
        write(skill / name, SECRET)
    assert "drafts is private, since git ignores it, and was left out" in said(
        here("add", skill.parent, option)
    )
    assert committable(here) == clean
    write(skill / ".env", "changed")
    here("outdated")
    here("update")
    assert committable(here) == clean
    here.commit()
    git(world.top, "clone", "-q", str(here.root), "clone")
    clone = Checkout(world.top / "clone")
    clone("sync", "--check")
    shutil.rmtree(clone.skill("build-docs"))
    clone("sync", "--frozen")


def test_a_link_brings_no_private_file_into_a_shared_skill(here):
    skill = write_skill(here.root / "skills/ours").parent
    write(here.root / ".gitignore", "/skills/.env")
    write(here.root / "skills/.env", SECRET)
    (skill / "settings").symlink_to("../.env")
    here("add", skill.parent, "--all")
    assert sorted(path.name for path in here.skill("ours").iterdir()) == ["SKILL.md"]


def test_a_skill_comes_with_its_private_files_where_the_lock_is_not_shared(here, world):
    git(world.top, "init", "-q", "source")
    skill = write_skill(world.top / "source/notes").parent
    write(world.top / "source/.gitignore", "config.json")
    write(skill / "config.json", SECRET)
    assert "git keeps ignoring" not in said(here("add", skill, "--global"))
    assert (world.home / ".agents/skills/notes/config.json").read_text() == SECRET
    write(here.root / ".gitignore", "/skillyard.*")
    write(here.toml, "copy = true\n")
    here("add", skill, "--as", "other")
    assert here.read("other", "config.json") == SECRET
    assert SECRET not in committable(here)


@pytest.mark.parametrize("pattern", ["dist/", "**/dist/*"])
def test_what_was_built_inside_a_shared_skill_is_installed(here, pattern):
    skill = write_skill(here.root / "skills/ours").parent
    write(here.root / ".gitignore", f"{pattern}\n.env")
    for name in "dist/main.txt", "dist/parts/one.txt", ".env":
        write(skill / name, "Text.")
    here("add", skill)
    assert here.read("ours", "dist/main.txt") == here.read("ours", "dist/parts/one.txt") == "Text."
    assert ".env" not in committable(here)


@pytest.mark.parametrize("copy", ["true", "false"])
def test_a_private_file_that_is_locked_is_restored_until_an_update_leaves_it_to_its_owner(here, copy):
    skill = write_skill(here.root / "skills/ours").parent
    write(skill / "config.json", SECRET)
    write(here.toml, f"copy = {copy}\n")
    here("add", skill)
    write(here.root / ".gitignore", "config.json")
    shutil.rmtree(cache.folder())
    shutil.rmtree(here.skill("ours"))
    here("sync", "--frozen")
    assert here.read("ours", "config.json") == SECRET
    here("update")
    assert here.read("ours", "config.json") == SECRET
    assert "config.json" not in committable(here)
    here("sync", "--check")


@pytest.mark.parametrize(
    ("folder", "pattern"),
    [
        ("skills/mine", "mine/"),
        ("secret/mine", "secret/"),
        ("secret/mine", "secret/*"),
        ("secret/mine", "SKILL.md"),
        ("secret/dist/mine", "secret/"),
        ("skills/vendor/mine", "vendor/"),
        ("../build/mine", "mine/"),
        ("../source/.agents/skills/mine", ".agents/"),
    ],
)
def test_a_private_skill_is_added_only_for_its_owner(here, world, folder, pattern):
    write_skill(source := (here.root / folder).resolve(), SECRET)
    repository = world.top / folder.split("/")[1] if folder.startswith("..") else here.root
    git(repository, "init", "-q")
    write(repository / ".git/info/exclude", pattern)
    assert "--global" in here.refuses("add", source)
    assert "--global" in said(here("add", source, "--follow", status=2))
    assert "mine" not in committable(here)
    here("add", source, "--global")
    assert SECRET in (world.home / ".agents/skills/mine/SKILL.md").read_text()
    git(repository, "add", "--force", str(source))
    here("add", source)


@pytest.mark.parametrize("option", ["--all", "--follow"])
def test_all_of_a_local_source_means_its_shared_skills(here, option):
    write(here.root / ".git/info/exclude", "mine*")
    write_skill(here.root / "skills/ours")
    write_skill(here.root / "skills/mine")
    assert "left out 1 private skill" in said(here("add", here.root / "skills", option))
    write_skill(here.root / "skills/mine-too")
    here("update")
    assert ".agents/skills/ours/SKILL.md" in committable(here)
    assert "mine" not in committable(here)


def test_an_entry_in_the_toml_does_not_bring_a_private_skill_into_the_lock(here):
    write(here.root / ".gitignore", "secret/")
    write_skill(here.root / "secret/mine")
    write(here.toml, '[skills]\nmine = { source = "./secret/mine" }\n')
    assert "--global" in here.refuses("sync")


@pytest.mark.parametrize("copy", ["true", "false"])
def test_where_the_toml_and_lock_are_ignored_a_private_skill_is_added_and_stays_ignored(here, copy):
    write(here.root / ".gitignore", "/secret\n/skillyard.*")
    write_skill(here.root / "secret/mine", SECRET)
    write(here.toml, f"copy = {copy}\n")
    assert "git keeps ignoring" in said(here("add", here.root / "secret", "--all"))
    here("sync")
    write(here.root / "secret/mine/more.md", SECRET)
    here("update")
    assert here.read("mine", "more.md") == SECRET
    assert "mine" not in committable(here)


@pytest.mark.parametrize("source", ["skills", "../source/skills"])
def test_the_installed_copy_of_a_private_skill_is_private(here, world, source):
    folder = (here.root / source).resolve()
    write_skill(folder / "ours")
    write_skill(folder / "mine", SECRET)
    git(folder.parent, "init", "-q")
    here("add", folder, "--all")
    for top in folder, here.root:
        write(top / ".gitignore", "mine")
    assert {item.name: item.standing for item in Workspace(here.root).items()} == {
        "mine": "private",
        "ours": "installed",
    }
    assert [item.name for item in Workspace(here.root, personal=False).items()] == ["ours"]
    here("doctor", "--html", page := world.top / "page.html")
    assert SECRET not in page.read_text(encoding="utf-8")
    here("pack", ".agents/skills", "--as", "zip", "--out", packed := world.top / "out.zip")
    assert not any("mine" in name for name in zipfile.ZipFile(packed).namelist())
    here("sync", "--frozen")
    lock = (here.root / "skillyard.lock").read_text()
    write(folder / "mine/plans.md", SECRET)
    assert "--global" in said(here("update", status=1))
    assert (here.root / "skillyard.lock").read_text() == lock
    shutil.rmtree(here.skill("mine"))
    here("sync")
    here("remove", "mine")


@pytest.mark.parametrize(
    ("folder", "pattern"),
    [
        ("dist/built", "dist/"),
        ("dist/built", "dist/*"),
        ("api/build/claude/.claude/skills/built", "build/"),
        ("node_modules/@acme/kit/skills/built", "node_modules"),
        ("vendor/kit/.agents/skills/built", "/vendor/kit"),
        (".venv/lib/site-packages/kit/built", ".venv"),
    ],
)
def test_a_skill_from_a_build_or_a_package_can_be_committed(here, folder, pattern):
    write(here.root / ".gitignore", pattern)
    write_skill(here.root / folder)
    here("add", here.root / folder)
    assert ".agents/skills/built/SKILL.md" in committable(here)


def test_the_rules_of_a_builds_output_are_followed(here):
    write(here.root / ".gitignore", "/dist")
    write_skill(here.root / "dist/kit/skills/built")
    write(here.root / "dist/kit/rules/style.md", "Be brief.\n")
    here("add", here.root / "dist/kit", "--follow", "--with", "rules")
    assert "Be brief." in (here.root / "AGENTS.md").read_text()


def test_what_pack_wrote_is_a_builds_output_and_any_other_ignored_folder_is_private(here, world):
    write(here.root / ".gitignore", "/kit\n/secret")
    write_skill(here.root / "skills/built")
    write_skill(here.root / "secret/mine")
    here("pack", "secret", "--as", "zip", "--out", world.top / "out.zip", status=2)
    here("pack", "skills", "--as", "plugin", "--out", "kit")
    here("add", here.root / "kit")
    assert ".agents/skills/built/SKILL.md" in committable(here)


def test_a_change_says_when_it_makes_an_item_private(here):
    write(here.root / ".gitignore", "*.local.md")
    assert "it is private" in said(here("rule", "create", "me.local", "--text", "Mine."))
    created = here("rule", "create", "team", "--text", "Ours.", "--format=json")
    assert "it is private" not in said(created)
    moved = here("rule", "move", "team", "--as", "team.local", "--token", created.json["token"])
    assert "it is private" in said(moved)


def test_the_advice_for_a_tracked_link_to_a_private_skill_works(here):
    write_skill(here.skill("mine"))
    here("sync")
    git(here.root, "add", ".claude")
    write(here.root / ".gitignore", ".agents/skills/mine")
    assert "git rm -r --cached" in said(here("sync", status=1))
    git(here.root, "rm", "-r", "--cached", ".claude/skills/mine")
    here("sync")
    assert "mine" not in committable(here)


def test_reports_and_packs_hold_nothing_private(ignoring, world):
    here, ignore = ignoring
    ignore("skills/mine/", "skills/ours/notes.md")
    write_skill(here.skill("mine"), SECRET)
    write_skill(here.skill("ours"))
    write(here.skill("ours") / "notes.md", SECRET)
    here("sync")
    assert SECRET in here("doctor", "--verbose", "--html", world.top / "report.html").out
    assert "mine" not in here("doctor", "--check", "--format=json").out
    assert SECRET not in (world.top / "report.html").read_text()
    here("pack", ".agents/skills", "--as", "zip", "--out", world.top / "all.zip")
    with zipfile.ZipFile(world.top / "all.zip") as archive:
        assert [name for name in archive.namelist() if name[-1] != "/"] == ["ours/SKILL.md"]
    refused = here("pack", ".agents/skills/mine", "--as", "zip", "--out", world.top / "mine.zip", status=2)
    assert "git ignores" in refused.err


def test_nothing_is_shared_where_git_cannot_answer(here, world):
    write_skill(here.skill("ours"))
    write_rule(here.root, "team")
    write(here.root / ".git/index", "damaged")
    for command in (
        ["sync"],
        ["doctor", "--check"],
        ["pack", ".", "--as", "zip", "--out", world.top / "a.zip"],
    ):
        assert "Git cannot tell" in here.refuses(*command, status=2)
    assert "ours" in here("list").out


def add_dependencies(folder):
    """Too large to read, and on most disks they take no room."""
    for name in "node_modules/a/browser", "scripts/.venv/python", "model.bin":
        with write(folder / name, "").open("r+b") as file:
            file.truncate(270 << 20)


def has_dependencies(folder):
    return all(
        (folder / name).stat().st_size == 270 << 20 for name in ("node_modules/a/browser", "model.bin")
    )


@pytest.fixture(params=["", ".agents/skills/\n.claude/\n"], ids=["committed", "all ignored"])
def installed(request, here, world):
    repo = GitHub(world.top / "github").repo("acme/skills", files_of("alpha"))
    write(here.root / ".gitignore", f"node_modules\n.venv\n*.bin\n{request.param}")
    write(here.toml, "copy = true\n")
    here("add", "acme/skills", "--all")
    here.commit()
    repo.commit({"skills/alpha/SKILL.md": text("alpha", "New.\n"), "skills/alpha/scripts/run.txt": "Run.\n"})
    return here


@pytest.mark.parametrize("is_early", [True, False])
def test_dependencies_are_no_edit_and_survive_an_update_and_its_undo(installed, is_early):
    here, folder = installed, installed.skill("alpha")
    if is_early:
        add_dependencies(folder)
    here("sync", "--frozen")
    assert "model.bin" not in here("diff").out
    here("update")
    assert "New." in here.read("alpha")
    assert not (here.slot("alpha") / "model.bin").exists()
    if not is_early:
        add_dependencies(folder)
    here("skill", "read", "alpha")
    here("undo")
    assert "New." not in here.read("alpha")
    assert has_dependencies(folder)
    outcome = here("remove", "alpha")
    assert "left model.bin" in outcome.out + outcome.err
    assert has_dependencies(folder)


def test_a_file_that_the_user_added_is_an_edit(installed):
    add_dependencies(installed.skill("alpha"))
    write(installed.skill("alpha") / "notes.md", "Mine.")
    assert "edited: notes.md" in installed("sync", "--frozen", status=1).err
    installed("update")
    assert installed.read("alpha", "notes.md") == "Mine."


def test_an_update_overwrites_no_ignored_file(here, world):
    repo = GitHub(world.top / "github").repo("acme/skills", files_of("alpha"))
    write(here.root / ".gitignore", "config.json")
    here("add", "acme/skills", "--all")
    write(here.skill("alpha") / "config.json", SECRET)
    repo.commit({"skills/alpha/config.json": "{}"})
    assert "config.json, which git ignores, would be lost" in here.refuses("update")


@needs_fork
def test_dependencies_survive_a_kill_at_any_rename(here, world):
    write_skill(world.top / "source/alpha", body="Old.")
    write(here.root / ".gitignore", "node_modules\n.venv\n*.bin\n")
    here("add", world.top / "source", "--all")
    add_dependencies(here.skill("alpha"))
    write_skill(world.top / "source/alpha", body="New.")
    for step in itertools.count():
        outcome = interrupt(lambda: here("update").status, step, only={"rename"})
        here("sync", "--frozen")
        assert has_dependencies(here.skill("alpha"))
        if not outcome.reached:
            break
    assert step > 2
    assert "New." in here.read("alpha")


@pytest.mark.parametrize("is_clone", [False, True])
def test_dependencies_of_a_hand_written_skill_are_not_read(here, is_clone):
    folder = write_skill(here.skill("ours")).parent
    if is_clone:
        git(folder, "init", "-q")
    write(folder / ".gitignore", "node_modules\n.venv\n*.bin\nlogs/\n")
    before = token_of(here.root, "ours"), here("list", "--format=json").json
    add_dependencies(folder)
    write(folder / "logs/today.txt", "A line.\n" * 1000)
    assert (token_of(here.root, "ours"), here("list", "--format=json").json) == before
