"""`allowed-tools`: what a skill's entries let through without asking."""

import re
import shlex
from dataclasses import dataclass

from skillyard.runtime.skills import Skill, expanded
from skillyard.skill.yamltree import Scalar, Sequence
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
    for node in field.node.items if isinstance(field.node, Sequence) else [field.node]:
        if not isinstance(node, Scalar) or _ENTRY.sub("", text := node.text.strip()):
            raise ValueError(f"its `{key}` is not a list of entries such as `Read Bash(git status:*)`")
        entries += [Grant(found[1], found[2], skill) for found in _ENTRY.finditer(text)]
    return entries
