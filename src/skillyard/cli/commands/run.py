import difflib
import json
import os
import sys
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import click

from skillyard.agents.environment import AgentEnvironment
from skillyard.cli import options
from skillyard.cli.terminal import Styled, Text, bold, dim, say, say_json, shortened, warn
from skillyard.errors import UnusableInput
from skillyard.runtime.agent import Event, Turn, run_agent
from skillyard.runtime.catalog import DEFAULT_BUDGET
from skillyard.runtime.models.messages import ToolUse
from skillyard.runtime.models.model import PROVIDERS, Model, ModelError
from skillyard.runtime.runtime import Runtime
from skillyard.runtime.selection import select
from skillyard.runtime.tools import Load, Request, Status
from skillyard.util.wording import counted, joined

_brief = partial(shortened, width=160, mark="...")


@click.command()
@click.argument("prompt")
@click.option("--model", "name", required=True, envvar="SKILLYARD_MODEL", metavar="ID", help="The model.")
@click.option("--provider", type=click.Choice(list(PROVIDERS)), help="The API that the endpoint speaks.")
@click.option("--base-url", metavar="URL", help="The endpoint, such as http://localhost:11434/v1.")
@click.option("--api-key-env", metavar="NAME", help="The variable that holds this endpoint's key.")
@click.option(
    "--skills",
    "folders",
    type=options.FOLDER,
    multiple=True,
    metavar="FOLDER",
    help="Use these skills instead of the project's and your own. May be repeated.",
)
@click.option("--disable", multiple=True, metavar="NAME", help="Hide this skill. May be repeated.")
@click.option(
    "--budget", type=click.IntRange(0), default=DEFAULT_BUDGET, metavar="TOKENS", help="For the catalog."
)
@click.option("--max-steps", type=click.IntRange(1), default=20, metavar="N", help="At most N requests.")
@click.option("--timeout", type=click.IntRange(1, 10**6), metavar="SECONDS", help="For the whole run.")
@click.option("--in", "folder", type=options.FOLDER, default=".", metavar="FOLDER", help="Work there.")
@options.output_format()
def command(
    prompt: str,
    name: str,
    provider: str | None,
    base_url: str | None,
    api_key_env: str | None,
    folders: Sequence[Path],
    disable: Sequence[str],
    budget: int,
    max_steps: int,
    timeout: int | None,
    folder: Path,
    output_format: str,
) -> None:
    """Give a prompt to a model that has your skills, and see which it loads."""
    if not prompt.strip():
        raise UnusableInput("The prompt is empty. Say what the model should do.")
    approve = partial(_ask, folder) if _has_terminal() else None
    places, off = (folders, []) if folders else _skills_around(folder)
    runtime = Runtime(places, cwd=folder, disabled=[*disable, *off], approve=approve, budget=budget)
    model = Model(name, provider=provider, base_url=base_url, api_key=_key_in(api_key_env))
    warnings = runtime.warnings
    for warning in warnings:
        warn(warning)
    turn = run_agent(model, runtime, prompt, max_steps=max_steps, timeout=timeout, watch=_show)
    if output_format == "json":
        say_json({**_as_json(turn), "warnings": warnings})
    else:
        _report(turn)
    if turn.error:
        raise ModelError(turn.error)
    if turn.denied:
        why = "" if approve else " Without a terminal, only what a skill's `allowed-tools` grants is run."
        say(f"Denied: {counted(len(turn.denied), 'call')}.{why}", err=True)
        sys.exit(1)


def _has_terminal() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stderr.isatty()


def _skills_around(folder: Path) -> tuple[list[Path], list[str]]:
    """Their folders, nearest first and personal ones last, and the names of those that are turned off."""
    found = select(AgentEnvironment.current(folder))
    for broken in found.broken:
        warn(f"{broken.file} is left out: {broken.cause}")
    if off := [f"{name} (in {agent})" for name, agent in found.off.items()]:
        say(dim(f"Turned off: {joined(off, 5)}"), err=True)
    return found.places, list(found.off)


def _key_in(variable: str | None) -> str | None:
    if variable is None:
        return None
    if key := os.environ.get(variable, "").strip():
        return key
    raise UnusableInput("The variable that --api-key-env names is not set. Give its name, not the key.")


def _ask(folder: Path, request: Request) -> bool:
    """Nothing is shortened here: what is not seen cannot be approved."""
    lines = request.subject.split("\n")
    if request.content is not None:
        lines += _changes(folder / request.subject, request.content)
    say(bold(f"The model wants to use {request.tool}:"), err=True)
    for line in lines:
        say(dim("  | "), line, err=True)
    return click.confirm("Allow it?", default=False, err=True)


def _changes(file: Path, content: str) -> list[str]:
    before = file.read_text(encoding="utf-8", errors="replace").splitlines() if file.exists() else []
    return list(difflib.unified_diff(before, content.splitlines(), lineterm=""))[2:]


def _show(event: Event) -> None:
    if isinstance(event, Load):
        _show_load(event)
    elif isinstance(event, ToolUse):
        _show_use(event)


def _show_load(load: Load) -> None:
    if load.file:
        _step("file", "cyan", f"{load.skill}/{load.file}")
        return
    grants = f"  may use {', '.join(load.grants)} unasked" if load.grants else ""
    invoked = "  invoked by you" if load.by_user else ""
    _step("skill", "green", bold(load.skill), dim(invoked + grants))
    if load.withheld:
        warn(f"{load.skill} grants no tools: {load.withheld}.")


def _show_use(use: ToolUse) -> None:
    call, result = use.call, use.result
    if result.status is Status.OK and call.name in ("Skill", "ReadSkillFile"):
        return  # shown as a load
    is_parsed = isinstance(call.arguments, dict)
    summary = _brief(f"{call.name} {json.dumps(call.arguments, ensure_ascii=False) if is_parsed else '?'}")
    if result.status is Status.ERROR:
        _step("error", "red", summary, dim("  " + _brief(result.text.rstrip().rpartition("\n")[2])))
    elif result.status is Status.DENIED:
        _step("denied", "red", summary)
    else:
        _step("tool", None, summary)


def _step(label: str, colour: str | None, *parts: Text) -> None:
    say(Styled(f"{label:8}", colour), *parts, err=True)


def _report(turn: Turn) -> None:
    for line in turn.text.splitlines():
        say(line)
    listed = f"{counted(len(turn.catalog.shown), 'skill')} listed"
    loaded = f"loaded: {', '.join(turn.skills) or 'none'}"
    tokens = f"{turn.tokens.input:,} tokens in, {turn.tokens.output:,} out"
    say(dim(f"{listed}; {loaded}; {tokens}; {turn.seconds:.1f} s"), err=True)


def _as_json(turn: Turn) -> dict[str, Any]:
    return {
        "text": turn.text,
        "ending": turn.ending,
        "error": turn.error,
        "skills": turn.skills,
        "files": [{"skill": skill, "path": path} for skill, path in turn.files],
        "calls": [
            {
                "tool": u.call.name,
                "input": u.call.arguments,
                "status": u.result.status,
                "output": u.result.text,
            }
            for u in turn.calls
        ],
        "catalog": asdict(turn.catalog),
        "tokens": asdict(turn.tokens),
        "seconds": round(turn.seconds, 3),
    }
