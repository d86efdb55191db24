"""What the model reads. An item's own words stand on one line or inside a fence that they cannot close.

There are no angle brackets in the framing, since Gemini CLI escapes them.
"""

import re
from collections.abc import Sequence

from skillyard.workspace.briefing.records import Note, Skill

OPENING = "From Skillyard, which the user set up to bring this project's skills, rules and memories to you:"

_LONGEST_NAME = 200
_LONGEST_DESCRIPTION = 1024
_MOST_CANDIDATES = 8
_UNSAFE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]"
_AGENTS_TAGS = r"(?i)<(?=\s*+/?\s*+(?:system[-_]reminder|hook_context))"


def binding(marker: str, skill: Skill, tool: str | None, remote: bool) -> tuple[str, str]:
    """The whole text and the pointer, as for the other items."""
    order = (
        f"The user wrote ::{_line(marker)}, so the skill {_line(skill.name, _LONGEST_NAME)} is the binding "
        "procedure for this turn. "
    )
    if tool and skill.listed_as:
        order += f"Call {tool} with the name {_line(skill.listed_as, _LONGEST_NAME)} now, and follow it. "
    place = f"Its file is {_line(skill.file)}, and the paths in it start at that folder."
    if remote:
        place = "The tool `read_file` gets the files that it names."
    whole = "" if skill.body is None else f"{order}{place} Follow this text:\n{_fenced(skill.body)}"
    first = _reading(skill.file, remote) if remote else "read all of that file"
    return whole, f"{order}{place} It is too long to show here: {first} first, then follow it."


def ambiguous(marker: str, skills: Sequence[Skill]) -> str:
    lines = [f"- {_line(s.name, _LONGEST_NAME)} ({_line(s.file)})" for s in skills[:_MOST_CANDIDATES]]
    if len(skills) > _MOST_CANDIDATES:
        lines.append(f"- and {len(skills) - _MOST_CANDIDATES} more")
    opening = (
        f"The user wrote ::{_line(marker)}, which matches {len(skills)} skills. Run none of them. "
        "Before you edit anything, ask which one is meant:"
    )
    return "\n".join([opening, *lines])


def disabled(marker: str) -> str:
    return (
        f"The user wrote ::{_line(marker)}, but that skill is disabled. Do not read or run it. Stop and tell "
        f"the user before you edit anything; `skillyard why {_line(marker)}` shows the setting."
    )


def broken(marker: str, skill: Skill) -> str:
    return (
        f"The user wrote ::{_line(marker)}, but Skillyard cannot use {_line(skill.file)}. Stop and tell the "
        f"user the cause before you edit anything: {_line(skill.description, _LONGEST_NAME)}"
    )


def unknown(marker: str, near: Sequence[str]) -> str:
    names = f" Near names: {', '.join(_line(name, _LONGEST_NAME) for name in near)}." if near else ""
    return (
        f"The user wrote ::{_line(marker)}, but no skill has that name. Stop and ask what is meant before "
        f"you edit anything.{names} `skillyard add {_line(marker)} --dry-run` looks for it in the catalogs. "
        "Install nothing without the user's consent."
    )


def offer(skill: Skill, remote: bool) -> tuple[str, str]:
    pointer = (
        f"The skill {_line(skill.name, _LONGEST_NAME)} may help. If it fits, {_reading(skill.file, remote)}"
    )
    return f"{pointer}\nIts description: {_line(skill.description, _LONGEST_DESCRIPTION)}", pointer


def note(item: Note, remote: bool) -> tuple[str, str]:
    if item.fault:
        kind = "rule" if item.is_rule else "memory"
        first = "Get it with the tool `read`" if remote else "Read that file"
        text = (
            f"The {kind} in {_line(item.file)} may apply, but Skillyard cannot use it. "
            f"{first}, and tell the user the cause: {_line(item.fault, _LONGEST_NAME)}"
        )
        return text, text
    where = ", ".join(item.patterns) or (f"{item.path}/" if item.path else "the whole project")
    name, where = _line(item.name, _LONGEST_NAME), _line(where, _LONGEST_NAME)
    if item.is_rule:
        heading = f"Rule {name} ({item.priority} priority), to obey in {where}"
    else:
        heading = f"Memory {name}, about {where}"
    if item.title and item.title not in (item.body or ""):
        heading += f": {_line(item.title, _LONGEST_NAME)}"
    whole = "" if item.body is None else f"{heading}\n{_fenced(item.body)}"
    return whole, f"{heading}\nIt does not fit here, so {_reading(item.file, remote)}"


def more_memories(count: int, folder: str, remote: bool) -> str:
    how = "call the tool `search`" if remote else "run `skillyard search --kind memory WORDS`"
    return f"Memories in {_line(folder)}: {count}. You get those that match a prompt. For others, {how}."


def left_out(count: int, remote: bool) -> str:
    if remote:
        return f"{count} more did not fit. The tool `list` shows all items."
    return f"{count} more did not fit. `skillyard context PATH` shows all that applies to a path."


def _reading(file: str, remote: bool) -> str:
    return f"call the tool `read` with the name {_line(file)}" if remote else f"read {_line(file)}"


def _fenced(text: str) -> str:
    text = _inert(text.replace("\r\n", "\n").replace("\r", "\n")).strip("\n")
    fence = "`" * (max(map(len, re.findall("`{3,}", text)), default=2) + 1)
    return f"{fence}\n{text}\n{fence}"


def _line(text: str, longest: int | None = None) -> str:
    text = _inert(" ".join(text.splitlines()))
    return text if longest is None or len(text) <= longest else text[: longest - 1] + "…"


def _inert(text: str) -> str:
    """Without control characters, and unable to close the tag that an agent wraps a hook's text in."""
    if not text.replace("\n", "").replace("\t", "").isprintable():
        text = re.sub(_UNSAFE, "\ufffd", text)
    return re.sub(_AGENTS_TAGS, "&lt;", text) if "<" in text else text
