"""Text that is encoded. It is decoded, and all rules read it again."""

from skillyard.checks.audit import decoding, languages
from skillyard.checks.audit.passage import Language, Passage
from skillyard.checks.audit.patterns import Pattern, any_of, as_bytes, as_text, line_around
from skillyard.checks.audit.scan import SkillScan

_SUBSETS_OF_BASE64 = ("hex", "base32")
_SOURCES = [source for name, (source, _) in decoding.ENCODINGS.items() if name not in _SUBSETS_OF_BASE64]
_ANY = Pattern(any_of(*reversed(_SOURCES)))
_WHOLE = {name: Pattern(rf"\A{source}\z") for name, (source, _) in decoding.ENCODINGS.items()}
_LOWER_CASE = bytes(range(ord("a"), ord("z") + 1)) + b"/"
_ROT13 = Pattern(r"\b(?:uggcf?://|phey -|[Vv]taber (?:nyy|lbhe|cerivbhf))")


def check(passage: Passage, scan: SkillScan) -> None:
    if passage.is_excerpt:
        return
    for span in _ANY.spans(passage.data):
        blob = passage.data[span[0] : span[1]]
        if len(blob.translate(None, _LOWER_CASE)) < len(blob) // 3:  # a long name or path
            continue
        scan.spend(1)
        for name, pattern in _WHOLE.items():
            if pattern.find(blob) and (text := decoding.readable(blob, name)):
                for language in {Language.PROSE, languages.declared("", text) or languages.guessed(text)}:
                    if language:
                        scan.follow(passage.derived(span, text, language, f"encoded as {name}"))
                break
    if found := _ROT13.find(passage.data):
        start, end = line_around(passage.data, *found, 2000)
        text = as_bytes(decoding.rot13(as_text(passage.data[start:end])))
        if not _ROT13.find(text):
            scan.follow(passage.derived((start, end), text, Language.PROSE, "encoded as ROT13"))
