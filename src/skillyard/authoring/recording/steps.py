"""Which of the things that were done belong to the procedure."""

from collections.abc import Iterable, Sequence

from skillyard.agents.demonstration import Act
from skillyard.authoring.recording.commands import is_check, only_looks
from skillyard.authoring.recording.corrections import is_correction
from skillyard.authoring.recording.reversals import taken_back


def procedure(acts: Iterable[Act]) -> list[Act]:
    """What worked and changed or checked something, in order, without what was taken back."""
    steps: list[Act] = []
    before_correction: list[Act] = []
    for act in acts:
        if is_correction(act):
            before_correction = list(steps)
        if act.kind in ("ask", "object") or not act.worked:
            continue
        if act.kind == "run" and only_looks(act.text) and not (steps and is_check(act.text)):
            continue
        if undone := taken_back(steps, act, before_correction):
            steps = [step for number, step in enumerate(steps) if number not in undone]
            continue
        while steps and _is_replaced(steps[-1], act):
            steps.pop()
        steps.append(act)
    return steps


def checks_among(steps: Sequence[Act]) -> list[int]:
    """Their numbers, from 1."""
    return [number for number, step in enumerate(steps, 1) if step.kind == "run" and is_check(step.text)]


def _is_replaced(earlier: Act, act: Act) -> bool:
    """A file that is written anew before any use, or a command that is simply run again."""
    if earlier.place != act.place:
        return False
    if act.kind == "write":
        return earlier.kind in ("write", "edit")
    return act.kind == earlier.kind == "run" and earlier.text == act.text and ">>" not in act.text
