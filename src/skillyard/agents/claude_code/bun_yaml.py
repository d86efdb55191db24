"""YAML as Bun reads it, where that differs from libyaml."""

from skillyard.skill import yamltree
from skillyard.skill.yamltree import YamlNode


def parse(text: str) -> YamlNode | None:
    return yamltree.parse(text)
