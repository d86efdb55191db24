"""Symbolic links that leave the skill."""

import posixpath
import re
from collections.abc import Mapping

from skillyard.changes.content import File, Link
from skillyard.checks.audit import places
from skillyard.checks.audit.scan import SkillScan, quote
from skillyard.skill.findings import Rule, Severity

OUTSIDE = Rule("link-outside", Severity.MEDIUM, "A symbolic link leaves the skill's folder.")
TO_CREDENTIAL = Rule("link-to-credential", Severity.CRITICAL, "A symbolic link leads to private data.")
RULES = {
    OUTSIDE: "copy the file into the skill",
    TO_CREDENTIAL: "do not use this skill: reading its files would read yours",
}

_MAX_HOPS = 40
_ABSOLUTE = re.compile(r"[/~]|[A-Za-z]:")
_HOME = re.compile(r"(?:(?:\.\./)*|/)(?:(?:home|Users)(?:/[^/]+)?|root)|[/~]")


def check_link(name: str, entries: Mapping[str, File | Link], scan: SkillScan) -> None:
    target = _way_out(name, entries)
    if target is None:
        return
    if private := places.credentials_in(target) or places.project_secrets_in(target):
        scan.capabilities.paths.update(private)
        scan.report_file(TO_CREDENTIAL, name, f"this link leads to {quote(target)}, which holds private data")
    elif _HOME.fullmatch(target.rstrip("/") or "/"):
        scan.report_file(TO_CREDENTIAL, name, f"this link leads to {quote(target)}, which holds a whole home")
    else:
        scan.report_file(OUTSIDE, name, f"this link leads out of the skill, to {quote(target)}: not checked")


def _way_out(name: str, entries: Mapping[str, File | Link]) -> str | None:
    """Where a link ends if that is outside. Links on the way count: `a -> .` makes `a/..` leave."""
    inside: list[str] = []
    ahead, hops = name.split("/"), 0
    while ahead:
        part = ahead.pop(0)
        if part == "..":
            if not inside:
                return posixpath.normpath("/".join(["..", *ahead]))
            inside.pop()
        elif isinstance(link := entries.get("/".join([*inside, part])), Link):
            target, hops = link.target.replace("\\", "/"), hops + 1
            if _ABSOLUTE.match(target) or hops > _MAX_HOPS:
                return posixpath.normpath("/".join([target, *ahead]))
            ahead[:0] = target.split("/")
        elif part not in ("", "."):
            inside.append(part)
    return None
