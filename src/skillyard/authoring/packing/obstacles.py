"""The reasons not to publish: lint errors, secrets, and links to files that stay behind."""

import os
import posixpath
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from skillyard.authoring.packing.gathering import Part, Skill, side_by_side
from skillyard.changes.content import File, Folder, snapshot
from skillyard.checks.audit.secrets.detector import find_secrets
from skillyard.checks.audit.secrets.files import holds_secrets
from skillyard.checks.lint.unsaved import lint_draft
from skillyard.errors import Refusal
from skillyard.inventory.config import CONFIG_FILE
from skillyard.inventory.project import Project
from skillyard.planning.texts import as_text
from skillyard.skill.findings import Finding
from skillyard.skill.links import relative_links
from skillyard.skill.source import SKILL_FILE
from skillyard.sources import names
from skillyard.util.wording import short_path

_SECRETS_SHOWN = 20  # of one file


class Obstacles(Refusal):
    def __init__(self, reasons: Sequence[str]):
        self.reasons = list(dict.fromkeys(reasons))
        super().__init__("\n  ".join(["Nothing was packed:", *self.reasons]))


def lint_findings(skills: Sequence[Skill], project: Project) -> list[Finding]:
    """On the files as they are shipped, with the places where the author has them."""
    whole = {
        skill.folder_name: skill
        for skill in skills
        if SKILL_FILE in skill.files and not names.trouble(side_by_side([skill]))
    }
    if not whole:
        return []
    config_file = snapshot((project.root / CONFIG_FILE).resolve())
    files = Folder(side_by_side(list(whole.values())))
    findings = []
    settings = config_file if isinstance(config_file, File) else None
    for finding in lint_draft("being-packed", files, settings, is_whole=True):
        _, folder_name, *below = finding.place.path.parts
        path = whole[folder_name].place.joinpath(*below)
        findings.append(replace(finding, place=finding.place._replace(path=path)))
    return findings


def secrets(part: Part, harmless: Collection[Path]) -> Iterator[str]:
    """`harmless` has real paths. No message holds any of the secret."""
    files = {part.place / name: file for name, file in part.files.items()}
    for path in sorted({*part.sources, *files}):
        if harmless and Path(os.path.realpath(path)) in harmless:
            continue
        if holds_secrets(path.name) and os.path.isfile(path):
            yield f"{short_path(path)}: a file of this name usually holds secrets"
        elif file := files.get(path):
            data = (as_text(file) or "").encode(errors="replace") or file.data
            for secret in find_secrets(data)[:_SECRETS_SHOWN]:
                line = data.count(b"\n", 0, secret.start) + 1
                yield f"{short_path(path)}:{line}: this looks like {secret.kind}"


def left_behind(skill: Skill, shipped: Collection[str]) -> Iterator[str]:
    """`shipped` has every file and folder, with each skill under its `folder_name`."""
    for name, file in skill.files.items():
        text = name.lower().endswith(".md") and as_text(file)
        for link in relative_links(text or ""):
            target = posixpath.join(posixpath.dirname(name), link.target)
            is_shipped = posixpath.normpath(f"{skill.folder_name}/{target}") in shipped
            if text and not is_shipped and os.path.exists(os.path.join(skill.place, target)):
                line = text.count("\n", 0, link.start) + 1
                yield f"{short_path(skill.place / name)}:{line}: {link.target} would be left behind"


def paths_of(files: Mapping[str, File]) -> set[str]:
    return {".", *files, *Folder(files).subfolders()}
