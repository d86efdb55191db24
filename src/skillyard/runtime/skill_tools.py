"""The tools with which a model finds, starts and reads skills."""

from dataclasses import replace
from typing import Annotated

from msgspec import Meta, Struct

from skillyard.runtime import files
from skillyard.runtime.catalog import Catalog
from skillyard.runtime.host import Host
from skillyard.runtime.tools import Tool, ToolResult

Offset = Annotated[int, Meta(ge=0, description="In characters, to read on in a long text.")]
_Path = Annotated[str, Meta(description="Relative to the skill's folder.")]

_LONGEST_DESCRIPTION = 1024


class _Start(Struct):
    skill: str
    args: Annotated[str, Meta(description="What the skill is to work on, if it takes arguments.")] = ""


class _List(Struct):
    skill: str
    offset: Offset = 0


class _Read(Struct):
    skill: str
    path: _Path
    offset: Offset = 0


class _Run(Struct):
    skill: str
    path: _Path
    args: list[str] = []


class _Search(Struct):
    query: Annotated[str, Meta(description="The task, in a few words.")]


def skill_tools(host: Host) -> list[Tool]:
    def start(call: _Start) -> ToolResult:
        return ToolResult(host.activate(call.skill, call.args))

    def list_files(call: _List) -> ToolResult:
        return ToolResult(files.page("\n".join(host.files_of(host.named(call.skill))), call.offset))

    def read(call: _Read) -> ToolResult:
        return ToolResult(files.page(host.read(host.named(call.skill), call.path), call.offset))

    def run(call: _Run) -> ToolResult:
        return host.run_script(host.named(call.skill), call.path, call.args)

    def find(call: _Search) -> ToolResult:
        lines = [f"- {s.name}: {s.description[:_LONGEST_DESCRIPTION]}" for s in host.search(call.query)]
        return ToolResult("\n".join(lines) or "No skill matches.")

    return [
        Tool("Skill", "Load a skill's instructions.", _Start, start),
        Tool("SearchSkills", "Find skills for a task, listed or not.", _Search, find),
        Tool("ListSkillFiles", "List the files of a skill.", _List, list_files),
        Tool("ReadSkillFile", "Read a file of a skill.", _Read, read),
        Tool("RunSkillScript", "Run a script of a skill, in the working folder.", _Run, run),
    ]


def offered_tools(host: Host, catalog: Catalog) -> list[Tool]:
    """Those that are of use with this catalog."""
    start, search, *for_files = skill_tools(host)
    if catalog.omitted:
        return [start, search, *for_files]
    if not catalog.shown:
        return for_files if host.reachable() else []
    start = replace(start, choices={"skill": list(catalog.shown)})
    return [start, search, *for_files] if catalog.shortened else [start, *for_files]
