"""A rule's file patterns, read as in `.gitignore`, with `{a,b}` for a choice. Standard library only."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from skillyard.util.names import composed

MAX_PATTERNS = 200

_INNERMOST_CHOICE = re.compile(r"\{([^{}]*,[^{}]*)\}")
_COMMA_OUTSIDE_BRACES = re.compile(r",(?![^{}]*+\})")


def split(text: str) -> list[str]:
    """The patterns in `*.py, *.{ts,tsx}`."""
    return [glob for part in _COMMA_OUTSIDE_BRACES.split(text) if (glob := part.strip())]


def anchored(globs: Iterable[str], path: str) -> tuple[str, ...]:
    """The globs of a rule at `path`, as patterns from the root. Raises ValueError, which names the cause."""
    prefix = f"{literal(path)}/" if path else ""
    patterns = []
    for glob in _expanded(globs):
        if glob.startswith("!") or ".." in glob.split("/") or "\\" in glob or not glob.isprintable():
            raise ValueError(f"`{glob}` cannot be used: write a pattern with `/`, and without `!` or `..`")
        at_any_depth = "/" not in glob.rstrip("/") and glob != "**"
        rest = glob.removeprefix("./").lstrip("/") + "**" * glob.endswith("/")
        patterns.append(prefix + "**/" * at_any_depth + rest)
    return tuple(dict.fromkeys(patterns))


def literal(path: str) -> str:
    """A pattern for this path alone, although it may be called `[id]`."""
    return re.sub(r"[*?\[]", r"[\g<0>]", path)


def is_within(path: str, folder: str) -> bool:
    return not folder or composed(f"{path}/").startswith(composed(f"{folder}/"))


def covers(folder: str, patterns: Sequence[str], path: str) -> bool:
    """Whether an item at `folder` with these anchored patterns, if it has any, applies to `path`."""
    return is_within(path, folder) and (not patterns or any(matches(one, path) for one in patterns))


def matches(pattern: str, path: str) -> bool:
    """Whether an anchored pattern matches `path` or a folder above it."""
    names = composed(path).split("/") if path else []
    reached = {0}
    for part in composed(pattern).split("/"):
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], part)}
        if not reached:
            return False
    return True


def _expanded(globs: Iterable[str]) -> list[str]:
    done: list[str] = []
    waiting = list(globs)
    while waiting:
        if len(done) + len(waiting) > MAX_PATTERNS:
            raise ValueError(f"there are more than {MAX_PATTERNS} patterns")
        glob = waiting.pop(0)
        if choice := _INNERMOST_CHOICE.search(glob):
            waiting[:0] = [
                glob[: choice.start()] + one + glob[choice.end() :] for one in choice[1].split(",")
            ]
        elif glob:
            done.append(glob)
    return done
