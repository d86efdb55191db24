import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click
import msgspec

from skillyard.changes.plan import Change
from skillyard.checks.lint.linter import Edit, change_of
from skillyard.cli import eval_options, options, spending
from skillyard.cli.changing import ChangeFlags, apply_change, change_flags, print_diff
from skillyard.cli.eval_reports import on_one_line
from skillyard.cli.terminal import Styled, bold, dim, say, say_json, say_table, warn
from skillyard.errors import Refusal, UnusableInput
from skillyard.evals import built_in, drafting, plan, store
from skillyard.evals.attempt import foresee
from skillyard.evals.case import Case, Subject
from skillyard.evals.copies import Files
from skillyard.evals.runners import Runner
from skillyard.evals.siblings import Collection, top_of
from skillyard.evals.suites.finder import load
from skillyard.evals.summary import shown_as
from skillyard.evals.tuning import prompts
from skillyard.evals.tuning.candidates import Vetting, with_description
from skillyard.evals.tuning.tuner import WITH_DESCRIPTION, Ending, Outcome, Tuner
from skillyard.inventory.project import Project
from skillyard.skill.source import SKILL_FILE
from skillyard.util.wording import counted, short_path
from skillyard.workspace.editing import refuse_installed

_WHY_KEPT = {
    Ending.NOT_CONFIRMED: "the candidate is not clearly better on the prompts for confirming",
    Ending.NO_BETTER_CANDIDATE: "no candidate was allowed and did better on the prompts for choosing",
    Ending.NOTHING_TO_MEND: (
        "it got every prompt for choosing right. If `skillyard eval` shows a miss, add more like it"
    ),
    Ending.STOPPED: "the runs were not finished",
}


@dataclass(frozen=True)
class _Options(eval_options.Shared):
    skill: Path
    given: tuple[str, ...]
    agent: str
    model: str | None
    writer_model: str | None
    rewrites: int
    max_runs: int | None


def _to_texts(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    texts = tuple(dict.fromkeys(" ".join(text.split()) for text in given))
    if "" in texts:
        raise click.BadParameter("a description cannot be empty.")
    return texts


@click.command()
@click.argument("skill", type=options.SkillPath(path_type=Path), metavar="NAME")
@click.option(
    "--try",
    "given",
    multiple=True,
    callback=_to_texts,
    metavar="TEXT",
    help="Test your own wording, not a model's. May be repeated.",
)
@eval_options.single("--agent", type=eval_options.RUNNERS, default=[built_in.ID], help="Run on this agent.")
@eval_options.single("--model", metavar="ID", help="The model. The built-in agent needs one.")
@eval_options.base_url
@eval_options.single("--writer-model", metavar="ID", help="Have this model write descriptions and prompts.")
@click.option("--rewrites", type=click.IntRange(1, 3), default=3, metavar="N", help="The most to try.  [3]")
@click.option("--runs", type=click.IntRange(1, 50), default=3, metavar="N", help="Runs of each prompt.  [3]")
@eval_options.crowded
@eval_options.trust_suite
@eval_options.jobs
@eval_options.timeout
@click.option(
    "--max-runs", type=click.IntRange(1), metavar="N", help="Try fewer rewrites to stay within this."
)
@eval_options.max_tokens
@eval_options.max_cost
@eval_options.output
@change_flags
def command(**given: Any) -> None:
    """Improve a skill's description, so that it fires when it should and only then.

    NAME is a skill's name or folder. The original stays unless a gain holds on prompts that had no part in
    the choice. --dry-run only counts the runs. Exits 2 if a cap or errors stopped the runs.
    """
    raise SystemExit(_tune(_Options(**given)))


def _tune(asked: _Options) -> int:
    subject, collection = _skill_at(asked.skill)
    runner = spending.runner(asked.agent, asked.model, asked.base_url)
    writer = (
        spending.runner(asked.agent, asked.writer_model, asked.base_url) if asked.writer_model else runner
    )
    if (own := load([subject.folder])).problems:
        spending.print_problems(own)
        raise UnusableInput("Nothing was run. Mend the suites above.")
    known = [*own.cases, *(case for case in load([collection.root]).cases if case.subject != subject)]
    cases = prompts.gather(subject, collection, known)
    if not prompts.are_enough(cases):
        return _draft(asked, subject, cases, writer)
    choosing, confirming = ([], cases) if len(asked.given) == 1 else prompts.split(cases)
    if prompts.share_paraphrases(choosing, confirming):
        warn("Most prompts are paraphrases of one another, so a gain says little about other wordings.")

    options = plan.Options(runs=asked.runs, timeout=asked.timeout, crowd=asked.crowd, among_siblings=True)
    suites = {case.file for case in known}
    trials = list(plan.make([*choosing, *confirming], suites, [(runner, runner)], options).trials.values())
    if (shown := foresee(trials[0])).state not in WITH_DESCRIPTION:
        raise Refusal(
            f"{spending.why_unlisted(trials[0], shown)} So no description can help, and nothing was run."
        )
    files = dict(trials[0].arms["with"][subject])  # a copy, since consent may take powers out of the trials'
    tuner = Tuner(
        trials[: len(choosing)],
        trials[len(choosing) :],
        writer,
        Vetting(subject.folder.name, files, collection.root).objection,
        asked.rewrites,
        asked.given,
        asked.jobs,
        asked.caps,
        lambda text: say(dim(text), err=True),
    )
    if asked.max_runs:
        tuner.keep_within(asked.max_runs)
    if asked.output:
        store.require_unused(asked.output)
    _announce(tuner, subject, shown_as(shown.state))
    if asked.flags.dry_run:
        if asked.flags.is_json:
            say_json({"prompts": len(cases), "runs": tuner.most_runs})
        return 0
    if not asked.trust_suite:
        spending.get_consent(trials, ())
    if not spending.may_start(tuner.most_runs, asked.flags):
        return 1
    with spending.ending_on_cancel():
        outcome = tuner.tune()
    status = _conclude(asked, subject, files, outcome)
    copies = [twin for twin in collection.items[subject].twins if twin.resolve() != subject.folder]
    if copies and outcome.ending is Ending.IMPROVED:
        warn(f"The copy in {short_path(copies[0])} still has the old description. See `skillyard sync`.")
    return status


def _skill_at(path: Path) -> tuple[Subject, Collection]:
    folder = Path(os.path.realpath(path.parent if path.name == SKILL_FILE else path))
    if not (folder / SKILL_FILE).is_file():
        raise UnusableInput(f"There is no skill called {path}, and no {SKILL_FILE} at that path.")
    collection = Collection(top_of(Subject(folder.name, folder)))
    if not (subject := next((skill for skill in collection.items if skill.folder == folder), None)):
        raise UnusableInput(f"{short_path(folder)} is generated, ignored or excluded. Tune its original.")
    item = collection.items[subject]
    refuse_installed(item)
    if item.unusable or not item.description:
        raise UnusableInput(f"{subject.name} cannot be tuned: {item.unusable or 'it has no description'}.")
    if item.manual_only:
        raise Refusal(f"{subject.name} is manual-only, so no description makes a model start it.")
    return subject, collection


def _draft(asked: _Options, subject: Subject, cases: Sequence[Case], writer: Runner) -> int:
    flags, wanted = asked.flags, sum(case.wants_skill for case in cases)
    say(
        f"{subject.name} has {counted(wanted, 'prompt')} that should fire it, "
        f"and {len(cases) - wanted} that should not. "
        f"Tuning needs {prompts.FEWEST_WANTED} and {prompts.FEWEST_UNWANTED}. "
        f"1 request to {writer.title} {'would draft' if flags.dry_run else 'drafts'} more.",
        err=True,
    )
    written = []
    if not flags.dry_run:
        change = drafting.more_prompts(subject, cases, writer)
        undo = _offer(change, flags)
        written = [str(step.path) for step in change.steps]
        if not flags.is_json:
            say(f"A model wrote these: correct them, and run `tune` again. `{undo}` takes them back.")
    if flags.is_json:
        say_json({"skill": subject.name, "ending": "too-few-prompts", "changed": False, "written": written})
    return 0


def _announce(tuner: Tuner, subject: Subject, shown: str) -> None:
    trial = tuner.confirming[0]
    company = "your library" if trial.crowd else counted(len(trial.siblings.get("with", ())), "sibling")
    rewrites = "" if tuner.given else f" and {counted(tuner.rewrites, 'rewrite')}"
    say(
        f"At most {counted(tuner.most_runs, 'run')}{rewrites} on {trial.runner.title}, among {company}.",
        err=True,
    )
    say(
        f"{counted(len(tuner.choosing), 'prompt')} for choosing, {len(tuner.confirming)} for confirming. "
        f"Of {subject.name}, the model is shown {shown}.",
        err=True,
    )


def _conclude(asked: _Options, subject: Subject, files: Files, outcome: Outcome) -> int:
    flags, folder = asked.flags, None
    if result := outcome.confirmation or outcome.original.result:
        folder = asked.output or store.new_folder(Project.around(Path.cwd()).root)
        store.write(folder, result)
    if not flags.is_json:
        _print(outcome)
    if outcome.stopped_by:
        warn(outcome.stopped_by)
    if folder:
        say(f"Report: {short_path(folder / store.REPORT_FILE)}", err=flags.is_json)
    if outcome.ending is Ending.IMPROVED and outcome.chosen:
        after = with_description(files, outcome.chosen.description)[SKILL_FILE].data
        change = change_of([Edit(subject.folder / SKILL_FILE, files[SKILL_FILE].data, after)])
        undo = _offer(replace(change, summary=f"tune {subject.name}"), flags)
        ending = Styled(
            f"The gain held, and {subject.name} has the new description. `{undo}` takes it back.", "green"
        )
    else:
        ending = Styled(f"The original stays: {_WHY_KEPT[outcome.ending]}.")
    if flags.is_json:
        say_json({"skill": subject.name} | _data(outcome))
    else:
        say(ending)
    return 2 if outcome.ending is Ending.STOPPED else 0


def _offer(change: Change, flags: ChangeFlags) -> str:
    """Returns the command that takes it back."""
    project = Project.around(Path.cwd())
    apply_change(flags, project.root, change, show=lambda: print_diff(change, Path.cwd()))
    return project.command("undo")


def _print(outcome: Outcome) -> None:
    say()
    for number, candidate in enumerate(outcome.candidates, 1):
        mark = " (chosen): " if candidate is outcome.chosen else ": "
        say(bold(f"Candidate {number}"), mark, candidate.description)
        if candidate.objection:
            say("  ", Styled("Not run: ", "yellow"), candidate.objection)
    if outcome.confirmation and outcome.chosen and (figures := outcome.figures):
        say()
        say(bold(f"On the {len(outcome.confirmation.cases)} prompts for confirming"))
        rows = [
            ("Fires when it should", figures.other_fire_rate, figures.fire_rate),
            ("Fires when it should not", figures.other_false_fire_rate, figures.false_fire_rate),
            ("Characters", len(outcome.original.description), len(outcome.chosen.description)),
        ]
        say_table(("", "original", "candidate"), [[str(cell or "-") for cell in row] for row in rows])
        for label, cases in (("Gained", outcome.gained), ("Lost", outcome.lost)):
            for case in cases:
                say(dim(f"{label} ({case.label}): "), on_one_line(case.prompt))
    say()
    say(f"{counted(outcome.runs, 'run')}, {counted(outcome.tokens, 'token')}.")


def _data(outcome: Outcome) -> dict[str, Any]:
    figures = outcome.figures
    confirmation = figures and {
        "original": {"fireRate": figures.other_fire_rate, "falseFireRate": figures.other_false_fire_rate},
        "candidate": {"fireRate": figures.fire_rate, "falseFireRate": figures.false_fire_rate},
        "gained": [case.prompt for case in outcome.gained],
        "lost": [case.prompt for case in outcome.lost],
    }
    return {
        "ending": outcome.ending,
        "changed": outcome.ending is Ending.IMPROVED,
        "original": outcome.original.description,
        "chosen": outcome.chosen and outcome.chosen.description,
        "candidates": [{"description": c.description, "objection": c.objection} for c in outcome.candidates],
        "confirmation": msgspec.to_builtins(confirmation),
        "stoppedBy": outcome.stopped_by,
        "runs": outcome.runs,
        "tokens": outcome.tokens,
    }
