"""An update as Markdown, for the text of a pull request."""

import re
from collections.abc import Iterator

from skillyard.cli.reports import capabilities_gained, notable_findings
from skillyard.cli.terminal import say
from skillyard.planning.report import Action, Report
from skillyard.util.wording import joined, printable

_HEADINGS = {
    "Versions": (Action.FOLLOW,),
    "Added": (Action.ADD, Action.ADOPT),
    "Renamed": (Action.RENAME,),
    "Retired": (Action.RETIRE, Action.REMOVE, Action.RELEASE),
    "Changed": (Action.UPDATE,),
}
_MAX_LINES = 100  # under each heading, since forges limit the length of that text


def print_summary(report: Report) -> None:
    conflicts = [
        (key, f"your edits conflict with the source in {joined(list(found.files), 3)}")
        for key, found in report.conflicts.items()
    ]
    sections = {"Left as it was": [*conflicts, *((one.key, one.text) for one in report.problems)]}
    for heading, actions in _HEADINGS.items():
        sections[heading] = [(one.key, one.detail) for one in report.effects if one.action in actions]
    sections["Capabilities gained"] = [
        (v.name, text) for v in report.verdicts if (text := capabilities_gained(v))
    ]
    sections["Audit findings"] = [(v.name, text) for v in report.verdicts if (text := notable_findings(v))]
    lines = [line for heading, rows in sections.items() if rows for line in _section(heading, rows)]
    for line in lines[:-1] or ["Already up to date."]:
        say(line)


def _section(heading: str, rows: list[tuple[str, str]]) -> Iterator[str]:
    yield from (f"### {heading}", "")
    for key, text in rows[:_MAX_LINES]:
        yield f"- {_code(key)}: {_plain(text)}"
    if rows[_MAX_LINES:]:
        yield f"- and {len(rows) - _MAX_LINES:,} more"
    yield ""


def _plain(text: str) -> str:
    """Names come from strangers, so a word that could be markup, a link or a mention becomes code."""
    words = (re.fullmatch(r"(.*?)([,;:.]?)", word) for word in printable(text).split())
    return " ".join(
        word[0] if re.fullmatch(r"[A-Za-z0-9-]*|v?[\d.]+", word[1]) else _code(word[1]) + word[2]
        for word in words
        if word
    )


def _code(text: str) -> str:
    return "`" + printable(text).replace("`", "'") + "`"
