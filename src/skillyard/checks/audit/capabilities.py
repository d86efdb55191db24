"""What a skill can do, short enough to approve at a glance."""

from dataclasses import dataclass, field

LABELS = {
    "hosts": "contacts",
    "programs": "runs",
    "variables": "reads variables",
    "paths": "touches",
    "tools": "is granted",
    "servers": "needs MCP",
}


@dataclass
class Capabilities:
    hosts: set[str] = field(default_factory=set)
    programs: set[str] = field(default_factory=set)
    variables: set[str] = field(default_factory=set)
    paths: set[str] = field(default_factory=set)
    """Only the sensitive ones."""
    tools: set[str] = field(default_factory=set)
    servers: set[str] = field(default_factory=set)
    """The MCP servers that `agents/openai.yaml` asks for."""

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def __sub__(self, other: "Capabilities") -> "Capabilities":
        return Capabilities(**{kind: names - vars(other)[kind] for kind, names in vars(self).items()})

    def by_kind(self) -> dict[str, list[str]]:
        return {kind: sorted(names) for kind, names in vars(self).items()}
