"""Masks the secrets in a text. Lengths and lines stay as they are."""

from collections.abc import Iterable

from skillyard.checks.audit.patterns import Span
from skillyard.checks.audit.secrets.detector import Certainty, Secret, find_secrets

_SHOWN = 4
_STARS = bytes(ord("*") if ord("!") <= byte <= ord("~") else byte for byte in range(256))


def mask_secrets(text: str, at_least: Certainty = Certainty.LIKELY) -> str:
    data = text.encode(errors="surrogatepass")
    return masked(data, map(hidden_part, find_secrets(data, at_least))).decode(errors="surrogatepass")


def hidden_part(secret: Secret) -> Span:
    """The start of a known form, such as `ghp_`, only says whose key it is."""
    return secret.start + (_SHOWN if secret.certainty is Certainty.SURE else 0), secret.end


def masked(data: bytes, spans: Iterable[Span]) -> bytes:
    result = bytearray(data)
    for start, end in spans:
        result[start:end] = data[start:end].translate(_STARS)
    return bytes(result)
