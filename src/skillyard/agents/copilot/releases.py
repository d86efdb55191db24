"""The releases of Copilot CLI that are covered, and what changed between them."""

from msgspec import Struct

from skillyard.agents.releases import Change, Releases


class Traits(Struct, frozen=True):
    sorts_by_name: bool = True
    """Otherwise skills are listed in the order of their paths."""
    ignores_state_settings: bool = True
    """Otherwise skill settings in `config.json` replace those in `settings.json` at its next start."""


RELEASES = Releases(
    oldest="1.0.89",
    newest="1.0.102",
    traits=Traits(),
    changes=(
        Change(
            "1.0.102", "2026-10-21", {"sorts_by_name": False, "ignores_state_settings": False}, after="1.0.92"
        ),
    ),
)
