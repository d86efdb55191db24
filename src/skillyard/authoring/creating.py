"""From an author's answers to a new skill's files. `workspace.editing.Editor` saves and links them."""

import json
import re
from dataclasses import dataclass

from skillyard.authoring.catalog import PLAIN, Template, template_named
from skillyard.authoring.names import check_name, title_of
from skillyard.errors import UnusableInput
from skillyard.lint.fix import fixed
from skillyard.skill import fences
from skillyard.skill.document import Document
from skillyard.skill.limits import PastLimit
from skillyard.skill.quoting import quoted
from skillyard.skill.source import OPENAI_FILE, SKILL_FILE, SkillSource
from skillyard.workspace.parsing import TEMPLATE_KEY
from skillyard.workspace.texts import scalar

MAX_DESCRIPTION = 1024

_OUTLINE = "body.md"
_SIDECAR = "/".join(OPENAI_FILE)
_LEAD_IN = re.compile(r"(?i)^(?:(?:do not |don't |never )?use (?:it |this (?:skill )?)?|not )?(?:when\s+)?")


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
    openai_yaml: bool = False


def files_for(answers: Answers) -> dict[str, bytes]:
    """By path in the skill's folder, as `workspace.requests.Create` takes them. Raises UnusableInput."""
    check_name(answers.name, "skill")
    template = template_named(answers.template)
    files = template.files()
    own = _parsed(template.name, files.pop(SKILL_FILE if template.is_bundled else _OUTLINE))
    # Someone who edits the frontmatter by hand may well leave a colon unquoted.
    source = fixed(_parsed(answers.name, _encoded(_text(answers, template, own))))
    document = Document.parse(source)
    _check(document, answers)
    files[SKILL_FILE] = source.data
    if answers.openai_yaml or document.is_manual_only:
        files[_SIDECAR] = _sidecar(document).encode()
    if not template.is_bundled or document.is_manual_only:
        files.update(_starter_cases(document, answers))
    return dict(sorted(files.items()))


def description_of(answers: Answers, default: str = "") -> str:
    """The description alone stays as it was typed."""
    parts = [answers.description.replace("\r\n", "\n").strip() or default]
    for opening, answer in ("Use when", answers.use_when), ("Do not use when", answers.not_when):
        if clause := _LEAD_IN.sub("", answer.strip()):
            parts = [*map(_sentence, filter(None, parts)), _sentence(f"{opening} {clause}")]
    return " ".join(parts)


def _sentence(text: str) -> str:
    return text if text[-1] in ".!?。！？" else f"{text}."


def _text(answers: Answers, template: Template, own: Document) -> str:
    body = (answers.body or "").removeprefix("\ufeff").replace("\r\n", "\n")
    if has_frontmatter(body):
        if description_of(answers):
            raise UnusableInput("The text has frontmatter of its own. Put the description there.")
        return body
    if not body.strip():
        body = own.body if template.is_bundled else f"# {title_of(answers.name)}\n\n{own.text}"
    needs = own.field_text("compatibility")
    lines = [
        f"name: {scalar(answers.name)}",
        f"description: {scalar(description_of(answers, own.description or ''))}",
        *([f"compatibility: {scalar(needs)}"] if needs else []),
        *(["disable-model-invocation: true"] if answers.manual_only else []),
        f"metadata:\n  {TEMPLATE_KEY}: {template.name}",
    ]
    return "\n".join(["---", *lines, "---", body.rstrip("\n"), ""])


def has_frontmatter(text: str) -> bool:
    """A body may also start with a horizontal rule."""
    bounds = fences.find(text)
    return bool(bounds and re.search(r"(?im)^\W*(name|description)\W*:", text[bounds.start : bounds.end]))


def _check(document: Document, answers: Answers) -> None:
    if not document.description:
        raise UnusableInput("A skill needs a description, which says what it does and when to use it.")
    if (length := len(document.description)) > MAX_DESCRIPTION:
        raise UnusableInput(
            f"The description has {length:,} characters, and {MAX_DESCRIPTION:,} are allowed. "
            "Move the detail to the body."
        )
    if answers.manual_only and not document.disables_model_invocation:
        raise UnusableInput(
            "For a manual-only skill, add `disable-model-invocation: true` to its frontmatter."
        )


def _sidecar(document: Document) -> str:
    summary = re.split(r"(?<=[.!?])\s|(?<=[。！？])|\n", document.description or "", maxsplit=1)[0]
    policy = "policy:\n  allow_implicit_invocation: false\n" if document.is_manual_only else ""
    return (
        f"interface:\n  display_name: {quoted(title_of(document.name))}\n"
        f"  short_description: {quoted(summary)}\n{policy}"
    )


def _starter_cases(document: Document, answers: Answers) -> dict[str, bytes]:
    wanted = answers.use_when.strip() or document.description
    cases = [{"prompt": wanted, "should_trigger": not document.is_manual_only}]
    if unwanted := answers.not_when.strip():
        cases.append({"prompt": unwanted, "should_trigger": False})
    return {"evals/evals.json": _encoded(json.dumps({"evals": cases}, indent=2, ensure_ascii=False) + "\n")}


def _parsed(name: str, data: bytes) -> Document:
    try:
        return Document.parse(SkillSource(name, data))
    except PastLimit as error:
        raise UnusableInput(f"The skill cannot be read: {error}.") from None


def _encoded(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:
        raise UnusableInput("The text is not UTF-8. Set your terminal or editor to UTF-8.") from None
