"""The next release of a plugin: it keeps the options of the last, and new content needs a new version."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import nodesemver

from skillyard.authoring.packing import in_place
from skillyard.authoring.packing.gathering import Part, Skill
from skillyard.authoring.packing.obstacles import Obstacles
from skillyard.authoring.packing.options import Extras, Order, as_stored, completed
from skillyard.authoring.packing.output import FORMAT, Record, read_record, to_folder
from skillyard.authoring.packing.plugin import (
    LIST_OF_SKILLS,
    PLUGIN_AGENTS,
    Plugin,
    build,
    manifests_of,
    outline,
)
from skillyard.changes.plan import Change
from skillyard.inventory.config import CONFIG_FILE
from skillyard.inventory.fingerprints import alike, fingerprint
from skillyard.inventory.items import PACK_RECORD
from skillyard.sources import tree
from skillyard.util.wording import joined, short_path

_STATED = ("name", "version", "title", "description", "author", "license", "homepage", "repository")
_FROM_CONTENT = re.compile(r"0\.1\.0\+[0-9a-f]{12}")


@dataclass(frozen=True)
class Release:
    order: Order
    top: Path
    is_in_place: bool
    earlier: Record
    stated: Extras
    extras: Extras
    kept: list[str]

    @classmethod
    def plan(cls, order: Order, top: Path, is_in_place: bool) -> "Release":
        """The command line counts most, then the toml, then what was packed there before."""
        record = top / (in_place.RELEASE_RECORD if is_in_place else PACK_RECORD)
        earlier = Record() if order.is_fresh else read_record(record)
        lacks_options = bool(earlier.files) and earlier.format < FORMAT
        stated = _stated_in(top) if is_in_place or lacks_options else Extras()
        chosen = completed(order.extras, order.configured, order.root, f"[pack] in {CONFIG_FILE}")
        origin = f"The last pack into {short_path(top)} had a file that only --fresh drops"
        extras = completed(chosen.over(stated), earlier.options, order.root, origin)
        known = chosen.over(stated) if is_in_place else chosen
        kept = [key for key in extras.given if key not in known.given]
        return cls(order, top, is_in_place, earlier, stated, extras, kept)

    def change(self, summary: str, name: str, skills: Sequence[Skill], beside: Sequence[Part]) -> Change:
        """Raises Obstacles."""
        there = {tree.joined(p.place.name, path): file for p in beside for path, file in p.files.items()}
        plugin = build(name, skills, self.extras, there)
        if not self.order.is_fresh and (reasons := list(_objections(plugin, self.earlier, self.stated))):
            raise Obstacles(reasons)
        # What the toml says is not kept, so that a line taken out of it takes effect.
        own = {k: v for k, v in self.extras.given.items() if k in self.kept or k in self.order.extras.given}
        if self.is_in_place:  # where the manifests hold these
            own = {key: value for key, value in own.items() if key not in _STATED}
        options = as_stored(Extras(**own if self.is_in_place else own | {"name": name}), self.order.root)
        record = Record({}, FORMAT, options, plugin.blueprint.version, plugin.content)
        if not self.is_in_place:
            return to_folder(summary, self.top, plugin.files, record)
        plain = outline(self.stated.name or name, skills, self.stated)
        return in_place.change(summary, self.top, plugin, plain, self.extras, record)


def _stated_in(top: Path) -> Extras:
    """The options that the manifests there show, without those that `pack` works out anew."""
    statements = (one for agent in PLUGIN_AGENTS for one in agent.packaging.statements(top))
    abouts = [one.about for one in statements if one.plugin == top]
    extras = Extras(**{key: value for about in reversed(abouts) for key, value in about.items()})
    versions = [about["version"] for about in abouts if "version" in about]
    newest = None
    for version in (version for version in versions if not _FROM_CONTENT.fullmatch(version)):
        newest = version if not newest or _is_lower(newest, version) else newest
    is_derived = (extras.description or "").startswith(LIST_OF_SKILLS)
    return replace(extras, version=newest, description=None if is_derived else extras.description)


def _objections(plugin: Plugin, earlier: Record, stated: Extras) -> Iterator[str]:
    version, before = plugin.blueprint.version, earlier.version or stated.version or ""
    if not _FROM_CONTENT.fullmatch(before) and _is_lower(version, before):
        yield f"the version would fall from {before} to {version}; give a higher --version"
    elif version == before and _has_changed(plugin, earlier):
        yield (
            f"the content has changed since version {version} was packed, and agents that have that version "
            "would not update; raise the version, or pass --fresh if it was never published"
        )
    if earlier.format < FORMAT:  # which does not say what options these came from
        lost = [name for name in earlier.files if name not in plugin.files and not name.startswith("skills/")]
        if lost:
            yield f"{joined(lost, 10)} would be deleted; give the earlier options once more, or pass --fresh"


def _has_changed(plugin: Plugin, earlier: Record) -> bool:
    if earlier.content or not earlier.files:
        return earlier.content not in ("", plugin.content)
    names = {*plugin.files, *earlier.files} - manifests_of(plugin.blueprint).keys()
    return not all(
        name in plugin.files and alike(earlier.files.get(name), fingerprint(plugin.files[name]))
        for name in names
    )


def _is_lower(version: str, other: str) -> bool:
    try:
        return bool(nodesemver.lt(version, other, loose=True))
    except ValueError:
        return False
