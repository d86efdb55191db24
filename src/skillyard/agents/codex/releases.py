"""The releases of Codex that are covered, and what changed between them."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct

from skillyard.agents.releases import Change, Releases


class Windows(NamedTuple):
    usual: int | None
    largest: int | None


class Builtin(NamedTuple):
    length: int
    """Of its description."""
    wide: tuple[int, ...] = ()
    """The offsets of the characters that take three bytes. The others take one."""

    @property
    def filler(self) -> str:
        return "".join("…" if offset in self.wide else "x" for offset in range(self.length))


class Traits(Struct, frozen=True):
    builtins: Mapping[str, Builtin]
    """The listed ones."""
    models: Mapping[str, Windows]
    default_model: str
    can_omit_descriptions: bool = True
    omits_descriptions: bool = True
    """Unless a setting says otherwise."""


_USUAL, _LARGE = Windows(272_000, 872_000), Windows(500_000, 872_000)
_USUAL_MODELS = (
    *("gpt-6.3-astra", "gpt-6.2-astra", "gpt-6-astra", "gpt-6-sol", "gpt-6-luna"),
    *("gpt-5.6-sol", "gpt-5.6-terra", "gpt-5.6-luna", "gpt-daybreak-blue-latest", "codex-auto-review"),
)

RELEASES = Releases(
    oldest="0.159.2",
    newest="0.177.4",
    traits=Traits(
        builtins={
            "imagegen": Builtin(570),
            "openai-docs": Builtin(624),
            "skill-creator": Builtin(106),
            "skill-installer": Builtin(225),
        },
        models={
            **dict.fromkeys(_USUAL_MODELS, _USUAL),
            **dict.fromkeys(("gpt-6.2-sol", "gpt-6.1-sol", "gpt-6.1-terra"), _LARGE),
            "gpt-daybreak-red-latest": Windows(372_000, 372_000),
            "gpt-5.5": Windows(272_000, 272_000),
        },
        default_model="gpt-6.3-astra",
    ),
    changes=(
        Change(
            "0.177.3",
            "2026-12-11",
            {"omits_descriptions": False, "default_model": "gpt-6.2-sol", "models": {"gpt-6.3-astra": None}},
            after="0.172.0",
        ),
        Change(
            "0.169.1",
            "2026-11-17",
            {
                "default_model": "gpt-6.1-sol",
                "models": {"gpt-6.1-sol": _USUAL, "gpt-6.2-sol": None, "gpt-6.2-astra": None},
            },
        ),
        Change("0.169.0", "2026-11-13", {"builtins": {"openai-docs": Builtin(459, wide=(135, 220))}}),
        Change("0.166.0", "2026-10-29", {"can_omit_descriptions": False}),
        Change("0.165.0", "2026-10-27", {"models": {"gpt-6.1-terra": None}}),
    ),
)
