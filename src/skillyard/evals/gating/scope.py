"""What has changed since a revision, and which cases could show harm from that."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from skillyard.evals.case import Case, Subject
from skillyard.evals.revision import Revision
from skillyard.evals.siblings import Collection, description_in, nearest_rivals
from skillyard.evals.suites.finder import reader_of
from skillyard.util.wording import short_path


@dataclass(frozen=True)
class Scope:
    cases: list[Case]
    changed: list[str]
    new: list[str]
    removed: list[str]
    rivals: list[str]
    untested: list[str]
    """The changed and new skills that have no case to run."""
    edited_suites: list[str]
    """Both arms run today's cases, so only a reviewer can notice that one was weakened or deleted."""


def since(revision: Revision, collection: Collection, paths: Sequence[Path], cases: Sequence[Case]) -> Scope:
    """`cases` are those at the `paths`. A skill elsewhere counts only as their skills' sibling."""
    cases = [case for case in cases if not case.unsupported]
    with_cases = dict.fromkeys(subject for case in cases for subject in case.subjects)
    differing = [
        skill for skill in dict.fromkeys((*collection.items, *with_cases)) if revision.differs(skill)
    ]
    removed = [gone for gone in revision.removed if all(gone.name != now.folder.name for now in differing)]
    rivals: dict[Subject, None] = {}
    for skill in (*differing, *removed):
        others = collection.descriptions_beside(skill)
        unchanged = {other: text for other, text in others.items() if other not in differing}
        now = collection.items[skill].description if skill in collection.items else ""
        for text in dict.fromkeys((now, description_in(revision.files(skill)))):
            rivals |= dict.fromkeys(nearest_rivals(f"{skill.name} {text}", unchanged, cases))

    chosen = []
    for case in cases:
        if any(skill in differing for skill in case.tested):
            chosen.append(case)
        elif case.subject in rivals and (case.wants_skill or case.should_fire is False):
            chosen.append(case.as_trigger(case.wants_skill))  # all that a sibling can change
    tested = {skill for case in chosen for skill in case.tested}
    own = [skill for skill in differing if skill in tested or _is_within(skill.folder, paths)]
    files = {case.file for case in cases}
    suites = (path for path in revision.changed_files if path in files or reader_of(path))
    return Scope(
        chosen,
        [skill.name for skill in own if revision.has(skill)],
        [skill.name for skill in own if not revision.has(skill)],
        [skill.name for skill in removed if _is_within(skill.folder, paths)],
        [skill.name for skill in rivals],
        [skill.name for skill in own if skill not in tested],
        sorted(short_path(path) for path in suites if path in files or _is_within(path, paths)),
    )


def _is_within(place: Path, paths: Sequence[Path]) -> bool:
    return any(place.is_relative_to(path.resolve()) for path in paths)
