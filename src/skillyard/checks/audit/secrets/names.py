"""Judges the name of a variable, option or setting by its words, wherever they stand."""

import re
from functools import lru_cache

HINT = (
    r"(?i:secret|token|pass|pw|key|auth|cred|pat|psk|pin|cookie|bearer|jwt|salt|otp|hmac|mnemonic|kennwort)"
)
"""Every secret's name holds one of these. It lets a search skip most text."""

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PASSWORD = re.compile(
    r".*(?:passw(?:or[dt]|d)|passphrase|passcode|kennwort).*|(?!bypass|compass|(?:sur|over|under|multi)pass).*pass"
    r"|pass(?:in|out)|.*pwd|(?:root|admin|bind|db)?pw"
)
_OTHER_SECRET = re.compile(
    r".*(?:secret(?!ar)|token(?!i[sz])|(?:api|access|priv|private|auth|app|master|license|deploy|signing)key).*"
    r"|keys?|credentials?|creds?|auth|pat|psk|pin|cookie|bearer|jwt|salt|t?otp|hmac|mnemonic|encryptionkey"
)
# As a name's last word, these say that the value is about a secret: `TOKEN_FILE`, `--password-stdin`.
_ABOUT = re.compile(
    r"(?:file|path|dir|folder|url|uri|endpoint|host|port|sock|name|type|kind|mode|method|provider|format|field"
    r"|length|len|size|count|limit|budget|usage|ttl|timeout|lifetime|expiry|expire|expiration|second|day|stdin"
    r"|enabled|required|policy|prompt|label|prefix|pattern|algorithm|helper|scope|ref|arn|vault|domain|rate"
    r"|round)s?"
    r"|(?:key|pass|password|token|secret)file"
)
_NO_SECRET_BESIDE = {
    "key": {"public", "pub", "primary", "foreign", "sort", "partition", "cache", "idempotency", "object"}
    | {"row", "hot", "project", "issue", "host", "restore", "translation", "routing"},
    "token": {"max", "min", "num", "total", "public"},
    "auth": {"user", "username", "email", "no"},
}


def is_secret_name(name: str) -> bool:
    words = _words(name)
    if not words or _ABOUT.fullmatch(words[-1]) or words in (["key"], ["keys"], ["tokens"]):
        return False
    telling = filter(_is_telling, words)
    return any(_NO_SECRET_BESIDE.get(word.removesuffix("s"), set()).isdisjoint(words) for word in telling)


def mentions_a_secret(name: str) -> bool:
    """Also true of `KEY` and `TOKEN_FILE`, where only the value can tell."""
    return any(map(_is_telling, _words(name)))


def is_password_name(name: str) -> bool:
    """People choose these, so the value need not look random."""
    return any(map(_PASSWORD.fullmatch, _words(name)))


def is_loose_name(name: str) -> bool:
    """Whether it is as often the name of something harmless, as `sectionKey` and `TOKEN_ID` are."""
    is_plain = re.search(
        r"(?i)secret|token|pass|pw|(?:api|auth|access|private).?key|(?-i:[A-Z]_KEY|KEY_[A-Z])", name
    )
    return not is_plain or _words(name)[-1] in ("id", "address", "hash")


@lru_cache(maxsize=1024)  # the same few words make up most names
def _is_telling(word: str) -> bool:
    return bool(_PASSWORD.fullmatch(word) or _OTHER_SECRET.fullmatch(word))


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]
