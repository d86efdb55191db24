"""Items as the index keeps them: all that a briefing needs, so that it reads no other file."""

from skillyard.util import globs

AUTOMATIC, MANUAL_ONLY, DISABLED, BROKEN = "automatic", "manual-only", "disabled", "broken"
PRIORITIES = ("high", "medium", "low")

LONGEST_BODY = 30_000
"""In characters. A longer one is only ever pointed to, and is given as None."""


class Skill:
    def __init__(
        self,
        file: str,
        name: str,
        description: str,
        digest: str,
        use: str,
        listed_as: str | None,
        unwatched: str | None,
        scope: str,
        places: dict[str, int | None] | None = None,
        names: list[str] | None = None,
        body: str | None = None,
        prompts: str = "",
    ):
        self.file = file
        self.name = name
        self.description = description
        self.body = body
        """Only `Catalog.skill` fetches it."""
        self.digest = digest
        self.use = use
        """AUTOMATIC, MANUAL_ONLY, DISABLED, or BROKEN with the cause as its description."""
        self.listed_as = listed_as
        """Its name in the agent's own listing, if it is there."""
        self.unwatched = unwatched
        """Its `openai.yaml`, if that is missing. Watching every skill's would double the time."""
        self.scope = scope
        self.places = places or {}
        """Its folder, links and copies, with their inodes. Empty if it must be read after any change."""
        self.names = names or []
        """All by which another skill could come to be its rival."""
        self.prompts = prompts
        """Those that it should fire on. They are ranked, and not stored."""


class Note:
    """A rule or a memory."""

    def __init__(
        self,
        file: str,
        name: str,
        title: str,
        body: str | None,
        digest: str,
        path: str,
        patterns: list[str],
        priority: str | None,
        fault: str | None = None,
        comes_at_start: bool = False,
        comes_with_read: bool = False,
        terms: str = "",
    ):
        self.file = file
        self.name = name
        self.title = title
        self.body = body
        self.digest = digest
        self.path = path
        self.patterns = patterns
        self.priority = priority
        """None for a memory."""
        self.fault = fault
        """Why it cannot be read. It is then only pointed to."""
        self.comes_at_start = comes_at_start
        """Whether the agent loads it by itself in a conversation that starts now."""
        self.comes_with_read = comes_with_read
        """Whether the agent loads it by itself when it reads a file that it applies to."""
        self.terms = terms
        """A memory's, as `Text.lines`, so that no prompt has to wait for the stemming."""

    @property
    def is_rule(self) -> bool:
        return self.priority is not None

    def applies_to(self, path: str) -> bool:
        return globs.covers(self.path, self.patterns, path)
