"""The paths and values that will differ the next time."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from pathlib import PurePosixPath

from skillyard.agents.demonstration import Act
from skillyard.authoring.recording.commands import simple_commands

_PLAIN = re.compile(r"(?=.*[^\W_])[\w~./@:+][\w ~./@:+-]{2,200}")
_VERSION = re.compile(r"(?<![\d.])\d+\.\d+\.\d+(?![\d]|\.\d)")
_DATE = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)")
_FILE = re.compile(r"[^:]*[^\W_]\.([A-Za-z]\w{0,6})")
_RUNS_A_SCRIPT = re.compile(r"(?:ba|z)?sh|python[\d.]*|node|ruby|perl|php|source|\.")
_OPTION = re.compile(r"(?:--)?([A-Za-z][\w-]*)=(.*)")


class Inputs:
    def __init__(self, steps: Sequence[Act], request: str):
        """A value is an input if the request or several steps name it, or it lies outside the project."""
        found = [list(_candidates(step)) for step in steps]
        uses = Counter(value for pairs in found for value in {value for value, _ in pairs})
        self.names: dict[str, str] = {}
        """By the value that was recorded."""
        for value, option in (pair for pairs in found for pair in pairs):
            kind, is_asked = _kind(value), bool(re.search(_whole_word(value), request))
            is_outside = value.startswith(("/", "~/")) and not value.startswith("/dev/")
            is_repeated = uses[value] > 1
            is_telling = kind or option or re.search(r"\d", value)
            is_input = is_outside or (is_asked or is_repeated if is_telling else is_asked and is_repeated)
            if is_input and value not in self.names:
                stem = option.lower().replace("-", "_") or kind or "value"
                names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
                self.names[value] = next(name for name in names if name not in self.names.values())
        values = sorted(self.names, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(_whole_word, values)) or "(?!)")

    def put_into(self, text: str) -> str:
        return self._pattern.sub(lambda match: placeholder(self.names[match[0]]), text)


def placeholder(name: str) -> str:
    return "{{" + name + "}}"


def _candidates(step: Act) -> Iterator[tuple[str, str]]:
    """Each with the long option or variable that it is given to, if any."""
    pairs = [(step.place, "")] if step.kind != "run" else []
    for words in simple_commands(step.text) if step.kind == "run" else ():
        for index, (before, word) in enumerate(pairwise(["", *words])):
            if given := _OPTION.fullmatch(word):
                pairs.append((given[2], given[1]))
            elif not _is_command(words[: index + 1]):
                pairs.append((word, before[2:] if re.fullmatch(r"--[\w-]+", before) else ""))
    for value, option in pairs:
        # In `app-1.2.0.zip` and `v1.2.0` it is the version that changes.
        inner = _VERSION.findall(value) + _DATE.findall(value)
        yield from ((part, "") for part in inner)
        if _PLAIN.fullmatch(value) and not inner and value != "./...":
            yield value, option
    for pattern in (_VERSION, _DATE) if step.kind != "run" else ():
        yield from ((part, "") for part in pattern.findall(step.text))


def _is_command(words: list[str]) -> bool:
    """Whether the last word is the program, a subcommand or a script, rather than what they work on."""
    if len(words) == 1 or (len(words) == 2 and _RUNS_A_SCRIPT.fullmatch(words[0])):
        return True
    return len(words) <= 3 and all(word.isalpha() for word in words)


def _kind(value: str) -> str:
    if _VERSION.fullmatch(value) or _DATE.fullmatch(value):
        return "version" if "." in value else "date"
    if "://" in value:
        return "url"
    if "@" not in value and (file := _FILE.fullmatch(PurePosixPath(value).name)):
        return f"{file[1].lower()}_file"
    return "path" if "/" in value else ""


def _whole_word(value: str) -> str:
    if _kind(value) in ("version", "date"):
        return rf"(?<![\d.]){re.escape(value)}(?!\d|\.\d)"
    return rf"(?<![\w./~-]){re.escape(value)}(?![\w-]|\.\w)"
