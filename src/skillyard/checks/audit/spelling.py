"""Undoes spellings that a model reads with ease and a pattern does not."""

import html
import re
import unicodedata

from skillyard.checks.audit.patterns import Pattern, any_of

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

INVISIBLE = r"(?:\xe2\x80[\x8b-\x8f]|\xe2\x81[\xa0-\xa4]|\xef\xbb\xbf|\xc2\xad|\xcd\x8f|\xe1\xa0\x8e)"
_FOREIGN = r"(?:[\xc9\xca\xcc-\xd1\xd4-\xd6][\x80-\xbf]|\xe1\xb4[\x80-\xbf]|\xc4\xb1)"
RESPELT = Pattern(
    any_of(
        rf"[A-Za-z]{INVISIBLE}+ ?[A-Za-z]|[A-Za-z]{_FOREIGN}|{_FOREIGN}[A-Za-z]",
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


def plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", html.unescape(_COLOUR.sub("", text))).translate(_LOOK_ALIKES)
    text = "".join(character for character in text if unicodedata.category(character) not in ("Cf", "Mn"))
    text = _SPACED.sub(lambda match: match[0].replace(match[1], ""), text)
    return _WORD_WITH_DIGITS.sub(lambda match: match[0].translate(_DIGITS), _INNER_MARKUP.sub("", text))
