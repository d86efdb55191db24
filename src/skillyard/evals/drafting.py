"""First cases for the skills that have no suite."""

from collections.abc import Sequence
from pathlib import Path

from skillyard.changes.content import File
from skillyard.changes.plan import Change, Step
from skillyard.errors import UnusableInput
from skillyard.evals.case import Subject
from skillyard.evals.suites.finder import load, subjects_in
from skillyard.evals.suites.reading import blaming
from skillyard.skill.disk import Disk
from skillyard.skill.document import Document
from skillyard.skill.source import SKILL_FILE, SUITE_FOLDER, SkillSource
from skillyard.skill.starter_cases import quiet_cases, starter_cases
from skillyard.util.wording import counted


def plan(paths: Sequence[Path]) -> Change:
    covered = {subject for case in load(paths).cases for subject in case.subjects}
    tops = [path.absolute() if path.is_dir() else path.absolute().parent for path in paths]
    if not (skills := dict.fromkeys(subject for top in tops for subject in subjects_in(top))):
        raise UnusableInput("There is no skill here to draft cases for.")
    bare = [skill for skill in skills if skill not in covered and not (skill.folder / SUITE_FOLDER).exists()]
    steps = [step for skill in bare for step in _steps(skill)]
    return Change(f"Draft eval cases for {counted(len(bare), 'skill')}", steps)


def _steps(skill: Subject) -> list[Step]:
    with blaming(file := skill.folder / SKILL_FILE):
        document = Document.parse(SkillSource.load(Disk().at(file)))
    files = (quiet_cases if document.is_manual_only else starter_cases)(
        skill.name, document.description or ""
    )
    return [Step(skill.folder / path, None, File(text.encode())) for path, text in files.items()]
