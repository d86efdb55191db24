"""Takes secrets out of a demonstration.

Here a miss is worse than a false alarm, so whatever stands where a secret would stand goes, and a value that
was found once goes wherever else it appears.
"""

import base64
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from urllib.parse import quote, unquote

from skillyard.checks.audit.secrets.detector import (
    Certainty,
    find_secrets,
    generated_words,
    secrets_in_environment,
)

_QUOTED = re.compile(r"""(?s)<<.*|\\.|"(?:\\.|[^"\\])*"|'(?P<literal>[^']*)'""")
# Not `PORT=80` or `MODE=production`.
_SETTING = re.compile(r"""\b(\w+)=["']?((?=[^\s\d]{0,60}\d)[^\s"'$]{8,})""")
_SHORTEST_ANYWHERE = 8
_SHORTEST_IN_A_NAME = 5
_NAMELESS = "SECRET"


class Secrets:
    def __init__(
        self, texts: Sequence[str], env: Mapping[str, str], private: Sequence[str], commands: Sequence[str]
    ):
        """Those in `texts`, the values of variables with telling names or in `private` texts, and what looks
        generated in `commands`.
        """
        self._variables: dict[str, str] = {}
        """By each spelling of a secret."""
        found = [(name, value, value) for name, value in secrets_in_environment(env).items()]
        found += (secret for text in texts for secret in _found(text))
        found += ((name, value, value) for text in private for name, value in _SETTING.findall(text))
        found += (("", word, word) for command in commands for word in generated_words(command))
        # A name that holds a secret would give it away. `DB_PASSWORD=password` gives away nothing.
        telling = {_as_variable(value) for _, value, _ in found if len(value) >= _SHORTEST_IN_A_NAME}
        telling -= {"", "PASSWORD", "SECRET", "TOKEN"}
        for name, value, typed in sorted(found, key=lambda secret: not secret[0]):
            stem = _as_variable(name)
            is_usable = stem[:1].isalpha() and not any(secret in stem for secret in telling)
            self._add(stem if is_usable else _NAMELESS, value, typed)
        values = sorted(self._variables, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(_pattern_for, values)) or "(?!)")

    def removed_from(self, text: str) -> str:
        return self._pattern.sub(lambda match: f"${{{self._variables[match[0]]}}}", text)

    def expanding(self, command: str) -> str:
        """A shell fills in no variable between single quotes, so those are closed around each."""

        def opened(quoted: re.Match[str]) -> str:
            text = quoted[0]
            if not (names := self.variables_in(quoted["literal"] or "")):
                return text
            for name in names:
                text = text.replace(f"${{{name}}}", f"'\"${{{name}}}\"'")
            return text.removeprefix("''").removesuffix("''")

        return _QUOTED.sub(opened, command)

    def variables_in(self, text: str) -> list[str]:
        return [name for name in dict.fromkeys(self._variables.values()) if f"${{{name}}}" in text]

    def _add(self, stem: str, value: str, typed: str) -> None:
        names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        name = self._variables.get(value) or next(one for one in names if one not in self._variables.values())
        encoded = base64.b64encode(value.encode(errors="replace")).decode()
        others = quote(value, safe="", errors="replace"), unquote(value), encoded
        for spelling in (value, typed, *(one for one in others if len(one) >= _SHORTEST_ANYWHERE)):
            self._variables.setdefault(spelling, name)


def _found(text: str) -> Iterator[tuple[str, str, str]]:
    """The name of each, its value, and how that was typed."""
    data = text.encode(errors="replace")
    for secret in find_secrets(data, Certainty.POSSIBLE):
        yield secret.name, secret.value, data[secret.start : secret.end].decode(errors="replace")


def _as_variable(name: str) -> str:
    return re.sub(r"[^A-Z0-9]+", "_", name.upper()).strip("_")


def _pattern_for(value: str) -> str:
    """A short one could be part of an ordinary word, so it must stand alone or follow an option's letter."""
    escaped = re.escape(value)
    return escaped if len(value) >= _SHORTEST_ANYWHERE else rf"(?:(?<=-[pP])|(?<![^\W_])){escaped}(?![^\W_])"
