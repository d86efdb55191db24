"""What an author wrote in `agents/openai.yaml`: interface, policy and dependencies."""

from dataclasses import dataclass, field

from skillyard.skill import yamltree
from skillyard.skill.yamltree import Mapping, Scalar, Sequence, YamlNode


@dataclass(frozen=True)
class OpenAIMetadata:
    """Values are nodes, so that each keeps its spelling and its position."""

    interface: dict[str, Scalar] = field(default_factory=dict)
    allow_implicit_invocation: Scalar | None = None
    products: tuple[Scalar, ...] = ()
    mcp_servers: tuple[Scalar, ...] = ()


def parse(text: str) -> OpenAIMetadata:
    """Takes whatever has the expected shape and passes over the rest. Raises YamlError or PastLimit."""
    root = yamltree.parse(text)
    policy = _child(root, "policy")
    implicit = _child(policy, "allow_implicit_invocation")
    tools = [_scalars(tool) for tool in _items(_child(_child(root, "dependencies"), "tools"))]
    return OpenAIMetadata(
        interface=_scalars(_child(root, "interface")),
        allow_implicit_invocation=implicit if isinstance(implicit, Scalar) else None,
        products=tuple(item for item in _items(_child(policy, "products")) if isinstance(item, Scalar)),
        mcp_servers=tuple(
            tool["value"]
            for tool in tools
            if {"type", "value"} <= tool.keys() and tool["type"].text.lower() == "mcp"
        ),
    )


def _child(node: YamlNode | None, key: str) -> YamlNode | None:
    return node.get(key) if isinstance(node, Mapping) else None


def _items(node: YamlNode | None) -> list[YamlNode]:
    return node.items if isinstance(node, Sequence) else []


def _scalars(node: YamlNode | None) -> dict[str, Scalar]:
    pairs = node.pairs if isinstance(node, Mapping) else []
    return {key.text: value for key, value in pairs if isinstance(key, Scalar) and isinstance(value, Scalar)}
