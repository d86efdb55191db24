"""The ways of not getting a source that a caller may want to tell apart."""

from skillyard.errors import Refusal, UnusableInput


class Unreachable(UnusableInput):
    """The source cannot be read now: it is missing, down or private, or Skillyard is offline."""


class RevisionGone(Unreachable):
    """The source was read, but no longer has the revision that was asked for."""


class NotAllowed(Refusal):
    """The project's list of allowed sources does not cover this one."""


class UnsafeSkill(Refusal):
    """One skill cannot be taken. The others of its source may well be."""

    def __init__(self, name: str, message: str):
        super().__init__(message)
        self.name = name


def one_line(text: str) -> str:
    """What a server or a source said, fit to be quoted in a message."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())
