"""Starter cases for a skill, as the contents of files."""

import json
import re
from collections.abc import Sequence

from skillyard.skill.source import SUITE_FOLDER

TRIGGERS_FILE, OUTCOMES_FILE = f"{SUITE_FOLDER}/eval_queries.json", f"{SUITE_FOLDER}/evals.json"

_UNRELATED = ("What is the difference between a process and a thread?", "Suggest a name for a grey cat.")
_WHEN = re.compile(r"\b(?:use|trigger)\w*(?: this| it)?(?: skill)? (?:when(?:ever)?|for|if)\b:?", re.I)
_EXCLUSION = re.compile(
    rf"\b(?:do not|don['’]t|never|(?:should|must) not be) ({_WHEN.pattern}.*?)(?:\. |$)", re.I
)
_NEXT_OCCASION = re.compile(r"; |,? or (?:(?:when|if) |(?=\S+ \S+ \S))")  # not the `or` in "added or changed"
_ASKER = re.compile(
    r"^(?:(?:the |a )?user |someone |you are |you're )?(?:ask\w*|want\w*|need\w*) (for|to|about) "
)


def starter_cases(
    name: str,
    description: str,
    *,
    should_fire: Sequence[str] = (),
    should_not_fire: Sequence[str] = (),
    request: str | None = None,
    expectations: Sequence[str] = (),
    manual_only: bool = False,
) -> dict[str, str]:
    """By path below the skill's folder. Prompts that are not given are guessed from the description.

    `request` is a task that the skill should do well, and `expectations` say in prose what a good result has.
    A skill that only the user may start must not fire even on a prompt that fits it.
    """
    description = " ".join(description.split())
    near_misses = [one for exclusion in _EXCLUSION.findall(description) for one in _requests(exclusion)]
    description = _EXCLUSION.sub("", description).strip()
    prompts = should_fire or ([request] if request else _requests(description))
    prompts = prompts or [_as_request(name.replace("-", " "))]
    others = should_not_fire or near_misses or _UNRELATED
    if manual_only:
        return {TRIGGERS_FILE: as_json(trigger_entries([], [*prompts, *others]))}
    triggers, does = trigger_entries(prompts, others), _WHEN.split(description)[0].strip(" .")
    outcome = {
        "id": 1,
        "prompt": request or prompts[0],
        "assertions": list(expectations)
        or [f"The work fits this description: {does or description or name}."],
    }
    files = {TRIGGERS_FILE: triggers, OUTCOMES_FILE: {"skill_name": name, "evals": [outcome]}}
    return {path: as_json(data) for path, data in files.items()}


def trigger_entries(should_fire: Sequence[str], should_not_fire: Sequence[str]) -> list[dict[str, object]]:
    kinds = (True, should_fire), (False, should_not_fire)
    return [{"query": prompt, "should_trigger": wanted} for wanted, prompts in kinds for prompt in prompts]


def as_json(data: object) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def _requests(description: str) -> list[str]:
    """One for each occasion that it names, or else one for what it does."""
    does, *when = (part.strip(" .;,") for part in _WHEN.split(description, maxsplit=1))
    occasions = _NEXT_OCCASION.split(when[0].partition(". ")[0]) if when else [does]
    return list(map(_as_request, filter(None, occasions)))


def _as_request(occasion: str) -> str:
    if asked := _ASKER.match(occasion):
        opening = {"for": "I need", "to": "Please", "about": "Tell me about"}[asked[1]]
        return f"{opening} {occasion[asked.end() :]}."
    return f"Help me with this: {occasion}."
