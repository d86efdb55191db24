"""`add`: choosing skills from a source, naming them and installing them."""

import os
import posixpath
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from skillyard.changes.places import overlap
from skillyard.errors import Refusal, UnusableInput
from skillyard.install import following, needs
from skillyard.install.installing import FOR_PRIVATE_SKILLS, NameTaken, describe, install
from skillyard.install.resolver import Package, SourceResolver, matching, origin
from skillyard.inventory import keys
from skillyard.inventory.config import Followed, Member, Wanted
from skillyard.inventory.installation import Installation
from skillyard.inventory.naming import check_name
from skillyard.planning.draft import Draft
from skillyard.planning.report import Arrival, CommonRemark, Remark
from skillyard.sources.discovery import OfferedSkill
from skillyard.sources.offer import Offer
from skillyard.sources.plugins import unreadable_manifests
from skillyard.sources.selection import PRIVATE, Selection, folder_name, is_excluded, preferred
from skillyard.util.names import folded
from skillyard.util.wording import counted, joined, short_path

MAX_NAMES_SHOWN = 30


class Request(NamedTuple):
    offer: Offer
    skills: Sequence[OfferedSkill]
    path: str = ""
    alias: str | None = None
    agents: tuple[str, ...] = ()
    skipped: Sequence[OfferedSkill] = ()
    """Broken skills that "all of them" leaves out."""
    remarks: Sequence[Remark] = ()
    """What was chosen, and what else was left out."""
    follow: Followed | None = None
    """Set if the source is to be followed. `skills` are then those that it brings today."""

    def key_of(self, skill: OfferedSkill) -> str:
        name = self.alias if self.alias is not None and skill == self.skills[0] else folder_name(skill)
        if name == self.alias:
            check_name(name, "skill")
        if not keys.is_name(name):
            raise Refusal(f"{name!r} cannot be the name of a skill's folder. Choose one with `--as NAME`.")
        return keys.key_of(self.path, name)


def request_for(offer: Offer, selection: Selection) -> Request:
    remarks = list(_remarks_on_choices(offer, selection))
    if not selection.skills and not selection.broken:
        reasons = "".join(f"\n{remark.sentence}" for remark in remarks)
        raise UnusableInput(f"No skill of {offer.source} is left to install.{reasons}")
    return Request(offer, selection.skills, skipped=selection.broken, remarks=remarks)


def select_named(
    offer: Offer, names: Sequence[str], exclude: Sequence[str], agents: Sequence[str]
) -> Selection:
    selection = Selection()
    for name in names:
        found = matching(offer, name)
        if not found:
            raise UnusableInput(f"{offer.source} has no skill called {name}. It has {names_in(offer)}.")
        left = [skill for skill in found if not is_excluded(skill, exclude)]
        selection.excluded += [skill for skill in found if skill not in left]
        if not left:
            continue
        chosen, *rivals = preferred(offer, left, agents)
        if rivals:
            options = " or ".join(f"`--skill {skill.path}`" for skill in (chosen, *rivals))
            raise UnusableInput(f"{offer.source} has several skills called {name}. Choose with {options}.")
        if chosen not in selection.skills:
            selection.skills.append(chosen)
        if len(left) > 1:
            selection.passed_over[chosen] = [skill for skill in left if skill != chosen]
    return selection


def _remarks_on_choices(offer: Offer, selection: Selection) -> Iterator[Remark]:
    if selection.passed_over or selection.contested:
        for cause in unreadable_manifests(offer.tree, offer.source.subfolder):
            yield Remark(str(offer.source), f"a manifest had no say in the choice, since {cause}")
    for skill, others in selection.passed_over.items():
        fix = f"to take another, name its folder, as in `--skill {shlex.quote(others[0].path or '.')}`"
        place = f"{posixpath.dirname(skill.path) or '.'}/"
        yield CommonRemark.about(skill.name, "of several with its name, the one taken is in", [place], fix)
    if selection.contested:
        groups = [joined([skill.path for skill in group]) for group in selection.contested]
        text = f"left out, as different skills share a name: {'; '.join(groups)}"
        yield Remark(str(offer.source), text, "add each with `--skill FOLDER --as NAME`")
    counts = [counted(number, kind) for kind, number in sorted(Counter(selection.set_aside.values()).items())]
    if excluded := {skill.name for skill in selection.excluded}:
        counts.append(counted(len(excluded), "excluded skill"))
    if counts:
        advice = FOR_PRIVATE_SKILLS if PRIVATE in selection.set_aside.values() else None
        yield Remark(str(offer.source), f"left out {joined(counts)}", advice)


def names_in(offer: Offer) -> str:
    return joined(list(dict.fromkeys(skill.name for skill in offer.skills)), MAX_NAMES_SHOWN)


def add(draft: Draft, resolver: SourceResolver, request: Request) -> None:
    _check_distinct(request)
    if request.offer.source.kind == "folder":
        top = resolver.local_path(request.offer.source)
        for skill in request.skills:
            _check_not_its_own_source(draft, request.key_of(skill), top / skill.path)
    if request.follow:
        following.start(draft, resolver, request.offer, request.follow, request.path)
    else:
        for skill in request.skills:
            _add_one(draft, resolver, request, skill)
    for skill in request.skills:
        draft.report.notes += needs.remarks_on(draft, request.key_of(skill), request.offer, skill)
    draft.report.notes += needs.remarks_on_plugins(request.offer, request.skills)
    draft.report.notes += request.remarks
    draft.report.problems += [_skipped(request.offer, skill) for skill in request.skipped]


def foreseen(resolver: SourceResolver, request: Request, installation: Installation) -> list[Arrival]:
    """What `add` will bring in if all of it is new, and otherwise nothing."""
    skills = {request.key_of(skill): skill for skill in request.skills}
    is_new = all(
        key not in installation.locked and not os.path.lexists(installation[key].folder) for key in skills
    )
    if request.follow or request.alias or not is_new:
        return []
    wanted = Wanted(str(request.offer.source))
    return [
        Arrival(key, resolver.package(key, wanted, request.offer, skill).content, None)
        for key, skill in skills.items()
    ]


def _add_one(draft: Draft, resolver: SourceResolver, request: Request, skill: OfferedSkill) -> None:
    key = request.key_of(skill)
    is_renamed = request.alias not in (None, skill.name) and skill == request.skills[0]
    earlier = draft.wanted.get(key)
    agents = following.agents_with(earlier, request.agents)
    wanted = Wanted(str(request.offer.source), skill.name if is_renamed else None, agents)
    if isinstance(earlier, Member) and wanted == Wanted(earlier.source, agents=earlier.agents):
        wanted = earlier  # it is followed just like that already
    package = resolver.package(key, wanted, request.offer, skill)
    _check_same_origin(draft, resolver, key, package)
    install(draft, resolver, key, package)


def _skipped(offer: Offer, skill: OfferedSkill) -> Remark:
    fix: str | None = f"to add it as it is, name it with `--skill {shlex.quote(skill.name)}`"
    try:
        offer.content(skill)
    except Refusal:
        fix = None
    return CommonRemark.about(skill.name, "skipped", [str(skill.problem)], fix)


def _check_distinct(request: Request) -> None:
    seen: dict[str, OfferedSkill] = {}
    for skill in request.skills:
        if (twin := seen.setdefault(folded(request.key_of(skill)), skill)) != skill:
            raise Refusal(
                f"{twin.path} and {skill.path} in {request.offer.source} would both be installed as "
                f"{folder_name(skill)}. Choose with `--skill FOLDER`, and add the other with `--as NAME`."
            )


def _check_same_origin(draft: Draft, resolver: SourceResolver, key: str, package: Package) -> None:
    """Another version of the same skill is an update. Another skill of the same name is refused."""
    if not (old := draft.installation.locked.get(key)):
        return
    new = package.locked
    before, after = ((resolver.source(pin.source).location, pin.folder) for pin in (old, new))
    if before != after:
        raise NameTaken(keys.name_of(key), describe(draft.installation[key]), origin(new))


def _check_not_its_own_source(draft: Draft, key: str, source: Path) -> None:
    installed, realpath = draft.installation[key], draft.installation.realpath
    for place in installed.folder, *(slot.path for slot in installed.slots.values()):
        if overlap(realpath(place), realpath(source)):
            raise Refusal(
                f"Installing {key} at {short_path(place)} would write to its own source. "
                "For a skill that is already in an agent's folder, use `skillyard import`."
            )
