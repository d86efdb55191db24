"""The skills that a skill is installed with, and so competes with for a prompt."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import TypeVar

from skillyard.changes.content import File
from skillyard.evals import powers
from skillyard.evals.case import Case, Subject
from skillyard.evals.copies import Files, document_in
from skillyard.inventory.collection import skills_in
from skillyard.inventory.items import Standing
from skillyard.inventory.project import root_of
from skillyard.inventory.searching import is_among_skills
from skillyard.search.likeness import likeness, profile
from skillyard.skill.limits import PastLimit
from skillyard.skill.source import OPENAI_FILE, SKILL_FILE, SUITE_FOLDER

T = TypeVar("T")

_SIDECAR = "/".join(OPENAI_FILE)
_OF_SAMPLES = frozenset({SUITE_FOLDER, "examples", "fixtures", "template", "templates", "test", "tests"})
_MOST_RIVALS = 3
_LEAST_LIKENESS = 0.05


class Collection:
    """A project's skills wherever they lie, without those that Skillyard generated."""

    def __init__(self, root: Path):
        self.root = root
        self.items = {Subject.of(item): item for item in skills_in(root)}

    def siblings(self, subjects: Sequence[Subject], further: Iterable[Subject] = ()) -> list[Subject]:
        """`further` are skills that are no longer here. Of namesakes, the nearest counts."""
        first = subjects[0]
        is_private = first in self.items and self.items[first].standing is Standing.PRIVATE
        usable = [
            subject
            for subject, item in self.items.items()
            if not item.unusable and (is_private or item.standing is not Standing.PRIVATE)
        ]
        others = [other for other in (*usable, *further) if self._go_together(first, other)]
        above = set(first.folder.parents)
        others.sort(key=lambda other: -len(above.intersection(other.folder.parents)))
        taken = {name for subject in subjects for name in (subject.name, subject.folder.name)}
        siblings = []
        for other in others:
            if taken.isdisjoint(names := (other.name, other.folder.name)):
                taken.update(names)
                siblings.append(other)
        return siblings

    def descriptions_beside(self, subject: Subject) -> dict[Subject, str]:
        return {other: self.items[other].description for other in self.siblings([subject])}

    def listed_files(self, subject: Subject) -> Files:
        item = self.items[subject]
        sidecar = item.openai_yaml()
        return for_listing({SKILL_FILE: File(item.data)} | ({_SIDECAR: File(sidecar)} if sidecar else {}))

    def _go_together(self, one: Subject, other: Subject) -> bool:
        """A project's own skills go together, and so do those that it publishes. Samples keep apart."""
        if is_installed(one) != is_installed(other):
            return False
        ways = [Path(os.path.relpath(subject.folder, self.root)).parts[:-1] for subject in (one, other)]
        if is_installed(one):
            holders = (takewhile(lambda part: not part.startswith("."), way) for way in ways)
            return all(mine == theirs for mine, theirs in zip(*holders, strict=False))
        return _OF_SAMPLES.intersection(ways[1]).issubset(ways[0])


def top_of(subject: Subject) -> Path:
    """Where its siblings are looked for. Outside any project, that is the `skills` folder that holds it."""
    root = root_of(subject.folder)
    return root.parent if root == subject.folder and root.parent.name == "skills" else root


def is_installed(subject: Subject) -> bool:
    """Whether it lies where agents look, rather than in a collection for others to add."""
    return is_among_skills(str(subject.folder))


def for_listing(files: Files) -> Files:
    """A sibling is there to be chosen or not, so it gets no further files and no powers."""
    text = File(powers.without(files[SKILL_FILE].data))
    return {SKILL_FILE: text} | {name: files[name] for name in files.keys() & {_SIDECAR}}


def description_in(files: Files) -> str:
    with suppress(KeyError, PastLimit):
        return document_in(files).description or ""
    return ""


def nearest_rivals(description: str, others: Mapping[Subject, str], cases: Sequence[Case]) -> list[Subject]:
    """Those of `others` that have cases, and whose description or prompts are most like this description."""
    own, scores = profile(description), dict[Subject, float]()
    for case in cases:
        if (other := case.subject) and other in others:
            texts = (others[other], case.prompt) if case.wants_skill else (others[other],)
            scores[other] = max(scores.get(other, 0), *(likeness(own, profile(text)) for text in texts))
    return _nearest(scores)


def most_alike(description: str, others: Mapping[str, str]) -> list[str]:
    """The names of the few whose descriptions are most like this one."""
    own = profile(description)
    return _nearest({name: likeness(own, profile(text)) for name, text in others.items()})


def _nearest(scores: Mapping[T, float]) -> list[T]:
    alike = [other for other, score in scores.items() if score >= _LEAST_LIKENESS]
    return sorted(alike, key=lambda other: -scores[other])[:_MOST_RIVALS]
