"""Codex's rollouts. It has no skill tool, so its model's use of a skill is a command that reads SKILL.md."""

import os
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from msgspec import Struct, field

from skillyard.agents.codex.settings import own_folder
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.logs import Call, Conversation, Reader, real_path, seconds, sizes_in
from skillyard.skill.source import SKILL_FILE

_MARKS = (b"token_usage_record", SKILL_FILE.encode(), b'"UserMessage"', b"session_meta")
_ENTRY = re.compile(r"^- (.+?): .*\(file: .*\)\n", re.MULTILINE)
_INJECTED = re.compile(r"<skill>\n<name>(.*)</name>\n<path>(.*)</path>")
_READING = re.compile(
    r"""(?:^|[;&|\n])\s*(?:cat|head|nl|sed -n|Get-Content)\b[^;&|<>\n]{0,200}?"""
    r"""\s["']?([^\s"';&|<>]{1,1000}SKILL\.md)"""
)


class _Part(Struct):
    text: str = ""


class _Parsed(Struct):
    type: str = ""
    cmd: str = ""
    path: str | None = None


class _Item(Struct):
    type: str = ""
    cwd: str = ""
    exit_code: int | None = None
    parsed_cmd: list[_Parsed] = []


class _Origin(Struct):
    turn_id: str = ""


class _Payload(Struct):
    role: str = ""
    cwd: str | None = None
    turn_id: str | None = None
    content: list[_Part] | None = None
    item: _Item | None = None
    thread_token_usage: Any = None
    origin: _Origin | None = field(default=None, name="internal_chat_message_metadata_passthrough")


class _Row(Struct):
    type: str
    payload: _Payload
    timestamp: datetime | None = None


def files(environment: AgentEnvironment, pattern: str = "*.jsonl") -> list[Path]:
    home = own_folder(environment)
    return [file for name in ("sessions", "archived_sessions") for file in (home / name).rglob(pattern)]


def path_of(address: str) -> str:
    """A command's folder is written as a `file:` address."""
    return re.sub(r"^file://(?:/(?=[A-Za-z]:))?", "", unquote(address))


def conversations(environment: AgentEnvironment, reader: Reader) -> Iterator[Conversation]:
    reader.unreadable += (f"{file}: compressed" for file in files(environment, "*.jsonl.*"))
    return reader.conversations(files(environment), _read)


def _read(file: Path, reader: Reader) -> Conversation:
    conversation = Conversation(shows_calls=False)  # older versions log no items, and so no commands
    for row in reader.rows(file, _Row, _MARKS):
        payload, time = row.payload, seconds(row.timestamp)
        turn = (payload.origin.turn_id if payload.origin else payload.turn_id) or time
        if row.type == "session_meta":
            conversation.folder = conversation.folder or payload.cwd
        elif row.type == "token_usage_record" and reader.is_new(turn, str(payload.thread_token_usage)):
            conversation.add_request(time)
        elif payload.item:
            conversation.shows_calls = True
        for part in payload.content or ():
            if payload.role == "developer" and part.text.startswith("<skills_instructions>"):
                conversation.list_skills(sizes_in(part.text, _ENTRY))
        # The model reads a long file in parts, and may read one that it was just handed.
        conversation.calls += (call for call in _calls(payload, time) if reader.is_new(turn, call.file))
    return conversation


def _calls(payload: _Payload, time: float) -> Iterator[Call]:
    for part in payload.content or ():
        if payload.role == "user" and (injected := _INJECTED.match(part.text)):
            yield Call(injected[1], time, explicit=True, file=real_path(injected[2]))
    if payload.item and payload.item.exit_code == 0:
        for command in payload.item.parsed_cmd:
            paths = [command.path or ""] if command.type == "read" else _READING.findall(command.cmd)
            for path in (Path(path_of(payload.item.cwd), os.path.expanduser(path)) for path in paths):
                if path.name == SKILL_FILE:
                    yield Call(path.parent.name, time, explicit=False, file=real_path(str(path)))
