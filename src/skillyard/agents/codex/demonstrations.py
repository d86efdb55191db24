"""The steps in a rollout of Codex."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from skillyard.agents.codex.logs import files, path_of
from skillyard.agents.demonstration import Act
from skillyard.agents.logs import Reader

__all__ = ["acts", "files"]

_SCRIPT_OPTION = re.compile(r"-l?c|-Command")
_HUNK_HEADING = re.compile(r"\A@@.*\n")


class _Part(Struct):
    text: str = ""


class _Change(Struct):
    type: str
    content: str = ""
    unified_diff: str = ""
    move_path: str | None = None


class _Item(Struct):
    type: str
    status: str = ""
    cwd: str = ""
    command: list[str] = []
    exit_code: int | None = None
    content: list[_Part] = []
    changes: dict[str, _Change] = {}


class _Payload(Struct):
    cwd: str = ""
    item: _Item | None = None


class _Row(Struct):
    payload: _Payload | None = None


def acts(file: Path, reader: Reader) -> Iterator[Act]:
    folder = ""
    for row in reader.rows(file, _Row, (b'"item_completed"', b'"session_meta"')):
        if not row.payload:
            continue
        folder = row.payload.cwd or folder
        match row.payload.item:
            case _Item(type="UserMessage", content=parts):
                yield Act("ask", "\n".join(part.text for part in parts), folder)
            case _Item(type="CommandExecution", command=words) as item:
                is_script = len(words) > 2 and _SCRIPT_OPTION.fullmatch(words[-2])
                command = words[-1] if is_script else shlex.join(words)
                yield Act("run", command, path_of(item.cwd), item.exit_code == 0)
            case _Item(type="FileChange") as item:
                for path, change in item.changes.items():
                    yield from _changed(path, change, folder, item.status == "completed")


def _changed(path: str, change: _Change, folder: str, worked: bool) -> Iterator[Act]:
    if change.type == "add":
        yield Act("write", change.content, path, worked)
    elif change.type == "delete":
        yield Act("delete", "", path, worked)
    elif change.unified_diff:
        yield Act("edit", _HUNK_HEADING.sub("", change.unified_diff), path, worked)
    if change.move_path:
        yield Act("run", shlex.join(["mv", path, change.move_path]), folder, worked)
