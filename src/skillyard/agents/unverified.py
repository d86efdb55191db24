"""Where other agents look for skills, by their documentation. None of it was checked on a program."""

from typing import NamedTuple


class DocumentedAgent(NamedTuple):
    title: str
    project_folders: tuple[str, ...]
    home_folders: tuple[str, ...]


_CURSOR = (".agents/skills", ".cursor/skills", ".claude/skills", ".codex/skills")

UNVERIFIED = (
    DocumentedAgent(
        "Amp",
        (".agents/skills", ".claude/skills"),
        (".config/agents/skills", ".config/amp/skills", ".claude/skills"),
    ),
    DocumentedAgent("Antigravity", (".agents/skills",), (".gemini/config/skills",)),
    DocumentedAgent("Cline", (".cline/skills", ".clinerules/skills", ".claude/skills"), (".cline/skills",)),
    DocumentedAgent("Cursor", _CURSOR, _CURSOR),
    DocumentedAgent(
        "Goose",
        (".agents/skills", ".goose/skills", ".claude/skills"),
        (".config/goose/skills", ".config/agents/skills", ".claude/skills"),
    ),
    DocumentedAgent("Junie", (".junie/skills",), (".junie/skills",)),
    DocumentedAgent("Kiro", (".kiro/skills",), (".kiro/skills",)),
    DocumentedAgent("OpenClaw", ("skills", ".agents/skills"), (".agents/skills", ".openclaw/skills")),
    DocumentedAgent("Roo Code", (".roo/skills",), (".roo/skills",)),
    DocumentedAgent(
        "Windsurf", (".windsurf/skills", ".agents/skills"), (".codeium/windsurf/skills", ".agents/skills")
    ),
)
