"""One question to a runner's model, in an empty project: for a verdict, a rewrite or a draft."""

import json
import re
from contextlib import suppress
from threading import Event
from typing import TypeVar

import msgspec

from skillyard.agents.turns import Transcript, Turn
from skillyard.evals.copies import Files
from skillyard.evals.runners import Runner
from skillyard.skill.document import Document
from skillyard.skill.source import SKILL_FILE, SkillSource
from skillyard.util.throwaway import throwaway

T = TypeVar("T")

_SECONDS = 300
_MOST_CHARACTERS_OF_A_BODY = 8000


def ask(runner: Runner, prompt: str, stop: Event) -> Transcript:
    with throwaway() as top:
        stage = runner.stage(top, (), None, stop)
        turn = Turn(stage.environment, prompt, runner.access, hides_gated=True)
        return runner.play(turn, stage, _SECONDS).transcript


def reply_as(kind: type[T], answer: str) -> T | None:
    """The JSON object in an answer, also if a code fence or a sentence is around it."""
    with suppress(ValueError):
        return msgspec.json.decode(answer[answer.index("{") : answer.rindex("}") + 1], type=kind)
    return None


def about_skill(name: str, files: Files) -> dict[str, str]:
    document = Document.parse(SkillSource(name, files[SKILL_FILE].data))
    body = document.body[:_MOST_CHARACTERS_OF_A_BODY]
    return {"name": name, "description": document.description or "", "instructions": body}


def as_material(data: object) -> str:
    """With JSON's own escapes, so that the agent finds no `@file` or `::skill` in it to load."""
    text = json.dumps(data, indent=1, ensure_ascii=False)
    return re.sub(r"@|(?<!\w):(?=:)", lambda mark: f"\\u{ord(mark[0]):04x}", text)
