"""Which instruction files an agent takes in, at its start and as it reads files."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple, Protocol

from skillyard.agents.instructions import Instructions, RulesFolder

_DEEPEST_IMPORT = 5
_CODE = re.compile(rb"^(```|~~~).*?^\1|`[^`\n]*`", re.MULTILINE | re.DOTALL)
_IMPORT = re.compile(rb"(?:^|(?<=\s)|(?<=\xef\xbb\xbf))@([^\s\0]+)")
_FRONTMATTER = re.compile(rb"(?:\xef\xbb\xbf)?---[ \t]*\r?\n(.*?)^---[ \t]*\r?$", re.MULTILINE | re.DOTALL)


class Files(Protocol):
    """The disk as it is, as it will be after a change, or as a teammate has it."""

    def read(self, file: Path) -> bytes | None: ...

    def real(self, file: Path) -> Path: ...

    def below(self, folder: Path) -> list[Path]:
        """The files at any depth."""


class Load(NamedTuple):
    file: Path
    """By the path that the agent takes."""
    data: bytes
    """As much as it keeps."""
    importer: Path | None = None
    is_cut: bool = False


@dataclass(frozen=True)
class Intake:
    how: Instructions
    files: Files
    root: Path
    start: Path

    def at_start(self) -> list[Load]:
        """In the order of loading. A file that arrives twice is there twice."""
        personal = self._with_imports(self._personal(), Path(self.root.anchor))
        if self.how.is_shut_out:
            return personal
        named = [file for folder in self._folders() for file in self._in_folder(folder)]
        named += self._fallbacks(self._folders()) if self._falls_back() else ()
        named += (folder / name for folder in self._folders() for name in self.how.listed)
        known = {self.files.real(load.file) for load in personal}
        project = self._with_imports((one for one in named if self.files.real(one) not in known), self._reach)
        return personal + list(self._within_limit(project))

    def on_reading(self, folder: Path) -> list[Load]:
        """What a folder below the working folder adds, once a file in it is read."""
        if not self.how.nested or self.how.is_shut_out or self.start not in folder.parents:
            return []
        named = [*self._in_folder(folder), *(folder / name for name in self.how.also_on_read)]
        # An agent without rules folders falls back in each folder anew.
        if not self._usual(folder) and (not self.how.rules_folders or self._falls_back()):
            named += self._fallbacks([folder])
        return self._with_imports(named, self._reach)

    def scoped(self) -> list[Load]:
        """The files in rules folders that wait until a matching file is read."""
        found = (one for folder in self._folders() for one in self._rule_files(folder))
        return [load for load, is_scoped in found if is_scoped and not self.how.is_shut_out]

    @property
    def _reach(self) -> Path:
        return self.start if self.how.imports_only_below else self.root

    def _personal(self) -> list[Path]:
        folder, kinds = self.how.personal_rules, self.how.rules_folders
        found = self._in_rules_folder(folder, kinds[0]) if folder else ()
        return [*self.how.personal, *(load.file for load, is_scoped in found if not is_scoped)]

    def _folders(self) -> list[Path]:
        folders = [*reversed(self.start.parents), self.start]
        return [one for one in folders if self.how.above_root or one.is_relative_to(self.root)]

    def _usual(self, folder: Path) -> list[Path]:
        how = self.how
        if how.override and (self.files.read(folder / how.override) or b"").strip():
            first = [folder / how.override]
        else:
            first = self._present(folder / name for name in (how.file, *how.stand_ins))[:1]
        return first + self._present(folder / name for name in (*how.also, *how.private))

    def _in_folder(self, folder: Path) -> list[Path]:
        always = (load.file for load, is_scoped in self._rule_files(folder) if not is_scoped)
        return [*self._usual(folder), *always]

    def _falls_back(self) -> bool:
        # Above the root, a file in a subfolder is the user's personal one, which does not count.
        return not any(
            file.parent == folder or folder.is_relative_to(self.root)
            for folder in self._folders()
            for file in self._usual(folder)
        )

    def _fallbacks(self, folders: Iterable[Path]) -> list[Path]:
        return [folder / self.how.fallback for folder in folders] if self.how.fallback else []

    def _present(self, files: Iterable[Path]) -> list[Path]:
        return [file for file in files if self.files.read(file) is not None]

    def _rule_files(self, folder: Path) -> Iterator[tuple[Load, bool]]:
        for kind in (one for one in self.how.rules_folders if one.nested or folder == self.root):
            for load, is_scoped in self._in_rules_folder(folder / kind.path, kind):
                real = self.files.real(load.file)
                if not self.how.imports_only_below or real == load.file or self.start in real.parents:
                    yield load, is_scoped

    def _in_rules_folder(self, folder: Path, kind: RulesFolder) -> Iterator[tuple[Load, bool]]:
        """Each file, and whether it waits for a matching file or a request."""
        for file in self.files.below(folder):
            if file.name.endswith(kind.suffix) and (data := self.files.read(file)):
                head = found[1].decode(errors="replace") if (found := _FRONTMATTER.match(data)) else ""
                if not self._opts_out(head):
                    yield Load(file, data), self._waits(head, kind)

    def _waits(self, head: str, kind: RulesFolder) -> bool:
        if kind.always_key:
            return not re.search(rf"^{kind.always_key}:\W*true\b", head, re.MULTILINE | re.IGNORECASE)
        scope = _scope(head, kind)
        return scope != "**" if scope else kind.path in self.how.on_request_in

    def _opts_out(self, head: str) -> bool:
        lines = map(_bare, head.splitlines())
        return self.how.opt_out is not None and _bare(self.how.opt_out) in lines

    def _with_imports(self, named: Iterable[Path], reach: Path) -> list[Load]:
        loads: list[Load] = []
        seen: set[object] = set()

        def take(file: Path, importers: tuple[Path, ...]) -> None:
            data, real = self.files.read(file), self.files.real(file)
            if not data or not data.strip():
                return
            identity: object = data.strip() if self.how.skips == "same text" else real
            if importers and self.how.repeats_imports:
                identity = importers[0], real
            if identity in seen or real in map(self.files.real, importers):
                return
            seen.add(identity)
            loads.append(Load(file, data, importers[-1] if importers else None))
            top = importers[0] if importers else file
            if len(importers) < _DEEPEST_IMPORT and any(fnmatchcase(top.name, p) for p in self.how.importing):
                for imported in _imports(data, file.parent if file.parent in real.parents else real.parent):
                    if imported.is_relative_to(reach):
                        take(imported, (*importers, file))

        for file in named:
            take(file, ())
        return loads

    def _within_limit(self, loads: list[Load]) -> Iterator[Load]:
        room = self.how.max_bytes
        for load in loads:
            fits = room is None or len(load.data.rstrip()) <= room
            yield load if fits else load._replace(data=load.data[:room], is_cut=True)
            room = room and max(room - len(load.data), 0)


def body_of(data: bytes) -> bytes:
    """Without frontmatter."""
    return data[found.end() :] if (found := _FRONTMATTER.match(data)) else data


def _imports(data: bytes, folder: Path) -> list[Path]:
    names = (os.fsdecode(name).rstrip(".,;:") for name in _IMPORT.findall(_CODE.sub(b"", data)))
    return [Path(os.path.normpath(folder / os.path.expanduser(name))) for name in names if name]


def _scope(head: str, kind: RulesFolder) -> str:
    found = re.search(rf"^{kind.scope_key}:(.*(?:\n[ \t-].*)*)", head, re.MULTILINE)
    return _bare(found[1]).strip("-[]") if found else ""


def _bare(text: str) -> str:
    return re.sub(r"""[\s"']""", "", text)
