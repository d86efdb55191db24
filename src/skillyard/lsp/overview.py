"""What `context` and `doctor` say about an open file, for an editor's side bar and status bar."""

from pathlib import Path
from typing import Any

from skillyard.doctor.problems import Problem, problems
from skillyard.errors import Refusal
from skillyard.inventory.inventory import Inventory
from skillyard.inventory.items import Item, Kind
from skillyard.lsp import verdicts
from skillyard.lsp.desk import Desk, agents_of
from skillyard.skill.findings import Severity

Json = dict[str, Any]

_NAMES_SHOWN = 3


def overview(desk: Desk, path: Path) -> Json:
    """The items that apply to a file or folder, nearest first, and the problems of its project."""
    inventory = Inventory.load(desk.root_for(path if path.is_dir() else path.parent))
    try:
        items = inventory.at(inventory.path_of(path))
    except Refusal:  # it lies outside the project
        items = [item for item in inventory.items if item.personal]
    survey = desk.survey(inventory.root)
    found = [
        one for one in problems(survey, agents_of(survey.project)) if one.kind.severity != Severity.ADVICE
    ]
    reported = {problem.place.path for problem in found if problem.place}
    unusable = [
        _problem(Severity.ERROR, inventory.shown(one.file), one.cause, one.file)
        for one in inventory.broken
        if one.file not in reported and not (one.item and one.item.kind is Kind.SKILL)
    ]
    return {
        "items": [_item(item, desk, inventory.root / item.path) for item in items],
        "problems": [*unusable, *map(_of_doctor, found)],
    }


def _item(item: Item, desk: Desk, start: Path) -> Json:
    states = []
    if item.kind is Kind.SKILL and (skill := verdicts.skill_at(desk.survey(start), item.file)):
        each, documented, _ = verdicts.judged(desk, start, skill)
        said = [*((one.chain.agent.title, one.state, one.chain.verdict) for one in each), *documented]
        states = [{"agent": title, "state": state, "meaning": meaning} for title, state, meaning in said]
    return {
        "kind": item.kind,
        "name": item.name,
        "folder": "~" if item.personal else f"/{item.path}",
        "uri": item.file.as_uri(),
        "description": item.description,
        "states": states,
    }


def _of_doctor(problem: Problem) -> Json:
    message = f"{problem.message} (fix: {problem.fix})" if problem.fix else problem.message
    place = (problem.place.path, problem.place.line) if problem.place else ()
    return _problem(problem.kind.severity, problem.heading(_NAMES_SHOWN), message, *place)


def _problem(severity: Severity, heading: str, message: str, file: Path | None = None, line: int = 1) -> Json:
    uri = file.as_uri() if file and file.is_file() else None
    return {"severity": severity, "heading": heading, "message": message, "uri": uri, "line": line - 1}
