"""Rules about the manifests of plugins and marketplaces. Each agent knows its own."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from skillyard.agents.agent import Agent
from skillyard.agents.listing import Reason
from skillyard.skill.findings import Finding, Place, Rule, Severity
from skillyard.util.wording import short_path

if TYPE_CHECKING:
    from skillyard.agents.packaging import Statement

INVALID_MANIFEST = Rule(
    "invalid-manifest", Severity.ERROR, "An agent refuses the manifest of a plugin or marketplace."
)
MANIFEST_PATH = Rule("manifest-path", Severity.WARNING, "A path in a manifest leads nowhere, or is ignored.")
ROOT_MANIFEST = Rule(
    "root-manifest", Severity.WARNING, "A plugin manifest at the project's root renames the project's skills."
)
MANIFEST_MISMATCH = Rule(
    "manifest-mismatch",
    Severity.WARNING,
    "The manifests of one plugin disagree on its name, version or licence.",
)
RULES = (INVALID_MANIFEST, MANIFEST_PATH, ROOT_MANIFEST, MANIFEST_MISMATCH)


def check(files: Collection[Path], agents: Sequence[Agent]) -> Iterator[Finding]:
    beside: set[Path] = set()
    for top in {file.parent.parent for file in files}:
        from skillyard.agents.packaging import any_agents_statements  # most runs meet no manifest

        packagings = (agent.modules.packaging for agent in agents)
        stated = [one for packaging in packagings if packaging for one in packaging.statements(top)]
        beside.update(one.file.path for one in stated if one.file.path.parent == top)
        known = {one.file.path for one in stated}
        stated += [one for one in any_agents_statements(top) if one.file.path not in known]
        yield from _disagreements(stated)
    for file in {*files, *beside}:
        yield from _faults(file, agents)


def _disagreements(stated: Sequence["Statement"]) -> Iterator[Finding]:
    for key in "name", "version", "license":
        first: dict[Path, Statement] = {}
        for one in (one for one in stated if key in one.about):
            other = first.setdefault(one.plugin, one)
            if (own := one.about[key]) != other.about[key]:
                text = f"`{key}` is {own} here, and {other.about[key]} in {short_path(other.file.path)}"
                place = Place(one.file.path, one.file.reason(text, None, key, own).line or 1)
                yield MANIFEST_MISMATCH.at(place, text, "make them the same")


def _faults(file: Path, agents: Sequence[Agent]) -> Iterator[Finding]:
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
