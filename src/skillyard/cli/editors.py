"""The part of `doctor`'s report that is about the editors."""

from collections import Counter
from typing import Any

from skillyard.agents.editors import Editor
from skillyard.agents.listing import State
from skillyard.cli.instructions import instructions_json
from skillyard.cli.surveying import state_label
from skillyard.cli.terminal import bold, dim, say, say_fix
from skillyard.doctor.editors import Finds, Sighting
from skillyard.util.wording import counted, joined, short_path

_NAMES_IN_A_LINE = 5
_WORDS = {State.FULL: "at the start", State.DEFERRED: "when needed", State.UNSEEN: "never"}


def editor_json(found: Finds) -> dict[str, Any]:
    return {
        "verified": False,
        "verification": "unverified",
        "basis": "documentation",
        "skills": [sighting_json(skill) for skill in found.skills],
        "instructions": instructions_json(found.instructed),
        "shortfalls": [
            {"kind": one.mishap, "path": str(one.file), "message": one.cause, "fix": one.fix}
            for one in found.instructed.shortfalls
        ],
    }


def print_editor(editor: Editor, found: Finds, verbose: bool) -> None:
    say()
    say(bold(editor.title), dim("  unverified: from its documentation"))
    names = [skill.name for skill in found.skills if skill.state is not State.UNSEEN]
    say(f"  finds {counted(len(names), 'skill')}", f": {joined(names, _NAMES_IN_A_LINE)}" if names else "")
    if unseen := sorted({skill.name for skill in found.skills} - set(names)):
        say(f"  does not find {joined(unseen, _NAMES_IN_A_LINE)}")
    if files := [short_path(entry.path) for entry in found.instructed.loaded]:
        say(f"  loads {joined(files, _NAMES_IN_A_LINE)}")
    if rules := Counter(entry.state for entry in found.instructed.entries if entry.is_rule):
        say("  gets rules: ", ", ".join(f"{rules[s]:,} {words}" for s, words in _WORDS.items() if rules[s]))
    for shortfall in found.instructed.shortfalls:
        say(f"  {short_path(shortfall.file)}: {shortfall.cause}")
        say_fix(shortfall.fix, "  ")
    if verbose:
        for skill in found.skills:
            say("  ", state_label(skill.state, 11), skill.name, dim(f"  {short_path(skill.file)}"))
        for entry in found.instructed.entries:
            say("  ", state_label(entry.state, 11), short_path(entry.path))


def print_sighting(editor: Editor, skill: Sighting) -> None:
    verdict = "does not find it" if skill.state is State.UNSEEN else "finds it"
    because = f": {skill.reason}" if skill.reason else ""
    say(bold(editor.title), f"  {verdict}{because}", dim("  (unverified: from its documentation)"))


def sighting_json(skill: Sighting) -> dict[str, Any]:
    found = {"name": skill.name, "path": str(skill.file), "builtin": False, "scope": skill.scope}
    return found | {"state": skill.state, "shown": None, "reason": skill.reason}
