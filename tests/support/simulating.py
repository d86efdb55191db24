"""`tune` and the gate on runs that pass by chance. The runs, the writer and its checks are stand-ins."""

import json
import random
from functools import cache
from itertools import cycle
from pathlib import Path
from unittest import mock

from skillyard.agents.listing import State
from skillyard.agents.turns import Access, Said, Transcript
from skillyard.changes.content import File
from skillyard.evals import plan, schedule
from skillyard.evals.case import Case, Subject
from skillyard.evals.gating.decision import decide
from skillyard.evals.results import Run
from skillyard.evals.runners import Shown
from skillyard.evals.tuning import prompts, tuner

SUBJECT = Subject("notes", Path("notes"))
ORIGINAL = "The original."
REWRITES = ("The first rewrite.", "The second rewrite.", "The third rewrite.")


class _Runner:
    id, title, access = "simulated", "a simulation", Access({})


def usual_chance(rng):
    """Most prompts nearly always pass, and a few seldom do. The mean is 0.8."""
    return rng.betavariate(1.2, 0.3)


def tuning(seed, rewritten=lambda rng, chances: chances, chance=usual_chance, count=20):
    """`rewritten` makes a rewrite's chances of passing each prompt from the original's."""
    rng = random.Random(seed)
    original = [chance(rng) for _ in range(count)]
    chances = {_text(ORIGINAL): original} | {_text(text): rewritten(rng, original) for text in REWRITES}
    answers = cycle(Transcript([Said(json.dumps({"description": text}))]) for text in REWRITES)
    halves = [[_trial(case, {"with": ORIGINAL}) for case in half] for half in prompts.split(_cases(count))]
    stand_ins = {"ask": lambda *_: next(answers), "foresee": lambda _: Shown(State.FULL)}
    with _passing_by(chances, rng), mock.patch.multiple(tuner, **stand_ins):
        return tuner.Tuner(*halves, _Runner(), vet=lambda description: None).tune()


def gating(seed, broken=0, chance=usual_chance, count=20):
    """A broken prompt falls from over 0.9 to 0.05. The first ones are those."""
    rng = random.Random(seed)
    before = [chance(rng) for _ in range(count)]
    for number in range(broken):
        while before[number] <= 0.9:
            before[number] = usual_chance(rng)
    chances = {_text(ORIGINAL): before, _text(REWRITES[0]): [0.05] * broken + before[broken:]}
    trials = [_trial(case, {"with": REWRITES[0], "without": ORIGINAL}) for case in _cases(count)]
    with _passing_by(chances, rng):
        return decide(
            plan.of(trials, "main"), lambda one: schedule.carry_out(one, 1, schedule.Caps(), lambda *_: None)
        )


def _passing_by(chances, rng):
    def attempt(trial, arm, number, stop):
        text = trial.arms[arm][SUBJECT]["SKILL.md"].data
        passed = rng.random() < chances[text][int(trial.case.name)]
        return Run(number=number, score=float(passed), fired=passed == trial.case.should_fire)

    return mock.patch.object(schedule, "attempt", attempt)


@cache
def _cases(count):
    shared = {"file": Path("evals.json"), "skill": SUBJECT.name, "subjects": (SUBJECT,), "checks": ()}
    return [Case(name=str(n), prompt=f"word{n}", **shared).as_trigger(n % 2 == 0) for n in range(count)]


def _trial(case, descriptions):
    arms = {arm: {SUBJECT: {"SKILL.md": File(_text(text))}} for arm, text in descriptions.items()}
    return plan.Trial(case, _Runner(), _Runner(), arms, {}, (), None)


def _text(description):
    return f"---\nname: notes\ndescription: {description}\n---\n".encode()
