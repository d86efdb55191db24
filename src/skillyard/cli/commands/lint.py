from dataclasses import replace
from pathlib import Path

import click

from skillyard.agents.agent import Agent
from skillyard.checks.lint.linter import change_of, lint
from skillyard.checks.lint.registry import RULES
from skillyard.cli import options
from skillyard.cli.changing import ChangeFlags, apply_change, print_diff
from skillyard.cli.findings import flags_for_findings, print_findings, tally
from skillyard.cli.terminal import say
from skillyard.inventory.project import root_of
from skillyard.util.wording import counted, short_path


@click.command()
@click.argument("paths", nargs=-1, type=options.SkillPath(path_type=Path), metavar="[PATH]...")
@options.agents
@click.option("--advice", is_flag=True, help="Also give advice on style.")
@click.option("--fix", is_flag=True, help="Make the smallest edits that all agents read as meant.")
@click.option("--diff", is_flag=True, help="Show the edits of --fix without making them.")
@flags_for_findings
def command(
    paths: tuple[Path, ...], agents: list[Agent], advice: bool, fix: bool, diff: bool, flags: ChangeFlags
) -> None:
    """Find what makes an agent drop or misread a skill, anywhere in a tree.

    A PATH is a folder to search, any file of a skill, or a skill's name. Only errors exit 1.
    """
    paths = paths or (Path(),)
    is_text = flags.output_format == "text"
    report = lint(paths, agents, advice)
    edited = [short_path(edit.path) for edit in report.edits] if fix or diff else []
    is_preview = diff or flags.dry_run
    if edited:
        change = change_of(report.edits)
        if diff:
            print_diff(change, Path.cwd(), err=not is_text)
        if apply_change(replace(flags, dry_run=is_preview), root_of(Path.cwd()), change):
            report = lint(paths, agents, advice)

    if not (is_text and diff):
        more = {"would_fix" if is_preview else "fixed": edited} if fix or diff else {}
        print_findings(report.findings, RULES.values(), flags.output_format, **more)
    if report.unsearched:
        say(report.unsearched, err=True)
    if is_text:
        if not diff:
            for path in edited:
                say(f"{'Would fix' if is_preview else 'Fixed'} {path}")
        fixable = sum(finding.fixable for finding in report.findings)
        hint = f"; `skillyard lint --fix` mends {fixable:,}" if fixable else ""
        say(f"{counted(report.skill_count, 'skill')}: {tally(report.findings)}{hint}", err=diff)
    if any(finding.severity.fails for finding in report.findings):
        raise SystemExit(1)
