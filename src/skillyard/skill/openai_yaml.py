"""The dependencies that an author wrote in `agents/openai.yaml`."""

from skillyard.skill import yamltree
from skillyard.skill.yamltree import Mapping, Scalar, Sequence, YamlError, YamlNode


def mcp_servers(text: str) -> set[str]:
    """Takes whatever has the expected shape and passes over the rest. Raises PastLimit."""
    try:
        tools = _child(_child(yamltree.parse(text), "dependencies"), "tools")
    except YamlError:  # the agent ignores such a file, and `lint` reports it
        return set()
    servers = set()
    for tool in tools.items if isinstance(tools, Sequence) else ():
        kind, name = _child(tool, "type"), _child(tool, "value")
        if isinstance(kind, Scalar) and isinstance(name, Scalar) and kind.text.lower() == "mcp":
            servers.add(name.text)
    return servers


def _child(node: YamlNode | None, key: str) -> YamlNode | None:
    return node.get(key) if isinstance(node, Mapping) else None
