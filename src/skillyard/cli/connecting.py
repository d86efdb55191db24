"""What `connect` and `disconnect` share."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from skillyard.agents.agent import Agent
from skillyard.agents.connection.entries import Edit
from skillyard.agents.connection.plans import ConnectionPlan, as_far_as_possible
from skillyard.cli.changing import ChangeFlags, apply_change, say_done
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


def change_connection(
    root: Path,
    planner: Callable[[Sequence[Agent]], ConnectionPlan],
    agents: Sequence[Agent],
    flags: ChangeFlags,
    *,
    effect: str,
    idle: str,
    way_back: str,
) -> dict[str, Any]:
    """Returns the JSON. `effect` says what becomes of the project, with `{}` for the agents."""
    plan = as_far_as_possible(planner, agents)
    left_out = {agent.id: str(error) for agent, error in plan.left_out}
    able = [agent for agent in agents if agent.id not in left_out]
    for agent, error in plan.left_out:
        say(Styled(f"{agent.title} is left out: ", "red"), str(error), err=True)
    show = partial(_print_plan, root, plan, effect)
    apply_change(flags, root, plan.change, show=show, again=lambda: planner(able).change)
    if not plan.is_idle:
        say_done(
            flags, f"Done, for conversations that start from now on. `skillyard {way_back}` takes this back."
        )
    elif not (flags.is_json or left_out):
        say(idle)
    changes = [{"agent": agent.id, "path": str(path), **edit._asdict()} for agent, path, edit in plan.edits]
    report = {"project": str(root), "agents": [agent.id for agent in plan.agents], "changes": changes}
    return report | {"left_out": left_out}


def exit_if_incomplete(report: dict[str, Any]) -> None:
    if report["left_out"]:
        raise SystemExit(UnusableInput.exit_status)


def _print_plan(root: Path, plan: ConnectionPlan, effect: str) -> None:
    for (agent, path), rows in groupby(plan.edits, key=lambda row: row[:2]):
        say(bold(agent.title), "  ", str(path))
        for _, _, edit in rows:
            _print_edit(edit)
    if plan.agents:
        say(str(root), " ", effect.format(joined([agent.title for agent in plan.agents])))


def _print_edit(edit: Edit) -> None:
    remark = ", which is yours" if edit.action == "keep" else ""
    say("  ", Styled(f"{edit.action:7}", _COLOURS.get(edit.action)), edit.what, remark)
    if edit.value:
        text = edit.value if isinstance(edit.value, str) else json.dumps(edit.value, ensure_ascii=False)
        for line in text.splitlines():
            say(dim(f"{'':9}{line}"))
