"""Finds the suites in a tree, and reads each with the reader for its format."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from skillyard.errors import UnusableInput
from skillyard.evals.case import Case, Subject
from skillyard.evals.suites import case_folder, json_suite, scenarios
from skillyard.evals.suites.case_folder import CASE_FILE, PROMPT_FILE
from skillyard.evals.suites.reading import Surroundings, blaming, inside, suite_top
from skillyard.inventory.collection import skills_in
from skillyard.inventory.ignored import Ignored
from skillyard.inventory.items import PACK_RECORD
from skillyard.inventory.project import Project, listing, root_of
from skillyard.inventory.searching import search
from skillyard.skill.source import SKILL_FILE, SUITE_FOLDER, identity
from skillyard.util.wording import short_path

Reader = Callable[[Path, Surroundings], list[Case]]

_JSON_SUITE = re.compile(r"(evals|eval[_-]queries|triggering|trigger[_-](evals?|queries|fixtures))\.json")


@dataclass
class Suites:
    cases: list[Case] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Why a suite could not be read, with its place."""

    @property
    def files(self) -> set[Path]:
        return {case.file for case in self.cases}


def load(paths: Iterable[Path]) -> Suites:
    """A path is a suite's file, a skill, or a folder to search. A skill's suites may lie elsewhere too."""
    suites, seen, chosen = Suites(), set[Path](), dict[Path, set[Subject]]()
    surroundings = cache(lambda top: Surroundings(subjects_in(top)))
    for given in paths:
        path = Path(os.path.realpath(given))
        if not os.path.exists(path):
            raise UnusableInput(f"{given} does not exist.")
        start = path.parent if path.name in (SKILL_FILE, PROMPT_FILE, CASE_FILE) else path
        for file in _files(start) if start.is_dir() else [path]:
            if file not in seen:
                seen.add(file)
                try:
                    suites.cases += _read(file, surroundings(_top_for(start)))
                except UnusableInput as error:
                    suites.problems.append(str(error))
        if start.is_dir() and start != (top := _top_for(start)) and not Project(top).is_too_wide:
            below = (skill for skill in surroundings(top).skills if skill.folder.is_relative_to(start))
            chosen.setdefault(top, set()).update(below)
    for top, skills in chosen.items():
        for file in (file for file in (_files(top) if skills else ()) if file not in seen):
            _add_if_about(skills, file, surroundings(top), suites)
    suites.cases = _with_distinct_names(_without_copies(suites.cases))
    return suites


def subjects_in(top: Path) -> list[Subject]:
    return list(map(Subject.of, skills_in(top)))


def reader_of(file: Path) -> Reader | None:
    if _JSON_SUITE.fullmatch(file.name.lower()):
        return json_suite.read
    if file.name == "eval.yaml":
        return scenarios.read
    if file.name in (PROMPT_FILE, CASE_FILE):
        has_graders = (file.parent / "graders").is_dir()
        is_in_suite = SUITE_FOLDER in (file.parts[-3:-2] if file.name == PROMPT_FILE else file.parts)
        return case_folder.read if has_graders or is_in_suite else None
    return None


def _read(file: Path, surroundings: Surroundings) -> list[Case]:
    by_suffix: dict[str, Reader] = {".json": json_suite.read, ".yaml": scenarios.read, ".yml": scenarios.read}
    if not (reader := reader_of(file) or by_suffix.get(file.suffix.lower())):
        raise UnusableInput(f"{short_path(file)} is not an eval suite.")
    with blaming(file):
        inside(suite_top(file), file.parent, file.name)
    return reader(file, surroundings)


def _add_if_about(skills: set[Subject], file: Path, surroundings: Surroundings, suites: Suites) -> None:
    """Another skill's suite is not their concern, even if it cannot be read."""
    if surroundings.around(file):
        return
    try:
        cases = _read(file, surroundings)
    except UnusableInput as error:
        if skills.intersection(surroundings.subject_of(file)[1]):
            suites.problems.append(str(error))
        return
    suites.cases += (case for case in cases if case.subjects and skills.issuperset(case.tested))


def _files(top: Path) -> Iterator[Path]:
    found, case_folders = search(top, Ignored(top), None), set[Path]()
    packs = {Path(folder) for folder, names in found.folders.items() if PACK_RECORD in names} - {top}
    for folder in sorted(map(Path, found.folders)):
        is_packed = not packs.isdisjoint((folder, *folder.parents))
        if not is_packed and case_folders.isdisjoint(folder.parents):  # below a case lie its own files
            files = [file for entry in listing(folder) if entry.is_file() and reader_of(file := Path(entry))]
            if cases := [file for file in files if file.name in (PROMPT_FILE, CASE_FILE)]:
                case_folders.add(folder)
            yield from cases[-1:] or files
    for target in (skill.parent.resolve() for skill in found.files):
        if not target.is_relative_to(top) and not top.is_relative_to(target):
            yield from filter(reader_of, sorted(target.glob(f"{SUITE_FOLDER}/**/*")))


def _top_for(path: Path) -> Path:
    """Where to look for the skills that the suites at a path are about."""
    folder = path if path.is_dir() else path.parent
    holder = next((f.parent for f in (folder, *folder.parents) if f.name == SUITE_FOLDER), folder)
    return root_of(holder)


def _without_copies(cases: list[Case]) -> list[Case]:
    """A copy of a skill in another agent's folder brings a copy of its suite."""
    first: dict[object, Path] = {}
    kept = []
    for case in cases:
        folder = case.subjects[0].folder if case.subjects else case.file
        key = identity(folder / SKILL_FILE, b""), case.name, case.prompt
        if first.setdefault(key, folder) == folder:
            kept.append(case)
    return kept


def _with_distinct_names(cases: list[Case]) -> list[Case]:
    uses, named = Counter[tuple[str, str]](), []
    for case in cases:
        uses[case.skill, case.name] += 1
        use = uses[case.skill, case.name]
        named.append(case if use == 1 else replace(case, name=f"{case.name} ({use})"))
    return named
