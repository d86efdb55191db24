import re
from pathlib import Path
from typing import Any

import click

from skillyard.cli import eval_options, options
from skillyard.cli.changing import change_flags
from skillyard.cli.eval_options import RUNNERS, Number, single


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
@click.option("--agent", "agents", type=RUNNERS, multiple=True, help="Run on this agent. May be repeated.")
@click.option(
    "--model",
    "models",
    multiple=True,
    metavar="ID",
    help="The model. The built-in agent needs one. May be repeated.",
)
@eval_options.base_url
@single("--judge-agent", type=RUNNERS, help="Judge with this agent, not the one under test.")
@single("--judge-model", metavar="ID", help="Judge with this model.")
@click.option("--case", "names", multiple=True, metavar="GLOB", help="Only cases with such a name.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only cases with this tag.")
@click.option("--runs", type=click.IntRange(1, 1000), metavar="N", help="Runs of each case and arm.  [3]")
@click.option("--threshold", type=Number(0, 1), help="A case that scores below this exits 1.")
@click.option(
    "--ablation",
    type=click.Choice(["with-without", "none"]),
    default="with-without",
    help="Whether outcome cases also run without the skill. They do by default.",
)
@single("--against", metavar="REVISION", help="Compare with the skill as git has it there.")
@click.option("--gate", is_flag=True, help="With --against: run what changed, and fail only on a regression.")
@eval_options.crowded
@click.option("--allow-tool", "grants", multiple=True, metavar="TOOL", help="Such as Write or 'Bash(git:*)'.")
@eval_options.trust_suite
@eval_options.jobs
@eval_options.timeout
@eval_options.max_tokens
@eval_options.max_cost
@click.option("--shard", default="1/1", callback=_to_shard, metavar="I/N", help="Run one part of the cases.")
@click.option("--resume", is_flag=True, help="Make only the runs that are missing or ended in an error.")
@eval_options.output
@change_flags
def command(
    paths: tuple[Path, ...], listing: bool, init: bool, merge: bool, gate: bool, **given: Any
) -> None:
    """Tell whether a skill fires when it should, and whether the result is better with it.

    A PATH is a skill's folder or name, a suite's file, or a folder to search. Exits 1 if a case is below the
    threshold, or with --gate if one has regressed, and 2 if runs ended in errors or were not made.
    """
    # Slow to import, and `skillyard --help` loads every command.
    from skillyard.cli import evaluating

    modes = {evaluating.show: listing, evaluating.draft: init, evaluating.merge: merge, evaluating.gate: gate}
    chosen = [mode for mode, is_chosen in modes.items() if is_chosen] or [evaluating.run]
    if len(chosen) > 1:
        raise click.UsageError("Choose one of --list, --init, --merge and --gate.")
    raise SystemExit(chosen[0](evaluating.EvalOptions(paths or (Path(),), **given)))
