"""Reads JSON, YAML and TOML as plain data."""

import json
import tomllib
from contextlib import suppress
from typing import Any

from skillyard.agents.settings import parse_jsonc
from skillyard.checks.audit.patterns import Pattern
from skillyard.skill import yamltree
from skillyard.skill.limits import PastLimit
from skillyard.skill.yamltree import Mapping, Scalar, Sequence, YamlNode

_ENDLESS_KEY = Pattern(r"(?m)^(?:[^.=\n]*\.){100}")  # tomllib would take quadratic memory


def parsed(text: str, suffix: str) -> Any:
    """None if no program could read it either."""
    try:
        if suffix == "toml":
            return None if _ENDLESS_KEY.find(text) else tomllib.loads(text)
        if suffix in ("yaml", "yml"):
            with suppress(yamltree.YamlError, PastLimit):  # its lines are still searched for commands
                return plain(yamltree.parse(text))
            return None
        with suppress(ValueError):
            return json.loads(text, strict=False)
        return parse_jsonc(text)
    except RecursionError:
        raise PastLimit(f"this {suffix.upper()} is nested too deeply to read") from None
    except ValueError:
        return None


def plain(node: YamlNode | None) -> Any:
    if isinstance(node, Mapping):
        return {key.text: plain(value) for key, value in node.pairs if isinstance(key, Scalar)}
    return [plain(item) for item in node.items] if isinstance(node, Sequence) else node and node.text
