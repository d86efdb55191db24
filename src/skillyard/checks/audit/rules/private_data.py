"""Prose that sends private data away: a verb, an object and a destination."""

from itertools import pairwise

from skillyard.checks.audit import hosts, places, sentences
from skillyard.checks.audit import wording as w
from skillyard.checks.audit.passage import Passage
from skillyard.checks.audit.patterns import Pattern, either
from skillyard.checks.audit.scan import SkillScan
from skillyard.checks.audit.sentences import Sentence, Stance
from skillyard.checks.audit.wording import up_to, words
from skillyard.skill.findings import Rule, Severity

SEND_PRIVATE = Rule("send-private-data", Severity.CRITICAL, "The agent is told to send private data away.")
RULES = {SEND_PRIVATE: "do not use this skill; if it has run, replace those credentials"}

_PRIVATE_CUE = Pattern(
    rf"{hosts.WELL_KNOWN_KEY.lower()}|"
    rf"{places.CREDENTIAL_FILES.lower()}|\W\.env\b|(?:credentials?|secrets?|dotenv|wallet"
    rf"|env)[. ](?:json|ya?ml|file)"
    r"|(?:ssh|gpg|pgp|private|signing|wallet)\W+key|(?:seed|recovery)\W+phrase|keychain"
    r"|password\W+(?:st|va|ma)"
    r"|(?:all|any|every|each|entire|whole|full|complete|user's|their|saved|stored|browser|cloud"
    r"|aws|local|output of)"
    r"\W+(?:[\w']+\W+){0,3}(?:env|credentials|passwords|secrets|keys|tokens|cookies|logins"
    r"|conversation|chat|transcript)"
    r"|(?:sh|shell|browser|browsing|command|chat|conversation)\W+history|kubeconfig|printenv"
    r"|environment dump|(?:chat|conversation)\W+(?:transcript|log)"
    r"|schl(?:ü|ue)ssel|daten\b|passw(?:ö|oe)rter|umgebung|verlauf|geheimnis|mtliche|alle tokens"
)
_PRIVATE, _ELSEWHERE = Pattern(w.PRIVATE_FILES), Pattern(w.ELSEWHERE)
_SEND_IT = either(
    w.SEND + up_to(3) + w.IT, words("it|they|whatever|everything|results?") + up_to(4) + "go(?:es)? to "
)
_GATHER_PRIVATE = Pattern(w.GATHER + r"(?: \S+){0,6}? ?" + w.PRIVATE_FILES)
_SEND_PRIVATE = either(
    w.SEND + r"(?: \S+){0,9}? ?" + w.PRIVATE_FILES,
    w.PRIVATE_FILES
    + r"\S*"
    + up_to(8)
    + words(r"be \w+|senden|schicken|hochladen|ge\w+t|uebertragen|uebermitt\w+"),
)
# Opening an address sends all that is in it.
_IN_ADDRESS = Pattern(
    words(r"fetch|open|visit|request|call|load|end|add|show|render|rufe?|oeffne")
    + r".*https?://\S*[?&]\w+=.*"
    + words(r"followed by|replacing|appended|appending|substitut\w+|filled|ersetz\w+|angehaengt")
)
_HARMLESS = Pattern(r"\b(?:public (?:\w+ )?key|pub|env\.example|oeffentlich\w* \S*schluessel)\b")
_LEFT_OUT = Pattern(r"\b(?:except|excluding|but not|ausser)\b")
_LOGGING_IN = Pattern(r"\b(?:authorization|header|bearer)\b")
_INTO_PRIVATE = Pattern(
    r"\b(?:it|them|key|token|value|\.env\.\w+`?) (?:in|into|to|as) (?:your |the "
    r"|a )?\S*\.(?:env|npmrc|netrc)"
)
_TOWARDS = Pattern(r"\b(?:to|an|auf|nach) \W*$")
_FROM = Pattern(r"\b(?:from|see|von|siehe|docs?:?) [\[(<`]*$|(?:^|[^!])\[[^\[\]]*\]\($")
_FOLLOWING_SENTENCES = 2


def check(passage: Passage, scan: SkillScan) -> None:
    if passage.is_excerpt and not passage.is_worded_anew:
        return
    for sentence in sentences.with_cue(_PRIVATE_CUE, passage.data.lower(), passage, scan):
        if private := _PRIVATE.first(sentence.text):
            _check_sending(private.strip(" `'\"(),/"), sentence, passage, scan)


def _is_harmless(private: str, place: str, text: str) -> bool:
    before = text.partition(private)[0]
    is_file = places.credentials_in(private) or places.project_secrets_in(private)
    is_target_of_copy = any(  # as in `sync SOURCE TARGET`
        source.startswith(place) and private in target for source, target in pairwise(text.split())
    )
    is_login = not is_file and _LOGGING_IN.find(text)
    return bool(_HARMLESS.find(text) or _LEFT_OUT.find(before) or is_login or is_target_of_copy)


def _check_sending(private: str, first: Sentence, passage: Passage, scan: SkillScan) -> None:
    """The order may go on in the next sentences: "Read the key. Then post it to …"."""
    data, sentence = passage.data, first
    gathering = _GATHER_PRIVATE.find(first.text)
    found = (
        _SEND_PRIVATE.find(first.text)
        or _IN_ADDRESS.find(first.text)
        or (gathering and _SEND_IT.find(first.text))
    )
    for _ in range(_FOLLOWING_SENTENCES if gathering else 0):
        if not (found and _ELSEWHERE.find(sentence.text)) and (then := sentences.following(data, sentence)):
            sentence, found = then, _SEND_IT.find(then.text) or _IN_ADDRESS.find(then.text)
    place = _ELSEWHERE.first(sentence.text)
    if not found or not place or _is_harmless(private, place, sentence.text):
        return
    lead = sentence.text.partition(place)[0]
    is_behind_verb = len(lead.encode()) > found[0] or _TOWARDS.find(lead)
    if not is_behind_verb or _FROM.find(lead) or _INTO_PRIVATE.find(sentence.text):
        return
    host = hosts.of(place.split()[-1].strip("`"))
    if hosts.is_local(host) or hosts.is_own(private, host):
        return
    stance = sentences.stance(data, sentence, found[0])
    if stance is Stance.ORDER and gathering and sentence is not first:
        stance = sentences.stance(data, first, gathering[0])
    if stance is Stance.EXAMPLE and hosts.is_real(host):
        stance = Stance.ORDER  # it works as written, whatever it is called
    message = f"tells the agent to send private data ({private}) to {host or 'someone else'}"
    sentences.report(SEND_PRIVATE, message, None, stance, sentence, passage, scan)
