"""What an agent's parser makes of one skill."""

from typing import NamedTuple


class Reading(NamedTuple):
    name: str
    description: str | None
    """As parsed, before the listing cleans, extends or cuts it. None keeps the skill out of the listing."""
    manual_only: bool = False
    """Whether the agent keeps the model from starting the skill because of the skill's own files."""
    fields_ignored: str | None = None
    """Why the agent loads the skill but discards all of its frontmatter."""
    sidecar_ignored: str | None = None
    """Why an agent that reads `agents/openai.yaml` discards all of it."""


class Rejection(NamedTuple):
    reason: str
    """A clause for users, such as "the description is longer than 1,024 characters"."""
    field: str | None = None
    """The frontmatter field at fault, if it is one."""
    fix: str | None = None
