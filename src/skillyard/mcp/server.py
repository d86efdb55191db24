"""Puts the tools and the skills extension on the SDK's server."""

import inspect
import json
from collections.abc import Callable
from functools import wraps
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, InputRequiredResult, TextContent, ToolAnnotations

from skillyard import __version__
from skillyard.errors import SkillyardError
from skillyard.mcp.catalog import skills_extension
from skillyard.mcp.tools import Call, Tools
from skillyard.util.wording import joined
from skillyard.workspace import views
from skillyard.workspace.versions import Conflict

# Some agents show the model only these, others only the tools' descriptions. So both say when to call.
# Codex shows just the first line.
INSTRUCTIONS = """\
This project's skills, rules and memories. Call `context` before you start a task or when the user writes \
::name, `search` when no skill that you know fits, and `write` to remember something.
- There may be far more skills than your own list shows. `list` names them, `read` gets one, and `read_file` \
its bundled files.
- Call `context` again when you work in another folder. Skip it if this turn has a note from Skillyard.
- When the user asks you to remember something, or to add or change a rule or skill, call `write`, show them \
the draft, and call `save` once they agree. Call `delete` only when they ask for it."""

_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_DRAFTS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
_CHANGES = ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=False)


_RIGHT_WAYS = {
    **dict.fromkeys(
        ("personal", "global", "private", "scope"), 'give `path: "~"`, which makes the item personal'
    ),
    **dict.fromkeys(("paths", "globs", "glob"), 'start `text` with frontmatter, as in `paths: ["*.py"]`'),
    **{
        key: f"start `text` with frontmatter that sets `{key}`"
        for key in ("priority", "title", "description")
    },
}


class _Strict(MCPServer):
    """The SDK drops an argument that it does not know, and the call would then do something else."""

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Call | None = None
    ) -> CallToolResult | InputRequiredResult:
        tools = await self.list_tools()
        known = next((list(tool.input_schema["properties"]) for tool in tools if tool.name == name), None)
        if known is None or not (unknown := [argument for argument in arguments if argument not in known]):
            return await super().call_tool(name, arguments, context)
        ways = [
            f"For `{one}`: {_RIGHT_WAYS[one]}." for one in unknown if name == "write" and one in _RIGHT_WAYS
        ]
        cause = f"`{name}` has no argument {joined([f'`{one}`' for one in unknown], 5)}, so nothing was done."
        return _result(" ".join([cause, *ways, f"It takes {joined(known)}."]), is_error=True)


def build(tools: Tools, worded: Callable[[SkillyardError], str] = str) -> MCPServer:
    """`worded` gives the text that the client gets for an error."""
    server = _Strict(
        "skillyard",
        version=__version__,
        instructions=INSTRUCTIONS,
        extensions=[skills_extension(tools.editor.load)],
        subscriptions=False,
        log_level="WARNING",
    )
    table: dict[str, tuple[Callable[..., Any], ToolAnnotations]] = {
        "context": (tools.context, _READS),
        "search": (tools.search, _READS),
        "list": (tools.list_items, _READS),
        "read": (tools.read, _READS),
        "read_file": (tools.read_file, _READS),
        "write": (tools.write, _DRAFTS),
        "save": (tools.save, _CHANGES),
        "delete": (tools.delete, _CHANGES),
    }
    for name, (tool, hints) in table.items():
        answer, about = _answering(tool, worded), inspect.getdoc(tool)
        server.add_tool(answer, name, description=about, annotations=hints, structured_output=False)
    return server


def _answering(
    tool: Callable[..., Any], worded: Callable[[SkillyardError], str]
) -> Callable[..., CallToolResult]:
    @wraps(tool)
    def answer(**arguments: Any) -> CallToolResult:
        try:
            return _result(tool(**arguments))
        except Conflict as conflict:
            return _result({"conflict": views.conflict(conflict), "next": _after(conflict)}, is_error=True)
        except SkillyardError as error:
            return _result(worded(error), is_error=True)

    return answer


def _after(conflict: Conflict) -> str:
    if conflict.merged:
        return "The two edits do not collide. Call `write` again with the `merged` text and this `token`."
    return (
        "Show the user what has changed. To go on, `read` the item and redo the change with its new `token`."
    )


def _result(value: object, *, is_error: bool = False) -> CallToolResult:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    sendable = text.encode(errors="replace").decode()  # a file name can hold a lone surrogate
    return CallToolResult(content=[TextContent(type="text", text=sendable)], is_error=is_error)
