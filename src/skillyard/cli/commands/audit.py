import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import click

from skillyard.checks.audit import second_reader
from skillyard.checks.audit.batch import MANY, Job, judge_all
from skillyard.checks.audit.capabilities import LABELS, Capabilities
from skillyard.checks.audit.gate import Verdict
from skillyard.checks.audit.registry import RULES
from skillyard.checks.formats import as_json
from skillyard.cli import options
from skillyard.cli.changing import ChangeFlags, carry_out
from skillyard.cli.findings import flags_for_findings, print_finding, print_findings, tally
from skillyard.cli.gate import accepting, gate_options
from skillyard.cli.terminal import bold, dim, say
from skillyard.errors import SkillyardError, UnusableInput
from skillyard.inventory.config import CONFIG_FILE, Acceptance
from skillyard.inventory.inventory import Inventory
from skillyard.inventory.items import Standing
from skillyard.inventory.project import Project, root_of
from skillyard.planning.audit_gate import AuditGate, recording
from skillyard.skill.findings import Finding, Severity
from skillyard.sources.auditing import distinct, jobs_for
from skillyard.util.wording import counted, joined, short_path

_NAMES_SHOWN = 12


@click.command()
@click.argument("targets", nargs=-1, metavar="[PATH|NAME|SOURCE]...")
@click.option("--low", is_flag=True, help="Also print the findings of low severity.")
@click.option("--model", metavar="ID", help="Also send the skills' prose to this model, as a second reader.")
@click.option("--base-url", metavar="URL", help="The model's endpoint, such as http://localhost:11434/v1.")
@gate_options
@flags_for_findings
def command(
    targets: tuple[str, ...],
    low: bool,
    model: str | None,
    base_url: str | None,
    gate: AuditGate,
    flags: ChangeFlags,
) -> None:
    """Show what skills can do, and any sign of harm, without running them.

    Without an argument: all that the agents would load here. High or critical findings exit 1,
    unless this project has accepted them.
    """
    root = root_of(Path.cwd())
    if unknown := set(gate.rules) - RULES.keys():
        raise click.BadParameter(f"{min(unknown)!r} is not one of {', '.join(RULES)}.", param_hint="--accept")
    if base_url and not model:
        raise click.UsageError("--base-url needs --model.")
    ask = _asker(model, base_url) if model else None
    places = [target if _may_be_remote(target) else options.path_or_skill(target) for target in targets]
    jobs = distinct(jobs_for(places, root, _say_unchecked) or list(map(Job, _loaded())))
    hidden = len(jobs) < MANY or not sys.stderr.isatty()
    with click.progressbar(
        judge_all(jobs), len(jobs), "Auditing", hidden=hidden, file=sys.stderr
    ) as progress:
        verdicts = list(progress)
    failure = _add_readings(verdicts, jobs, ask) if ask else None

    # A skill that is being looked at from within does not get to vouch for itself.
    is_inside = any(not job.content and root.is_relative_to(job.path) for job in jobs)
    if is_inside and gate.rules:
        raise UnusableInput(
            "a skill cannot accept findings about itself; run this in the project that uses it"
        )
    verdicts, new = (verdicts, {}) if is_inside else _weigh_acceptances(verdicts, jobs, gate)
    carry_out(flags, root, lambda writer: writer.apply(recording(new)), is_idle=not new)
    if not flags.dry_run:
        verdicts = [verdict.accepting(chain(*new.values())) for verdict in verdicts]

    if flags.output_format == "text":
        _print(verdicts, low)
    else:
        findings = [finding for verdict in verdicts for finding in verdict.annotated]
        print_findings(findings, RULES.values(), flags.output_format, skills=list(map(_json, jobs, verdicts)))
    verb = "Would accept" if flags.dry_run else "Accepted"
    for file, acceptances in new.items():
        for acceptance in acceptances:
            say(f"{verb} {acceptance.rule} for {acceptance.skill} in {short_path(file)}", err=True)
    if failure:
        raise failure
    if any(verdict.blocking for verdict in verdicts):
        raise SystemExit(1)


def _weigh_acceptances(
    verdicts: Sequence[Verdict], jobs: Sequence[Job], gate: AuditGate
) -> tuple[list[Verdict], dict[Path, list[Acceptance]]]:
    """The verdicts under the recorded acceptances, and the new ones by the toml that is to hold them."""
    project, home = Project.around(Path.cwd()), Project.around(Path.cwd(), personal=True)
    is_needed = any(verdict.blocking for verdict in verdicts)
    private = _private_places() if is_needed else set()
    weighed = []
    new: dict[Path, list[Acceptance]] = {}
    for verdict, job in zip(verdicts, jobs, strict=True):
        is_private = not job.content and job.path.resolve() in private
        weighed.append(verdict.accepting(project.accepted(private=is_private)))
        for acceptance in weighed[-1].acceptances(gate.rules, gate.reason):
            new.setdefault((home if is_private else project).config_file, []).append(acceptance)
    return weighed, new


def _loaded() -> list[Path]:
    from skillyard.doctor.survey import survey_of  # slow to import, and a named target needs no survey

    return list(survey_of(Path.cwd()).loaded())


def _private_places() -> set[Path]:
    """What the agents load here from outside the project, and the project's private items."""
    inventory = Inventory.load(Path.cwd())
    outside = (path for path in _loaded() if not path.is_relative_to(inventory.root))
    own = (item.place for item in inventory.records if item.personal or item.standing is Standing.PRIVATE)
    return {path.resolve() for path in (*outside, *own)}


def _asker(name: str, base_url: str | None) -> second_reader.Ask:
    from skillyard.runtime.models.model import Model  # slow to import, and seldom needed

    model = Model(name, base_url=base_url)
    say(f"Sending the skills' Markdown and text files, secrets masked, to {name} at {model.url}", err=True)
    return lambda system, message: model.ask(message, system=system).text


def _add_readings(
    verdicts: list[Verdict], jobs: Sequence[Job], ask: second_reader.Ask
) -> SkillyardError | None:
    """A failure is returned, so that it cannot keep the findings so far from being shown."""
    try:
        for index, job in enumerate(jobs):
            for finding in second_reader.read(job.read()[0], job.root, ask):
                verdicts[index] = replace(verdicts[index], findings=[*verdicts[index].findings, finding])
    except SkillyardError as failure:
        return failure
    return None


def _may_be_remote(target: str) -> bool:
    """A skill that is here must not stand in for a source such as `owner/repo`."""
    return bool({"/", ":"} & set(target)) and not target.startswith(("/", ".", "~"))


def _say_unchecked(plugins: list[str]) -> None:
    say(f"Not checked, since they are in other sources: {joined(plugins, limit=5)}", err=True)


def _print_capabilities(capabilities: Capabilities) -> None:
    for kind, names in capabilities.by_kind().items():
        if names:
            # Each host is a place where data can go, so none is left to a count.
            say(dim(f"  {LABELS[kind]:16}"), joined(names, None if kind == "hosts" else _NAMES_SHOWN))


def _print(verdicts: Sequence[Verdict], low: bool) -> None:
    findings: list[Finding] = []
    for verdict in verdicts:
        findings += verdict.findings
        shown = [finding for finding in verdict.annotated if low or finding.severity is not Severity.LOW]
        if verdict.capabilities or shown or verdict.accepted:
            accepted = sorted({finding.rule for finding in verdict.accepted})
            say(bold(verdict.name), dim(f"  accepted: {joined(accepted)}" if accepted else ""))
            _print_capabilities(verdict.capabilities)
            say()
        for finding in shown:
            print_finding(finding)
    has_more = not low and any(finding.severity is Severity.LOW for finding in findings)
    accepted_count = sum(len(verdict.accepted) for verdict in verdicts)
    say(
        f"{counted(len(verdicts), 'skill')}: {tally(findings)}",
        dim(" (--low shows those)" if has_more else ""),
        f"; {accepted_count} accepted in {CONFIG_FILE}" if accepted_count else "",
    )
    if blocking := [finding for verdict in verdicts for finding in verdict.blocking]:
        say(dim(f"If you have read the findings and take the risk, add: {accepting(blocking)}"))


def _json(job: Job, verdict: Verdict) -> dict[str, Any]:
    return {
        "name": verdict.name,
        "path": short_path(job.path),
        "digest": verdict.digest,
        "capabilities": verdict.capabilities.by_kind(),
        "accepted": [as_json(finding) for finding in verdict.accepted],
    }
