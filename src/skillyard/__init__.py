"""Skillyard shows what coding agents really make of your Agent Skills."""

__version__ = "0.1.0"
__all__ = [
    "Catalog",
    "Ending",
    "Library",
    "Load",
    "Model",
    "ModelError",
    "ModelTimeout",
    "RateLimited",
    "Refusal",
    "Reply",
    "Request",
    "Runtime",
    "Skill",
    "SkillyardError",
    "Status",
    "Tokens",
    "ToolCall",
    "ToolResult",
    "ToolUse",
    "Turn",
    "UnusableInput",
    "__version__",
    "run_agent",
]

TYPE_CHECKING = False  # the prompt hook imports this package, and cannot afford `typing`
if TYPE_CHECKING:
    from skillyard.errors import Refusal, SkillyardError, UnusableInput
    from skillyard.inventory.library import Library
    from skillyard.runtime.agent import Ending, Turn, run_agent
    from skillyard.runtime.catalog import Catalog
    from skillyard.runtime.models.messages import Reply, Tokens, ToolCall, ToolUse
    from skillyard.runtime.models.model import Model, ModelError, ModelTimeout, RateLimited
    from skillyard.runtime.runtime import Runtime
    from skillyard.runtime.skills import Skill
    from skillyard.runtime.tools import Load, Request, Status, ToolResult
else:
    _EXPORTS = {
        "errors": "Refusal SkillyardError UnusableInput",
        "inventory.library": "Library",
        "runtime.agent": "Ending Turn run_agent",
        "runtime.catalog": "Catalog",
        "runtime.models.messages": "Reply Tokens ToolCall ToolUse",
        "runtime.models.model": "Model ModelError ModelTimeout RateLimited",
        "runtime.runtime": "Runtime",
        "runtime.skills": "Skill",
        "runtime.tools": "Load Request Status ToolResult",
    }

    def __getattr__(name):
        from importlib import import_module

        for module, names in _EXPORTS.items():
            if name in names.split():
                return getattr(import_module(f"skillyard.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
