"""What Codex takes from `agents/openai.yaml`. One fault anywhere in the file, and it takes nothing."""

from codecs import BOM_UTF8
from typing import NamedTuple

from skillyard.agents.rust import TEXT, Misfit, Nullable, Shape, deserialize
from skillyard.skill import yamltree
from skillyard.skill.openai_yaml import DISPLAY_FIELDS, TOOL_FIELDS

_PRODUCTS = frozenset({"codex", "chatgpt", "atlas", "CODEX", "CHATGPT", "ATLAS"})
_PORT = Nullable(range(65_536))
_TOOL: Shape = {
    **dict.fromkeys(TOOL_FIELDS, TEXT),
    "oauth": Nullable({"callbackPort": _PORT, "callback_port": _PORT}),
}
_FILE: Shape = {
    "interface": Nullable(dict.fromkeys(DISPLAY_FIELDS, TEXT)),
    "dependencies": Nullable({"tools": [_TOOL]}),
    "policy": Nullable({"allow_implicit_invocation": Nullable(bool), "products": [_PRODUCTS]}),
}
FIELDS = (
    *(f"interface.{key}" for key in DISPLAY_FIELDS),
    "dependencies.tools",
    "policy.allow_implicit_invocation",
    "policy.products",
)


class Policy(NamedTuple):
    manual_only: bool = False
    for_other_products: bool = False
    fault: str | None = None
    """Why Codex ignores the whole file."""


def read(data: bytes | None) -> Policy:
    """Raises only PastLimit."""
    if data is None:
        return Policy()
    try:
        # Codex's reader counts a byte order mark as a column, which indents the first line.
        text = " " + data.decode("utf-8-sig") if data.startswith(BOM_UTF8) else data.decode()
        policy = deserialize(yamltree.parse(text), _FILE).get("policy") or {}
    except UnicodeDecodeError:
        return Policy(fault="the file is not saved as UTF-8")
    except yamltree.YamlError as error:
        if data.startswith(BOM_UTF8):
            return Policy(fault="the file starts with a byte order mark")
        return Policy(fault=f"the file is not valid YAML: {error}")
    except Misfit as error:
        return Policy(fault=str(error))
    products = {product.lower() for product in policy.get("products", ())}
    return Policy(
        policy.get("allow_implicit_invocation") is False, bool(products) and "codex" not in products
    )
