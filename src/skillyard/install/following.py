"""Following a source: keeping the project's share of it in step as items come, go and change names."""

import itertools
import re
import shlex
from collections.abc import Collection, Mapping
from operator import attrgetter

from msgspec.structs import replace

from skillyard.errors import Refusal
from skillyard.install.installing import NameTaken, describe, install, keep, own_work, remove
from skillyard.install.members import Members, members_of, survey
from skillyard.install.resolver import Package, SourceResolver, origin, short_revision
from skillyard.inventory import keys
from skillyard.inventory.config import Followed, Member, Wanted, brought_by
from skillyard.inventory.installation import Installed
from skillyard.inventory.lock import LockedSource
from skillyard.inventory.naming import portable
from skillyard.planning.draft import Draft
from skillyard.planning.report import Action, Remark
from skillyard.sources.offer import Offer
from skillyard.sources.source import Source
from skillyard.util import credentials
from skillyard.util.names import folded


def entry_for(
    known: Mapping[str, Followed], resolver: SourceResolver, asked: Followed, path: str
) -> tuple[str, Followed]:
    """Its key and entry for the toml. Following a source again changes the range, and adds to the rest."""
    name = _name_for(known, resolver, resolver.source(asked.source), path)
    if not (earlier := known.get(name)):
        return name, asked
    return name, replace(
        asked,
        exclude=(
            *(one for one in earlier.exclude if one not in asked.exclude),
            *dict.fromkeys(asked.exclude),
        ),
        notes=tuple(dict.fromkeys((*earlier.notes, *asked.notes))),
        agents=agents_with(earlier, asked.agents or ()),
    )


def agents_with(earlier: Wanted | Followed | None, asked: tuple[str, ...]) -> tuple[str, ...] | None:
    """Adding something again for one more agent takes it away from none. None stands for the project's."""
    if earlier is None:
        return asked or None
    return earlier.agents and tuple(dict.fromkeys((*earlier.agents, *asked)))


def start(draft: Draft, resolver: SourceResolver, offer: Offer, asked: Followed, path: str) -> None:
    name, followed = entry_for(draft.followed, resolver, asked, path)
    draft.followed[name] = followed
    _take_over_entries(draft, resolver, name, offer)
    members = survey(draft, resolver, name, offer)
    if taken := _move(draft, resolver, name, offer, members):
        lines = "".join(f"\n  {remark.key}: {remark.text}" for remark in taken)
        options = shlex.join(word for one in taken for word in ("--exclude", draft.pattern_for(one.key)))
        raise Refusal(f"Nothing was changed.{lines}\nTo keep yours, add `{options}`.")
    for kind in followed.notes:
        if not any(f".agents/{kind}/" in key for key in members.offered):
            draft.note(shown(followed), f"it brings no {kind}; they would come from its top-level `{kind}/`")


def update(
    draft: Draft, resolver: SourceResolver, name: str, offer: Offer, only: Collection[str] | None
) -> None:
    """With `only`, just these members move, and the source as a whole stays where it is."""
    members = survey(draft, resolver, name, offer)
    if only is not None:
        members.keep_to(only)
        members.added, members.excluded = [], []
        members.skipped = [remark for remark in members.skipped if remark.key in only]
    draft.report.problems += _move(draft, resolver, name, offer, members, is_whole=only is None)


def sync(draft: Draft, resolver: SourceResolver) -> set[str]:
    """Acts on what was edited in the toml's `[follow]`. Returns the keys that need no further care."""
    settled: set[str] = set()
    for name in draft.locked_sources.keys() - draft.followed.keys():
        draft.tell(shown(draft.locked_sources.pop(name)), Action.REMOVE, "no longer followed")
    for name, followed in sorted(draft.followed.items()):
        pin, source = draft.locked_sources.get(name), resolver.source(followed.source)
        had = members_of(draft, name)
        behind = [key for key in had if not resolver.satisfies(draft.locked[key], draft.wanted[key])]
        if not behind and _satisfies(resolver, pin, followed):
            continue
        is_same_source = pin is not None and resolver.source(pin.source) == source
        offer = resolver.offer_at(pin) if pin and is_same_source else resolver.offer(source)
        members = survey(draft, resolver, name, offer)
        if is_same_source:  # what is locked stays as it is
            members.keep_to(behind)
        draft.report.problems += _move(draft, resolver, name, offer, members)
        settled.update(behind, members.kept, members.retired, members.excluded, members.renamed)
        settled |= members_of(draft, name) - had
    return settled


def drift(draft: Draft, resolver: SourceResolver) -> list[Remark]:
    """Where the toml's `[follow]` and the lock's disagree."""
    found = []
    for name in sorted({*draft.followed, *draft.locked_sources}):
        followed, pin = draft.followed.get(name), draft.locked_sources.get(name)
        if not followed:
            text = "the lock follows this source, but skillyard.toml no longer does"
        elif not _satisfies(resolver, pin, followed):
            text = "skillyard.toml follows this source in a way that the lock does not hold"
        else:
            continue
        found.append(Remark(name, text, f"run `{draft.installation.project.command('sync')}`"))
    return found


def stop(draft: Draft, name: str) -> None:
    """Its members are the caller's to remove."""
    draft.locked_sources.pop(name, None)
    draft.tell(shown(draft.followed.pop(name)), Action.REMOVE, "no longer followed")


def shown(entry: Followed | LockedSource) -> str:
    return credentials.public(entry.source)


def _move(
    draft: Draft,
    resolver: SourceResolver,
    name: str,
    offer: Offer,
    members: Members,
    *,
    is_whole: bool = True,
) -> list[Remark]:
    """Returns what could not be added because its name is taken."""
    first, had = len(draft.report.effects), members_of(draft, name)
    for key in members.retired:
        _let_go(draft, draft.installation[key], Action.RETIRE, "its source no longer has it")
    for key in members.excluded:
        _let_go(draft, draft.installation[key], Action.REMOVE, "skillyard.toml leaves it out")
    taken = []
    claims = {_claim_of(key): key for key in draft.wanted}
    former = {new: draft.installation[old] for old, new in members.renamed.items()}
    for key in sorted([*members.kept, *members.added, *former]):
        try:
            if key not in had and (rival := claims.get(_claim_of(key))):
                raise _claimed(draft, rival, members.offered[key])
            install(draft, resolver, key, members.offered[key], former.get(key))
        except NameTaken as error:
            fix = f'to keep yours, add "{draft.pattern_for(key)}" to `exclude` of `follow.{name}`'
            taken.append(Remark(key, f"its name is taken by {error.holder}", fix))
    draft.report.problems += [remark for remark in members.skipped if remark.key in had]
    if is_whole and _lock(draft, resolver, name, offer, first):
        draft.report.notes += [remark for remark in members.skipped if remark.key not in had]
    return taken


def _lock(draft: Draft, resolver: SourceResolver, name: str, offer: Offer, first_effect: int) -> bool:
    """A commit that changes nothing here is not worth a change to the lock. Returns whether there is one."""
    followed, old = draft.followed[name], draft.locked_sources.get(name)
    if resolver.source(followed.source) != offer.source:
        draft.followed[name] = replace(followed, source=str(offer.source))
    source, revision, tag = str(offer.source), offer.revision, offer.tag
    new = LockedSource(
        source=source, revision=revision, tag=tag, exclude=followed.exclude, notes=followed.notes
    )
    has_effects = len(draft.report.effects) > first_effect
    if new == old or (old and not has_effects and replace(old, revision=new.revision) == new):
        return False
    draft.locked_sources[name] = new
    before, after = old and short_revision(old), short_revision(new)
    detail = f"{before} to {after}" if before and before != after else f"at {after}"
    draft.tell(shown(new), Action.FOLLOW, detail)
    draft.report.effects.insert(first_effect, draft.report.effects.pop())
    return True


def _let_go(draft: Draft, skill: Installed, action: Action, why: str) -> None:
    if skill.is_missing and skill.patch is not None:
        text = f"{why}, and only its patch holds your edits"
        draft.problem(skill.key, text, f"run `{skill.project.command('sync')}` first, which restores it")
        return
    del draft.wanted[skill.key]  # or `forget` would exclude it for good
    if loss := own_work(skill):
        draft.forget(skill.key)
        draft.tell(skill.key, Action.RELEASE, f"{why}; it {loss.partition(',')[0]}, so it stays as your own")
        keep(draft, skill)
    else:
        remove(draft, skill, action=action, detail=why)


def _claimed(draft: Draft, key: str, package: Package) -> NameTaken:
    """By another entry of the toml, whose item may not be on the disk yet."""
    skill, source = draft.installation[key], credentials.public(draft.wanted[key].source)
    holder = describe(skill) if skill.locked else f"{key}, from {source}"
    return NameTaken(keys.name_of(key), holder, origin(package.locked))


def _claim_of(key: str) -> str:
    """A skill's name is unique in the project, any other at its path."""
    return folded(key if keys.is_note(key) else keys.name_of(key))


def _satisfies(resolver: SourceResolver, pin: LockedSource | None, followed: Followed) -> bool:
    if pin is None or resolver.source(pin.source) != resolver.source(followed.source):
        return False
    if pin.exclude != followed.exclude and any(one.startswith("!") for one in pin.exclude):
        return False  # their order matters
    return (set(pin.exclude), set(pin.notes)) == (set(followed.exclude), set(followed.notes))


def _take_over_entries(draft: Draft, resolver: SourceResolver, name: str, offer: Offer) -> None:
    """Skills that were added one by one from this source become members, unless they are set up apart."""
    member = Member.of(name, draft.followed[name])
    folders = {skill.path for skill in offer.skills}
    for key, wanted in draft.wanted.items():
        pin = draft.locked.get(key)
        is_plain = not brought_by(wanted) and not wanted.skill and wanted.agents in (None, member.agents)
        if pin and is_plain and pin.folder in folders and keys.path_of(key) == keys.path_of(name):
            source = resolver.source(pin.source)
            if source.location == offer.source.location and source.ref in (None, offer.source.ref):
                draft.wanted[key] = member


def _name_for(known: Mapping[str, Followed], resolver: SourceResolver, source: Source, path: str) -> str:
    place = attrgetter("location", "subfolder", "skill")
    for name, followed in known.items():
        if place(resolver.source(followed.source)) == place(source) and keys.path_of(name) == path:
            return name
    owner = "" if source.is_local or source.kind != "git" else re.split(r"[/:]", source.location)[-2]
    stem = portable(f"{owner} {source.title} {source.skill or ''}")
    stem = stem if keys.is_name(stem) else "source"
    names = (keys.key_of(path, stem if n == 1 else f"{stem}-{n}") for n in itertools.count(1))
    return next(name for name in names if folded(name) not in map(folded, known))
