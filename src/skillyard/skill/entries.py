"""Splits YAML into its top-level `key: value` entries, by the parser if it is valid and else by its lines."""

import re

from msgspec import Struct, field

from skillyard.skill import yamltree
from skillyard.skill.fields import KNOWN_FIELDS, MAPPING_FIELDS, PROSE_FIELDS, TEXT_FIELDS, intended_key
from skillyard.skill.limits import MAX_FIELDS, PastLimit
from skillyard.skill.mistakes import Mistake, MistakeKind
from skillyard.skill.quoting import requoted, why_not_text
from skillyard.skill.splice import Splice, line_end, next_line, spliced
from skillyard.skill.yamltree import Mapping, Scalar, YamlError, YamlNode

_QUOTE_IT = "put the whole value in quotes"
_KEY = re.compile(r"(?P<indent>[ \t]*+)(?P<key>\w[\w.-]*+)[ \t]*+(?P<colon>[:：=]\u00a0?)(?P<gap>[ \t]*+)")
_LEADING_TABS = re.compile(r"^ *+\t[ \t]*+", re.MULTILINE)
_NESTED_VALUE = re.compile(
    r"^(?P<indent>[ \t]*+)(?:(?:- )?[\w.-]++:|-(?! ++[\w.-]++:\s))[ \t]++"
    r"(?:[|>][-+\d]*+\s*?\n(?:(?P=indent)[ \t][^\n]*+\n|\r?\n)*+|(?P<value>[^\r\n]*\S))",  # skips block text
    re.MULTILINE,
)
_BLOCK_HEADER = re.compile(r"[|>][-+\d]*+\s*?\n")
_OPEN_BRACKET = re.compile(r"\[[^\]]*+|\{[^}]*+")
_COMMENT = re.compile(r"(?<=\S)[ \t]++# [^\n]*+\Z")
_COMMENT_AFTER_PROSE = re.compile(r"(?:(?<=\S)[ \t]{2,}+|(?<=[\"']) )# [^\n]*+\Z")
# A field that was mistyped, or a comment or conflict marker, rather than a further line of text.
_FOREIGN_LINE = re.compile(r"\n(?:[\w.-]++(?::(?!//)| *+=)|//|<!--|[<=>]{7})")
_NESTED_KEY = re.compile(r"\n[ \t]++[\w.-]++:")


class YamlEntry(Struct):
    key: str
    key_start: int
    start: int
    end: int
    """The value is `text[start:end]`."""
    node: YamlNode | None = None
    base: int | None = None
    """What to add to the node's offsets to get the file's. None if the value had to be mended first."""
    mistakes: list[Mistake] = field(default_factory=list)

    def requote(self, text: str, cause: str, *, fixable: bool = True, breach: bool = True) -> None:
        """Takes the value for text, as it was typed."""
        replacement = requoted(text[self.start : self.end])
        splice = Splice(self.start, self.end, replacement)
        cause = f"`{self.key}` needs quoting: {cause}"
        fix = _QUOTE_IT
        if not fixable:
            fix = "give each field a `key: value` line of its own, and put each piece of text in quotes"
        self.mistakes.append(
            Mistake(MistakeKind.UNQUOTED_TEXT, cause, fix, *splice[:2], (splice,), fixable, breach)
        )
        self.node, self.base = _value_of(f"key: {replacement}\n"), None


def split(text: str, start: int, end: int) -> tuple[list[YamlEntry], list[Mistake]]:
    """The entries of `text[start:end]`, and the mistakes that belong to none of them. Raises PastLimit."""
    try:
        root = yamltree.parse(text[start:end])
    except YamlError as error:
        cause, place = error.problem, start + error.offset
    else:
        if root is None:
            return [], []
        if isinstance(root, Mapping):
            _check_count(len(root.pairs), "fields")
            return [_parsed(key, value, start) for key, value in root.pairs if isinstance(key, Scalar)], []
        cause, place = "it is not a list of `key: value` lines", start

    entries = _by_lines(text, start, end)
    _check_count(len(entries), "fields")
    for entry in entries:
        _make_out(entry, text, start)
    _check_count(sum(len(entry.mistakes) for entry in entries), "faults")
    mending = [splice for entry in entries for mistake in entry.mistakes for splice in mistake.splices]
    if yamltree.is_mapping(spliced(text[start:end], mending, start)):
        return entries, []
    mistake = Mistake(
        MistakeKind.INVALID_YAML, f"invalid YAML: {cause}", "correct the syntax", place, place, fixable=False
    )
    for entry in entries:
        entry.mistakes.clear()  # guesses that did not add up to valid YAML
    return entries, [mistake]


def _check_count(count: int, things: str) -> None:
    if count > MAX_FIELDS:
        raise PastLimit(f"YAML with more {things} than Skillyard's limit of {MAX_FIELDS:,}")


def _parsed(key: Scalar, value: YamlNode, base: int) -> YamlEntry:
    if value.start < key.end:  # an alias, whose node lies at its anchor
        return YamlEntry(key.text, base + key.start, base + key.end, base + key.end, value)
    return YamlEntry(key.text, base + key.start, base + value.start, base + value.end, value, base)


def _by_lines(text: str, offset: int, end: int) -> list[YamlEntry]:
    entries: list[YamlEntry] = []
    after_break = False
    while offset < end:
        line = text[offset : min(line_end(text, offset), end)]
        key = _KEY.match(text, offset, offset + len(line))
        if key and _starts_entry(key, text, entries[-1] if entries else None):
            entries.append(_opened(key, max(key.end(), offset + len(line.rstrip(" \t")))))
            after_break = False
        elif not line.strip() or line.startswith("#"):
            after_break = True
        elif entries and not line.lstrip().startswith("# ") and (line[0] in " \t-" or not after_break):
            if entries[-1].start == entries[-1].end:
                entries[-1].start = offset + len(line) - len(line.lstrip(" \t"))
            entries[-1].end = offset + len(line.rstrip(" \t"))
        offset = next_line(text, offset)
    return entries


def _starts_entry(key: re.Match[str], text: str, previous: YamlEntry | None) -> bool:
    if key["indent"]:  # a field indented by accident, right below one that has its value on its own line
        typed = text[previous.key_start : previous.end] if previous else ""
        has_inline_value = "\n" not in typed and re.search(r":\s+[^\s|>#&]", typed)
        return key["key"] in KNOWN_FIELDS and bool(has_inline_value)
    return _is_well_separated(key) or intended_key(key["key"]) is not None


def _is_well_separated(key: re.Match[str]) -> bool:
    return key["colon"] == ":" and bool(key["gap"] or key.end() == key.endpos)


def _opened(key: re.Match[str], end: int) -> YamlEntry:
    entry = YamlEntry(key["key"], key.start("key"), key.end(), end)
    if key["indent"]:
        splice = Splice(*key.span("indent"), "")
        cause = f"`{entry.key}` is indented"
        entry.mistakes.append(
            MistakeKind.INVALID_YAML.mended_by([splice], cause, "start it at the left edge")
        )
    if not _is_well_separated(key):
        splice = Splice(key.end("key"), key.end(), ": ")
        cause = f"`{entry.key}` is not followed by `:` and a space"
        entry.mistakes.append(MistakeKind.INVALID_YAML.mended_by([splice], cause, "write `: `"))
    return entry


def _make_out(entry: YamlEntry, text: str, yaml_start: int) -> None:
    """Gives the entry the value that its author means, trying the least intrusive readings first."""
    typed = text[entry.start : entry.end]
    on_own_line = "\n" in text[entry.key_start : entry.start]
    offset = line_end(text, entry.key_start) if on_own_line else entry.start
    lines = text[offset : entry.end] + "\n"

    def parses_with(*mistakes: Mistake) -> bool:
        splices = [splice for mistake in mistakes for splice in mistake.splices]
        entry.node = _value_of("key: " + spliced(lines, splices, offset))
        if entry.node and mistakes:
            entry.mistakes += mistakes
        elif entry.node:
            entry.base = offset - len("key: ")
            entry.end = min(entry.end, max(entry.start, entry.base + entry.node.end))  # without a comment
        return entry.node is not None

    if parses_with() or _is_alias(typed, text[yaml_start : entry.key_start]):
        return
    tabs = _tab_mistakes(lines, offset)
    if tabs and parses_with(*tabs):
        return
    is_text = intended_key(entry.key) in TEXT_FIELDS
    if on_own_line and not is_text:
        parses_with(*tabs, *_nested_mistakes(lines, offset))
    elif typed and not _BLOCK_HEADER.match(typed) and (is_text or not _OPEN_BRACKET.fullmatch(typed)):
        is_prose = intended_key(entry.key) in PROSE_FIELDS
        if comment := (_COMMENT_AFTER_PROSE if is_prose else _COMMENT).search(typed):
            entry.end -= len(comment[0])
        entry.requote(text, why_not_text(typed), fixable=_is_surely_text(intended_key(entry.key), typed))


def _is_surely_text(key: str | None, typed: str) -> bool:
    if _FOREIGN_LINE.search(typed) or (key not in PROSE_FIELDS and _NESTED_KEY.search(typed)):
        return False
    return key in TEXT_FIELDS or (key not in MAPPING_FIELDS and typed[0] not in "[{\"'")


def _is_alias(typed: str, earlier: str) -> bool:
    return any(f"&{name}" in earlier for name in re.findall(r"(?<!\S)\*([\w-]+)$", typed, re.MULTILINE))


def _tab_mistakes(lines: str, offset: int) -> list[Mistake]:
    splices = [
        Splice(offset + tabs.start(), offset + tabs.end(), tabs[0].replace("\t", "  "))
        for tabs in _LEADING_TABS.finditer(lines)
    ]
    cause = "YAML does not allow tabs as indentation"
    return [MistakeKind.INVALID_YAML.mended_by(splices, cause, "indent with spaces")] if splices else []


def _nested_mistakes(lines: str, offset: int) -> list[Mistake]:
    mistakes = []
    for line in _NESTED_VALUE.finditer(lines):
        typed, start = _COMMENT.sub("", line["value"] or ""), offset + line.start("value")
        if typed and not _value_of(f"key: {typed}\n") and typed[0] not in "[{":
            splice = Splice(start, start + len(typed), requoted(typed))
            cause = f"this value needs quoting: {why_not_text(typed)}"
            mistakes.append(MistakeKind.UNQUOTED_TEXT.mended_by([splice], cause, _QUOTE_IT))
    return mistakes


def _value_of(entry_yaml: str) -> YamlNode | None:
    try:
        root = yamltree.parse(entry_yaml)
    except YamlError:
        return None
    return root.pairs[0][1] if isinstance(root, Mapping) and len(root.pairs) == 1 else None
