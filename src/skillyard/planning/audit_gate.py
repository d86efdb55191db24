"""The audit's gate, for all that a plan would bring in."""

import os
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from skillyard.changes.content import File, Folder, rewritten, snapshot
from skillyard.changes.plan import Change, Step
from skillyard.checks.audit.gate import Verdict, content_digest, judge
from skillyard.inventory.acceptances import accepted_in
from skillyard.inventory.config import Acceptance
from skillyard.inventory.config_editing import with_acceptances
from skillyard.inventory.project import Project
from skillyard.planning.draft import Draft
from skillyard.planning.report import Arrival
from skillyard.util.wording import joined


@dataclass
class AuditGate:
    """`rules` are those whose findings the user accepts, for `reason`."""

    rules: Collection[str] = ()
    reason: str = ""
    _judged: dict[str, tuple[Folder, Folder | None, Verdict]] = field(default_factory=dict)

    def judge(self, draft: Draft) -> None:
        project = draft.installation.project
        own: list[Acceptance] = []
        for arrival in draft.report.arrivals:
            recorded = accepted_in(project, private=arrival.is_private)
            verdict = self._verdict(arrival).accepting([*recorded, *draft.accepted])
            accepted = verdict.acceptances(self.rules, self.reason)
            (own if arrival.is_private and not project.is_personal else draft.accepted).extend(accepted)
            draft.report.verdicts.append(verdict.accepting(accepted))
        if own:
            step = _adding(own, Project.around(project.root, personal=True).config_file)
            draft.steps[step.path] = step

    def _verdict(self, arrival: Arrival) -> Verdict:
        """A plan is made twice, before and after taking the writer's lock, but audited once."""
        known = self._judged.get(arrival.key)
        if not known or known[:2] != (arrival.content, arrival.previous):
            verdict = judge(arrival.key, arrival.content, arrival.previous)
            known = self._judged[arrival.key] = arrival.content, arrival.previous, verdict
        return known[2]


def carry_acceptances(draft: Draft, key: str, before: Folder, after: Folder) -> None:
    """What was accepted in a skill stays so after the team's own edit, unless that adds to the findings."""
    digest = content_digest(before)
    if not (accepted := [one for one in _accepted_in(draft) if one.digest == digest]):
        return
    old, new = judge(key, before), judge(key, after)
    worse = {rule for rule, _, _ in _tally(new) - _tally(old)}
    for one in accepted:
        if one.rule not in worse:
            draft.accepted += new.accepting(_accepted_in(draft)).acceptances([one.rule], one.reason)


def _tally(verdict: Verdict) -> Counter[tuple[str, Path, str]]:
    """Without the lines' numbers, which any edit moves."""
    return Counter((one.rule, one.place.path, one.message) for one in verdict.blocking)


def _accepted_in(draft: Draft) -> list[Acceptance]:
    return [*draft.installation.config.audit.accepted, *draft.accepted]


def recording(new: Mapping[Path, Sequence[Acceptance]]) -> Change:
    """Records in each of these tomls that its findings are accepted."""
    names = sorted({acceptance.skill for acceptances in new.values() for acceptance in acceptances})
    steps = [_adding(acceptances, file) for file, acceptances in new.items()]
    return Change(f"audit --accept: {joined(names, limit=3)}", steps)


def _adding(new: Sequence[Acceptance], toml: Path) -> Step:
    path = Path(os.path.realpath(toml))
    before = snapshot(path)
    file = before if isinstance(before, File) else File(b"")
    return Step(path, before, rewritten(file, with_acceptances(file.data, new)))
