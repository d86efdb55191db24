"""`eval` before anything runs: choosing, listing and drafting cases."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from skillyard.changes.content import File
from skillyard.changes.plan import Change, Step
from skillyard.cli.changing import print_diff, turn_to_write
from skillyard.cli.terminal import Styled, say, say_json, say_table, warn
from skillyard.errors import UnusableInput
from skillyard.evals.case import Case, Subject
from skillyard.evals.suites.finder import Suites, load, subjects_in
from skillyard.evals.suites.reading import blaming
from skillyard.inventory.project import root_of
from skillyard.skill.disk import Disk
from skillyard.skill.document import Document
from skillyard.skill.source import SKILL_FILE, SUITE_FOLDER, SkillSource
from skillyard.skill.starter_cases import quiet_cases, starter_cases
from skillyard.util.wording import counted, joined, short_path

_PROMPT_COLUMNS = 60


@dataclass(frozen=True)
class Call:
    """The command line."""

    paths: tuple[Path, ...]
    agents: tuple[str, ...]
    model: str | None
    base_url: str | None
    judge_agent: str | None
    judge_model: str | None
    names: tuple[str, ...]
    tags: tuple[str, ...]
    runs: int | None
    threshold: float | None
    ablation: str
    against: str | None
    crowded: bool
    grants: tuple[str, ...]
    trust_suite: bool
    jobs: int
    timeout: float | None
    max_tokens: int | None
    max_cost_usd: float | None
    shard: tuple[int, int]
    resume: bool
    output: Path | None
    dry_run: bool
    yes: bool
    output_format: str

    @property
    def is_json(self) -> bool:
        return self.output_format == "json"


def chosen(call: Call, suites: Suites) -> list[Case]:
    """Reports what is wrong with the suites on the way."""
    for problem in suites.problems:
        say(Styled("Error: ", "red", bold=True), problem, err=True)
    cases = [
        case
        for case in suites.cases
        if (not call.names or any(fnmatchcase(case.name, glob) for glob in call.names))
        and (not call.tags or set(call.tags) & set(case.tags))
    ]
    if naming := [f"{case.skill}/{case.name}" for case in cases if case.names_its_skill]:
        warn(f"A prompt that names its skill cannot show that the description works: {joined(naming, 5)}.")
    for case in (case for case in cases if case.unsupported):
        warn(f"{case.skill}/{case.name} cannot be run: {case.unsupported}.")
    return cases


def show(call: Call) -> int:
    suites = load(call.paths)
    cases = chosen(call, suites)
    if call.is_json:
        listed = [
            {"skill": c.skill, "kind": c.kind, "prompt": c.prompt, "file": str(c.file)}
            | {"name": c.name, "should_fire": c.should_fire, "names_its_skill": c.names_its_skill}
            | {"unchecked": c.unchecked, "unsupported": c.unsupported}
            for c in cases
        ]
        say_json({"cases": listed, "problems": suites.problems})
    elif cases:
        rows = [(c.skill, c.name, c.kind.label(c.should_fire), _start_of(c.prompt)) for c in cases]
        say_table(("skill", "case", "kind", "prompt"), rows)
        say(f"{counted(len(cases), 'case')} in {counted(len({case.file for case in cases}), 'file')}")
    elif not suites.problems:
        say("No cases found. `skillyard eval --init` drafts some.")
    return 2 if suites.problems else 0


def draft(call: Call) -> int:
    covered = {subject for case in load(call.paths).cases for subject in case.subjects}
    tops = [path.absolute() if path.is_dir() else path.absolute().parent for path in call.paths]
    if not (skills := dict.fromkeys(subject for top in tops for subject in subjects_in(top))):
        raise UnusableInput("There is no skill here to draft cases for.")
    bare = [skill for skill in skills if skill not in covered and not (skill.folder / SUITE_FOLDER).exists()]
    change = Change(
        f"Draft eval cases for {counted(len(bare), 'skill')}", [s for b in bare for s in _steps(b)]
    )
    if bare and not call.dry_run:
        with turn_to_write(root_of(Path.cwd())) as writer:
            writer.apply(change)
    if call.is_json:
        say_json({"would_write" if call.dry_run else "written": [str(step.path) for step in change.steps]})
    elif not bare:
        say("Nothing to draft: each skill has a suite.")
    elif call.dry_run:
        print_diff(change, Path.cwd())
    else:
        for step in change.steps:
            say(f"Wrote {short_path(step.path)}")
        say("Put the prompts in your users' own words, and add near misses. Then run `skillyard eval`.")
    return 0


def _steps(skill: Subject) -> list[Step]:
    with blaming(file := skill.folder / SKILL_FILE):
        document = Document.parse(SkillSource.load(Disk().at(file)))
    files = (quiet_cases if document.is_manual_only else starter_cases)(
        skill.name, document.description or ""
    )
    return [Step(skill.folder / path, None, File(text.encode())) for path, text in files.items()]


def _start_of(prompt: str) -> str:
    line = " ".join(prompt.split())
    return line if len(line) <= _PROMPT_COLUMNS else f"{line[: _PROMPT_COLUMNS - 1]}…"
