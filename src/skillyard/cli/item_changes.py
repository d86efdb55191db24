"""What a change to a skill, rule or memory adds to the common flow: conflicts, findings and the token."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from skillyard.changes.content import File
from skillyard.cli import reports
from skillyard.cli.changing import ChangeFlags, carry_out, print_diff, print_diff_text, say_done
from skillyard.cli.findings import print_finding
from skillyard.cli.gate import accepting
from skillyard.cli.terminal import Styled, bold, dim, say, say_json
from skillyard.errors import Refusal
from skillyard.inventory.items import Kind
from skillyard.inventory.naming import check_name
from skillyard.inventory.project import Project
from skillyard.planning.audit_gate import AuditGate
from skillyard.planning.texts import MAIN, composed
from skillyard.util.wording import short_path
from skillyard.workspace import views
from skillyard.workspace.editing import Editor, Plan
from skillyard.workspace.requests import Create, Request, Update
from skillyard.workspace.versions import Conflict


class ItemChanger:
    def __init__(self, flags: ChangeFlags, gate: AuditGate | None = None, command: str | None = None) -> None:
        """A `command` other than those for items takes no token, so it shows none."""
        self.flags = flags
        self.editor = Editor(Path.cwd(), gate=gate or AuditGate(), command=command)

    def carry_out(self, request: Request, *, is_routine: bool = False) -> None:
        """Unless it is routine, a person at a terminal sees the change first."""
        try:
            plan = self.editor.plan(request)
            if not plan.blocking:
                root, save = plan.project.root, partial(self.editor.save, request)
                is_shown = self.flags.dry_run or (self.flags.may_ask and not is_routine)
                show = partial(print_diff, plan.in_project, root) if is_shown else None
                plan = carry_out(self.flags, root, save, show=show) or plan
        except Conflict as conflict:
            self.carry_out(self._merged(request, conflict), is_routine=True)
            return
        if self.flags.is_json:
            is_saved = plan.after and not plan.blocking and not self.flags.dry_run
            say_json({**views.plan(plan), "token": plan.after.token if is_saved and plan.after else None})
        else:
            self._print_outcome(plan)
        if plan.blocking:
            raise Refusal(f"The audit stops this text. To take the risk, add {accepting(plan.blocking)}")

    def check_free(self, kind: Kind, name: str, path: str = "", personal: bool = False) -> None:
        """So that no one writes a text for a name that cannot be had."""
        check_name(name, kind)
        self.editor.plan(Create(kind, name, {MAIN: composed(kind, name, "", "Trial.")}, path, personal))

    def _merged(self, request: Request, conflict: Conflict) -> Request:
        """The request with the merged text, if there is one and the user takes it. Else it raises."""
        if self.flags.is_json:
            say_json({"conflict": views.conflict(conflict)})
            raise conflict
        say(bold("Someone else has changed it. From theirs to yours:"))
        print_diff_text(conflict.diff)
        if isinstance(request, Update) and conflict.merged:
            if self.flags.may_ask and click.confirm("The two edits do not collide. Save both?", default=True):
                merged = {
                    name: one.data for name, one in conflict.merged.entries.items() if isinstance(one, File)
                }
                deleted = {name: None for name, text in request.files.items() if text is None}
                return replace(request, token=conflict.token, files={**deleted, **merged})
            say("The two edits do not collide; with --format json you get the merged text.")
        say(dim(f"The current token is {conflict.token}."))
        raise conflict

    def _print_outcome(self, plan: Plan) -> None:
        for finding in plan.findings:
            print_finding(replace(finding, fixable=False))
        reports.print_remarks(plan.remarks, "yellow")
        if plan.blocking:
            return
        if self.flags.dry_run or not plan.change.steps:
            say_done(self.flags, "Nothing to change.")
            return
        for step in plan.in_project.steps:
            verb = "delete" if step.after is None else "change" if step.before else "create"
            say(Styled(f"{verb:8}", "red" if step.after is None else "green"), short_path(step.path))
        token = f" The token is now {plan.after.token}." if plan.after and not self.editor.command else ""
        say_done(self.flags, f"Done. `{plan.project.command('undo')}` takes this back.{token}")


def owner_of(path: Path | None, personal: bool = False) -> str | None:
    """The folder that --path names, from the root."""
    if personal and path:
        raise click.UsageError(
            "A personal item belongs to no folder, so --global and --path exclude each other."
        )
    return Project.around(Path.cwd()).path_of(Path.cwd() / path) if path else None
