"""From an author's answers to a new item's files. `workspace.editing.Editor` saves and links them."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from skillyard.agents.registry import AGENTS
from skillyard.authoring.display import Display, display_files
from skillyard.changes.content import File, leaves, snapshot
from skillyard.checks.lint.fix import fixed
from skillyard.checks.lint.misreading import misreadings
from skillyard.errors import UnusableInput
from skillyard.inventory.items import Kind, is_noise
from skillyard.inventory.naming import check_name, title_of
from skillyard.inventory.parsing import TEMPLATE_KEY, Priority, template_of
from skillyard.planning.texts import composed, scalar
from skillyard.skill import fences
from skillyard.skill.document import Document
from skillyard.skill.limits import PastLimit
from skillyard.skill.source import SKILL_FILE, SkillSource
from skillyard.skill.starter_cases import OUTCOMES_FILE, starter_cases

MAX_DESCRIPTION = 1024

_OUTLINE = "body.md"
_ASK_FIRST = "Unless the user has asked for this skill by name, ask before you start."
_LEAD_IN = re.compile(r"(?i)^(?:(?:(?:do not |don't |never )?use (?:it |this (?:skill )?)?|not )?when\s+)")
PLAIN = "procedure"
WITH_SCRIPT = "checked-procedure"


@dataclass(frozen=True)
class Template:
    name: str
    summary: str
    is_bundled: bool = False
    """A bundled skill has a SKILL.md and works as it is. An outline has only a body."""

    def files(self) -> dict[str, bytes]:
        folder = Path(__file__).parent / ("bundled" if self.is_bundled else "templates") / self.name
        found = leaves(snapshot(folder)).items()
        return {name: leaf.data for name, leaf in found if isinstance(leaf, File) and not is_noise(name)}


TEMPLATES = {
    template.name: template
    for template in (
        Template(PLAIN, "Instructions only: when to use it, the steps, and what not to do."),
        Template(WITH_SCRIPT, "A procedure whose script's exit status decides when it is done."),
        Template("skillyard-creator", "Has the agent interview you, then draft and test a skill.", True),
        Template(
            "verified-regex", "Writes a regular expression and proves it in Node, PHP and Python.", True
        ),
    )
}


class NoteTemplate(NamedTuple):
    """The outline of a new rule or memory."""

    summary: str
    body: str
    priority: Priority | None = None
    has_paths: bool = False


_RULE = "<What to do, in one sentence.>\n\n<Why, so that the agent can judge unforeseen cases.>\n"

NOTE_TEMPLATES = {
    Kind.RULE: {
        "convention": NoteTemplate("Holds for all files in the folder.", _RULE),
        "for-some-files": NoteTemplate("Holds only for files that match a pattern.", _RULE, has_paths=True),
        "prohibition": NoteTemplate(
            "Something that must never happen. It comes before other rules.",
            "Never <what must not happen>. Instead, <what to do>.\n",
            Priority.HIGH,
        ),
    },
    Kind.MEMORY: {
        "fact": NoteTemplate("Something that the code does not show.", "<The fact, and how it is known.>\n"),
        "decision": NoteTemplate(
            "What was decided, and why.",
            "Decided: <what>.\n\nBecause: <why>.\n\nTurned down: <the alternatives>.\n",
        ),
    },
}


@dataclass(frozen=True)
class Answers:
    name: str
    description: str = ""
    """What it does. A bundled skill has one of its own."""
    use_when: str = ""
    not_when: str = ""
    template: str = PLAIN
    body: str | None = None
    """In place of the template's. One with frontmatter of its own is the whole SKILL.md."""
    manual_only: bool = False
    display: Display | None = None
    """With this, the skill gets an `agents/openai.yaml`."""


def files_for(answers: Answers) -> dict[str, bytes]:
    """By path in the skill's folder, as `workspace.requests.Create` takes them. Raises UnusableInput."""
    check_name(answers.name, "skill")
    document = _checked(answers.name, outline(answers))
    if answers.manual_only and not document.disables_model_invocation:
        raise UnusableInput(
            "For a manual-only skill, add `disable-model-invocation: true` to its frontmatter."
        )
    template = TEMPLATES.get(template_of(document) or "") or _template_named(answers.template)
    files = {**template.files(), SKILL_FILE: document.source.data}
    files.pop(_OUTLINE, None)
    if answers.display or document.is_manual_only:
        files.update(display_files(document, answers.display or Display()))
    if not template.is_bundled or document.is_manual_only:
        files.pop(OUTCOMES_FILE, None)
        cases = starter_cases(document.name, document.description or "", manual_only=document.is_manual_only)
        files.update({path: text.encode() for path, text in cases.items()})
    return dict(sorted(files.items()))


def item_text(kind: Kind, name: str, body: str, **fields: Any) -> str:
    """A new item without a template. `fields` are as `composed` takes them. A skill is checked as above."""
    check_name(name, kind)
    text = composed(kind, name, body, **fields)
    if kind is not Kind.SKILL:
        return text
    return _checked(name, text.encode(errors="surrogatepass")).source.data.decode()


def outline(answers: Answers) -> bytes:
    """SKILL.md, unchecked, for an editor."""
    return _text(answers, _template_named(answers.template)).encode(errors="surrogatepass")


def description_of(answers: Answers, default: str = "") -> str:
    """When to use it comes first, since agents cut from the end. The description alone stays as typed."""
    does = answers.description.replace("\r\n", "\n").strip() or default
    when, not_when = _clause(answers.use_when), _clause(answers.not_when)
    if not (when or not_when):
        return does
    parts = when and f"Use when {when}", does, not_when and f"Do not use when {not_when}"
    return " ".join(map(_sentence, filter(None, parts)))


def _clause(answer: str) -> str:
    """People repeat the words of the question, or leave them out."""
    return _LEAD_IN.sub("", answer.strip())


def _sentence(text: str) -> str:
    return text if text[-1] in ".!?。！？" else f"{text}."


def _text(answers: Answers, template: Template) -> str:
    own = _parsed(template.name, template.files()[SKILL_FILE if template.is_bundled else _OUTLINE])
    body = (answers.body or "").removeprefix("\ufeff").replace("\r\n", "\n")
    if has_frontmatter(body):
        if description_of(answers):
            raise UnusableInput("The text has frontmatter of its own. Put the description there.")
        return body
    is_from_template = not body.strip()
    if is_from_template:
        body = own.body if template.is_bundled else f"# {title_of(answers.name)}\n\n{own.text}"
        body = body.replace("\n\n", f"\n\n{_ASK_FIRST}\n\n", 1) if answers.manual_only else body
    needs = own.field_text("compatibility")
    lines = [
        f"name: {scalar(answers.name)}",
        f"description: {scalar(description_of(answers, own.description or ''))}",
        *([f"compatibility: {scalar(needs)}"] if needs else []),
        *(["disable-model-invocation: true"] if answers.manual_only else []),
        *([f"metadata:\n  {TEMPLATE_KEY}: {template.name}"] if is_from_template else []),
    ]
    return "\n".join(["---", *lines, "---", body.rstrip("\n"), ""])


def has_frontmatter(text: str) -> bool:
    """A body may also start with a horizontal rule."""
    bounds = fences.find(text)
    return bool(bounds and re.search(r"(?im)^\W*(name|description)\W*:", text[bounds.start : bounds.end]))


def _checked(name: str, data: bytes) -> Document:
    # Someone who edits the frontmatter by hand may well leave a colon unquoted.
    document = Document.parse(fixed(_parsed(name, data)))
    if not document.description:
        raise UnusableInput("A skill needs a description, which says what it does and when to use it.")
    if (length := len(document.description)) > MAX_DESCRIPTION:
        raise UnusableInput(
            f"The description has {length:,} characters, and {MAX_DESCRIPTION:,} are allowed. "
            "Move the detail to the body."
        )
    if misread := misreadings(document, document.source, AGENTS.values()):
        agent, misreading = next(iter(misread.items()))
        causes = (f"{mistake.cause}; {mistake.fix}" for mistake in document.mistakes)
        cause = next(causes, misreading.cause or misreading.outcome)
        raise UnusableInput(f"{agent.title} would misread the frontmatter: {cause}.")
    return document


def _parsed(name: str, data: bytes) -> Document:
    try:
        data.decode()
        return Document.parse(SkillSource(name, data))
    except UnicodeDecodeError:
        raise UnusableInput("The text is not UTF-8. Set your terminal or editor to UTF-8.") from None
    except PastLimit as error:
        raise UnusableInput(f"The skill cannot be read: {error}.") from None


def _template_named(name: str) -> Template:
    if name not in TEMPLATES:
        raise UnusableInput(f"There is no template {name!r}. Choose from {', '.join(TEMPLATES)}.")
    return TEMPLATES[name]
