"""Decides whether a call may go ahead: by what a skill's `allowed-tools` grants, or by asking."""

import inspect
import re
import shlex
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from skillyard.changes.content import Folder
from skillyard.runtime.skills import Skill, expanded
from skillyard.runtime.tools import Denied, Request
from skillyard.skill import yamltree
from skillyard.util.globs import fits_stars

_ENTRY = re.compile(r"([\w*:.-]++)(?:\(([^()]*+)\))?(?:[\s,]++|\Z)")
# Nothing here can chain, substitute or redirect: the shell runs one program with these words.
_PLAIN_COMMAND = re.compile(r"""(?:[\w \t@%+=:,./*?~^-]|'[^'\0]*+'|"[^"$`\\\0]*+")*+""")
_BETWEEN_WORDS = "\0"


@dataclass(frozen=True, slots=True)
class Grant:
    tool: str
    pattern: str | None
    skill: Skill | None = None
    """The one that gives it, whose folder the pattern may name."""

    def __str__(self) -> str:
        return self.tool if self.pattern is None else f"{self.tool}({self.pattern})"

    def covers(self, tool: str, subject: str) -> bool:
        """`subject` is a command line for `Bash`, and otherwise a path within the working folder."""
        if tool != self.tool:
            return False
        if self.pattern in (None, "*"):
            return True
        if tool != "Bash":
            return fits_stars(subject, (self.pattern or "").removeprefix("./"))
        words = plain_words(subject)
        return bool(words) and self._covers_words(words)

    def _covers_words(self, words: list[str]) -> bool:
        try:
            wanted = shlex.split(re.sub(r":\*\Z", " *", (self.pattern or "").strip()))
        except ValueError:
            return False
        wanted = [expanded(word, self.skill) if self.skill else word for word in wanted]
        patterns = [wanted, wanted[:-1]] if wanted[-1:] == ["*"] else [wanted]
        return any(
            fits_stars(_BETWEEN_WORDS.join(words), _BETWEEN_WORDS.join(pattern)) for pattern in patterns
        )


def plain_words(command: str) -> list[str]:
    """Empty unless this is one command with nothing substituted or redirected."""
    command = command.strip(" \t\n")
    return shlex.split(command) if _PLAIN_COMMAND.fullmatch(command) else []


def arguments_of(command: str) -> list[str]:
    """Exact for a plain command, and otherwise a generous guess."""
    if words := plain_words(command):
        return words[1:]
    return re.findall(r"""[^\s'";&|<>()`]+""", command)[1:]


def grants_of(skill: Skill) -> list[Grant]:
    """Raises ValueError if in doubt, as `Bash (ls)` must not pass for `Bash`.

    A tool that the skill also names in `disallowed-tools` is not granted in any form.
    """
    if not (allowed := _entries(skill, "allowed-tools")):
        return []
    barred = {entry.tool for entry in _entries(skill, "disallowed-tools")}
    return [entry for entry in allowed if entry.tool not in barred]


def _entries(skill: Skill, key: str) -> list[Grant]:
    if (field := skill._document.fields.get(key)) is None:
        return []
    entries = []
    for node in field.node.items if isinstance(field.node, yamltree.Sequence) else [field.node]:
        if not isinstance(node, yamltree.Scalar) or _ENTRY.sub("", text := node.text.strip()):
            raise ValueError(f"its `{key}` is not a list of entries such as `Read Bash(git status:*)`")
        entries += [Grant(found[1], found[2], skill) for found in _ENTRY.finditer(text)]
    return entries


class Permissions:
    def __init__(self, approve: Callable[[Request], bool] | None):
        self._approve = approve
        self._grants: dict[Path, list[Grant]] = {}
        self._audited: dict[Path, tuple[Folder, str | None]] = {}

    def clear(self) -> None:
        self._grants.clear()

    def grant(self, skill: Skill) -> tuple[tuple[str, ...], str | None]:
        """Returns what the skill now grants, and the reason if that is less than it asks for."""
        self._grants.pop(skill.folder, None)
        try:
            grants = grants_of(skill)
        except ValueError as error:
            return (), str(error)
        if grants and (objection := self._objection(skill.folder)):
            return (), objection
        self._grants[skill.folder] = grants
        return tuple(map(str, grants)), None

    def granting(self, tool: str, subjects: Sequence[str]) -> Iterator[Path]:
        """The folders of the skills that grant one of these, and still pass the audit as they are now."""
        for folder, grants in self._grants.items():
            is_covered = any(grant.covers(tool, subject) for grant in grants for subject in subjects)
            if is_covered and not self._objection(folder):
                yield folder

    def allows(self, tool: str, subject: str) -> bool:
        return any(self.granting(tool, [subject]))

    def could_allow(self, tool: str, approvable: Container[str], startable: Iterable[Skill]) -> bool:
        """Whether a call of it has a chance in this turn: by a grant, or by approval if `approvable`."""
        grants = [grant for held in self._grants.values() for grant in held]
        for skill in startable:
            with suppress(ValueError):
                grants += grants_of(skill)
        is_grantable = any(grant.tool == tool for grant in grants)
        return is_grantable or (self._approve is not None and tool in approvable)

    def ask(self, request: Request) -> None:
        """Raises Denied unless the answer is True. A coroutine and the text "no" are merely truthy."""
        answer: object = self._approve(request) if self._approve else False
        if inspect.iscoroutine(answer):
            answer.close()
            raise Denied(f"This {request.tool} call was not allowed: an async `approve` needs `acall`.")
        if answer is not True:
            raise Denied(f"The user did not allow this {request.tool} call. Do not try it another way.")

    def _objection(self, folder: Path) -> str | None:
        # Importing the audit adds a quarter to the runtime's start, and most skills ask for no tools.
        from skillyard.checks.audit.engine import audit
        from skillyard.checks.audit.targets import read_target

        content, unread = read_target(folder)
        if unread:
            return f"the audit cannot read {min(unread) or 'its folder'}"
        if folder not in self._audited or self._audited[folder][0] != content:
            worst = next((found for found in audit(content, folder).findings if found.severity.fails), None)
            objection = f"the audit rates it {worst.severity.value} ({worst.rule})" if worst else None
            self._audited[folder] = content, objection
        return self._audited[folder][1]
