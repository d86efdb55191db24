"""How an agent talks to the prompt hook, read from the `hook.json` in its package.

The hook imports this on every prompt. The packages themselves are slow to import, so their part is data.
Its keys:

- `program`: its name on PATH.
- `limits`: the bytes of text that arrive whole, for a `prompt` and for a `tool` event.
- `events`: the first entry that fits a payload counts. It fits if each key in `when` has one of the values
  listed there (null for a missing key), or is present if none are. `is` says what happened, or is `foreign`
  for another program that runs this agent's hooks, which gets no answer. `reply` is what
  to print, with `$text` for the briefing and `$key` for that key of the payload.
- `fields`: the payload's keys for the `conversation` (joined) and the tool's `input`.
- `files` and `commands`: the keys of a tool's input that hold paths, and shell commands or patches.
- `reading`: the tools that also load a file's rules, under the payload's key for the tool's name.
- `listing`: the same for the tools that load a folder's.
- `reloads`: whether a compaction makes it load rules anew, both with those tools and those of its start.
- `rereads`: whether it reads its instruction files anew for each request.
- `start_variable`: holds the folder that the agent started in, where the payload's `cwd` can wander.
- `not_typed`: a pattern for what the agent adds to a prompt before the hook sees it.
- `skill_tool`: the tool to send the model to, where it takes a hook's text for data.
- `compaction_sign`: what appears in the transcript after a compaction that has no event.
"""

import json
import os
import re

PROMPT, TOOL, RESET = "prompt", "tool", "reset"

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from typing import Any


def load(agent_id: str) -> "dict[str, Any]":
    """Empty for an unknown agent."""
    file = os.path.join(os.path.dirname(__file__), agent_id.replace("-", "_"), "hook.json")
    if not agent_id.replace("-", "").isalnum() or not os.path.isfile(file):
        return {}
    with open(file, "rb") as stream:
        return dict(json.load(stream))


def program_folder(agent_id: str) -> str | None:
    """The first folder on PATH that holds the agent. Another folder may hold another release."""
    program = load(agent_id).get("program", "")
    names = (program, f"{program}.exe") if os.name == "nt" else (program,)
    for folder in os.get_exec_path():
        if any(os.path.isfile(os.path.join(folder, name)) for name in names):
            return os.path.realpath(folder)
    return None


class Event:
    """One call of the hook, whatever the agent. A field of the wrong type counts as missing."""

    def __init__(self, protocol: "dict[str, Any]", entry: "dict[str, Any]", payload: "dict[str, Any]"):
        self._protocol = protocol
        self._entry = entry
        self._payload = payload
        self.kind: str = entry["is"]
        self.limit: int = protocol["limits"].get(self.kind, 0)
        self.skill_tool: str | None = protocol.get("skill_tool")
        self.compaction_sign: str | None = protocol.get("compaction_sign")
        self.is_reading, self.is_listing = (
            any(payload.get(key) in tools for key, tools in protocol.get(kind, {}).items())
            for kind in ("reading", "listing")
        )
        self.reloads: bool = protocol.get("reloads", False)
        self.rereads: bool = protocol.get("rereads", False)
        self.transcript = self._text("transcript_path")
        self.folder = self._text("cwd") or os.getcwd()
        self.start_folder = os.environ.get(protocol.get("start_variable", "")) or self.folder
        self.conversation = "/".join(filter(None, map(self._text, protocol["fields"]["conversation"])))

    @classmethod
    def parse(cls, agent_id: str, payload: object) -> "Event | None":
        """None for an agent or event that the hook has nothing to do with."""
        protocol = load(agent_id)
        if not protocol or not isinstance(payload, dict):
            return None
        for entry in protocol["events"]:
            if all(
                payload.get(key) in any_of if any_of else key in payload
                for key, any_of in entry["when"].items()
            ):
                return None if entry["is"] == "foreign" else cls(protocol, entry, payload)
        return None

    @property
    def prompt(self) -> str:
        prompt, not_typed = self._text("prompt"), self._protocol.get("not_typed")
        return re.sub(not_typed, "", prompt) if not_typed else prompt

    @property
    def files(self) -> list[str]:
        return self._inputs(self._protocol["files"])

    @property
    def commands(self) -> list[str]:
        return self._inputs(self._protocol["commands"])

    def reply(self, text: str) -> object:
        def filled(shape: object) -> object:
            if isinstance(shape, dict):
                return {key: filled(value) for key, value in shape.items()}
            return re.sub(
                r"\$(\w+)", lambda key: text if key[1] == "text" else self._text(key[1]), str(shape)
            )

        return filled(self._entry["reply"])

    def _text(self, key: str) -> str:
        value = self._payload.get(key)
        return value if isinstance(value, str) else ""

    def _inputs(self, keys: list[str]) -> list[str]:
        given = self._payload.get(self._protocol["fields"]["input"])
        if isinstance(given, str):  # the input as JSON, or the bare text of a patch
            given = json.loads(given) if given.startswith("{") else {"command": given}
        values = [given.get(key) for key in keys] if isinstance(given, dict) else []
        flat = [item for value in values for item in (value if isinstance(value, list) else [value])]
        return [item for item in flat if isinstance(item, str)]
