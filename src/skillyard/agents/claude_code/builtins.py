"""The skills that come with the program: their names and sizes."""

from typing import NamedTuple


class Builtin(NamedTuple):
    length: int
    """Of its description."""
    protected: bool = True
    """Whether it keeps its description however small the budget."""
    line_breaks: tuple[int, ...] = ()
    """Their offsets in the description. They take no columns."""

    def columns(self, cap: int) -> int:
        kept = self.length if self.length <= cap else cap - 1
        return min(self.length, cap) - sum(offset < kept for offset in self.line_breaks)


BUILTINS = {
    "dataviz": Builtin(1436),
    "update-config": Builtin(690),
    "keybindings-help": Builtin(228),
    "code-review": Builtin(1060),
    "simplify": Builtin(176),
    "fewer-permission-prompts": Builtin(163),
    "loop": Builtin(336),
    "claude-api": Builtin(1172, line_breaks=(104, 817)),
    "workflow-authoring": Builtin(230),
    "run": Builtin(361),
    "plugin-authoring": Builtin(255),
    "init": Builtin(59, protected=False),
    "security-review": Builtin(71, protected=False),
}
"""In the newest release, and in the order of the listing."""

_OTHER_COMMANDS = """
add-dir agents auto-mode-setup autocompact background batch branch btw bug cd clear color compact config
context copy debug deep-research diff doctor effort exit export fast feedback focus fork goal heapdump
help hooks ide insights keybindings list-agents login logout mcp memory mobile model output-style passes
permissions plan plugin powerup radio recap release-notes reload-plugins reload-skills rename resume
rewind run-skill-generator sandbox scroll-speed setup-bedrock setup-vertex skills status statusline
stickers subtask tasks team-onboarding terminal-setup theme tui usage verify workflows __remote-workflow
workflow-launch-exec
"""
RESERVED_NAMES = frozenset(_OTHER_COMMANDS.split()) | BUILTINS.keys()
"""No skill gets one of these as its alias."""
