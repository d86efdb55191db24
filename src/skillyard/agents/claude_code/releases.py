"""The releases of Claude Code that are covered: their built-in skills, and what changed between them."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct

from skillyard.agents.releases import Change, Releases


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


class Traits(Struct, frozen=True):
    builtins: Mapping[str, Builtin]
    lists_aliases: bool = True
    checks_names: bool = True
    cleans_descriptions: bool = True
    """Whether it keeps `<`, `>`, line breaks and invisible characters out of them."""
    counts_vowel_signs: bool = True
    """Whether the spacing vowel signs of Indic scripts take a column of the budget."""
    guards_builtins: bool = True
    """Whether it keeps a project's skills from replacing certain built-in ones."""
    repairs_crlf: bool = True
    spares_valid_values: bool = True
    """Whether its repair leaves alone a quoted value or a list that a comment or space follows."""
    limits_frontmatter: bool = True
    skips_node_modules: bool = True
    """Among commands."""
    haiku: str = "claude-haiku-5-5"
    """The model that this alias stands for."""


def _built_in(name: str, length: int, *line_breaks: int) -> dict[str, dict[str, Builtin]]:
    return {"builtins": {name: Builtin(length, line_breaks=line_breaks)}}


RELEASES = Releases(
    oldest="2.1.285",
    newest="2.1.358",
    traits=Traits(BUILTINS),
    changes=(
        Change("2.1.353", "2026-12-18", {"skips_node_modules": False}),
        Change("2.1.353", "2026-12-18", _built_in("claude-api", 1170, 150, 815)),
        Change("2.1.353", "2026-12-18", _built_in("update-config", 764)),
        Change("2.1.352", "2026-12-17", _built_in("code-review", 831)),
        Change("2.1.352", "2026-12-17", _built_in("update-config", 690)),
        Change("2.1.345", "2026-12-10", _built_in("code-review", 835), after="2.1.341"),
        Change("2.1.340", "2026-12-08", {"limits_frontmatter": False}),
        Change("2.1.339", "2026-12-07", {"spares_valid_values": False}, after="2.1.337"),
        Change("2.1.335", "2026-12-02", _built_in("claude-api", 1157, 150, 802)),
        Change("2.1.333", "2026-11-30", {"repairs_crlf": False}),
        Change("2.1.333", "2026-11-30", {"guards_builtins": False}),
        Change("2.1.328", "2026-11-18", _built_in("code-review", 825)),
        Change("2.1.326", "2026-11-16", {"counts_vowel_signs": False}),
        Change("2.1.324", "2026-11-13", _built_in("plugin-authoring", 246)),
        Change("2.1.321", "2026-11-09", _built_in("claude-api", 1068, 150, 747), after="2.1.319"),
        Change("2.1.311", "2026-10-26", _built_in("code-review", 627)),
        Change("2.1.304", "2026-10-19", _built_in("plugin-authoring", 248)),
        Change("2.1.300", "2026-10-14", {"cleans_descriptions": False}),
        Change("2.1.299", "2026-10-14", {"checks_names": False}, after="2.1.296"),
        Change("2.1.295", "2026-10-08", _built_in("plugin-authoring", 229)),
        Change("2.1.293", "2026-10-07", {"haiku": "claude-haiku-4-5"}),
        Change("2.1.290", "2026-10-05", {"lists_aliases": False}),
        Change("2.1.290", "2026-10-05", _built_in("code-review", 635)),
        Change("2.1.288", "2026-10-02", _built_in("code-review", 486)),
        Change("2.1.286", "2026-09-30", {"builtins": {"plugin-authoring": None}}),
    ),
)
