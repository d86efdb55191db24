"""Takes the code out of a prompt, in linear time. Looser than Markdown, as typed prompts are."""

from collections.abc import Iterator

CODE = "\ufffc"
"""Stands where a code span was."""

_QUOTE_AND_LIST_MARKS = " \t>-*+.)0123456789"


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
        else:
            text, fence = _opening(line)
            follows_text = bool(text)
            yield from (text, "") if fence else (line,)


def _opening(line: str) -> tuple[str, str]:
    """The text before the fence that this line opens, and that fence. Both are empty if it opens none."""
    bare = line.lstrip(_QUOTE_AND_LIST_MARKS)
    if bare.startswith(("```", "~~~")):
        label = bare.lstrip(bare[0])
        return "", "" if bare[0] in label else bare[: len(bare) - len(label)]
    if len(runs := _runs(line, "`")) == 1:
        start, end = runs[0]
        if end - start >= 3 and " " not in line[end:].rstrip():
            return line[:start], line[start:end]
    return "", ""


def _after_closing(line: str, fence: str, *, anywhere: bool) -> str | None:
    """None unless this line closes the fence."""
    line = line.lstrip(" \t>").rstrip()
    for start, end in _runs(line, fence[0]):
        is_placed = anywhere or start == 0 or end == len(line)
        if end - start >= len(fence) and is_placed and not line[end : end + 1].isalnum():
            return line[end:]
    return None


def _runs(text: str, sign: str) -> list[tuple[int, int]]:
    runs, end = [], 0
    while (start := text.find(sign, end)) >= 0:
        end = start + 1
        while text.startswith(sign, end):
            end += 1
        runs.append((start, end))
    return runs


def _without_spans(text: str) -> str:
    runs = _runs(text, "`")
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
