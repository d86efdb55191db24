"""The failures that users are meant to see. Anything else that is raised is a bug."""


class SkillyardError(Exception):
    """A failure whose message names the cause and, where there is one, the way out."""

    exit_status: int


class Refusal(SkillyardError):
    """The request was understood, but going on would lose work or accept a risk."""

    exit_status = 1


class UnusableInput(SkillyardError):
    """A wrong call, or a file that cannot be worked with."""

    exit_status = 2
