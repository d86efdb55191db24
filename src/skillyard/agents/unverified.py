"""Where other agents look for skills. No test checks any of it on a program."""

from typing import NamedTuple


class DocumentedAgent(NamedTuple):
    title: str
    project_folders: tuple[str, ...]
    home_folders: tuple[str, ...]


UNVERIFIED = (
    DocumentedAgent(
        "Amp",
        (".agents/skills", ".claude/skills"),
        (".config/agents/skills", ".config/amp/skills", ".claude/skills"),
    ),
    DocumentedAgent("Antigravity", (".agents/skills",), (".gemini/config/skills",)),
    DocumentedAgent(
        "Cline",
        (".agents/skills", ".cline/skills", ".clinerules/skills", ".claude/skills"),
        (".agents/skills", ".cline/skills"),
    ),
    DocumentedAgent(
        "Goose",
        (".agents/skills", ".goose/skills", ".claude/skills"),
        (".agents/skills", ".config/goose/skills", ".config/agents/skills", ".claude/skills"),
    ),
    DocumentedAgent("Junie", (".junie/skills",), (".junie/skills",)),
    DocumentedAgent("Kiro", (".kiro/skills",), (".kiro/skills",)),
    DocumentedAgent("OpenClaw", ("skills", ".agents/skills"), (".agents/skills", ".openclaw/skills")),
    DocumentedAgent("Roo Code", (".roo/skills",), (".roo/skills",)),
    DocumentedAgent(
        "Windsurf", (".windsurf/skills", ".agents/skills"), (".codeium/windsurf/skills", ".agents/skills")
    ),
)
