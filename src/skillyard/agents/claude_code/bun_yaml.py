"""YAML as Bun reads it. Bun keeps closer to YAML 1.2 than libyaml, which does the parsing here.

It allows more tabs and control characters, so those are respelt first.
It is stricter about indentation and comments, so those are checked afterwards.
"""

import re
from typing import Any

from skillyard.skill import yamltree
from skillyard.skill.limits import PastLimit
from skillyard.skill.yamltree import Mapping, Scalar, Sequence, YamlError, YamlNode

MAX_RESPELLINGS = 100

_DISGUISE = 0xF0000
"""Added to a character that libyaml would stumble over, which takes it to a private-use plane."""
_STUMBLES = re.compile("[\x01-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_DISGUISED = re.compile("[\U000f0000-\U000fffff]")
_ESCAPED_PAIR = re.compile(r"\\u(d[89ab][0-9a-f]{2})\\u(d[c-f][0-9a-f]{2})", re.IGNORECASE)

_EMPTY_LINE = re.compile(r"[ \t]*(#.*)?\r?")
_SEPARATING_TABS = re.compile(r"^( +| *(?:- +)*- *)\t[ \t]*+(?!-\s|[^\"'\[{].*:(?:\s|$))")
_BLOCK_HEADER = re.compile(r"\s[|>][-+]?(\s+#.*)?$")
_CLOSED_VALUE = re.compile(r"""["'\]}]$|\S\s+#""")
_LEADING_COMMA = re.compile(r"^( *(?:- +)*(?:[\w-]+:[ \t]+)?),")
_ANCHOR = re.compile(r"(?<=\s&)[^\s,\[\]{}]+")
_ESCAPED_CRLF = re.compile(r"(\\\\)|\\\r\n")
_CONTINUATION = re.compile(r"\n( *+)[ \t]*+([^\r\n])")


def load(text: str) -> Any:
    """Dicts, lists and scalars. Raises YamlError or PastLimit."""
    text = _STUMBLES.sub(lambda found: _disguised(found[0]), text)
    for _ in range(MAX_RESPELLINGS):
        try:
            root = yamltree.parse(text)
        except YamlError as error:
            text = _respelt(text, error)
            continue
        if root is None:
            return None
        _check_layout(root, text, indent=-1)
        return _value(root, text)
    raise PastLimit(f"YAML with more than {MAX_RESPELLINGS} irregular lines")


def _disguised(character: str) -> str:
    return chr(ord(character) + _DISGUISE)


def _respelt(text: str, error: YamlError) -> str:
    """Raises the error again if Bun, too, refuses that line."""
    before, _, start_of_line = text[: error.offset].rpartition("\n")
    line = start_of_line + text[error.offset :].partition("\n")[0]
    if (respelt := _respelt_line(line, before, error.problem)) == line:
        raise error
    start = error.offset - len(start_of_line)
    return text[:start] + respelt + text[start + len(line) :]


def _respelt_line(line: str, before: str, problem: str) -> str:
    previous = before.rstrip().rpartition("\n")[2]
    if "indentation space" in problem:  # in a block scalar
        if line.startswith(" ") and _BLOCK_HEADER.search(previous):
            return line.replace("\t", _disguised("\t"), 1)
        return "#" if _EMPTY_LINE.fullmatch(line) else line
    if "Unicode character escape" in problem:
        return _ESCAPED_PAIR.sub(lambda pair: bytes.fromhex(pair[1] + pair[2]).decode("utf-16-be"), line)
    if "alphabetic" in problem:
        return _ANCHOR.sub("anchor", line, count=1)
    if "node content" in problem:
        return _LEADING_COMMA.sub(lambda found: found[1] + _disguised(","), line)
    if _EMPTY_LINE.fullmatch(line):
        return line if line.startswith("\t") and _CLOSED_VALUE.search(previous) else line.replace("\t", " ")
    return _SEPARATING_TABS.sub(r"\1 ", line)


def _check_layout(node: YamlNode, text: str, indent: int) -> None:
    """`indent` is the column of the block collection that holds the node."""
    if isinstance(node, Scalar):
        if node.style in ("'", '"'):
            _check_enclosed(node, text, indent, exempt="")
        elif node.style and text.startswith(f"{node.style}#", node.start):
            raise YamlError("a comment needs a space before it", node.start)
    elif node.flow:
        _check_enclosed(node, text, indent, exempt="]}#")
    elif isinstance(node, Sequence):
        for item in node.items:
            if item.start > node.start:  # otherwise it is an alias, checked where it was written
                _check_layout(item, text, _column(text, node.start))
    else:
        for key, value in node.pairs:
            if value.start > key.start:
                _check_layout(value, text, _column(text, key.start))


def _column(text: str, offset: int) -> int:
    return offset - text.rfind("\n", 0, offset) - 1


def _check_enclosed(node: YamlNode, text: str, indent: int, exempt: str) -> None:
    for line in _CONTINUATION.finditer(text, node.start, node.end):
        if len(line[1]) <= indent and line[2] not in exempt:
            raise YamlError("a value in quotes or brackets goes on without indentation", line.end(1))
    if text.startswith("#", node.end):
        raise YamlError("a comment needs a space before it", node.end)


def _value(node: YamlNode, text: str) -> Any:
    if isinstance(node, Sequence):
        return [_value(item, text) for item in node.items]
    if isinstance(node, Mapping):
        fields = {key.text: _value(value, text) for key, value in node.pairs if isinstance(key, Scalar)}
        merged = fields.get("<<")
        return merged | fields if isinstance(merged, dict) else fields
    if node.style == '"' and "\\\r\n" in (written := text[node.start : node.end]):
        # A backslash joins two lines, but leaves a line break between them if they end in CRLF.
        return load(_ESCAPED_CRLF.sub(lambda found: found[1] or "\\n\\\n", written).replace("\r\n", "\n"))
    value = node.value
    if isinstance(value, str) and not value.isascii():
        return _DISGUISED.sub(_undisguised, value)
    return value


def _undisguised(found: re.Match[str]) -> str:
    character = chr(ord(found[0]) - _DISGUISE)
    return character if character in "\t," or _STUMBLES.match(character) else found[0]
