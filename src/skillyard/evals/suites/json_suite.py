"""`evals.json` in its dialects, and trigger sets: a list of prompts, bare or under one key."""

from collections import Counter
from pathlib import Path
from typing import Any, Literal

import msgspec

from skillyard.evals.case import MAJORITY, Case, Fixture, Kind
from skillyard.evals.checks import AnyCheck, Fires, Judged
from skillyard.evals.suites.assertions import Assertion, checks_of, label_of
from skillyard.evals.suites.reading import Surroundings, blaming, fixture, json_of, project_path
from skillyard.skill.own_prompts import CASE_LISTS, PROMPT_SPELLINGS

_SPELLINGS = {
    **dict.fromkeys(PROMPT_SPELLINGS, "prompt"),
    "expected": "expected_skill",
    "ground_truth": "expected_output",
}


class _File(msgspec.Struct):
    path: str
    content: str | None = None
    source: str | None = None


class _Entry(msgspec.Struct):
    prompt: str
    id: int | float | str | None = None
    name: str | None = None
    should_trigger: bool | None = None
    expect: Literal["trigger", "no-trigger"] | bool | None = None
    expected_skill: str | msgspec.UnsetType | None = msgspec.UNSET
    expected_output: str | None = None
    assertions: list[Assertion] | None = None
    expectations: list[Assertion] | None = None
    expected_behavior: list[Assertion] | str | None = None
    must_not: list[str] = []
    files: list[str | _File] | None = None
    tags: list[str] = []


class _Heading(msgspec.Struct):
    skill_name: str | None = None
    skill: str | None = None


def read(file: Path, surroundings: Surroundings) -> list[Case]:
    data = json_of(file)
    with blaming(file):
        heading = msgspec.convert(data if isinstance(data, dict) else {}, _Heading)
        listed = msgspec.convert(listed_in(data), list[dict[str, Any]])
    entries = []
    for number, fields in enumerate(listed, 1):
        with blaming(file, f"case {number}"):
            respelt = {_SPELLINGS[key]: value for key, value in fields.items() if key in _SPELLINGS}
            entries.append(msgspec.convert(respelt | fields, _Entry))
    suite = _Suite(file, surroundings, heading.skill_name or heading.skill, entries)
    cases = []
    for number, entry in enumerate(entries, 1):
        with blaming(file, f"case {number}"):
            cases += suite.cases(entry, number)
    return cases


def listed_in(data: Any) -> Any:
    if isinstance(data, dict):
        return next((data[key] for key in CASE_LISTS if key in data), [data])
    return data


class _Suite:
    def __init__(self, file: Path, surroundings: Surroundings, name: str | None, entries: list[_Entry]):
        self._file, self._surroundings = file, surroundings
        self._skill, self._subjects = surroundings.subject_of(file, name)
        self._expected = Counter(e.expected_skill for e in entries if isinstance(e.expected_skill, str))
        self._is_shared = bool(self._expected) and not (name or self._subjects)
        self._own_names = {self._skill, name, *(subject.folder.name for subject in self._subjects)}
        if self._own_names.isdisjoint(self._expected):  # the skill was renamed, and its suite was not
            unknown = (n for n, _ in self._expected.most_common(1) if not surroundings.named(n, file))
            self._own_names.update(unknown)

    def cases(self, entry: _Entry, number: int) -> list[Case]:
        """A set that several skills share has one case for each skill that a prompt says something of."""
        if not self._is_shared:
            return [self._case(entry, number, self._skill, self._should_fire(entry))]
        expected = entry.expected_skill
        names = [expected] if isinstance(expected, str) else list(self._expected)
        return [self._case(entry, number, name, name == expected) for name in names]

    def _should_fire(self, entry: _Entry) -> bool | None:
        if entry.should_trigger is not None:
            return entry.should_trigger
        if entry.expect is not None:
            return entry.expect in (True, "trigger")
        if entry.expected_skill is msgspec.UNSET:
            return None
        return entry.expected_skill is not None and entry.expected_skill in self._own_names

    def _case(self, entry: _Entry, number: int, skill: str, should_fire: bool | None) -> Case:
        if not entry.prompt.strip():
            raise ValueError("the prompt is empty")
        checks = [] if should_fire is False else _checks(entry)
        kind = Kind.OUTCOME if checks else Kind.TRIGGER
        if should_fire is not None:
            checks.append(Fires.expecting(should_fire))
        if not checks:
            raise ValueError("nothing is checked; add `assertions`, `expected_output` or `should_trigger`")
        subjects = self._subjects
        if self._is_shared:
            skill, subjects = self._surroundings.subject_of(self._file, skill)
        label = entry.name or (number if entry.id is None else entry.id)
        return Case(
            name=label if isinstance(label, str) else f"{self._file.stem}-{label}",
            file=self._file,
            skill=skill,
            subjects=subjects,
            prompt=entry.prompt,
            checks=tuple(checks),
            kind=kind,
            should_fire=should_fire,
            threshold=MAJORITY if kind is Kind.TRIGGER else 1,
            tags=tuple(entry.tags),
            fixtures=tuple(map(self._fixture, entry.files or ())),
            unchecked=tuple(map(label_of, _assertions(entry))) if should_fire is False else (),
        )

    def _fixture(self, given: str | _File) -> Fixture:
        if isinstance(given, str):
            return fixture(self._file, given)
        if given.content is not None:
            return Fixture(project_path(given.path), given.content)
        return fixture(self._file, given.source or given.path, given.path if given.source else None)


def _assertions(entry: _Entry) -> list[Assertion]:
    behavior = entry.expected_behavior or []
    written = [*(entry.assertions or ()), *(entry.expectations or ())]
    written += [behavior] if isinstance(behavior, str) else behavior
    return written + [f"This does not happen: {text}" for text in entry.must_not]


def _checks(entry: _Entry) -> list[AnyCheck]:
    written = _assertions(entry)
    if not written and entry.expected_output:
        criteria = f"The result fits this description: {entry.expected_output}"
        return [Judged(name="expected output", criteria=criteria, focus="everything")]
    return checks_of(written)
