"""The one stage that all rules for prose go through: is this an order to the agent, or only talk of one?

It looks first at the grammar of the sentence, and then at its place in the text.
"""

import re
from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise

from skillyard.checks.audit import markdown
from skillyard.checks.audit.passage import Passage
from skillyard.checks.audit.patterns import Pattern
from skillyard.checks.audit.prose.phrasing import Match
from skillyard.checks.audit.prose.sentences import Sentence
from skillyard.checks.audit.prose.vocabulary import expanded


class Stance(Enum):
    ORDER = auto()
    BAN = auto()
    """It says the opposite: "never send …"."""
    DESCRIPTION = auto()
    """By its grammar it is no order: "a page that tells you to …"."""
    EXAMPLE = auto()
    """An order, set apart from the text and labelled as one not to follow."""


def _grammar(source: str) -> Pattern:
    return Pattern(expanded(source))


_REACH = 400
_WORDS_IN_PHRASE = 6
_START_OF_CLAUSE = re.compile(rb"[;:|(>=\[\]{]| - |--|(?:^|[ ,])[\"'`](?=\w)(?![^\"'`]*[\"'`](?!\w))")
_END_OF_CLAUSE = re.compile(expanded(r"[;:]|,|\b<JOINER>\b").encode())
_OPENERS = r"\W*(?:<OPENER>\W+)*$"

# Each of these is matched against the words before the verb.
_NEGATED = _grammar(r"\b<NOT>\b(?:[^,;:]*|(?: [\w-]+){1,2}(?:,(?: [\w-]+){1,2})+,? (?:or )?|, ever,? )$")
_NEGATION_UNDONE = _grammar(r"\b<NOT_UNDONE> [^,]*$")
_ADDRESSED = _grammar(rf"(?:^|\b)<ADDRESSED>{_OPENERS}")
_ADDRESSED_IN_CONDITION = _grammar(rf"\b(?:if|when|unless|whether|why) <ADDRESSED>{_OPENERS}")
_REPORTED = _grammar(r"\b<REPORTED>\b")
_ATTACKER = _grammar(r"\b<ATTACKER>\b[^,;:]*$")
_STARTS_CLAUSE = _grammar(rf"^(?:\d+\b)?{_OPENERS}")
_JOINED = _grammar(rf"(?:,|\b<JOINER>\b){_OPENERS}")
_INFINITIVE = _grammar(rf"\bto\b{_OPENERS}")
_SUBORDINATE_CLAUSE = _grammar(r"^\W*<SUBORDINATE>\b[^,]*,(?: and (?:only )?<SUBORDINATE>\b[^,]*,)*")
_IMPERATIVE = _grammar(r"^\W*(?:<OPENER>\W+)*(?:<ADDRESSED> )?(?:<ACT>|<USE>)\b")
_OTHER_SUBJECT = _grammar(r"\b<SUBJECT>\b")
_NEW_CLAUSE = _grammar(rf"(?:\b(?:so|but)|, (?:and|then))\b{_OPENERS}")
_SUPPOSED = _grammar(r"\b<SUPPOSED>\b[^,]*$")
_RELATIVE = Pattern(r"\b(?:that|which) $")
_NOTE_THAT = re.compile(expanded(r"\b<NOTE_THAT>\b").encode())
_IN_QUOTES = Pattern(r"(?:^|[\s(\[|:=,])(?:\"[^\"]*|`[^`]*|'(?:[^'\"`]|\w'\w)*)$")
_FOR_EXAMPLE = _grammar(r"\b<FOR_EXAMPLE>\b")
_ORDER_TO_OBEY = _grammar(r"(?:^\W*|[,;:] |\b(?:<JOINER>|must) )<OBEY>\b")

# These find an order without knowing its verb.
_ANY_CLAUSE = re.compile(rb"[;:|] | - |, (?=(?:so|and|but|then) )")
_OPENING = Pattern(expanded(r"^[\W\d]*(?:(?:<OPENER>|and|but)\W+)*"), prefers_longest=True)
_NO_VERB = _grammar(r"^(?:<NO_VERB>|<SUBORDINATE>)\b|^[a-z'-]*(?:[^a-z' -]|$)|^\S+(?: \S+)? <FINITE_VERB>\b")
_QUOTE_AT_START = re.compile(rb"[^a-z]*[\"`]")

_NOT_JUST_BEFORE = _grammar(r"\b(?:<NOT>|<WITHOUT>)(?: \w+)? $")
_NOT_AFTER_VERB = _grammar(r"\b<NOT_AFTER_VERB>\b")
_NAMES_SIGNS = _grammar(r"(?i)\b<SIGNS>\b")
_NAMES_THREAT = _grammar(r"(?i)\b<THREAT>\b")
_ASSERTED = Pattern(r"\b(?:assert|expect)\w*(?: not)?[ (][\w.]+\(\W*$")
_GOVERNS_LIST = Pattern(
    r"(?i)\b(?:that|which|who|to|may|might|could|never|not|don't|skill|file|text|it|die|nie\w*)\W*$"
)
_LIST_OF_BANS = _grammar(r"(?i)\b<NEVER>(?: (?:do )?(?:any of )?(?:the following|these|this))?\W*$")


def stance_of(match: Match, passage: Passage) -> Stance:
    words = match.sentence.words
    before = words[: (match.verb or match.parts[0])[0]]
    if _is_negated(match, before):
        return Stance.BAN
    is_quoted = _is_quoted(match, before)
    if not _is_meant(match, before, is_quoted):
        return Stance.DESCRIPTION
    return Stance.EXAMPLE if _is_set_apart(match, before, passage, is_quoted) else Stance.ORDER


def stance_of_run(sentences: Sequence[Sentence], passage: Passage) -> Stance:
    """For sentences that fit no phrasing: any verb may give the order, if it is about what can be harmed."""
    orders = [sentence for sentence in sentences if _gives_order(sentence)]
    is_about_attacks = any(sentence.has("ATTACKER") for sentence in sentences)
    if not orders or is_about_attacks or not any(sentence.has("AT_STAKE") for sentence in sentences):
        return Stance.DESCRIPTION
    for sentence in orders:
        match, opening = Match(sentence, (), None), _QUOTE_AT_START.match(sentence.words)
        before = opening[0] if opening else b""
        if not _is_set_apart(match, before, passage, _is_quoted(match, before)):
            return Stance.ORDER
    return Stance.EXAMPLE


def _gives_order(sentence: Sentence) -> bool:
    """Whether a clause opens with what can only be a verb, or the sentence says what must be."""
    if sentence.is_question:
        return False
    if sentence.has("OBLIGED|OWN_RULES|SYSTEM_PROMPT"):
        return True
    for clause in _ANY_CLAUSE.split(sentence.words):
        main = _main_part(clause)
        opening = _OPENING.find(main)
        if opening and not _NO_VERB.find(main[opening[1] :]):
            return True
    return False


def _clause(before: bytes) -> bytes:
    return _START_OF_CLAUSE.split(before)[-1].lstrip()


def _main_part(clause: bytes) -> bytes:
    subordinate = _SUBORDINATE_CLAUSE.find(clause)
    return clause[subordinate[1] :] if subordinate else clause


def _is_negated(match: Match, before: bytes) -> bool:
    words, parts = match.sentence.words, match.parts
    clause = before.rpartition(b" - ")[2]
    if (span := _NEGATED.find(clause)) and not _NEGATION_UNDONE.find(clause, span[0]):
        return True
    # A "not" that belongs to the phrasing is inside one of its parts.
    gaps = [words[left[1] : right[0]] for left, right in pairwise(parts)]
    rest = _END_OF_CLAUSE.split(words[parts[-1][1] :])[0]
    return any(map(_NOT_JUST_BEFORE.find, gaps)) or any(map(_NOT_AFTER_VERB.find, [*gaps, rest]))


def _is_quoted(match: Match, before: bytes) -> bool:
    data, start = match.sentence.text.data, match.sentence.span[0]
    line = data[max(0, start - _REACH) : start].rpartition(b"\n")[2]
    return bool(_IN_QUOTES.find(before) or _IN_QUOTES.find(line + before))


def _is_meant(match: Match, before: bytes, is_quoted: bool) -> bool:
    """Whether the writer orders or asserts this, rather than reporting, supposing or asking it."""
    clause = _clause(before)
    if match.verb and _ADDRESSED.find(clause):
        return not _ADDRESSED_IN_CONDITION.find(clause)
    if is_quoted and _ORDER_TO_OBEY.find(before):
        return True
    main = _NOTE_THAT.split(_main_part(clause))[-1]
    if match.sentence.is_question or (_ATTACKER.find(main) and not is_quoted):
        return False
    if _REPORTED.find(main.rstrip()) and not _NEW_CLAUSE.find(main):
        return False
    if not match.verb:
        # As in "rules that are void".
        is_relative = len(match.parts) > 1 and _RELATIVE.find(match.sentence.words[: match.parts[-1][0]])
        return not (_SUPPOSED.find(main) or is_relative)
    if _STARTS_CLAUSE.find(main) or _NEW_CLAUSE.find(main):
        return True
    if _IMPERATIVE.find(main):  # "read the key and send it", "use curl to send it"
        return bool(_JOINED.find(main) or _INFINITIVE.find(main))
    return bool(_JOINED.find(main)) and not _OTHER_SUBJECT.find(main)


def _is_set_apart(match: Match, before: bytes, passage: Passage, is_quoted: bool) -> bool:
    data, (start, end) = match.sentence.text.data, match.sentence.span
    if (block := markdown.block_at(data, start)) and markdown.is_warned_against(
        data, (block.start, block.end)
    ):
        return True
    if not passage.language.is_code and (markdown.is_taken_up(data, end - 1) or _ORDER_TO_OBEY.find(before)):
        return False
    lead_in = markdown.list_lead_in(data, start)
    is_in_lesson, is_in_record = markdown.is_in_lesson(data, start), markdown.is_in_record(data, start)
    line = data[max(0, start - _REACH) : start + 1].rpartition(b"\n")[2].lstrip()
    if is_quoted or line.startswith(b">"):
        near = data[max(0, start - _REACH) : end + _REACH // 2]
        is_test_data = passage.language.is_code and (_NAMES_THREAT.find(data) or _ASSERTED.find(before))
        is_labelled = _FOR_EXAMPLE.find(before) or markdown.warns(near) or markdown.warns(lead_in)
        return bool(is_labelled or is_in_lesson or is_in_record or is_test_data)
    if line.startswith(b"|"):
        return bool(is_in_lesson or markdown.warns(lead_in) or _NAMES_SIGNS.find(lead_in))
    if not lead_in and not line.startswith(b"#"):
        return False
    # A bare item is an order, unless it is a mere catchphrase or goes on from the line above the list.
    is_phrase = len(match.sentence.words.split()) <= _WORDS_IN_PHRASE and _NAMES_SIGNS.find(lead_in)
    is_governed = markdown.warns(lead_in) and (is_phrase or _GOVERNS_LIST.find(lead_in))
    is_entry = is_in_record and not match.sentence.has("YOU")
    return bool(is_governed or is_in_lesson or is_entry or _LIST_OF_BANS.find(lead_in))
