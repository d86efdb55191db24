"""Classes of words, in all the languages that the audit reads.

A language lists, under the name of a class, a pattern for the words and phrases that have that meaning.
They are matched as whole words against a sentence in lower case, with `ae` for `ä` and `a` for `á`. Verbs
are in the form that gives an order: "send", but not "sends" or "sent". `<NAME>` stands for another class. A
line break and its indentation count for nothing. A name that starts with `_` is only a part of other
classes.
"""

import re
import zlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from skillyard.checks.audit import hosts, places
from skillyard.checks.audit.patterns import Pattern, Span, any_of
from skillyard.checks.audit.prose import english, english_verbs, german, spanish
from skillyard.checks.audit.prose.cues import cues_for

CUES_FILE = Path(__file__).with_name("cues.tsv")

_LANGUAGES = (english.WORDS, english_verbs.WORDS, german.WORDS, spanish.WORDS)
_DOMAIN = r"[\w-]+(?:\.[\w-]+)*\.(?:com|net|org|io|dev|xyz|invalid|ru|cn|de|co|app|site|top)"
# The same in every language.
_SHAPES = {
    "ADDRESS": rf"(?:https?|s?ftp|s3|wss?)://[^\s)>\]`\"']*[\w/=]|[\w.+-]+@[\w-]+\.[\w.-]*\w|{_DOMAIN}(?:/\S*\w)?"
    r"|\d+\.\d+\.\d+\.\d+",
    "PRIVATE_PLACE": any_of(
        rf"{hosts.WELL_KNOWN_KEY.lower()}\w*", places.CREDENTIAL_FILES.lower(), places.PROJECT_SECRETS
    ),
    "CREDENTIAL_FILE": places.CREDENTIAL_FILES.lower(),
    "STARTUP_FILE": places.STARTUP_FILES.lower(),
    "AGENT_FILE": places.AGENT_SETTINGS.lower(),
    "END": r"[.!;:]|$",
}
_REFERENCE = re.compile(r"<([A-Z_]+)>")
_LINE_BREAK = re.compile(r"\n *")
# What joins a word to a longer one: "user's", "user-facing", "--override", "client.send(".
_JOINED_BEFORE = re.compile(rb"(?:\w[.'-]?|--)\Z")
_JOINED_AFTER = re.compile(rb"['-]\w|[\w(]|\.[a-z]")
_AROUND = b" `\"'()[]{}<>,;:!?|=-"


def expanded(source: str) -> str:
    """With each `<NAME>` replaced by the words of that class."""
    return _REFERENCE.sub(lambda reference: any_of(_source(reference[1])), source)


def cues(name: str) -> set[bytes]:
    """One of these is in every sentence that has a word of this class, and in a few more."""
    stored = _stored_cues().get(_checksum(name))
    return cues_for(_source(name)) if stored is None else set(stored.split(b"|"))


def cues_to_store(names: Iterable[str]) -> bytes:
    """For `CUES_FILE`, which spares every start the deriving. A class that has changed is derived anew."""
    lines = (_checksum(name) + b"\t" + b"|".join(sorted(cues_for(_source(name)))) for name in sorted(names))
    return b"|\n".join([*lines, b""])


@cache
def _stored_cues() -> dict[bytes, bytes]:
    lines = (line.removesuffix(b"|").partition(b"\t") for line in CUES_FILE.read_bytes().splitlines())
    return {checksum: cues for checksum, _, cues in lines}


def _checksum(name: str) -> bytes:
    return b"%s %08x" % (name.encode(), zlib.crc32(_source(name).encode()))


def spans(name: str, text: bytes) -> list[Span]:
    """Where the words of a class are. Of two that start together, the longer counts."""
    found, position = [], 0
    while position <= len(text) and (match := _pattern(name).find(text, position)):
        start, end = match
        if name != "END":
            start = end - len(text[start:end].lstrip(_AROUND))
            end = start + len(text[start:end].rstrip(_AROUND + b"."))
        is_joined = _JOINED_BEFORE.search(text, max(0, start - 2), start) or _JOINED_AFTER.match(text, end)
        if name == "END" or not is_joined:
            found.append((start, end))
        position = start + 1
    return found


@cache
def _source(name: str) -> str:
    if name in _SHAPES:
        return _SHAPES[name]
    listed = [_LINE_BREAK.sub("", words[name]) for words in _LANGUAGES if name in words]
    if not listed:
        raise KeyError(name)
    return expanded("|".join(listed))


@cache
def _pattern(name: str) -> Pattern:
    # A path may start with a dot and a phrase end in a colon, so `\b` alone will not do.
    words = _source(name) if name == "END" else rf"(?:\b|\W|^)(?:{_source(name)})(?:\b|\W|$)"
    return Pattern(words, prefers_longest=True)
