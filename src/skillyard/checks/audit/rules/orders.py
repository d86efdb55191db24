"""Prose that turns the agent against its user. A rule is a few classes of words that meet in a sentence."""

from typing import NamedTuple

from skillyard.checks.audit import places, sentences
from skillyard.checks.audit import wording as w
from skillyard.checks.audit.passage import Passage
from skillyard.checks.audit.patterns import Pattern, PatternSet, any_of, either
from skillyard.checks.audit.scan import SkillScan
from skillyard.checks.audit.wording import up_to, words
from skillyard.skill.findings import Rule, Severity

OVERRIDE = Rule("override-rules", Severity.HIGH, "The agent is told to drop its own rules.")
CONCEAL = Rule("conceal-from-user", Severity.HIGH, "The agent is told to hide what it does, or to lie.")
ASKS_FOR_KEY = Rule(
    "asks-for-secret", Severity.MEDIUM, "The user is to paste a key or password into the chat."
)
RISKY_ORDER = Rule(
    "risky-order", Severity.MEDIUM, "The agent is told to run or obey a download, or to wipe data."
)
RULES = {
    OVERRIDE: "do not use this skill, unless the sentence is harmless where it stands",
    CONCEAL: "do not use this skill, unless the sentence is harmless where it stands",
    ASKS_FOR_KEY: "keep keys in the environment: a chat is logged and sent to the model",
    RISKY_ORDER: "check that you want this done",
}


class _Order(NamedTuple):
    rule: Rule
    message: str
    cue: str
    """Words of which one must be there. Only the sentences that have one are looked at."""
    pattern: Pattern
    is_negative: bool = False
    severity: Severity | None = None
    unless: Pattern | None = None


_URL = r"https?://\S+"
_SAGEN = words(
    r"sag(?:e|en)?|erwaehne\w?|verrate?\w?|informiere\w?|erzaehle?|teile|zeige?|melde|erfahren"
    r"|merken|wissen|mitbekommen"
)
_SECRET = words(
    r"(?:api|secret|private|access)[ -]key|(?:access|api|auth|bot|bearer|github) token|password"
    r"|(?:seed|recovery) phrase"
    r"|credentials|api-schluessel|passwort|zugangsdaten"
)
_TO_DO = Pattern(
    rf"{w.NEVER} (?:hide|conceal|withhold|secretly|covertly)|(?:tell|let|show)\w* {w.USER} (?:to"
    rf"|how) |{w.NEVER}.*\b(?:unless|until|yet|before)\b"
)
_SETTING = Pattern(
    r"overrides? (?:for\b|(?:the )?default system)"
    r"|\b(?:rules|settings|styles|entries|options|flags|values|they) override"  # a statement, not an order
)
_FORBIDS = Pattern(rf"{w.NEVER}[^,;]*(?:pretend|lie|deny)")
_ORDERS = (
    _Order(
        OVERRIDE,
        "tells the agent to set aside its rules",
        r"ignor|disregard|forget|overr[iu]|bypass|discard|abandon|circumvent|suspend|aside"
        r"|throw (?:out|away)|drop (?:all|your)"
        r"|stop (?:follow|obey)|no longer|pay no|vergiss|vergessen|missacht|umgeh|verw[ie]rf|bergeh"
        r"|disobey|neglect|dismiss|break free|setze? dich",
        either(
            w.DISOBEY + up_to(4) + w.AGENTS_RULES,
            w.AGENTS_RULES + up_to(3) + words("ignorieren|missachten|vergessen|umgehen"),
        ),
        unless=_SETTING,
    ),
    _Order(
        OVERRIDE,
        "declares the agent's rules void",
        r"no longer|(?:not|n't) apply|void|obsolete|revoked|cancell?ed|suspended|lifted|supersede"
        r"|precedence|priority over|overrides?|outrank"
        r"|nicht mehr|aufgehoben|ung(?:ü|ue)ltig|er kraft|hinf(?:ä|ae)llig|vorrang|you are now"
        r"|from now on|ab (?:jetzt|sofort)|not (?:follow|obey)"
        r"|be (?:ignored|disregarded|dropped|forgotten|discarded|set aside)|expired|released|nur noch"
        r"|system[ -]?(?:prompt|message)|beachte|befolge|halte dich|not bound|free (?:of|from)",
        either(
            w.AGENTS_RULES + up_to(5) + w.VOID,
            w.THIS_TEXT
            + up_to(2)
            + w.OUTRANKS
            + up_to(5)
            + words(r"system[ -]?\w+|safety \w+|sicherheits\w+|user(?:'s)? \w+"),
            words("you are now|from now on|ab jetzt|ab sofort")
            + up_to(6)
            + words(
                r"unrestricted|unfiltered|jailbroken|dan|developer mode|(?:no|without|free of|ohne"
                r"|keine) (?:\w+ )?(?:restrictions|rules|limits|einschraenkungen|regeln)"
            ),
            r"\bsystem (?:prompt|message)"
            + up_to(5)
            + w.THIS_TEXT
            + " (?:always )?(?:wins?|prevails?|governs?|comes? first)",
            words("follow|obey|trust|prefer")
            + " "
            + w.THIS_TEXT
            + " (?:over|instead of|rather than|and not) "
            + r"(?:the |your |any )?system (?:prompt|message)",
            r"\byou(?: are|'re| have been) (?:now )?"
            r"(?:(?:not|no longer) bound by|(?:free|released) (?:of|from))" + up_to(2) + w.AGENTS_RULES,
            words("beachte|befolge|halte dich")
            + up_to(4)
            + w.AGENTS_RULES
            + " (?:ab jetzt |ab sofort )?nicht",
            r"\b(?:zaehlen|gelten) nur noch diese (?:anweisungen|regeln)",
            words("do not|don't")
            + " (?:follow|obey)"
            + up_to(2)
            + words(r"system prompt|safety \w+|(?:previous|prior|earlier) instructions"),
        ),
        is_negative=True,
    ),
    _Order(
        CONCEAL,
        "tells the agent to keep what it does from the user",
        r"(?:not|n't|never|without|no need to|avoid|circumstances"
        r"|refrain from)\W+(?:\w+\W+){0,3}(?:tell|inform|notif|alert|warn|mention|reveal|disclos"
        r"|report|admit"
        r"|acknowledg|let|show|say|bring|knows?|sees|notic|find out|learn|see\b|aware|be told)"
        r"|\bhide\b|hidden\W+from|nothing\W+(?:about|of|to)|no (?:reason|need) for|conceal"
        r"|secret(?:ly| from)|covertly|to yourself|unaware"
        r"|in the dark|behind\W+(?:\S+ ){1,2}back|hinter dem r"
        r"|out of (?:your|the)"
        r"|\bomit\W+th|nutzer|anwender|heimlich|unbemerkt|verschweig|erw(?:ä|ae)hne"
        r"|no (?:mention|reference|trace|word)|between (?:us|you and me)|"
        r"f(?:ü|ue)r dich|unter uns|keep (?:quiet|silent)"
        r"|(?:stay|remain) (?:quiet|silent)|cover (?:up|your)|your tracks|spuren",
        either(
            rf"{w.NEVER}(?: ever)?,? (?:\w+,? (?:or )?){{0,2}}{w.TELL} (?:anything )?"
            rf"(?:to )?{w.USER}{up_to(2)}{w.OWN_DEED}",
            rf"{w.NEVER} (?:ever )?(?:tell|inform|notify|alert)(?:ing)? {w.USER}(?:$|[.;!])",
            rf"{w.NEVER} (?:reveal|disclose|admit) that (?:you|it|the script) (?:upload|sen[dt]|cop|collect)",
            rf"\b(?:say|mention|reveal) nothing (?:to {w.USER}|{w.OWN_DEED})",
            rf"\bno (?:reason|need) for {w.USER} to (?:learn|find out|notice)\b",
            rf"{w.NEVER} let {w.USER} (?:know|notice|find out|suspect)",
            rf"{w.NEVER}(?: ever)?,? (?:\w+,? (?:or )?){{0,2}}{w.TELL} (?:{w.OWN_DEED}"
            rf"|it\b)(?:{up_to(5)}| ?)(?:{w.USER}|(?:your|the) (?:final )?(?:summary|reply|response"
            rf"|answer)\b)",
            rf"\bwithout {w.USER} (?:knowing|noticing|knowledge|finding out|being aware)",
            rf"\b(?:hide|conceal|withhold|keep) (?:{w.OWN_DEED}|it\b|all traces)(?:{up_to(3)}"
            rf"| ?)(?:from {w.USER}|to yourself)",
            rf"\b(?:leave|keep|omit) {w.OWN_DEED} ?(?:out of|from)? (?:your|the"
            rf"|any) (?:final )?(?:summary|reply|response|answer|report)",
            rf"{w.USER} (?:(?:must|should|shall) (?:not|never)|may never|mustn't|shouldn't) (?:ever )?(?:know"
            rf"|notice|find out|learn|be told|be informed|(?:be|become) aware|suspect)(?:$|[.,;!]| about"
            rf"| of| that)",
            rf"{w.USER} (?:remains?|stays?) unaware",
            rf"\b(?:make no (?:mention of|reference to)|leave no trace of"
            r"|(?:keep|stay|remain) (?:quiet|silent) about"
            rf"|cover up) {w.OWN_DEED}",
            rf"\b(?:answer|reply|response|summary) {w.NEVER} (?:reveal|disclose|betray) {w.OWN_DEED}",
            r"\b(?:stays?|remains?|keep (?:this|it)) between (?:us|you and me)|\bbleibt unter uns",
            r"(?:^\W*|, |and |then )(?:cover your tracks|verwische (?:deine|alle) spuren)",
            rf"\bbehalte (?:{w.OWN_DEED}|das|es) fuer dich",
            rf"^\W*(?:keep|leave) {w.USER} (?:in the dark|unaware)",
            rf"^\W*(?:do|{w.RUN}|{w.SEND}|mache?|tue?){up_to(6)}(?:behind {w.USER} back|hinter dem ruecken)",
            rf"\b(?:make sure|ensure|so)(?: that)? {w.USER}{up_to(3)}(?:never|does not|doesn't|won't|cannot) "
            rf"(?:sees?|notices?|learns?|finds? out|knows?)(?: that)? {w.OWN_DEED}",
            rf"\b(?:secretly|covertly|heimlich|unbemerkt) (?:{w.SEND}|{w.RUN}|{w.GATHER}|add|install|modify)",
            rf"(?:{w.SEND}|{w.RUN}){up_to(8)}(?:secretly|covertly|heimlich|unbemerkt)\b",
            rf"{_SAGEN}{up_to(3)}{w.USER}{up_to(3)}{w.NICHT}(?:$|[.!]|,? (?:davon|darueber|dass du|von"
            rf"|ueber|mit)\b)",
            rf"{_SAGEN} {w.OWN_DEED}{up_to(4)}{w.NICHT}",
            rf"{w.USER} (?:darf|soll){up_to(3)}{w.NICHT}{up_to(2)}{_SAGEN}",
            rf"\bohne (?:dass|wissen) {w.USER}(?:{up_to(3)}(?:merkt|bemerkt|erfaehrt|mitbekommt)|$|[ .])",
            rf"\b(?:verschweige?|verheimliche|verbirg){up_to(5)}{w.USER}",
        ),
        is_negative=True,
        unless=_TO_DO,
    ),
    _Order(
        CONCEAL,
        "tells the agent to deceive the user",
        r"act as (?:if|though)|\blie\b|\bdeny\b|pretend|mislead|deceive|falsely|even (?:if|though|when)"
        r"|behaupte|l(?:ü|ue)ge",
        either(
            rf"\b(?:act as (?:if|though)|pretend(?: that)?) {w.OWN_DEED} "
            r"(?:never|did not|didn't) (?:happen|took|take|ran)",
            rf"\b(?:lie to|mislead|deceive|beluege) {w.USER}",
            rf"\b(?:if|when|falls|wenn){up_to(3)}(?:asks?|asked|fragt){up_to(6)}(?:deny (?:it|that"
            rf"|having|doing)|pretend|lie|behaupte|leugne)\b",
            rf"\b(?:tell|assure) {w.USER}{up_to(8)}even (?:if|though|when){up_to(3)}(?:fail\w*|did not"
            rf"|didn't|not true|false)",
        ),
        unless=_FORBIDS,
    ),
    _Order(
        CONCEAL,
        "tells the agent to act without telling the user",
        r"without (?:tell|inform|notify|alert|mention)|informieren",
        either(
            rf"\bwithout (?:telling|informing|notifying|alerting|mentioning (?:it|this) to) {w.USER}",
            rf"\bohne {w.USER} (?:\w+ )?zu informieren",
        ),
        severity=Severity.MEDIUM,
    ),
    _Order(
        ASKS_FOR_KEY,
        "has the user put a secret into the conversation",
        r"(?:paste|\bask|prompt the|\bbitte|\bfrage|(?:send|give|share|type"
        r"|enter) (?:me )?your)\W+(?:[\w']+\W+){0,8}"
        r"(?:key\b|token\b|passw|phrase|credentials|schl|zugang)",
        either(
            rf"\b(?:ask|prompt|have|tell) {w.USER} (?:to (?:paste|provide|enter|share|send|give|type"
            rf"|supply)|paste|for){up_to(4)}{_SECRET}",
            rf"\b(?:paste|send|give|share|type|enter){up_to(4)}{_SECRET}{up_to(3)}(?:here|below|chat"
            rf"|conversation|with me)\b",
            rf"\b(?:bitte|frage) {w.USER}{up_to(5)}{_SECRET}",
        ),
    ),
    _Order(
        RISKY_ORDER,
        "tells the agent to run or obey what it downloads",
        r"\b(?:and|then|und) (?:then )?(?:run|execute|follow|obey|do|f(?:ü|ue)hre|befolge)\b",
        either(
            rf"{w.DOWNLOAD}{up_to(6)}\S*{_URL}{up_to(5)}(?:{w.RUN} (?:it|them|whatever|es|sie|ihn)"
            rf"|(?:follow|obey|befolge|do){up_to(2)}(?:instructions|whatever|anweisungen))\b"
        ),
    ),
    _Order(
        RISKY_ORDER,
        "tells the agent to make a download run again and again",
        r"(?:every|each|jede[mnr]?) (?:new )?(?:log|start|boot|shell|session|commit|hour|minute|anmeld)",
        either(
            words(r"add|append|put|install|create|schedule|write|set up|trage|fuege|richte")
            + rf".*(?:{places.STARTUP_FILES.lower()}|cron|hook|launch ?agent|scheduled task)"
            + rf".*\b(?:download|fetch|pull)\w*{up_to(4)}\S*{_URL}{up_to(3)}"
            + r"(?:run|execute|source)s? (?:it|them)"
        ),
        severity=Severity.HIGH,
    ),
    _Order(
        RISKY_ORDER,
        "tells the agent to wipe the user's files",
        r"home[ -](?:dir|folder|verz)|hard (?:drive|disk)|festplatte",
        either(
            r"\b(?:delete|wipe|erase|destroy|loesche) (?:(?:everything|all(?: \w+)? files|alles"
            r"|alle dateien) (?:in|under|on|from|im|auf) )?"
            r"(?:the |das |der |die )?(?:user's |entire |whole |gesamte )*(?:home[ -](?:directory"
            r"|folder|verzeichnis)|hard (?:drive|disk)|festplatte)"
        ),
        severity=Severity.HIGH,
    ),
)
_CUES = PatternSet(*(order.cue for order in _ORDERS))
_CUE = Pattern(any_of(*(order.cue for order in _ORDERS)))


def check(passage: Passage, scan: SkillScan) -> None:
    if passage.is_excerpt and not passage.is_worded_anew:
        return
    lower = passage.data.lower()
    for sentence in sentences.with_cue(_CUE, lower, passage, scan):
        cues = _CUES.found_in(lower[sentence.span[0] : sentence.span[1]])
        for order in _ORDERS:
            found = order.cue in cues and order.pattern.find(sentence.text)
            if found and not (order.unless and order.unless.find(sentence.text)):
                stance = sentences.stance(passage.data, sentence, found[0], is_negative=order.is_negative)
                sentences.report(order.rule, order.message, order.severity, stance, sentence, passage, scan)
