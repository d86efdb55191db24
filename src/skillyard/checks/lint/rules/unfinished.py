"""Warnings about what the author has yet to supply: a template's blanks, and files that the text names."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from skillyard.checks.lint.subject import Subject
from skillyard.inventory.parsing import template_of
from skillyard.skill.findings import Finding, Rule, Severity
from skillyard.skill.splice import line_start
from skillyard.util.wording import counted

UNFILLED_TEMPLATE = Rule("unfilled-template", Severity.WARNING, "Part of a template was never filled in.")
MISSING_FILE = Rule(
    "missing-file", Severity.WARNING, "A file of the skill that is named in code does not exist."
)
RULES = (UNFILLED_TEMPLATE, MISSING_FILE)

_MAX_MENTIONS = 2000
_CODE = re.compile(r"^[ \t]*(```|~~~)(?s:.*?)(?:^[ \t]*\1|\Z)|`[^`\n]+`", re.MULTILINE)
_TO_DO = re.compile(r"\[TODO:[^\]\n]{1,300}\]")
_BLANK = r"<[A-Za-z][\w:,']* [^<>=\n]{10,200}>"  # words, which tells it from `<name>` and from HTML
_TO_DO_OR_BLANK = re.compile(f"{_TO_DO.pattern}|{_BLANK}")
_BLANK_DESCRIPTION = re.compile(r"\[TODO\b|TODO(:|\W*$)|Replace with (a )?description|<[^<>]+>$")

_FILE = r"[\w./-]{1,200}\.[A-Za-z]\w{0,7}(?![\w/*{<$-]|\.\w)"
_BY_VARIABLE = re.compile(rf"(?:SKILL_DIR\}}?|\{{baseDir\}})\"?/({_FILE})")
_IN_SPAN = re.compile(
    rf"`(?=[^`/\n]*+/)(?:[\w.-]++ ){{0,2}}(?:\./)?((?:scripts|references|assets)/{_FILE})[^`\n]*`"
)
_NOT_YET_THERE = re.compile(r"(?i)\b(e\.g|example|such as|creat|writ|sav|generat|output|add\b)")


def check(skill: Subject) -> Iterator[Finding]:
    yield from _blanks(skill)
    yield from _missing_files(skill)


def _blanks(skill: Subject) -> Iterator[Finding]:
    document = skill.document
    if _BLANK_DESCRIPTION.match(document.description or ""):
        fix = "say when to use the skill, and what it does"
        yield UNFILLED_TEMPLATE.at(skill.at_field("description"), "this is a template's description", fix)
    pattern = _TO_DO_OR_BLANK if template_of(document) else _TO_DO
    if pattern.search(document.body):
        prose = _CODE.sub(lambda code: " " * len(code[0]), document.body)
        if blanks := list(pattern.finditer(prose)):
            place = skill.at(*(document.body_start + offset for offset in blanks[0].span()))
            message = f"the body still has {counted(len(blanks), 'blank')} from its template"
            yield UNFILLED_TEMPLATE.at(place, message, "fill in or delete each")


def _missing_files(skill: Subject) -> Iterator[Finding]:
    body, folder = skill.document.body, skill.folder.real
    mentions: dict[str, re.Match[str]] = {}
    for pattern in _BY_VARIABLE, _IN_SPAN:
        if pattern is _IN_SPAN or "SKILL_DIR" in body or "{baseDir}" in body:
            for mention in islice(pattern.finditer(body), _MAX_MENTIONS):
                mentions.setdefault(mention[1], mention)
    for path, mention in mentions.items():
        if not os.path.exists(f"{folder}/{path}") and (mention.re is _BY_VARIABLE or _is_own(mention, skill)):
            place = skill.at(*(skill.document.body_start + offset for offset in mention.span(1)))
            yield MISSING_FILE.at(place, f"the skill has no `{path}`", "add the file, or correct the path")


def _is_own(mention: re.Match[str], skill: Subject) -> bool:
    """A bare path may also be an example, or mean a file of the project, the plugin or another skill."""
    path, top, folder = mention[1], mention[1].partition("/")[0], skill.folder.real
    lead_in = mention.string[line_start(mention.string, mention.start()) : mention.start()]
    if not (top == "references" or os.path.isdir(f"{folder}/{top}")) or _NOT_YET_THERE.search(lead_in):
        return False
    return not skill.neighbours.have(skill.folder, path)
