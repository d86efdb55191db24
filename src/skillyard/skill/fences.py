"""Finds the frontmatter that the author meant, also where its `---` lines are misplaced or missing."""

import re
from dataclasses import replace
from typing import NamedTuple

from skillyard.skill.fields import KNOWN_FIELDS
from skillyard.skill.mistakes import Mistake, MistakeKind
from skillyard.skill.splice import Splice, next_line
from skillyard.skill.yamltree import is_mapping
from skillyard.util.line_ends import newline_of

_SEARCHED_CHARACTERS = 2000  # frontmatter that starts later than this is part of the body

_OPENING = re.compile(
    r"^(?P<mark>[ \t\u200b\ufeff]*+(?:-{3,}+(?:ya?ml)?|[–—]-?)\u00a0*+)[ \t]*+\r?\n", re.MULTILINE
)
_CLOSING = re.compile(r"^(?P<mark>---)[ \t]*+\r?$", re.MULTILINE)
_BOTCHED_CLOSING = re.compile(r"(?P<mark>[ \t]*+(?:-{2,}+|\.\.\.|[–—]-?))[ \t]*+\r?$", re.MULTILINE)
_OWN_KEY = re.compile(r"(?:name|description)[ \t]*:", re.IGNORECASE)
_KNOWN_KEY = rf"(?i:{'|'.join(sorted(KNOWN_FIELDS))}) *+[:=]"
_FIELD_LINES = re.compile(
    rf"(?:(?:[\w-]++:|{_KNOWN_KEY}|[ \t]++(?!-{{3}})\S|- )[^\n]*+(?:\n|\Z)"
    rf"|(?:#[^\n]*+\n|[ \t]*+\r?\n)++(?={_KNOWN_KEY}|[ \t]++(?!-{{3}})\S))*+"  # a gap between fields
)
_HEADING = re.compile(r"\r?\n\s*+(?:#++ [^\n]*+\n\s*+)++[^-]")  # set apart, and above prose
# Without a closing line, these leave it open where the fields end and the body begins.
_MAYBE_FIELD = re.compile(rf"^(?:[a-z][\w-]*+:\s|{_KNOWN_KEY})", re.MULTILINE)
_MAYBE_BODY = re.compile(r"---|^[A-Z][\w-]*+:|^- |^\r?\n ", re.MULTILINE)
_CODE_FENCE = re.compile("```|~~~")


class Fences(NamedTuple):
    start: int
    end: int
    """The YAML is `text[start:end]`."""
    body_start: int
    mistakes: tuple[Mistake, ...]


def find(text: str) -> Fences | None:
    opening = _OPENING.search(text, 0, _SEARCHED_CHARACTERS)
    if _OWN_KEY.match(text):
        splice = Splice(0, 0, "---" + newline_of(text))
        cause = "the frontmatter has no opening `---`"
        start, mistakes = 0, [MistakeKind.FRONTMATTER.mended_by([splice], cause, "add that line")]
    elif opening and (not text[: opening.start()].strip() or _is_late_frontmatter(text, opening)):
        start, mistakes = opening.end(), _misspelt(opening)
    else:
        return None

    end, body_start, closing_mistakes = _closing(text, start)
    if start and opening and opening.start():
        closing_mistakes.append(_late_start(text, opening.start(), body_start))
    return Fences(start, end, body_start, (*mistakes, *closing_mistakes))


def _is_late_frontmatter(text: str, opening: re.Match[str]) -> bool:
    """Tells frontmatter below a title from an example of frontmatter in a code block."""
    return bool(_OWN_KEY.match(text, opening.end())) and not _CODE_FENCE.search(text, 0, opening.start())


def _closing(text: str, start: int) -> tuple[int, int, list[Mistake]]:
    closing = _CLOSING.search(text, start)
    fields_end = lines.end() if (lines := _FIELD_LINES.match(text, start)) else start
    botched = _BOTCHED_CLOSING.match(text, fields_end)
    if botched and not (closing and botched["mark"][0] in " \t"):  # indented dashes may be in a block scalar
        closing = botched
    rest = text[fields_end : closing.start() if closing else fields_end + _SEARCHED_CHARACTERS]
    has_further_field = _MAYBE_FIELD.search(rest)
    is_rule_in_body = closing and _HEADING.match(rest) and not is_mapping(text[start : closing.start()])
    if closing and (has_further_field or not is_rule_in_body):
        return closing.start(), next_line(text, closing.end()), _misspelt(closing)

    newline = newline_of(text)
    line = ("" if text[:fields_end].endswith("\n") else newline) + "---" + newline
    cause, fix = "the frontmatter has no closing `---`", "add that line after the last field"
    mistake = MistakeKind.FRONTMATTER.mended_by([Splice(fields_end, fields_end, line)], cause, fix)
    is_doubtful = has_further_field or _MAYBE_BODY.search(text, start, next_line(text, fields_end))
    return fields_end, fields_end, [replace(mistake, fixable=not is_doubtful)]


def _misspelt(fence: re.Match[str]) -> list[Mistake]:
    if fence["mark"] == "---":
        return []
    cause = "this line is not exactly `---`, so it does not delimit the frontmatter"
    fix = "write three hyphens at the start of the line"
    return [MistakeKind.FRONTMATTER.mended_by([Splice(*fence.span("mark"), "---")], cause, fix)]


def _late_start(text: str, opening: int, body_start: int) -> Mistake:
    removal = Splice(0, opening, "")
    if not text[:opening].strip():
        cause = "a blank line comes before the opening `---`"
        return Mistake(MistakeKind.FRONTMATTER, cause, "delete it", 0, 0, (removal,))
    separator = newline_of(text) if body_start == len(text) and not text.endswith("\n") else ""
    insertion = Splice(body_start, body_start, separator + text[:opening])
    cause, fix = "text comes before the opening `---`", "move it below the frontmatter"
    return Mistake(MistakeKind.FRONTMATTER, cause, fix, 0, 0, (removal, insertion))
