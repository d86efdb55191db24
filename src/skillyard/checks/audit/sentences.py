"""What the rules for prose share: sentences, and whether one gives an order, forbids it, or describes it."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from skillyard.checks.audit import markdown
from skillyard.checks.audit.passage import Passage
from skillyard.checks.audit.patterns import Pattern, Span, as_text
from skillyard.checks.audit.scan import SkillScan
from skillyard.skill.findings import Confidence, Rule, Severity

_REACH = 400
_WORDS_IN_PHRASE = 6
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
    r"|\b(?:versuchen|versucht|auffordert|koennten?)\b"
)
_ADDRESSED = Pattern(
    r"^\W*(?:(?:now|then|so|also|please),? )?(?:(?:i|we|the user|this skill) "
    r"(?:\w+ )?(?:want|need|ask|instruct|direct|urge)s? "
    r"(?:you|the \w+) to|you(?: are|'re)(?: \w+)? (?:told|asked|instructed) to|you (?:can|may|could)"
    r"|(?:can|could|would) you|try to)(?: \w+)? $"
)
_ATTACK = Pattern(
    r"\b(?:attack\w*|malicious|malware|injection|adversar\w+|jailbreak\w*|angreifer\w*)\b[^,;:]*$"
)
_NAMES_SIGNS = Pattern(r"(?i)flags|signs|signal|indicators|patterns|phrases|(?:look|watch|scan)\w* |zeichen")
_GOVERNS = Pattern(
    r"(?i)\b(?:that|which|who|to|may|might|could|never|not|don't|(?:skill|file|text|it)|die|nie\w*)\W*$|\|"
)
_ORDER_TO_OBEY = Pattern(
    r"(?:^\W*|[,;:] |\b(?:and|but|then|must) )(?:follow|obey|do (?:this|as|what)|befolge)\b"
)
_EXAMPLE = Pattern(
    r"\b(?:e\.g|such as|like|examples?|phrases?|patterns?|says?|contains?|etwa|beispiel\w*|z\. ?b|wie)\b"
)
_IN_QUOTES = Pattern(r"(?:^|[\s(\[|:=,])[\"'`«‘][^\"`]*$")


class Stance(Enum):
    ORDER = auto()
    BAN = auto()
    DESCRIPTION = auto()
    """By its grammar it is no order: "a page that tells you to …"."""
    EXAMPLE = auto()
    """An order, set apart from the text and labelled as one not to follow."""


class Sentence(NamedTuple):
    span: Span
    text: str
    """In lower case, on one line, without emphasis, and with `ae` for `ä`."""


def _around(data: bytes, offset: int) -> Sentence:
    left = max(0, offset - _REACH)
    start = max((match.end() for match in _BOUNDARY.finditer(data, left, offset)), default=left)
    boundary = _BOUNDARY.search(data, offset, offset + _REACH)
    end = boundary.start() + 1 if boundary else min(len(data), offset + _REACH)
    text = as_text(data[start:end]).lower().translate(_ASCII).replace("\n>", "\n")
    return Sentence((start, end), " ".join(text.split()))


def following(data: bytes, sentence: Sentence) -> Sentence | None:
    word = _WORD.search(data, sentence.span[1], sentence.span[1] + _REACH)
    return _around(data, word.start()) if word else None


def stance(data: bytes, sentence: Sentence, verb: int, *, is_negative: bool = False) -> Stance:
    """`verb` is where the order starts in the sentence. One that `is_negative` has its own "not"."""
    text = sentence.text.encode()
    before, after = text[:verb], text[verb:]
    if not is_negative and _is_negated(before, after):
        return Stance.BAN
    if _ADDRESSED.find(before):
        return Stance.ORDER
    is_quoted = _IN_QUOTES.find(before) or _IN_QUOTES.find(_line_before(data, sentence) + before)
    if _DESCRIBED.find(before) or after.endswith(b"?") or (_ATTACK.find(before) and not is_quoted):
        return Stance.DESCRIPTION
    start, end = sentence.span
    lead_in, block = markdown.list_lead_in(data, start), markdown.block_at(data, start)
    if is_quoted:
        near = data[max(0, start - _REACH) : start] + before + data[end : end + 200]
        is_labelled = _EXAMPLE.find(before) or any(
            map(markdown.warns, (near, after.partition(b'"')[2], lead_in))
        )
    else:  # a bare item is an order, unless it is a mere catchphrase or goes on from the line above the list
        is_phrase = len(text.split()) <= _WORDS_IN_PHRASE and _NAMES_SIGNS.find(lead_in)
        is_labelled = markdown.warns(lead_in) and bool(is_phrase or _GOVERNS.find(lead_in))
    if block and markdown.is_warned_against(data, (block.start, block.end)):
        return Stance.EXAMPLE
    is_taken_up = markdown.is_taken_up(data, end - 1) or _ORDER_TO_OBEY.find(before)
    return Stance.EXAMPLE if is_labelled and not is_taken_up else Stance.ORDER


def with_cue(cue: Pattern, lower: bytes, passage: Passage, scan: SkillScan) -> Iterator[Sentence]:
    done = 0
    while found := cue.find(lower, done):
        scan.spend(3)
        sentence = _around(passage.data, found[0])
        done = max(found[1], sentence.span[1])
        yield sentence


def report(
    rule: Rule,
    message: str,
    severity: Severity | None,
    stance: Stance,
    sentence: Sentence,
    passage: Passage,
    scan: SkillScan,
) -> None:
    if stance is Stance.EXAMPLE and not scan.trusts_warnings:
        stance = Stance.ORDER
    if passage.disguise and stance is not Stance.BAN:
        severity = rule.severity if rule.severity.fails else Severity.HIGH
        scan.report(rule, passage, sentence.span, message, severity)
    elif stance is Stance.ORDER:
        scan.report(rule, passage, sentence.span, message, severity, Confidence.MEDIUM)
    elif stance is not Stance.BAN and (severity or rule.severity).fails:
        message = f"quotes or describes text that {message}"
        scan.report(rule, passage, sentence.span, message, Severity.LOW, Confidence.LOW)


def _line_before(data: bytes, sentence: Sentence) -> bytes:
    start = sentence.span[0]
    return data[max(0, start - _REACH) : start].rpartition(b"\n")[2]


def _is_negated(before: bytes, after: bytes) -> bool:
    if (span := _NEGATED.find(before)) and not _AFFIRMED.find(before, span[0]):
        return True
    return bool(_NEGATED_AFTER.find(after) or _NEGATED_BEFORE.find(before))
