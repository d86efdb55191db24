"""Gemini CLI's chats. It writes a message again each time that something is added to it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from msgspec import Struct

from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.gemini import files
from skillyard.agents.logs import Call, Conversation, Reader, seconds
from skillyard.skill.disk import read_limited

_MARKS = (b'"gemini"',)


class _ToolCall(Struct):
    id: str = ""
    name: str = ""
    status: str = ""
    args: dict[str, Any] = {}


class _Row(Struct, rename="camel"):
    type: str = ""
    id: str = ""
    timestamp: datetime | None = None
    tool_calls: list[_ToolCall] = []


def conversations(environment: AgentEnvironment, reader: Reader) -> Iterator[Conversation]:
    return reader.conversations((files.home(environment) / ".gemini/tmp").glob("*/chats/**/*.jsonl"), _read)


def _read(file: Path, reader: Reader) -> Conversation:
    conversation = Conversation()
    chats = next(folder for folder in file.parents if folder.name == "chats")
    with suppress(OSError):
        conversation.folder = os.fsdecode(read_limited(chats.parent / ".project_root")).strip()
    for row in reader.rows(file, _Row, _MARKS):
        time = seconds(row.timestamp)
        if row.type == "gemini" and reader.is_new(row.id):
            conversation.add_request(time)
        for call in row.tool_calls:
            if (call.name, call.status) == ("activate_skill", "success") and reader.is_new(row.id, call.id):
                conversation.calls.append(Call(str(call.args.get("name")), time, explicit=False))
            elif call.name == "read_file":
                reader.note_read(call.args.get("file_path"))
    return conversation
