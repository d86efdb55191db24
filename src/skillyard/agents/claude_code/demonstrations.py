"""The steps in a transcript of Claude Code."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import Struct

from skillyard.agents.claude_code import logs
from skillyard.agents.demonstration import Act
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.logs import Reader

_ARGUMENTS = re.compile(r"<command-args>(.*)</command-args>", re.DOTALL)
_REFUSED = re.compile(r"The user doesn't want to proceed.*?the user said:\n(.*?)(?:\n\nNote: .*)?", re.DOTALL)
_NOT_TYPED = re.compile(r"\s*<[a-z]+[-_][\w-]+>|\[Request interrupted")


class _Block(Struct):
    type: str
    text: str = ""
    id: str = ""
    name: str = ""
    input: dict[str, Any] = {}
    tool_use_id: str = ""
    is_error: bool | None = None
    content: Any = None


class _Message(Struct):
    content: str | list[_Block] = ""


class _Row(Struct, rename="camel"):
    type: str = ""
    cwd: str = ""
    message: _Message | None = None
    is_meta: bool = False
    is_compact_summary: bool = False


def files(environment: AgentEnvironment) -> list[Path]:
    return list(logs.folder(environment).glob("*/*.jsonl"))


def acts(file: Path, reader: Reader) -> Iterator[Act]:
    started: dict[str, Act] = {}
    for row in reader.rows(file, _Row, (b'"user"', b'"tool_use"')):
        if not row.message or row.type not in ("user", "assistant") or row.is_meta or row.is_compact_summary:
            continue
        content = row.message.content
        for block in [_Block("text", content)] if isinstance(content, str) else content:
            if block.type == "tool_use" and (act := _act(block, row.cwd)):
                started[block.id] = act
            elif block.type == "tool_result" and block.tool_use_id in started:
                yield replace(started.pop(block.tool_use_id), worked=not block.is_error)
                if block.is_error and (refusal := _REFUSED.fullmatch(str(block.content))):
                    yield Act("object", refusal[1], row.cwd)
            elif block.type == "text" and row.type == "user" and (request := _request(block.text)):
                yield Act("ask", request, row.cwd)


def _request(text: str) -> str:
    if text.startswith("<command-message>") and (arguments := _ARGUMENTS.search(text)):
        return arguments[1]
    return "" if _NOT_TYPED.match(text) else text


def _act(call: _Block, folder: str) -> Act | None:
    def given(key: str) -> str:
        return str(call.input.get(key, ""))

    if call.name == "Bash":
        return Act("run", given("command"), folder, purpose=given("description"))
    if call.name == "Write":
        return Act("write", given("content"), given("file_path"))
    if call.name == "Edit":
        old, new = given("old_string").splitlines(), given("new_string").splitlines()
        lines = list(difflib.unified_diff(old, new, lineterm=""))[3:]
        return Act("edit", "\n".join(lines), given("file_path"))
    return None
