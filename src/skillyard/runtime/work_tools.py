"""`Read`, `Write` and `Bash`, for work in one folder."""

import os
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from skillyard.errors import UnusableInput
from skillyard.runtime import files
from skillyard.runtime.host import Host
from skillyard.runtime.permissions import arguments_of
from skillyard.runtime.skill_tools import Offset
from skillyard.runtime.tools import Request, Tool, ToolResult
from skillyard.skill.source import SKILL_FILE

_Path = Annotated[str, Meta(description="Within the working folder.")]


class _Read(Struct):
    file_path: _Path
    offset: Offset = 0


class _Write(Struct):
    file_path: _Path
    content: str


class _Bash(Struct):
    command: str


def work_tools(host: Host) -> list[Tool]:
    return [
        Tool("Read", "Read a text file, or list a folder.", _Read, lambda call: _read(host, call)),
        Tool("Write", "Create or replace a text file.", _Write, lambda call: _write(host, call)),
        Tool("Bash", "Run a shell command in the working folder.", _Bash, lambda call: _bash(host, call)),
    ]


def _read(host: Host, call: _Read) -> ToolResult:
    path = files.resolved(host.folder, call.file_path)
    around = [skill for skill in host.reachable() if path.is_relative_to(skill.folder)]
    if around and not path.is_dir():
        innermost = max(around, key=lambda skill: len(skill.folder.parts))
        return ToolResult(files.page(host.read(innermost, str(path)), call.offset))
    name = _within(host, path, call.file_path)
    if path.is_dir():
        shown = (child for child in path.iterdir() if not _is_closed_folder(host, child))
        text = "\n".join(sorted(f"{child.name}/" if os.path.isdir(child) else child.name for child in shown))
    else:
        if files.is_hidden(path, host.folder):
            host.permissions.ask(Request("Read", name))
        text = files.text_of(path)
    return ToolResult(files.page(text, call.offset))


def _write(host: Host, call: _Write) -> ToolResult:
    path = files.resolved(host.folder, call.file_path)
    name = _within(host, path, call.file_path)
    if path.exists() and not path.is_file():
        raise UnusableInput(f"{name} is not a regular file.")
    if not host.allows("Write", str(path)):
        host.permissions.ask(Request("Write", name, call.content))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(call.content.encode())
    return ToolResult(f"Wrote {name}.")


def _bash(host: Host, call: _Bash) -> ToolResult:
    shell = host.processes.program("bash", "sh")
    is_granted = host.permissions.allows("Bash", call.command)
    host.clear_command(call.command, arguments_of(call.command), is_granted=is_granted)
    return host.processes.run([shell, "-c", call.command])


def _within(host: Host, path: Path, typed: str) -> str:
    if not path.is_relative_to(host.folder):
        raise UnusableInput(f"{typed} is outside the working folder.")
    if host.is_closed(host.finder.owner_of(path)):
        raise UnusableInput(f"{typed} is not available.")
    return path.relative_to(host.folder).as_posix()


def _is_closed_folder(host: Host, path: Path) -> bool:
    return os.path.isfile(path / SKILL_FILE) and host.is_closed(host.finder.owner_of(path.resolve()))
