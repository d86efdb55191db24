"""How Codex's settings change which instruction files it loads."""

import os

from skillyard.agents.codex import AGENT, settings
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.instructions import Instructions


def configured(environment: AgentEnvironment) -> Instructions:
    config, how = settings.load(environment), AGENT.instructions
    limit = settings.choice(config, settings.DOC_BYTES).value
    own = (config.home / name for name in (how.override, how.file) if name)
    return how._replace(
        max_bytes=how.max_bytes if limit is None else max(limit, 0),
        stand_ins=tuple(settings.choice(config, settings.DOC_NAMES).value or ()),
        is_shut_out=environment.cwd in config.refused,
        personal=tuple(filter(os.path.isfile, own))[:1],
    )
