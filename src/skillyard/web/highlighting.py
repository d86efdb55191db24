"""The colours of the editor's text, by Pygments."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from pygments.lexers import get_lexer_by_name
from pygments.token import Token

Line = list[tuple[str, str]]
"""Stretches of text, each after its class in the stylesheet."""

# Lexers are regular expressions, which can be slow on odd text. Hence the limits, and the few languages.
MAX_CHARACTERS = 100_000
MAX_LINES = 10_000
MAX_LINE_LENGTH = 2_000

_LANGUAGES = {
    ".md": "markdown",
    ".py": "python",
    ".json": "json",
    ".toml": "toml",
    ".ts": "typescript",
    **dict.fromkeys((".js", ".mjs", ".cjs"), "javascript"),
    **dict.fromkeys((".sh", ".bash"), "bash"),
    **dict.fromkeys((".yaml", ".yml"), "yaml"),
}
_CLASSES = {
    "remark": (Token.Comment,),
    "title": (Token.Generic.Heading, Token.Generic.Subheading, Token.Name.Function, Token.Name.Class),
    "key": (Token.Keyword, Token.Name.Tag, Token.Name.Namespace, Token.Generic.Strong, Token.Generic.Emph),
    "literal": (Token.String, Token.Number, Token.Name.Attribute),
}
_FRONTMATTER = re.compile(r"---\n.*?^---$\n?", re.DOTALL | re.MULTILINE)


def highlighted(file: str, text: str) -> list[Line]:
    """No lines for a text that stays plain."""
    language = _LANGUAGES.get(PurePosixPath(file).suffix.lower())
    if not language or len(text) > MAX_CHARACTERS or text.count("\n") > MAX_LINES:
        return []
    text = "\n".join(
        line if line.strip() and len(line) <= MAX_LINE_LENGTH else "" for line in text.split("\n")
    )
    end = head.end() if language == "markdown" and (head := _FRONTMATTER.match(text)) else 0
    lines: list[Line] = [[]]
    for name, stretch in (*_stretches("yaml", text[:end]), *_stretches(language, f"{text[end:]}\n")):
        first, *others = stretch.split("\n")
        lines[-1].append((name, first))
        lines += [[(name, other)] for other in others]
    return lines


def _stretches(language: str, text: str) -> Iterator[tuple[str, str]]:
    lexer = get_lexer_by_name(language, stripnl=False, ensurenl=False, handlecodeblocks=False)
    for token, stretch in lexer.get_tokens(text):
        yield next((name for name, kinds in _CLASSES.items() if any(token in k for k in kinds)), ""), stretch
