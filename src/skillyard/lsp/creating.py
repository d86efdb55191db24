"""New skills, rules and memories, for an editor that asks its user the questions."""

from pathlib import Path
from typing import Any, NamedTuple

from skillyard.authoring.creating import NOTE_TEMPLATES, TEMPLATES
from skillyard.errors import SkillyardError
from skillyard.inventory.inventory import Inventory
from skillyard.inventory.items import Kind
from skillyard.inventory.naming import NameTaken, check_name, free_place, title_of
from skillyard.lsp import running
from skillyard.skill.source import SKILL_FILE
from skillyard.util import globs

_ASK_DESCRIPTION = "What does the skill do, and when should an agent use it?"
_ASK_PATHS = "For which files? Give patterns such as *.py, src/**"


class Wish(NamedTuple):
    kind: Kind
    name: str
    root: Path
    folder: Path

    def place(self) -> Path:
        """Raises if nothing of this name can be made there."""
        check_name(self.name, self.kind)
        inventory = Inventory.load(self.root, kinds=[self.kind], personal=True)
        return free_place(inventory, inventory.scans[0], self.kind, inventory.path_of(self.folder), self.name)


def templates(kind: Kind) -> list[dict[str, str | None]]:
    """Each may need the answer to one question."""
    if kind is Kind.SKILL:
        return [
            {"name": name, "summary": one.summary, "question": None if one.is_bundled else _ASK_DESCRIPTION}
            for name, one in TEMPLATES.items()
        ]
    return [
        {"name": name, "summary": one.summary, "question": _ASK_PATHS if one.has_paths else None}
        for name, one in NOTE_TEMPLATES[kind].items()
    ]


def objection(wish: Wish) -> dict[str, Any] | None:
    try:
        wish.place()
    except SkillyardError as error:
        holder = error.holder.file.as_uri() if isinstance(error, NameTaken) else None
        return {"message": str(error), "holder": holder}
    return None


def create(wish: Wish, template: str, answer: str) -> Path:
    """Returns the new Markdown file."""
    place = wish.place()
    if wish.kind is Kind.SKILL:
        arguments = ["new", f"--template={template}", f"--description={answer}"]
    else:
        note = NOTE_TEMPLATES[wish.kind][template]
        arguments = [wish.kind, "create", f"--text=# {title_of(wish.name)}\n\n{note.body}"]
        arguments += [f"--glob={glob}" for glob in globs.split(answer)]
        arguments += [f"--priority={note.priority}"] if note.priority else []
    running.succeeded(running.skillyard(wish.root, *arguments, f"--path={wish.folder}", "--", wish.name))
    return place / SKILL_FILE if wish.kind is Kind.SKILL else place
