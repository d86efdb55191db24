"""What a shell command does, as far as its words tell."""

import re
import shlex
from collections.abc import Iterator
from pathlib import PurePosixPath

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
_CHECKING = re.compile(
    r"(?:test|\[|cmp|diff|pytest|mypy|tox|tsc|jest|vitest|eslint|rspec|phpunit|shellcheck)(?: |$)"
    r"|(?:e?grep|rg) (?:.* )?-[A-Za-z]*q|git diff .*--(?:exit-code|check|quiet)"
    r"|jq -e |ruff check|.* --check\b"
    r"|(?:npm|pnpm|yarn|bun|make|just|cargo|go|mvn|dotnet|\./gradlew)(?: run)? "
    r"(?:test|check|lint|vet|verify)\b"
)
_LAUNCHER = re.compile(r"^(?:python[\d.]* -m|(?:uv|poetry) run|npx|bundle exec) ")
_MENDING = re.compile(r" --(?:fix|write|(?:snapshot-)?update)|:fix\b")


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


def only_looks(command: str) -> bool:
    if "<<" in command or "$(" in command or "`" in command:
        return False
    for words in simple_commands(_HARMLESS_REDIRECTION.sub("", command)):
        line = " ".join([PurePosixPath(words[0]).name if words[0].startswith("/") else words[0], *words[1:]])
        writes = any(">" in word and not word.strip(_OPERATORS) for word in words)
        if writes or "'" in words or _CHANGING.match(line) or not _LOOKING.match(line):
            return False
    return True


def is_check(command: str) -> bool:
    """Whether it is run for its verdict."""
    lines = [_LAUNCHER.sub("", shlex.join(words).replace("'['", "[")) for words in simple_commands(command)]
    others = [line for line in lines if not _CHECKING.match(line)]
    return len(others) < len(lines) and all(map(only_looks, others)) and not _MENDING.search(command)
