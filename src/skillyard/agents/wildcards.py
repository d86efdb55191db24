"""Patterns in which `*` stands for any text, slashes included, and `?` for any one character."""

from fnmatch import fnmatchcase


def matches(pattern: str, text: str) -> bool:
    return fnmatchcase(text, pattern.replace("[", "[[]"))
