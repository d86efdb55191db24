"""Which files make up a skill once its links are replaced by what they point to."""

from msgspec import Struct

from skillyard.sources import limits
from skillyard.sources.tree import Entry, LinkLeaves, LinkLoops, Tree, is_within, joined


class Layout(Struct):
    files: dict[str, Entry] = {}
    """By path within the skill."""
    used: set[str] = set()
    """Every path of the source that had a say, links included."""
    skipped: list[str] = []
    """Why each was left out."""
    faults: list[str] = []
    """Any of these means that the skill cannot be installed."""

    @property
    def size(self) -> int:
        return sum(entry.size for entry in self.files.values())


def lay_out(tree: Tree, folder: str, called: str = "the source") -> Layout:
    """`called` is how messages speak of the whole tree."""
    layout = Layout()
    waiting: list[tuple[str, str, tuple[str, ...]]] = [("", folder, ())]
    steps = 0
    while waiting:
        name, path, came_from = waiting.pop()
        if (steps := steps + 1) > 2 * limits.MAX_SKILL_FILES or len(layout.files) > limits.MAX_SKILL_FILES:
            break
        entry = tree.entries.get(path)
        if entry is None and path in tree.folders:
            waiting += [(joined(name, n), joined(path, n), came_from) for n in tree.folders[path]]
        elif entry is None or entry.kind == "link":
            came_from = (*came_from, path) if name else ()
            if (target := _follow(tree, path, came_from, layout, called)) is not None:
                waiting.append((name, target, came_from))
        elif entry.kind == "ignored":
            layout.skipped.append(f"{path} {entry.key}")
        else:
            layout.used.add(path)
            if entry.is_file:
                layout.files[name] = entry
            elif entry.kind == "refused":
                layout.faults.append(f"{path}: {entry.key}")
    if waiting or len(layout.files) > limits.MAX_SKILL_FILES:
        layout.faults.append(f"it has more files than Skillyard's limit of {limits.MAX_SKILL_FILES:,}")
    if layout.size > limits.MAX_SKILL_BYTES:
        layout.faults.append(f"it is larger than Skillyard's limit of {limits.MAX_SKILL_BYTES >> 20} MiB")
    return layout


def _follow(tree: Tree, link: str, came_from: tuple[str, ...], layout: Layout, called: str) -> str | None:
    layout.used |= {link} & tree.entries.keys()
    try:
        target = tree.resolve(link, layout.used.add)
        if target is not None and any(is_within(earlier, target) for earlier in came_from):
            raise LinkLoops
    except LinkLeaves:
        layout.faults.append(f"{link} is a link that leads out of {called}")
    except LinkLoops:
        layout.skipped.append(f"{link} is a link that loops")
    else:
        if target is None:
            layout.skipped.append(f"{link} is a link to nothing")
        return target
    return None
