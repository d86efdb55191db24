"""Tries a release's budget with made-up skills, where the user's own are too few to reach it."""

from dataclasses import replace
from pathlib import Path

from skillyard.agents.agent import Agent
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Listing, Sent
from skillyard.agents.live import compare
from skillyard.agents.live.compare import Difference
from skillyard.agents.live.launch import request_text
from skillyard.skill.disk import Disk
from skillyard.skill.source import SKILL_FILE

_PREFIX = "budget-trial-"
_DESCRIPTION = " ".join(["Takes up room in the list of skills."] * 12)
_BATCHES = (range(32), range(32, 128), range(128, 512), range(512, 2048))


def differences(agent: Agent, program: Path, mirrored: AgentEnvironment) -> list[Difference]:
    """At most one, since the made-up skills mean nothing to the user one by one."""
    for batch in _BATCHES:
        for number in batch:
            _write_skill(mirrored.cwd / agent.skills_folder / f"{_PREFIX}{number:04}")
        expected = agent.predictor.predict(replace(mirrored, disk=Disk()))
        if expected.is_over_budget:
            break
    sent = agent.headless.sent(request_text(agent, program, mirrored), expected.entries)
    if not (found := compare.differences(expected, sent)):
        return []
    predicted, actual = _summary(_as_sent(expected)), _summary(sent)
    if predicted == actual:
        predicted, actual = (f"{found[0].name} {text}" for text in (found[0].predicted, found[0].actual))
    return [Difference(f"the budget, tried with {batch.stop:,} made-up skills", predicted, actual)]


def _write_skill(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    text = f"---\nname: {folder.name}\ndescription: {_DESCRIPTION}\n---\nNothing to do.\n"
    (folder / SKILL_FILE).write_bytes(text.encode())


def _as_sent(listing: Listing) -> list[Sent]:
    return [Sent(entry.name, entry.shown) for entry in listing.listed]


def _summary(skills: list[Sent]) -> str:
    shown = [skill.shown or "" for skill in skills if _PREFIX in skill.name]
    return f"{len(shown):,} of them listed, with {sum(map(len, shown)):,} characters of description"
