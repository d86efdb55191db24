"""Telling an item that its source has renamed from one that was retired while another was added."""

import posixpath
from collections.abc import Mapping, Sequence

from skillyard.changes.content import File, Folder
from skillyard.install.resolver import Package, SourceResolver
from skillyard.inventory import keys
from skillyard.inventory.installation import Installed
from skillyard.sources.licences import is_licence

_MIN_LIKENESS = 0.5  # as in git


def renames(
    gone: Sequence[Installed], new: Sequence[str], offered: Mapping[str, Package], resolver: SourceResolver
) -> dict[str, str]:
    """From old keys to new. A pair counts only if each side has no other match that is as good."""
    if not gone or not new:
        return {}
    # Skills that were made from one template share lines, which say nothing of where a skill came from.
    common = {line for key in offered.keys() - set(new) for line in _lines(offered[key].content)}
    lines = {key: _lines(offered[key].content) - common for key in new}
    scores = {}
    for old in gone:
        assert old.locked
        before = _lines(resolver.base(old.key, old.locked) or old.working or Folder({})) - common
        for key in (key for key in new if posixpath.dirname(key) == posixpath.dirname(old.key)):
            is_in_place = not keys.is_note(key) and offered[key].locked.folder == old.locked.folder
            scores[old.key, key] = 2.0 if is_in_place else _likeness(before, lines[key])
    likely = {pair: score for pair, score in scores.items() if score >= _MIN_LIKENESS}
    return {
        old_key: key
        for (old_key, key), score in likely.items()
        if all(other < score for (a, b), other in likely.items() if (a == old_key) != (b == key))
    }


def _lines(content: Folder) -> set[bytes]:
    """Without the licence, which all skills of a source share."""
    own = (leaf for name, leaf in content.entries.items() if not is_licence(name))
    files = (leaf for leaf in own if isinstance(leaf, File))
    lines = {line.strip() for file in files for line in file.data.splitlines()}
    return {line for line in lines if line != b"---" and not line.startswith(b"name:")}


def _likeness(one: set[bytes], other: set[bytes]) -> float:
    whole = sum(map(len, one)) + sum(map(len, other))
    return 2 * sum(map(len, one & other)) / whole if whole else 0.0
