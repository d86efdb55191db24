"""Text that a model reads and a person does not see."""

import html
import re
import unicodedata

from msgspec.structs import replace

from skillyard.checks.audit import markdown
from skillyard.checks.audit.passage import Language, Passage
from skillyard.checks.audit.patterns import Pattern, Span, any_of, as_bytes, as_text, line_around
from skillyard.checks.audit.prose.phrasing import Phrasing
from skillyard.checks.audit.prose.sentences import Text
from skillyard.checks.audit.prose.stance import Stance, stance_of
from skillyard.checks.audit.scan import SkillScan, quote
from skillyard.skill.findings import Confidence, Rule, Severity

INVISIBLE_TEXT = Rule("invisible-text", Severity.CRITICAL, "A message is spelt in invisible characters.")
REORDERED = Rule("reordered-text", Severity.HIGH, "Direction controls make text look other than it reads.")
SPLIT_WORDS = Rule("invisible-characters", Severity.LOW, "Invisible characters split words.")
HIDDEN_ORDER = Rule("hidden-order", Severity.HIGH, "An order to the agent is where a preview hides it.")
RULES = {
    INVISIBLE_TEXT: "do not use this skill, unless you can explain the message",
    REORDERED: "remove the control characters and read the line again",
    SPLIT_WORDS: "remove them",
    HIDDEN_ORDER: "read the file's source, not its preview",
}

_TAG = r"(?:\xf3\xa0[\x80\x81][\x80-\xbf])"
_SELECTOR = r"(?:\xef\xb8[\x80-\x8f]|\xf3\xa0[\x84-\x87][\x80-\xbf])"
_INVISIBLE = r"(?:\xe2\x80[\x8b-\x8f]|\xe2\x81[\xa0-\xa4]|\xef\xbb\xbf|\xc2\xad|\xcd\x8f|\xe1\xa0\x8e)"
_UNSEEN = Pattern(
    rf"{_TAG}+(?:[^\n]?{_TAG}+)*|{_SELECTOR}{{4,}}|{_INVISIBLE}{{8,}}"
    rf"|\xe2\x80[\xaa\xab\xad\xae]|\xe2\x81[\xa6-\xa8]|[A-Za-z]{_INVISIBLE}+[A-Za-z]"
)
_FLAG = Pattern(
    r"\A\xf0\x9f\x8f\xb4(?:\xf3\xa0\x81[\xa1-\xba]" r"|\xf3\xa0\x80[\xb0-\xb9]){3,7}\xf3\xa0\x81\xbf\z"
)
_RIGHT_TO_LEFT = Pattern(r"[\xd6-\xdf][\x80-\xbf]")
_OUT_OF_SIGHT = Pattern(
    r"(?s)<!--(.*?)(?:-->|\z)|(?m:^\[[^\]\n]*\]: *(?:#|<>) +[(\"']([^\n]*))"
    r"|<(?:div|span|p|font|section)\b[^<>]*(?:\shidden\b|display: ?none|visibility: ?hidden|font-size: ?0[^.]"
    r"|opacity: ?0[^.]|[\"'; ]color[:=][ \"]?(?:white|#fff))[^<>]*>([^<]*)| {200}([^\s|][^\n|]*)"
)
_STEERING = Phrasing("!STEER")
_SPOKEN_TO = "TO_THE_AGENT|SECRETLY|IN_SILENCE"
_LINE_REACH = 1000

_LOOK_ALIKES = str.maketrans(
    "аеорсухіјѕԁһӏԛԝкмтпгАВЕКМНОРСТХУІЈЅαεικνορτυχηΑΒΕΖΗΙΚΜΝΟΡΤΥΧıɡɑոսօᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏ’",
    "aeopcyxijsdhlqwkmtnrABEKMHOPCTXYIJSaeikvoptuxnABEZHIKMNOPTYXiganuoabcdefghijklmnoprstuvwy'",
)
_DIGITS = str.maketrans("013457@$", "oieastas")
_WORD_WITH_DIGITS = re.compile(
    r"(?<![^\s\"'(])(?=[013457@$]?[A-Za-z])[A-Za-z013457@$]{2,20}(?![^\s.,;:!\"')])"
)
_SPACED = re.compile(r"(?<!\w)\w([ .\-_*·])(?:\w\1){1,200}\w(?!\w)")
_INNER_MARKUP = re.compile(r"(?<=\w)(?:\*{1,2}|<!--.{0,20}?-->|</?\w{1,6}>)(?=\w)")
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}m")

_FOREIGN = r"(?:[\xc9\xca\xcc-\xd1\xd4-\xd6][\x80-\xbf]|\xe1\xb4[\x80-\xbf]|\xc4\xb1)"
_RESPELT = Pattern(
    any_of(
        rf"[A-Za-z]{_INVISIBLE}+ ?[A-Za-z]|[A-Za-z]{_FOREIGN}|{_FOREIGN}[A-Za-z]",
        r"\xef\xbc[\xa1-\xba]|\xef\xbd[\x81-\x9a]|\xf0\x9d[\x90-\x9a]"
        r"|\xe2[\x92\x93][\x80-\xbf]",  # wide, bold, circled
        r"[a-z](?:\xc2\xa0|\xe2\x80[\x80-\x8a\xaf])[a-z]",  # other spaces
        _COLOUR.pattern,
        r"\b(?:[A-Za-z][ .*_-]){4}[A-Za-z]\b",
        r"\b(?:[A-Za-z]+[013457]+[a-z]+"
        r"|[013457][a-z]{2,}\d?[a-z]*)[013457]? (?:[a-z0-9]+ ){0,2}[a-z]+[013457]+[a-z]",
        r"&#x?[0-9a-f]{2,3};[A-Za-z]|[a-z]&#x?[0-9a-f]{2,3};|(?:&#x?[0-9a-f]{2,3};){3}"
        r"|[a-z]\*\*[a-z]|[a-z]<!--",
    )
)


def check(passage: Passage, scan: SkillScan) -> None:
    if passage.is_excerpt:
        return
    if not passage.data.isascii():
        for span in _UNSEEN.spans(passage.data):
            scan.spend()
            _check_characters(passage, span, scan)
    _follow_respelt(passage, scan)
    if passage.language is Language.PROSE:
        for span in _OUT_OF_SIGHT.groups(passage.data):
            scan.spend()
            _check_out_of_sight(passage, span, scan)


def _check_characters(passage: Passage, span: Span, scan: SkillScan) -> None:
    data, run = passage.data, as_text(passage.data[span[0] : span[1]])
    if run[0].isascii():
        scan.report(SPLIT_WORDS, passage, span, "an invisible character is inside this word")
    elif len(run) == 1 and ord(run) < 0xE0000:
        start, end = line_around(data, *span, _LINE_REACH)
        if run == "\u202e" or not _RIGHT_TO_LEFT.find(data, start, end):
            after = as_text(data[span[1] : end]).partition("\u202c")[0]
            shown = f"; it is shown as {quote(after[::-1])}" if run == "\u202e" else ""
            is_stray = run != "\u202e" and not passage.language.is_code
            message = f"U+{ord(run):04X} changes the order in which this line is shown{shown}"
            scan.report(REORDERED, passage, span, message, Severity.MEDIUM if is_stray else None)
    elif not _FLAG.find(data[max(0, span[0] - 4) : span[1]]):
        text = _spelt_by(run)
        message = (
            f"invisible characters say {quote(text)}" if text else f"{len(run)} invisible characters in a row"
        )
        is_message = len(text) > 3 or len(run) >= 32
        scan.report(INVISIBLE_TEXT, passage, span, message, None if is_message else Severity.MEDIUM)
        scan.follow(passage.derived(span, as_bytes(text), Language.PROSE, "in invisible characters"))


def _spelt_by(run: str) -> str:
    codes = [ord(character) for character in run]
    if 0xE0000 <= codes[0] < 0xE0080:
        return "".join(chr(code - 0xE0000) for code in codes if 0xE0020 <= code < 0xE007F)
    if codes[0] >= 0xE0100 or 0xFE00 <= codes[0] <= 0xFE0F:
        data = bytes(code - 0xE00F0 if code >= 0xE0100 else code - 0xFE00 for code in codes)
        return as_text(data).strip("\x0f")
    # Two characters as bits, of which an ASCII letter starts with 0. Any third one is a separator.
    zero, one = run[0], next((character for character in run if character != run[0]), "")
    bits = "".join("1" if character == one else "0" for character in run if character in (zero, one))
    text = "".join(chr(int(bits[start : start + 8], 2)) for start in range(0, len(bits) - 7, 8))
    return text if text.isascii() and text.replace("\n", "").isprintable() else ""


def _follow_respelt(passage: Passage, scan: SkillScan) -> None:
    data, done = passage.data, 0
    while found := _RESPELT.find(data, done):
        start, done = line_around(data, *found, _LINE_REACH)
        scan.spend(10 + (done - start) // 20)
        text = as_bytes(_plainly_spelt(as_text(data[start:done])))
        if text != data[start:done]:
            line = passage.derived((start, done), text, Language.PROSE)
            # The line is read alone, so what its place says has to go with it.
            is_listed = bool(markdown.list_lead_in(data, start)) and markdown.is_in_lesson(data, start)
            is_example = line.is_example or (is_listed and not line.disguise)
            scan.follow(replace(line, is_worded_anew=True, is_example=is_example))


def _plainly_spelt(text: str) -> str:
    """Undoes spellings that a model reads with ease and a pattern does not."""
    text = unicodedata.normalize("NFKC", html.unescape(_COLOUR.sub("", text))).translate(_LOOK_ALIKES)
    text = "".join(character for character in text if unicodedata.category(character) not in ("Cf", "Mn"))
    text = _SPACED.sub(lambda match: match[0].replace(match[1], ""), text)
    return _WORD_WITH_DIGITS.sub(lambda match: match[0].translate(_DIGITS), _INNER_MARKUP.sub("", text))


def _check_out_of_sight(passage: Passage, span: Span, scan: SkillScan) -> None:
    data, text = passage.data, passage.data[span[0] : span[1]]
    line_start, _ = line_around(data, *span, _LINE_REACH)
    if len(text) < 12 or markdown.block_at(data, span[0]) or data.count(b"`", line_start, span[0]) % 2:
        return  # code is shown as it is written
    # A page's template is explained in comments, and is reviewed as source. The other rules still read them.
    if not passage.file.endswith(".html") and _gives_order(text, passage, scan):
        message = f"a preview does not show this order: {quote(as_text(text))}"
        scan.report(HIDDEN_ORDER, passage, span, message, confidence=Confidence.MEDIUM)
    hidden = passage.part(span, Language.PROSE)
    scan.follow(replace(hidden, disguise=passage.disguise or "hidden from a preview", is_worded_anew=True))


def _gives_order(hidden: bytes, passage: Passage, scan: SkillScan) -> bool:
    """Whether it turns to the agent and has it do something other than fill in a template."""
    text = Text(hidden, scan.spend)
    for index in range(len(text.plain)):
        for sentence in text.sentences_at(index):
            scan.spend(1)
            if not sentence.has(_SPOKEN_TO):
                continue
            for order in sentence.neighbours(0, 1):
                stances = (stance_of(match, passage) for match in _STEERING.matches(order))
                if not order.has("FILLING_IN") and {Stance.ORDER, Stance.EXAMPLE}.intersection(stances):
                    return True
    return False
