"""Warnings about the body: its size and its links."""

import os
from collections.abc import Iterator
from itertools import islice

from skillyard.checks.lint.subject import Subject
from skillyard.skill.cost import BYTES_PER_TOKEN
from skillyard.skill.findings import Finding, Rule, Severity
from skillyard.skill.links import relative_links

LONG_BODY = Rule("long-body", Severity.WARNING, "The body is over 500 lines or about 5,000 tokens.")
BROKEN_LINK = Rule("broken-link", Severity.WARNING, "A relative Markdown link leads nowhere.")
OUTSIDE_LINK = Rule("outside-link", Severity.WARNING, "A relative Markdown link leaves the skill's folder.")
RULES = (LONG_BODY, BROKEN_LINK, OUTSIDE_LINK)

MAX_LINES = 500
MAX_TOKENS = 5000
MAX_LINKS = 2000


def check(skill: Subject) -> Iterator[Finding]:
    body, offset = skill.document.body.encode(), skill.document.body_start
    lines, tokens = body.strip().count(b"\n") + 1, round(len(body) / BYTES_PER_TOKEN)
    if lines > MAX_LINES or tokens > MAX_TOKENS:
        message = f"the body has {lines:,} lines and about {tokens:,} tokens, all loaded on every use"
        fix = f"move detail to linked files, to stay within {MAX_LINES} lines and {MAX_TOKENS:,} tokens"
        yield LONG_BODY.at(skill.at(offset, offset)._replace(excerpt=None), message, fix)

    for link in islice(relative_links(skill.document.body), MAX_LINKS):
        span = offset + link.start, offset + link.end
        is_outside = link.leaves(skill.folder.path)
        if (skill.is_in_place or not is_outside) and not os.path.exists(f"{skill.folder.real}/{link.target}"):
            yield BROKEN_LINK.at(skill.at(*span), f"`{link.target}` does not exist", "correct the link")
        elif is_outside:
            message = (
                f"`{link.target}` is outside the skill, so it is missing where the skill is installed alone"
            )
            yield OUTSIDE_LINK.at(skill.at(*span), message, "copy the file into the skill's folder")
