"""One grader for each kind of check that needs no model, and the evidence that they go by."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from skillyard.agents.turns import Call, Said, Transcript
from skillyard.evals import patterns
from skillyard.evals.case import Case
from skillyard.evals.checks import (
    Command,
    FileExists,
    FileTarget,
    Fires,
    Regex,
    ToolMatch,
    ToolOrder,
    ToolUsed,
    file_patterns,
)
from skillyard.evals.stage import Stage
from skillyard.skill.disk import read_limited
from skillyard.util import globs
from skillyard.util.wording import counted, joined

Verdict = tuple[bool, str]
"""Whether the check passed, and why."""


@dataclass(frozen=True)
class Evidence:
    case: Case
    transcript: Transcript
    stage: Stage
    files: list[str]
    """All that are in the project now, but for the skills under test."""
    created: list[str]
    changed: list[str]
    """Those that were created too."""

    @property
    def fired(self) -> bool:
        return any(map(self.case.is_about, self.transcript.skills))

    def content(self, name: str) -> str:
        return read_limited(self.stage.project / name).decode("utf-8-sig", errors="replace")

    def text_of(self, target: str | FileTarget) -> str | None:
        """None if it is a file that is not there."""
        if isinstance(target, FileTarget):
            names = _matching(self.files, target.path)
            return "\n".join(map(self.content, names)) if names else None
        if target == "trace":
            return "\n".join(map(trace_line, self.transcript.steps))
        return "\n".join(self.created) if target == "files" else self.transcript.answer


def trace_line(step: Said | Call) -> str:
    if isinstance(step, Said):
        return _json({"type": "text", "text": step.text})
    return _json({"type": "tool_use", "name": step.tool, "input": step.input, "result": step.output})


def _fires(check: Fires, evidence: Evidence) -> Verdict:
    others = [name for name in evidence.transcript.skills if not evidence.case.is_about(name)]
    said = "it fired" if evidence.fired else f"{joined(others)} fired instead" if others else "no skill fired"
    return evidence.fired == check.expected, said


def _regex(check: Regex, evidence: Evidence) -> Verdict:
    if (text := evidence.text_of(check.target)) is None:
        return False, "the file is not there"
    if check.match.startswith("count:"):
        found = patterns.count(check.pattern, text, check.flags)
        return found == int(check.match.removeprefix("count:")), f"found {counted(found, 'time')}"
    is_found = patterns.is_found(check.pattern, text, check.flags)
    return is_found == (check.match == "contains"), "found" if is_found else "not found"


def _tool_used(check: ToolUsed, evidence: Evidence) -> Verdict:
    uses = len(list(_places(ToolMatch(check.tool, check.input_match), evidence)))
    is_within = check.min <= uses and (check.max is None or uses <= check.max)
    return is_within, f"{check.tool} was called {counted(uses, 'time')}"


def _tool_order(check: ToolOrder, evidence: Evidence) -> Verdict:
    before, after = (next(_places(tool, evidence), None) for tool in (check.before, check.after))
    if before is None or after is None:
        return False, f"the {'first' if before is None else 'second'} tool was not called"
    return before < after, f"they were calls {before + 1} and {after + 1}"


def _file_exists(check: FileExists, evidence: Evidence) -> Verdict:
    names = _matching(evidence.created, check.path)
    return bool(names) == check.exists, f"created {joined(names, 3)}" if names else "no such file was created"


def _command(check: Command, evidence: Evidence) -> Verdict:
    finished = evidence.stage.command(check.command, evidence.case.timeout)
    return (
        finished.status == check.exit_status,
        f"exit status {finished.status}. {finished.last_words}".strip(),
    )


GRADERS: dict[type, Callable[[Any, Evidence], Verdict]] = {
    Fires: _fires,
    Regex: _regex,
    ToolUsed: _tool_used,
    ToolOrder: _tool_order,
    FileExists: _file_exists,
    Command: _command,
}


def _places(wanted: str | ToolMatch, evidence: Evidence) -> Iterator[int]:
    match = ToolMatch(wanted) if isinstance(wanted, str) else wanted
    for place, call in enumerate(evidence.transcript.calls):
        if call.tool != match.tool or (call.skill is not None and call.status != "ok"):
            continue
        inputs = [call.input]
        if call.skill and evidence.case.plugin:  # the suite expects the name that it has in its plugin
            inputs.append(call.input | {"skill": f"{evidence.case.plugin}:{call.skill}"})
        if any(patterns.is_found(match.input_match, _json(given)) for given in inputs):
            yield place


def _matching(names: list[str], glob: str) -> list[str]:
    wanted = file_patterns(glob)
    return [name for name in names if any(globs.matches(pattern, name) for pattern in wanted)]


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)
