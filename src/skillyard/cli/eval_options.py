"""The options that `eval` and `tune` share."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.registry import AGENTS
from skillyard.cli import options
from skillyard.cli.changing import ChangeFlags
from skillyard.evals import built_in, schedule

RUNNERS = click.Choice([built_in.ID, *AGENTS])


class Number(click.FloatRange):
    """`nan` lies within every range, and no score is below it."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail("it is not a number.", param, ctx)
        return number


def _only_one(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> str | None:
    """For an option with `multiple`. Without that, click would keep the last value and say nothing."""
    if len(set(values)) > 1:
        raise click.BadParameter("give it only once.")
    return values[0] if values else None


def single(*names: str, **settings: Any) -> Callable[[options.F], options.F]:
    return click.option(*names, multiple=True, callback=_only_one, **settings)


_POSITIVE = Number(0, 1e9, min_open=True)

base_url = single(
    "--base-url", metavar="URL", help="The model's endpoint, if it is not the agent's usual one."
)
crowded = click.option("--crowded", is_flag=True, help="Run among your whole library, where budgets bite.")
trust_suite = click.option(
    "--trust-suite", is_flag=True, help="Agree to the suite's commands and tool grants."
)
jobs = click.option(
    "--jobs", "-j", type=click.IntRange(1, 64), default=1, metavar="N", help="Runs at a time.  [1]"
)
timeout = click.option("--timeout", type=_POSITIVE, metavar="SECONDS", help="For one run.  [300]")
max_tokens = click.option(
    "--max-tokens", type=click.IntRange(1), metavar="N", help="Start no run past this many tokens."
)
max_cost = click.option("--max-cost-usd", type=_POSITIVE, metavar="USD", help="Start no run past this cost.")
output = click.option(
    "--out", "output", type=click.Path(file_okay=False, path_type=Path), help="The folder for the reports."
)


@dataclass(frozen=True, kw_only=True)
class Shared:
    """What those options, `--runs` and the flags of a change give."""

    base_url: str | None
    runs: int | None
    crowded: bool
    trust_suite: bool
    jobs: int
    timeout: float | None
    max_tokens: int | None
    max_cost_usd: float | None
    output: Path | None
    flags: ChangeFlags

    @property
    def caps(self) -> schedule.Caps:
        return schedule.Caps(self.max_tokens, self.max_cost_usd)

    @property
    def crowd(self) -> AgentEnvironment | None:
        return AgentEnvironment.current(Path.cwd()) if self.crowded else None
