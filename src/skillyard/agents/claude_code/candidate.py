"""A skill or command on its way to the listing."""

from dataclasses import dataclass

from skillyard.agents import loading
from skillyard.agents.claude_code import parser, text
from skillyard.agents.claude_code.builtins import Builtin
from skillyard.agents.claude_code.parser import ParsedDocument
from skillyard.agents.listing import Entry, Reason, Root, Scope, State
from skillyard.agents.reading import Rejection
from skillyard.skill.disk import Node


@dataclass(slots=True)
class Candidate:
    entry: Entry
    """Its state is FULL for as long as nothing stands in the way."""
    alias: str | None = None
    document: ParsedDocument | None = None
    builtin: Builtin | None = None

    @property
    def in_play(self) -> bool:
        return self.entry.state is State.FULL

    def settle(self, state: State, reason: Reason) -> None:
        self.entry.state, self.entry.reason = state, reason

    def field_reason(self, field: str, text: str, fix: str) -> Reason:
        """A reason that points at a field of the frontmatter."""
        if (file := self.entry.file) is None:
            return Reason(text, fix)
        lines = enumerate(file.read().split(b"\n"), 1)
        return Reason(
            text, fix, file.path, next((n for n, line in lines if line.startswith(field.encode())), None)
        )


def read(name: str, file: Node, root: Root, fallback: str, *, is_command: bool = False) -> Candidate:
    """`fallback` is the description of a file that has no text at all."""
    reader = parser.read_document if is_command or root.scope is Scope.PLUGIN else parser.read_skill
    document: ParsedDocument | Rejection | None = parser.name_fault(name)
    if document is None:
        document = loading.load(file, reader)
    if isinstance(document, Rejection):
        candidate = Candidate(loading.dropped(name, file, root, document))
    else:
        candidate = described(Entry(name, root.scope, State.FULL, file, root), document, fallback)
    candidate.entry.is_command = is_command
    return candidate


def described(entry: Entry, document: ParsedDocument, fallback: str) -> Candidate:
    entry.description = text.cleaned(document.description or document.first_line or fallback)
    if document.when_to_use:
        entry.description += f" - {text.cleaned(document.when_to_use)}"
    return Candidate(entry, document=document)
