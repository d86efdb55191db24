"""The skills in a folder, as they are to be shipped: links replaced by their targets, and no litter."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from skillyard.authoring.names import is_portable
from skillyard.authoring.packing.output import RECORD_FILE
from skillyard.changes.content import File
from skillyard.errors import UnusableInput
from skillyard.findings.wording import short_path
from skillyard.packages.links import COPY_MARKER
from skillyard.project.project import Project
from skillyard.skill.source import SKILL_FILE
from skillyard.sources import discovery, names
from skillyard.sources.kinds.folder import tree_of
from skillyard.sources.layout import lay_out
from skillyard.sources.source import Source
from skillyard.sources.tree import Tree, is_within, joined
from skillyard.workspace.items import is_noise

_LITTER = re.compile(rf"(?:^|/)(?:\._[^/]*|[^/]*(?:\.py[co]|\.sw[op]|~)|{re.escape(COPY_MARKER)})$")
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


@dataclass(frozen=True)
class Skill(Part):
    name: str
    description: str
    folder_name: str


def skills_in(folder: Path, project: Project) -> list[Skill]:
    """Sorted by name. Links to one skill, and equal copies, count once."""
    tree = _clean_tree(folder)
    paths = discovery.skill_folders(tree)
    paths = [""] if "" in paths else discovery.outermost(paths, "")
    found: list[Skill] = []
    for path in paths:
        if project.excludes(folder / path) and not project.excludes(folder):
            continue
        part, about = _part(tree, folder, path), discovery.describe(tree, path, folder.name)
        if SKILL_FILE not in part.files and not part.faults:
            part.faults.append(about.problem or f"{short_path(part.place)} has no {SKILL_FILE}")
        folder_name = about.name if not path and is_portable(about.name) else part.place.name
        if not any((other.name, other.files) == (about.name, part.files) for other in found):
            found.append(
                Skill(**vars(part), name=about.name, description=about.description, folder_name=folder_name)
            )
    if not found:
        raise UnusableInput(f"There is no {SKILL_FILE} to pack in {short_path(folder)}.")
    return sorted(found, key=lambda skill: skill.name)


def side_by_side(skills: Sequence[Skill]) -> dict[str, File]:
    return {f"{skill.folder_name}/{name}": file for skill in skills for name, file in skill.files.items()}


def further_folder(folder: Path) -> Part:
    return _part(_clean_tree(folder), folder, "")


def _part(tree: Tree, top: Path, path: str) -> Part:
    layout = lay_out(tree, path)
    faults = [
        fault.replace("out of the source", "out of the folder being packed").removesuffix(
            ", and was left out"
        )
        for fault in (*layout.faults, *layout.skipped, names.trouble(layout.files))
        if fault
    ]
    files = {name: File(tree.read(e), e.kind == "program") for name, e in sorted(layout.files.items())}
    return Part(top / path, files, [top / used for used in sorted(layout.used)], sorted(faults))


def _clean_tree(folder: Path) -> Tree:
    tree = tree_of(Source("folder", str(folder)), folder)
    holders = [posixpath.split(path) for path in tree.entries]
    packed_before = [holder for holder, name in holders if name == RECORD_FILE and holder]
    results = {joined(at, file) for at, name in holders if name == _RESULT_FILES[0] for file in _RESULT_FILES}
    tree.entries = {
        path: entry
        for path, entry in tree.entries.items()
        if not (entry.kind == "ignored" or is_noise(path) or _LITTER.search(path))
        and not (path in results or _EVAL_RESULTS.search(path))
        and not any(is_within(path, output) for output in packed_before)
    }
    return tree
