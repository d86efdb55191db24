"""Asks the installed agents what they list, and compares that with the prediction."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

from skillyard.agents import installed
from skillyard.agents.agent import Agent
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.installed import Installed
from skillyard.agents.listing import Scope, Sent
from skillyard.agents.live import memory, mirror
from skillyard.agents.live.compare import Difference, differences
from skillyard.agents.live.launch import ask_version, request_text
from skillyard.doctor import live_budget, live_instructions
from skillyard.doctor.survey import Survey, survey
from skillyard.errors import SkillyardError
from skillyard.skill.disk import Disk
from skillyard.util.throwaway import throwaway


@dataclass(frozen=True)
class Answer:
    is_installed: bool = True
    failure: str | None = None
    listed: int = 0
    differences: list[Difference] = field(default_factory=list)
    mirror_differs: bool = False
    """Whether the mirror's longer paths change the prediction, as they do where paths use up budget."""
    version: str | None = None
    note: str | None = None
    """For a release that is not covered, whether the answer is remembered."""


def ask_installed(agents: Sequence[Agent], surveyed: Survey) -> dict[Agent, Answer]:
    """Each is compared with the prediction for its own release, whichever the survey assumed."""
    with ThreadPoolExecutor() as pool:
        installs = dict(zip(agents, pool.map(_identified, agents), strict=True))
        real = {agent.id: one.version or agent.version for agent, one in installs.items() if one}
        if not real.items() <= surveyed.versions.items():
            surveyed = survey(replace(surveyed.environment, versions=real), surveyed.project)
        answers = pool.map(lambda agent: _answer(agent, installs[agent], surveyed), agents)
        return dict(zip(agents, answers, strict=True))


def _identified(agent: Agent) -> Installed | None:
    """Where its files do not tell the version, the program is asked."""
    install = installed.find(agent)
    if install and not install.version:
        with suppress(SkillyardError, OSError), throwaway() as top:
            if version := ask_version(install.program, AgentEnvironment(top, top / "home")):
                install = replace(install, version=version)
                memory.keep_version(agent.id, install.program, version)
    return install


def _answer(agent: Agent, install: Installed | None, surveyed: Survey) -> Answer:
    if not install:
        return Answer(is_installed=False, failure=f"`{agent.program}` is not on PATH")
    answer = replace(_compared(agent, install.program, surveyed), version=install.version)
    if answer.failure or (install.version and agent.releases.covers(install.version)):
        return answer
    if not answer.differences:
        answer = _with_budget_tried(answer, agent, install.program, surveyed)
    if answer.failure:
        return answer
    return replace(answer, note=_remember(agent, install, answer.differences, surveyed))


def _compared(agent: Agent, program: Path, surveyed: Survey) -> Answer:
    listing, instructed = surveyed.listings[agent], surveyed.instructions.agents[agent]
    with throwaway() as top:
        try:
            mirrored = mirror.build(agent, surveyed.environment, listing, top)
            live_instructions.mirror_instructions(instructed, mirror.Mirror(top, Disk()))
            expected = agent.predictor.predict(mirrored)
            request = request_text(agent, program, mirrored)
            sent = agent.headless.sent(request, expected.entries)
        except SkillyardError as error:
            return Answer(failure=str(error))
        except OSError as error:
            return Answer(failure=f"its skills could not be mirrored: {error}")
    drift = differences(listing, [Sent(entry.name, entry.shown) for entry in expected.listed])
    counts_paths = listing.is_over_budget or expected.is_over_budget
    mirror_differs = bool(drift) and counts_paths
    found = differences(expected if mirror_differs else listing, sent)
    found += live_instructions.differences(instructed, request)
    return Answer(listed=len(sent), differences=found, mirror_differs=mirror_differs)


def _with_budget_tried(answer: Answer, agent: Agent, program: Path, surveyed: Survey) -> Answer:
    """Agreement lifts the mark in every project, so it must hold for a large library too."""
    listing = surveyed.listings[agent]
    if listing.budget.limit is None or listing.is_over_budget:
        return answer
    with throwaway() as top:
        try:
            mirrored = mirror.build(agent, surveyed.environment, listing, top)
            return replace(answer, differences=live_budget.differences(agent, program, mirrored))
        except (SkillyardError, OSError) as error:
            return replace(answer, failure=f"its budget could not be tried: {error}")


def _remember(agent: Agent, install: Installed, found: list[Difference], surveyed: Survey) -> str:
    if not found and all(entry.scope is Scope.BUILTIN for entry in surveyed.listings[agent].listed):
        return "It lists none of your skills here, so this does not verify the release."
    release, folder = install.version or memory.fingerprint(install.program), str(surveyed.environment.cwd)
    try:
        memory.keep_observation(
            agent.id, memory.Observation(release, agent.version, folder, date.today().isoformat(), found)
        )
    except OSError as error:
        return f"This could not be remembered: {error.filename}: {error.strerror}."
    return "This is remembered for the release."
