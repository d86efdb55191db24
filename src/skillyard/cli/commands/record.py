import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import click

from skillyard.agents.agent import Agent
from skillyard.agents.situation import Situation
from skillyard.authoring.names import check_name
from skillyard.authoring.recording import conversations, shelf, subshell
from skillyard.authoring.recording.drafting import Draft, draft
from skillyard.cli import options
from skillyard.cli.installing import Manner, has_terminal, manner_options, screen_options
from skillyard.cli.item_changes import Session
from skillyard.cli.terminal import Styled, bold, dim, say, say_json
from skillyard.errors import UnusableInput
from skillyard.findings.wording import counted, joined
from skillyard.packages.screening import Screen
from skillyard.project.project import root_of
from skillyard.workspace.editing import Editor
from skillyard.workspace.items import Kind
from skillyard.workspace.requests import MAIN, Create
from skillyard.workspace.texts import composed


@dataclass(frozen=True)
class _Source:
    log: Path | None
    last: int | None
    shell: bool
    request: str | None
    description: str | None
    agents: list[Agent]


@click.command()
@click.argument("name")
@click.option(
    "--log", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="This conversation."
)
@click.option("--last", type=click.IntRange(1), metavar="N", help="Only what followed the last N requests.")
@click.option("--shell", is_flag=True, help="Start a shell, and record what you do in it.")
@click.option("--request", metavar="TEXT", help="What someone would ask for to get these steps.")
@click.option("--description", metavar="TEXT", help="What the skill does, and when to use it.")
@click.option("--save", "token", metavar="TOKEN", help="Save the draft that was shown with this token.")
@options.agents
@screen_options
@manner_options
def command(name: str, token: str | None, screen: Screen, manner: Manner, **given: Any) -> None:
    """Draft a skill from your latest conversation here, or from steps you do in a shell.

    It keeps the steps that worked, turns paths and repeated values into inputs, and removes secrets. It reads
    the logs of Claude Code and Codex, needs no model, and saves nothing until you have seen the draft.
    """
    source = _Source(**given)
    if sum(map(bool, (token, source.shell, source.log or source.last or source.agents))) > 1:
        raise click.UsageError("Give one of --save, --shell, or the options that choose a conversation.")
    if token and (source.request or source.description):
        raise click.UsageError("--save takes the draft as it was shown. Edit the skill once it is saved.")
    if token:
        found = shelf.take(token)
        if found.name != name:
            raise UnusableInput(f"The draft {token} is of {found.name}, not of {name}.")
    else:
        found = _drafted(name, source)
        token = None if manner.dry_run else shelf.put(found)
        _show(found, token, manner)
        if token and not manner.is_json:
            say(dim(f"Nothing is saved yet. To save this draft: skillyard record {name} --save {token}"))
        if not manner.may_ask or not click.confirm("Save it now?", default=False):
            return
    Session(replace(manner, yes=True), screen, "record").carry_out(Create(Kind.SKILL, name, found.files))
    if token and not manner.dry_run:
        shelf.discard(token)


def _drafted(name: str, source: _Source) -> Draft:
    situation = Situation.current(Path.cwd())
    root, request = root_of(situation.cwd), source.request
    # A name that cannot be had is refused before the user has done any work.
    check_name(name, "skill")
    Editor(situation.cwd).plan(Create(Kind.SKILL, name, {MAIN: composed(Kind.SKILL, name, "", "Trial.")}))
    if source.shell:
        shell = subshell.program(os.environ)
        if not request and not has_terminal():
            raise UnusableInput("Say with --request what someone would ask for to get these steps.")
        request = request or click.prompt("What someone would ask for to get these steps", err=True)
        say(dim("Do the steps, then type `exit`. A command that starts with a space is left out."), err=True)
        say(dim("Your PATH and variables are here, but no aliases, as an agent may lack them."), err=True)
        acts = subshell.run(shell, situation.cwd, os.environ)
    else:
        log = source.log or conversations.latest(situation, root, source.agents)
        acts, skipped = conversations.read(log, source.last)
        say(dim(f"From {log}"), err=True)
        if skipped:
            say(
                Styled(f"Steps may be missing: {counted(skipped, 'line')} could not be read.", "yellow"),
                err=True,
            )
        began = Path(acts[0].place)
        root = began if began.is_absolute() and not began.is_relative_to(root) else root
    return draft(
        name,
        acts,
        root=root,
        home=situation.home,
        env=os.environ,
        request=request,
        description=source.description,
    )


def _show(found: Draft, token: str | None, manner: Manner) -> None:
    if manner.is_json:
        say_json({**asdict(found), "token": token})
        return
    for file, text in found.files.items():
        say(bold(f"{found.name}/{file}"))
        for line in text.split("\n"):
            say("  ", line)
    say(f"{counted(found.steps, 'step')} kept, {found.left_out:,} left out.")
    if found.secrets:
        say(f"Secrets were replaced by {joined(found.secrets)}.")
    say("Read it for anything private that was not recognised.")
