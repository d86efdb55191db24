"""Running Claude Code against a stand-in model, and reading the listing that it sent."""

import json
import re

from skillyard.agents.claude_code import predictor, window
from skillyard.agents.claude_code.mirroring import mirror
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Sent
from skillyard.agents.live.launch import Launch

__all__ = ["launch", "mirror", "sent"]

_LISTING = re.compile(
    r"^The following skills are available for use with the Skill tool:\n\n((?:.+\n?)*)", re.M
)
_ALIAS = re.compile(r" \([\w.:-]+\)$")
_WHOLE_NAME = "A skill's whole name: "
QUIET = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL",
    "DISABLE_AUTOUPDATER",
)


def launch(environment: AgentEnvironment, base_url: str, prompt: str) -> Launch:
    arguments = ["--print", "--no-session-persistence", "--strict-mcp-config"]
    if name := window.what_if_model(environment):
        arguments.append(f"--model={name}")
    if environment.context_window:
        size = {"CLAUDE_CODE_MAX_CONTEXT_TOKENS": str(environment.context_window), "DISABLE_COMPACT": "1"}
        arguments.append(f"--settings={json.dumps({'env': size})}")
    # The folder `notes (old)` is listed just like `notes` with an alias, so the request must say which.
    if names := [entry.name for entry in predictor.predict(environment).listed if _ALIAS.search(entry.name)]:
        arguments.append("--append-system-prompt=" + "".join(f"\n{_WHOLE_NAME}{name}" for name in names))
    env = {"ANTHROPIC_BASE_URL": base_url, "ANTHROPIC_API_KEY": "stand-in", **dict.fromkeys(QUIET, "1")}
    return Launch([*arguments, "--", prompt], env)


def sent(request_text: str) -> list[Sent]:
    listing = _LISTING.search(request_text)
    whole_names = set(re.findall(f"(?m)^{_WHOLE_NAME}(.+)", request_text))
    found = []
    for line in listing[1].split("\n") if listing else ():
        if line.startswith("- "):  # only a built-in skill's text runs over several lines
            label, colon, shown = line[2:].partition(": ")
            found.append(
                Sent(label if label in whole_names else _ALIAS.sub("", label), shown if colon else None)
            )
    return found
