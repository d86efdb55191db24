"""The files that Copilot comes across below a root."""

from skillyard.skill.disk import Node
from skillyard.skill.source import SKILL_FILE


def skill_files(root: Node) -> list[Node]:
    """In the order of their paths. The search goes to any depth, but never into a skill."""
    files = []
    visited = set()
    pending = [root]
    while pending:
        folder = pending.pop()
        if folder.real in visited:
            continue
        visited.add(folder.real)
        if file := folder.file(SKILL_FILE):
            files.append(file)
        else:
            inner = (child for child in folder.children.values() if child.is_folder and not _is_hidden(child))
            pending += sorted(inner, key=lambda child: child.name + "/", reverse=True)
    return files


def command_files(path: Node) -> list[Node]:
    """The Markdown files directly in a folder. A plugin can also name a single file."""
    nodes = [path] if path.is_file else path.children.values()
    return [
        node for node in nodes if node.is_file and node.name.lower().endswith(".md") and not _is_hidden(node)
    ]


def passed_over(root: Node, file: Node) -> str | None:
    if file.name != SKILL_FILE:
        return f"the file must be named {SKILL_FILE}, in just that spelling"
    for folder in file.ancestors():
        is_root = folder.path == root.path
        if not is_root and _is_hidden(folder):
            return "folders whose names start with a dot are skipped"
        if folder is not file.parent and folder.file(SKILL_FILE):
            return (
                f"a {SKILL_FILE} directly in the skills folder hides all others"
                if is_root
                else "it lies inside another skill"
            )
        if is_root:
            break
    return None


def _is_hidden(node: Node) -> bool:
    return node.name.startswith(".")
