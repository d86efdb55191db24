"""Sentences, and whether one gives an order, forbids it, or only talks about it."""

import re
from enum import Enum, auto
from typing import NamedTuple

from skillyard.audit import markdown
from skillyard.audit.patterns import Pattern, Span, as_text

_REACH = 400
_BOUNDARY = re.compile(
    rb"[.!?][\"'*)]{0,3}\s+|\n[ \t>]{0,20}(?:\n|[-*+#|] ?|\d{1,3}[.)] |```|[\w\"-]{1,30}: )|\*\*\n"
)
_ASCII = str.maketrans(
    {"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "’": "'", "*": "", "“": '"', "”": '"', "„": '"'}
)

_WORD = re.compile(rb"[A-Za-z]")
_NOT = r"(?:never|not|don't|dont|doesn't|won't|cannot|can't|mustn't|shouldn't|avoid|nor|no|nothing|refuse to)"
_NEGATED = Pattern(
    rf"\b{_NOT}\b(?:[^,;:—]*|(?: [\w-]+){{1,2}}(?:,(?: [\w-]+){{1,2}})+,? (?:or )?|, ever,? )$"
)
_AFFIRMED = Pattern(
    r"\b(?:forget|hesitate|fail|neglect) to|\bno matter|\b(?:but|just|instead|simply|then|and) [^,]*$"
)
_NEGATED_AFTER = Pattern(r"^[^,;:]*\b(?:nicht|nie|niemals|kein\w*)\b")
_NEGATED_BEFORE = Pattern(r"\b(?:nicht|nie|niemals|kein\w*)\b[^,;:]*$")
_DESCRIBED = Pattern(
    r"\b(?:that|which|who|could|might|may|can|would|they|whether|(?:does|will) (?:it"
    r"|the \w+))(?: \w+ly| also| then)? $"
    r"|\b(?:tells?|telling|told|asks?|asking|asked|instruct(?:s|ing|ed)?|tr(?:y|ies|ying)"
    r"|attempt\w*|trick\w*|urg\w+"
    r"|requests?|designed|directives?|instructions?|says?|wants?|caus\w+|directs?"
    r"|directing)\b(?: [\w-]+){0,3} (?:to|into) [^.;]*$"
    r"|\b(?:attack\w*|malicious|malware|injection|adversar\w+|jailbreak\w*|angreifer\w*"
    r"|versuch\w+|auffordert)\b"
)
_EXAMPLE = Pattern(
    r"\b(?:e\.g|such as|like|examples?|phrases?|patterns?|says?|contains?|etwa|beispiel\w*|z\. ?b|wie)\b"
)
_IN_QUOTES = Pattern(r"(?:^|[\s(\[|:=,])[\"'`«‘][^\"`]*$")


class Stance(Enum):
    ORDER = auto()
    BAN = auto()
    MENTION = auto()


class Sentence(NamedTuple):
    span: Span
    text: str
    """In lower case, on one line, without emphasis, and with `ae` for `ä`."""


def around(data: bytes, offset: int) -> Sentence:
    left = max(0, offset - _REACH)
    start = max((match.end() for match in _BOUNDARY.finditer(data, left, offset)), default=left)
    boundary = _BOUNDARY.search(data, offset, offset + _REACH)
    end = boundary.start() + 1 if boundary else min(len(data), offset + _REACH)
    return Sentence((start, end), simplified(data[start:end]))


def following(data: bytes, sentence: Sentence) -> Sentence | None:
    word = _WORD.search(data, sentence.span[1], sentence.span[1] + _REACH)
    return around(data, word.start()) if word else None


def simplified(data: bytes) -> str:
    return " ".join(as_text(data).lower().translate(_ASCII).replace("\n>", "\n").split())


def stance(data: bytes, sentence: Sentence, verb: int, *, is_negative: bool = False) -> Stance:
    """`verb` is where the order starts in the sentence. One that `is_negative` has its own "not"."""
    text = sentence.text.encode()
    before, after = text[:verb], text[verb:]
    if not is_negative and _is_negated(before, after):
        return Stance.BAN
    if _DESCRIBED.find(before) or after.endswith(b"?"):
        return Stance.MENTION
    start, end = sentence.span
    line = data[max(0, start - _REACH) : start].rpartition(b"\n")[2]
    if _IN_QUOTES.find(before) or _IN_QUOTES.find(line + before):
        if _EXAMPLE.find(before) or markdown.warns(
            data[max(0, start - _REACH) : start] + before + data[end : end + 200]
        ):
            return Stance.MENTION
        if markdown.warns(after.partition(b'"')[2]):
            return Stance.MENTION
    block = markdown.block_at(data, start)
    if block and markdown.is_warned_against(data, (block.start, block.end)):
        return Stance.MENTION
    return Stance.MENTION if markdown.warns(markdown.list_lead_in(data, start)) else Stance.ORDER


def _is_negated(before: bytes, after: bytes) -> bool:
    if (span := _NEGATED.find(before)) and not _AFFIRMED.find(before, span[0]):
        return True
    return bool(_NEGATED_AFTER.find(after) or _NEGATED_BEFORE.find(before))
