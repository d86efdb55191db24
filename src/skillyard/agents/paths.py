"""The files of an agent that matter to the audit, and to those who look for plugins."""

import re
from typing import NamedTuple

PLUGIN_MARK = re.compile(r"\.\w+-plugin|plugin\.json|\w+-extension\.json")
"""The names by which agents, also those without a model here, mark a folder as a plugin."""


class Paths(NamedTuple):
    """In `settings` and `credentials`, `*` is the rest of a name, and a final `/` any file in that folder."""

    settings: tuple[str, ...]
    """Whoever writes to one of these steers the agent from then on. Its usual instruction file is implied."""
    credentials: tuple[str, ...] = ()
    plugin_signs: tuple[str, ...] = ()
    """Each makes the folder that holds it a plugin."""
    marketplace: str | None = None
    """The manifest that lists a repository's plugins."""
    marketplace_runs_commands: bool = False
    """Whether that manifest can itself define hooks and servers."""
