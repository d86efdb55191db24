"""Two branches that both change the skills, merged by real git."""

import subprocess

import pytest

from skillyard.inventory import config
from support.installing import git, text
from support.world import write

ACCEPTED = '\n[[audit.accepted]]\nskill = "{0}"\nrule = "r"\ndigest = "d"\nreason = "{0} is fine"\n'


def add(checkout, name):
    checkout("add", "acme/skills", "--skill", name, "--agent", "claude-code")


def fork(here):
    write(here.root / "README.md", "A project.")
    here.commit()
    return here.clone()


def pull(here, clone, *settings):
    here.commit()
    clone.commit()
    git(here.root, *settings, "pull", "-q", "--no-rebase", "--no-edit", str(clone.root))


def clash(here, clone, *settings):
    with pytest.raises(subprocess.CalledProcessError):
        pull(here, clone, *settings)


def wanted(here):
    return sorted(config.load(here.toml).skills)


def test_skills_that_are_not_neighbours_merge_by_themselves(here, repo):
    add(here, "beta")
    clone = fork(here)
    add(here, "alpha")
    add(clone, "gamma")
    pull(here, clone)
    assert list(here.locked) == ["alpha", "beta", "gamma"]
    here("sync", "--check")


@pytest.mark.parametrize(("shared", "style"), [([], "merge"), (["alpha"], "diff3")])
def test_one_step_keeps_both_neighbours(here, repo, shared, style):
    for name in shared:
        add(here, name)
    clone = fork(here)
    for checkout, name in (here, "beta"), (clone, "gamma"):
        add(checkout, name)
        noted = checkout.toml.read_text().replace(f"{name} =", f"# for {name}\n{name} =")
        write(checkout.toml, noted + ACCEPTED.format(name))
    entries = here.locked | clone.locked
    clash(here, clone, "-c", f"merge.conflictStyle={style}")
    conflicted = here.lock.read_bytes()

    assert "sync --resolve" in here.refuses("sync", status=2)
    assert "-=======" in here.refuses("sync", "--resolve", "--dry-run", status=0)
    here("sync", "--resolve")
    assert here.locked == entries
    assert wanted(here) == [*shared, "beta", "gamma"]
    assert sorted(one.skill for one in config.load(here.toml).audit.accepted) == ["beta", "gamma"]
    assert [here.toml.read_text().count(f"# for {name}") for name in ("beta", "gamma")] == [1, 1]
    here("sync", "--check")
    here("undo")
    assert here.lock.read_bytes() == conflicted

    here.commit()  # with the markers, so git no longer knows the sides
    here("sync", "--resolve")
    assert here.locked == entries


@pytest.mark.parametrize("command", ["remove", "update"])
def test_a_change_beside_an_addition_holds(here, repo, command):
    add(here, "alpha")
    clone = fork(here)
    add(here, "beta")
    repo.commit({"skills/alpha/SKILL.md": text("alpha", "New.\n")})
    clone(command, "alpha")
    expected = {"beta": here.locked["beta"], **clone.locked}
    clash(here, clone)
    here("sync", "--resolve")
    assert (here.locked, wanted(here)) == (expected, sorted(expected))
    here("sync", "--check")


def test_two_versions_of_one_skill_are_left_to_the_user(here, repo):
    add(here, "alpha")
    clone = fork(here)
    for checkout in here, clone:
        repo.commit({"skills/alpha/SKILL.md": text("alpha", checkout.root.name)})
        checkout("update")
    clash(here, clone)
    assert "Both branches changed alpha" in here.refuses("sync", "--resolve")


def test_a_stray_marker_is_not_guessed_at(installed):
    write(installed.lock, installed.lock.read_text() + "=======\n")
    assert "stray conflict markers" in installed.refuses("sync", "--resolve", status=2)
