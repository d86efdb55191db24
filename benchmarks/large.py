"""usage: python benchmarks/large.py CORPUS SCRATCH [edit] [search] [memory] [ignored] [--peer SKILLYARD]

Measures large projects: a prompt after an edit, a warm `search`, memory, and a large ignored tree. CORPUS is
a folder that holds real skills. The projects are made in SCRATCH and kept for the next run.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from check import add_skill, make_project
from hook import HOOK, PROMPT, events, once
from measuring import SKILLYARD, machine, measure

IGNORED_FOLDERS, FILES_IN_EACH = 10_000, 20
COMMANDS = ["doctor", "list", "lint", "status", "sync", "search kafka", "context", "eval --list"]


class Project:
    def __init__(self, options: argparse.Namespace, name: str, size: int):
        self.root, self.home = options.scratch / name / "project", options.scratch / name / "home"
        if not self.root.exists():
            make_project(options.corpus, self.root, size)
            subprocess.run(["git", "init", "-q"], cwd=self.root, check=True)
            (self.root / ".gitignore").write_text("build/\n", encoding="utf-8")
            self.run("connect --agent claude-code")
        self.skill = min(self.root.glob(".agents/skills/*/SKILL.md"))

    def run(self, words: str, program: str = SKILLYARD) -> float:
        return measure([program, *words.split()], self.root, self.home, runs=1).cpu * 1000

    def prompt(self) -> float:
        return once(HOOK, self.root, self.home, events(self.root)["a prompt"])[0]

    def prompt_after_edit(self, field: str) -> float:
        text, word = self.skill.read_text(encoding="utf-8"), f"word{time.time_ns()} "
        edited = text + word if field == "body" else text.replace("description: ", f"description: {word}", 1)
        self.skill.write_text(edited, encoding="utf-8")
        return self.prompt()

    def prompt_after(self, change: str) -> float:
        """Adds a skill, renames it and deletes it, so that the project stays as it was."""
        before = set(os.listdir(skills := self.root / ".agents/skills"))
        add_skill(self.root, self.skill.parent, time.time_ns())
        [name] = set(os.listdir(skills)) - before
        costs = {"adding": self.prompt()}
        (self.root / ".claude/skills" / name).unlink()
        folder = (skills / name).rename(skills / f"{name}-2")
        costs["renaming"] = self.prompt()
        shutil.rmtree(folder)
        costs["deleting"] = self.prompt()
        return costs[change]


def compare(label: str, jobs: Sequence[Callable[[], float]], runs: int) -> None:
    """By turns, so that a busy machine slows both alike. The first turn only warms up."""
    turns = [[job() for job in jobs] for _ in range(runs + 1)][1:]
    first, second = map(statistics.median, zip(*turns, strict=True))
    print(f"{label:56}{first:6.0f} and {second:6.0f} ms CPU, ratio {second / first:.2f}", flush=True)


def edit(options: argparse.Namespace) -> None:
    projects = [Project(options, str(size), size) for size in (100, 3000)]
    for field in "body", "description":
        jobs = [partial(project.prompt_after_edit, field) for project in projects]
        compare(f"a prompt after a {field} edit, 100 and 3,000 skills", jobs, 5)
    for change in "adding", "renaming", "deleting":
        jobs = [partial(project.prompt_after, change) for project in projects]
        compare(f"a prompt after {change} a skill, 100 and 3,000 skills", jobs, 5)


def search(options: argparse.Namespace) -> None:
    project = Project(options, "2000", 2000)
    jobs = [partial(project.run, f"search {PROMPT}", program) for program in (options.peer, SKILLYARD)]
    compare("a warm search of 2,000 skills, the peer and this", jobs, 5)


def memory(options: argparse.Namespace) -> None:
    project = Project(options, "10000", 10_000)
    payload = f'{{"hook_event_name": "UserPromptSubmit", "cwd": "{project.root}", "prompt": "{PROMPT}"}}'
    hook = ["sh", "-c", 'echo "$0" | "$@"', payload, *HOOK]
    commands = {"search": [SKILLYARD, "search", PROMPT], "context": [SKILLYARD, "context"], "the hook": hook}
    for name, command in commands.items():
        shutil.rmtree(project.home / ".cache/skillyard/briefings", ignore_errors=True)
        for state in "cold", "warm":
            cost = measure(command, project.root, project.home, runs=1, statuses=[0])
            print(f"{f'10,000 skills, {name}, {state}':36}{cost}", flush=True)


def ignored(options: argparse.Namespace) -> None:
    projects = Project(options, "plain", 20), Project(options, "built", 20)
    if not (build := projects[1].root / "build").exists():
        for number in range(IGNORED_FOLDERS):
            (folder := build / f"{number // 100}/{number}").mkdir(parents=True)
            for name in range(FILES_IN_EACH):
                (folder / f"{name}.o").touch()
    label = "without and with the ignored files"
    for words in COMMANDS:
        compare(f"{words}, {label}", [partial(project.run, words) for project in projects], 7)
    compare(f"the hook, {label}", [project.prompt for project in projects], 21)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (edit, search, memory, ignored)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("scratch", type=lambda text: Path(text).resolve())
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--peer", default=SKILLYARD, help="another version's program")
    given = parser.parse_args()
    print(machine())
    for name in given.parts:
        parts[name](given)
