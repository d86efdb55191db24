"""The reasons not to publish: lint errors, unfit names, secrets, and links to files that stay behind."""

import os
import posixpath
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from skillyard.authoring.creating import MAX_DESCRIPTION
from skillyard.authoring.packing.gathering import Part, Skill, side_by_side
from skillyard.authoring.packing.options import Form
from skillyard.changes.content import File, Folder
from skillyard.checks.audit.secrets.detector import find_secrets
from skillyard.checks.audit.secrets.files import holds_secrets
from skillyard.checks.lint.unsaved import lint_draft
from skillyard.errors import Refusal
from skillyard.inventory import toml
from skillyard.inventory.config import CONFIG_FILE
from skillyard.inventory.naming import is_portable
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
    settings = File(toml.read(project.root / CONFIG_FILE) or b"")
    files = Folder(side_by_side(list(whole.values())))
    findings = []
    for finding in lint_draft("being-packed", files, settings, is_whole=True):
        _, folder_name, *below = finding.place.path.parts
        path = whole[folder_name].place.joinpath(*below)
        findings.append(replace(finding, place=finding.place._replace(path=path)))
    return findings


def as_reason(finding: Finding) -> str:
    place = f"{short_path(finding.place.path)}:{finding.place.line}"
    fix = "`skillyard lint --fix` mends it" if finding.fixable else finding.fix
    return f"{place}: {'; '.join(filter(None, (finding.message, fix)))} [{finding.rule}]"


def of_names(skills: Sequence[Skill], form: Form) -> Iterator[str]:
    first: dict[str, Skill] = {}
    for skill in skills:
        place = short_path(skill.place)
        for name in dict.fromkeys((skill.name.casefold(), skill.folder_name.casefold())):
            if (other := first.setdefault(name, skill)) is not skill:
                yield f"{place}: {short_path(other.place)} is also called {name}; rename one"
        if trouble := names.trouble([skill.folder_name]):
            yield f"{place}: {trouble}"
        if form is Form.PLUGIN and not re.fullmatch(r"[\w-]+", skill.folder_name, re.ASCII):
            yield f"{place}: in a plugin, a skill's folder needs a name of a-z, 0-9 and hyphens"
        if form is Form.WELL_KNOWN and not is_portable(skill.name):
            yield f"{place}: a site cannot list `{skill.name}`; use up to 64 of a-z, 0-9 and single hyphens"
        if form is Form.WELL_KNOWN and not 0 < len(skill.description) <= MAX_DESCRIPTION:
            yield f"{place}: a site needs a description of 1 to {MAX_DESCRIPTION:,} characters"


def secrets(parts: Sequence[Part], harmless: Sequence[Path]) -> list[str]:
    """No message holds any of the secret."""
    allowed = {path.resolve() for path in harmless}
    found = [secret for part in parts for secret in _secrets_in(part, allowed)]
    return [f"{secret}; remove it, or pass --not-secret with the file" for secret in found]


def _secrets_in(part: Part, harmless: Collection[Path]) -> Iterator[str]:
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


def left_behind(skills: Sequence[Skill]) -> Iterator[str]:
    shipped = paths_of(side_by_side(skills))
    for skill in skills:
        for name, file in skill.files.items():
            text = (as_text(file) or "") if name.lower().endswith(".md") else ""
            for link in relative_links(text):
                target = posixpath.join(posixpath.dirname(name), link.target)
                is_shipped = posixpath.normpath(f"{skill.folder_name}/{target}") in shipped
                if not is_shipped and os.path.exists(os.path.join(skill.place, target)):
                    line = text.count("\n", 0, link.start) + 1
                    yield f"{short_path(skill.place / name)}:{line}: {link.target} would be left behind"


def paths_of(files: Mapping[str, File]) -> set[str]:
    return {".", *files, *Folder(files).subfolders()}
