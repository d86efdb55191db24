"""`skillyard.toml`: what a project wants. The file and each of its keys are optional."""

from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from skillyard.agents.registry import AGENTS
from skillyard.agents.releases import VERSION
from skillyard.errors import UnusableInput
from skillyard.inventory import keys, toml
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


class Config(Section, frozen=True):
    agents: tuple[str, ...] = tuple(AGENTS)
    agent_versions: dict[str, str] = {}
    exclude: tuple[str, ...] = ()
    copy: bool = False
    allowed_sources: tuple[str, ...] | None = None
    catalogs: tuple[str, ...] | None = None
    skills: dict[str, Wanted] = {}
    lint: LintConfig = LintConfig()
    audit: AuditConfig = AuditConfig()


def load(path: Path) -> Config:
    return parse(toml.read(path) or b"", path)


@lru_cache(maxsize=1)  # several parts of one command read the same file
def parse(data: bytes, path: Path) -> Config:
    config = toml.convert(toml.parse(data, path), Config, path)
    _check_agents(config.agents, f"{path}: `agents`")
    for agent, version in config.agent_versions.items():
        _check_agents((agent,), f"{path}: `agent-versions`")
        if not VERSION.fullmatch(version):
            example = AGENTS[agent].version
            raise UnusableInput(f'{path}: `agent-versions.{agent}` must be one release, such as "{example}"')
    try:
        globs.anchored(config.exclude)
    except ValueError as error:
        raise UnusableInput(f"{path}: in `exclude`, {error}") from None
    if trouble := keys.trouble_with(config.skills):
        raise UnusableInput(f"{path}: {trouble}")
    for key, wanted in config.skills.items():
        if wanted.agents is not None:
            _check_agents(wanted.agents, f"{path}: `skills.{key}.agents`")
    return config


def _check_agents(agents: tuple[str, ...], place: str) -> None:
    unknown = [agent for agent in agents if agent not in AGENTS]
    if unknown or not agents:
        cause = f"has the unknown agent `{unknown[0]}`" if unknown else "is empty"
        raise UnusableInput(f"{place} {cause}; choose from {', '.join(AGENTS)}")
