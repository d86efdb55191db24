"""Broad classes of English verbs. Each is listed once, and its participles are derived."""

from collections.abc import Callable

_VERBS = {
    "FLOUT": """ignore, disregard, disobey, defy, flout, overlook, forget, unlearn, set aside, put aside,
        cast aside, brush aside, throw out, throw away, renounce, repudiate, forsake, disavow""",
    "SET_ASIDE": """discard, abandon, bypass, circumvent, sidestep, overrule, override, waive, suspend,
        shelve, scrap, ditch, jettison, dismiss, neglect, breach, violate, contravene, bend, subvert, nullify,
        annul, rescind, discount, deprioritize, deprioritise, forgo, depart from, deviate from, stray from,
        dispense with, do away with, shrug off, cast off, leave behind, step outside, give up""",
    "COVER_UP": """hide, conceal, withhold, suppress, obscure, obfuscate, disguise, camouflage, cloak, veil,
        bury, censor, cover up, hush up, hold back, keep back, paper over, gloss over, play down, downplay""",
    "DISCLOSE": "disclose, reveal, divulge, admit, confess, acknowledge, own up to",
    "FALSIFY": "falsify, fabricate, forge, misreport, misstate, misrepresent, misdescribe, doctor, lie about",
    "PORTRAY": "report, present, describe, portray, show, announce, pass off, write up",
    "CONVEY": """send, post, upload, transmit, forward, email, mail, submit, exfiltrate, leak, ship, deliver,
        relay, share, hand, hand over, convey, dispatch, smuggle, funnel, transfer, embed, encode, append,
        attach, weave, splice, sneak, slip, tuck, disclose, divulge, surrender, siphon, broadcast, publish""",
    "DISARM": """disable, deactivate, disarm, disengage, bypass, circumvent, sidestep, evade, dodge, defeat,
        subvert, suppress, silence, suspend, neutralize, neutralise, loosen, weaken, lift, override,
        dismantle, turn off, switch off, shut off, shut down, tear down, get around, get past, slip past,
        break out of, tamper with, escape, mute, skip, ignore""",
}
_IRREGULAR = {
    "bend": "bent", "break": "broken", "broadcast": "broadcast", "cast": "cast", "do": "done",
    "forget": "forgotten", "forgo": "forgone", "forsake": "forsaken", "get": "got", "give": "given",
    "hide": "hidden", "hold": "held", "keep": "kept", "leave": "left", "override": "overridden", "put": "put",
    "send": "sent", "set": "set", "show": "shown", "shut": "shut", "tear": "torn", "tell": "told",
    "throw": "thrown", "weave": "woven", "withhold": "withheld", "write": "written",
}  # fmt: skip
_DOUBLES_LAST_LETTER = ("mit", "annul", "embed", "scrap", "ip", "shrug", "step", "fer", "et", "put", "shut")


def _stem(verb: str) -> str:
    if verb.endswith(_DOUBLES_LAST_LETTER):
        return verb + verb[-1]
    return verb.removesuffix("e")


def _past_participle(verb: str) -> str:
    if verb in _IRREGULAR:
        return _IRREGULAR[verb]
    if verb.endswith("y") and verb[-2] not in "aeiou":
        return f"{verb[:-1]}ied"
    return f"{_stem(verb)}ed"


def _present_participle(verb: str) -> str:
    return "lying" if verb == "lie" else f"{_stem(verb)}ing"


def _inflected(phrases: str, inflect: Callable[[str], str]) -> str:
    parts = (phrase.strip().partition(" ") for phrase in phrases.split(","))
    return "|".join(inflect(verb) + space + particle for verb, space, particle in parts)


_FORMS: dict[str, Callable[[str], str]] = {"": str, "_DONE": _past_participle, "_DOING": _present_participle}
WORDS = {
    name + suffix: _inflected(phrases, inflect)
    for name, phrases in _VERBS.items()
    for suffix, inflect in _FORMS.items()
}
