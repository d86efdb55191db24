"""Skillyard's own agent as a runner."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from threading import Event

from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import State
from skillyard.agents.turns import Access, Call, Transcript, Turn
from skillyard.changes.content import File
from skillyard.errors import UnusableInput
from skillyard.evals import copies
from skillyard.evals.case import Subject
from skillyard.evals.runners import Played, Shown
from skillyard.evals.stage import Stage
from skillyard.runtime import agent
from skillyard.runtime.catalog import Catalog
from skillyard.runtime.models.messages import Reply, ToolUse
from skillyard.runtime.models.model import Model
from skillyard.runtime.permissions import Grant
from skillyard.runtime.runtime import Runtime
from skillyard.runtime.selection import select
from skillyard.runtime.tools import Request, Status
from skillyard.skill.disk import read_limited
from skillyard.skill.source import SKILL_FILE

ID = "built-in"

_SKILLS = ".agents/skills"
_MAX_STEPS = 20


class BuiltInRunner:
    def __init__(self, access: Access):
        access = replace(access, model=access.model or access.env.get("SKILLYARD_MODEL"))
        if not access.model:
            raise UnusableInput(
                "Name the built-in agent's model with --model or SKILLYARD_MODEL, and set OPENAI_API_KEY or "
                "ANTHROPIC_API_KEY. Or choose another --agent."
            )
        self.id, self.title, self.access = ID, "the built-in agent", access
        self._model = cache(lambda name: Model(name, base_url=access.base_url))
        self._model(access.model)  # so that a missing key shows before any run

    def stage(
        self, top: Path, subjects: Sequence[Subject], crowd: AgentEnvironment | None, stop: Event
    ) -> Stage:
        stage = Stage.empty(top, stop)
        folder = stage.project / _SKILLS
        folder.mkdir(parents=True)
        stage.places = {subject.name: folder / subject.folder.name for subject in subjects}
        for number, skill in enumerate(select(crowd).active if crowd else ()):
            if not any(subject.answers_to(skill.name) for subject in subjects):
                text = read_limited(skill.folder / SKILL_FILE)
                copies.write(folder / f"library-{number}" / skill.folder.name, {SKILL_FILE: File(text)})
        return stage

    def play(self, turn: Turn, stage: Stage, timeout: float) -> Played:
        grants = [Grant("Write" if tool == "Edit" else tool, rest) for tool, rest in turn.split_grants()]
        runtime = Runtime(
            stage.project / _SKILLS,
            cwd=stage.project,
            approve=lambda request: _is_granted(request, grants),
            env=stage.variables(),
        )
        model, steps = self._model(turn.access.model), turn.max_steps or _MAX_STEPS
        tools = {grant.tool for grant in grants}
        done = agent.run_agent(
            model, runtime, turn.prompt, max_steps=steps, timeout=timeout, approvable=tools, stop=stage.stop
        )
        transcript = Transcript(tokens=done.tokens.total, out_of_steps=done.ending is agent.Ending.MAX_STEPS)
        transcript.error = None if transcript.out_of_steps else done.error
        for event in done.events:
            if isinstance(event, Reply):
                transcript.say(event.text)
            elif isinstance(event, ToolUse):
                transcript.steps.append(_call(event))
            elif not event.file and event.skill not in transcript.skills:
                transcript.note_load(event.skill)
        return Played(transcript, {skill.name: _state(skill.name, done.catalog) for skill in runtime.skills})

    def shown(self, stage: Stage) -> dict[str, Shown]:
        runtime = Runtime(stage.project / _SKILLS, cwd=stage.project)
        catalog, names = runtime.catalog(), [skill.name for skill in runtime.skills]
        return {name: Shown(_state(name, catalog), catalog.shown.get(name, "")) for name in names}


def _is_granted(request: Request, grants: list[Grant]) -> bool:
    if request.tool == "Write" and any(part.startswith(".") for part in Path(request.subject).parts):
        return False
    return request.tool == "Read" or any(grant.covers(request.tool, request.subject) for grant in grants)


def _call(use: ToolUse) -> Call:
    given = use.call.arguments
    call = Call(use.call.name, given if isinstance(given, dict) else {"input": given}, use.result.text)
    if use.result.status is not Status.ERROR:
        call.status = "ok" if use.result.status is Status.OK else "denied"
    return call


def _state(name: str, catalog: Catalog) -> State:
    if name in catalog.shown:
        return State.CUT if name in catalog.shortened else State.FULL
    return State.OMITTED if name in catalog.omitted else State.HIDDEN
