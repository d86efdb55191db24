"""Copilot CLI's event logs."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from msgspec import Struct

from skillyard.agents.copilot import headless
from skillyard.agents.copilot.budget import NAMES_SEPARATOR
from skillyard.agents.copilot.settings import own_folder
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.logs import Call, Conversation, Reader, seconds, sizes_in

_MARKS = (b'"assistant.message"', b'"skill.invoked"', b'"system.message"', b'"session.start"')
_ENTRY = re.compile(r"<skill>\n  <name>([^<]*)</name>\n  <description>[^<]*</description>\n.*\n</skill>\n")


class _Context(Struct):
    cwd: str | None = None


class _Data(Struct, rename="camel"):
    name: str = ""
    path: str | None = None
    trigger: str | None = None
    content: Any = None
    context: _Context | None = None
    tool_requests: list[Any] | None = None


class _Row(Struct):
    type: str
    data: _Data
    id: str = ""
    timestamp: datetime | None = None


def conversations(environment: AgentEnvironment, reader: Reader) -> Iterator[Conversation]:
    return reader.conversations((own_folder(environment) / "session-state").rglob("events.jsonl"), _read)


def _read(file: Path, reader: Reader) -> Conversation:
    conversation = Conversation()
    for row in reader.rows(file, _Row, _MARKS):
        data, time = row.data, seconds(row.timestamp)
        if row.type == "session.start" and data.context:
            conversation.folder = data.context.cwd
        elif row.type == "system.message" and "<available_skills>" in (prompt := str(data.content)):
            names = {sent.name: len(sent.name + NAMES_SEPARATOR) for sent in headless.sent(prompt)}
            conversation.list_skills({**names, **sizes_in(prompt, _ENTRY)})
        elif row.type == "assistant.message" and reader.is_new(row.id):
            conversation.add_request(time)
            for request in data.tool_requests or ():
                match request:
                    case {"name": "view", "arguments": {"path": path}}:
                        reader.note_read(path)
        elif row.type == "skill.invoked" and reader.is_new(row.id):
            conversation.calls.append(Call(data.name, time, data.trigger == "user-invoked", data.path))
    return conversation
