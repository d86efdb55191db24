"""What `enable`, `disable` and `fit` share."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import click

from skillyard.agents.agent import Agent
from skillyard.agents.editing.edits import BeyondProject, Edit
from skillyard.agents.switching import Mode
from skillyard.changes.plan import Change
from skillyard.cli.changing import ChangeFlags, apply_change, say_done
from skillyard.cli.surveying import state_label
from skillyard.cli.terminal import Styled, bold, dim, say, say_json
from skillyard.doctor.pruning import switching
from skillyard.doctor.pruning.switching import Outcome
from skillyard.doctor.survey import survey_of
from skillyard.errors import Refusal
from skillyard.install.patching import with_patches
from skillyard.inventory.project import PATCHES_FOLDER
from skillyard.util.wording import joined, short_path

beyond_option = click.option(
    "--global", "-g", "beyond", is_flag=True, help="Allow changes that reach beyond this project."
)


def switch(names: Sequence[str], mode: Mode, agents: list[Agent], beyond: bool, flags: ChangeFlags) -> None:
    def planned() -> tuple[Path, switching.SwitchPlan]:
        survey = survey_of(Path.cwd())
        asked = agents or survey.project.agents
        return survey.project.root, switching.plan(survey, names, mode, asked, beyond=beyond)

    root, plan = planned()
    is_applied = apply(flags, root, plan.change, partial(_print, plan.outcomes), lambda: planned()[1].change)
    if flags.is_json:
        say_json({"applied": is_applied, "agents": {one.agent.id: _json(one) for one in plan.outcomes}})
    if failed := plan.failures(are_named=bool(agents)):
        titles = joined([one.agent.title for one in failed])
        needs_global = any(isinstance(one.obstacle, BeyondProject) for one in failed)
        fix = " Add --global, or name only the other agents with --agent." if needs_global else ""
        raise Refusal(f"Not done for {titles}.{fix}")


def apply(
    flags: ChangeFlags,
    root: Path,
    change: Change,
    show: Callable[[], None],
    again: Callable[[], Change] | None = None,
) -> bool:
    patched_again = again and (lambda: with_patches(again(), root))
    whole = with_patches(change, root)
    is_applied = apply_change(flags, root, whole, show=show, again=patched_again)
    patches = [short_path(step.path) for step in whole.steps if PATCHES_FOLDER in step.path.parts]
    if patches and is_applied and not flags.is_json:
        say(f"This edits installed files, so commit {joined(patches, 3)} with the lock.")
    if any(step.before != step.after for step in change.steps):
        say_done(flags, "Saved, for conversations that start from now on. `skillyard undo` takes this back.")
    elif not flags.is_json:
        say(dim("Nothing to change."))
    return is_applied


def print_edits(edits: Sequence[Edit], limit: int | None = None) -> None:
    for path, group in groupby(edits, key=lambda edit: edit.path):
        texts = [edit.text for edit in group]
        say("  ", short_path(path))
        for text in texts[:limit]:
            say(dim(f"    {text}"))
        if limit and texts[limit:]:
            say(dim(f"    and {len(texts) - limit:,} more; --verbose lists them"))


def edits_json(edits: Sequence[Edit]) -> list[dict[str, str]]:
    return [{"path": str(edit.path), "edit": edit.text} for edit in edits]


def _print(outcomes: Sequence[Outcome]) -> None:
    for outcome in outcomes:
        moves = outcome.after is not outcome.before
        states = (state_label(outcome.before), " -> ") if moves else ("stays ",)
        say(bold(f"{outcome.agent.title:13}"), *states, state_label(outcome.after))
        print_edits(outcome.edits)
        if outcome.obstacle:
            say("  ", Styled("not done: ", "yellow"), str(outcome.obstacle))
        elif outcome.remark:
            say(dim(f"  {outcome.remark}"))


def _json(outcome: Outcome) -> dict[str, Any]:
    return {
        "before": outcome.before,
        "after": outcome.after,
        "remark": outcome.remark,
        "obstacle": outcome.obstacle and str(outcome.obstacle),
        "edits": edits_json(outcome.edits),
    }
