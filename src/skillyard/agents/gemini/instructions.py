"""How Gemini CLI's settings change which instruction files it loads."""

from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.gemini import AGENT, files, settings
from skillyard.agents.instructions import Instructions
from skillyard.agents.settings import texts_in

FILE_NAME = ("context", "fileName")


def configured(environment: AgentEnvironment) -> Instructions:
    config, how = settings.load(environment), AGENT.instructions
    also = tuple(name for name in file_names(config) if name != how.file)
    home = files.home(environment) / ".gemini"
    return how._replace(
        also=also,
        personal=tuple(home / name for name in (how.file, *also)),
        is_shut_out=config.distrust is not None,
    )


def file_names(config: settings.Settings) -> list[str]:
    source = config.source(*FILE_NAME)
    value = source.get(object, *FILE_NAME) if source else None
    return [value] if isinstance(value, str) else texts_in(value)
