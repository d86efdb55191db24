"""Audits one skill, held in memory."""

from pathlib import Path

from msgspec import Struct

from skillyard.changes.content import File, Folder
from skillyard.checks.audit.capabilities import Capabilities
from skillyard.checks.audit.limits import MAX_LAYERS
from skillyard.checks.audit.masking import mask_secrets, masked
from skillyard.checks.audit.passage import Passage
from skillyard.checks.audit.patterns import as_text, line_around
from skillyard.checks.audit.registry import CHECKS, FIXES
from skillyard.checks.audit.rules import links, unchecked
from skillyard.checks.audit.scan import Hit, SkillScan
from skillyard.skill.findings import Finding, Place, Severity
from skillyard.skill.limits import PastLimit

_EXCERPT_REACH = 500
_BYTES_PER_STEP_SEARCHED = 1000


class Audit(Struct, frozen=True):
    findings: list[Finding]
    capabilities: Capabilities


def audit(content: Folder, root: Path) -> Audit:
    """`root` is only what the findings' paths start with. Nothing is read from the disk."""
    scan = SkillScan()
    for name, entry in sorted(content.entries.items()):
        if isinstance(entry, File):
            scan.files[name] = unchecked.passage_of(name, entry, scan)
        else:
            links.check_link(name, content.entries, scan)
    for file in scan.files.values():
        _read(file, scan)
    for message, (first, *others) in scan.limits_passed.items():
        scan.report_file(unchecked.PAST_LIMIT, first, unchecked.with_others(message, len(others)))
    shown = {name: _shown(name, scan) for name in {hit.file for hit in scan.hits}}
    findings = _worst_on_each_line([_finding(hit, root / hit.file, shown[hit.file]) for hit in scan.hits])
    names = {kind: set(map(mask_secrets, found)) for kind, found in scan.capabilities.by_kind().items()}
    return Audit(findings, Capabilities(**names))


def _read(file: Passage, scan: SkillScan) -> None:
    scan.start_file()
    scan.waiting.append(file)
    while scan.waiting:
        passage = scan.waiting.popleft()
        try:
            if passage.layer > MAX_LAYERS:
                raise PastLimit(f"this has more than the limit of {MAX_LAYERS} layers of encoding or quoting")
            scan.spend(1 + len(passage.data) // _BYTES_PER_STEP_SEARCHED)
            for check in CHECKS:
                check(passage, scan)
        except PastLimit as limit:
            scan.note_limit(passage.file, f"not checked in full: {limit}")
            if scan.is_spent:
                scan.waiting.clear()


def _shown(name: str, scan: SkillScan) -> bytes:
    """The text that excerpts are cut from."""
    file = scan.files.get(name)
    if file is None or file.anchor:
        return b""
    return masked(file.data, scan.secrets.get(name, ()))


def _finding(hit: Hit, path: Path, data: bytes) -> Finding:
    place = Place(path)
    if hit.span and data:
        start, end = hit.span[0], min(hit.span[1], hit.span[0] + _EXCERPT_REACH)
        left, right = line_around(data, start, end, _EXCERPT_REACH)
        before, marked = as_text(data[left:start]), as_text(data[start:end])
        line = mask_secrets(before + marked + as_text(data[end:right]))
        place = Place.of(path, line, len(before), len(before) + len(marked))._replace(
            line=data.count(b"\n", 0, start) + 1,
            column=len(as_text(data[data.rfind(b"\n", 0, start) + 1 : start])) + 1,
        )
    message = mask_secrets(hit.message)
    return Finding(hit.rule.id, hit.severity, place, message, FIXES[hit.rule], confidence=hit.confidence)


def _worst_on_each_line(findings: list[Finding]) -> list[Finding]:
    """One command is often reached twice, such as in a comment and as code."""
    kept: dict[tuple[Path, int, str], Finding] = {}
    for finding in sorted(findings, key=lambda finding: list(Severity).index(finding.severity)):
        kept.setdefault((finding.place.path, finding.place.line, finding.rule), finding)
    return [kept[key] for key in sorted(kept)]
