"""The part of `doctor`'s report that is about instruction files and rules."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from skillyard.agents.agent import Agent
from skillyard.agents.listing import State
from skillyard.cli.surveying import state_label
from skillyard.cli.terminal import bold, dim, say, say_table
from skillyard.doctor.instructions import STATES, Instructed, Instruction
from skillyard.doctor.survey import Survey
from skillyard.util.wording import counted, joined, short_path

_FILES_IN_A_ROW = 3


def instructions_json(instructed: Instructed) -> list[dict[str, Any]]:
    return [
        {
            "path": str(entry.path),
            "state": entry.state,
            "copies": entry.copies,
            "tokens": entry.tokens,
            "kind": "rule" if entry.is_rule else "file",
            "within": entry.within and str(entry.within),
        }
        for entry in instructed.entries
    ]


def print_instructions(survey: Survey, agents: Sequence[Agent], verbose: bool) -> None:
    found = {agent: survey.instructions.agents[agent] for agent in agents}
    if not any(one.entries for one in found.values()):
        return
    say()
    say(bold("Instructions at the start"))
    say()
    header = ("", "rules in full", "cut", "deferred", "unseen", "tokens a request", "from")
    say_table(header, [_row(agent, one) for agent, one in found.items()], right=range(1, len(header) - 1))
    for agent, instructed in found.items() if verbose else ():
        say()
        say(bold(f"{agent.title}'s instructions"))
        for entry in instructed.entries:
            say("  ", state_label(entry.state, 11), _name(entry), dim(_details(entry)))


def _row(agent: Agent, instructed: Instructed) -> list[str]:
    rules = Counter(entry.state for entry in instructed.entries if entry.is_rule)
    files = joined([_name(entry) for entry in instructed.loaded], _FILES_IN_A_ROW) or "no file"
    return [agent.title, *(f"{rules[state]:,}" for state in STATES), f"~{instructed.tokens:,}", files]


def _name(entry: Instruction) -> str:
    times = f" ({entry.copies} times)" if entry.copies > 1 else ""
    return short_path(entry.path) + times + (" (cut)" if entry.state is State.CUT else "")


def _details(entry: Instruction) -> str:
    if entry.within:
        return f"  in {short_path(entry.within)}"
    return f"  ~{counted(entry.tokens, 'token')}" if entry.copies else ""
