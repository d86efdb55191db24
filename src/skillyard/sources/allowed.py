"""The project's list of allowed sources. A pattern covers a place and all below it, by whole segments."""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import unquote

from skillyard.sources import credentials
from skillyard.sources.failures import NotAllowed

_LOCAL = re.compile(r"\.\.?($|[/\\])|[/\\~]|[A-Za-z]:[/\\]")
_SHORT_FORMS = {"github:": "github.com/", "gitlab:": "gitlab.com/", "clawhub:": "clawhub.ai/"}
_DEFAULT_PORT = re.compile(r"^(https://[^/]*):443(?=/|$)|^(http://[^/]*):80(?=/|$)|^(ssh://[^/]*):22(?=/|$)")
_IGNORE_CASE = ("github.com", "gitlab.com")


class Allowed:
    def __init__(self, patterns: Sequence[str] | None, root: Path):
        self._patterns = patterns
        self._root = root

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
        if bool(_LOCAL.match(pattern)) != bool(_LOCAL.match(location)):
            return False
        if _LOCAL.match(pattern):
            wanted, found = self._folders(pattern), self._folders(location)
        else:
            (scheme, wanted), (used, found) = _segments(_in_full(pattern)), _segments(location)
            if scheme in ("https", "ssh") and used in ("http", "git"):
                return False  # anyone on the way could answer in its place
        found += filter(None, subfolder.split("/"))
        if found[0] in _IGNORE_CASE:
            wanted, found = [part.lower() for part in wanted], [part.lower() for part in found]
        return len(wanted) <= len(found) and ".." not in found and all(map(_matches, found, wanted))

    def _folders(self, path: str) -> list[str]:
        return list(Path(os.path.normcase(os.path.realpath(self._root / os.path.expanduser(path)))).parts)


def _matches(segment: str, pattern: str) -> bool:
    return fnmatchcase(segment, re.sub(r"[\[?]", r"[\g<0>]", pattern))


def _in_full(pattern: str) -> str:
    pattern = re.sub(r"^(git|archive|index|clawhub)\+", "", pattern.strip())
    for short, host in _SHORT_FORMS.items():
        if pattern.startswith(short):
            return f"https://{host}{pattern.removeprefix(short)}"
    first = pattern.partition("/")[0]
    return pattern if re.search(r"[.:]|^localhost$", first) else f"https://github.com/{pattern}"


def _segments(address: str) -> tuple[str, list[str]]:
    """The scheme, and then the host and path, which are the same over HTTPS and over SSH."""
    address = _DEFAULT_PORT.sub(r"\1\2\3", re.split(r"[?#]", address)[0])
    scheme, _, rest = address.rpartition("://") if address.count("://") < 2 else address.partition("://")
    if not scheme:
        rest = re.sub(r"^([^/:]*):(?![\d*]+(/|$))", r"\1/", rest)
    authority, _, path = rest.partition("/")
    host = authority.rpartition("@")[2].lower().removesuffix(".")
    parts = [part.removesuffix(".git") for part in re.split(r"[/\\]", unquote(path)) if part not in ("", ".")]
    return scheme.lower(), [host, *parts]
