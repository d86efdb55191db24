"""Rules about the manifests of plugins and marketplaces. Each agent knows its own."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from skillyard.agents.agent import Agent
from skillyard.agents.listing import Reason
from skillyard.skill.findings import Finding, Place, Rule, Severity

INVALID_MANIFEST = Rule(
    "invalid-manifest", Severity.ERROR, "An agent refuses the manifest of a plugin or marketplace."
)
MANIFEST_PATH = Rule("manifest-path", Severity.WARNING, "A path in a manifest leads nowhere, or is ignored.")
ROOT_MANIFEST = Rule(
    "root-manifest", Severity.WARNING, "A plugin manifest at the project's root renames the project's skills."
)
RULES = (INVALID_MANIFEST, MANIFEST_PATH, ROOT_MANIFEST)


def check(file: Path, agents: Sequence[Agent]) -> Iterator[Finding]:
    for agent in agents:
        packaging = agent.modules.packaging
        for reason, is_fatal in packaging.faults(file) if packaging else ():
            if is_fatal:
                yield _finding(INVALID_MANIFEST, agent, reason, file, f"{agent.title} refuses this: ")
            else:
                yield _finding(MANIFEST_PATH, agent, reason, file)


def at_root(root: Path, agents: Sequence[Agent]) -> Iterator[Finding]:
    if any(root.glob(".*-plugin")):  # spares most runs the loading of these modules
        for agent in agents:
            if (packaging := agent.modules.packaging) and (reason := packaging.renaming(root)):
                yield _finding(ROOT_MANIFEST, agent, reason, root)


def _finding(rule: Rule, agent: Agent, reason: Reason, path: Path, opening: str = "") -> Finding:
    place = Place(reason.path or path, reason.line or 1)
    return rule.at(place, opening + reason.text, reason.fix, [agent.id])
