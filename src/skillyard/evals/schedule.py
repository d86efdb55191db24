"""Makes the runs of a plan, several at a time, until they are done or a cap is reached."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from threading import Event
from typing import NamedTuple

from skillyard.evals.attempt import attempt
from skillyard.evals.plan import Plan
from skillyard.evals.results import Arm, CaseResult, Result, Run


class Job(NamedTuple):
    case: CaseResult
    arm: Arm
    number: int


@dataclass(frozen=True)
class Caps:
    tokens: int | None = None
    cost: float | None = None
    spent_tokens: int = 0
    spent_cost: float = 0
    """By earlier rounds and requests of the same command."""
    is_cost_unknown: bool = False

    def after(self, tokens: int, cost: float | None) -> "Caps":
        return replace(
            self,
            spent_tokens=self.spent_tokens + tokens,
            spent_cost=self.spent_cost + (cost or 0),
            is_cost_unknown=self.is_cost_unknown or (tokens > 0 and cost is None),
        )

    def reached(self, result: Result | None = None) -> str | None:
        """`result` is that of the round under way."""
        if self.tokens is None and self.cost is None:
            return None
        spent = self.after(result.tokens, result.cost) if result else self
        if self.tokens is not None and spent.spent_tokens >= self.tokens:
            return f"The cap of {self.tokens:,} tokens was reached."
        runs = result.runs if result else ()
        is_cost_unknown = self.is_cost_unknown or any(run.tokens and run.cost_usd is None for run in runs)
        if self.cost is not None and is_cost_unknown:
            return "The agent reports no cost, so the cap on it cannot be kept. Use --max-tokens."
        if self.cost is not None and spent.spent_cost >= self.cost:
            return f"The cap of ${self.cost:g} was reached."
        return None


def jobs_left(result: Result) -> list[Job]:
    """Round by round, so that the arms stay paired and every case has a run wherever it stops."""
    jobs = [
        Job(case, arm, number)
        for case in result.cases
        for arm, runs in case.arms.items()
        for number in set(range(1, case.runs_per_case + 1)) - {run.number for run in runs}
    ]
    return sorted(jobs, key=lambda job: job.number)


def carry_out(plan: Plan, workers: int, caps: Caps, on_run: Callable[[Job, Run], None]) -> str | None:
    """Adds the runs to the plan's result. Returns why it stopped early, if it did.

    Runs that are under way when a cap is reached are finished. An interrupt ends and discards them.
    """
    waiting, running, stop = jobs_left(plan.result)[::-1], dict[Future[Run], Job](), Event()
    with ThreadPoolExecutor(workers) as pool:
        try:
            while True:
                while waiting and len(running) < workers and not caps.reached(plan.result):
                    job = waiting.pop()
                    running[pool.submit(attempt, plan.trials[job.case.position], *job[1:], stop)] = job
                if not running:
                    return caps.reached(plan.result) if waiting else None
                # Without a time limit, Windows would not notice an interrupt.
                for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                    job, run = running.pop(future), future.result()
                    job.case.arms[job.arm].append(run)
                    job.case.arms[job.arm].sort(key=lambda run: run.number)
                    on_run(job, run)
        finally:
            stop.set()
