"""One run of one case: set the stage, let the agent play, and grade what it did."""

import time
from dataclasses import replace
from threading import Event

import msgspec

from skillyard.agents.listing import LISTED, State
from skillyard.agents.turns import GATED_TOOLS, Turn
from skillyard.errors import SkillyardError
from skillyard.evals import copies, patterns
from skillyard.evals.case import Kind
from skillyard.evals.checks import Judged
from skillyard.evals.consent import is_gated
from skillyard.evals.graders import GRADERS, Evidence, Verdict
from skillyard.evals.hiding import cleaned, hider
from skillyard.evals.judge import Judging
from skillyard.evals.plan import Trial
from skillyard.evals.results import Arm, Grade, Run
from skillyard.evals.runners import Shown
from skillyard.evals.stage import RunError, Stage
from skillyard.skill.source import SKILL_FILE
from skillyard.util.throwaway import throwaway


def attempt(trial: Trial, arm: Arm, number: int, stop: Event) -> Run:
    run, hide = Run(number=number), hider(trial.runner.access.env)
    try:
        with throwaway() as top:
            stage = trial.runner.stage(top, trial.cast, trial.crowd, stop)
            _furnish(stage, trial, arm)
            evidence = _play(trial, stage, arm, run)
            _require_sound(evidence, run)
            _grade(trial, Judging(trial.judge, evidence, hide), run)
    except TimeoutError:
        run.error = f"a regex of the suite took more than {patterns.SECONDS} s"
    except (RunError, SkillyardError, OSError) as error:
        run.error = str(error)
    return msgspec.convert(cleaned(msgspec.to_builtins(run), hide), Run)


def foresee(trial: Trial) -> Shown:
    """What the model will be shown of the case's skill, or of the best-placed skill of its plugin."""
    with throwaway() as top:
        stage = trial.runner.stage(top, trial.cast, trial.crowd, Event())
        _install(stage, trial, "with")
        own = [shown for name, shown in trial.runner.shown(stage).items() if trial.case.is_about(name)]
    return min(own, key=lambda shown: list(State).index(shown.state), default=Shown(State.DROPPED))


def _furnish(stage: Stage, trial: Trial, arm: Arm) -> None:
    stage.env = trial.case.env
    copies.write(stage.project, trial.fixtures)
    for step in trial.setup:
        if (finished := stage.command(step, trial.case.timeout)).status:
            raise RunError(f"the set-up failed with status {finished.status}: {finished.last_words}")
    for subject in trial.case.subjects:
        if any(stage.project.glob(f".*/skills/{subject.folder.name}/{SKILL_FILE}")):
            raise RunError(f"the case's own files hold a copy of {subject.name}")
    _install(stage, trial, arm)


def _install(stage: Stage, trial: Trial, arm: Arm) -> None:
    for subject, files in (trial.siblings.get(arm, {}) | trial.arms[arm]).items():
        copies.write(stage.places[subject.name], files)


def _play(trial: Trial, stage: Stage, arm: Arm, run: Run) -> Evidence:
    case, access = trial.case, trial.runner.access
    turn = Turn(
        stage.environment,
        case.prompt,
        replace(access, model=access.model or case.model),
        grants=list(filter(is_gated, case.grants)),
        hides_gated=case.kind is Kind.TRIGGER,
        max_steps=case.max_steps,
        instructions=case.instructions,
    )
    before, started = stage.files(), time.monotonic()
    transcript, listed = trial.runner.play(turn, stage, case.timeout)
    run.duration_seconds, after = round(time.monotonic() - started, 2), stage.files()
    changed = sorted(name for name in after if before.get(name) != after[name])
    evidence = Evidence(case, transcript, stage, sorted(after), sorted(after.keys() - before), changed)
    run.transcript, run.tokens, run.cost_usd = transcript.steps, transcript.tokens, transcript.cost
    run.fired = evidence.fired
    run.other_skills = [name for name in transcript.skills if not case.is_about(name)]
    if trial.arms[arm]:
        run.listed = next((state for name, state in listed.items() if case.is_about(name)), State.DROPPED)
    return evidence


def _require_sound(evidence: Evidence, run: Run) -> None:
    """Once a skill has fired, a trigger case has its answer, even if the work after that is not allowed."""
    transcript, case = evidence.transcript, evidence.case
    if transcript.error:
        raise RunError(transcript.error)
    if case.kind is Kind.TRIGGER and evidence.fired:
        return
    if transcript.out_of_steps:
        raise RunError("the agent reached its limit of turns")
    for call in transcript.calls:
        if call.status == "denied":
            fix = f"; to grant it, add --allow-tool {call.tool}" if call.tool in GATED_TOOLS else ""
            raise RunError(f"a call of {call.tool} was denied{fix}")
        if call.skill and case.is_about(call.skill) and run.listed in LISTED and not evidence.fired:
            raise RunError(f"the model asked for the skill, but did not get it: {call.output[:200]}")


def _grade(trial: Trial, judging: Judging, run: Run) -> None:
    checks, evidence = trial.case.checks, judging.evidence
    try:
        judged = judging.verdicts([check for check in checks if isinstance(check, Judged)])
    finally:
        run.judge_tokens = judging.tokens
        if judging.costs:
            run.cost_usd = (run.cost_usd or 0) + sum(judging.costs)
    scores_all = len(trial.arms) == 1 or all(check.needs_skill for check in checks)
    for check in checks:
        verdict: Verdict = (
            judged[check] if isinstance(check, Judged) else GRADERS[type(check)](check, evidence)
        )
        run.graders.append(Grade(check.name, *verdict, check.weight, scores_all or not check.needs_skill))
    scored = [grade for grade in run.graders if grade.scored]
    run.score = sum(grade.weight for grade in scored if grade.passed) / sum(grade.weight for grade in scored)
