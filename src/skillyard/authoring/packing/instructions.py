"""The commands that install what was packed."""

import os
import shlex

from skillyard.authoring.packing.packer import Form, Order, Packed
from skillyard.authoring.packing.plugin import PLUGIN_AGENTS
from skillyard.util.wording import short_path


def install_commands(order: Order, packed: Packed) -> list[str]:
    if order.form is Form.WELL_KNOWN:
        return [f"skillyard add https://YOUR-SITE --all  # once it serves {shlex.quote(str(order.out))}"]
    place = os.path.join(".", short_path(packed.place))  # a bare `a/b` would be taken for a repository
    agents = PLUGIN_AGENTS if order.form is Form.PLUGIN else ()
    commands = [words for agent in agents for words in agent.packaging.install_commands(packed.name, place)]
    return list(map(shlex.join, [*commands, ["skillyard", "add", place, "--all"]]))
