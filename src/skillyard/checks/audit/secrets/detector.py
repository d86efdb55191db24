"""Finds the secrets in a text, and says how sure it is of each."""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping
from enum import IntEnum
from typing import NamedTuple

from skillyard.checks.audit.patterns import PatternSet
from skillyard.checks.audit.placeholders import is_placeholder, trails_off
from skillyard.checks.audit.secrets.forms import ANY_FORM, PRIVATE_KEY, known_forms
from skillyard.checks.audit.secrets.names import is_loose_name, is_password_name, is_secret_name
from skillyard.checks.audit.secrets.places import ASSIGNMENT, PLACES, Candidate, Sign, candidates
from skillyard.checks.audit.secrets.values import Value

_MIN_BITS_PER_CHARACTER = 3.0
_SHORTEST_PASSWORD, _SHORTEST_KEY, _SHORTEST_UNNAMED_KEY = 5, 10, 20
_SHORTEST_IN_ENVIRONMENT = 8
_LONGEST_JUDGED = 300

# Most files have an assignment, and with its pattern the automaton would take half as long again to build.
_RARE = PatternSet(*(place.pattern.source for place in PLACES if place is not ASSIGNMENT), ANY_FORM.source)
_TEMPLATE = re.compile(
    r"\$\{[\w{].*\}|\$\(|\{\{.*\}\}|\{[\w.\[\]'\"()]*\}\Z|<[^<>]*>\Z|%\w+%\Z|%\(?\w*\)?s\Z"
)
_EXPANSION = re.compile(r"\$(?:[A-Z_][A-Z0-9_]*|[A-Za-z_]+|\d|[@*]|env:\w+)(?![^\W_])|\$[{(]|`")
_PATH = re.compile(
    r"(?:~|\.\.?)[/\\]|[A-Za-z]:\\|/(?:home|Users|root|etc|run|var|tmp|opt|usr|mnt|srv|dev|private)/"
    r"|/[a-z_./-]*\Z|[\w./-]+\.(?:json|pem|key|txt|ya?ml|env|p12)\Z|(?:file|env):|op://|https?://"
    r"|\d{2,5}/"  # a port, which stands where an address has its password
)
_CODE = re.compile(
    r"[A-Za-z_.]+(?:\(.*\)|\[.*\])[\s,;)]*\Z|[A-Za-z_.]+[(\[](?:['\"].*|[a-z_]*)\Z"
    r"|[(\[{]+\Z|\[.*\]\Z|\{ |await |new "
    r"|[A-Za-z_]+(?:\.[A-Za-z_]\w*)+\(|(?:Uint|Int|Float)\d+"
    r"|(?:self|this|args|options|config|settings|process|os|var|secrets)\.[A-Za-z_.]+\Z"
)
_NO_VALUE = re.compile(
    r"(?i)true|false|yes|no|none|null|nil|undefined|str|string|bearer|basic|[\W_]{1,3}|\d{1,3}"
)
_STOCK_WORD = re.compile(
    r"(?i)passw|secret|token|test|demo|fake|mock|change|replace|wrong|invalid|abc123|12345|^(?:my|new|old)?(?:pass|pwd?)"
    r"|^(?:postgres|mysql|redis|root|admin|guest|user|required|optional|hidden|prompt|value)\d*$"
)
_RANDOM_LOOKING = re.compile(r"\d[A-Za-z]+\d|[a-z]\d[a-z]")
_WHOLE_ARGUMENT = re.compile(r"""(?<![^\s"'=,])[A-Za-z0-9][A-Za-z0-9!#%*+^~]{9,}=*(?![^\s"';,])""")
_WORDS = re.compile(r"[^0-9]*|[^A-Za-z]*|(?:(?:[A-Za-z]++[0-9]{0,3}|[0-9]++)[_/.:-]){2,}[A-Za-z]*[0-9]*")
_IDENTIFIER = re.compile(r"#[0-9A-Fa-f]{6}|[A-Z_]+|[A-Za-z]+(?:[_.:/-][A-Za-z]+)+|.*[<>{}\[\]|\x80-\xff].*")


class Certainty(IntEnum):
    POSSIBLE = 1
    """It stands where a secret would. Enough to remove or mask it, since a miss costs more."""
    LIKELY = 2
    """It also looks like one. Enough to report it."""
    SURE = 3
    """It has the form of some service's keys."""


class Secret(NamedTuple):
    kind: str
    start: int
    end: int
    """Offsets into the UTF-8 bytes."""
    certainty: Certainty
    value: str
    """Without its quotes and escapes."""
    name: str = ""
    """Of the variable, option or setting that is given it. Never a part of another secret."""


def find_secrets(
    data: bytes, at_least: Certainty = Certainty.LIKELY, on_candidate: Callable[[], object] = lambda: None
) -> list[Secret]:
    """In the text's order. One may lie within another, as a token does in a header."""
    present = _RARE.found_in(data)
    found: dict[tuple[int, int], Secret] = {}
    taken = bytearray(len(data))
    places = [place for place in PLACES if place is ASSIGNMENT or place.pattern.source in present]
    for candidate in candidates(data, places, on_candidate):
        start, end, text, _ = candidate.value
        # In `mysql -pMySecret shop`, what looks like an option is the password.
        is_led_by_a_secret = candidate.name and taken[start - 2]
        if is_led_by_a_secret or not (certainty := _certainty(candidate, data)):
            continue
        if candidate.place.sign is Sign.SYNTAX:
            taken[start:end] = b"\1" * (end - start)
        if (start, end) not in found or found[start, end].certainty < certainty:
            value = text.encode("latin-1").decode(errors="replace")
            found[start, end] = Secret(candidate.place.kind, start, end, certainty, value, candidate.name)
    sure = bytearray(len(data))
    for kind, start, end in known_forms(data) if ANY_FORM.source in present else ():
        on_candidate()
        value = data[start:end].decode(errors="replace")
        is_real = kind == PRIVATE_KEY or (_is_varied(value) and not is_placeholder(value))
        if is_real and not trails_off(data, end):
            name = found[start, end].name if (start, end) in found else ""
            found[start, end] = Secret(kind, start, end, Certainty.SURE, value, name)
            sure[start:end] = b"\1" * (end - start)
    for span, secret in found.items():
        if secret.certainty is Certainty.LIKELY and 1 in sure[secret.start : secret.end]:
            found[span] = secret._replace(certainty=Certainty.POSSIBLE)  # one report is enough
    return [secret for _, secret in sorted(found.items()) if secret.certainty >= at_least]


def secrets_in_environment(env: Mapping[str, str]) -> dict[str, str]:
    """The variables that hold one. Short values are left out, since they would be found in any text."""
    named = {name: value.strip() for name, value in env.items() if is_secret_name(name)}
    return {
        name: value
        for name, value in named.items()
        if len(value) >= _SHORTEST_IN_ENVIRONMENT
        and name not in ("PWD", "OLDPWD")
        and _could_be_secret(value)
    }


def generated_words(command: str) -> list[str]:
    """The arguments that look like keys, although nothing around them says so. Some are only ids."""
    words = _WHOLE_ARGUMENT.findall(command)
    has_both_cases = (word for word in words if word not in (word.lower(), word.upper()))
    return [word for word in has_both_cases if re.search(r"\d[A-Za-z]*[a-z][A-Za-z]*\d", word)]


def _could_be_secret(value: str) -> bool:
    """False for a path, a switch or a template, whatever its name."""
    head = value[:_LONGEST_JUDGED]
    return not (_TEMPLATE.match(head) or _PATH.match(head) or _NO_VALUE.fullmatch(head))


def _certainty(candidate: Candidate, data: bytes) -> Certainty | None:
    value, name = candidate.value, candidate.name
    if value.text == name or _is_computed(value):  # `token=token` in a program
        return None
    is_random = _has_random_part(value.text[:_LONGEST_JUDGED])
    if name and not is_secret_name(name):
        return Certainty.POSSIBLE if is_random and _could_be_secret(value.text) else None
    if not _could_be_secret(value.text):
        return Certainty.POSSIBLE if is_random else None
    if name.lower() == "auth" and re.match(rb" [a-z]+ [a-z]", data[value.start - 1 : value.start + 40]):
        return None  # a commit's subject, such as `auth: fix the login`
    is_example = is_placeholder(data[value.start : value.end]) or trails_off(data, value.end)
    return Certainty.LIKELY if not is_example and _looks_real(candidate) else Certainty.POSSIBLE


def _is_computed(value: Value) -> bool:
    head = value.text[:_LONGEST_JUDGED]
    if value.quote == "'":
        return bool(re.fullmatch(r"\$[A-Z_]+", head))
    if expansion := _EXPANSION.match(head):
        return not (expansion[0] == "${" and _has_random_part(head.rpartition("}")[2]))
    return bool(not value.quote and _CODE.match(head))


def _has_random_part(text: str) -> bool:
    parts = re.findall(r"[A-Za-z0-9]{8,}", text)
    return any(re.search(r"\d[A-Za-z]", part) and re.search(r"[A-Za-z]\d", part) for part in parts)


def _looks_real(candidate: Candidate) -> bool:
    text, name, sign = candidate.value.text[:_LONGEST_JUDGED], candidate.name, candidate.place.sign
    is_in_a_command = name.isupper() and "PASSW" in name
    is_a_sentence = re.search(r"\s", text) and not (is_in_a_command and candidate.value.quote)
    if is_a_sentence or _IDENTIFIER.fullmatch(text) or re.search(r"\$[{(A-Z]{2}", text):
        return False
    if _STOCK_WORD.search(text) and not _RANDOM_LOOKING.search(text):
        return False
    if sign is Sign.SYNTAX:
        return len(text) >= _SHORTEST_PASSWORD
    if is_password_name(name):
        return len(text) >= _SHORTEST_PASSWORD and (is_in_a_command or not _WORDS.fullmatch(text))
    shortest = _SHORTEST_UNNAMED_KEY if not name or is_loose_name(name) else _SHORTEST_KEY
    return len(text) >= shortest and not _WORDS.fullmatch(text) and _is_varied(text)


def _is_varied(value: str) -> bool:
    shares = (count / len(value) for count in Counter(value).values())
    return -sum(share * math.log2(share) for share in shares) >= _MIN_BITS_PER_CHARACTER
