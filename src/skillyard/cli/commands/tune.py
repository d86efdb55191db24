from pathlib import Path
from typing import Any

import click

from skillyard.cli import eval_options, options
from skillyard.cli.changing import change_flags


def _to_texts(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    texts = tuple(dict.fromkeys(" ".join(text.split()) for text in given))
    if "" in texts:
        raise click.BadParameter("a description cannot be empty.")
    return texts


@click.command()
@click.argument("skill", type=options.SkillPath(path_type=Path), metavar="NAME")
@click.option(
    "--try",
    "given",
    multiple=True,
    callback=_to_texts,
    metavar="TEXT",
    help="Test your own wording, not a model's. May be repeated.",
)
@eval_options.single("--agent", type=eval_options.RUNNERS, default=["built-in"], help="Run on this agent.")
@eval_options.single("--model", metavar="ID", help="The model. The built-in agent needs one.")
@eval_options.base_url
@eval_options.single("--writer-model", metavar="ID", help="Have this model write descriptions and prompts.")
@click.option("--rewrites", type=click.IntRange(1, 3), default=3, metavar="N", help="The most to try.  [3]")
@click.option("--runs", type=click.IntRange(1, 50), default=3, metavar="N", help="Runs of each prompt.  [3]")
@eval_options.crowded
@eval_options.trust_suite
@eval_options.jobs
@eval_options.timeout
@click.option(
    "--max-runs", type=click.IntRange(1), metavar="N", help="Try fewer rewrites to stay within this."
)
@eval_options.max_tokens
@eval_options.max_cost
@eval_options.output
@change_flags
def command(**given: Any) -> None:
    """Improve a skill's description, so that it fires when it should and only then.

    NAME is a skill's name or folder. The original stays unless a gain holds on prompts that had no part in
    the choice. --dry-run only counts the runs. Exits 2 if a cap or errors stopped the runs.
    """
    # Slow to import, and `skillyard --help` loads every command.
    from skillyard.cli import tuning

    raise SystemExit(tuning.run(tuning.TuneOptions(**given)))
