"""Which skills "all of them" means, and which of several with one name."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from functools import partial
from itertools import groupby

from msgspec import Struct

from skillyard.agents.registry import AGENTS
from skillyard.inventory import keys
from skillyard.inventory.items import PACK_RECORD
from skillyard.inventory.project import SKILLS_FOLDER
from skillyard.sources import discovery
from skillyard.sources.discovery import OfferedSkill
from skillyard.sources.offer import Offer
from skillyard.sources.places import AGENT_WORDS, Place, is_build_for, sign_of
from skillyard.util.globs import last_verdict
from skillyard.util.names import folded

PRIVATE = "private skill"


class Selection(Struct):
    skills: list[OfferedSkill] = []
    """Those to install. No two would get the same folder."""
    passed_over: dict[OfferedSkill, list[OfferedSkill]] = {}
    """For a chosen skill, its other builds, copies and translations."""
    contested: list[list[OfferedSkill]] = []
    """Different skills with one name, of which the source prefers none."""
    set_aside: dict[OfferedSkill, str] = {}
    """Each with what it is, such as "fixture", "translation", "packed skill" or PRIVATE."""
    excluded: list[OfferedSkill] = []
    broken: list[OfferedSkill] = []
    """No agent could use these, or their files cannot be had."""


def select_all(
    offer: Offer,
    exclude: Sequence[str] = (),
    agents: Sequence[str] = (),
    is_private: Callable[[OfferedSkill], bool] = lambda skill: False,
) -> Selection:
    """`agents` are the ids that the user asked for. Raises Refusal for a broken skill that is unsafe too."""
    selection = Selection(set_aside={skill: PRIVATE for skill in offer.skills if is_private(skill)})
    shared = [skill for skill in offer.skills if skill not in selection.set_aside]
    has_only_examples = all(offer.place(skill) >= Place.EXAMPLE for skill in shared)
    has_originals = any(offer.place(skill) < Place.TRANSLATION for skill in shared)
    has_unpacked = any(offer.place(one) < Place.EXAMPLE and not _is_packed(offer, one) for one in shared)
    namesakes = defaultdict(list)
    for skill in shared:
        if has_unpacked and _is_packed(offer, skill):
            selection.set_aside[skill] = "packed skill"
        elif kind := _kind_set_aside(offer, skill, has_only_examples):
            selection.set_aside[skill] = kind
        else:
            namesakes[folded(folder_name(skill))].append(skill)
    for group in namesakes.values():
        # Excluding comes after choosing, or another build would take the place of the excluded skill.
        meant = preferred(offer, group, agents)
        left = [skill for skill in meant if not is_excluded(skill, exclude)]
        selection.excluded += [skill for skill in (meant if left else group) if skill not in left]
        if not left:
            continue
        chosen = left[0]
        if len(left) > 1:
            selection.contested.append(left)
        elif has_originals and _is_translated_page(offer, chosen):
            selection.set_aside[chosen] = "translation"
        elif chosen.is_broken:
            offer.check_safe(chosen)
            selection.broken.append(chosen)
        else:
            selection.skills.append(chosen)
            if others := [skill for skill in group if skill not in meant]:
                selection.passed_over[chosen] = others
    return selection


def preferred(
    offer: Offer, namesakes: Sequence[OfferedSkill], agents: Sequence[str] = ()
) -> list[OfferedSkill]:
    """The one that the author meant, or all that have an equal claim and really differ."""
    ranks = {skill: _rank(offer, skill, namesakes, agents) for skill in namesakes}
    best = min(ranks.values())
    first, *tied = sorted((skill for skill in ranks if ranks[skill] == best), key=_order_of_builds)
    return [first, *tied] if any(not _are_versions(first, other) for other in tied) else [first]


def without_other_versions(offer: Offer) -> list[OfferedSkill]:
    """Each skill once, not again for every build, packaged copy and translation."""
    namesakes = groupby(offer.skills, key=lambda skill: skill.name)
    return [skill for _, group in namesakes for skill in preferred(offer, list(group))]


def is_excluded(skill: OfferedSkill, patterns: Sequence[str]) -> bool | None:
    """None if no pattern is about it."""
    return last_verdict(patterns, partial(_fits, skill))


def _fits(skill: OfferedSkill, pattern: str) -> bool:
    """A pattern with a slash is for the skill's folder or one above it. Any other is for its name."""
    if pattern == skill.name:
        return True
    if "/" in pattern:
        texts, pattern = [skill.path, *discovery.above(skill.path)], posixpath.normpath(pattern).lstrip("/")
    else:
        texts = [skill.name, folder_name(skill)]
    return any(text == pattern or fnmatchcase(text, pattern) for text in texts)


def folder_name(skill: OfferedSkill) -> str:
    """The skill's name, unless that is a title such as `Review: Code`. A path is left to be refused."""
    own = posixpath.basename(skill.path)
    is_title = " " in skill.name or ":" in skill.name
    return own if is_title and ".." not in skill.name and keys.is_name(own) else skill.name


def _kind_set_aside(offer: Offer, skill: OfferedSkill, has_only_examples: bool) -> str | None:
    if skill.is_internal:
        return "internal skill"
    place = offer.place(skill)
    if place < Place.EXAMPLE or offer.is_listed(skill):
        return None
    if place is Place.FIXTURE:
        return "fixture"
    return None if has_only_examples else "example"


def _is_packed(offer: Offer, skill: OfferedSkill) -> bool:
    """Whether `pack` wrote it, and every copy of it, into a folder below the one that was asked for."""

    def is_in_pack(path: str) -> bool:
        below = (folder for folder in discovery.above(path) if len(folder) > len(offer.source.subfolder))
        return any(f"{folder}/{PACK_RECORD}" in offer.tree.entries for folder in below)

    return all(map(is_in_pack, offer.copies(skill)))


def _is_translated_page(offer: Offer, skill: OfferedSkill) -> bool:
    """A manual's translations often outlive the skill that they were made from."""
    is_in_manual = not {"doc", "docs"}.isdisjoint(skill.path.split("/")[:-1])
    return is_in_manual and offer.place(skill) is Place.TRANSLATION and not offer.is_listed(skill)


def _rank(
    offer: Offer, skill: OfferedSkill, namesakes: Sequence[OfferedSkill], agents: Sequence[str]
) -> tuple[int, ...]:
    """Lower is better. One folder serves every agent, so a build counts only if a single one is named."""
    place = offer.place(skill)
    if place is Place.PLAIN and any(_is_beside_build(skill, other) for other in namesakes):
        place = Place.BUILD
    is_build = suits = False
    if len(set(agents)) == 1 and agents[0] in AGENTS:
        agent = AGENTS[agents[0]]
        is_build = any(is_build_for(agent, path) for path in offer.copies(skill))
        suits = place <= Place.SHARED and agent.skills_folder == SKILLS_FOLDER
    is_listed = offer.is_listed(skill)
    is_sample = skill.is_internal or (place >= Place.EXAMPLE and not is_listed)
    return is_sample, _is_packed(offer, skill), not is_build, not suits, not is_listed, place


def _is_beside_build(skill: OfferedSkill, other: OfferedSkill) -> bool:
    """A folder beside one that is named after an agent is for an agent too, though one unknown here."""
    own, others = skill.path.split("/"), other.path.split("/")
    apart = [theirs for ours, theirs in zip(own, others, strict=False) if ours != theirs]
    return len(own) == len(others) and len(apart) == 1 and apart[0] in AGENT_WORDS


def _order_of_builds(skill: OfferedSkill) -> tuple[list[bool], int, str]:
    return [not is_build_for(agent, skill.path) for agent in AGENTS.values()], len(skill.path), skill.path


def _are_versions(one: OfferedSkill, other: OfferedSkill) -> bool:
    """Whether what tells their folders apart is an agent, a package or a language."""
    apart = set(one.path.split("/")[:-1]) ^ set(other.path.split("/")[:-1])
    return any(sign_of(name) is not Place.PLAIN for name in apart)
