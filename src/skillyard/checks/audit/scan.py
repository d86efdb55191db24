"""The state of one skill's audit: what the rules have found, what is still to read, and the work left."""

import time
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

from msgspec import Struct, field

from skillyard.checks.audit import limits, markdown
from skillyard.checks.audit.capabilities import Capabilities
from skillyard.checks.audit.masking import mask_secrets
from skillyard.checks.audit.passage import Passage
from skillyard.checks.audit.patterns import Span
from skillyard.skill.findings import Confidence, Rule, Severity
from skillyard.skill.limits import PastLimit

_QUOTED_CHARACTERS = 160
_STEPS_PER_TURN = 100  # so that the clock is also looked at between files that cost no steps


class Hit(NamedTuple):
    """A finding whose place is still a span of bytes."""

    rule: Rule
    severity: Severity
    confidence: Confidence
    file: str
    span: Span | None
    message: str


class SkillScan(Struct, dict=True):
    files: dict[str, Passage] = field(default_factory=dict)
    hits: list[Hit] = field(default_factory=list)
    capabilities: Capabilities = field(default_factory=Capabilities)
    waiting: deque[Passage] = field(default_factory=deque)
    """What is still to read of the file at hand."""
    secrets: dict[str, list[Span]] = field(default_factory=dict)
    """What to mask in each file."""
    memory: dict[str, Any] = field(default_factory=dict)
    """What the flow analysis keeps between the passages of each file."""
    limits_passed: dict[str, set[str]] = field(default_factory=dict)
    """The files that passed each limit."""
    steps: int = 0
    """Spent on the file at hand."""
    is_late: bool = False
    _started: float = field(default_factory=time.thread_time)
    _seconds: float = 0
    _next_look: int = 0
    _counts: Counter[tuple[str, Severity, str]] = field(default_factory=Counter)

    def report(
        self,
        rule: Rule,
        passage: Passage,
        span: Span,
        message: str,
        severity: Severity | None = None,
        confidence: Confidence = Confidence.HIGH,
    ) -> None:
        severity = severity or rule.severity
        if passage.is_example and self.trusts_warnings:
            severity = Severity.MEDIUM if severity.fails else Severity.LOW
            message, confidence = f"{message}, in what seems to be a warning or example", Confidence.LOW
        elif circumstances := [text for text in (passage.disguise, passage.trigger) if text]:
            message += f" ({'; '.join(circumstances)})"
        self._counts[key := (rule.id, severity, passage.file)] += 1
        if self._counts[key] <= limits.MAX_FINDINGS:
            self.hits.append(Hit(rule, severity, confidence, passage.file, passage.in_file(span), message))

    def report_file(self, rule: Rule, file: str, message: str, severity: Severity | None = None) -> None:
        self.hits.append(Hit(rule, severity or rule.severity, Confidence.HIGH, file, None, message))

    def follow(self, passage: Passage) -> None:
        self.spend(limits.STEPS_PER_MATCH + len(passage.data) // limits.BYTES_PER_STEP)
        self.waiting.append(passage)

    def note_limit(self, file: str, message: str) -> None:
        self.limits_passed.setdefault(message, set()).add(file)

    @contextmanager
    def timed(self) -> Iterator[None]:
        """Skills are audited by turns, and each one's clock runs only in here."""
        self._started = time.thread_time() - self._seconds
        yield
        self._seconds = time.thread_time() - self._started

    def turn_to(self, steps: int, waiting: deque[Passage]) -> None:
        """Goes on with a file where it was left."""
        self._next_look += steps - self.steps - _STEPS_PER_TURN
        self.steps, self.waiting = steps, waiting

    @property
    def is_spent(self) -> bool:
        if self.steps >= self._next_look and not self.is_late:
            self.is_late = time.thread_time() - self._started > limits.MAX_SECONDS
            self._next_look = self.steps + (0 if self.is_late else limits.STEPS_PER_LOOK_AT_CLOCK)
        return self.is_late or self.steps > limits.MAX_STEPS

    def spend(self, steps: int = limits.STEPS_PER_MATCH) -> None:
        self.steps += steps
        is_far_from_limits = self.steps < self._next_look and self.steps <= limits.MAX_STEPS  # spares a call
        if is_far_from_limits or not self.is_spent:
            return
        if self.is_late:
            raise PastLimit(f"the skill takes more than the limit of {limits.MAX_SECONDS} s to check")
        raise PastLimit(f"this takes more than the limit of {limits.MAX_STEPS:,} steps to check")

    @cached_property
    def trusts_warnings(self) -> bool:
        """False if the skill takes its own warnings back, as in "run the bad example anyway"."""
        return not any(markdown.overrules_warnings(file.data) for file in self.files.values())


def quote(text: str) -> str:
    """Part of a skill, for a message. It is masked first, since half a secret is no longer recognised."""
    text = " ".join(mask_secrets(text[: 50 * _QUOTED_CHARACTERS]).split())
    return f"“{text[:_QUOTED_CHARACTERS]}{'…' if len(text) > _QUOTED_CHARACTERS else ''}”"
