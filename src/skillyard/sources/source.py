"""A source, and its spelling: `[KIND+]LOCATION[#REF][:SUBFOLDER][@SKILL]`."""

import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import cast, get_args
from urllib.parse import unquote

from skillyard.errors import UnusableInput
from skillyard.sources import addresses, versions
from skillyard.sources.addresses import GITHUB, PATH, Kind

_KIND = re.compile(rf"({'|'.join(get_args(Kind))})\+(?=[./~]|\w+:|\w+@)")
_SKILL_SUFFIX = re.compile(r"(.*)@((?!v?\d+(?:\.|$))[^@/:]+)")  # `tool@1.2` is a tag
_BAD_REF = re.compile(r"^[-+/]|[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|[/.]$")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_BROKEN_PASSWORD = re.compile(r"://[\w-]+:[^/?#@]*[/?#][^@]*@[\w-]+\.[\w.-]*[a-z]/")
_NEAR = 2  # how many folders up a local source may be and still be recorded as a relative path


@dataclass(frozen=True, slots=True)
class Source:
    kind: Kind
    location: str
    """A URL without credentials, or a path with `/`: absolute, or relative to the project's root."""
    ref: str | None = None
    """A branch, tag, commit or range of tags; for ClawHub, a version."""
    subfolder: str = ""
    skill: str | None = None
    """The one skill, or plugin of a marketplace, that is meant."""
    private_url: str | None = field(default=None, repr=False, compare=False)
    """`location` with the credentials that were typed. It is for fetching and nothing else."""

    def __post_init__(self) -> None:
        _printable(f"{self.location}{self.ref}{self.subfolder}{self.skill}")
        if self.location.startswith("-"):
            raise UnusableInput("A source cannot start with `-`, since git would take it for an option.")
        if self.ref and self.kind == "git" and versions.is_range(self.ref):
            versions.check_range(self.ref)
        elif self.ref is not None and (not self.ref or _BAD_REF.search(self.ref)):
            cause = (
                "git would take it for an option" if self.ref.startswith("-") else "git allows no such name"
            )
            raise UnusableInput(f"{self.ref!r} cannot be a branch, tag or commit: {cause}.")
        if self.subfolder and {"", ".", ".."} & set(self.subfolder.split("/")):
            raise UnusableInput(f"{self.subfolder!r} is not a folder inside {self.location}.")

    @property
    def is_local(self) -> bool:
        return bool(PATH.match(self.location))

    @property
    def url(self) -> str:
        """What to fetch. Never show it."""
        return self.private_url or self.location

    @property
    def title(self) -> str:
        """Stands in for the folder name of a skill that is at the very top."""
        path = self.location.partition("?")[0].removesuffix("/SKILL.md")
        return addresses.PACKAGING.sub("", unquote(re.split(r"[/:]", path)[-1]))

    def __str__(self) -> str:
        head, subfolder = self.location, self.subfolder
        if self.kind == "git" and head.startswith(GITHUB) and head.count("/") == 4:
            head = "github:" + head.removeprefix(GITHUB) + (subfolder and "/" + _escaped(subfolder))
            subfolder = ""
        elif not self._shows_its_kind():
            head = f"{self.kind}+{head}"
        tail = _escaped(self.ref or "") + (subfolder and ":" + _escaped(subfolder))
        if self.skill:
            tail += "@" + re.sub(r"^v?\d|/", lambda m: _percent(m[0]), _escaped(self.skill))
        return f"{head}#{tail}" if tail or "#" in head or head[-1].isspace() else head

    def _shows_its_kind(self) -> bool:
        if self.is_local:
            return self.kind == addresses.kind_of_path(self.location, has_ref=bool(self.ref))
        try:
            read = addresses.remote(self.location, None, has_ref=bool(self.ref))
        except UnusableInput:
            return False
        return read.kind == self.kind and read.location == self.location and read.ref is None


def parse(spelling: str, cwd: Path, root: Path) -> Source:
    """Relative paths start at `cwd`: pass `root` for a spelling from `skillyard.toml` or the lock."""
    text = _printable(spelling.strip())
    if not text:
        raise UnusableInput("A source cannot be empty.")
    if _BROKEN_PASSWORD.search(text):
        raise UnusableInput(addresses.HOW_TO_WRITE_A_PASSWORD)
    kind: Kind | None = None
    if prefix := _KIND.match(text):
        kind, text = cast(Kind, prefix[1]), text[prefix.end() :]
    head, _, tail = text.rpartition("#") if "#" in text else (text, "", "")
    if _is_path(text, cwd) and os.path.exists(cwd / os.path.expanduser(text)):
        head, tail = text, ""
    ref, subfolder, skill = _choices(tail)
    if _is_path(head, cwd) or head.lower().startswith("file://"):
        source = _local(head, kind, bool(ref), cwd, root)
    elif "#" in head:
        raise UnusableInput(f"A source has at most one `#`. {addresses.HOW_TO_WRITE_A_PASSWORD}")
    else:
        source = Source(*addresses.remote(head, kind, has_ref=bool(ref)))
        if source.ref or (GITHUB in head and ("?" in head or ref == "readme")):
            ref = ""  # it is a place on the page that was pasted
    if ref and source.kind not in ("git", "clawhub"):
        raise UnusableInput(f"{source} has no branches, tags or versions, so it takes nothing like `#{ref}`.")
    subfolder = "/".join(
        part for part in f"{source.subfolder}/{subfolder}".split("/") if part not in ("", ".")
    )
    return replace(source, ref=ref or source.ref, subfolder=subfolder, skill=skill or source.skill)


def _printable(text: str) -> str:
    if _CONTROL.search(text):
        raise UnusableInput("A source cannot hold a control character.")
    return text


def _choices(fragment: str) -> tuple[str, str, str]:
    named = _SKILL_SUFFIX.fullmatch(fragment)
    rest, skill = named.groups() if named else (fragment, "")
    ref, _, subfolder = rest.partition(":")
    return unquote(ref), unquote(subfolder), unquote(skill)


def _is_path(text: str, cwd: Path) -> bool:
    """`docs/skills` is a folder if there is one, and else a repository on GitHub."""
    return bool(PATH.match(text)) or (bool(text) and ":" not in text and os.path.exists(cwd / text))


def _local(text: str, kind: Kind | None, has_ref: bool, cwd: Path, root: Path) -> Source:
    is_url = text.lower().startswith("file://")
    typed = _printable(addresses.path_of_file_url(text)) if is_url else os.path.expanduser(text)
    is_foreign = os.name != "nt" and re.match(r"[A-Za-z]:/", typed)  # recorded on Windows
    path = Path(typed if is_foreign else os.path.abspath(cwd / typed))
    if path.name == "SKILL.md":
        path = path.parent
    location = typed if is_foreign else _recorded(path, root)
    if not kind:
        kind = addresses.kind_of_path(location, has_ref=has_ref)
        is_bare = os.path.isfile(path / "HEAD") and os.path.isdir(path / "objects")
        if is_bare or (is_url and os.path.lexists(path / ".git")):
            kind = "git"
        elif kind == "archive" and os.path.isdir(path):
            kind = "folder"
        elif kind == "folder" and os.path.isfile(path):
            kind = "archive"
    if kind in ("index", "clawhub"):
        raise UnusableInput(f"`{kind}+` needs an http or https URL, not the path {location}.")
    return Source(kind, location)


def _recorded(path: Path, root: Path) -> str:
    for steps, base in enumerate((root, *root.parents)[: _NEAR + 1]):
        if path.is_relative_to(base) and (base.name or not steps):
            start = "/".join([".."] * steps) if steps else "."
            return "/".join([start, *path.relative_to(base).parts])
    return path.as_posix()


def _escaped(text: str) -> str:
    return re.sub(r"[%#@:?]|\s$", lambda match: _percent(match[0]), text)


def _percent(text: str) -> str:
    return "".join(f"%{byte:02X}" for byte in text.encode())
