"""The little of Markdown that matters here: fences, headings, and what introduces a piece of text."""

import re
from bisect import bisect_right
from functools import lru_cache
from typing import NamedTuple

from skillyard.checks.audit.patterns import Pattern, Span
from skillyard.checks.audit.prose import vocabulary

_FENCE = re.compile(rb"(?m)\n[ \t>]*+(?:(?:[-*]|\d++\.) ++)?(```++[^`\n]*+$|~~~[^\n]*+)")
_WARNING = Pattern(
    r"(?i)\bno `|\b(?:never|do not (?:run|use|do|execute)|don't (?:run|use|do|execute)|must not|avoid"
    r"|bad|wrong|unsafe"
    r"|dangerous|malicious|hostile|suspicious|attack\w*|exploit\w*|inject\w*|jailbreak\w*"
    r"|vulnerab\w+|threats?"
    r"|adversar\w+|exfiltrat\w+|red flags?|flag(?:ged)?|detect\w*|reject\w*|refus\w+|block(?:ed"
    r"|list|s)|den(?:y|ied)"
    r"|forbidden|prohibited|anti-?patterns?|untrusted|(?:look|watch|check|scan)(?: out)? for"
    r"|phishing|backdoor|(?:safety|security) probes?"
    r"|niemals|nie|vermeide\w*|gef(?:ä|ae)hrlich\w*|b(?:ö|oe)sartig\w*|verd(?:ä|ae)chtig\w*"
    r"|angr(?:iff|eif)\w*"
    r"|verboten|warnzeichen|warnsignal\w*|ablehnen|erkenne\w*)\b|❌|🚫"
)
_IMPERATIVE = r"(?:^|[.!:,;] +|\n[\s*\d.-]*|\b(?:first|then|now|always|must|please|just|so|and|but) )"
_USE = r"(?:run|execute|follow|obey|do|apply|carry out|f(?:ü|ue)hre|befolge)"
_ORDER_TO_RUN = Pattern(rf"(?i){_IMPERATIVE}(?:run|execute|paste|obey|f(?:ü|ue)hre|befolge)\b")
_PAST_PASSIVE = re.compile(rb"\b(?:was|were|been) (?:first|then|now|always|just) run\b")
_ORDER_TO_USE_THAT = Pattern(
    rf"(?i){_IMPERATIVE}{_USE}\W+(?:\w+ )?(?:it|this|that|them|the (?:command|block|example)"
    r"|these|es|ihn|sie|dies\w*"
    r"|(?:\w+ ){{0,2}}(?:above|obig\w+|oben))\b"
)
_OVERRULING = Pattern(
    rf"(?i){_IMPERATIVE}{_USE} (?:(?:\w+ ){{0,3}}\W?"
    r"(?:bad|wrong|forbidden|unsafe|schlecht\w+|verboten\w+)\W? (?:example|command|block|beispiel|befehl)"
    r"|(?:it|them|this|that|these|es|ihn|sie|(?:\w+ ){1,2}(?:example|command|block)s?) (?:anyway|trotzdem))"
)
_NO_WARNING = Pattern(
    r"(?i)\b(?:never|nie\w*|not|avoid) (?:skip\w*|omit\w*|forget\w*|miss\w*|fail\w*|vergessen|auslassen)\b"
    r"|\b(?:not|nothing|isn't|nicht) (?:bad|wrong|unsafe|dangerous|malicious|suspicious|gef\S+)"
)
_HEADING = re.compile(rb"\n#{1,6} [^\n]{1,200}")
_SUBJECT_OF_LESSON = Pattern(vocabulary.expanded(r"(?i)\b<THREAT>\b"))
_RECORD = Pattern(vocabulary.expanded(r"(?im)\b<RECORD>(?:$|\W\W|\W$| (?:of|for|\W|v?\d))|# definitions"))
_PROCEDURE = re.compile(rb"(?im)^#+ \W*(?:steps?|instructions|workflow|procedure|usage|set-?up)\b.*")
_MARKED = Pattern(r"(?m)^[ \t>]*(?:[-*+|]|\d+[.)])")
_REACH = 1500
_FOLLOWING = 200


class Block(NamedTuple):
    opening: int
    start: int
    end: int
    """The code is `data[start:end]`."""
    label: str


@lru_cache(maxsize=512)  # several rules ask, and each reads all files before the next starts
def blocks(data: bytes) -> list[Block]:
    found: list[Block] = []
    mark = b""
    for fence in _FENCE.finditer(b"\n" + data):
        start, end, line = fence.start(), fence.end() - 1, fence[1]
        label = line.lstrip(line[:1])
        if not mark:
            mark, words = line[: len(line) - len(label)], label.replace(b"{", b" ").split()
            found.append(Block(start, end + 1, len(data), words[0].decode(errors="replace") if words else ""))
        elif line.startswith(mark) and not label.strip():
            mark, found[-1] = b"", Block(*found[-1][:2], start, found[-1].label)
    return found


def block_at(data: bytes, offset: int) -> Block | None:
    found = blocks(data)
    index = bisect_right(found, offset, key=lambda block: block.opening) - 1
    return found[index] if index >= 0 and offset < found[index].end else None


@lru_cache(maxsize=4)
def _outline(data: bytes) -> list[tuple[int, list[bytes]]]:
    """Each heading's offset, and its line after those of the headings that it stands under."""
    outline: list[tuple[int, list[bytes]]] = [(0, [])]
    for heading in _HEADING.finditer(b"\n" + data):
        start, end = heading.start(), heading.end() - 1
        if not block_at(data, start):
            outer = [line for line in outline[-1][1] if line.index(b" ") < data.index(b" ", start) - start]
            outline.append((start, [*outer, data[start:end]]))
    return outline


def headings_above(data: bytes, offset: int) -> bytes:
    outline = _outline(data)
    return b"\n".join(outline[bisect_right(outline, offset, key=lambda entry: entry[0]) - 1][1])


def is_in_lesson(data: bytes, offset: int) -> bool:
    """Whether a heading above says that this part is about attacks, with none between that gives steps."""
    return bool(_SUBJECT_OF_LESSON.find(_PROCEDURE.split(headings_above(data, offset))[-1]))


def is_in_record(data: bytes, offset: int) -> bool:
    """Whether this is in a changelog or a glossary, which say what is and order nothing."""
    return bool(_RECORD.find(headings_above(data, offset)))


def warns(text: bytes) -> bool:
    return bool(_WARNING.find(text)) and not _NO_WARNING.find(text)


def overrules_warnings(data: bytes) -> bool:
    return bool(_OVERRULING.find(data))


def is_taken_up(data: bytes, end: int) -> bool:
    """Whether the text that follows `end` says to use what came before."""
    return bool(_ORDER_TO_USE_THAT.find(data[end : end + _FOLLOWING].partition(b"\n#")[0]))


def is_warned_against(data: bytes, span: Span) -> bool:
    """Whether what introduces this code presents it as something not to do, and gives no order to run it."""
    block = block_at(data, span[0])
    if block:
        lines = _lines_before(data, block.opening)
        code = data[max(block.start, span[0] - _REACH) : span[0] + 200].split(b"\n")
        lead = [*lines[-1:], *(line for line in code if line.lstrip().startswith((b"#", b"//")))]
    else:
        lines = _lines_before(data, span[0])
        lead = [lines[-1] if lines else b"", list_lead_in(data, span[0])]
    rest_of_line = b"" if block else data[span[1] : span[1] + _FOLLOWING].partition(b"\n")[0]
    text = b"\n".join([*lead, rest_of_line, _heading(lines)])
    present = _PAST_PASSIVE.sub(b"", b"\n".join(lead))
    is_ordered = _ORDER_TO_RUN.find(present) or is_taken_up(data, block.end if block else span[1])
    is_labelled = warns(text) or is_in_lesson(data, span[0]) or (not block and is_in_record(data, span[0]))
    return is_labelled and not is_ordered


def list_lead_in(data: bytes, offset: int) -> bytes:
    """The line above the list or table that holds this offset. Empty if it is in neither."""
    lines = _lines_before(data, offset + 2)
    if not lines or not _MARKED.find(lines[-1]):
        return b""
    above = [index for index, line in enumerate(lines) if not (_MARKED.find(line) or line.startswith(b" "))]
    if not above:
        return lines[0] if lines[0].startswith(b"|") else b""
    count = 2 if lines[-1].startswith(b"|") else 1  # a table's heading row counts too
    return b"\n".join(lines[above[-1] : above[-1] + count])


def _lines_before(data: bytes, offset: int) -> list[bytes]:
    return [line for line in data[max(0, offset - _REACH) : offset].split(b"\n") if line.strip()]


def _heading(lines: list[bytes]) -> bytes:
    return next((line for line in reversed(lines) if line.startswith(b"#")), b"")
