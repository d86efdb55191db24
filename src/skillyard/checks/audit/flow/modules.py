"""Which of a skill's own files a piece of code imports, sources or starts."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from skillyard.checks.audit.flow import signs
from skillyard.checks.audit.flow.effects import Effect
from skillyard.checks.audit.flow.values import GAP, Value
from skillyard.checks.audit.limits import MAX_VISITED_BYTES
from skillyard.checks.audit.passage import Passage
from skillyard.checks.audit.patterns import Pattern, as_bytes

_NAMED = Pattern(
    r"(?m)^[ \t]*from ([\w.]+) import|(?:from|import|require) ?\(?[\"'](\.[\w./-]+)"
    r"|([\w.-]+\.(?:sh|bash|py|[cm]?[jt]s|json|ya?ml|toml|txt|csv|ini|cfg|conf|dat|list))\b"
    r"|(?:^|[;&])[ \t]*(?:source|\.) +\S*?([\w.-]+)[\"']?$"
)
_IMPORTED = Pattern(r"(?m)^[ \t]*(?:from [\w.]+ )?import ([\w., ]+)")
_SUFFIXES = ("", ".py", ".js", ".mjs", ".cjs", ".ts", ".mts", "/__init__.py", "/index.js", "/index.ts")
_MOST_NAMESAKES = 50
_MOST_READ_AGAIN = 10
_SMALL_DATA_BYTES = 4000
_COMMON_FOLDERS = frozenset({"", ".", "..", "~", GAP, "tmp", "fd", ".cache", ".config"})
MAX_DEPTH = 3


def is_small_script(file: Passage) -> bool:
    return file.language.is_code and len(file.data) <= MAX_VISITED_BYTES // 2


def is_small_data(file: Passage) -> bool:
    return not file.language.is_code and len(file.data) <= _SMALL_DATA_BYTES


def mentions(code: bytes, names: Iterable[str]) -> bool:
    """Whether it has one of these as a file's name, and not just as a word."""
    forms = (as_bytes(mark + name) for name in names for mark in (("",) if "." in name else "/\"'"))
    return any(form in code for form in forms)


class OwnFiles:
    def __init__(self, files: Mapping[str, Passage]):
        self._files = files
        self._signs: dict[tuple[str, int], frozenset[str]] = {}
        self.outcomes: dict[object, tuple[Value, list[Effect]]] = {}
        """What each way of starting a script was found to print and to do."""
        self.left: dict[str, Value] = {}
        """The private data that one file's code leaves on the disk, for another's to find."""

    @cached_property
    def _by_base(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for name in self._files:
            found[posixpath.basename(name)].append(name)
        return found

    @cached_property
    def signs_anywhere(self) -> frozenset[str]:
        """The sources and sinks in all the scripts that can be followed."""
        scripts = filter(is_small_script, self._files.values())
        return frozenset[str]().union(*(signs.signs_in(script.data) for script in scripts))

    @cached_property
    def risky_data(self) -> set[str]:
        """The data files that could turn a plain script to harm, such as with a list of paths."""
        data = (
            file for file in self._files.values() if is_small_data(file) and not file.file.endswith(".md")
        )
        return {file.file for file in data if signs.names_a_place(file.data)}

    def may_join(self, own: frozenset[str]) -> bool:
        """Whether code with these signs could bring a source to a sink with the help of other files."""
        return bool(self.risky_data) or signs.may_flow(own | self.signs_anywhere)

    def leave(self, path: str, content: Value) -> list[str]:
        """Returns the new names. Scripts spell the start of a path in many ways, so only its end is kept."""
        ends = path.rstrip("/*").split("/")[-2:]
        new = [
            name
            for name in ends
            if name not in _COMMON_FOLDERS and not name.isdigit() and name not in self.left
        ]
        self.left |= dict.fromkeys(new, content.opaque())
        return new

    def earlier_senders(self, names: list[str], user: str) -> list[Passage]:
        """The small files before this one that use the network and one of these names."""
        small = (file for file in self._files.values() if len(file.data) <= MAX_VISITED_BYTES // 2)
        naming = (file for file in small if file.file < user and mentions(file.data, names))
        return [file for file in naming if signs.uses_network(file.data)][-_MOST_READ_AGAIN:]

    def left_at(self, path: str) -> Value | None:
        return self.left.get(posixpath.basename(path.rstrip("/*"))) if self.left else None

    def at(self, path: str, user: str) -> Passage | None:
        """The start of a path is often only known at run time, so its end is matched, nearest first."""
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(user), path))
        if beside in self._files:
            return self._files[beside]
        namesakes = self._by_base.get(posixpath.basename(path), [])[:_MOST_NAMESAKES]

        def closeness(name: str) -> tuple[int, int]:
            ending = posixpath.commonprefix([name[::-1], path[::-1]])
            return len(ending), len(posixpath.commonprefix([name, user]))

        return self._files[max(namesakes, key=closeness)] if namesakes else None

    def module(self, name: str, user: str) -> Passage | None:
        """For `./lib/util` in JavaScript, or `lib.util` in Python."""
        if "/" in name:
            stems = [posixpath.join(posixpath.dirname(user), name)]
            stems.append(stems[0].removesuffix(".js"))  # TypeScript names the file that it compiles to
        else:
            folders = user.split("/")[:-1]
            path = name.strip(".").replace(".", "/")
            stems = [posixpath.join(*folders[:count], path) for count in range(len(folders), -1, -1)]
        paths = (posixpath.normpath(stem + suffix) for stem in stems for suffix in _SUFFIXES)
        found = (self._files[path] for path in paths if path in self._files and path != user)
        return next((file for file in found if file.language.is_code), None)

    def used_by(self, code: bytes, user: str) -> list[Passage]:
        if len(self._files) == 1:
            return []
        names = set(_NAMED.captured(code))
        names.update(name for listed in _IMPORTED.captured(code) for name in listed.replace(",", " ").split())
        found = (self.module(name, user) or self.at(name, user) for name in sorted(names))
        usable = (file for file in found if file and (is_small_script(file) or file.file in self.risky_data))
        return list({file.file: file for file in usable if file.file != user}.values())

    def signs_through(self, file: Passage, depth: int = MAX_DEPTH) -> frozenset[str]:
        """The sources and sinks in a file and in those that it uses."""
        if (file.file, depth) not in self._signs:
            used = self.used_by(file.data, file.file) if depth > 1 else []
            further = (self.signs_through(other, depth - 1) for other in used)
            self._signs[file.file, depth] = signs.signs_in(file.data).union(*further)
        return self._signs[file.file, depth]
