"""What lint and the audit find in a buffer, and the edit that mends it."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from lsprotocol import types

from skillyard.changes.content import File, Folder
from skillyard.checks.audit.gate import judge
from skillyard.checks.audit.targets import read_target
from skillyard.checks.lint import files
from skillyard.checks.lint.linter import check_rule_names, lint_source
from skillyard.errors import UnusableInput
from skillyard.inventory import config
from skillyard.inventory.config import Acceptance
from skillyard.inventory.parsing import Unreadable, about_note
from skillyard.inventory.project import Project
from skillyard.lsp.buffers import Buffer, Role
from skillyard.lsp.desk import Desk
from skillyard.skill import saved
from skillyard.skill.findings import Finding, Place, Severity
from skillyard.skill.limits import MAX_FILE_BYTES, PastLimit
from skillyard.util.wording import printable

SOURCE = "skillyard"
FIX_ALL = f"source.fixAll.{SOURCE}"

_SEVERITIES = {
    Severity.MEDIUM: types.DiagnosticSeverity.Warning,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.ADVICE: types.DiagnosticSeverity.Information,
    Severity.LOW: types.DiagnosticSeverity.Hint,
}
_LINE_IN_MESSAGE = re.compile(r"^(\d+): |\(at line (\d+), column \d+\)")
_NAME_IN_MESSAGE = re.compile(r"(?:Expected|got) `[^`]+`|`([^`]+)`|'([^']+)'")


@dataclass(frozen=True)
class Linted:
    findings: list[Finding] = field(default_factory=list)
    fixed: str | None = None
    """The buffer's text as `lint --fix` would leave it."""


def lint(desk: Desk, buffer: Buffer, others: Sequence[files.NamedSkill] = ()) -> Linted:
    if buffer.is_too_large:
        limit = PastLimit(f"this is larger than Skillyard's limit of {MAX_FILE_BYTES >> 20} MiB")
        return Linted([files.unreadable(buffer.path, limit)])
    if not buffer.skill_file:
        return Linted(_why_unusable(buffer))
    if not (source := desk.source_of(buffer.skill_file)):
        return Linted()
    try:
        report = lint_source(buffer.skill_file, source, desk.project_for(buffer.path), others)
    except UnusableInput as error:
        return Linted([files.unreadable(buffer.path, error)])
    fixed = (saved.decode(edit.after).text for edit in report.edits if edit.path == buffer.path)
    return Linted(_in(buffer, report.findings), next((text for text in fixed if text != buffer.text), None))


def audit_alone(desk: Desk, buffer: Buffer) -> list[Finding]:
    """Quick, since it leaves out a skill's other files. Only with those can an acceptance be told to hold."""
    if buffer.role is Role.CONFIG or buffer.is_too_large:
        return []
    folder = (buffer.skill_file or buffer.path).parent
    accepted = _accepted(desk.project_for(buffer.path))
    verdict = judge(folder.name, Folder(_own_entry(buffer, folder)), accepted=accepted, root=folder)
    undecided = {acceptance.rule for acceptance in accepted if buffer.skill_file}
    return [finding for finding in _in(buffer, verdict.unaccepted) if finding.rule not in undecided]


def audit_whole(desk: Desk, buffer: Buffer) -> list[Finding] | None:
    """With the rest of its skill. None where that can add nothing."""
    if not buffer.skill_file or not buffer.skill_file.exists() or buffer.is_too_large:
        return None
    folder = buffer.skill_file.parent
    project = desk.project_for(buffer.path)
    # As in `audit`, a skill does not get to vouch for itself.
    accepted = () if project.root.is_relative_to(folder.resolve()) else _accepted(project)
    content = Folder({**read_target(folder)[0].entries, **_own_entry(buffer, folder)})
    return _in(buffer, judge(folder.name, content, accepted=accepted, root=folder).unaccepted)


def diagnostic(buffer: Buffer, finding: Finding) -> types.Diagnostic:
    lines = [finding.message, *([f"Fix: {finding.fix}"] if finding.fix else [])]
    return types.Diagnostic(
        buffer.span_of(finding.place),
        "\n".join(map(printable, lines)),
        severity=_SEVERITIES.get(finding.severity, types.DiagnosticSeverity.Error),
        code=str(finding.rule),
        source=SOURCE,
    )


def fixes(buffer: Buffer, linted: Linted, selection: types.Range) -> list[types.CodeAction]:
    """Mistakes are mended together, since mending one alone can make an agent read the file worse."""
    if linted.fixed is None:
        return []
    edit = types.WorkspaceEdit({buffer.uri: [buffer.edit_to(linted.fixed)]})
    actions = [types.CodeAction("Mend all, as `skillyard lint --fix` does", FIX_ALL, edit=edit)]
    fixable = [finding for finding in linted.findings if finding.fixable]
    if here := [one for one in fixable if selection.start.line < one.place.line <= selection.end.line + 1]:
        more = f" (and {len(fixable) - 1} more)" if len(fixable) > 1 else ""
        actions.append(
            types.CodeAction(
                printable(f"Fix: {here[0].fix}{more}"),
                types.CodeActionKind.QuickFix,
                [diagnostic(buffer, finding) for finding in here],
                is_preferred=True,
                edit=edit,
            )
        )
    return actions


def _in(buffer: Buffer, findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.place.path == buffer.path]


def _own_entry(buffer: Buffer, folder: Path) -> dict[str, File]:
    return {buffer.path.relative_to(folder).as_posix(): File(buffer.data)}


def _accepted(project: Project) -> Sequence[Acceptance]:
    with suppress(UnusableInput):
        return project.accepted(private=True)
    return ()


def _why_unusable(buffer: Buffer) -> list[Finding]:
    """For a rule, a memory or the settings, which commands either take or refuse."""
    try:
        if buffer.role is Role.CONFIG:
            check_rule_names(config.parse(buffer.data, buffer.path), buffer.path)
        else:
            about_note(buffer.data, "" if buffer.role is Role.RULE else None)
    except (UnusableInput, Unreadable, PastLimit) as error:
        message = str(error).removeprefix(f"{buffer.path}:").strip()
        return [files.UNREADABLE.at(_place_named_in(message, buffer), message)]
    return []


def _place_named_in(message: str, buffer: Buffer) -> Place:
    """The readers of these files keep no positions, but their messages name a line, a key or a value."""
    if line := _LINE_IN_MESSAGE.search(message):
        return Place(buffer.path, int(line[1] or line[2]))
    if message.endswith("(at end of document)"):
        return Place(buffer.path, buffer.text.rstrip().count("\n") + 1)
    for quoted in _NAME_IN_MESSAGE.finditer(message):
        name = re.escape((quoted[1] or quoted[2] or "").partition("[")[0].rpartition(".")[2])
        if name and (found := re.search(rf"(?m)^[^#\n]*?(?<![\w-])({name})(?![\w-])", buffer.text)):
            return Place.of(buffer.path, buffer.text, *found.span(1))
    return Place(buffer.path)
