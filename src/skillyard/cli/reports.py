"""Prints what a change to the installed skills does, and what stands in its way."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from msgspec.structs import asdict, replace

from skillyard.checks import formats
from skillyard.checks.audit.gate import Verdict
from skillyard.cli.findings import print_finding
from skillyard.cli.gate import accepting
from skillyard.cli.terminal import Styled, Text, bold, dim, say, say_fix
from skillyard.inventory.project import Project
from skillyard.planning.report import Action, CommonRemark, Effect, Remark, Report
from skillyard.skill.findings import Severity
from skillyard.util.wording import counted, joined

_FOLLOWS_THE_SKILL = (Action.LINK, Action.COPY, Action.UNLINK)
_COLOURS = {
    Action.REMOVE: "red",
    Action.RETIRE: "red",
    Action.UNLINK: "red",
    Action.RENAME: "yellow",
    Action.UPDATE: "yellow",
    Action.RELEASE: "yellow",
}
_CAPABILITIES = {
    "hosts": "contacts",
    "programs": "runs",
    "variables": "reads",
    "paths": "opens",
    "tools": "is granted",
    "servers": "needs MCP",
}
_DRIFT = {
    Action.LINK: "the link {} is missing or broken",
    Action.COPY: "the copy {} is missing or out of date",
    Action.UNLINK: "{} is left over",
    Action.CARRY: "an edit in its copy has not reached {}",
    Action.COMPILE: "out of step with the project's rules",
}
_MAX_NAMES = 8
# Past these, the output is made shorter: a line for each skill, or one for them all.
_FEW_SKILLS = 10
_FEW_FINDINGS = 6
_FEW_REMARKS = 3


def print_effects(report: Report) -> None:
    main = {effect.key for effect in report.effects if effect.action not in _FOLLOWS_THE_SKILL}
    shown = [e for e in report.effects if e.action not in _FOLLOWS_THE_SKILL or e.key not in main]
    verdicts = {verdict.name: verdict for verdict in report.verdicts}
    width = max((len(effect.key) for effect in shown if effect.action is not Action.FOLLOW), default=0)
    for effect in shown:
        label = Styled(f"{effect.action:8}", _COLOURS.get(effect.action, "green"))
        start: list[Text] = [
            label,
            bold(effect.key),
            " " * max(2, width - len(effect.key) + 2),
            dim(effect.detail),
        ]
        is_audited = effect.key in verdicts and effect.action is not Action.RESTORE
        lines = _audit_lines(verdicts[effect.key], effect) if is_audited else []
        if len(shown) > _FEW_SKILLS:
            say(*start, *(part for line in lines for part in ("; ", *line)))
        else:
            say(*start)
            for line in lines:
                say(" " * 8, *line)


def still_to_do(report: Report) -> list[Remark]:
    """The problems of a sync that has not been made, then its effects. The last says what mends those."""
    remarks = [Remark(effect.key, _DRIFT[effect.action].format(effect.detail)) for effect in report.effects]
    if remarks:
        remarks[-1] = replace(remarks[-1], fix="run `skillyard sync`")
    return [*report.problems, *remarks]


def print_remarks(remarks: Iterable[Remark], colour: str | None) -> None:
    for remark in _grouped(_folded(list(remarks))):
        first, *rest = remark.text.split("\n")
        say(Styled(remark.key, colour, bold=True), ": ", first)
        for line in rest:
            say("  ", line)
        say_fix(remark.fix, "  ")


def _grouped(remarks: list[Remark]) -> list[Remark]:
    """Equal remarks are said once, with all their names."""
    equal: dict[tuple[str, str | None], list[Remark]] = defaultdict(list)
    for remark in remarks:
        equal[remark.text, remark.fix].append(remark)
    return [replace(group[0], key=joined([one.key for one in group], _MAX_NAMES)) for group in equal.values()]


def _folded(remarks: list[Remark]) -> list[Remark]:
    topics = defaultdict(list)
    for remark in remarks:
        if isinstance(remark, CommonRemark):
            topics[remark.topic].append(remark)
    for topic, group in topics.items():
        if len(group) > _FEW_REMARKS:
            names = joined([remark.key for remark in group], _MAX_NAMES)
            things = (thing for remark in group for thing in remark.things)
            remarks = [remark for remark in remarks if remark not in group]
            remarks.append(
                CommonRemark.about(names, topic, things, "`--format json` has this for each skill")
            )
    return remarks


def print_conflicts(report: Report, project: Project, *, laid_out: bool) -> None:
    for key, found in report.conflicts.items():
        say(Styled(key, "red", bold=True), ": your edits conflict with the source, so it stays as it is")
        for name, conflict in found.files.items():
            say(f"  {name}: ", dim(conflict.cause))
        if laid_out:
            say(f"  mine/, theirs/ and merged/ are in {found.folder}")
            say_fix(
                f"edit the files in merged/, then run `{project.command('update', key, '--resolved')}`", "  "
            )
            say("       or choose a side for these files, with --keep-mine or --take-theirs")


def print_blocked(report: Report) -> None:
    findings = [finding for verdict in report.blocked for finding in verdict.blocking]
    if len(findings) > _FEW_FINDINGS and len(report.blocked) > 1:
        for verdict in report.blocked:
            first, rules = verdict.blocking[0], sorted({finding.rule for finding in verdict.blocking})
            summary = f"{counted(len(verdict.blocking), 'finding')} of {joined(rules)}"
            say(bold(verdict.name), ": ", Styled(summary, "red"), dim(f", such as: {first.message}"))
        say(dim("`skillyard audit SOURCE` shows each finding in its place."))
    else:
        for finding in findings[:_FEW_FINDINGS]:
            print_finding(finding)
        if rest := findings[_FEW_FINDINGS:]:
            say(dim(f"`skillyard audit SOURCE` shows {counted(len(rest), 'more finding')}."))
    names = joined([verdict.name for verdict in report.blocked], _MAX_NAMES)
    say(Styled(f"The audit stopped {names}.", "red", bold=True), " Nothing was changed.")
    say(f"To take this risk, for this content only, run the command again with {accepting(findings)}")


def report_json(report: Report) -> dict[str, Any]:
    return {
        "changes": [as_json(effect) for effect in report.effects],
        "problems": [as_json(remark) for remark in report.problems],
        "notes": [as_json(remark) for remark in report.notes],
        "conflicts": [
            {"name": key, "files": list(found.files), "folder": str(found.folder)}
            for key, found in report.conflicts.items()
        ],
        "audit": [
            {
                "name": verdict.name,
                "blocked": bool(verdict.blocking),
                "gained": verdict.gained.by_kind(),
                "findings": [formats.as_json(finding) for finding in verdict.findings],
            }
            for verdict in report.verdicts
        ],
    }


def as_json(item: Effect | Remark) -> dict[str, Any]:
    fields = asdict(item)
    fields.pop("topic", None)
    return {"name": fields.pop("key"), **fields}


def capabilities_gained(verdict: Verdict) -> str:
    gained = verdict.gained.by_kind()
    return "; ".join(
        f"{verb} {joined(gained[kind], _MAX_NAMES)}" for kind, verb in _CAPABILITIES.items() if gained[kind]
    )


def notable_findings(verdict: Verdict) -> str:
    notable = [finding for finding in verdict.findings if finding.severity is not Severity.LOW]
    rules = joined(sorted({finding.rule for finding in notable}))
    return f"{counted(len(notable), 'audit finding')}: {rules}" if notable else ""


def _audit_lines(verdict: Verdict, effect: Effect) -> list[list[Text]]:
    lines: list[list[Text]] = []
    if gained := capabilities_gained(verdict):
        is_known = effect.action in (Action.UPDATE, Action.RENAME)
        lines.append([Styled("now also ", "yellow") if is_known else "", gained])
    if findings := notable_findings(verdict):
        lines.append([Styled(findings, "yellow")])
    return lines
