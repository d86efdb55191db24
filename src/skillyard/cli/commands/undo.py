import click

from skillyard.changes.history import plan_undo
from skillyard.changes.plan import Step
from skillyard.cli.changing import turn_to_write
from skillyard.cli.installing import Manner, confirm, manner_options, settle, site_option
from skillyard.cli.terminal import bold, dim, say, say_json
from skillyard.findings.wording import short_path
from skillyard.packages import receipts
from skillyard.packages.site import Site


@click.command()
@click.argument("change_id", type=click.IntRange(1), required=False, metavar="[ID]")
@site_option
@manner_options
def command(change_id: int | None, site: Site, manner: Manner) -> None:
    """Take back the last change, or the one with this ID in `skillyard history`.

    It refuses if that would overwrite a later edit.
    """
    settle(site, read_only=manner.dry_run)
    change = plan_undo(site.root, change_id)
    steps = sorted((s for s in change.steps if s.path != receipts.file_for(site.root)), key=lambda s: s.path)
    if not manner.is_json:
        _print(change.summary, steps)
    if manner.may_ask:
        confirm()
    if not manner.dry_run:
        with turn_to_write(site.root) as writer:
            writer.apply(plan_undo(site.root, change.undoes))
    if manner.is_json:
        changes = [{"path": str(step.path), "action": _action(step)} for step in steps]
        say_json({"undoes": change.undoes, "summary": change.summary, "changes": changes})
    else:
        say(dim("Nothing was changed: this was a dry run." if manner.dry_run else "Done."))


def _print(summary: str, steps: list[Step]) -> None:
    say(bold(summary))
    for step in steps:
        say(f"  {_action(step):9}", short_path(step.path))


def _action(step: Step) -> str:
    return "restore" if step.after else "delete"
