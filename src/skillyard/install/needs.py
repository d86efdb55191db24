"""What a skill links to outside its own folder, which does not come along when it is installed."""

import posixpath
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from skillyard.changes.content import File
from skillyard.inventory import keys
from skillyard.planning.draft import Draft
from skillyard.planning.report import Remark
from skillyard.skill.links import relative_links
from skillyard.sources.fetcher import Offer, OfferedSkill
from skillyard.util.wording import joined


@dataclass(frozen=True, slots=True)
class Need:
    target: str
    """As seen from the skill's folder."""
    sibling: OfferedSkill | None
    """The skill whose installation makes the link work."""


def folder_name(skill: OfferedSkill) -> str:
    """The skill's name, unless that is a title such as `Review: Code`. A path is left to be refused."""
    own = posixpath.basename(skill.path)
    is_title = " " in skill.name or ":" in skill.name
    return own if is_title and ".." not in skill.name and keys.is_name(own) else skill.name


@lru_cache(maxsize=1024)
def needs(offer: Offer, skill: OfferedSkill) -> list[Need]:
    found = []
    for target in sorted(set(_targets_outside(offer, skill))):
        path = posixpath.normpath(posixpath.join(skill.path, target))
        if not path.startswith("..") and offer.exists(path):
            holder = offer.holder(path)
            is_beside = holder is not None and target.split("/")[1:2] == [folder_name(holder)]
            found.append(Need(target, holder if is_beside else None))
    return found


def missing_siblings(offer: Offer, chosen: Sequence[OfferedSkill], skills_folder: Path) -> list[OfferedSkill]:
    """The skills that the chosen ones link to, and that are neither chosen nor there already."""
    linked = dict.fromkeys(need.sibling for skill in chosen for need in needs(offer, skill) if need.sibling)
    return [one for one in linked if one not in chosen and not (skills_folder / folder_name(one)).exists()]


def remarks_on_needs(draft: Draft, key: str, offer: Offer, skill: OfferedSkill) -> Iterator[Remark]:
    def is_here(sibling: OfferedSkill) -> bool:
        other = keys.key_of(keys.path_of(key), folder_name(sibling))
        return other in draft.locked or draft.installation[other].is_skill

    found = needs(offer, skill)
    linked = {need.sibling for need in found if need.sibling}
    if siblings := sorted({sibling.name for sibling in linked if not is_here(sibling)}):
        fix = "add again with " + " ".join(f"--skill {shlex.quote(name)}" for name in siblings)
        yield Remark(key, f"it links to skills that are not installed: {joined(siblings)}", fix)
    if files := [need.target for need in found if not need.sibling]:
        yield Remark(
            key, f"it links to files outside its folder, which do not come along: {joined(files, 4)}"
        )


def _targets_outside(offer: Offer, skill: OfferedSkill) -> Iterator[str]:
    for name, file in offer.content(skill).entries.items():
        if name.endswith(".md") and isinstance(file, File) and b"../" in file.data:
            for link in relative_links(file.data.decode(errors="replace")):
                target = posixpath.normpath(posixpath.join(posixpath.dirname(name), link.target))
                if target.startswith("../"):
                    yield target
