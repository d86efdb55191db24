"""The releases of Gemini CLI that are covered, and what changed between them."""

from msgspec import Struct

from skillyard.agents.releases import Change, Releases


class Traits(Struct, frozen=True):
    lenient_parser: bool = True
    """Whether it takes a byte order mark, spaces after `---`, and keys in any letter case."""


RELEASES = Releases(
    oldest="0.61.0",
    newest="0.72.0",
    traits=Traits(),
    changes=(Change("0.72.0", "2026-12-02", {"lenient_parser": False}, after="0.61.0"),),
)
