"""Running the real Codex once, and reading the listing from its request."""

import re

from skillyard.agents.codex import mirroring, settings
from skillyard.agents.codex.allowance import requested_model
from skillyard.agents.codex.layers import own_folder
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Sent
from skillyard.agents.live.launch import Launch

mirror = mirroring.mirror

_PROVIDER = "skillyard-stand-in"
_HEADING = re.compile(r"^<skills_instructions>\n## Skills\n([^\n]*)\n.*?^### Available skills\n", re.M | re.S)
_ITEM = re.compile(r"- (.*?/SKILL\.md)\)\n", re.S)
_PATH = re.compile(r"(.*) \(file: (?:r\d+|[A-Za-z]:)?(/.*)", re.S)


def launch(environment: AgentEnvironment, base_url: str, prompt: str) -> Launch:
    overrides = {
        "model_provider": _PROVIDER,
        f"model_providers.{_PROVIDER}": {"name": _PROVIDER, "base_url": f"{base_url}/v1"},
        "analytics.enabled": False,
        "check_for_update_on_startup": False,
        "features.shell_snapshot": False,  # it would start the user's login shell
        str(settings.MODEL): requested_model(environment),
        str(settings.WINDOW): environment.context_window,
    }
    arguments = ["exec", "--skip-git-repo-check", "--ephemeral"]
    for key, value in overrides.items():
        if value is not None:
            arguments += ["-c", f"{key}={mirroring.toml_value(value)}"]
    # On Windows, Codex finds the home without looking at the environment.
    home = own_folder(environment)
    home.mkdir(parents=True, exist_ok=True)
    return Launch([*arguments, "--", prompt], {"CODEX_HOME": str(home)})


def sent(request_text: str) -> list[Sent]:
    if not (heading := _HEADING.search(request_text)):
        return []
    items, position = [], heading.end()
    while (item := _ITEM.match(request_text, position)) and (parts := _PATH.fullmatch(item[1])):
        folder = parts[2].split("/")[-2]
        items.append(_split(parts[1], folder) if "description" in heading[1] else Sent(parts[1][:-1], None))
        position = item.end()
    return items


def _split(text: str, folder: str) -> Sent:
    """Codex escapes nothing, so only the folder's name can tell a `: ` in a name from the one after it."""
    name = folder if f"{text} ".startswith(f"{folder}: ") else f"{text} ".partition(": ")[0]
    return Sent(name, text[len(name) + 2 :] or None)
