import click

from skillyard.changes.history import plan_undo
from skillyard.changes.plan import Step
from skillyard.cli.changing import turn_to_write
from skillyard.cli.installing import ChangeFlags, change_flags, confirm, project_option, settle
from skillyard.cli.terminal import bold, dim, say, say_json
from skillyard.inventory import installed_state
from skillyard.inventory.ignored import Ignored
from skillyard.inventory.project import Project
from skillyard.util.wording import short_path


@click.command()
@click.argument("change_id", type=click.IntRange(1), required=False, metavar="[ID]")
@project_option
@change_flags
def command(change_id: int | None, project: Project, flags: ChangeFlags) -> None:
    """Take back the last change, or the one with this ID in `skillyard history`.

    It refuses if that would overwrite a later edit.
    """
    settle(project, read_only=flags.dry_run)
    change = plan_undo(project.root, change_id, Ignored(project.root).extras)
    steps = sorted(
        (s for s in change.steps if s.path != installed_state.file_for(project.root)), key=lambda s: s.path
    )
    if not flags.is_json:
        _print(change.summary, steps)
    if flags.may_ask:
        confirm()
    if not flags.dry_run:
        with turn_to_write(project.root) as writer:
            writer.apply(plan_undo(project.root, change.undoes, Ignored(project.root).extras))
    if flags.is_json:
        changes = [{"path": str(step.path), "action": _action(step)} for step in steps]
        say_json({"undoes": change.undoes, "summary": change.summary, "changes": changes})
    else:
        say(dim("Nothing was changed: this was a dry run." if flags.dry_run else "Done."))


def _print(summary: str, steps: list[Step]) -> None:
    say(bold(summary))
    for step in steps:
        say(f"  {_action(step):9}", short_path(step.path))


def _action(step: Step) -> str:
    return "restore" if step.after else "delete"
