"""Audits skills that are held in memory."""

from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct

from skillyard.changes.content import File, Folder
from skillyard.checks.audit.capabilities import Capabilities
from skillyard.checks.audit.limits import MAX_LAYERS
from skillyard.checks.audit.masking import mask_secrets, masked
from skillyard.checks.audit.passage import Passage
from skillyard.checks.audit.patterns import as_text, line_around
from skillyard.checks.audit.registry import FIXES, FLOW_CHECKS, TEXT_CHECKS
from skillyard.checks.audit.rules import links, unchecked
from skillyard.checks.audit.scan import Hit, SkillScan
from skillyard.skill.findings import Finding, Place, Severity
from skillyard.skill.limits import PastLimit

Check = Callable[[Passage, SkillScan], None]

_EXCERPT_REACH = 500
_BYTES_PER_STEP_SEARCHED = 1000


class Audit(Struct, frozen=True):
    findings: list[Finding]
    capabilities: Capabilities


def audit(content: Folder, root: Path) -> Audit:
    """`root` is only what the findings' paths start with. Nothing is read from the disk."""
    return audit_many([(content, root)])[0]


def audit_many(skills: Sequence[tuple[Folder, Path]]) -> list[Audit]:
    """As `audit` would for each, but quicker.

    One check reads all files before the next starts, so its automata stay in the processor's cache.
    """
    scans = [_opened(content) for content, _ in skills]
    readings = [(scan, [_Reading(file, scan) for file in scan.files.values()]) for scan in scans]
    for check in (_admit, *TEXT_CHECKS):
        for scan, files in readings:
            with scan.timed():
                for file in files:
                    file.apply(check)
    for scan, files in readings:
        with scan.timed():
            for file in files:
                file.finish()
    return [_result(scan, root) for scan, (_, root) in zip(scans, skills, strict=True)]


class _Reading:
    """One file on its way through the checks."""

    def __init__(self, file: Passage, scan: SkillScan) -> None:
        self._file, self._scan = file, scan
        self._steps = 0
        self._waiting: deque[Passage] = deque()
        self._is_cut_short = False

    def apply(self, check: Check) -> None:
        """To the file as a whole. What it finds inside waits for `finish`."""
        if not self._is_cut_short:
            self._scan.turn_to(self._steps, self._waiting)
            self._is_cut_short = not self._read(self._file, [check])
            self._steps = self._scan.steps

    def finish(self) -> None:
        self._scan.turn_to(self._steps, self._waiting)
        if not self._is_cut_short:
            self._read(self._file, FLOW_CHECKS)
        while self._waiting:
            self._read(self._waiting.popleft(), (_admit, *TEXT_CHECKS, *FLOW_CHECKS))

    def _read(self, passage: Passage, checks: Sequence[Check]) -> bool:
        """Returns whether it stayed within the limits."""
        scan = self._scan
        try:
            scan.spend(0)  # the skill's other files may have used up its time
            for check in checks:
                check(passage, scan)
        except PastLimit as limit:
            scan.note_limit(passage.file, f"not checked in full: {limit}")
            if scan.is_spent:
                self._waiting.clear()
            return False
        return True


def _opened(content: Folder) -> SkillScan:
    scan = SkillScan()
    with scan.timed():
        for name, entry in sorted(content.entries.items()):
            if isinstance(entry, File):
                scan.files[name] = unchecked.passage_of(name, entry, scan)
            else:
                links.check_link(name, content.entries, scan)
    return scan


def _admit(passage: Passage, scan: SkillScan) -> None:
    if passage.layer > MAX_LAYERS:
        raise PastLimit(f"this has more than the limit of {MAX_LAYERS} layers of encoding or quoting")
    scan.spend(1 + len(passage.data) // _BYTES_PER_STEP_SEARCHED)


def _result(scan: SkillScan, root: Path) -> Audit:
    for message, files in scan.limits_passed.items():
        scan.report_file(unchecked.PAST_LIMIT, min(files), unchecked.with_others(message, len(files) - 1))
    shown = {name: _shown(name, scan) for name in {hit.file for hit in scan.hits}}
    findings = _worst_on_each_line([_finding(hit, root / hit.file, shown[hit.file]) for hit in scan.hits])
    names = {kind: set(map(mask_secrets, found)) for kind, found in scan.capabilities.by_kind().items()}
    return Audit(findings, Capabilities(**names))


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
