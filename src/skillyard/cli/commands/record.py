import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import click

from skillyard.agents.agent import Agent
from skillyard.agents.environment import AgentEnvironment
from skillyard.authoring.recording import conversations, draft_cache, subshell
from skillyard.authoring.recording.drafting import Draft, draft
from skillyard.cli import options
from skillyard.cli.changing import ChangeFlags, change_flags, has_terminal
from skillyard.cli.gate import gate_options
from skillyard.cli.item_changes import ItemChanger
from skillyard.cli.terminal import Styled, bold, dim, say, say_json
from skillyard.errors import UnusableInput
from skillyard.inventory.items import Kind
from skillyard.inventory.project import root_of
from skillyard.planning.audit_gate import AuditGate
from skillyard.util.wording import counted, joined
from skillyard.workspace.requests import Create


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
@click.option("--log", type=options.FILE, help="This conversation.")
@click.option("--last", type=click.IntRange(1), metavar="N", help="Only what followed the last N requests.")
@click.option("--shell", is_flag=True, help="Start a shell, and record what you do in it.")
@click.option("--request", metavar="TEXT", help="What someone would ask for to get these steps.")
@click.option("--description", metavar="TEXT", help="What the skill does, and when to use it.")
@click.option("--save", "token", metavar="TOKEN", help="Save the draft that was shown with this token.")
@options.agents
@gate_options
@change_flags
def command(name: str, token: str | None, gate: AuditGate, flags: ChangeFlags, **given: Any) -> None:
    """Draft a skill from your latest conversation here, or from steps you do in a shell.

    It keeps the steps that worked, turns paths and repeated values into inputs, and removes secrets. It reads
    the logs of Claude Code and Codex, needs no model, and saves nothing until you have seen the draft.
    """
    source, changer = _Source(**given), ItemChanger(flags, gate, "record")
    ways = [bool(token), source.shell, bool(source.log or source.last or source.agents)]
    if ways.count(True) > 1:
        raise click.UsageError("Give one of --save, --shell, or the options that choose a conversation.")
    if token and (source.request or source.description):
        raise click.UsageError("--save takes the draft as it was shown. Edit the skill once it is saved.")
    if token:
        found = draft_cache.take(token)
        if found.name != name:
            raise UnusableInput(f"The draft {token} is of {found.name}, not of {name}.")
    else:
        changer.check_free(Kind.SKILL, name)
        found = _drafted(name, source)
        token = None if flags.dry_run else draft_cache.put(found)
        _show(found, token, flags)
        if token and not flags.is_json:
            say(dim(f"Nothing is saved yet. To save this draft: skillyard record {name} --save {token}"))
        if not flags.may_ask or not click.confirm("Save it now?", default=False):
            return
    changer.carry_out(Create(Kind.SKILL, name, found.files), is_routine=True)
    if token and not flags.dry_run:
        draft_cache.discard(token)


def _drafted(name: str, source: _Source) -> Draft:
    environment = AgentEnvironment.current(Path.cwd())
    root, request = root_of(environment.cwd), source.request
    if source.shell:
        shell = subshell.program(os.environ)
        if not request and not has_terminal():
            raise UnusableInput("Say with --request what someone would ask for to get these steps.")
        request = request or click.prompt("What someone would ask for to get these steps", err=True)
        say(dim("Do the steps, then type `exit`. A command that starts with a space is left out."), err=True)
        say(dim("Your PATH and variables are here, but no aliases, as an agent may lack them."), err=True)
        acts = subshell.run(shell, environment.cwd, os.environ)
    else:
        log = source.log or conversations.latest(environment, root, source.agents)
        acts, skipped = conversations.read(log, source.last)
        say(dim(f"From {log}"), err=True)
        if skipped:
            lines = counted(skipped, "line")
            say(Styled(f"Steps may be missing: {lines} could not be read.", "yellow"), err=True)
        began = Path(acts[0].place)
        root = began if began.is_absolute() and not began.is_relative_to(root) else root
    return draft(
        name,
        acts,
        root=root,
        home=environment.home,
        env=os.environ,
        request=request,
        description=source.description,
    )


def _show(found: Draft, token: str | None, flags: ChangeFlags) -> None:
    if flags.is_json:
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
