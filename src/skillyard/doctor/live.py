"""Asks the installed agents what they list, and compares that with the prediction."""

import re
from collections import Counter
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
from skillyard.agents.intake import body_of
from skillyard.agents.listing import Listing, Scope, Sent
from skillyard.agents.live import memory, mirror
from skillyard.agents.live.compare import Difference, differences
from skillyard.agents.live.launch import ask_version, request_text
from skillyard.doctor.instructions import Instructed
from skillyard.doctor.survey import Survey, survey_in
from skillyard.errors import SkillyardError
from skillyard.skill.disk import Disk
from skillyard.skill.source import SKILL_FILE
from skillyard.util.throwaway import throwaway
from skillyard.util.wording import counted, short_path

_TRIAL_PREFIX = "budget-trial-"
_TRIAL_DESCRIPTION = " ".join(["Takes up room in the list of skills."] * 12)
_TRIAL_BATCHES = (range(32), range(32, 128), range(128, 512), range(512, 2048))
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_TELLING_LENGTH = 20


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
            surveyed = survey_in(replace(surveyed.environment, versions=real))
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
            copies = mirror.Mirror(top, Disk())
            for file in _harmless(instructed):  # the unseen ones too, so that a new habit would show
                if data := instructed.intake.files.read(file):
                    copies.write(file, data)
            expected = agent.predictor.predict(mirrored)
            request = request_text(agent, program, mirrored)
            sent = agent.headless.sent(request, expected.entries)
        except SkillyardError as error:
            return Answer(failure=str(error))
        except OSError as error:
            return Answer(failure=f"its skills could not be mirrored: {error}")
    drift = differences(listing, _as_sent(expected))
    counts_paths = listing.is_over_budget or expected.is_over_budget
    mirror_differs = bool(drift) and counts_paths
    found = differences(expected if mirror_differs else listing, sent)
    found += _instruction_differences(instructed, request)
    return Answer(listed=len(sent), differences=found, mirror_differs=mirror_differs)


def _with_budget_tried(answer: Answer, agent: Agent, program: Path, surveyed: Survey) -> Answer:
    """Agreement lifts the mark in every project, so it must hold for a large library too."""
    listing = surveyed.listings[agent]
    if listing.budget.limit is None or listing.is_over_budget:
        return answer
    with throwaway() as top:
        try:
            mirrored = mirror.build(agent, surveyed.environment, listing, top)
            return replace(answer, differences=_budget_differences(agent, program, mirrored))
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


def _budget_differences(agent: Agent, program: Path, mirrored: AgentEnvironment) -> list[Difference]:
    """Tries the budget with made-up skills. At most one difference, since those mean nothing to the user."""
    for batch in _TRIAL_BATCHES:
        for number in batch:
            _write_skill(mirrored.cwd / agent.skills_folder / f"{_TRIAL_PREFIX}{number:04}")
        expected = agent.predictor.predict(replace(mirrored, disk=Disk()))
        if expected.is_over_budget:
            break
    sent = agent.headless.sent(request_text(agent, program, mirrored), expected.entries)
    if not (found := differences(expected, sent)):
        return []
    predicted, actual = _summary(_as_sent(expected)), _summary(sent)
    if predicted == actual:
        predicted, actual = (f"{found[0].name} {text}" for text in (found[0].predicted, found[0].actual))
    return [Difference(f"the budget, tried with {batch.stop:,} made-up skills", predicted, actual)]


def _write_skill(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    text = f"---\nname: {folder.name}\ndescription: {_TRIAL_DESCRIPTION}\n---\nNothing to do.\n"
    (folder / SKILL_FILE).write_bytes(text.encode())


def _as_sent(listing: Listing) -> list[Sent]:
    return [Sent(entry.name, entry.shown) for entry in listing.listed]


def _summary(skills: list[Sent]) -> str:
    shown = [skill.shown or "" for skill in skills if _TRIAL_PREFIX in skill.name]
    return f"{len(shown):,} of them listed, with {sum(map(len, shown)):,} characters of description"


def _instruction_differences(instructed: Instructed, request: str) -> list[Difference]:
    """Counts each file's longest line and its last long one, in the request and in what was predicted."""
    files, mirrored = instructed.intake.files, _harmless(instructed)
    loads = (load for load in instructed.intake.at_start() if load.file in mirrored)
    predicted = Counter(line for load in loads for line in _lines(load.data.decode(errors="replace")))
    sent = Counter(_lines(request))
    found = []
    for file in mirrored:
        text = _COMMENT.sub("@", body_of(files.read(file) or b"").decode(errors="replace"))
        lines = [line for line in _lines(text) if "@" not in line and any(map(str.isalpha, line))]
        telling = [*sorted(lines, key=len)[-1:], *[one for one in lines if len(one) >= _TELLING_LENGTH][-1:]]
        if line := next((line for line in telling if predicted[line] != sent[line]), None):
            counts = (f'"{line[:60]}" is sent {counted(one[line], "time")}' for one in (predicted, sent))
            found.append(Difference(short_path(file), *counts))
    return found


def _harmless(instructed: Instructed) -> list[Path]:
    """An import can name any file, such as the settings that would have the agent run a command."""
    intake = instructed.intake
    imported = {load.file for load in intake.at_start() if load.importer}
    named = {load.file for load in intake.at_start() if not load.importer and not intake.how.listed}

    def is_text(file: Path) -> bool:
        parts = file.relative_to(intake.root).parts if file.is_relative_to(intake.root) else ()
        is_among_settings = len(parts) > 2 and any(part.startswith(".") for part in parts[:-2])
        is_chosen_freely = file in imported - named or "/".join(parts) in intake.how.listed
        return file.suffix == ".md" and not (is_chosen_freely and is_among_settings and parts[0] != ".agents")

    return [entry.path for entry in instructed.entries if is_text(entry.path)]


def _lines(text: str) -> list[str]:
    return [line.strip().removeprefix("\ufeff") for line in text.splitlines()]
