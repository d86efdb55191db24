import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from skillyard.checks.audit.batch import MANY, Job, judge_all
from skillyard.checks.audit.gate import Verdict
from skillyard.checks.audit.registry import RULES
from skillyard.checks.formats import as_json
from skillyard.cli import gate, options
from skillyard.cli.audit_jobs import jobs_for
from skillyard.cli.findings import FURTHER_FORMATS, print_finding, print_findings, tally
from skillyard.cli.terminal import bold, dim, say
from skillyard.errors import UnusableInput
from skillyard.inventory import config
from skillyard.inventory.config import CONFIG_FILE, Acceptance
from skillyard.inventory.project import root_of
from skillyard.skill.findings import Finding, Severity
from skillyard.util.wording import counted, joined, short_path


@click.command()
@click.argument("targets", nargs=-1, metavar="[PATH|SOURCE]...")
@click.option("--low", is_flag=True, help="Also print the findings of low severity.")
@gate.acceptance_options
@options.dry_run
@options.yes
@options.output_format(*FURTHER_FORMATS)
def command(
    targets: tuple[str, ...],
    low: bool,
    accept: tuple[str, ...],
    reason: str | None,
    dry_run: bool,
    yes: bool,
    output_format: str,
) -> None:
    """Show what skills can do, and any sign of harm, without running them.

    Without an argument: all that the agents would load here. High or critical findings exit 1,
    unless this project has accepted them.
    """
    root = root_of(Path.cwd())
    jobs = jobs_for(targets, root)
    hidden = len(jobs) < MANY or not sys.stderr.isatty()
    with click.progressbar(
        judge_all(jobs), len(jobs), "Auditing", hidden=hidden, file=sys.stderr
    ) as progress:
        verdicts = list(progress)

    # A skill that is being looked at from within does not get to vouch for itself.
    is_inside = any(not job.content and root.is_relative_to(job.path) for job in jobs)
    if is_inside and accept:
        raise UnusableInput(
            "a skill cannot accept findings about itself; run this in the project that uses it"
        )
    accepted = () if is_inside else config.load(root / CONFIG_FILE).audit.accepted
    verdicts = [verdict.accepting(accepted) for verdict in verdicts]
    new = gate.acceptances(verdicts, accept, reason)
    if new and not dry_run:
        _record(new, root)
        verdicts = [verdict.accepting(new) for verdict in verdicts]

    if output_format == "text":
        _print(verdicts, low)
    else:
        findings = [finding for verdict in verdicts for finding in verdict.annotated]
        print_findings(findings, RULES.values(), output_format, skills=list(map(_json, jobs, verdicts)))
    for acceptance in new:
        verb = "Would accept" if dry_run else "Accepted"
        say(f"{verb} {acceptance.rule} for {acceptance.skill} in {short_path(root / CONFIG_FILE)}", err=True)
    if any(verdict.blocking for verdict in verdicts):
        raise SystemExit(1)


def _record(new: Sequence[Acceptance], root: Path) -> None:
    from skillyard.changes.content import File, snapshot
    from skillyard.changes.plan import Change, Step
    from skillyard.cli.changing import turn_to_write
    from skillyard.inventory.config_editing import with_acceptances

    path = Path(os.path.realpath(root / CONFIG_FILE))
    with turn_to_write(root) as writer:
        before = snapshot(path)
        file = before if isinstance(before, File) else File(b"")
        after = replace(file, data=with_acceptances(file.data, new))
        summary = f"audit --accept: {joined(sorted({acceptance.skill for acceptance in new}), limit=3)}"
        writer.apply(Change(summary, [Step(path, before, after)]))


def _print(verdicts: Sequence[Verdict], low: bool) -> None:
    findings: list[Finding] = []
    for verdict in verdicts:
        findings += verdict.findings
        shown = [finding for finding in verdict.annotated if low or finding.severity is not Severity.LOW]
        if verdict.capabilities or shown or verdict.accepted:
            accepted = sorted({finding.rule for finding in verdict.accepted})
            say(bold(verdict.name), dim(f"  accepted: {joined(accepted)}" if accepted else ""))
            gate.print_capabilities(verdict.capabilities)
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
    if any(verdict.blocking for verdict in verdicts):
        say(dim(gate.how_to_accept(verdicts)))


def _json(job: Job, verdict: Verdict) -> dict[str, Any]:
    return {
        "name": verdict.name,
        "path": short_path(job.path),
        "digest": verdict.digest,
        "capabilities": verdict.capabilities.by_kind(),
        "accepted": [as_json(finding) for finding in verdict.accepted],
    }
