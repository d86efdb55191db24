"""Claude Code's transcripts."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from msgspec import Struct

from skillyard.agents.claude_code import places
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.logs import Call, Conversation, Reader, seconds, sizes_in

TYPED = re.compile(r"(?:<command-message>[^<]*</command-message>\s*)?<command-name>/([^<]+)</command-name>")

_MARKS = (b'"assistant"', b"ommandName", b"<command-name>", b"skill_listing")
_ENTRY = re.compile(r"^- (.+?)(?: \([\w.:-]+\))?(?:: .*)?$\n?", re.MULTILINE)


class _Message(Struct):
    id: str = ""
    model: str = ""
    content: Any = None


class _Attachment(Struct, rename="camel"):
    type: str = ""
    content: Any = None
    is_initial: bool = True


class _Row(Struct, rename="camel"):
    type: str
    uuid: str = ""
    timestamp: datetime | None = None
    cwd: str | None = None
    message: _Message | None = None
    attachment: _Attachment | None = None
    tool_use_result: Any = None


def folder(environment: AgentEnvironment) -> Path:
    return places.config_folder(environment) / "projects"


def conversations(environment: AgentEnvironment, reader: Reader) -> Iterator[Conversation]:
    reader.remembered.update(
        environment.reader.json(places.state_file(environment)).get(dict, "skillUsage") or ()
    )
    return reader.conversations(folder(environment).rglob("*.jsonl"), _read)


def _read(file: Path, reader: Reader) -> Conversation:
    conversation = Conversation()
    if "subagents" in file.parent.parts[-3:]:
        conversation.list_skills({})  # only some kinds of subagent get a listing
    for row in reader.rows(file, _Row, _MARKS):
        conversation.folder = conversation.folder or row.cwd
        if row.type == "assistant" and row.message:
            if row.message.model != "<synthetic>" and reader.is_new(row.message.id or row.uuid):
                conversation.add_request(seconds(row.timestamp))
            for block in row.message.content if isinstance(row.message.content, list) else ():
                match block:
                    case {"name": "Read", "input": {"file_path": path}}:
                        reader.note_read(path)
        elif row.type == "user":
            if (call := _call(row)) and reader.is_new(call):  # a copy has the same time, if not the same id
                conversation.calls.append(call)
        elif (listing := row.attachment) and listing.type == "skill_listing":
            conversation.list_skills(sizes_in(str(listing.content), _ENTRY), further=not listing.is_initial)
    return conversation


def _call(row: _Row) -> Call | None:
    result, content = row.tool_use_result, row.message and row.message.content
    if isinstance(result, dict) and result.get("success") and "commandName" in result:
        return Call(str(result["commandName"]), seconds(row.timestamp), explicit=False)
    if isinstance(content, str) and (typed := TYPED.match(content)):
        return Call(typed[1], seconds(row.timestamp), explicit=True)
    return None
