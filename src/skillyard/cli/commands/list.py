from pathlib import Path
from typing import Any

import click

from skillyard.agents.agent import Agent
from skillyard.agents.editors import Reader
from skillyard.agents.listing import Scope, State
from skillyard.cli import options
from skillyard.cli.surveying import doubts_json, say_doubts, state_label
from skillyard.cli.terminal import Text, dim, say, say_json, say_table
from skillyard.doctor.editors import chosen_readers
from skillyard.doctor.survey import Skill, survey_of
from skillyard.inventory.items import Standing
from skillyard.skill import cost


@click.command()
@click.argument("folder", type=options.FOLDER, default=".")
@options.readers
@options.output_format()
def command(folder: Path, readers: list[Reader], output_format: str) -> None:
    """List the skills here, with their cost and their state in each agent."""
    survey = survey_of(folder)
    agents, editors = chosen_readers(survey, readers)
    skills = [
        s
        for s in survey.skills
        if s.scope is not Scope.BUILTIN and (editors or s.entries.keys() & set(agents))
    ]
    skills.sort(key=lambda skill: (list(Scope).index(skill.scope), skill.name))
    rows = [_describe(skill, agents) for skill in skills]
    for row, skill in zip(rows, skills, strict=True):
        row["agents"] |= {editor.id: found.of(skill).state for editor, found in editors.items()}
    bases = [survey.bases[agent] for agent in agents]
    say_doubts(bases)
    if output_format == "json":
        say_json({"skills": rows, **doubts_json(bases)})
    elif rows:
        header = ["skill", "scope", *cost.LEVELS]
        header += [
            basis.agent.id if basis.is_verified else f"{basis.agent.id} (unverified)" for basis in bases
        ]
        header += [f"{editor.id} (unverified)" for editor in editors]
        cells = (
            [*_cells(row, skill, agents), *(state_label(row["agents"][one.id]) for one in editors)]
            for row, skill in zip(rows, skills, strict=True)
        )
        say_table(header, cells, right=range(2, 2 + len(cost.LEVELS)))
        say(
            dim(f"Tokens, at {cost.BYTES_PER_TOKEN:g} bytes each. Only the listing is paid on every request.")
        )
    else:
        say("There are no skills here. A skill is a folder like .agents/skills/NAME with a SKILL.md.")


def _describe(skill: Skill, agents: list[Agent]) -> dict[str, Any]:
    sizes = skill.sizes()
    return {
        "name": skill.name,
        "path": str(skill.file.path),
        "scope": skill.scope,
        "standing": skill.item.standing if skill.item else None,
        "description": skill.document.description if skill.document else None,
        "tokens": sizes.tokens() if sizes else None,
        "agents": {a.id: skill.entries[a].state if a in skill.entries else State.UNSEEN for a in agents},
        "misread": [a.id for a in agents if a in skill.entries and skill.entries[a].misread],
    }


def _cells(row: dict[str, Any], skill: Skill, agents: list[Agent]) -> list[Text]:
    tokens = [f"{row['tokens'][level]:,}" if row["tokens"] else "?" for level in cost.LEVELS]
    scope = Standing.PRIVATE if row["standing"] is Standing.PRIVATE else row["scope"]
    return [row["name"], scope, *tokens, *(state_label(skill.label(agent)) for agent in agents)]
