"""Git's merge conflicts in generated files. All is rebuilt from the rules, so only edits need keeping."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from skillyard.agents.intake import body_of
from skillyard.inventory import tracking
from skillyard.planning.compiled.rendering import as_file
from skillyard.planning.compiled.sections import MARK, Damaged, Page, Section
from skillyard.util.conflicts import HUNK, one_side


def is_in_conflict(data: bytes) -> bool:
    return bool(HUNK.search(data))


def page_in(file: Path, data: bytes) -> Page:
    """Settles a conflict among the generated lines. One in the user's own text is theirs. Raises Damaged."""
    is_settled = _side(data, "ours") == data
    return Page.parse(data) if is_settled else settled_page(data, tracking.in_conflict(file))


def settled(data: bytes, stages: Sequence[bytes]) -> bytes | None:
    """A generated file without its conflicts, still to be rebuilt. None if a person has to choose."""
    if MARK.encode() not in data:
        return None
    if not is_in_conflict(data):  # one side has deleted it, which is a choice if it holds anything else
        is_block = f"{MARK}begin".encode() in data
        return None if is_block and body_of(Page.lenient(data).own_text.encode(errors="replace")) else data
    if f"{MARK}begin".encode() not in data:
        section = settled_file(data, stages)
        return as_file(section).encode() if section else None
    try:
        page = settled_page(data, stages)
    except Damaged:
        return None
    return None if is_in_conflict(result := page.holding(page.sections)) else result


def settled_page(data: bytes, stages: Sequence[bytes]) -> Page:
    """With both sides' sections. `stages` are the versions that git merged. Raises Damaged."""
    ours, theirs = (Page.parse(_side(data, side)) for side in ("ours", "theirs"))
    fuller = max(ours, theirs, key=lambda page: len(page.own_text))
    if not all(_is_part_of(page.own_text, fuller.own_text) for page in (ours, theirs)):
        raise Damaged("a merge conflict reaches into your own text; resolve that part, and keep either block")
    merged = [section for stage in stages for section in Page.lenient(stage).sections]
    sections = _distinct([*ours.sections, *theirs.sections], merged)
    loose = ours.loose if ours.loose == theirs.loose else ours.loose + theirs.loose
    return replace(fuller, sections=tuple(sections), loose=loose)


def settled_file(data: bytes, stages: Sequence[bytes]) -> Section | None:
    """For a file that holds one rule. None if both sides have edits of their own."""

    def read(versions: Sequence[bytes]) -> list[Section]:
        return [found for one in versions if (found := Section.read(one.decode(errors="replace")))]

    sides = [one_side(data, side) for side in ("ours", "theirs")]
    sections = _distinct(read(sides), read(stages))
    return sections[0] if len(sections) == 1 else None


def _side(data: bytes, side: str) -> bytes:
    first, last = data.find(MARK.encode()), data.rfind(MARK.encode())
    return HUNK.sub(lambda hunk: hunk[side] if hunk.end() > first and hunk.start() <= last else hunk[0], data)


def _distinct(sections: Sequence[Section], merged: Sequence[Section]) -> list[Section]:
    """One for each name, and more only where they hold different edits."""
    edited = {section.name for section in merged if section.is_edited}
    generated = {line for section in merged if not section.is_edited for line in section.text.split("\n")}
    by_name: dict[str, list[Section]] = {}
    for section in sections:
        # Git may have mixed both sides' lines, which is no one's edit.
        if section.name not in edited and generated.issuperset(section.text.split("\n")):
            section = Section.of(section.name, section.text)
        by_name.setdefault(section.name, []).append(section)
    return [
        section
        for versions in by_name.values()
        for section in list({one.text: one for one in versions if one.is_edited}.values()) or versions[:1]
    ]


def _is_part_of(text: str, whole: str) -> bool:
    lines = iter(whole.splitlines())
    return all(line in lines for line in text.splitlines())
