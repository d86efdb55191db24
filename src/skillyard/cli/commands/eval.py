import math
import re
from pathlib import Path
from typing import Any

import click

from skillyard.agents.registry import AGENTS
from skillyard.cli import options
from skillyard.cli.changing import change_flags

_RUNNERS = click.Choice(["built-in", *AGENTS])


class _Number(click.FloatRange):
    """`nan` lies within every range, and no score is below it."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail("it is not a number.", param, ctx)
        return number


_POSITIVE = _Number(0, 1e9, min_open=True)


def _to_shard(context: click.Context, parameter: click.Parameter, text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise click.BadParameter("write it like 2/4, counting from 1.")
    return int(found[1]), int(found[2])


@click.command()
@click.argument("paths", nargs=-1, type=options.SkillPath(path_type=Path), metavar="[PATH]...")
@click.option("--list", "listing", is_flag=True, help="Show the cases, and run nothing.")
@click.option("--init", is_flag=True, help="Draft cases for each skill that has none.")
@click.option("--merge", is_flag=True, help="Join the results of shards, which the PATHs then name.")
@click.option("--agent", "agents", type=_RUNNERS, multiple=True, help="Run on this agent. May be repeated.")
@click.option("--model", metavar="ID", help="The model. The built-in agent needs one.")
@click.option("--base-url", metavar="URL", help="The model's endpoint, if it is not the agent's usual one.")
@click.option("--judge-agent", type=_RUNNERS, help="Judge with this agent, not the one under test.")
@click.option("--judge-model", metavar="ID", help="Judge with this model.")
@click.option("--case", "names", multiple=True, metavar="GLOB", help="Only cases with such a name.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only cases with this tag.")
@click.option("--runs", type=click.IntRange(1, 1000), metavar="N", help="Runs of each case and arm.  [3]")
@click.option("--threshold", type=_Number(0, 1), help="A case that scores below this exits 1.")
@click.option(
    "--ablation",
    type=click.Choice(["with-without", "none"]),
    default="with-without",
    help="Whether outcome cases also run without the skill. They do by default.",
)
@click.option("--against", metavar="REVISION", help="Compare with the skill as git has it there.")
@click.option("--crowded", is_flag=True, help="Run among your whole library, where budgets bite.")
@click.option("--allow-tool", "grants", multiple=True, metavar="TOOL", help="Such as Write or 'Bash(git:*)'.")
@click.option("--trust-suite", is_flag=True, help="Agree to the suite's commands and tool grants.")
@click.option("--jobs", "-j", type=click.IntRange(1, 64), default=1, metavar="N", help="Runs at a time.  [1]")
@click.option("--timeout", type=_POSITIVE, metavar="SECONDS", help="For one run.  [300]")
@click.option("--max-tokens", type=click.IntRange(1), metavar="N", help="Start no run past this many tokens.")
@click.option("--max-cost-usd", type=_POSITIVE, metavar="USD", help="Start no run past this cost.")
@click.option("--shard", default="1/1", callback=_to_shard, metavar="I/N", help="Run one part of the cases.")
@click.option("--resume", is_flag=True, help="Make only the runs that are missing or ended in an error.")
@click.option(
    "--out", "output", type=click.Path(file_okay=False, path_type=Path), help="The folder for the reports."
)
@change_flags
def command(paths: tuple[Path, ...], listing: bool, init: bool, merge: bool, **given: Any) -> None:
    """Tell whether a skill fires when it should, and whether the result is better with it.

    A PATH is a skill's folder or name, a suite's file, or a folder to search. Exits 1 if a case is below the
    threshold, and 2 if runs ended in errors or were not made.
    """
    # Slow to import, and `skillyard --help` loads every command.
    from skillyard.cli import evaluating

    if [listing, init, merge].count(True) > 1:
        raise click.UsageError("Choose one of --list, --init and --merge.")
    asked = evaluating.EvalOptions(paths or (Path(),), **given)
    if listing or init:
        raise SystemExit(evaluating.show(asked) if listing else evaluating.draft(asked))
    raise SystemExit(evaluating.merge(asked) if merge else evaluating.run(asked))
