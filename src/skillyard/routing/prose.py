"""Takes the code out of a prompt, in linear time. Looser than Markdown, as typed prompts are."""

import re
from collections.abc import Iterator

CODE = "\ufffc"
"""Stands where a code span was."""

_OPENING = r"[ \t>]*+(?:(?:[-*+]|\d++[.)]) ++)?(?:(`{3,}+)[^`]*+|(~{3,}+)[^~]*+)"
_OPENING_AFTER_TEXT = r"([^`]*+)(`{3,}+)[\w+#-]*+\s*+"


def paragraphs(prompt: str) -> Iterator[str]:
    """The paragraphs outside fences, with `CODE` for each code span."""
    lines: list[str] = []
    for line in (*_outside_fences(prompt), ""):
        if line.strip():
            lines.append(line)
        elif lines:
            yield _without_spans("\n".join(lines))
            lines = []


def _outside_fences(prompt: str) -> Iterator[str]:
    fence, follows_text = "", False
    for line in prompt.splitlines():
        if fence:
            if (rest := _after_closing(line, fence, anywhere=follows_text)) is not None:
                fence = ""
                yield rest
        elif "```" not in line and "~~~" not in line:
            yield line
        elif opening := re.fullmatch(_OPENING, line):
            fence, follows_text = opening[1] or opening[2], False
            yield ""
        elif opening := re.fullmatch(_OPENING_AFTER_TEXT, line):
            fence, follows_text = opening[2], True
            yield from (opening[1], "")
        else:
            yield line


def _after_closing(line: str, fence: str, *, anywhere: bool) -> str | None:
    """None unless this line closes the fence."""
    line = line.lstrip(" \t>").rstrip()
    for run in re.finditer(f"{fence[0]}+", line):
        is_placed = anywhere or run.start() == 0 or run.end() == len(line)
        if len(run[0]) >= len(fence) and is_placed and not line[run.end() : run.end() + 1].isalnum():
            return line[run.end() :]
    return None


def _without_spans(text: str) -> str:
    runs = [run.span() for run in re.finditer("`+", text)]
    partners: dict[int, int] = {}
    next_of_length: dict[int, int] = {}
    for index, (start, end) in reversed(list(enumerate(runs))):
        if end - start in next_of_length and not _is_apostrophe(text, start, end):
            partners[index] = next_of_length[end - start]
        next_of_length[end - start] = index
    pieces, position = [], 0
    for index, (start, _) in enumerate(runs):
        if start >= position and index in partners:
            pieces.append(text[position:start])
            position = runs[partners[index]][1]
    return CODE.join([*pieces, text[position:]])


def _is_apostrophe(text: str, start: int, end: int) -> bool:
    """As in "don`t" and "geht`s"."""
    around = text[max(start - 1, 0) : start] + text[end : end + 1]
    return end - start == 1 and len(around) == 2 and around.isascii() and around.isalpha()
