"""A skill as its author means it: fields with their positions, the body, and the mistakes on the way."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from skillyard.skill import entries, fences, frontmatter
from skillyard.skill.fields import Field, truth_of
from skillyard.skill.mistakes import Mistake, MistakeKind
from skillyard.skill.quoting import quoted
from skillyard.skill.saved import SavedText, decode
from skillyard.skill.source import SkillSource
from skillyard.skill.splice import Splice, line_start
from skillyard.util.line_ends import newline_of

_IMPLICIT_INVOCATION = re.compile(
    r"^[^#\n]*?(?P<key>allow[_-]?implicit[_-]?invocation):[ \t]*+(?P<value>[\w\"']++)",
    re.MULTILINE | re.IGNORECASE,
)
_PLAIN_NAME = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)+|(?!true$|false$|null$)[a-z][a-z0-9]*")
_PASTED_CODE_BLOCK = re.compile(r"\s*+`{3,}+\w*+\s++---")


class Sidecar(NamedTuple):
    """`agents/openai.yaml`."""

    saved: SavedText
    mistakes: list[Mistake]
    manual_only_at: tuple[int, int] | None
    """Where it asks that the model not start the skill, if it does."""


class Document(NamedTuple):
    source: SkillSource
    saved: SavedText
    fields: dict[str, Field]
    body_start: int
    mistakes: list[Mistake]
    sidecar: Sidecar | None

    @classmethod
    def parse(cls, source: SkillSource) -> "Document":
        """Raises PastLimit. Any other fault becomes a mistake."""
        saved = decode(source.data)
        mistakes = [saved.mistake] if saved.mistake else []
        if bounds := fences.find(saved.text):
            fields, field_mistakes = frontmatter.read(saved.text, bounds.start, bounds.end)
            if all(mistake.splices for mistake in field_mistakes):
                field_mistakes += _missing_fields(fields, source.folder_name, saved.text, bounds.start)
            inner = [*bounds.mistakes, *field_mistakes]
            is_delimited = all(mistake.fixable for mistake in bounds.mistakes)
            mistakes += inner if is_delimited else [replace(mistake, fixable=False) for mistake in inner]
        else:
            fields = {}
            mistakes.append(_missing_frontmatter(saved.text))
        sidecar = None if source.openai_yaml is None else _sidecar(source.openai_yaml)
        return cls(source, saved, fields, bounds.body_start if bounds else 0, mistakes, sidecar)

    @property
    def text(self) -> str:
        return self.saved.text

    @property
    def body(self) -> str:
        return self.saved.text[self.body_start :]

    @property
    def name(self) -> str:
        return self.field_text("name") or self.source.folder_name

    @property
    def description(self) -> str | None:
        return self.field_text("description")

    @property
    def disables_model_invocation(self) -> bool:
        written = self.field_text("disable-model-invocation")
        return written is not None and truth_of(written) is True

    @property
    def forbids_implicit_invocation(self) -> bool:
        return bool(self.sidecar and self.sidecar.manual_only_at)

    @property
    def is_manual_only(self) -> bool:
        """Whether the author asks, in any agent's way, that the model not start the skill."""
        return self.disables_model_invocation or self.forbids_implicit_invocation

    @property
    def all_mistakes(self) -> list[Mistake]:
        return self.mistakes + (self.sidecar.mistakes if self.sidecar else [])

    def field_text(self, key: str) -> str | None:
        """None if the field is missing, blank or not text."""
        text = self.fields[key].text if key in self.fields else None
        return text if text and not text.isspace() else None

    def without(self, mistakes: Collection[Mistake]) -> SkillSource:
        """The skill's files with these mistakes mended."""
        own = [mistake for mistake in self.mistakes if mistake in mistakes]
        source = replace(self.source, data=self.saved.edited(own))
        if self.sidecar:
            own = [mistake for mistake in self.sidecar.mistakes if mistake in mistakes]
            return replace(source, openai_yaml=self.sidecar.saved.edited(own))
        return source


def _missing_frontmatter(text: str) -> Mistake:
    trial = Splice(0, 0, "---\nname: trial\ndescription: Trial.\n---\n")
    cause = "the file has no frontmatter"
    fix = "start the file with `name:` and `description:` lines between two `---` lines"
    if _PASTED_CODE_BLOCK.match(text):
        cause, fix = "the frontmatter is inside a code block", "delete the two ``` lines"
    return Mistake(MistakeKind.FRONTMATTER, cause, fix, 0, 0, (trial,), fixable=False)


def _missing_fields(fields: dict[str, Field], folder_name: str, text: str, start: int) -> list[Mistake]:
    mistakes = []
    name = folder_name if _PLAIN_NAME.fullmatch(folder_name) else quoted(folder_name)
    for key, value, fix in (
        ("name", name, f"write `name: {name}`"),
        ("description", "Trial.", "say what the skill does and when to use it"),
    ):
        field = fields.get(key)
        if field is None:
            cause, splice = f"there is no `{key}`", _insertion(f"{key}: {value}", fields, text, start)
        elif (
            text[field.start : field.end].strip("\"' ") in ("", "~", "null")
            and not (field.text or "").strip()
        ):
            space = " " if text[field.start - 1] == ":" else ""
            cause, splice = f"`{key}` is empty", Splice(field.start, field.end, space + value)
        else:
            continue
        place = field.key_start if field else start
        fixable = key == "name" and folder_name.isprintable() and "description" in fields
        mistakes.append(Mistake(MistakeKind.MISSING_FIELD, cause, fix, place, place, (splice,), fixable))
    return mistakes


def _insertion(pair: str, fields: dict[str, Field], text: str, start: int) -> Splice:
    """A new first field, laid out as the others are."""
    first = min((field.key_start for field in fields.values()), default=start)
    if text[start:first].strip() == "{":
        return Splice(first, first, f"{pair}, ")
    return Splice(start, start, text[line_start(text, first) : first] + pair + newline_of(text))


def _sidecar(data: bytes) -> Sidecar:
    saved = decode(data)
    found, mistakes = entries.split(saved.text, 0, len(saved.text))
    mistakes += [mistake for entry in found for mistake in entry.mistakes]
    if saved.mistake:
        mistakes.append(saved.mistake)
    switch = _IMPLICIT_INVOCATION.search(saved.text)
    if not switch or truth_of(switch["value"]) is not False:
        return Sidecar(saved, mistakes, None)

    key, place = "allow_implicit_invocation", switch.span("key")
    mistakes += frontmatter.switch_mistakes(key, switch["value"], switch.start("value"))
    if switch["key"] != key:
        cause = f"`{switch['key']}` is not the key `{key}`"
        mistakes.append(MistakeKind.MISSPELT_KEY.mended_by([Splice(*place, key)], cause, f"write `{key}`"))
    if place[0] == switch.start():
        nesting = Splice(place[0], place[0], f"policy:{newline_of(saved.text)}  ")
        fixable = all(entry.key != "policy" for entry in found)
        cause = f"`{key}` is not inside `policy`"
        mistakes.append(
            Mistake(MistakeKind.MISSPELT_KEY, cause, "indent it below `policy:`", *place, (nesting,), fixable)
        )
    return Sidecar(saved, mistakes, place)
