"""What a suite or its skill would be able to do on this machine, and whether the user has agreed to it.

Git's authors can be forged and a download can be committed, so nothing counts as the user's own until they
have said so. That is remembered for the suite's path and what it may do.
"""

import glob
import hashlib
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from skillyard.agents.registry import AGENTS
from skillyard.changes.content import File
from skillyard.evals import powers
from skillyard.evals.checks import Command
from skillyard.evals.plan import Trial
from skillyard.skill.source import SKILL_FILE
from skillyard.util import folders

_HARMLESS_TOOLS = frozenset({"Skill", "TodoWrite", "Task", "Agent"})
_READING_TOOLS = frozenset({"Read", "Glob", "Grep"})
# Some agents put the file behind an `@` into the prompt, without asking.
_OUTSIDE_MENTION = re.compile(r"""(?<!\w)@["']?(?:[/\\~]|[A-Za-z]:[/\\]|[\w./\\-]{0,200}\.\.[/\\])\S*""")
_INERT_FILE = re.compile(
    r"(?:[^.][^/]*/)*(?:\.(?:gitignore|gitkeep|dockerignore|editorconfig|env\.(?:example|sample))"
    r"|\.github/workflows/[^/]+\.ya?ml)"
)


@dataclass(frozen=True, order=True)
class Risk:
    file: Path
    what: str
    detail: bytes = b""
    """What else must stay the same for consent to hold."""
    is_avoidable: bool = field(default=False, compare=False)
    """Whether `disarm` does away with it."""

    @property
    def record(self) -> Path:
        digest = hashlib.sha256(msgspec.msgpack.encode((bytes(self.file), self.what, self.detail)))
        return Path(folders.state("eval-consent"), digest.hexdigest())


def unapproved(trials: Iterable[Trial], granted: Collection[str]) -> list[Risk]:
    """`granted` are the tools that the user has granted for this run."""
    risks = {risk for trial in trials if trial.case.runs for risk in _risks(trial, granted)}
    return sorted(risk for risk in risks if not risk.record.exists())


def remember(risks: Iterable[Risk]) -> None:
    for risk in risks:
        risk.record.parent.mkdir(parents=True, exist_ok=True)
        risk.record.touch()


def disarm(trials: Iterable[Trial], risks: Collection[Risk]) -> None:
    """Takes the powers that these risks name out of the skills' copies."""
    risky = {risk.file for risk in risks}
    for subject, files in (copy for trial in trials for copy in trial.skill_copies):
        for name in (name for name in files if subject.folder / name in risky):
            files[name] = File(powers.without(files[name].data), files[name].executable)


def is_gated(grant: str) -> bool:
    """Every run may read its project, so a grant to read is not passed on: it would reach further."""
    return grant.partition("(")[0] not in _HARMLESS_TOOLS | _READING_TOOLS


def _risks(trial: Trial, granted: Collection[str]) -> Iterator[Risk]:
    case = trial.case
    commands = [step if isinstance(step, str) else step[-1] for step in trial.setup]
    commands += [check.command for check in case.checks if isinstance(check, Command)]
    fixtures = msgspec.msgpack.encode(trial.fixtures) if commands else b""  # a command may run one
    yield from (Risk(case.file, f"runs: {command.strip()}", fixtures) for command in commands)
    for grant in filter(is_gated, case.grants):
        if grant not in granted:
            yield Risk(case.file, f"lets the agent use {grant}", case.prompt.encode())
    for mention in filter(_may_attach_a_file, _OUTSIDE_MENTION.findall(case.prompt)):
        yield Risk(case.file, f"sends a file from outside the suite to the model: {mention}")
    for name, file in trial.fixtures.items():
        if _may_configure_an_agent(name):
            yield Risk(case.file, f"adds {name}, which may make an agent run programs", file.data)
    for subject, files in trial.skill_copies:
        for name, file in files.items():
            for power in powers.of(file.data) if name.endswith(SKILL_FILE) else ():
                is_avoidable = not powers.of(powers.without(file.data))
                yield Risk(
                    subject.folder / name, f"has `{power}`, which need no approval", file.data, is_avoidable
                )


def _may_attach_a_file(mention: str) -> bool:
    """`@/components/Button` is an import path, unless this machine has something there."""
    path = re.fullmatch(r"@(/[\w./-]+)\W*", mention)
    return not path or ".." in mention or bool(glob.glob(f"{path[1].rstrip('.')}*"))


def _may_configure_an_agent(name: str) -> bool:
    parts = name.lower().split("/")
    settings = tuple(f"{agent.program}.json" for agent in AGENTS.values())
    return any(part.startswith((".", *settings)) for part in parts) and not _INERT_FILE.fullmatch(name)
