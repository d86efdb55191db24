"""One question to a runner's model, in an empty project: for a verdict, a rewrite or a draft."""

import json
import re
from contextlib import suppress
from threading import Event
from typing import TypeVar

import msgspec

from skillyard.agents.turns import Transcript, Turn
from skillyard.evals.runners import Runner
from skillyard.skill.document import Document
from skillyard.util.throwaway import throwaway

T = TypeVar("T")

_SECONDS = 300
_MOST_CHARACTERS_OF_A_BODY = 8000


def ask(runner: Runner, prompt: str, stop: Event) -> Transcript:
    with throwaway() as top:
        stage = runner.stage(top, (), None, stop)
        turn = Turn(stage.environment, prompt, runner.access, hides_gated=True)
        return runner.play(turn, stage, _SECONDS).transcript


def reply_as(kind: type[T], answer: str, brackets: str = "{}") -> T | None:
    """The JSON in an answer, from its first bracket to its last, also if a fence or a sentence is around."""
    with suppress(ValueError):
        start, end = answer.index(brackets[0]), answer.rindex(brackets[1])
        return msgspec.json.decode(answer[start : end + 1], type=kind)
    return None


def about_skill(name: str, document: Document) -> dict[str, str]:
    body = document.body[:_MOST_CHARACTERS_OF_A_BODY]
    return {"name": name, "description": document.description or "", "instructions": body}


def as_material(data: object) -> str:
    """With JSON's own escapes, so that the agent finds no `@file` or `::skill` in it to load."""
    text = json.dumps(data, indent=1, ensure_ascii=False)
    return re.sub(r"@|(?<!\w):(?=:)", lambda mark: f"\\u{ord(mark[0]):04x}", text)
