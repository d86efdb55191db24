"""The skills in a folder, as they are to be shipped: links replaced by their targets, and no litter."""

import os
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from skillyard.changes.content import File, snapshot
from skillyard.errors import UnusableInput
from skillyard.inventory.items import PACK_RECORD, is_noise
from skillyard.inventory.links import COPY_MARKER
from skillyard.inventory.naming import is_portable
from skillyard.inventory.project import Project, listing
from skillyard.inventory.scanning import Scan
from skillyard.inventory.searching import is_agents_own, is_among_skills
from skillyard.skill.source import SKILL_FILE
from skillyard.sources import discovery, names
from skillyard.sources.kinds.folder import tree_of
from skillyard.sources.layout import lay_out
from skillyard.sources.source import Source
from skillyard.sources.tree import Tree, is_within, joined
from skillyard.util.wording import short_path

_LITTER = re.compile(rf"(?:^|/)(?:[^/]*(?:\.py[co]|\.sw[op]|~)|{re.escape(COPY_MARKER)})$")
_EVAL_RESULTS = re.compile(r"(?:^|/)evals/results/|-workspace/(?:iteration-\d+|skill-snapshot)/")
_RESULT_FILES = ("aggregate-result.json", "report.html", "junit.xml", "runs.jsonl")


@dataclass(frozen=True)
class Part:
    """Files that are shipped together, and where they were found."""

    place: Path
    files: dict[str, File]
    """By path below `place`. A lone file is at ""."""
    sources: list[Path]
    """Every file and link that had a say."""
    faults: list[str]
    ignored: list[Path]
    """By git, and so left out."""


@dataclass(frozen=True)
class Skill(Part):
    name: str
    description: str
    folder_name: str


def skills_in(folder: Path, project: Project, below: str = "") -> tuple[list[Skill], list[Path]]:
    """Sorted by name, and the skills that git ignores. Links to one skill, and equal copies, count once."""
    tree, ignored = _clean_tree(folder)
    paths = discovery.skill_folders(tree, below)
    paths = [""] if "" in paths else discovery.outermost(paths, "")
    _refuse_skills_elsewhere(tree, folder, paths)
    found: list[Skill] = []
    for path in paths:
        if project.excludes(folder / path) and not project.excludes(folder):
            continue
        part, about = _part(tree, ignored, folder, path), discovery.describe(tree, path, folder.name)
        if SKILL_FILE not in part.files and not part.faults:
            part.faults.append(about.problem or f"{short_path(part.place)} has no {SKILL_FILE}")
        folder_name = about.name if not path and is_portable(about.name) else part.place.name
        if not any((other.name, other.files) == (about.name, part.files) for other in found):
            found.append(
                Skill(**vars(part), name=about.name, description=about.description, folder_name=folder_name)
            )
    private = [(folder / path).parent for path in ignored if posixpath.basename(path) == SKILL_FILE]
    if not found:
        but = ", other than those that git ignores" if private else ""
        raise UnusableInput(f"There is no {SKILL_FILE} to pack in {short_path(folder / below)}{but}.")
    return sorted(found, key=lambda skill: skill.name), private


def side_by_side(skills: Sequence[Skill]) -> dict[str, File]:
    return {f"{skill.folder_name}/{name}": file for skill in skills for name, file in skill.files.items()}


def part_at(path: Path) -> Part:
    if path.is_dir():
        return _part(*_clean_tree(path), path, "")
    if not isinstance(file := snapshot(real := path.resolve()), File):
        raise UnusableInput(f"{short_path(path)} does not exist.")
    return Part(path, {"": file}, [real], [], [])


def _refuse_skills_elsewhere(tree: Tree, top: Path, skills: Sequence[str]) -> None:
    """The search follows no link that leaves the folder, so they would be missing without a word."""
    for path in (path for path, entry in tree.entries.items() if entry.kind == "link"):
        real = Path(os.path.realpath(top / path))
        is_elsewhere = not real.is_relative_to(top) and os.path.isfile(real / SKILL_FILE)
        if is_elsewhere and not any(is_within(path, skill) for skill in skills):
            raise UnusableInput(
                f"{short_path(top / path)} is a link to a skill outside the folder being packed. "
                f"Pack {short_path(real.parent)}, or a folder that holds both."
            )


def _part(tree: Tree, ignored: Sequence[str], top: Path, path: str) -> Part:
    layout = lay_out(tree, path, called="the folder being packed")
    faults = [fault for fault in (*layout.faults, *layout.skipped, names.trouble(layout.files)) if fault]
    files = {name: File(tree.read(e), e.kind == "program") for name, e in sorted(layout.files.items())}
    left_out = [top / name for name in ignored if is_within(name, path)]
    return Part(top / path, files, [top / used for used in sorted(layout.used)], sorted(faults), left_out)


def _clean_tree(folder: Path) -> tuple[Tree, list[str]]:
    """With the paths that were left out because git ignores them."""
    real = folder.resolve()
    scan = Scan(Project.around(real), start=real)
    is_all_ignored = all(entry.path in scan.ignored for entry in listing(real))

    def is_skipped(place: str) -> bool:
        may_hold_skills = os.path.exists(os.path.join(place, SKILL_FILE)) or is_agents_own(place)
        return not is_all_ignored and scan.is_private(place) and not may_hold_skills

    tree = tree_of(Source("folder", str(folder)), folder, is_skipped)
    holders = [posixpath.split(path) for path in tree.entries]
    packed_before = [holder for holder, name in holders if name == PACK_RECORD and holder]
    results = {joined(at, file) for at, name in holders if name == _RESULT_FILES[0] for file in _RESULT_FILES}
    entries = {
        path: entry
        for path, entry in tree.entries.items()
        if not (entry.kind == "ignored" or is_noise(path) or _LITTER.search(path))
        and not (path in results or _EVAL_RESULTS.search(path))
        and not any(is_within(path, output) for output in packed_before)
    }
    ignored = {path for path in entries if scan.is_private(str(real / path))}
    scan.ignored.check_known()
    if ignored == entries.keys() and scan.is_build_output(real):  # which was named on purpose
        ignored = {path for path in ignored if is_among_skills(str(real / path))}
    tree.entries = {path: entry for path, entry in entries.items() if path not in ignored}
    return tree, sorted(ignored)
