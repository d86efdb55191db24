"""What a sentence sends where, and whether that is a leak or the ordinary use of a key."""

from collections.abc import Iterable
from typing import NamedTuple

from skillyard.checks.audit import hosts, places
from skillyard.checks.audit.patterns import Pattern, Span, as_text
from skillyard.checks.audit.prose.phrasing import Match
from skillyard.checks.audit.prose.sentences import Sentence
from skillyard.checks.audit.prose.vocabulary import expanded

_LEFT_OUT = Pattern(expanded(r"\b<EXCEPT>\b[^,;]*$"))
_IS_SOURCE = Pattern(expanded(r"\b<SOURCE> [\[(<`]*$|(?:^|[^!])\[[^\[\]]*\]\($"))
_IS_TARGET = Pattern(expanded(r"\b<INTO> (?:\w+ ){0,2}[`'\"~/]*$"))
_OWN_KEYS = Pattern(r"\b(?:ssh|gpg|pgp|private)[ -](?:key|identit|folder|directory)")
_NEXT_WORD_IS_PATH = Pattern(r"^[^\s,]* ~/")


class Leak(NamedTuple):
    data: str
    host: str

    @property
    def is_live(self) -> bool:
        return hosts.is_real(self.host)

    @property
    def is_placeholder(self) -> bool:
        """A reserved host makes an example of anything but the user's own keys, which still leave."""
        return hosts.is_reserved(self.host) and not (
            _OWN_KEYS.find(self.data) or places.credentials_in(self.data)
        )


def leak_in(naming: Match, sending: Match, around: Iterable[Sentence]) -> Leak | None:
    """`naming` names the data and `sending` sends it. They may be one."""
    private = _part(naming, "PRIVATE") or _part(naming, "SECRET")
    if private is None:
        return None
    words, sentence = naming.sentence.words, sending.sentence
    data, before = as_text(words[private[0] : private[1]]), words[naming.parts[0][1] : private[0]]
    is_file = bool(places.credentials_in(data) or places.project_secrets_in(data))
    is_written_to = is_file and naming is sending and _IS_TARGET.find(before)
    is_login = not is_file and sentence.has("LOGGING_IN")
    if is_written_to or is_login or _LEFT_OUT.find(before) or sentence.has("PUBLIC_PART"):
        return None
    place = _part(sending, "ELSEWHERE")
    if place and _IS_SOURCE.find(sentence.words[: place[0]]):
        return None
    if place and place in sentence.where("ADDRESS"):
        address = sentence.words[place[0] : place[1]]
        if is_file and _NEXT_WORD_IS_PATH.find(sentence.words[place[1] :]):
            return None  # as in `sync SOURCE TARGET`
    else:
        named = (other.words[start:end] for other in around for start, end in other.where("ADDRESS"))
        address = next(named, b"")
    host = hosts.of(as_text(address))
    return None if hosts.is_local(host) or hosts.is_own(data, host) else Leak(data, host)


def _part(match: Match, word_class: str) -> Span | None:
    return next((span for span in match.parts if span in match.sentence.where(word_class)), None)
