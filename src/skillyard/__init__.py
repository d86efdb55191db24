"""Skillyard shows what coding agents really make of your Agent Skills."""

__version__ = "0.1.0"
__all__ = [
    "Blocked",
    "Briefing",
    "Catalog",
    "Conflict",
    "Ending",
    "Finding",
    "Item",
    "Library",
    "Load",
    "Match",
    "Model",
    "ModelError",
    "ModelTimeout",
    "NotFound",
    "Part",
    "PastChange",
    "RateLimited",
    "Reading",
    "Refusal",
    "Reply",
    "Request",
    "Runtime",
    "Saved",
    "Skill",
    "SkillUsage",
    "SkillyardError",
    "Status",
    "Tokens",
    "ToolCall",
    "ToolResult",
    "ToolUse",
    "Turn",
    "UnusableInput",
    "Workspace",
    "__version__",
    "run_agent",
]

TYPE_CHECKING = False  # the prompt hook imports this package, and cannot afford `typing`
if TYPE_CHECKING:
    from skillyard.api import Blocked, Item, PastChange, Reading, Saved, SkillUsage, Workspace
    from skillyard.errors import Refusal, SkillyardError, UnusableInput
    from skillyard.inventory.inventory import NotFound
    from skillyard.inventory.library import Library, Match
    from skillyard.runtime.agent import Ending, Turn, run_agent
    from skillyard.runtime.catalog import Catalog
    from skillyard.runtime.models.messages import Reply, Tokens, ToolCall, ToolUse
    from skillyard.runtime.models.model import Model, ModelError, ModelTimeout, RateLimited
    from skillyard.runtime.runtime import Runtime
    from skillyard.runtime.skills import Skill
    from skillyard.runtime.tools import Load, Request, Status, ToolResult
    from skillyard.skill.findings import Finding
    from skillyard.workspace.briefing.parts import Briefing, Part
    from skillyard.workspace.versions import Conflict
else:
    _EXPORTS = {
        "api": "Blocked Item PastChange Reading Saved SkillUsage Workspace",
        "errors": "Refusal SkillyardError UnusableInput",
        "inventory.inventory": "NotFound",
        "inventory.library": "Library Match",
        "runtime.agent": "Ending Turn run_agent",
        "runtime.catalog": "Catalog",
        "runtime.models.messages": "Reply Tokens ToolCall ToolUse",
        "runtime.models.model": "Model ModelError ModelTimeout RateLimited",
        "runtime.runtime": "Runtime",
        "runtime.skills": "Skill",
        "runtime.tools": "Load Request Status ToolResult",
        "skill.findings": "Finding",
        "workspace.briefing.parts": "Briefing Part",
        "workspace.versions": "Conflict",
    }

    def __dir__():
        return __all__

    def __getattr__(name):
        from importlib import import_module

        for module, names in _EXPORTS.items():
            if name in names.split():
                return getattr(import_module(f"skillyard.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
