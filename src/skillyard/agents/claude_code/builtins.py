"""The skills that come with the program: their names and sizes."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Builtin:
    name: str
    length: int
    """Of its description."""
    protected: bool = True
    """Whether it keeps its description however small the budget."""
    line_breaks: tuple[int, ...] = ()
    """Their offsets in the description. They take no columns."""

    def columns(self, cap: int) -> int:
        kept = self.length if self.length <= cap else cap - 1
        return min(self.length, cap) - sum(offset < kept for offset in self.line_breaks)


BUILTINS = (
    Builtin("dataviz", 1436),
    Builtin("update-config", 690),
    Builtin("keybindings-help", 228),
    Builtin("code-review", 1060),
    Builtin("simplify", 176),
    Builtin("fewer-permission-prompts", 163),
    Builtin("loop", 336),
    Builtin("claude-api", 1172, line_breaks=(104, 817)),
    Builtin("workflow-authoring", 230),
    Builtin("run", 361),
    Builtin("plugin-authoring", 255),
    Builtin("init", 59, protected=False),
    Builtin("security-review", 71, protected=False),
)

_OTHER_COMMANDS = """
add-dir agents auto-mode-setup autocompact background batch branch btw bug cd clear color compact config
context copy debug deep-research diff doctor effort exit export fast feedback focus fork goal heapdump
help hooks ide insights keybindings list-agents login logout mcp memory mobile model output-style passes
permissions plan plugin powerup radio recap release-notes reload-plugins reload-skills rename resume
rewind run-skill-generator sandbox scroll-speed setup-bedrock setup-vertex skills status statusline
stickers subtask tasks team-onboarding terminal-setup theme tui usage verify workflows __remote-workflow
workflow-launch-exec
"""
RESERVED_NAMES = frozenset(_OTHER_COMMANDS.split()) | {builtin.name for builtin in BUILTINS}
"""No skill gets one of these as its alias."""
