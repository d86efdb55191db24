"""The course of a change to an item: plan, show, ask, save."""

from dataclasses import replace
from pathlib import Path

import click

from skillyard.changes.content import File
from skillyard.cli import reports
from skillyard.cli.changing import print_diff, print_diff_text, turn_to_write
from skillyard.cli.findings import print_finding
from skillyard.cli.installing import ChangeFlags, confirm, scope_flag
from skillyard.cli.terminal import Styled, bold, dim, say, say_json
from skillyard.errors import Refusal
from skillyard.planning.audit_gate import AuditGate
from skillyard.util.wording import short_path
from skillyard.workspace import views
from skillyard.workspace.editing import Editor, Plan
from skillyard.workspace.requests import Request, Update
from skillyard.workspace.versions import Conflict


class Session:
    def __init__(self, flags: ChangeFlags, gate: AuditGate | None = None, command: str | None = None) -> None:
        """A `command` other than those for items takes no token, so it shows none."""
        self.flags = flags
        self.editor = Editor(Path.cwd(), gate=gate or AuditGate(), command=command)

    def carry_out(self, request: Request, *, is_routine: bool = False) -> None:
        """Unless it is routine, a person at a terminal sees the change first."""
        try:
            plan = self.editor.plan(request)
            is_asked = self.flags.may_ask and not is_routine
            if (is_asked or self.flags.dry_run) and not self.flags.is_json and not plan.blocking:
                print_diff(plan.in_project, plan.project.root)
                if is_asked:
                    confirm()
            if not self.flags.dry_run and not plan.blocking:
                with turn_to_write(plan.project.root) as writer:
                    plan = self.editor.save(request, writer)
        except Conflict as conflict:
            self.carry_out(self._merged(request, conflict), is_routine=True)
            return
        if self.flags.is_json:
            is_saved = plan.after and not plan.blocking and not self.flags.dry_run
            say_json({**views.plan(plan), "token": plan.after.token if is_saved and plan.after else None})
        else:
            self._print_outcome(plan)
        if plan.blocking:
            rules = " ".join(f"--accept {rule}" for rule in sorted({one.rule for one in plan.blocking}))
            raise Refusal(f'The audit stops this text. To take the risk, add {rules} --reason "WHY"')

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
            say(
                dim(
                    "Nothing was changed: this was a dry run." if self.flags.dry_run else "Nothing to change."
                )
            )
            return
        for step in plan.in_project.steps:
            verb = "delete" if step.after is None else "change" if step.before else "create"
            say(Styled(f"{verb:8}", "red" if step.after is None else "green"), short_path(step.path))
        token = f" The token is now {plan.after.token}." if plan.after and not self.editor.command else ""
        say(dim(f"Done. `skillyard undo{scope_flag(plan.project)}` takes this back.{token}"))
