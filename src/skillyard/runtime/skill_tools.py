"""The tools with which a model finds, starts and reads skills."""

from typing import Annotated

from msgspec import Meta, Struct

from skillyard.library import searchable
from skillyard.routing.ranking import Shelf
from skillyard.runtime import files
from skillyard.runtime.catalog import Catalog
from skillyard.runtime.host import Host
from skillyard.runtime.skills import Skill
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


def search(host: Host, text: str, limit: int = 5) -> list[Skill]:
    skills = {skill.name: skill for skill in host.offered()}
    shelf = Shelf(searchable(name, skill._document) for name, skill in skills.items())
    return [skills[match.key] for match in shelf.search(text, limit)]


def skill_tools(host: Host, catalog: Catalog) -> list[Tool]:
    def start(call: _Start) -> ToolResult:
        return ToolResult(host.activate(call.skill, call.args))

    def list_files(call: _List) -> ToolResult:
        return ToolResult(files.page("\n".join(host.files_of(host.named(call.skill))), call.offset))

    def read(call: _Read) -> ToolResult:
        return ToolResult(files.page(host.read(host.named(call.skill), call.path), call.offset))

    def run(call: _Run) -> ToolResult:
        return host.run_script(host.named(call.skill), call.path, call.args)

    def find(call: _Search) -> ToolResult:
        lines = [f"- {s.name}: {s.description[:_LONGEST_DESCRIPTION]}" for s in search(host, call.query)]
        return ToolResult("\n".join(lines) or "No skill matches.")

    tools = []
    if catalog.shown or catalog.omitted:
        choices = {} if catalog.omitted else {"skill": list(catalog.shown)}
        tools.append(Tool("Skill", "Load a skill's instructions.", _Start, start, choices))
    if catalog.shortened or catalog.omitted:
        tools.append(Tool("SearchSkills", "Find skills for a task, listed or not.", _Search, find))
    if tools or host.reachable():
        tools += [
            Tool("ListSkillFiles", "List the files of a skill.", _List, list_files),
            Tool("ReadSkillFile", "Read a file of a skill.", _Read, read),
            Tool("RunSkillScript", "Run a script of a skill, in the working folder.", _Run, run),
        ]
    return tools
