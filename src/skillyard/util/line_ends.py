"""The one rule for line ends: a line that stays keeps its own, and a new one gets the file's usual one."""

from collections import defaultdict


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n")


def newline_of(text: str) -> str:
    """CRLF if most lines end with it, and otherwise LF."""
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def restored(text: str, *, like: str) -> str:
    """`text` is an edit of `with_lf(like)`, and gets those line ends back."""
    if "\r\n" not in like:
        return text
    old = like.split("\n")[:-1]
    *new, last = text.split("\n")
    # Pairing from the end first keeps a new blank line from taking the end of a later one.
    kept = []
    while old and new and old[-1].removesuffix("\r") == new[-1]:
        new.pop()
        kept.append(old.pop() + "\n")
    ends: defaultdict[str, list[str]] = defaultdict(list)
    for line in reversed(old):
        ends[line.removesuffix("\r")].append("\r\n" if line.endswith("\r") else "\n")
    usual = newline_of(like)
    edited = [line + (ends[line].pop() if ends[line] else usual) for line in new]
    return "".join([*edited, *reversed(kept), last])
