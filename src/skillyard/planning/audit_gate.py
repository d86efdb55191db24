"""The audit's gate, for all that a plan would bring in."""

import os
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from msgspec import Struct, field

from skillyard.changes.content import File, Folder, rewritten, snapshot
from skillyard.changes.plan import Change, Step
from skillyard.checks.audit.gate import Subject, Verdict, content_digest, judge, judge_many
from skillyard.inventory.config import Acceptance
from skillyard.inventory.config_editing import with_acceptances
from skillyard.inventory.project import Project
from skillyard.planning.draft import Draft
from skillyard.planning.report import Arrival
from skillyard.util.wording import joined


class AuditGate(Struct):
    """`rules` are those whose findings the user accepts, for `reason`."""

    rules: Collection[str] = ()
    reason: str = ""
    _judged: dict[str, tuple[Subject, Verdict]] = field(default_factory=dict)

    def judge(self, draft: Draft) -> None:
        project = draft.installation.project
        own: list[Acceptance] = []
        for arrival, found in zip(draft.report.arrivals, self._verdicts(draft.report.arrivals), strict=True):
            recorded = project.accepted(private=arrival.is_private)
            verdict = found.accepting([*recorded, *draft.accepted])
            accepted = verdict.acceptances(self.rules, self.reason)
            (own if arrival.is_private and not project.is_personal else draft.accepted).extend(accepted)
            draft.report.verdicts.append(verdict.accepting(accepted))
        if own:
            step = _adding(own, Project.around(project.root, personal=True).config_file)
            draft.steps[step.path] = step

    def _verdicts(self, arrivals: Sequence[Arrival]) -> list[Verdict]:
        """A plan is made twice, before and after taking the writer's lock, but audited once."""
        subjects = [Subject(one.key, one.content, one.previous, Path(one.key)) for one in arrivals]
        known = [self._earlier_verdict(subject) for subject in subjects]
        new = iter(judge_many([one for one, verdict in zip(subjects, known, strict=True) if not verdict]))
        verdicts = [verdict or next(new) for verdict in known]
        self._judged |= {one.name: (one, verdict) for one, verdict in zip(subjects, verdicts, strict=True)}
        return verdicts

    def _earlier_verdict(self, subject: Subject) -> Verdict | None:
        earlier, verdict = self._judged.get(subject.name, (None, None))
        return verdict if earlier == subject else None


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
