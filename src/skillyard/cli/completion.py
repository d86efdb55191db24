"""Shell completion of skill names."""

import re
from pathlib import Path

import click

from skillyard.cli.surveying import survey_of
from skillyard.errors import SkillyardError
from skillyard.util.names import folded


def skill_names(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    try:
        names = {skill.name for skill in survey_of(Path()).skills}
    except SkillyardError:
        return []
    # A shell puts a completion on the command line unquoted, and a name may come from a stranger.
    harmless = [name for name in names if re.fullmatch(r"\w[\w.:-]*", name)]
    return sorted(name for name in harmless if folded(name).startswith(folded(typed)))
