"""Names that every agent and catalog accepts, for a new skill or a plugin."""

import re
import unicodedata

from skillyard.errors import UnusableInput

MAX_LENGTH = 64

_PORTABLE = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")


def is_portable(name: str) -> bool:
    return len(name) <= MAX_LENGTH and bool(_PORTABLE.fullmatch(name))


def portable(name: str) -> str:
    """The nearest portable name, which may be empty."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall(r"[a-z0-9]+", plain))[:MAX_LENGTH].rstrip("-")


def check_name(name: str, what: str) -> None:
    if not is_portable(name):
        raise UnusableInput(
            f"{name!r} cannot name a {what}. Use up to {MAX_LENGTH} of a-z, 0-9 and single hyphens, "
            f"such as `{portable(name) or 'release-notes'}`."
        )


def title_of(name: str) -> str:
    return name.replace("-", " ").capitalize()
