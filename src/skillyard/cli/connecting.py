"""The course that `connect` and `disconnect` share: plan, show, ask, apply."""

import json
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from typing import Any

from skillyard.agents.connection.entries import Edit
from skillyard.agents.connection.plans import Plan
from skillyard.cli.changing import turn_to_write
from skillyard.cli.installing import ChangeFlags, confirm
from skillyard.cli.terminal import Styled, bold, dim, say
from skillyard.errors import UnusableInput
from skillyard.inventory.project import Project
from skillyard.util.wording import joined

_COLOURS = {"add": "green", "update": "yellow", "remove": "red"}


def project_root() -> Path:
    project = Project.around(Path.cwd())
    if project.is_too_wide:
        raise UnusableInput(f"{project.root} is not a project. Run this in a project's folder.")
    return project.root


def carry_out(root: Path, planned: Callable[[], Plan], flags: ChangeFlags, effect: str) -> Plan:
    """`effect` says what becomes of the project, with `{}` for the agents."""
    plan = planned()
    if not flags.is_json:
        _print_edits(plan)
        if plan.agents:
            say(str(root), " ", effect.format(joined([agent.title for agent in plan.agents])))
    if plan.is_idle or flags.dry_run:
        return plan
    if flags.may_ask:
        confirm()
    with turn_to_write(root) as writer:
        writer.apply((plan := planned()).change)  # the agents write to these files too
    return plan


def print_outcome(plan: Plan, flags: ChangeFlags, *, idle: str, way_back: str) -> None:
    if plan.is_idle:
        say(idle)
    elif flags.dry_run:
        say(dim("Nothing was changed: this was a dry run."))
    else:
        say(dim(f"Done, for conversations that start from now on. `skillyard {way_back}` takes this back."))


def plan_json(root: Path, plan: Plan) -> dict[str, Any]:
    changes = [{"agent": agent.id, "path": str(path), **edit._asdict()} for agent, path, edit in plan.edits]
    return {"project": str(root), "agents": [agent.id for agent in plan.agents], "changes": changes}


def _print_edits(plan: Plan) -> None:
    for (agent, path), rows in groupby(plan.edits, key=lambda row: row[:2]):
        say(bold(agent.title), "  ", str(path))
        for _, _, edit in rows:
            _print_edit(edit)


def _print_edit(edit: Edit) -> None:
    remark = ", which is yours" if edit.action == "keep" else ""
    say("  ", Styled(f"{edit.action:7}", _COLOURS.get(edit.action)), edit.what, remark)
    if edit.value:
        text = edit.value if isinstance(edit.value, str) else json.dumps(edit.value, ensure_ascii=False)
        for line in text.splitlines():
            say(dim(f"{'':9}{line}"))
