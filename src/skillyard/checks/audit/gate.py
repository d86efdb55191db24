"""Decides whether a skill may land: no high or critical finding, unless the project has accepted it."""

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from skillyard.changes.content import Folder, Link
from skillyard.checks.audit.capabilities import Capabilities
from skillyard.checks.audit.engine import audit, audit_many
from skillyard.inventory.config import Acceptance
from skillyard.inventory.fingerprints import with_lf
from skillyard.skill.findings import Finding


@dataclass(frozen=True)
class Verdict:
    name: str
    digest: str
    findings: list[Finding]
    capabilities: Capabilities
    gained: Capabilities
    """Since the previous content; all of them for a new skill."""
    accepted_rules: Mapping[str, str] = field(default_factory=dict)
    """The reason for each."""

    @property
    def blocking(self) -> list[Finding]:
        return [finding for finding in self.unaccepted if finding.severity.fails]

    @property
    def accepted(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.rule in self.accepted_rules]

    @property
    def unaccepted(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.rule not in self.accepted_rules]

    @property
    def annotated(self) -> list[Finding]:
        """All findings. One that is accepted stays in view, with the reason."""
        return [
            replace(finding, message=f"{finding.message} (accepted: {reason})", fix=None)
            if (reason := self.accepted_rules.get(finding.rule))
            else finding
            for finding in self.findings
        ]

    def acceptances(self, rules: Collection[str], reason: str) -> list[Acceptance]:
        """What to record, so that these rules no longer block this content."""
        blocking = {finding.rule for finding in self.blocking}
        return [Acceptance(self.name, rule, self.digest, reason) for rule in sorted(blocking & set(rules))]

    def accepting(self, accepted: Iterable[Acceptance]) -> "Verdict":
        rules = {each.rule: each.reason for each in accepted if each.digest == self.digest}
        return replace(self, accepted_rules={**self.accepted_rules, **rules}) if rules else self


class Subject(NamedTuple):
    name: str
    content: Folder
    previous: Folder | None
    root: Path


def judge(
    name: str,
    content: Folder,
    previous: Folder | None = None,
    accepted: Iterable[Acceptance] = (),
    root: Path | None = None,
) -> Verdict:
    """`accepted` must come from the user's own project. Paths start with `root`, or else with the name."""
    return judge_many([Subject(name, content, previous, root or Path(name))])[0].accepting(accepted)


def judge_many(subjects: Sequence[Subject]) -> list[Verdict]:
    """Quicker than judging them one by one. Nothing is accepted yet."""
    results = audit_many([(subject.content, subject.root) for subject in subjects])
    verdicts = []
    for (name, content, previous, root), result in zip(subjects, results, strict=True):
        gained = result.capabilities - (audit(previous, root).capabilities if previous else Capabilities())
        verdicts.append(Verdict(name, content_digest(content), result.findings, result.capabilities, gained))
    return verdicts


def content_digest(content: Folder) -> str:
    """The same in every checkout: line ends of text and run bits do not count."""
    digest = hashlib.sha256()
    for name, entry in sorted(content.entries.items()):
        if isinstance(entry, Link):
            kind, data = b"link", entry.target.encode(errors="surrogateescape")
        else:
            kind, data = b"file", with_lf(entry.data)
        digest.update(b"%s %d %s\0" % (kind, len(data), name.encode(errors="surrogateescape")))
        digest.update(data)
    return f"sha256:{digest.hexdigest()}"
