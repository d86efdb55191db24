"""Claude Code's format: a folder with `prompt.md`, `case.yaml` or both, and `graders/*.md`."""

import json
import re
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, convert

from skillyard.agents.packaging import plugin_name
from skillyard.errors import UnusableInput
from skillyard.evals import patterns
from skillyard.evals.case import Case, Fixture, Kind, Subject
from skillyard.evals.checks import AnyCheck, Fires, ToolUsed
from skillyard.evals.suites.reading import Surroundings, blaming, inside, text_of, yaml_of
from skillyard.skill.source import SUITE_FOLDER
from skillyard.util.wording import short_path

PROMPT_FILE, CASE_FILE = "prompt.md", "case.yaml"

_FRONTMATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.S | re.M)


class _Fields(Struct, forbid_unknown_fields=True):
    prompt: Annotated[str, Meta(pattern=r"\S")]
    name: str | None = None
    description: str = ""
    expected_outcome: str = ""
    schema_version: str | float = ""
    plugins: list[str] = []
    tags: list[str] = []
    runs: Annotated[int, Meta(ge=1, le=50)] = 3
    model: Annotated[str, Meta(pattern=r"^[\w.:/@\[\]-]+$")] | None = None
    max_turns: Annotated[int, Meta(ge=1, le=200)] = 10
    timeout_seconds: Annotated[float, Meta(gt=0, le=3600)] = 300
    allowed_tools: list[str] = []
    append_system_prompt: str = ""
    env: dict[Annotated[str, Meta(pattern=r"^EVAL_\w*$")], str] = {}
    scaffold_script: str | None = None
    add_dirs: list[str] = []
    history_file: str | None = None
    graders: list[dict[str, Any]] = []


class _Baseline(Struct):
    baseline_file: str
    criteria: str


def read(file: Path, surroundings: Surroundings) -> list[Case]:
    folder = file.parent
    suite = next((parent for parent in folder.parents if parent.name == SUITE_FOLDER), folder)
    with blaming(file):
        fields = convert(_merged(folder, suite), _Fields)
        graders = [(file, grader) for grader in fields.graders]
        graders += [
            _grader_file(inside(suite, folder, f"graders/{path.name}"))
            for path in sorted(folder.glob("graders/*.md"))
        ]
        if not graders:
            raise ValueError("the case has no graders")
        checks = [_check(*grader, folder, suite) for grader in graders if not _needs_mocks(grader[1])]
        unsupported = None
        if fields.history_file:
            unsupported = "`history_file` is not supported, since every run starts a new conversation"
        elif len(checks) < len(graders):
            unsupported = "`mock_calls` is not supported, since no MCP stand-in is started"
        name, subjects, plugin = _subjects(file, suite, surroundings)
        firing = [check for check in checks if _is_about_firing(check)]
        about, should_fire = _expectation(firing, subjects, plugin)
        case = Case(
            name=fields.name or folder.name,
            file=file,
            skill=about or name,
            subjects=subjects,
            prompt=fields.prompt.strip(),
            checks=tuple(checks),
            kind=Kind.TRIGGER if len(firing) == len(graders) else Kind.OUTCOME,
            should_fire=should_fire,
            plugin=plugin,
            tags=tuple(fields.tags),
            runs=fields.runs,
            timeout=fields.timeout_seconds,
            max_steps=fields.max_turns,
            model=fields.model,
            instructions=fields.append_system_prompt,
            grants=tuple(fields.allowed_tools),
            env=fields.env,
            fixtures=tuple(Fixture(Path(path).name, inside(suite, folder, path)) for path in fields.add_dirs),
            setup=(inside(suite, folder, fields.scaffold_script),) if fields.scaffold_script else (),
            unsupported=unsupported,
        )
    return [case]


def _merged(folder: Path, suite: Path) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if (folder / CASE_FILE).exists():
        file = inside(suite, folder, CASE_FILE)
        fields = _mapping(file, yaml_of(file, text_of(file)))
        for section in ("execution", "context"):
            fields |= _mapping(file, fields.pop(section, None))
    if (folder / PROMPT_FILE).exists():
        given, body = _markdown(inside(suite, folder, PROMPT_FILE))
        fields |= given | ({"prompt": body} if body else {})
    return fields


def _markdown(file: Path) -> tuple[dict[str, Any], str]:
    text = text_of(file)
    if not (found := _FRONTMATTER.match(text)):
        if re.match(r"\s*---[ \t]*\n", text):
            raise UnusableInput(f"{short_path(file)}: the frontmatter has no closing `---`")
        return {}, text.strip()
    in_place = "\n" * text.count("\n", 0, found.start(1)) + found[1]  # so that errors give the file's lines
    return _mapping(file, yaml_of(file, in_place)), text[found.end() :].strip()


def _mapping(file: Path, data: Any) -> dict[str, Any]:
    with blaming(file):
        return convert(data or {}, dict[str, Any])


def _grader_file(file: Path) -> tuple[Path, dict[str, Any]]:
    fields, body = _markdown(file)
    from_body = {"llm": "criteria", "baseline": "criteria", "regex": "pattern"}.get(str(fields.get("type")))
    return file, {"name": file.stem} | ({from_body: body} if from_body and body else {}) | fields


def _needs_mocks(fields: dict[str, Any]) -> bool:
    return "mock_calls" in (fields.get("target"), fields.get("focus"))


def _check(file: Path, fields: dict[str, Any], folder: Path, suite: Path) -> AnyCheck:
    with blaming(file):
        if fields.get("type") == "baseline":
            given = convert(fields, _Baseline)
            reference = text_of(inside(suite, folder, given.baseline_file))
            fields = {key: value for key, value in fields.items() if key != "baseline_file"}
            fields |= {"type": "llm", "focus": "trace", "criteria": given.criteria, "reference": reference}
        return convert(fields, AnyCheck)  # type: ignore[no-any-return]


def _is_about_firing(check: AnyCheck) -> bool:
    return isinstance(check, Fires) or (isinstance(check, ToolUsed) and check.tool == "Skill")


def _subjects(
    file: Path, suite: Path, surroundings: Surroundings
) -> tuple[str, tuple[Subject, ...], str | None]:
    """A suite outside a skill is about all the skills of the plugin or project that holds it."""
    top = suite.parent
    plugin = plugin_name(top)
    name, subjects = surroundings.subject_of(file)
    if surroundings.around(file) or (subjects and not plugin):
        return name, subjects, plugin
    below = (s for s in surroundings.skills if s.folder.is_relative_to(top))
    subjects = tuple({s.name: s for s in below if not s.folder.is_relative_to(suite)}.values())
    return subjects[0].name if len(subjects) == 1 else plugin or top.name, subjects, plugin


def _expectation(
    firing: list[AnyCheck], subjects: tuple[Subject, ...], plugin: str | None
) -> tuple[str | None, bool | None]:
    """The one skill that the graders name, if they do, and whether it should fire."""
    for check in sorted(firing, key=lambda check: isinstance(check, ToolUsed) and check.max == 0):
        if isinstance(check, Fires):
            return None, check.expected
        if isinstance(check, ToolUsed) and (check.min or check.max == 0):
            named = [subject.name for subject in subjects if _asks_for(check, subject, plugin)]
            if named:
                return named[0] if len(named) == 1 else None, check.max != 0
    return None, None


def _asks_for(check: ToolUsed, subject: Subject, plugin: str | None) -> bool:
    names = (subject.name, subject.folder.name, f"{plugin}:{subject.folder.name}")
    inputs = (json.dumps({"skill": name}, separators=(",", ":")) for name in names)
    return any(patterns.is_found(check.input_match, text) for text in inputs)
