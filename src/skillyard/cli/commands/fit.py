from collections import Counter
from pathlib import Path
from typing import Any

import click

from skillyard.agents.agent import Agent
from skillyard.agents.listing import Listing
from skillyard.agents.registry import AGENTS
from skillyard.cli import options, switching
from skillyard.cli.changing import ChangeFlags, change_flags
from skillyard.cli.surveying import doubts_json, entry_json, say_doubts
from skillyard.cli.terminal import Styled, bold, dim, say, say_fix, say_json, say_table
from skillyard.doctor import lookup
from skillyard.doctor.pruning.fitting import Fit, Proposal, propose
from skillyard.doctor.pruning.usage import Coverage, Verdict, date, usage
from skillyard.doctor.survey import survey_of
from skillyard.util.wording import counted, joined

_SHOWN = 4


@click.command()
@click.option("--apply", is_flag=True, help="Make the change.")
@click.option("--keep", multiple=True, metavar="NAME", help="Count this skill as used. May be repeated.")
@click.option("--demote-unknown", is_flag=True, help="Count skills whose use is unknown as unused.")
@click.option("--shared", is_flag=True, help="Write the settings that are committed, for the whole team.")
@click.option("--verbose", "-v", is_flag=True, help="List every edit and skill.")
@options.agents
@switching.beyond_option
@change_flags
def command(
    apply: bool,
    keep: tuple[str, ...],
    demote_unknown: bool,
    shared: bool,
    verbose: bool,
    agents: list[Agent],
    beyond: bool,
    flags: ChangeFlags,
) -> None:
    """Propose the smallest change that shows the skills you use in full.

    It demotes skills that the logs show were never used, longest first, and raises a budget only if that is
    not enough. It changes no description. Exits with 1 if some skill would still not be shown in full.
    """
    if shared and beyond:
        raise click.UsageError("--shared stays within the project, so it excludes --global.")
    survey = survey_of(Path.cwd())
    found = usage(survey, list(AGENTS.values()))  # use in one agent keeps a skill in all
    if shared:
        survey = survey_of(survey.project.root, personal=False)
    proposal = propose(
        survey,
        found,
        agents or survey.project.agents,
        beyond=beyond,
        keep=[skill for name in keep for skill in lookup.find(survey, name)],
        demote_unknown=demote_unknown,
    )
    bases = [survey.bases[fit.agent] for fit in proposal.fits]
    say_doubts(bases)

    def show() -> None:
        _print_evidence(list(found.coverage.values()))
        may_demote = demote_unknown or (shared and bool(survey.project.config.keep))
        _print(proposal, may_demote, None if verbose else _SHOWN)

    is_applied = False
    if apply or not proposal.change.steps:
        # Only what was shown is applied. If an agent has written to a file since, the change is refused.
        is_applied = switching.apply(flags, survey.project.root, proposal.change, show)
    elif not flags.is_json:
        show()
        say(dim("Nothing was changed. Add --apply to make this change."))
    if flags.is_json:
        verdicts = [{"name": skill.name, "verdict": verdict} for skill, verdict in proposal.verdicts.items()]
        fits = {fit.agent.id: _json(fit) for fit in proposal.fits}
        say_json({"applied": is_applied, "skills": verdicts, "agents": fits, **doubts_json(bases)})
    if any(fit.short for fit in proposal.fits):
        raise SystemExit(1)


def _print_evidence(logs: list[Coverage]) -> None:
    if first := date(min((one.first for one in logs if one.first), default=None)):
        total, here = sum(one.conversations for one in logs), sum(one.here for one in logs)
        conversations = counted(total, "conversation")
        say(dim(f"From {conversations} since {first[:10]}, {here:,} of them in this project."))


def _print(proposal: Proposal, demote_unknown: bool, limit: int | None) -> None:
    counts = Counter(proposal.verdicts.values())
    say(f"{counted(counts[Verdict.USED], 'skill')} in use, {counts[Verdict.NEVER]:,} never used.")
    if unknown := counts[Verdict.UNKNOWN]:
        fate = "may be demoted" if demote_unknown else "count as used, unless --demote-unknown"
        say(Styled(f"The logs cannot tell for {unknown:,} more. Those {fate}.", "yellow"))
    rows = [
        [
            fit.agent.title,
            f"{fit.wanted:,}",
            f"{fit.wanted - len(fit.short_before):,} -> {fit.wanted - len(fit.short):,}",
            f"{len(fit.demoted):,}",
            f"{fit.before.tokens:,} -> {fit.after.tokens:,}",
        ]
        for fit in proposal.fits
    ]
    say()
    say_table(("", "wanted", "shown in full", "demoted", "tokens a request"), rows, right=range(1, 5))
    for fit in proposal.fits:
        if fit.edits or fit.short or fit.unreachable:
            say()
            say(bold(fit.agent.title))
            _print_fit(fit, limit)
    say()


def _print_fit(fit: Fit, limit: int | None) -> None:
    if fit.demoted:
        say(f"  {fit.demotion}: ", joined([entry.name for entry in fit.demoted], limit))
    switching.print_edits(fit.edits, limit)
    for reason in dict.fromkeys(entry.reason for entry in fit.short):
        names = joined([entry.name for entry in fit.short if entry.reason == reason], limit)
        say("  ", Styled("not in full: ", "yellow"), names, f" ({reason.text})" if reason else "")
        say_fix(reason.fix if reason else None, "    ")
    if fit.short_if_global is not None:
        shown = f"{fit.wanted - fit.short_if_global:,} of {fit.wanted:,}"
        say_fix(f"with --global, which changes its settings for all projects, it would show {shown}", "    ")
    if fit.cuts:
        cuts = [f"{cut.name} by {cut.by:,} of {cut.length:,}" for cut in fit.cuts]
        say_fix(f"or shorten descriptions, in characters: {joined(cuts, limit)}", "    ")
    if fit.unreachable:
        names = joined([entry.name for entry in fit.unreachable], limit)
        say("  ", Styled("cannot find or read: ", "yellow"), names, dim("  skillyard why NAME"))


def _json(fit: Fit) -> dict[str, Any]:
    def listing(one: Listing) -> dict[str, Any]:
        return {"tokens": one.tokens, "limit": one.budget.limit, "skills": list(map(entry_json, one.listed))}

    return {
        "wanted": fit.wanted,
        "before": listing(fit.before),
        "after": listing(fit.after),
        "demoted": [{"name": entry.name, "to": fit.demotion} for entry in fit.demoted],
        "edits": switching.edits_json(fit.edits),
        "short": list(map(entry_json, fit.short)),
        "short_if_global": fit.short_if_global,
        "shorten": [cut._asdict() for cut in fit.cuts],
        "unreachable": [entry.name for entry in fit.unreachable],
    }
