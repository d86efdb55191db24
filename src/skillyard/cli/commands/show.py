from pathlib import Path
from typing import Any

import click

from skillyard.agents.agent import Agent
from skillyard.agents.listing import MISREAD, State
from skillyard.cli import options
from skillyard.cli.surveying import doubts_json, entry_json, say_doubts, skill_names, state_label
from skillyard.cli.terminal import bold, dim, say, say_json, say_table
from skillyard.doctor import lookup
from skillyard.doctor.survey import Skill, Survey, survey_of
from skillyard.errors import UnusableInput
from skillyard.skill import cost, openai_yaml
from skillyard.skill.limits import PastLimit
from skillyard.util.wording import counted, short_path

FILES_SHOWN = 20


@click.command()
@click.argument("name", shell_complete=skill_names)
@options.agents
@options.start_folder
@options.output_format()
def command(name: str, agents: list[Agent], folder: Path, output_format: str) -> None:
    """Show a skill's fields and files, and what each level of it costs."""
    survey = survey_of(folder)
    skills = [
        _describe(skill, survey, agents or list(survey.listings)) for skill in lookup.find(survey, name)
    ]
    bases = [survey.bases[agent] for agent in agents or survey.listings]
    say_doubts(bases)
    if output_format == "json":
        say_json({"skills": skills, **doubts_json(bases)})
        return
    for skill in skills:
        _print(skill)


def _describe(skill: Skill, survey: Survey, agents: list[Agent]) -> dict[str, Any]:
    document, sizes = skill.document, skill.sizes()
    if not document or not sizes:
        raise UnusableInput(f"{short_path(skill.file.path)} cannot be read; `skillyard lint` says why")
    views = {}
    for agent in (agent for agent in agents if agent in skill.entries):
        listing, entry = survey.listings[agent], skill.entries[agent]
        tokens = sizes.tokens(listing.bytes_per_token) | {"listing": listing.tokens_of(entry.size)}
        views[agent.id] = {**entry_json(entry), "tokens": tokens, "bytes_per_token": listing.bytes_per_token}
    return {
        "name": skill.name,
        "path": str(skill.file.path),
        "scope": skill.scope,
        "fields": {
            key: field.text or document.text[field.start : field.end].strip()
            for key, field in document.fields.items()
        },
        **({"openai_yaml": _declared(document.sidecar.saved.text)} if document.sidecar else {}),
        "body": document.body,
        "resources": [resource._asdict() for resource in sizes.resources],
        "tokens": sizes.tokens(),
        "agents": views,
    }


def _declared(text: str) -> dict[str, Any] | None:
    try:
        return openai_yaml.declared(text)._asdict()
    except PastLimit:
        return None


def _print(skill: dict[str, Any]) -> None:
    say(bold(skill["name"]), dim(f"  {short_path(Path(skill['path']))} ({skill['scope']})"))
    for key, text in skill["fields"].items():
        say("  ", dim(f"{key}: "), " ".join(text.split()))
    if declared := skill.get("openai_yaml"):
        say("  ", dim("agents/openai.yaml"))
        for key, text in declared["interface"].items():
            say("    ", dim(f"{key}: "), " ".join(text.split()))
        for tool in declared["tools"]:
            say("    ", dim("needs: "), ", ".join(" ".join(text.split()) for text in tool.values()))
    say()
    rows = [
        [
            agent,
            state_label(MISREAD if view["misread"] and view["state"] is State.FULL else view["state"]),
            *(f"{view['tokens'][level]:,}" for level in cost.LEVELS),
            f"{view['bytes_per_token']:g}",
        ]
        for agent, view in skill["agents"].items()
    ]
    say_table(["tokens, estimated", "state", *cost.LEVELS, "bytes a token"], rows, right=range(2, 6))
    say(dim("The listing goes with every request, the body on use, a resource if the model reads it."))
    resources = skill["resources"]
    if resources:
        say()
        files = [
            [r["path"], f"{r['size']:,}", "" if r["is_text"] else "binary"] for r in resources[:FILES_SHOWN]
        ]
        say_table([counted(len(resources), "resource"), "bytes", ""], files, right=[1])
    if len(resources) > FILES_SHOWN:
        say(dim(f"… and {len(resources) - FILES_SHOWN:,} more: --format json has them all"))
    say()
