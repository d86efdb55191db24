"""What the commands that question the agent models have in common."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from skillyard.agents.basis import Basis
from skillyard.agents.listing import MISREAD, Entry, Scope, State
from skillyard.cli.terminal import Styled, say
from skillyard.errors import SkillyardError
from skillyard.skill.findings import Place
from skillyard.util.names import folded

if TYPE_CHECKING:
    from skillyard.doctor.editors import Sighting

_COLOURS = {
    MISREAD: "red",
    State.FULL: "green",
    State.CUT: "yellow",
    State.NAME_ONLY: "yellow",
    State.OMITTED: "red",
    State.DROPPED: "red",
    State.UNSEEN: "red",
}


def say_doubts(bases: Iterable[Basis]) -> None:
    """On stderr, which leaves JSON whole."""
    for basis in bases:
        if basis.doubt:
            say(Styled(basis.doubt, "yellow"), err=True)


def doubts_json(bases: Iterable[Basis]) -> dict[str, Any]:
    return {"unverified": {basis.agent.id: basis.doubt for basis in bases if basis.doubt}}


def state_label(state: str, width: int = 0) -> Styled:
    return Styled(state.ljust(width), _COLOURS.get(state, "cyan"))


def lost_text(entry: Entry) -> Styled:
    return Styled(f'"{entry.lost}"', "red", struck=True)


def entry_json(entry: Entry) -> dict[str, Any]:
    return {
        "name": entry.name,
        "path": str(entry.file.path) if entry.file else None,
        "builtin": entry.scope is Scope.BUILTIN,
        "state": entry.state,
        "misread": entry.misread is not None,
        "shown": entry.shown,
        "reason": entry.reason.text if entry.reason else None,
        "fix": entry.reason.fix if entry.reason and not entry.is_manual_only else None,
        "scope": entry.scope,
        "cost": entry.cost,
        "unpredictable": entry.unpredictable,
    }


def sighting_json(skill: "Sighting") -> dict[str, Any]:
    found = {"name": skill.name, "path": str(skill.file), "builtin": False, "scope": skill.scope}
    return found | {"state": skill.state, "shown": None, "reason": skill.reason}


def place_json(place: Place | None) -> dict[str, Any]:
    if place is None:
        return dict.fromkeys(("path", "line", "column"))
    return {"path": str(place.path), "line": place.line, "column": place.column}


def skill_names(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    from skillyard.doctor.survey import survey_of  # the commands that install need it for nothing else

    try:
        names = {skill.name for skill in survey_of(Path()).skills}
    except SkillyardError:
        return []
    # A shell puts a completion on the command line unquoted, and a name may come from a stranger.
    harmless = [name for name in names if re.fullmatch(r"\w[\w.:-]*", name)]
    return sorted(name for name in harmless if folded(name).startswith(folded(typed)))
