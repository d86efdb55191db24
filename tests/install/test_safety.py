"""Kills, full disks, writers side by side and random histories, all through the real commands."""

import itertools
import multiprocessing
import os
import random
import shutil

import platformdirs
import pytest

from support.cli import run
from support.installing import Checkout, files_of, text, tree
from support.killing import full_disk, interrupt, kill, needs_fork
from support.world import write, write_skill

COMMANDS = {
    "add": ("add", "acme/skills", "--skill", "gamma", "--agent", "claude-code"),
    "update": ("update", "alpha"),
    "remove": ("remove", "alpha", "--force"),
    "sync": ("sync",),
    "import": ("import",),
    "undo": ("undo",),
    "patch": ("patch", "alpha"),
}


def skills_in(root):
    """What agents could read: each folder that has a SKILL.md, wherever they search."""
    folders = (
        file.parent for top in (".agents", ".claude") for file in (root / top).glob("skills/*/SKILL.md")
    )
    return [(folder.name, tree(folder.resolve())) for folder in folders]


def no_new_files(operation):
    """A full disk. Plain writes go on, since some are to pipes and the terminal."""
    if operation != "write":
        full_disk(operation)


@needs_fork
@pytest.mark.parametrize(("name", "by"), [*((name, kill) for name in COMMANDS), ("update", no_new_files)])
def test_an_interruption_at_any_step_loses_nothing(here, repo, world, name, by):
    repo.commit({f"skills/{skill}/notes.md": "Notes." for skill in ("alpha", "gamma")})
    here("add", "acme/skills", "--skill", "alpha", "--skill", "beta")
    here.edit("alpha", "Step 1.", "Mine.")
    repo.commit({"skills/alpha/notes.md": "Newer notes."})
    here("update" if name == "undo" else "outdated", status=int(name != "undo"))
    shutil.rmtree(here.skill("beta"))
    write_skill(here.slot("own"))
    interrupt_at_each_step(here, world, COMMANDS[name], by)


@needs_fork
@pytest.mark.parametrize("name", ["add", "update"])
def test_an_interrupted_follow_loses_nothing(here, github, world, name):
    hub = github.repo("acme/hub", {"skills/old/SKILL.md": text("old"), "rules/style.md": "Be brief.\n"})
    write(here.toml, 'agents = ["codex"]\n')
    command = "add", "acme/hub", "--follow", "--with", "rules"
    if name == "update":
        here(*command)
        here.edit("old", "Step 5.", "Mine.")
        here("patch", "old")
        hub.commit({"skills/old/SKILL.md": None, "skills/new/SKILL.md": text("new"), "rules/style.md": None})
        command = ("update",)
    here(*command, "--dry-run")  # fills the cache
    interrupt_at_each_step(here, world, command, kill, every=3)


def interrupt_at_each_step(here, world, command, by, every=1):
    live = [here.root, platformdirs.user_state_path("skillyard", appauthor=False)]
    live[1].mkdir(parents=True, exist_ok=True)
    saved = [
        shutil.copytree(path, world.top / f"saved{n}", True, shutil.ignore_patterns("hooks"))
        for n, path in enumerate(live)
    ]

    before, whole = tree(here.root), skills_in(here.root)
    here(*command)
    after, whole = tree(here.root), whole + skills_in(here.root)
    assert after != before
    # A full disk at every single write is tested on the mechanism itself.
    for step in itertools.count(step=every if by is kill else 4):
        for copy, path in zip(saved, live, strict=True):
            shutil.rmtree(path)
            shutil.copytree(copy, path, symlinks=True)
        outcome = interrupt(lambda: run(here.root, *command), step, by, onwards=by is no_new_files)
        assert outcome.error is None
        assert all(skill in whole for skill in skills_in(here.root))
        here("history")
        assert tree(here.root) in (before, after)
        if not outcome.reached:
            break
    assert step > 10
    assert tree(here.root) == after


def add_each(root, names, start):
    start.wait()
    os._exit(
        max(
            run(root, "add", "acme/skills", "--skill", name, "--agent", "claude-code").status
            for name in names
        )
    )


@needs_fork
def test_writers_side_by_side_lose_no_entry(here, repo):
    shares = [[f"s{writer}-{number}" for number in range(3)] for writer in range(4)]
    repo.commit(files_of(*itertools.chain(*shares)))
    processes = multiprocessing.get_context("fork")
    start = processes.Barrier(len(shares))
    writers = [
        processes.Process(target=add_each, args=(here.root, [*names, "alpha"], start)) for names in shares
    ]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert [writer.exitcode for writer in writers] == [0] * len(shares)
    assert set(here.locked) == {"alpha", *itertools.chain(*shares)}
    here("sync", "--check")


class Model:
    """Each skill is a list of lines, far enough apart to merge one by one."""

    def __init__(self, here: Checkout, repo, rng):
        self.here, self.repo, self.rng = here, repo, rng
        self.upstream = {name: ["first"] * 3 for name in ("alpha", "beta")}
        self.base, self.working, self.past = {}, {}, []
        self.repo.commit(
            {f"skills/{name}/SKILL.md": self.text(name, lines) for name, lines in self.upstream.items()}
        )

    def text(self, name, lines):
        return text(
            name, "".join(f"{number}: {line}\n\nbetween {number}\n" for number, line in enumerate(lines))
        )

    def changed(self, lines):
        line = self.rng.randrange(len(lines))
        return [*lines[:line], f"text {self.rng.random()}", *lines[line + 1 :]]

    def record(self, name, base, working):
        self.past.append((name, self.base.get(name), self.working.get(name), working))
        self.base[name], self.working[name] = base, working

    def publish(self, name):
        self.upstream[name] = self.changed(self.upstream[name])
        self.repo.commit({f"skills/{name}/SKILL.md": self.text(name, self.upstream[name])})

    def add(self, name):
        if not self.base.get(name):
            self.here("add", "acme/skills", "--skill", name, "--agent", "claude-code")
            self.record(name, self.upstream[name], self.upstream[name])

    def edit(self, name):
        if self.base.get(name):
            self.working[name] = self.changed(self.working[name])
            write(self.here.skill(name) / "SKILL.md", self.text(name, self.working[name]))

    def update(self, name):
        if not self.base.get(name) or self.base[name] == self.upstream[name]:
            return
        sides = list(zip(self.base[name], self.working[name], self.upstream[name], strict=True))
        if any(len(set(versions)) == 3 for versions in sides):
            self.here.refuses("update", name, "--yes")
            self.here("update", name, "--keep-mine")
            self.record(name, self.upstream[name], self.working[name])
        else:
            self.here("update", name)
            self.record(
                name, self.upstream[name], [theirs if mine == base else mine for base, mine, theirs in sides]
            )

    def remove(self, name):
        if self.base.get(name):
            is_edited = self.working[name] != self.base[name]
            if is_edited:
                self.here.refuses("remove", name, "--yes")
            self.here("remove", name, *["--force"] * is_edited)
            self.record(name, None, None)

    def undo(self, _):
        if not self.past:
            return
        name, base, before, after = self.past[-1]
        if before != after and self.working[name] != after:
            self.here.refuses("undo")
            return
        self.here("undo")
        self.past.pop()
        self.base[name], self.working[name] = base, self.working[name] if before == after else before

    def check(self):
        names = sorted(name for name, lines in self.base.items() if lines)
        found = {
            skill["name"]: skill["state"] for skill in self.here("status", "--format", "json").json["skills"]
        }
        assert found == {
            name: "installed" if self.working[name] == self.base[name] else "edited" for name in names
        }
        for name in names:
            assert (self.here.slot(name) / "SKILL.md").read_text() == self.text(name, self.working[name])


@pytest.mark.parametrize("seed", range(2))
def test_any_mix_of_commands_and_edits_follows_the_model(here, repo, seed):
    rng = random.Random(seed)
    model = Model(here, repo, rng)
    actions = [model.add, model.edit, model.publish, model.update, model.remove, model.undo]
    for action in rng.choices(actions, weights=[3, 3, 3, 4, 1, 2], k=50):
        action(rng.choice(list(model.upstream)))
        model.check()
