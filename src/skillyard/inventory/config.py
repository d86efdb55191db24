"""`skillyard.toml`: what a project wants. The file and each of its keys are optional."""

from collections.abc import Collection, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from skillyard.agents.editors import READERS
from skillyard.agents.registry import AGENTS
from skillyard.agents.releases import VERSION
from skillyard.errors import UnusableInput
from skillyard.inventory import keys, toml
from skillyard.inventory.lock import NoteKind
from skillyard.util import globs

CONFIG_FILE = "skillyard.toml"

Level = Literal["error", "warning", "advice", "off"]


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    """Unknown keys are refused, since a misspelt setting would otherwise do nothing in silence."""


class LintConfig(Section, frozen=True):
    advice: bool = False
    rules: dict[str, Level] = {}


class Acceptance(Section, frozen=True):
    """A risk that someone looked at and took, for exactly this content of a skill."""

    skill: str
    rule: str
    digest: str
    reason: Annotated[str, msgspec.Meta(pattern=r"\S")]


class AuditConfig(Section, frozen=True):
    accepted: tuple[Acceptance, ...] = ()


class Wanted(Section, frozen=True, omit_defaults=True):
    """A skill to install."""

    source: str
    skill: str | None = None
    """Its name in the source, if it is installed under another."""
    agents: tuple[str, ...] | None = None
    """Those to link it for, in place of the project's."""


class Followed(Section, frozen=True, omit_defaults=True):
    """A source to take as a whole, with whatever it gains later."""

    source: str
    exclude: tuple[str, ...] = ()
    notes: tuple[NoteKind, ...] = msgspec.field(default=(), name="with")
    agents: tuple[str, ...] | None = None

    def without(self, *patterns: str) -> "Followed":
        return msgspec.structs.replace(self, exclude=(*self.exclude, *patterns))


class Member(Wanted, frozen=True):
    """What is wanted because a followed source brought it. It has no line of its own in the toml."""

    follow: str = ""

    @classmethod
    def of(cls, name: str, followed: Followed) -> "Member":
        return cls(followed.source, agents=followed.agents, follow=name)


def brought_by(wanted: Wanted | None) -> str | None:
    return wanted.follow if isinstance(wanted, Member) else None


class PackConfig(Section, frozen=True, omit_defaults=True):
    """The options of `pack`. Paths start at the project's root."""

    folder: str | None = None
    form: Literal["plugin", "zip", "well-known"] | None = msgspec.field(default=None, name="as")
    out: str | None = None
    not_secret: tuple[str, ...] = ()
    name: str | None = None
    version: str | None = None
    title: str | None = None
    description: str | None = None
    author: str | None = None
    license: str | None = None
    homepage: str | None = None
    repository: str | None = None
    keywords: tuple[str, ...] = ()
    brand_color: str | None = None
    mcp: str | None = None
    hooks: str | None = None
    apps: str | None = None
    logo: str | None = None
    icon: str | None = None
    screenshots: tuple[str, ...] = ()
    include: tuple[str, ...] = ()


class Config(Section, frozen=True):
    agents: tuple[str, ...] = tuple(AGENTS)
    agent_versions: dict[str, str] = {}
    exclude: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    copy: bool = False
    allowed_sources: tuple[str, ...] | None = None
    catalogs: tuple[str, ...] | None = None
    follow: dict[str, Followed] = {}
    skills: dict[str, Wanted] = {}
    lint: LintConfig = LintConfig()
    audit: AuditConfig = AuditConfig()
    pack: PackConfig = PackConfig()


def load(path: Path) -> Config:
    return parse(toml.read(path) or b"", path)


@lru_cache(maxsize=1)  # several parts of one command read the same file
def parse(data: bytes, path: Path) -> Config:
    config = toml.convert(toml.parse(data, path), Config, path)
    _check_agents(config.agents, f"{path}: `agents`")
    for agent, version in config.agent_versions.items():
        _check_agents((agent,), f"{path}: `agent-versions`", AGENTS)
        if not VERSION.fullmatch(version):
            example = AGENTS[agent].version
            raise UnusableInput(f'{path}: `agent-versions.{agent}` must be one release, such as "{example}"')
    try:
        globs.Exclusions(config.exclude)
    except ValueError as error:
        raise UnusableInput(f"{path}: in `exclude`, {error}") from None
    _check_table(config.skills, "skills", path)
    _check_table(config.follow, "follow", path)
    return config


def _check_table(entries: Mapping[str, Wanted | Followed], table: str, path: Path) -> None:
    if trouble := keys.trouble_with(entries):
        raise UnusableInput(f"{path}: {trouble}")
    for key, entry in entries.items():
        if entry.agents is not None:
            _check_agents(entry.agents, f"{path}: `{table}.{key}.agents`")


def _check_agents(agents: tuple[str, ...], place: str, known: Collection[str] = READERS) -> None:
    unknown = [agent for agent in agents if agent not in known]
    if unknown or not agents:
        cause = f"has the unknown agent `{unknown[0]}`" if unknown else "is empty"
        raise UnusableInput(f"{place} {cause}; choose from {', '.join(known)}")
