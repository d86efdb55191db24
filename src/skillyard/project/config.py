"""`skillyard.toml`: what a project wants. The file and each of its keys are optional."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from skillyard.agents.registry import AGENTS
from skillyard.errors import UnusableInput
from skillyard.skill.disk import read_limited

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


class Config(Section, frozen=True):
    agents: tuple[str, ...] = tuple(AGENTS)
    exclude: tuple[str, ...] = ()
    lint: LintConfig = LintConfig()
    audit: AuditConfig = AuditConfig()


def load(path: Path) -> Config:
    try:
        config = msgspec.convert(tomllib.loads(read_limited(path).decode("utf-8-sig")), Config)
    except FileNotFoundError:
        return Config()
    except OSError as error:
        raise UnusableInput(f"{path} cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UnusableInput(f"{path} is not saved as UTF-8") from None
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise UnusableInput(f"{path}: {error}".replace("`$.", "`")) from None
    unknown = [agent for agent in config.agents if agent not in AGENTS]
    if unknown or not config.agents:
        cause = f"has the unknown agent `{unknown[0]}`" if unknown else "is empty"
        raise UnusableInput(f"{path}: `agents` {cause}; choose from {', '.join(AGENTS)}")
    return config
