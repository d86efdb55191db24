"""Which release of an agent a prediction is for, and whether it is known to hold there."""

from enum import StrEnum
from typing import NamedTuple

from skillyard.agents.agent import Agent
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.installed import Installed
from skillyard.agents.live import memory
from skillyard.agents.live.memory import Observation
from skillyard.util.wording import counted


class Verification(StrEnum):
    COVERED = "covered"  # by Skillyard's own checks
    CONFIRMED = "confirmed"  # by a live check on this machine
    UNVERIFIED = "unverified"
    CONTRADICTED = "contradicted"  # by a live check on this machine


class Basis(NamedTuple):
    agent: Agent
    version: str | None
    """None for an installed program whose version is unknown."""
    verification: Verification
    install: Installed | None = None
    contradiction: Observation | None = None

    @property
    def is_verified(self) -> bool:
        return self.verification in (Verification.COVERED, Verification.CONFIRMED)

    @property
    def title(self) -> str:
        return f"{self.agent.title} {self.version or 'of unknown version'}"

    @property
    def doubt(self) -> str | None:
        """What to tell someone who is about to rely on the prediction."""
        if self.is_verified:
            return None
        if seen := self.contradiction:
            found = counted(len(seen.differences), "difference")
            cause = f"a live check (in {seen.folder}) found {found} on {seen.date}"
            return f"{self.title} is unverified, and does not behave as predicted: {cause}."
        oldest, newest = self.agent.releases.oldest, self.agent.releases.newest
        cause = f"the prediction was checked on releases from {oldest} to {newest}"
        cause += ", but not on this one" if self.version else ""
        remedy = " `skillyard doctor --live` checks it." if self.install else ""
        return f"{self.title} is unverified: {cause}.{remedy}"


def basis_of(agent: Agent, environment: AgentEnvironment) -> Basis:
    install = environment.install_of(agent)
    version = install.version if install else environment.version_of(agent)
    if version and agent.releases.covers(version):
        return Basis(agent, version, Verification.COVERED, install)
    if not install:
        return Basis(agent, version, Verification.UNVERIFIED)
    subject = (version or memory.fingerprint(install.program), agent.version)
    observations = memory.load(agent.id, environment.reader).observations
    seen = [one for one in observations if (one.release, one.model) == subject]
    if differing := [one for one in reversed(seen) if one.differences]:
        nearest = next((one for one in differing if one.folder == str(environment.cwd)), differing[0])
        return Basis(agent, version, Verification.CONTRADICTED, install, nearest)
    return Basis(agent, version, Verification.CONFIRMED if seen else Verification.UNVERIFIED, install)
