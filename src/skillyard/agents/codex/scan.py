"""How Codex walks one root: breadth first, in the order of names, within limits."""

from dataclasses import dataclass, field
from functools import lru_cache

from skillyard.skill.disk import Node
from skillyard.skill.source import SKILL_FILE

MAX_DEPTH = 6
MAX_FOLDERS = 2_000
MAX_ENTRIES = 20_000


@dataclass
class RootScan:
    files: dict[str, Node] = field(default_factory=dict)
    """Each SKILL.md, by the real path of its folder."""
    folders: list[Node] = field(default_factory=list)
    """All that were entered."""
    limit_reached: str | None = None


@lru_cache(maxsize=32)  # `passed_over` asks again for each skill that was missed
def scan(root: Node) -> RootScan:
    result = RootScan()
    queue, visited, entries = [(root, 0)], {root.real}, 0
    for folder, depth in queue:
        result.folders.append(folder)
        for child in folder.children.values():
            entries += 1
            if entries > MAX_ENTRIES:
                result.limit_reached = f"{MAX_ENTRIES:,} files and folders"
                return result
            if child.name == SKILL_FILE and child.is_file:
                result.files[folder.real] = child
            elif child.is_folder and depth < MAX_DEPTH and child.name[0] != "." and child.real not in visited:
                visited.add(child.real)
                if len(queue) < MAX_FOLDERS:
                    queue.append((child, depth + 1))
                else:
                    result.limit_reached = f"{MAX_FOLDERS:,} folders"
    return result


def why_missed(root: Node, file: Node) -> str | None:
    result = scan(root)
    if file.name != SKILL_FILE:
        return f"the file must be named exactly {SKILL_FILE}"
    if file.parent and file.parent.real in result.files:
        return None
    folders = file.path.relative_to(root.path).parts[:-1]
    if any(name.startswith(".") for name in folders):
        return "Codex skips folders whose names start with a dot"
    if len(folders) > MAX_DEPTH:
        return f"Codex looks no more than {MAX_DEPTH} folders deep"
    if result.limit_reached:
        return f"Codex stops looking after {result.limit_reached} below one root"
    return None
