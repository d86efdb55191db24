"""YAML as the js-yaml library reads it: version 3 in OpenCode, version 4 in Gemini CLI.

libyaml does the parsing. Text that only js-yaml accepts is first rewritten to what it means there.
"""

import re
from enum import Enum
from typing import Any, Literal

from skillyard.skill import yamltree
from skillyard.skill.limits import PastLimit
from skillyard.skill.yamltree import Mapping, Scalar, Sequence, YamlError, YamlNode

Version = Literal[3, 4]

MAX_REWRITES = 100


class Opaque(Enum):
    """Values of which only the type matters."""

    NUMBER = "a number"
    DATE = "a date"
    BINARY = "binary data"


class InvalidYaml(Exception):
    def __init__(self, problem: str, field: str | None):
        super().__init__(problem)
        self.field = field


_NUMBER = {
    3: re.compile(  # YAML 1.1, with 1_000, 017 and 1:30
        r"([-+]?(0b[01_]+|0x[0-9a-fA-F_]+|0[0-7_]+|[1-9][0-9_]*(:[0-5]?[0-9])+"
        r"|[0-9][0-9_]*(:[0-5]?[0-9])+\.[0-9_]*|(0|[1-9][0-9_]*)(\.[0-9_]*)?([eE][-+]?[0-9]+)?)"
        rf"|\.[0-9_]+([eE][-+]?[0-9]+)?|{yamltree.NOT_FINITE.pattern})(?<!_)"
    ),
    4: re.compile(
        r"[-+]?(0b[01]+|0x[0-9a-fA-F]+|0o[0-7]+|[0-9]+(\.[0-9]*)?([eE][-+]?[0-9]+)?)"
        rf"|\.[0-9]+([eE][-+]?[0-9]+)?|{yamltree.NOT_FINITE.pattern}"
    ),
}
_DATE = re.compile(
    r"\d{4}-(\d\d-\d\d|\d\d?-\d\d?([Tt]|[ \t]+)\d\d?:\d\d:\d\d(\.\d*)?([ \t]*(Z|[-+]\d\d?(:\d\d)?))?)",
    re.ASCII,
)
_TAGS: dict[type, tuple[str, ...]] = {
    Scalar: ("str", "null", "bool", "int", "float", "timestamp", "binary"),
    Sequence: ("seq", "omap", "pairs"),
    Mapping: ("map", "set"),
}

# Characters that libyaml refuses or takes for line ends travel through it in a private-use plane.
# So does the backslash of an escaped surrogate, which is how JSON writers spell an emoji.
_MASK = 0x100000
_TO_MASK = re.compile(
    r"[\x01-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]|\\(?:\\|(?=u[dD][89a-fA-F]))"
)
_MASKED = re.compile("[\U00100000-\U0010ffff]")
_MASKED_ESCAPE = re.compile("\U0010005cu([0-9a-fA-F]{4})")
_BARRED_IN_QUOTES = re.compile("[\U00100001-\U00100008\U0010000b-\U0010001f]")
_BARRED_ELSEWHERE = re.compile(
    "[\U00100001-\U00100008\U0010000b-\U0010001f\U0010007f-\U00100084\U00100086-\U0010009f\U0010fffe\U0010ffff]"
)

_FIELD = re.compile(r"^([\w-]+)[ \t]*:", re.MULTILINE)
_FINAL_BLANKS = re.compile(r"(?<=[^ \t\r\n\\])[ \t]++(?=[\r\n])")
_COLLECTION_LINE = re.compile(r"^-\s|:(\s|$)")
_TAB_INDENT = re.compile(r"( *)(\t[ \t]*)(.*)", re.DOTALL)
_TAB_AFTER_DASH = re.compile(r"^( *- *)\t")
_BLOCK_HEADER = re.compile(r"[ \t][|>][-+]?[ \t]*(#.*)?$")
_ODD_ANCHOR = re.compile(r"^([^:]*:[ \t]+&)[^\s,\[\]{}]+")
_SECOND_KEY = re.compile(
    r"""(( *(?:- +)?)[\w-]++[ \t]*:[ \t]++(?:"(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+'|\[[^\]]*+\]|\{[^}]*+\}))"""
    r"[ \t]*+([^#:].*)",
    re.DOTALL,
)


def load(text: str, version: Version) -> Any:
    """Dicts, lists, text, booleans, None and Opaque. Raises InvalidYaml or PastLimit."""
    if not text.endswith(("\n", "\r")):
        text += "\n"
    if "\\u" in text or not text.replace("\n", "").isprintable():
        text = _TO_MASK.sub(lambda found: found[0] if found[0] == "\\\\" else _mask(found[0]), text)
    for _ in range(MAX_REWRITES):
        try:
            root = yamltree.parse(text)
            if version == 3 and (kept := _with_quoted_blanks_kept(text, root)) != text:
                root = yamltree.parse(kept)
            return root and _value(root, version)
        except YamlError as error:
            rewritten = _rewrite(text, error, version)
            if rewritten == text:
                raise InvalidYaml(error.problem, _field_at(text, error)) from None
            text = rewritten
    raise PastLimit(f"YAML with more irregular lines than Skillyard's limit of {MAX_REWRITES}")


def _mask(character: str) -> str:
    return chr(_MASK + ord(character))


def _with_quoted_blanks_kept(text: str, root: YamlNode | None) -> str:
    """Version 3 keeps the blanks at a line's end where a quoted field goes on to the next line."""
    if not isinstance(root, Mapping) or not (" \n" in text or "\t" in text or " \r" in text):
        return text
    pieces, done = [], 0
    for _, node in root.pairs:
        if isinstance(node, Scalar) and node.style in ("'", '"') and node.start >= done:
            quoted = _FINAL_BLANKS.sub(
                lambda found: "".join(map(_mask, found[0])), text[node.start : node.end]
            )
            pieces += [text[done : node.start], quoted]
            done = node.end
    return "".join(pieces) + text[done:]


def _field_at(text: str, error: YamlError) -> str | None:
    fields = _FIELD.findall(text, 0, error.offset)
    return fields[-1] if fields and error.offset < len(text) else None


def _rewrite(text: str, error: YamlError, version: Version) -> str:
    """The text with the line at fault respelt, if js-yaml accepts that line."""
    start = text.rfind("\n", 0, error.offset) + 1
    line, end, after = text[start:].partition("\n")
    if tabbed := _TAB_INDENT.match(line):
        previous = text[:start].rstrip().rpartition("\n")[2]
        line = _without_tabs(tabbed, previous, "indentation space" in error.problem, version)
    elif _TAB_AFTER_DASH.match(line):
        line = _TAB_AFTER_DASH.sub(r"\1 ", line)
    elif version == 3 and text.startswith(",", error.offset) and text[: error.offset].rstrip().endswith(","):
        return text[: error.offset] + text[error.offset + 1 :]
    elif "alphabetic" in error.problem:
        line = _ODD_ANCHOR.sub(r"\1anchor", line)
    elif version == 3 and (second := _SECOND_KEY.match(line)) and _COLLECTION_LINE.search(second[3]):
        line = f"{second[1]}\n{' ' * len(second[2])}{second[3]}"  # a new key may follow a closed value
    return text[:start] + line + end + after


def _without_tabs(line: re.Match[str], previous: str, in_block_scalar: bool, version: Version) -> str:
    """Only the spaces before a line's first tab count as its indentation."""
    spaces, tabs, rest = line.groups()
    deeper = len(spaces) > len(previous) - len(previous.lstrip(" "))
    if in_block_scalar and deeper and _BLOCK_HEADER.search(previous):
        return spaces + _mask("\t") + tabs[1:] + rest
    if not rest.strip() or rest.startswith("#"):
        return f"{spaces}#{rest}" if in_block_scalar else spaces + rest
    if version == 4 and _COLLECTION_LINE.search(rest):
        return line[0]
    if previous.endswith(":") and (deeper or rest.startswith("- ")):
        return spaces + " " * len(tabs) + rest  # but a collection's first line sets its depth by column
    return spaces + rest


def _value(node: YamlNode, version: Version) -> Any:
    if isinstance(node, Scalar) and not node.tag:
        text = _unmasked(node)
        return text if node.style else _implicit(text, version)
    tag = node.tag and node.tag.removeprefix(yamltree.CORE_TAG)
    if tag and tag != "!" and tag not in _TAGS[type(node)]:
        raise YamlError("text that starts with `!` is read as an unknown tag", node.start)
    if isinstance(node, Mapping):
        return _mapping(node, version)
    if isinstance(node, Sequence):
        return [_value(item, version) for item in node.items]
    text = _unmasked(node)
    if tag == "binary":
        return Opaque.BINARY
    if tag in ("str", "!"):
        return text if text or node.style or tag == "str" else None
    return _implicit(text, version)


def _implicit(text: str, version: Version) -> Any:
    if text in yamltree.KEYWORDS:
        return yamltree.KEYWORDS[text]
    if text[0] not in "+-.0123456789":
        return text
    if _NUMBER[version].fullmatch(text):
        return Opaque.NUMBER
    return Opaque.DATE if _DATE.fullmatch(text) else text


def _unmasked(node: Scalar) -> str:
    text = node.text
    if text.isascii() or not _MASKED.search(text):
        return text
    if (_BARRED_IN_QUOTES if node.style in ("'", '"') else _BARRED_ELSEWHERE).search(text):
        raise YamlError("control characters are not allowed", node.start)
    if node.style == '"':
        text = _MASKED_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
    text = _MASKED.sub(lambda masked: chr(ord(masked[0]) - _MASK), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _mapping(node: Mapping, version: Version) -> dict[str, Any]:
    own: dict[str, Any] = {}
    merged: dict[str, Any] = {}
    for key, child in node.pairs:
        name, value = _value(key, version), _value(child, version)
        if name == "<<" and isinstance(key, Scalar) and not key.style:
            for source in value if isinstance(value, list) else [value]:
                if not isinstance(source, dict):
                    raise YamlError("`<<` is not followed by a mapping", child.start)
                merged = source | merged
            continue
        if isinstance(name, dict):
            name = "[object Object]"
        elif not isinstance(name, str):
            name = key.text if isinstance(key, Scalar) else str(name)
        if name in own:
            raise YamlError("a key is given twice", key.end + 1)
        own[name] = value
    return merged | own
