"""Reads frontmatter fields as their author means them, noting where valid YAML says something else."""

import re

from skillyard.skill import entries, yamltree
from skillyard.skill.entries import YamlEntry
from skillyard.skill.fields import PROSE_FIELDS, SWITCH_FIELDS, TEXT_FIELDS, Field, intended_key, truth_of
from skillyard.skill.mistakes import Mistake, MistakeKind
from skillyard.skill.quoting import holds_windows_path, quoted, why_not_text, without_triple_dashes
from skillyard.skill.splice import Splice, line_end, line_start, next_line
from skillyard.skill.yamltree import Scalar

# `#general` is a word. `# note` is a comment, and so is a `#TODO` that is set apart.
_HASH_WORD = re.compile(r"[ \t]?#[^\s#]|[ \t]++#[^\s#A-Z]")
_UNINDENTED = re.compile(r"(?<=\n)(?=\S)")
_DATE = re.compile(r"\d{4}-\d\d?-\d\d?(?:[Tt ]\d[\d:.+Z -]*)?")


def read(text: str, start: int, end: int) -> tuple[dict[str, Field], list[Mistake]]:
    """The fields of the YAML in `text[start:end]`, and its mistakes. Raises PastLimit."""
    found, mistakes = entries.split(text, start, end)
    is_sound = not mistakes
    written_keys = {entry.key for entry in found}
    by_key: dict[str, YamlEntry] = {}
    for entry in found:
        _respell_key(entry, written_keys, text)
        if entry.base is not None:
            _check_value(entry, text, start, end)
        if earlier := by_key.get(entry.key):
            earlier.mistakes = [_repetition(earlier, entry, text)]
        by_key[entry.key] = entry
    if is_sound:
        mistakes += [mistake for entry in found for mistake in entry.mistakes]
    return {key: Field(key, e.key_start, e.start, e.end, e.node) for key, e in by_key.items()}, mistakes


def _respell_key(entry: YamlEntry, written_keys: set[str], text: str) -> None:
    key = intended_key(entry.key)
    if key and key not in written_keys and text.startswith(entry.key, entry.key_start):
        splice = Splice(entry.key_start, entry.key_start + len(entry.key), key)
        cause = f"`{entry.key}` is not the field `{key}`"
        entry.mistakes.append(MistakeKind.MISSPELT_KEY.mended_by([splice], cause, f"write `{key}`"))
        entry.key = key


def _check_value(entry: YamlEntry, text: str, yaml_start: int, yaml_end: int) -> None:
    typed = text[entry.start : entry.end]
    node = entry.node
    is_plain = isinstance(node, Scalar) and not node.style
    if entry.key in PROSE_FIELDS and is_plain and _HASH_WORD.match(text, entry.end, yaml_end):
        entry.end = line_end(text, entry.end)
        _trim(entry, text)
        entry.requote(text, "YAML takes ` #` for the start of a comment and drops the rest")
    elif entry.key in TEXT_FIELDS and _is_mistaken_for_syntax(entry, typed, text[yaml_start:yaml_end]):
        _trim(entry, text)
        entry.requote(text, why_not_text(typed), breach=entry.key != "argument-hint")
    elif entry.key in SWITCH_FIELDS and isinstance(node, Scalar):
        entry.mistakes += switch_mistakes(entry.key, typed, entry.start)
    elif entry.key == "allowed-tools" and not typed and text[entry.start - 1] == ":":
        splice = Splice(entry.start, entry.end, ' ""')
        cause, fix = "`allowed-tools` has no value", 'write `""`, or delete the line'
        entry.mistakes.append(
            Mistake(MistakeKind.UNQUOTED_TEXT, cause, fix, entry.key_start, entry.end, (splice,))
        )
    elif "---" in typed:
        entry.mistakes += _dashes(entry, text)
    elif isinstance(node, Scalar) and node.style in ('"', "'"):
        entry.mistakes += _unindented(entry, text)


def _is_mistaken_for_syntax(entry: YamlEntry, typed: str, yaml_text: str) -> bool:
    node = entry.node
    if not isinstance(node, Scalar):
        return bool(typed.strip("[]{} "))
    if node.anchor or node.tag:
        return not (typed.startswith("!!") or (node.anchor and f"*{node.anchor}" in yaml_text))
    if node.style:
        return holds_windows_path(typed)
    return not isinstance(node.value, str | None) or bool(_DATE.fullmatch(typed))


def _trim(entry: YamlEntry, text: str) -> None:
    """Narrows the value's span to what was typed: the parser's span of a block runs on to the next key."""
    typed = text[entry.start : entry.end]
    lines = typed.rstrip().split("\n")
    while len(lines) > 1 and (not lines[-1].strip() or lines[-1].lstrip().startswith("#")):
        lines.pop()
    entry.end = entry.start + len("\n".join(lines).rstrip())
    entry.start += len(typed) - len(typed.lstrip())


def switch_mistakes(key: str, typed: str, start: int) -> list[Mistake]:
    meant = truth_of(typed)
    word = str(meant).lower()
    if meant is None or typed in (word, word.title(), word.upper()):
        return []
    splice = Splice(start, start + len(typed), word)
    cause = f"`{key}` is `{typed}`, which in YAML is not the truth value {word}"
    return [MistakeKind.SWITCH_VALUE.mended_by([splice], cause, f"write {word}, without quotes")]


def _unindented(entry: YamlEntry, text: str) -> list[Mistake]:
    starts = [line.start() for line in _UNINDENTED.finditer(text, entry.start + 1, entry.end)]
    splices = tuple(Splice(start, start, "  ") for start in starts)
    cause = f"`{entry.key}` goes on in a line that is not indented"
    return [MistakeKind.INVALID_YAML.mended_by(splices, cause, "indent it")] if splices else []


def _dashes(entry: YamlEntry, text: str) -> list[Mistake]:
    if entry.node is None or entry.base is None:
        return []
    splices = set()
    for node in yamltree.walk(entry.node):
        start = entry.base + node.start
        typed = text[start : entry.base + node.end].rstrip()
        if isinstance(node, Scalar) and "---" in node.text and start >= entry.start and not node.anchor:
            escaped = without_triple_dashes(typed) if node.style == '"' else quoted(node.text)
            splices.add(Splice(start, start + len(typed), escaped))
    place = text.index("---", entry.start)
    cause = "some parsers end the frontmatter at any `---`, even inside a value"
    fix = 'reword it, or write it as "--\\x2d" in double quotes'
    return [
        Mistake(MistakeKind.INNER_DASHES, cause, fix, place, place + 3, tuple(splices), fixable=bool(splices))
    ]


def _repetition(earlier: YamlEntry, later: YamlEntry, text: str) -> Mistake:
    """Removes the earlier entry, since parsers that allow a repeated key take the last."""
    _trim(earlier, text)
    removal = Splice(line_start(text, earlier.key_start), next_line(text, earlier.end), "")
    repeated = text[line_start(text, later.key_start) : later.end].strip()
    return Mistake(
        MistakeKind.REPEATED_KEY,
        f"`{later.key}` is given twice",
        "keep one of them",
        later.key_start,
        later.key_start + len(later.key),
        (removal,),
        fixable=text[removal.start : removal.end].strip() == repeated,
    )
