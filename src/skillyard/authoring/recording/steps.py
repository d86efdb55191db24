"""Which of the things that were done belong to the procedure."""

import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from skillyard.agents.demonstration import Act

_LOOKING = re.compile(
    r"(?:\[|bat|cat|cd|clear|column|cut|date|df|diff|du|echo|env|exit|false|fd|file|find|e?grep|head|history|id"
    r"|jq|less|ls|man|more|nl|popd|printenv|printf|ps|pushd|pwd|readlink|realpath|rg|sed|sort|stat|tail|test|tr"
    r"|tree|true|type|uname|uniq|wc|whereis|which|whoami)(?: |$)"
    r"|git(?: --no-pager| -C \S+)* (?:(?:blame|describe|diff|grep|log|ls-files|rev-parse|show|status)(?: |$)"
    r"|(?:branch|remote|tag)(?: -[alrv]+| --list| --show-current)*$)"
    r"|(?:docker|gh \w+|kubectl|npm|pip3?) (?:describe|get|images|list|logs|ls|ps|show|view)(?: |$)"
    r"|command -v |skillyard record|\S+(?: \w+)? --help$|\S+ --version$"
)
_CHANGING = re.compile(
    r"sed(?: .*)? (?:-[A-Za-z]*i|--in-place)|(?:find|fd) .*-(?:delete|exec|ok|fprint|x )|sort(?: .*)? -o"
    r"|env \S|git .*--output"
)
_HARMLESS_REDIRECTION = re.compile(r"\d?>&\d|[\d&]?> ?/dev/null")
_COMMENT_LINE = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_OPERATORS = "();<>|&\n"


def procedure(acts: Iterable[Act]) -> list[Act]:
    """What worked and changed or checked something, in order."""
    steps: list[Act] = []
    for act in acts:
        if act.kind == "ask" or not act.worked or (act.kind == "run" and _only_looks(act.text)):
            continue
        while steps and _is_replaced(steps[-1], act):
            steps.pop()
        steps.append(act)
    return steps


def simple_commands(command: str) -> Iterator[list[str]]:
    """The words of each, with redirections among them. It ends where a here-document or a fault begins."""
    text = _COMMENT_LINE.sub("", command).replace("\\\n", " ")
    lexer = shlex.shlex(text, posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    words: list[str] = []
    try:
        for word in lexer:
            if word.startswith("<<"):
                break
            if word and not word.strip(_OPERATORS) and not {"<", ">"} & set(word):
                yield from filter(None, [words])
                words = []
            else:
                words.append(word)
    except ValueError:
        words.append("'")
    yield from filter(None, [words])


def _only_looks(command: str) -> bool:
    if "<<" in command or "$(" in command or "`" in command:
        return False
    for words in simple_commands(_HARMLESS_REDIRECTION.sub("", command)):
        line = " ".join([PurePosixPath(words[0]).name if words[0].startswith("/") else words[0], *words[1:]])
        writes = any(">" in word and not word.strip(_OPERATORS) for word in words)
        if writes or "'" in words or _CHANGING.match(line) or not _LOOKING.match(line):
            return False
    return True


def _is_replaced(earlier: Act, act: Act) -> bool:
    """A file that is written anew before any use, or a command that is simply run again."""
    if earlier.place != act.place:
        return False
    if act.kind == "write":
        return earlier.kind in ("write", "edit")
    return act.kind == earlier.kind == "run" and earlier.text == act.text and ">>" not in act.text
