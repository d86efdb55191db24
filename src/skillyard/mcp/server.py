"""Puts the tools and the skills extension on the SDK's server."""

import inspect
import json
from collections.abc import Callable
from functools import wraps
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, TextContent, ToolAnnotations

from skillyard import __version__
from skillyard.errors import SkillyardError
from skillyard.mcp.catalog import skills_extension
from skillyard.mcp.tools import Tools
from skillyard.workspace import views
from skillyard.workspace.versions import Conflict

# Some agents show the model only these, others only the tools' descriptions. So both say when to call.
# Codex shows just the first line.
INSTRUCTIONS = """\
This project's skills, rules and memories. Call `context` before you start a task or when the user writes \
::name, `search` when no skill that you know fits, and `write` to remember something.
- There may be far more skills than your own list shows. `read` gets one, and `read_file` its bundled files.
- Call `context` again when you work in another folder. Skip it if this turn has a note from Skillyard.
- When the user asks you to remember something, or to add or change a rule or skill, call `write`, show them \
the draft, and call `save` once they agree. Call `delete` only when they ask for it."""

_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_DRAFTS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
_CHANGES = ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=False)


def build(tools: Tools, worded: Callable[[SkillyardError], str] = str) -> MCPServer:
    """`worded` gives the text that the client gets for an error."""
    server = MCPServer(
        "skillyard",
        version=__version__,
        instructions=INSTRUCTIONS,
        extensions=[skills_extension(tools.editor.load)],
        subscriptions=False,
        log_level="WARNING",
    )
    table: list[tuple[Callable[..., Any], ToolAnnotations]] = [
        (tools.context, _READS),
        (tools.search, _READS),
        (tools.read, _READS),
        (tools.read_file, _READS),
        (tools.write, _DRAFTS),
        (tools.save, _CHANGES),
        (tools.delete, _CHANGES),
    ]
    for tool, hints in table:
        server.add_tool(
            _answering(tool, worded),
            description=inspect.getdoc(tool),
            annotations=hints,
            structured_output=False,
        )
    return server


def _answering(
    tool: Callable[..., Any], worded: Callable[[SkillyardError], str]
) -> Callable[..., CallToolResult]:
    @wraps(tool)
    def answer(**arguments: Any) -> CallToolResult:
        try:
            return _result(tool(**arguments))
        except Conflict as conflict:
            return _result({"conflict": views.conflict(conflict)}, is_error=True)
        except SkillyardError as error:
            return _result(worded(error), is_error=True)

    return answer


def _result(value: object, *, is_error: bool = False) -> CallToolResult:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    sendable = text.encode(errors="replace").decode()  # a file name can hold a lone surrogate
    return CallToolResult(content=[TextContent(type="text", text=sendable)], is_error=is_error)
