"""The project's list of allowed sources. A pattern covers a place and all below it, by whole segments."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from skillyard.sources.addresses import PATH, SHORT_FORMS
from skillyard.sources.failures import NotAllowed
from skillyard.util import credentials
from skillyard.util.globs import fits_stars

_DEFAULT_PORT = re.compile(r"^(https://[^/]*):443(?=/|$)|^(http://[^/]*):80(?=/|$)|^(ssh://[^/]*):22(?=/|$)")
_IGNORE_CASE = ("github.com", "gitlab.com")


class Allowed:
    def __init__(self, patterns: Sequence[str] | None, root: Path):
        self._patterns = patterns
        self._root = root

    @property
    def is_limited(self) -> bool:
        return self._patterns is not None and "*" not in self._patterns

    def check(self, location: str, subfolder: str = "", *, via: str = "") -> None:
        """`via` is what led here, if the user did not name this place."""
        if self._patterns is None or any(self._covers(p, location, subfolder) for p in self._patterns):
            return
        shown = credentials.public(location)
        subject = f"{via} leads to {shown}, which" if via else shown
        listed = ", ".join(map(credentials.public, self._patterns)) or "none"
        raise NotAllowed(f"{subject} is not among the sources that skillyard.toml allows ({listed}).")

    def _covers(self, pattern: str, location: str, subfolder: str) -> bool:
        if pattern == "*":
            return True
        if bool(PATH.match(pattern)) != bool(PATH.match(location)):
            return False
        if PATH.match(pattern):
            wanted, found = self._folders(pattern), self._folders(location)
        else:
            (scheme, wanted), (used, found) = _segments(_in_full(pattern)), _segments(_as_url(location))
            if scheme in ("https", "ssh") and used in ("http", "git"):
                return False  # anyone on the way could answer in its place
        found += filter(None, subfolder.split("/"))
        if found[0] in _IGNORE_CASE:
            wanted, found = [part.lower() for part in wanted], [part.lower() for part in found]
        return len(wanted) <= len(found) and ".." not in found and all(map(fits_stars, found, wanted))

    def _folders(self, path: str) -> list[str]:
        return list(Path(os.path.normcase(os.path.realpath(self._root / os.path.expanduser(path)))).parts)


def _in_full(pattern: str) -> str:
    pattern = re.sub(r"^(git|archive|index|clawhub)\+", "", pattern.strip())
    for short, base in SHORT_FORMS.items():
        if pattern.startswith(f"{short}:"):
            return base + pattern.partition(":")[2].removeprefix("@")
    first = pattern.partition("/")[0]
    if not re.search(r"[.:]|^localhost$", first):
        return f"https://github.com/{pattern}"
    is_host = re.fullmatch(r"[^@:]+(:[\d*]+)?", first)
    return f"any://{pattern}" if is_host else _as_url(pattern)


def _as_url(address: str) -> str:
    """`git@host:path` is SSH's own spelling."""
    return address if "://" in address else "ssh://" + address.replace(":", "/", 1)


def _segments(url: str) -> tuple[str, list[str]]:
    """The scheme, and then the host and path, which are the same over HTTPS and over SSH."""
    scheme, _, rest = _DEFAULT_PORT.sub(r"\1\2\3", re.split(r"[?#]", url)[0]).partition("://")
    authority, _, path = rest.partition("/")
    host = authority.rpartition("@")[2].lower().removesuffix(".")
    parts = [part.removesuffix(".git") for part in re.split(r"[/\\]", unquote(path)) if part not in ("", ".")]
    return scheme.lower(), [host, *parts]
