"""`eval` before anything runs: choosing, listing and drafting cases."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from skillyard.cli.changing import ChangeFlags, apply_change, print_diff
from skillyard.cli.terminal import Styled, say, say_json, say_table, shortened, warn
from skillyard.evals import drafting
from skillyard.evals.case import Case
from skillyard.evals.suites.finder import Suites, load
from skillyard.inventory.project import root_of
from skillyard.util.wording import counted, joined, short_path

_PROMPT_COLUMNS = 60


@dataclass(frozen=True)
class EvalOptions:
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


def chosen(asked: EvalOptions, suites: Suites) -> list[Case]:
    """Reports what is wrong with the suites on the way."""
    for problem in suites.problems:
        say(Styled("Error: ", "red", bold=True), problem, err=True)
    cases = [
        case
        for case in suites.cases
        if (not asked.names or any(fnmatchcase(case.name, glob) for glob in asked.names))
        and (not asked.tags or set(asked.tags) & set(case.tags))
    ]
    if naming := [f"{case.skill}/{case.name}" for case in cases if case.names_its_skill]:
        warn(f"A prompt that names its skill cannot show that the description works: {joined(naming, 5)}.")
    for case in (case for case in cases if case.unsupported):
        warn(f"{case.skill}/{case.name} cannot be run: {case.unsupported}.")
    return cases


def show(asked: EvalOptions) -> int:
    suites = load(asked.paths)
    cases = chosen(asked, suites)
    if asked.is_json:
        listed = [
            {"skill": c.skill, "kind": c.kind, "prompt": c.prompt, "file": str(c.file)}
            | {"name": c.name, "should_fire": c.should_fire, "names_its_skill": c.names_its_skill}
            | {"unchecked": c.unchecked, "unsupported": c.unsupported}
            for c in cases
        ]
        say_json({"cases": listed, "problems": suites.problems})
    elif cases:
        rows = [
            (c.skill, c.name, c.kind.label(c.should_fire), shortened(c.prompt, _PROMPT_COLUMNS))
            for c in cases
        ]
        say_table(("skill", "case", "kind", "prompt"), rows)
        say(f"{counted(len(cases), 'case')} in {counted(len({case.file for case in cases}), 'file')}")
    elif not suites.problems:
        say("No cases found. `skillyard eval --init` drafts some.")
    return 2 if suites.problems else 0


def draft(asked: EvalOptions) -> int:
    change = drafting.plan(asked.paths)
    apply_change(ChangeFlags(asked.dry_run, asked.yes, asked.is_json), root_of(Path.cwd()), change)
    if asked.is_json:
        say_json({"would_write" if asked.dry_run else "written": [str(step.path) for step in change.steps]})
    elif not change.steps:
        say("Nothing to draft: each skill has a suite.")
    elif asked.dry_run:
        print_diff(change, Path.cwd())
    else:
        for step in change.steps:
            say(f"Wrote {short_path(step.path)}")
        say("Put the prompts in your users' own words, and add near misses. Then run `skillyard eval`.")
    return 0
