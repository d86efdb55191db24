"""Tags that name versions, and the ranges `^1.2` and `~1.2`, which mean what they do in npm."""

import re
from collections.abc import Iterable
from functools import cmp_to_key, partial
from types import ModuleType

from skillyard.errors import UnusableInput

_RANGE = re.compile(r"[\^~]v?\d{1,9}(\.\d{1,9}){0,2}(-[\w.-]{1,64})?", re.ASCII)
_SHORT_TAG = re.compile(r"v\d+|v?\d+\.\d+")
_HOW_TO_WRITE = "Write `#^1.2` for 1.2.0 up to the next major version, or `#~1.2` for 1.2.x."


def is_range(ref: str | None) -> bool:
    """No branch or tag can start like that."""
    return ref is not None and ref.startswith(("^", "~"))


def check_range(ref: str) -> None:
    if not _RANGE.fullmatch(ref) or not _semver().valid_range(ref, False):
        raise UnusableInput(f"{ref!r} is not a version range. {_HOW_TO_WRITE}")


def hint_for(ref: str) -> str:
    """For a ref that was not found, and looks like a range in another notation."""
    return f" {_HOW_TO_WRITE}" if re.fullmatch(r"[<>=].*|v?\d+(\.\d+)?\.[xX]", ref) else ""


def version_of(tag: str) -> str | None:
    """`v1.2` stands for 1.2.0."""
    full = tag + ".0" * (2 - tag.count(".")) if _SHORT_TAG.fullmatch(tag) else tag
    return full if _semver().parse(full, False) else None


def newest_first(tags: Iterable[str], within: str | None = None) -> list[str]:
    """Those that name a version. A pre-release counts only for a range that names one of its kind."""
    semver = _semver()
    versions = {tag: version_of(tag) for tag in sorted(tags, key=lambda tag: (-len(tag), tag))}
    fitting = [tag for tag, one in versions.items() if one and semver.satisfies(one, within or "*", False)]
    order = cmp_to_key(partial(semver.compare, loose=False))
    return sorted(fitting, key=lambda tag: order(versions[tag]), reverse=True)


def is_newer(tag: str, than: str) -> bool:
    return bool(_semver().gt(version_of(tag), version_of(than), False))


def _semver() -> ModuleType:
    import nodesemver  # slow to import, and most sources have no range

    module: ModuleType = nodesemver
    return module
