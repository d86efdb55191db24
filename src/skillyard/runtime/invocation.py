"""The skills that a prompt asks for by name: `$name`, `/name`, `@name` or `::name`."""

import re
from collections.abc import Iterator, Mapping

from skillyard.errors import Refusal, UnusableInput
from skillyard.runtime.skills import Skill
from skillyard.search import markers, prose
from skillyard.search.words import is_cjk
from skillyard.util.names import composed, folded
from skillyard.util.wording import joined

_MENTION = re.compile(r"([$/@])([^\W_](?:\w|[-:.](?=\w)){0,200}+)(?![/\\@=(\[\w])")
_WRAPPERS = "([\"'“‘*"


def invoked(prompt: str, skills: Mapping[str, Skill]) -> list[Skill]:
    """Raises if the prompt asks for a skill that the user cannot start, so that it is not run without."""
    names = list(_mentioned(prompt, skills))
    for found in markers.resolve(markers.find(prompt), ((name, name) for name in skills)):
        if len(found.matches) > 1:
            raise UnusableInput(f"::{found.name} fits {joined(found.matches)}. Give the whole name.")
        if not found.matches:
            hint = f"Similar names: {', '.join(found.near)}." if found.near else "Put code in backticks."
            raise UnusableInput(f"No skill is named {found.name}. {hint}")
        names += found.matches
    chosen = [skills[name] for name in dict.fromkeys(names)]
    for skill in chosen:
        if skill.disabled:
            raise Refusal(f"The skill {skill.name} is disabled.")
        if skill.model_only:
            raise Refusal(f"Only the model may start {skill.name}: it says `user-invocable: false`.")
    return chosen


def arguments_in(prompt: str, skill: Skill) -> str:
    """The prompt, less the invocation that opens it."""
    opening = rf"\A\ufeff?\s*(?:[$/@]|::){re.escape(skill.name)}(?:\s+|\Z)"
    return re.sub(opening, "", prompt, flags=re.IGNORECASE).strip()


def _mentioned(prompt: str, skills: Mapping[str, Skill]) -> Iterator[str]:
    """These signs also start variables, paths and handles, so only a skill's very name counts."""
    by_spelling = {folded(name): name for name in skills}
    for paragraph in prose.paragraphs(composed(prompt).lstrip("\ufeff").lstrip()):
        if all(line.startswith(("    ", "\t")) for line in paragraph.split("\n")):
            continue
        for found in _MENTION.finditer(paragraph):
            sign, word = found.groups()
            before = paragraph[max(found.start() - 8, 0) : found.start()].rstrip(_WRAPPERS)[-1:]
            starts_word = not before or before.isspace() or is_cjk(before)
            is_variable = sign == "$" and word.isupper()
            if starts_word and not is_variable and (name := by_spelling.get(word.casefold())):
                yield name
