"""What it takes to be evaluated on, and the five agent programs as such runners."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple, Protocol

from skillyard.agents import installed
from skillyard.agents.agent import Agent
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import OUT_OF_REACH, Entry, Reason, State
from skillyard.agents.live import mirror
from skillyard.agents.turns import Access, Transcript, Turn
from skillyard.errors import UnusableInput
from skillyard.evals.case import Subject
from skillyard.evals.stage import Stage
from skillyard.skill.disk import Disk
from skillyard.util import programs

_OF_THE_NETWORK = (
    *(spelt for name in ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY") for spelt in (name, name.lower())),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"),
)


class Played(NamedTuple):
    transcript: Transcript
    listed: dict[str, State]
    """How each skill was shown to the model."""


class Shown(NamedTuple):
    state: State
    text: str = ""
    """What the model gets of the description."""
    reason: Reason | None = None


class Runner(Protocol):
    id: str
    title: str
    access: Access

    def stage(
        self, top: Path, subjects: Sequence[Subject], crowd: AgentEnvironment | None, stop: Event
    ) -> Stage:
        """Fills `top`, with the library around `crowd` if there is one, but with no copy of the subjects."""

    def play(self, turn: Turn, stage: Stage, timeout: float) -> Played:
        """A failure of the agent is the transcript's `error`."""

    def shown(self, stage: Stage) -> dict[str, Shown]:
        """How each skill on the stage would be listed, by its name there. No model is asked."""


class ProgramRunner:
    def __init__(self, agent: Agent, access: Access):
        if not (install := installed.find(agent)):
            raise UnusableInput(f"{agent.title} is needed, but `{agent.program}` is not on PATH.")
        if problem := agent.turns.problem(access):
            raise UnusableInput(f"{agent.title} runs in a throwaway home, without your login. {problem}")
        self.id, self.title, self.access = agent.id, agent.title, access
        self._agent, self._program = agent, install.program
        self._versions = {agent.id: install.version or agent.version}

    def stage(
        self, top: Path, subjects: Sequence[Subject], crowd: AgentEnvironment | None, stop: Event
    ) -> Stage:
        stage = self._among(crowd, top, subjects, stop) if crowd else Stage.empty(top, stop)
        for subject in subjects:
            usual = stage.project / self._agent.skills_folder / subject.folder.name
            stage.places.setdefault(subject.name, usual)
        return stage

    def play(self, turn: Turn, stage: Stage, timeout: float) -> Played:
        launch = self._agent.turns.launch(turn)
        entries = self._entries(turn, stage, launch.env)
        files = {e.name: e.file.path for e in entries if e.file and e.state not in OUT_OF_REACH}
        turn = replace(turn, skills=files)
        env = stage.variables() | turn.access.variables(*_OF_THE_NETWORK) | launch.env
        command: list[str | Path] = [self._program, *launch.arguments]
        finished = programs.run(command, stage.project, env, timeout, stage.stop, turn.prompt)
        try:
            transcript = self._agent.turns.read(list(_events(finished.out)), turn)
        except (LookupError, TypeError, AttributeError) as error:
            checked = f"it was checked on {self._agent.version}"
            transcript = Transcript(error=f"{self.title}'s events could not be read ({error!r}); {checked}")
        transcript.error = finished.cut_short or transcript.error
        has_ended_well = transcript.is_finished and not finished.status
        if not (has_ended_well or transcript.error or transcript.out_of_steps):
            cause = f"status {finished.status}: {finished.last_words}"
            transcript.error = f"{self.title} stopped early, with {cause}"
        return Played(transcript, {entry.name: entry.state for entry in reversed(entries)})

    def shown(self, stage: Stage) -> dict[str, Shown]:
        turn = Turn(stage.environment, "", self.access, hides_gated=True)
        entries = self._entries(turn, stage, self._agent.turns.launch(turn).env)
        return {entry.name: Shown(entry.state, entry.shown or "", entry.reason) for entry in entries[::-1]}

    def _entries(self, turn: Turn, stage: Stage, env: Mapping[str, str]) -> list[Entry]:
        variables = {**stage.environment.env, **env}
        environment = replace(stage.environment, disk=Disk(), env=variables, model=turn.access.model)
        return self._agent.predictor.predict(replace(environment, versions=self._versions)).entries

    def _among(self, crowd: AgentEnvironment, top: Path, subjects: Sequence[Subject], stop: Event) -> Stage:
        """An installed subject keeps its place, since that decides who loses to a budget."""
        listing = self._agent.predictor.predict(crowd)
        others, places, moved = [], dict[str, Path](), mirror.Mirror(top, crowd.disk).moved
        for entry in listing.entries:
            if not (subject := next((s for s in subjects if _is_copy(entry, s)), None)):
                others.append(entry)
            elif entry.file and not entry.is_command and entry.state not in OUT_OF_REACH:
                places.setdefault(subject.name, moved(entry.file.path.parent))
        environment = mirror.build(self._agent, crowd, replace(listing, entries=others), top)
        if not crowd.marked_root(".git"):
            mirror.empty_repository(top / ".git")
        return Stage(environment, stop, places=places)


def _is_copy(entry: Entry, subject: Subject) -> bool:
    if not entry.file:
        return False
    return subject.answers_to(entry.name) or Path(entry.file.real).parent == subject.folder


def _events(output: str) -> Iterator[dict[str, Any]]:
    for line in output.split("\n"):
        if line.startswith("{"):
            with suppress(ValueError):  # a line that was cut off; the turn then lacks its end
                yield json.loads(line)
