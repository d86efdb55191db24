"""How OpenCode's settings change which instruction files it loads."""

import os
import re

from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.instructions import Instructions
from skillyard.agents.opencode import AGENT, places
from skillyard.agents.settings import texts_in

_PLAIN_PATH = re.compile(r"(?!.*\.\.)[\w.][\w ./-]*")


def configured(environment: AgentEnvironment) -> Instructions:
    how = AGENT.instructions
    own = places.global_folder(environment) / how.file, environment.home / ".claude/CLAUDE.md"
    return how._replace(
        listed=tuple(listed(environment)),
        personal=tuple(filter(os.path.isfile, own))[:1],
        is_shut_out=places.project_config_is_off(environment),
    )


def listed(environment: AgentEnvironment) -> list[str]:
    """The plain paths among the project's `instructions`. Patterns and addresses are not followed."""
    setting = AGENT.instructions.list_setting
    assert setting
    files = (folder / name for folder in places.climbed(environment) for name in setting.files)
    names = (
        name for file in files for name in texts_in(environment.reader.jsonc(file).get(list, setting.key))
    )
    return list(dict.fromkeys(filter(_PLAIN_PATH.fullmatch, names)))
