"""`[[skills.config]]`: the entries that turn single skills off and on."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from skillyard.agents.codex.settings import Layers, path_in
from skillyard.agents.listing import Notice, Reason
from skillyard.agents.rust import WHITESPACE
from skillyard.agents.settings import SettingsFile
from skillyard.skill.source import SKILL_FILE

_HEADER = re.compile(r"[ \t]*\[\[[ \t]*skills[ \t]*\.[ \t]*config[ \t]*\]\]")


class Rule(NamedTuple):
    """Selects by name or by path, never both."""

    name: str | None
    path: Path | None
    enabled: bool
    line: int | None


class Rules:
    def __init__(self, layers: Layers, home: Path):
        self._file = layers.user
        self.rules: list[Rule] = []
        self._notices: list[Notice] = []
        for file in layers.in_force:
            if not isinstance(file.get(object, "skills", "config"), list | None):
                text, fix = "`skills.config` must be a list", "write [[skills.config]], with double brackets"
                self._notices.append(Notice(file.reason(text, fix, "skills", "config"), fatal=True))
            for entry, line in _entries(file):
                self._add(file, entry, line, home)
        self._by_name = {rule.name: index for index, rule in enumerate(self.rules) if rule.name}
        self._by_file = {os.path.realpath(r.path): index for index, r in enumerate(self.rules) if r.path}

    def why_off(self, name: str, real_file: str) -> Reason | None:
        last = max(self._by_name.get(name, -1), self._by_file.get(real_file, -1))
        if last < 0 or self.rules[last].enabled:
            return None
        text, fix = "a [[skills.config]] entry turns it off", "remove the entry, or set `enabled = true`"
        return Reason(text, fix, self._file.path, self.rules[last].line)

    def notices(self, names: Iterable[str]) -> Iterator[Notice]:
        """The faulty entries, and those that narrowly miss one of the skills with these names."""
        yield from self._notices
        known = set(names)
        similar = {name.rpartition(":")[2].lower(): name for name in sorted(known)}
        for rule in self.rules:
            if rule.path and os.path.isfile(rule.path / SKILL_FILE):
                text, fix = "its path is a folder", f"add /{SKILL_FILE} to the path"
            elif rule.name and rule.name not in known and (meant := similar.get(rule.name.lower())):
                text, fix = f"no skill is named exactly `{rule.name}`", f"write `{meant}`"
            else:
                continue
            yield _ignored(text, fix, self._file, rule.line)

    def _add(self, file: SettingsFile, entry: Any, line: int | None, home: Path) -> None:
        if not _is_well_formed(entry):
            text = (
                "a [[skills.config]] entry must have `enabled` as true or false, and `name` or `path` as text"
            )
            self._notices.append(Notice(Reason(text, "correct the entry", file.path, line), fatal=True))
        elif file is not self._file:
            text = "only your own config.toml can turn skills off"
            self._notices.append(_ignored(text, "move the entry there", file, line))
        elif ("name" in entry) == ("path" in entry):
            text = "it needs exactly one of `name` and `path`"
            self._notices.append(_ignored(text, "give it one of the two", file, line))
        elif "name" in entry:
            self.rules.append(Rule(entry["name"].strip(WHITESPACE), None, entry["enabled"], line))
        elif "\0" not in entry["path"]:
            self.rules.append(Rule(None, path_in(file, entry["path"], home), entry["enabled"], line))


def _ignored(cause: str, fix: str, file: SettingsFile, line: int | None) -> Notice:
    return Notice(Reason(f"a [[skills.config]] entry is ignored: {cause}", fix, file.path, line))


def _is_well_formed(entry: Any) -> bool:
    return (
        isinstance(entry, dict)
        and isinstance(entry.get("enabled"), bool)
        and all(isinstance(entry.get(key, ""), str) for key in ("name", "path"))
    )


def _entries(file: SettingsFile) -> Iterator[tuple[Any, int | None]]:
    """Each entry with its line, or the line of the whole list where that is written inline."""
    entries = file.get(list, "skills", "config") or []
    first = file.reason("", None, "skills", "config").line
    lines = [number for number, line in enumerate(file.text.split("\n"), 1) if _HEADER.match(line)]
    yield from zip(entries, lines if len(lines) == len(entries) else [first] * len(entries), strict=True)
