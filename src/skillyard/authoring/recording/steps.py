"""Which of the things that were done belong to the procedure, and what the user said to set them right."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import PurePath

from skillyard.agents.demonstration import Act
from skillyard.authoring.recording.commands import is_check, only_looks, simple_commands

_CORRECTING = re.compile(
    r"(?:^|[.!?]\s+)(?:no(?:pe)?\s*[,.!:;—-]|no (?:we|you|use|not|that|it)\b"
    r"|(?:not|wait|stop|actually|nein)\b)"
    r"|\b(?:do not|don['’]?t|never|always|instead|rather than|wrong|should(?: not|n['’]t| have)|must(?: not)?"
    r"|undo|revert|you (?:forgot|missed)|we (?:use|prefer)|stattdessen|falsch|niemals)\b",
    re.IGNORECASE,
)
_PAIRS = [
    re.compile(f"{doing}\n{undoing}")
    for doing, undoing in (
        (r"git tag (?:-[as] )?(\S+).*", r"git tag (?:-d|--delete) \1"),
        (r"git branch (\S+)", r"git branch -[dD] \1"),
        (r"git add (.+)", r"git (?:restore --staged|reset(?: HEAD)?(?: --)?) \1"),
        (r"git commit (?!.*--amend).*", r"git reset --soft HEAD(?:~1?|\^)"),
        (r"git stash", r"git stash pop"),
        (r"(.+) (?:install|add|i)(?: -\S+)* (\S+)", r"\1 (?:uninstall|remove|rm)(?: -y)? \2"),
        (r"((?:git )?mv) (\S+) (\S+)", r"\1 \3 \2"),
        (r"(?:touch|mkdir(?: -p)?|cp \S+) (\S+)", r"(?:rm(?: -[rf]+)?|rmdir) \1"),
    )
]
_RESTORING = re.compile(r"git (?:restore|checkout(?: HEAD)?)(?: --)? (?!-)")
_REMOVING = re.compile(r"rm(?: -f)? (?!-)")


def procedure(acts: Iterable[Act]) -> list[Act]:
    """What worked and changed or checked something, in order, without what was taken back."""
    steps: list[Act] = []
    before_correction: list[Act] = []
    for act in acts:
        if _is_correction(act):
            before_correction = list(steps)
        if act.kind in ("ask", "object") or not act.worked:
            continue
        if act.kind == "run" and only_looks(act.text) and not (steps and is_check(act.text)):
            continue
        if undone := _taken_back(steps, act, before_correction):
            steps = [step for number, step in enumerate(steps) if number not in undone]
            continue
        while steps and _is_replaced(steps[-1], act):
            steps.pop()
        steps.append(act)
    return steps


def checks_among(steps: Sequence[Act]) -> list[int]:
    """Their numbers, from 1."""
    return [number for number, step in enumerate(steps, 1) if step.kind == "run" and is_check(step.text)]


def corrections(acts: Sequence[Act]) -> list[str]:
    """What a capable agent would get wrong again. Each is whole, so that its reason stays with it."""
    first = next((act for act in acts if act.kind == "ask"), None)  # which corrects nothing
    return list(dict.fromkeys(act.text.strip() for act in acts if act is not first and _is_correction(act)))


def _is_correction(act: Act) -> bool:
    return act.kind == "object" or (act.kind == "ask" and bool(_CORRECTING.search(act.text.strip())))


def _is_replaced(earlier: Act, act: Act) -> bool:
    """A file that is written anew before any use, or a command that is simply run again."""
    if earlier.place != act.place:
        return False
    if act.kind == "write":
        return earlier.kind in ("write", "edit")
    return act.kind == earlier.kind == "run" and earlier.text == act.text and ">>" not in act.text


def _taken_back(steps: Sequence[Act], act: Act, before_correction: Sequence[Act]) -> set[int]:
    """The indexes of the steps that `act` undoes, if it does nothing else.

    A step was of use if a command ran on its result, unless the user has objected since.
    In doubt both stay, since the author can delete but not restore them.
    """
    undone = _undone(steps, act)
    later = (step for n, step in enumerate(steps) if undone and n > min(undone) and n not in undone)
    for step in (step for step in later if step.kind == "run" and not is_check(step.text)):
        if step not in before_correction or step.text.startswith("git "):
            return set()
    return undone


def _undone(steps: Sequence[Act], act: Act) -> set[int]:
    if act.kind == "delete":
        return _changes_to(steps, [act.place], first="write")
    if act.kind == "edit":
        return _last([_is_opposite(step, act) for step in steps])
    words = _words(act)
    line = " ".join(words)
    for pattern, first in (_RESTORING, None), (_REMOVING, "write"):
        if command := pattern.match(line):
            files = [os.path.join(act.place, word) for word in words[command[0].count(" ") :]]
            if changes := _changes_to(steps, files, first):
                return changes
    if line in ("git reset --hard", "git reset --hard HEAD", "git checkout .", "git restore ."):
        written = {step.place for step in steps if step.kind == "write"}  # which git may not know
        edits = {n for n, step in enumerate(steps) if step.kind == "edit" and step.place not in written}
        return edits if all(_is_within(steps[n].place, act.place) for n in edits) else set()
    pairs = (f"{' '.join(_words(step))}\n{line}" if step.place == act.place else "" for step in steps)
    undone = _last([any(pattern.fullmatch(pair) for pattern in _PAIRS) for pair in pairs])
    changed_since = [step.place for n in undone for step in steps[n + 1 :] if step.kind != "run"]
    named = [os.path.join(act.place, word) for word in words[1:]]
    return set() if any(_is_within(file, path) for file in changed_since for path in named) else undone


def _is_within(file: str, path: str) -> bool:
    return PurePath(os.path.normpath(file)).is_relative_to(os.path.normpath(path))


def _words(act: Act) -> list[str]:
    """Nothing unless it is one command."""
    commands = list(simple_commands(act.text)) if act.kind == "run" and len(act.text) < 1000 else []
    return commands[0] if len(commands) == 1 else []


def _changes_to(steps: Sequence[Act], files: Sequence[str], first: str | None) -> set[int]:
    """Nothing unless each file has some, of which the first is of that kind."""
    found: set[int] = set()
    for file in map(os.path.normpath, files):
        own = [
            n for n, step in enumerate(steps) if step.kind != "run" and os.path.normpath(step.place) == file
        ]
        if not own or first not in (None, steps[own[0]].kind):
            return set()
        found.update(own)
    return found


def _last(matches: Sequence[bool]) -> set[int]:
    numbers = [number for number, is_match in enumerate(matches) if is_match]
    return set(numbers[-1:])


def _is_opposite(step: Act, edit: Act) -> bool:
    def side(act: Act, sign: str) -> list[str]:
        return [line[1:] for line in act.text.split("\n") if line.startswith((sign, " "))]

    is_same_file = step.kind == "edit" and step.place == edit.place and bool(edit.text)
    return is_same_file and (side(step, "+"), side(step, "-")) == (side(edit, "-"), side(edit, "+"))
