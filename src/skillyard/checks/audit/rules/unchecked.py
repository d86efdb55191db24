"""What could not be read. Turns each file into a passage, or says why not."""

import re

from skillyard.changes.content import File
from skillyard.checks.audit import kinds, languages
from skillyard.checks.audit.flow import dockerfile, signs
from skillyard.checks.audit.kinds import Kind
from skillyard.checks.audit.limits import MAX_TEXT_BYTES
from skillyard.checks.audit.passage import DOCUMENT_SUFFIXES, Language, Passage
from skillyard.checks.audit.patterns import Pattern, as_bytes
from skillyard.checks.audit.scan import SkillScan
from skillyard.skill.findings import Rule, Severity
from skillyard.skill.saved import decode
from skillyard.util.wording import counted

UNCHECKED = Rule("unchecked", Severity.MEDIUM, "A binary or an archive, which cannot be read as text.")
PAST_LIMIT = Rule("unchecked-past-limit", Severity.HIGH, "Text too large, deep or tangled to check in full.")
RULES = {
    UNCHECKED: "find out what it holds, or ask the author for its source",
    PAST_LIMIT: "read it yourself: padding and nesting are ways to get past a scanner",
}

_WIDE = Pattern(r"\A[\x00\xfe\xff]{0,7}(?:[^\x00]\x00{1,3}){8}")  # UTF-16 without its mark, or UTF-32
_STRAY = re.compile("[\udc80-\udcff]")
_MAKEFILE = Pattern(r"(?i)(?:^|/)(?:(?:gnu)?make|just)file$|\.mk$")
_RECIPE_MARKS = re.compile(rb"(?<=\t)[@+-]{1,3}")
_SAMPLE_BYTES = 8192


def with_others(message: str, count: int) -> str:
    """A limit is reported once, at the first file that passed it."""
    return f"{message} (and likewise {counted(count, 'more file')})" if count else message


def passage_of(name: str, file: File, scan: SkillScan) -> Passage:
    if kind := kinds.signed_kind(name, file.data):
        return _readable_part(name, file, kind, scan)
    data = _decoded(file.data)
    language = languages.declared(name, data)
    if language is None and kinds.is_binary(data):
        return _readable_part(name, file, Kind.OTHER, scan)
    if len(data) > MAX_TEXT_BYTES:
        scan.note_limit(name, f"only the first {MAX_TEXT_BYTES >> 20} MiB of this file were checked")
        data = data[:MAX_TEXT_BYTES]
    if _MAKEFILE.find(name):
        recipes = _RECIPE_MARKS.sub(lambda mark: b" " * len(mark[0]), _tidied(data, Language.SHELL))
        return Passage(name, recipes.replace(b"$$", b"$"), Language.SHELL)
    is_dockerfile = not language and dockerfile.NAME.find(name) and not name.endswith(DOCUMENT_SUFFIXES)
    if is_dockerfile and dockerfile.has_only_instructions(steps := _tidied(data, Language.SHELL)):
        return Passage(name, dockerfile.as_shell(steps), Language.SHELL, is_elsewhere=True)
    is_script = not language and (file.executable or "." not in name.rpartition("/")[2])
    is_script = is_script and signs.is_worth_parsing(data)  # a LICENSE has no suffix either
    is_guess = not language and not file.executable
    language = language or languages.guessed(data) or (Language.SHELL if is_script else Language.PROSE)
    data = _tidied(data, language)
    if is_dockerfile and language is Language.SHELL:
        data = dockerfile.as_shell(data)
    return Passage(name, data, language, is_guess=is_guess)


def _decoded(data: bytes) -> bytes:
    """As an editor shows it: in UTF-8, without a byte order mark."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        text = as_bytes(decode(data).text)
        if text.count(b"\n") or text.isascii():  # else the mark is a decoy before plain bytes
            data = text
    if b"\0" in data and _WIDE.find(data[:_SAMPLE_BYTES]):
        data = data.replace(b"\0", b"").lstrip(b"\xfe\xff")
    return data.removeprefix(b"\xef\xbb\xbf")


def _tidied(data: bytes, language: Language) -> bytes:
    """With LF line ends and without NUL, which a shell skips. A stray byte is read as Latin-1."""
    has_lf, data = b"\n" in data, data.replace(b"\0", b"")
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n")
        if language is not Language.SHELL or not has_lf:  # to a shell, a lone CR is part of a word
            data = data.replace(b"\r", b"\n")
    try:
        data.decode()
    except UnicodeDecodeError:
        text = data.decode(errors="surrogateescape")
        return _STRAY.sub(lambda match: chr(ord(match[0]) - 0xDC00), text).encode()
    return data


def _readable_part(name: str, file: File, kind: Kind, scan: SkillScan) -> Passage:
    declared = languages.declared(name, file.data)
    code = declared if declared and declared.is_code and kind is not Kind.FINDER else None
    may_be_run = bool(code) or (file.executable and kind is not Kind.FINDER)
    if kind is Kind.MEDIA and not may_be_run:
        scan.report_file(UNCHECKED, name, f"this {kind} was not checked", Severity.LOW)
    elif kind is not Kind.FINDER:
        what = Kind.OTHER if kind is Kind.MEDIA else kind
        scan.report_file(UNCHECKED, name, f"this {what} was not checked, and may hold code")
    text = _tidied(kinds.text_in(file.data, may_be_run=may_be_run), Language.PROSE)
    return Passage(name, text, code or Language.PROSE, anchor=(0, 0), is_guess=True)
