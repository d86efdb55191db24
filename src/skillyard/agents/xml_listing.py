"""The `<available_skills>` element that Gemini CLI and OpenCode send: whole, unescaped, with no budget."""

import re
from collections.abc import Iterable, Sequence

from skillyard.agents import javascript
from skillyard.agents.listing import Budget, Entry, Reason, Scope, Sent, State

_OPENING = "<available_skills>\n"
_ELEMENT = """\
  <skill>
    <name>{}</name>
    <description>{}</description>
    <location>{}</location>
  </skill>
"""


def show(entry: Entry) -> None:
    """Lists a skill in full, and notes what that costs."""
    element = _ELEMENT.format(entry.name, entry.description, entry.file.path if entry.file else "")
    entry.shown = entry.description
    entry.cost = javascript.length(element)
    entry.size = len(element.encode(errors="replace"))


def builtin(name: str, text_size: int) -> Entry:
    """`text_size` is that of its description and location together."""
    size = len(_ELEMENT.format(name, "", "")) + text_size
    return Entry(name, Scope.BUILTIN, State.FULL, cost=size, size=size)


def withhold(entry: Entry, state: State, reason: Reason) -> None:
    entry.settle(state, reason)
    entry.shown, entry.cost, entry.size = None, 0, 0


def budget(entries: Iterable[Entry]) -> Budget:
    return Budget(None, sum(entry.cost for entry in entries), "characters")


def sent(request_text: str, known: Sequence[Entry] = ()) -> list[Sent]:
    # Elements are taken one after another, since a description may itself hold the closing tags.
    element = re.compile(_ELEMENT.format("(.*?)", "(.*?)", ".*?"), re.DOTALL)
    start = request_text.find(_OPENING + "  <skill>")
    position = start + len(_OPENING)
    found = []
    while start >= 0 and (match := element.match(request_text, position)):
        found.append(Sent(match[1], match[2]))
        position = match.end()
    return found
