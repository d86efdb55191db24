from pathlib import Path
from typing import Any

import click

from skillyard.agents.editors import Editor, Reader
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import State
from skillyard.cli import as_installed as trials
from skillyard.cli import options
from skillyard.cli.surveying import (
    doubts_json,
    entry_json,
    lost_text,
    place_json,
    say_doubts,
    sighting_json,
    skill_names,
)
from skillyard.cli.terminal import (
    Styled,
    bold,
    dim,
    excerpt_lines,
    location,
    say,
    say_fix,
    say_json,
    say_lines,
)
from skillyard.doctor import lookup
from skillyard.doctor.chain import Chain, trace
from skillyard.doctor.competition import Placing, placing
from skillyard.doctor.editors import Sighting, chosen_readers
from skillyard.doctor.survey import survey_in
from skillyard.skill.source import SKILL_FILE
from skillyard.util.wording import joined, short_path

_INDENT = " " * 15


@click.command()
@click.argument("name", shell_complete=skill_names)
@click.option(
    "--prompt", metavar="TEXT", help="Also rank the skill for this prompt, on what each agent shows."
)
@options.readers
@options.start_folder
@options.what_if
@trials.option
@options.output_format()
def command(
    name: str,
    prompt: str | None,
    readers: list[Reader],
    folder: Path,
    model: str | None,
    context_window: int | None,
    as_installed: bool,
    output_format: str,
) -> None:
    """Follow one skill from its file to each model, and show where that breaks."""
    if as_installed:
        trial = trials.begin(folder, output_format)
        folder, given = trial.root, Path(name.removesuffix(SKILL_FILE)).resolve()
        name = next((place.name for place, original in trial.originals.items() if original == given), name)
    survey = survey_in(
        AgentEnvironment.current(
            folder, personal=not as_installed, model=model, context_window=context_window
        )
    )
    agents, editors = chosen_readers(survey, readers)
    chains = {
        skill: [trace(skill, agent, survey.listings[agent]) for agent in agents]
        for skill in lookup.find(survey, name)
    }
    bases = [survey.bases[agent] for agent in agents]
    say_doubts(bases)

    def placing_of(chain: Chain) -> Placing | None:
        return None if prompt is None else placing(chain.entry, survey.listings[chain.agent], prompt)

    if output_format == "json":
        skills = []
        for skill in chains:
            views = {chain.agent.id: _json(chain, placing_of(chain)) for chain in chains[skill]}
            for editor, found in editors.items():
                views[editor.id] = sighting_json(found.of(skill)) | {"verified": False}
            skills.append({"name": skill.name, "path": str(skill.file.path), "agents": views})
        say_json({"skills": skills, **doubts_json(bases)})
        return
    for skill in chains:
        say(bold(skill.name), dim(f"  {short_path(skill.file.path)}"))
        say()
        for chain in chains[skill]:
            _print(chain, placing_of(chain), survey.mark([chain.agent]))
        for editor, found in editors.items():
            _print_sighting(editor, found.of(skill))


def _print(chain: Chain, fared: Placing | None, doubt: str | None) -> None:
    warning = Styled("misread: " if chain.entry.misread else "", "red")
    caveat = dim(f"  ({doubt})") if doubt else ""
    say(bold(chain.agent.title.ljust(len(_INDENT))), warning, chain.verdict, caveat)
    for link in chain.links:
        mark = Styled("ok  ", "green") if link.holds else Styled("NO  ", "red", bold=True)
        say("  ", mark, f"{link.stage:9}", dim(link.text) if link.holds else link.text)
        if link.place:
            say(_INDENT, location(link.place))
            say_lines(excerpt_lines(link.place, _INDENT))
        say_fix(link.fix, _INDENT)
    if chain.entry.shown is not None:
        say(f"      {'shown':9}", f'"{chain.entry.shown}"')
    if chain.entry.lost:
        say(f"      {'lost':9}", lost_text(chain.entry))
    if fared:
        _print_placing(fared)
    say()


def _print_sighting(editor: Editor, skill: Sighting) -> None:
    verdict = "does not find it" if skill.state is State.UNSEEN else "finds it"
    because = f": {skill.reason}" if skill.reason else ""
    say(bold(editor.title), f"  {verdict}{because}", dim("  (unverified: from its documentation)"))


def _print_placing(fared: Placing) -> None:
    if fared.rank:
        verdict = f"rank {fared.rank} of {fared.listed:,} listed skills, by the words shown"
    elif fared.is_listed:
        verdict = "no word of the prompt is in the text shown"
    else:
        verdict = "no rank, since it is not listed"
    say(f"      {'prompt':9}", verdict)
    if fared.competitors:
        label = "competes with " if fared.is_listed else "nearest among the listed: "
        say(_INDENT, label, joined([f"`{c.entry.name}` (rank {c.rank})" for c in fared.competitors]))
    if fared.lost_words:
        say(_INDENT, Styled("lost to cutting: ", "yellow"), ", ".join(fared.lost_words))


def _placing_json(fared: Placing) -> dict[str, Any]:
    competitors = [
        {"name": c.entry.name, "rank": c.rank, "score": round(c.score, 3), "shown": c.entry.shown}
        for c in fared.competitors
    ]
    return {
        "rank": fared.rank,
        "listed": fared.listed,
        "score": round(fared.score, 3),
        "competitors": competitors,
        "lost_words": fared.lost_words,
    }


def _json(chain: Chain, fared: Placing | None) -> dict[str, Any]:
    links = [
        {
            "stage": link.stage,
            "holds": link.holds,
            "text": link.text,
            "fix": link.fix,
            **place_json(link.place),
        }
        for link in chain.links
    ]
    ranked = {"prompt": _placing_json(fared)} if fared else {}
    return {**entry_json(chain.entry), "verdict": chain.verdict, "chain": links, **ranked}
