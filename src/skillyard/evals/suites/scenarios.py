"""`eval.yaml` with a list of `scenarios`, as the .NET skills have it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct, convert, field

from skillyard.evals.case import Case, Fixture, Kind
from skillyard.evals.checks import AnyCheck, Fires, ToolUsed
from skillyard.evals.suites.assertions import Assertion, checks_of, label_of
from skillyard.evals.suites.reading import (
    Surroundings,
    blaming,
    fixture,
    inside,
    project_path,
    suite_top,
    text_of,
    yaml_of,
)


class _File(Struct):
    path: str
    source: str | None = None
    content: str = ""


class _Setup(Struct):
    copy_test_files: bool = False
    files: list[_File] = []
    commands: list[str] = []


class _Scenario(Struct):
    name: str
    prompt: Annotated[str, Meta(pattern=r"\S")]
    assertions: list[Assertion] = []
    rubric: list[Assertion] = []
    expect_tools: list[str] = []
    expect_activation: bool = True
    timeout: Annotated[float, Meta(gt=0, le=86_400)] = 300
    setup: _Setup = field(default_factory=_Setup)


class _Suite(Struct):
    scenarios: list[_Scenario]


def read(file: Path, surroundings: Surroundings) -> list[Case]:
    data = yaml_of(file, text_of(file))
    if not isinstance(data, dict) or "scenarios" not in data:
        return []  # other tools use this name too
    with blaming(file):
        return [_case(file, scenario, surroundings) for scenario in convert(data, _Suite).scenarios]


def _case(file: Path, scenario: _Scenario, surroundings: Surroundings) -> Case:
    skill, subjects = surroundings.subject_of(file)
    should_fire = scenario.expect_activation
    written = scenario.assertions + scenario.rubric
    checks: list[AnyCheck] = []
    if should_fire:
        checks += checks_of(written)
        checks += [ToolUsed(name=f"uses {tool}", tool=tool.capitalize()) for tool in scenario.expect_tools]
    return Case(
        name=scenario.name,
        file=file,
        skill=skill,
        subjects=subjects,
        prompt=scenario.prompt,
        checks=(*checks, Fires.expecting(should_fire)),
        kind=Kind.OUTCOME if checks else Kind.TRIGGER,
        should_fire=should_fire,
        timeout=scenario.timeout,
        fixtures=tuple(_fixtures(file, scenario.setup, subjects[0].folder if subjects else file.parent)),
        setup=tuple(scenario.setup.commands),
        unchecked=() if should_fire else tuple(map(label_of, written)),
    )


def _fixtures(file: Path, setup: _Setup, skill_folder: Path) -> Iterator[Fixture]:
    if setup.copy_test_files:
        yield from (fixture(file, path.name) for path in sorted(file.parent.iterdir()) if path != file)
    for given in setup.files:
        if given.source and given.source.startswith("../"):  # from the skill's folder back to the suite
            yield Fixture(project_path(given.path), inside(suite_top(file), skill_folder, given.source))
        elif given.source:
            yield fixture(file, given.source, given.path)
        else:
            yield Fixture(project_path(given.path), given.content)
