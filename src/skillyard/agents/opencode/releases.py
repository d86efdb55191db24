"""The releases of OpenCode that are covered, and what changed between them."""

from skillyard.agents.releases import Alike, Releases

RELEASES = Releases(oldest="1.18.33", newest="1.19.5", traits=Alike())
