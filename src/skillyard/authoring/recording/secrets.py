"""Takes secrets out of a demonstration.

The audit looks for what is surely a secret. Here a miss is worse than a false alarm, so whatever stands
where a secret would stand goes too, and a value that was found once goes wherever else it appears.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from skillyard.checks.audit.masking import find_secrets

_WORD = (
    r"(?:secret|token|passw(?:or)?d|passphrase|credentials?|(?:api|access|private|[_-])key|(?:store|key|require)pass"
    r"|(?<![a-z])(?:pass|pwd|pw|auth)(?!: [a-z]+ [a-z]))"  # not as in `auth: fix the login`
)
_NAME = rf"(?P<name>[\w.-]{{0,60}}?{_WORD}(?:[_-](?:key|id|value|base|prod|\d+))?)"
_VALUE = (
    r"""(?:(?P<quote>\\?")(?P<double>(?:\\.|[^"\n\\])+?)(?P=quote)|'(?P<single>[^'\n]+)'"""
    r"""|(?P<bare>(?:\\[^"\n]|,(?![\w.-]+[=:])|[^\s"'`;&|,\\])+))"""  # a comma may start the next setting
)
_SECRET_NAME = re.compile(_NAME, re.IGNORECASE)
_PLACES = [
    re.compile(source, re.IGNORECASE)
    for source in (
        rf"(?<![\w.-]){_NAME}\\?[\"']?[ \t]*(?:=(?!=)|:(?!:))[ \t]*{_VALUE}",
        rf"(?<![\w.-]){_NAME}:[ \t]*[|>][+-]?\r?\n"
        r"[-+ ]?(?P<indent> +)(?P<bare>\S.*(?:\n[-+ ]?(?P=indent)\S.*)*)",
        rf"<{_NAME}>(?P<bare>[^<\n]+)</",
        rf"(?<![\w-])--?{_NAME}[ \t]+(?!-){_VALUE}",
        rf"\b(?:config|configure)(?: set)? (?:\S{{1,100}}:)?{_NAME} {_VALUE}",
        rf"\b(?P<name>password|passphrase) is:? {_VALUE}",
        rf"\b(?P<name>password|passphrase|token|secret|key)(?: is:?)? (?=[\"']|[^\s\d]{{0,60}}\d){_VALUE}",
        r"\bauthorization[\"']?:[ \t]*[\"']?(?:(?:bearer|basic|token) )?(?P<bare>[^\s\"']+)",
        r"\bcookie:[ \t]*(?P<bare>[^\"'\n]+)",
        r"://[^\s/:@]{0,200}:(?!\d+/)(?P<bare>[^\s/]{1,200}|[^\s\"'@]{1,200})@",
        r"https?://(?P<bare>[\w%-]{16,200})@",
        r"[?&](?P<name>sig|signature|x-amz-signature|key|code)=(?P<bare>[^\s&\"']+)",
        r"\bcurl\b.{0,500}? (?:-u ?|--user[ =])[\"']?[^\s:]{0,200}:(?P<bare>[^\s\"']+)",
        rf"\b(?:mysql\w*|mariadb)\b.{{0,500}}? (?-i:-p){_VALUE}",
        rf"\b(?:sshpass|login|mongo\w*)\b.{{0,500}}? (?-i:-p) ?{_VALUE}",
        rf"\b(?:redis-cli\b.{{0,500}}? -a|(?:un)?zip\b.{{0,500}}? (?-i:-P)) {_VALUE}",
        rf"\b(?:secrets?(?:manager)?|put-parameter)\b.{{0,500}}? "
        rf"(?:-b|--body|--value|--secret-string)[ =]{_VALUE}",
        rf"--from-literal[ =][\"']?(?P<name>[\w.-]+)={_VALUE}",
        rf"\b(?:identified by|vault login|htpasswd -\w*b\w* \S+ \S+) (?!-){_VALUE}",
        rf"\b(?:echo|printf)(?: -n| ['\"]?%s['\"]?)? {_VALUE} ?\|"
        r".{0,200}?(?:-stdin|--with-token|sudo -S|chpasswd| secret )",
        r"(?s)(?P<bare>-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|\Z))",
    )
]
_NO_SECRET = re.compile(
    r"[$<{(\[~]|\.{0,2}/|[a-z]:\\|[\w.]+[(\[]|(?:true|false|none|null|str|string|bearer|basic)$"
    r"|(?:self|this|args|options|config|settings|process|os)\.[a-z_.]+$",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"""(?s)<<.*|\\.|"(?:\\.|[^"\\])*"|'(?P<literal>[^']*)'""")
# Not `PORT=80` or `MODE=production`.
_SETTING = re.compile(r"""\b(\w+)=["']?((?=[^\s\d]{0,60}\d)[^\s"'$]{8,})""")
_SHORTEST_ANYWHERE = 8
_NAMELESS = "SECRET"


class Secrets:
    def __init__(self, texts: Sequence[str], env: Mapping[str, str], private: Sequence[str]):
        """Those in `texts`, and the values of variables with telling names or in `private` texts."""
        self._variables: dict[str, str] = {}
        for name, value in env.items():
            if (
                _SECRET_NAME.fullmatch(name)
                and len(value) >= _SHORTEST_ANYWHERE
                and not _NO_SECRET.match(value)
            ):
                self._add(name, value)
        found = [pair for text in texts for pair in _found(text)]
        found += (pair for text in private for pair in _SETTING.findall(text))
        for name, value in sorted(found, key=lambda pair: pair[0] == _NAMELESS):
            self._add(name, value)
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
        return [name for name in self._variables.values() if f"${{{name}}}" in text]

    def _add(self, name: str, value: str) -> None:
        if value not in self._variables:
            stem = re.sub(r"[^A-Z0-9]+", "_", name.upper()).strip("_")
            names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
            self._variables[value] = next(one for one in names if one not in self._variables.values())


def _found(text: str) -> Iterator[tuple[str, str]]:
    for place in _PLACES:
        for match in place.finditer(text):
            parts = match.groupdict()
            value = parts.get("double") or parts.get("single") or parts["bare"].rstrip(".,)\r")
            is_literal = parts.get("single") and not value.startswith(("${", "{{"))
            is_passed_on = parts.get("name") == value  # `token=token` in a program
            if value and not is_passed_on and (is_literal or not _NO_SECRET.match(value)):
                yield parts.get("name") or _NAMELESS, value
    data = text.encode(errors="replace")
    for secret in find_secrets(data):
        yield _NAMELESS, data[secret.start : secret.end].decode(errors="replace")


def _pattern_for(value: str) -> str:
    """A short one could be part of an ordinary word, so it must stand alone or follow an option's letter."""
    escaped = re.escape(value)
    return escaped if len(value) >= _SHORTEST_ANYWHERE else rf"(?:(?<=-p)|(?<![^\W_])){escaped}(?![^\W_])"
