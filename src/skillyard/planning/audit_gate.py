"""The audit's gate, for all that a plan would bring in."""

from collections.abc import Collection
from dataclasses import dataclass, field

from skillyard.changes.content import Folder
from skillyard.checks.audit.gate import Verdict, judge
from skillyard.planning.draft import Draft
from skillyard.planning.report import Arrival


@dataclass
class AuditGate:
    """`rules` are those whose findings the user accepts, for `reason`."""

    rules: Collection[str] = ()
    reason: str = ""
    _judged: dict[str, tuple[Folder, Folder | None, Verdict]] = field(default_factory=dict)

    def judge(self, draft: Draft) -> None:
        for arrival in draft.report.arrivals:
            verdict = self._verdict(arrival).accepting(draft.installation.config.audit.accepted)
            accepted = verdict.acceptances(self.rules, self.reason)
            draft.accepted += accepted
            draft.report.verdicts.append(verdict.accepting(accepted))

    def _verdict(self, arrival: Arrival) -> Verdict:
        """A plan is made twice, before and after taking the writer's lock, but audited once."""
        known = self._judged.get(arrival.key)
        if not known or known[:2] != (arrival.content, arrival.previous):
            verdict = judge(arrival.key, arrival.content, arrival.previous)
            known = self._judged[arrival.key] = arrival.content, arrival.previous, verdict
        return known[2]
