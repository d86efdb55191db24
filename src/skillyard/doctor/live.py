"""Asks an installed agent what it lists, and compares that with the prediction."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from skillyard.agents import installed
from skillyard.agents.agent import Agent
from skillyard.agents.listing import Sent
from skillyard.agents.live import mirror
from skillyard.agents.live.compare import Difference, differences
from skillyard.agents.live.launch import ask
from skillyard.doctor.survey import Survey
from skillyard.errors import SkillyardError


@dataclass(frozen=True)
class Answer:
    is_installed: bool = True
    failure: str | None = None
    listed: int = 0
    differences: list[Difference] = field(default_factory=list)
    mirror_differs: bool = False
    """Whether the mirror's longer paths change the prediction, as they do where paths use up budget."""


def ask_installed(agent: Agent, survey: Survey) -> Answer:
    if not (install := installed.find(agent)):
        return Answer(is_installed=False, failure=f"`{agent.program}` is not on PATH")
    listing = survey.listings[agent]
    with tempfile.TemporaryDirectory(prefix="sy", ignore_cleanup_errors=True) as top:
        try:
            mirrored = mirror.build(agent, survey.environment, listing, Path(top).resolve())
            expected = agent.predictor.predict(mirrored)
            sent = ask(agent, install.program, mirrored)
        except SkillyardError as error:
            return Answer(failure=str(error))
        except OSError as error:
            return Answer(failure=f"its skills could not be mirrored: {error}")
    drift = differences(listing, [Sent(entry.name, entry.shown) for entry in expected.listed])
    counts_paths = any(entry.lost_to_budget for entry in (*listing.entries, *expected.entries))
    mirror_differs = bool(drift) and counts_paths
    found = differences(expected if mirror_differs else listing, sent)
    return Answer(listed=len(sent), differences=found, mirror_differs=mirror_differs)
