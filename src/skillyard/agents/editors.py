"""Cursor and VS Code. Skillyard writes for them, but cannot run them: all this is from their documentation.

See cursor.com/docs (skills, rules) and code.visualstudio.com/docs/agent-customization.
"""

from msgspec import Struct

from skillyard.agents import claude_code, copilot
from skillyard.agents.agent import Agent
from skillyard.agents.instructions import Instructions, RulesFolder
from skillyard.agents.registry import AGENTS


class Editor(Struct, frozen=True, eq=False):
    """It works from the project's root, and reads `.agents/skills`, so no skill needs a link."""

    id: str
    title: str
    project_folders: tuple[str, ...]
    """For skills, as are those in the home."""
    home_folders: tuple[str, ...]
    instructions: Instructions
    signs: tuple[str, ...]
    """Patterns for the files that show that a project uses it."""
    nested_skills: bool = False
    """Whether it also searches its folders in the project's subfolders."""


_CURSOR_SKILLS = (".agents/skills", ".cursor/skills", ".claude/skills", ".codex/skills")
_CURSOR_RULES = RulesFolder(
    ".cursor/rules", ".mdc", "globs", "bare", ("alwaysApply: false",), nested=True, always_key="alwaysApply"
)

_CURSOR = Editor(
    "cursor",
    "Cursor",
    _CURSOR_SKILLS,
    _CURSOR_SKILLS,
    Instructions(
        "AGENTS.md", nested=True, rules_folders=(_CURSOR_RULES,), on_request_in=(_CURSOR_RULES.path,)
    ),
    signs=(".cursor", ".cursorrules", ".cursorignore"),
    nested_skills=True,
)
_VS_CODE = Editor(
    "vscode",
    "VS Code",
    (".github/skills", ".agents/skills", ".claude/skills"),
    (".copilot/skills", ".agents/skills", ".claude/skills"),
    Instructions(
        "AGENTS.md",
        also=("CLAUDE.md", ".github/copilot-instructions.md"),
        rules_folders=(copilot.RULES, claude_code.RULES),
        on_request_in=(copilot.RULES.path,),
    ),
    signs=(".vscode", "*.code-workspace", ".github/prompts", ".github/chatmodes", copilot.RULES.path),
)

EDITORS = {editor.id: editor for editor in (_CURSOR, _VS_CODE)}

Reader = Agent | Editor
READERS: dict[str, Reader] = {**AGENTS, **EDITORS}
"""All that a project may name as its `agents`."""

RULES_FOLDERS = sorted({folder for one in READERS.values() for folder in one.instructions.rules_folders})
