import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from skillyard.audit.batch import MANY, Job, judge_all
from skillyard.audit.gate import Verdict
from skillyard.audit.registry import RULES
from skillyard.audit.targets import find_targets, is_plugin
from skillyard.cli import gate, options
from skillyard.cli.findings import FURTHER_FORMATS, print_finding, print_findings, tally
from skillyard.cli.terminal import bold, dim, say
from skillyard.errors import UnusableInput
from skillyard.findings.finding import Finding, Severity
from skillyard.findings.formats import as_json
from skillyard.findings.wording import counted, joined, short_path
from skillyard.project import config
from skillyard.project.config import CONFIG_FILE, Acceptance
from skillyard.project.project import root_of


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
    jobs = list({_identity(job): job for job in _jobs(targets, root)}.values())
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
        findings = [finding for verdict in verdicts for finding in verdict.unaccepted]
        print_findings(findings, RULES.values(), output_format, skills=list(map(_json, jobs, verdicts)))
    for acceptance in new:
        verb = "Would accept" if dry_run else "Accepted"
        say(f"{verb} {acceptance.rule} for {acceptance.skill} in {short_path(root / CONFIG_FILE)}", err=True)
    if any(verdict.blocking for verdict in verdicts):
        raise SystemExit(1)


def _jobs(targets: Sequence[str], root: Path) -> Iterator[Job]:
    if not targets:
        yield from map(Job, _loaded_here())
    for target in targets:
        if os.path.isdir(target) or (os.path.isfile(target) and not _is_archive(target)):
            jobs = [Job(path) for path in find_targets(Path(os.path.abspath(target)))]
        else:
            jobs = _fetched(target, root)
        if not jobs:
            raise UnusableInput(f"there is no SKILL.md in {target}")
        yield from jobs


def _is_archive(path: str) -> bool:
    return path.lower().endswith((".zip", ".skill", ".tar", ".tgz", ".gz"))


def _identity(job: Job) -> object:
    return job.path if job.content else os.path.realpath(job.path)


def _loaded_here() -> Iterator[Path]:
    from skillyard.agents.listing import Scope, State
    from skillyard.cli.surveying import survey_of

    for skill in survey_of(Path.cwd()).skills:
        if skill.scope is not Scope.BUILTIN and any(
            e.state is not State.UNSEEN for e in skill.entries.values()
        ):
            path = skill.file.path
            yield path if skill.is_command else path.parent
            if skill.scope is Scope.PLUGIN:
                yield from filter(is_plugin, path.parents[1:4])


def _fetched(spelling: str, root: Path) -> list[Job]:
    from skillyard.sources.fetcher import Fetcher
    from skillyard.sources.source import parse

    allowed = config.load(root / CONFIG_FILE).allowed_sources
    offer = Fetcher(root, allowed).offer(parse(spelling, Path.cwd(), root))
    return [Job(Path(skill.path or skill.name), offer.content(skill)) for skill in offer.skills]


def _record(new: Sequence[Acceptance], root: Path) -> None:
    from skillyard.changes.content import File, snapshot
    from skillyard.changes.plan import Change, Step
    from skillyard.cli.changing import turn_to_write
    from skillyard.project.editing import with_acceptances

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
        findings += verdict.unaccepted
        shown = [finding for finding in verdict.unaccepted if low or finding.severity is not Severity.LOW]
        if verdict.capabilities or shown or verdict.accepted:
            accepted = sorted({finding.rule for finding in verdict.accepted})
            say(bold(verdict.name), dim(f"  accepted: {joined(accepted)}" if accepted else ""))
            gate.print_capabilities(verdict.capabilities)
            say()
        for finding in shown:
            print_finding(finding)
    has_more = not low and any(finding.severity is Severity.LOW for finding in findings)
    say(
        f"{counted(len(verdicts), 'skill')}: {tally(findings)}",
        dim(" (--low shows those)" if has_more else ""),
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
