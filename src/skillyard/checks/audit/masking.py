"""Finds the secrets in a text, and masks them."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from skillyard.checks.audit.patterns import Pattern, Span, any_of
from skillyard.checks.audit.placeholders import is_placeholder, trails_off

_SHOWN = 4
_MIN_BITS_PER_CHARACTER = 3.0

_TOKENS = {
    "an AWS access key": r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "a GitHub token": r"\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,})",
    "a GitLab token": r"\bglpat-[\w-]{20,}",
    "an Anthropic key": r"\bsk-ant-[\w-]{24,}",
    "an API key": r"\bsk-(?:(?:proj|svcacct|admin|or)-[\w-]{32,}|[A-Za-z0-9]{32,})",
    "a Stripe key": r"\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{20,}",
    "a Slack token": r"\bx(?:ox[abeprs]|app)-[A-Za-z0-9-]{20,}",
    "a Google key": r"\b(?:AIza[\w-]{35}|GOCSPX-[\w-]{24,}|ya29\.[\w-]{40,})",
    "an access token": r"\b(?:(?:npm|hf|gsk|dop_v1|shpat)_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{40,})",
    "a SendGrid key": r"\bSG\.[\w-]{20,}\.[\w-]{20,}",
    "a signed web token": r"\beyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}",
}
_VAGUE = {
    "a password in an address": r"://[\w.%-]+:([^\s@/:$<{\"'`]{6,})@",
    "a bearer token": r"\b(?:Bearer|Basic) ([\w.+/=-]{20,})",
    "a key or password": r"(?i:secret|token|passw(?:or[dt])?|(?:api|access|secret|private)[_-]?key)"
    r"[\"']?[ \t]*[:=][ \t]*[\"']?([\w+/=!@#%^*~-]{12,})",
}
_PRIVATE_KEY = "a private key"
_SOURCES = {
    _PRIVATE_KEY: r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\[rn])*"
    r"(?:[\w-]+: [^\n]*\n\s*)*([A-Za-z0-9+/]{20}[A-Za-z0-9+/=\s\\]*)",
    **{kind: f"({source})" for kind, source in _TOKENS.items()},
    "a webhook's secret": r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{30,})",
    **_VAGUE,
}
_ANY = Pattern(any_of(*_SOURCES.values()))
_KINDS = {kind: Pattern(source) for kind, source in _SOURCES.items()}
_WORDS = Pattern(r"^(?:[^0-9]*|[^A-Za-z]*|(?:(?:[A-Za-z]+[0-9]{0,3}|[0-9]+)[_/-]){2,}[A-Za-z]*[0-9]*)$")


class Secret(NamedTuple):
    kind: str
    start: int
    end: int
    """Offsets into the UTF-8 bytes."""

    @property
    def is_vague(self) -> bool:
        """Known by its surroundings, rather than by a form of its own."""
        return self.kind in _VAGUE


def find_secrets(data: bytes, on_candidate: Callable[[], object] = lambda: None) -> Iterator[Secret]:
    for start, end in _ANY.spans(data):
        on_candidate()
        match = data[start:end]
        for kind, pattern in _KINDS.items():
            if span := next(pattern.groups(match), None):
                if _is_real(match[span[0] : span[1]], kind) and not trails_off(data, start + span[1]):
                    yield Secret(kind, start + span[0], start + span[1])
                break


def mask_secrets(text: str) -> str:
    """The text with all but the start of each secret turned into `*`. Lengths and lines stay as they are."""
    data = text.encode(errors="surrogatepass")
    spans = [(secret.start, secret.end) for secret in find_secrets(data)]
    return masked(data, spans).decode(errors="surrogatepass")


def masked(data: bytes, spans: Iterable[Span]) -> bytes:
    result = bytearray(data)
    for start, end in spans:
        start += min(_SHOWN, (end - start) // 5)
        result[start:end] = data[start:end].translate(_STARS)
    return bytes(result)


_STARS = bytes(ord("*") if ord("!") <= byte <= ord("~") else byte for byte in range(256))


def _is_real(value: bytes, kind: str) -> bool:
    if kind == _PRIVATE_KEY:
        return True
    if is_placeholder(value) or (kind not in _TOKENS and _WORDS.find(value)):
        return False
    shares = (count / len(value) for count in Counter(value).values())
    return -sum(share * math.log2(share) for share in shares) >= _MIN_BITS_PER_CHARACTER
