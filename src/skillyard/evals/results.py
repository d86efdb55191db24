"""What runs came to. The names in JSON follow `claude plugin eval` wherever the two mean the same."""

from statistics import fmean
from typing import Literal

from msgspec import Struct

from skillyard.agents.turns import Call, Said
from skillyard.evals.case import Kind

Arm = Literal["with", "without"]
"""With `--against`, the second arm has the older revision."""
Status = Literal["passed", "failed", "error"]

_ROUNDING = 1e-9


class Grade(Struct, rename="camel"):
    name: str
    passed: bool
    explanation: str
    weight: float = 1
    scored: bool = True


class Run(Struct, rename="camel", kw_only=True):
    number: int
    score: float | None = None
    """None if there is an error: it is neither a miss nor a pass."""
    error: str | None = None
    fired: bool = False
    other_skills: list[str] = []
    listed: str | None = None
    """How the skill was shown to the model: one of `doctor`'s states."""
    graders: list[Grade] = []
    tokens: int = 0
    judge_tokens: int = 0
    cost_usd: float | None = None
    duration_seconds: float = 0
    transcript: list[Said | Call] = []


class CaseResult(Struct, rename="camel", kw_only=True):
    position: int
    """Among the cases of all shards."""
    name: str
    agent: str
    skill: str
    kind: Kind
    file: str
    prompt: str
    should_fire: bool | None
    threshold: float
    runs_per_case: int
    arms: dict[Arm, list[Run]]
    unchecked: tuple[str, ...] = ()
    """Assertions that were not run, and that its status says nothing of."""
    unsupported: str | None = None
    """Why it has no runs."""
    model: str | None = None
    """Only where several are compared."""

    @property
    def where(self) -> str:
        return f"{self.agent} with {self.model}" if self.model else self.agent

    @property
    def wants_skill(self) -> bool:
        return self.kind.wants_skill(self.should_fire)

    @property
    def label(self) -> str:
        return self.kind.label(self.should_fire)

    def scored(self, arm: Arm = "with") -> list[Run]:
        return [run for run in self.arms.get(arm, ()) if run.score is not None]

    def scores(self, arm: Arm = "with") -> list[float]:
        return [run.score or 0.0 for run in self.scored(arm)]

    def score(self, arm: Arm = "with") -> float | None:
        return fmean(scores) if (scores := self.scores(arm)) else None

    def reaches_threshold(self, arm: Arm = "with") -> bool:
        return (self.score(arm) or 0) + _ROUNDING >= self.threshold

    @property
    def errors(self) -> list[str]:
        if self.unsupported:
            return [f"not run: {self.unsupported}"]
        return [run.error for runs in self.arms.values() for run in runs if run.error]

    @property
    def shortfalls(self) -> list[str]:
        """The checks that failed with the skill, each with its first explanation."""
        failed: dict[str, str] = {}
        for grade in (grade for run in self.scored() for grade in run.graders if not grade.passed):
            failed.setdefault(grade.name, f"{grade.name}: {grade.explanation}")
        return list(failed.values())

    @property
    def runs_left(self) -> int:
        return sum(self.runs_per_case - len(runs) for runs in self.arms.values())

    @property
    def status(self) -> Status:
        """With runs in error or not made, it has failed only if they could not have saved it."""
        if self.unsupported:
            return "error"
        scores = self.scores()
        at_best = (sum(scores) + self.runs_per_case - len(scores)) / self.runs_per_case
        if at_best + _ROUNDING < self.threshold:
            return "failed"
        return "error" if self.errors or self.runs_left else "passed"


class Result(Struct, rename="camel", kw_only=True):
    schema_version: Literal[1] = 1
    fingerprint: str
    """Equal wherever the same cases are run on the same skills with the same options."""
    started_at: str
    model: str | None
    against: str | None
    crowded: bool
    cases_in_all_shards: int
    cases: list[CaseResult]
    descriptions: dict[str, dict[Arm, str]] = {}
    """What was tested, by skill."""
    is_tuning: bool = False
    """Whether the second arm has the skill with its original description."""

    @property
    def other_arm(self) -> str:
        if self.is_tuning:
            return "original"
        return f"at {self.against}" if self.against else "without"

    @property
    def runs(self) -> list[Run]:
        return [run for case in self.cases for runs in case.arms.values() for run in runs]

    @property
    def tokens(self) -> int:
        return sum(run.tokens + run.judge_tokens for run in self.runs)

    @property
    def cost(self) -> float | None:
        costs = [run.cost_usd for run in self.runs if run.cost_usd is not None]
        return sum(costs) if costs else None

    @property
    def runs_left(self) -> int:
        return sum(case.runs_left for case in self.cases)
