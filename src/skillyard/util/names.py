"""When two names are the same. The hook imports this, so it uses only the quick parts of the library."""

import unicodedata
from collections.abc import Collection, Sequence


def composed(text: str) -> str:
    """With each umlaut as one character. macOS may have saved it as two."""
    return unicodedata.normalize("NFC", text)


def folded(name: str) -> str:
    """Equal for names that some disk takes for the same."""
    return composed(name).casefold()


def closest(wanted: str, names: Sequence[Collection[str]]) -> list[int]:
    """Which of these have the wanted name: as it is spelt, or failing that in any case and composition."""
    if exact := [index for index, own in enumerate(names) if wanted in own]:
        return exact
    return [index for index, own in enumerate(names) if folded(wanted) in map(folded, own)]
