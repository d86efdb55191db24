"""From an item's bytes to what it says."""

import re
from collections.abc import Callable
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from skillyard.agents.instructions import RulesFolder
from skillyard.skill import fences, frontmatter
from skillyard.skill.document import Document
from skillyard.skill.fields import Field
from skillyard.skill.saved import SavedText, decode
from skillyard.skill.source import SkillSource
from skillyard.skill.yamltree import Mapping, Scalar, Sequence
from skillyard.util import globs

TEMPLATE_KEY = "template"
"""Under a skill's `metadata`, it names the template that the skill was made from."""

_HEADING = re.compile(r"\s*+#{1,6}[ \t]++(.+)")
_SCOPE_KEYS = ("paths", "globs", "applyto")
_RULE_KEYS = ("title", "description", "name", "priority", "alwaysapply", *_SCOPE_KEYS)
# How other tools, and slips of the hand, say where a rule applies.
_LIKE_A_SCOPE = re.compile(
    r"p[aht]{3}s?|globs?|(file)?(match)?(patterns?|paths?|globs?)|files?|folders?|dirs?|director(y|ies)|scopes?"
    r"|appl(y|ies)(to)?|(in|ex)cludes?|(exclude|ignore)d?(paths|globs|files)|filematch|match(es)?"
)
# How Windsurf, Antigravity and Kiro say when a rule applies.
_MODE_KEYS = ("trigger", "inclusion")
_ALWAYS, _BY_FILE, _ON_REQUEST = (
    ("always", "always_on"),
    ("glob", "filematch"),
    ("manual", "model_decision", "auto"),
)
_MODE = re.compile(
    rf"""(?im)^(?:{"|".join(_MODE_KEYS)}):[ \t"']*(?:{"|".join(_ALWAYS + _BY_FILE + _ON_REQUEST)})["'\s]*$"""
)
_KEY = re.compile(r"""^[ \t]*["']?([\w-]+)["']?[ \t]*[:=]""", re.MULTILINE)
_CONFLICT = re.compile(r"^<{7} .*?^={7}\r?$.*?^>{7} ", re.MULTILINE | re.DOTALL)
_FENCED = re.compile(r"^(```|~~~).*?^\1", re.MULTILINE | re.DOTALL)


class Priority(StrEnum):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"

    @property
    def rank(self) -> int:
        return list(Priority).index(self)


class About(Struct, frozen=True):
    """All that an item's files say, but for its text. It is small enough to keep for every item."""

    name: str | None = None
    description: str = ""
    body_start: int = 0
    priority: Priority = Priority.MEDIUM
    globs: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    unknown_keys: tuple[str, ...] = ()
    """In a rule's frontmatter. They reach no agent."""
    says_when: bool = True
    """False for an agent's own rule file that names no files, and does not say that it is for all."""
    template: str | None = None
    manual_only: bool = False
    unusable: str | None = None


class Unreadable(Exception):
    """The message is the cause, with the fix."""


def about_skill(source: SkillSource) -> About:
    """Raises PastLimit."""
    document = Document.parse(source)
    return About(
        document.name.strip(),
        (document.description or "").strip(),
        document.body_start,
        template=template_of(document),
        manual_only=document.is_manual_only,
        unusable=_encoding_fault(document.saved),
    )


def template_of(document: Document) -> str | None:
    metadata = document.fields["metadata"].node if "metadata" in document.fields else None
    template = metadata.get(TEMPLATE_KEY) if isinstance(metadata, Mapping) else None
    return template.text if isinstance(template, Scalar) else None


def about_note(data: bytes, rule_at: str | None) -> About:
    """For a rule at this path, or with None for a memory. Raises Unreadable and PastLimit."""
    about, fields = _read_note(data, note_frontmatter)
    return about if rule_at is None else _with_scope(about, fields, rule_at)


def about_agents_rule(data: bytes, kind: RulesFolder, path: str) -> About:
    """For a file in an agent's own rules folder, where only that agent's keys count. Raises as above."""
    about, fields = _read_note(data, fences.find)
    scope_key, always_key = kind.scope_key.lower(), (kind.always_key or "").lower()
    known = ("title", "description", "name", scope_key, always_key)
    unknown = tuple(field.key for key, field in fields.items() if key not in known)
    is_always = bool(always_key) and (_text(fields, always_key) or "").strip().lower() == "true"
    written = () if is_always else _globs(fields.get(scope_key))
    written = () if written in (("null",), ("~",)) else written
    if is_always or {"**", "**/*"} & set(written):
        return replace(about, unknown_keys=unknown)
    try:
        about = replace(about, unknown_keys=unknown, globs=written, patterns=globs.anchored(written, path))
    except ValueError as error:
        raise Unreadable(f"in `{kind.scope_key}`, {error}") from None
    is_described = bool((_text(fields, "description") or "").strip())
    return replace(about, says_when=bool(written), manual_only=not is_described)


def is_like_a_scope(key: str) -> bool:
    return bool(_LIKE_A_SCOPE.fullmatch(_plain(key))) or _plain(key) == "alwaysapply"


def _read_note(data: bytes, find: Callable[[str], fences.Fences | None]) -> tuple[About, dict[str, Field]]:
    saved = decode(data)
    if fault := _encoding_fault(saved):
        raise Unreadable(fault)
    if "\0" in saved.text:
        raise Unreadable("it holds a NUL byte; save it as UTF-8 text")
    if "<<<<<<< " in saved.text and _CONFLICT.search(_FENCED.sub("", saved.text)):
        raise Unreadable("it holds a merge conflict; keep the lines that you want, and delete the markers")
    bounds = find(saved.text)
    fields, mistakes = frontmatter.read(saved.text, bounds.start, bounds.end) if bounds else ({}, [])
    if fatal := [mistake for mistake in mistakes if not mistake.splices]:
        raise Unreadable(f"{fatal[0].cause}; {fatal[0].fix}")
    fields = {key.lower(): field for key, field in fields.items()}
    is_frontmatter = bounds and (fields or not saved.text[bounds.start : bounds.end].strip())
    body_start = bounds.body_start if bounds and is_frontmatter else 0
    heading = _HEADING.match(saved.text, body_start)
    title = _text(fields, "title") or _text(fields, "description") or (heading[1] if heading else "")
    return About(description=" ".join(title.split()), body_start=body_start), fields


def note_frontmatter(text: str) -> fences.Fences | None:
    """Of a rule or memory. What stands between two `---` lines and sets nothing is part of the text."""
    if not (bounds := fences.find(text)):
        return None
    inner = text[bounds.start : bounds.end]
    keys = [_plain(key) for key in _KEY.findall(inner)]
    is_settings = any(key in _RULE_KEYS or _LIKE_A_SCOPE.fullmatch(key) for key in keys)
    return (
        bounds if is_settings or _MODE.search(inner) or not inner.strip() or inner.startswith("{") else None
    )


def _plain(key: str) -> str:
    return re.sub("[-_]", "", key.lower())


def _with_scope(about: About, fields: dict[str, Field], path: str) -> About:
    unknown = [field.key for key, field in fields.items() if key not in (*_RULE_KEYS, *_MODE_KEYS)]
    if scope := next((key for key in unknown if _LIKE_A_SCOPE.fullmatch(_plain(key))), None):
        raise Unreadable(f"`{scope}` is not a key of a rule; list the files that it applies to under `paths`")
    about = replace(about, unknown_keys=tuple(unknown))
    priority = (_text(fields, "priority") or Priority.MEDIUM).strip().lower()
    if priority not in list(Priority):
        raise Unreadable(f"`priority` is {priority}; write high, medium or low")
    written = tuple(glob for key in _SCOPE_KEYS for glob in _globs(fields.get(key)))
    _check_mode(fields, has_patterns=bool(written))
    if written in (("**",), ("**/*",)):
        written = ()
    elif not written and (_text(fields, "alwaysapply") or "").strip().lower() == "false":
        raise Unreadable("`alwaysApply` is false, but no `paths` say when it applies; add them")
    try:
        return replace(
            about, priority=Priority(priority), globs=written, patterns=globs.anchored(written, path)
        )
    except ValueError as error:
        raise Unreadable(f"in `paths`, {error}") from None


def _check_mode(fields: dict[str, Field], *, has_patterns: bool) -> None:
    for key in (key for key in _MODE_KEYS if key in fields):
        mode = (fields[key].text or "").strip()
        if mode.lower() in _BY_FILE and not has_patterns:
            raise Unreadable(f"`{key}` is {mode}, but no `paths` say when it applies; add them")
        if mode.lower() not in (*_ALWAYS, *_BY_FILE):
            raise Unreadable(
                f"`{key}` is {mode}, but no rule waits for a request; make it a skill, or delete that line"
            )


def _globs(field: Field | None) -> tuple[str, ...]:
    if field is None:
        return ()
    nodes = field.node.items if isinstance(field.node, Sequence) else [field.node]
    texts = [node.text for node in nodes if isinstance(node, Scalar)]
    # YAML takes `*.py` for an alias, and the repair then makes one text of a whole list.
    if len(texts) < len(nodes) or any(text.startswith("[*") for text in texts):
        raise Unreadable(f'`{field.key}` is not a list of patterns; put each in quotes: ["*.py", "src/**"]')
    patterns = (node.text for node in nodes if isinstance(node, Scalar) and node.value is not None)
    return tuple(glob for text in patterns for glob in globs.split(text))


def _text(fields: dict[str, Field], key: str) -> str | None:
    return fields[key].text if key in fields else None


def _encoding_fault(saved: SavedText) -> str | None:
    mistake = saved.mistake
    return f"{mistake.cause}; {mistake.fix}" if mistake and not mistake.fixable else None
