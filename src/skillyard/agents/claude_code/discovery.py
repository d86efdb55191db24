"""Finding skills and commands in their folders."""

from collections.abc import Callable, Iterator

from skillyard.agents import javascript
from skillyard.agents.claude_code import candidate
from skillyard.agents.claude_code.candidate import Candidate
from skillyard.agents.listing import Root
from skillyard.skill.disk import Node
from skillyard.skill.source import SKILL_FILE


def skills(root: Root) -> Iterator[Candidate]:
    for name, file in skill_files(root.folder):
        found = candidate.read(name, file, root, "Skill")
        found.alias = found.document.declared_name if found.document else None
        yield found


def commands(roots: list[Root]) -> list[Candidate]:
    """The commands of all roots as one sorted list."""
    found = [
        candidate.read(name, file, root, "Custom command", is_command=True)
        for root in roots
        for name, file in _command_files(root.folder)
    ]
    return sorted(found, key=lambda command: javascript.locale_key(command.entry.name))


def skill_files(folder: Node) -> list[tuple[str, Node]]:
    """Each SKILL.md exactly one folder down, with the name of that folder."""
    found = [(name, file) for name, child in folder.children.items() if (file := child.file(SKILL_FILE))]
    return sorted(found, key=lambda pair: javascript.locale_key(pair[0]))


def _command_files(top: Node) -> Iterator[tuple[str, Node]]:
    for folder, names in folders(top, lambda _, child: child.name != "node_modules"):
        if skill := skill_file_in_any_case(folder):
            yield ":".join(names) or folder.name, skill
            continue
        for file in folder.children.values():
            if file.is_file and file.name.endswith(".md"):
                yield ":".join((*names, file.name.removesuffix(".md"))), file


def folders(top: Node, enters: Callable[[Node, Node], bool]) -> Iterator[tuple[Node, tuple[str, ...]]]:
    """Each real folder at or below `top` once, with the names that lead to it."""
    seen = set()
    pending: list[tuple[Node, tuple[str, ...]]] = [(top, ())]
    while pending:
        folder, names = pending.pop()
        if folder.real not in seen:
            seen.add(folder.real)
            yield folder, names
            below = (child for child in reversed(folder.children.values()) if child.is_folder)
            pending += [(child, (*names, child.name)) for child in below if enters(folder, child)]


def skill_file_in_any_case(folder: Node) -> Node | None:
    """Among commands, such a file stands for its whole folder."""
    return next((n for n in folder.children.values() if n.is_file and n.name.lower() == "skill.md"), None)
