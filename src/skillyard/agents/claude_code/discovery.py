"""Finding skills and commands in their folders, and reading them."""

from collections.abc import Callable, Iterator
from functools import partial

from msgspec import Struct

from skillyard.agents import javascript, loading
from skillyard.agents.claude_code import parser, text
from skillyard.agents.claude_code.parser import ParsedDocument
from skillyard.agents.claude_code.releases import Builtin, Traits
from skillyard.agents.listing import Entry, Reason, Root, Scope, State
from skillyard.agents.reading import Rejection
from skillyard.skill.disk import Node
from skillyard.skill.source import SKILL_FILE


class Candidate(Struct):
    entry: Entry
    """Its state is FULL for as long as nothing stands in the way."""
    alias: str | None = None
    document: ParsedDocument | None = None
    builtin: Builtin | None = None

    @property
    def in_play(self) -> bool:
        return self.entry.state is State.FULL

    def field_reason(self, field: str, text: str, fix: str) -> Reason:
        """A reason that points at a field of the frontmatter."""
        if (file := self.entry.file) is None:
            return Reason(text, fix)
        lines = enumerate(file.read().split(b"\n"), 1)
        return Reason(
            text, fix, file.path, next((n for n, line in lines if line.startswith(field.encode())), None)
        )


def read(
    name: str, file: Node, root: Root, fallback: str, traits: Traits, *, is_command: bool = False
) -> Candidate:
    """`fallback` is the description of a file that has no text at all."""
    reader = parser.read_document if is_command or root.scope is Scope.PLUGIN else parser.read_skill
    document: ParsedDocument | Rejection | None = parser.name_fault(name, traits)
    if document is None:
        document = loading.load(file, partial(reader, traits=traits))
    if isinstance(document, Rejection):
        candidate = Candidate(loading.dropped(name, file, root, document))
    else:
        candidate = described(Entry(name, root.scope, State.FULL, file, root), document, fallback, traits)
    candidate.entry.is_command = is_command
    return candidate


def described(entry: Entry, document: ParsedDocument, fallback: str, traits: Traits) -> Candidate:
    as_listed = text.cleaned if traits.cleans_descriptions else str
    entry.description = as_listed(document.description or document.first_line or fallback)
    if document.when_to_use:
        entry.description += f" - {as_listed(document.when_to_use)}"
    return Candidate(entry, document=document)


def skills(root: Root, traits: Traits) -> Iterator[Candidate]:
    for name, file in skill_files(root.folder):
        found = read(name, file, root, "Skill", traits)
        found.alias = found.document.declared_name if found.document else None
        yield found


def commands(roots: list[Root], traits: Traits) -> list[Candidate]:
    """The commands of all roots as one sorted list."""
    found = [
        read(name, file, root, "Custom command", traits, is_command=True)
        for root in roots
        for name, file in _command_files(root.folder, traits)
    ]
    return sorted(found, key=lambda command: javascript.locale_key(command.entry.name))


def skill_files(folder: Node) -> list[tuple[str, Node]]:
    """Each SKILL.md exactly one folder down, with the name of that folder."""
    found = [(name, file) for name, child in folder.children.items() if (file := child.file(SKILL_FILE))]
    return sorted(found, key=lambda pair: javascript.locale_key(pair[0]))


def _command_files(top: Node, traits: Traits) -> Iterator[tuple[str, Node]]:
    skipped = "node_modules" if traits.skips_node_modules else None
    for folder, names in folders(top, lambda _, child: child.name != skipped):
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
