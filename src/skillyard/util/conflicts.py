"""The markers that git leaves in a file that it could not merge."""

import re

HUNK = re.compile(
    rb"^<{7}(?: [^\n]*)?\r?\n(?P<ours>.*?)(?:^\|{7}.*?)?^={7}\r?\n(?P<theirs>.*?)^>{7}[^\n]*\n?",
    re.MULTILINE | re.DOTALL,
)


def one_side(data: bytes, side: str) -> bytes:
    """With each conflict settled for "ours" or for "theirs"."""
    return HUNK.sub(lambda hunk: hunk[side], data)
