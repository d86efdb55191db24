from functools import partial

import click

from skillyard.changes.plan import Step
from skillyard.cli import options
from skillyard.cli.changing import ChangeFlags, apply_change, change_flags, say_done, settle
from skillyard.cli.terminal import bold, say, say_json
from skillyard.inventory import installed_state
from skillyard.inventory.project import Project
from skillyard.util.wording import short_path
from skillyard.workspace.undoing import plan_undo


@click.command()
@click.argument("change_id", type=click.IntRange(1), required=False, metavar="[ID]")
@options.project
@change_flags
def command(change_id: int | None, project: Project, flags: ChangeFlags) -> None:
    """Take back the last change, or the one with this ID in `skillyard history`.

    It refuses if that would overwrite a later edit.
    """
    root = project.root
    settle(project, read_only=flags.dry_run)
    change = plan_undo(root, change_id)
    steps = sorted(
        (s for s in change.steps if s.path != installed_state.file_for(root)), key=lambda s: s.path
    )
    show = partial(_print, change.summary, steps)
    apply_change(flags, root, change, show=show, again=lambda: plan_undo(root, change.undoes))
    if flags.is_json:
        changes = [{"path": str(step.path), "action": _action(step)} for step in steps]
        say_json({"undoes": change.undoes, "summary": change.summary, "changes": changes})
    say_done(flags, "Done.")


def _print(summary: str, steps: list[Step]) -> None:
    say(bold(summary))
    for step in steps:
        say(f"  {_action(step):9}", short_path(step.path))


def _action(step: Step) -> str:
    return "restore" if step.after else "delete"
