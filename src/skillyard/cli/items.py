"""The commands that skills, rules and memories have in common."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from skillyard.changes.content import File
from skillyard.cli import options
from skillyard.cli.installing import ChangeFlags, change_flags, gate_options, has_terminal, settle
from skillyard.cli.item_changes import Session
from skillyard.cli.item_views import print_broken, print_items, print_text
from skillyard.cli.terminal import dim, say, say_json
from skillyard.cli.text_input import Typed, text_options
from skillyard.errors import UnusableInput
from skillyard.inventory.inventory import Inventory
from skillyard.inventory.items import Item, Kind
from skillyard.inventory.parsing import Priority
from skillyard.inventory.project import Project
from skillyard.planning import texts
from skillyard.planning.audit_gate import AuditGate
from skillyard.planning.texts import MAIN
from skillyard.workspace import versions, views
from skillyard.workspace.editing import refuse_installed
from skillyard.workspace.requests import Create, Delete, Fork, Move, Update

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

_name = click.argument("name")
_token = click.option(
    "--token", metavar="TOKEN", help="The version that you read. Needed unless you are at a terminal."
)
_path = click.option("--path", metavar="FOLDER", help="The folder that it belongs to.")
_new_name = click.option("--as", "new_name", metavar="NAME", help="Its new name.")
_file = click.option("--file", default=MAIN, metavar="FILE", help="This file of the skill, not SKILL.md.")
_FIELDS: dict[Kind, list[Decorator]] = {
    Kind.SKILL: [click.option("--description", metavar="TEXT", help="What it does, and when to use it.")],
    Kind.MEMORY: [click.option("--title", "description", metavar="TEXT", help="One line that sums it up.")],
    Kind.RULE: [
        click.option("--priority", type=click.Choice([p.value for p in Priority]), help="Medium by default."),
        click.option("--glob", "globs", multiple=True, help="Only for these files. May be repeated."),
    ],
}


def group(kind: Kind, summary: str) -> click.Group:
    """Each command finds its kind in the context."""

    @click.group(kind.value, help=f"{summary}\n\nNAME may be PATH/NAME, or '~/NAME' for a personal one.")
    @click.pass_context
    def commands(context: click.Context) -> None:
        context.obj = kind

    is_skill = kind is Kind.SKILL
    delete_file = click.option("--delete-file", is_flag=True, help="Delete the file that --file names.")
    table: list[tuple[str, Callable[..., None], list[Decorator]]] = [
        ("create", _create, [_name, _path, _personal, *_FIELDS[kind], *_WRITING]),
        ("read", _read, [_name, *[_file] * is_skill, options.output_format()]),
        ("edit", _edit, [_name, _token, *[_file, delete_file] * is_skill, *_WRITING]),
        ("move", _move, [_name, _token, _path, _new_name, change_flags]),
        ("delete", _delete, [_name, _token, change_flags]),
        ("list", _list, [options.output_format()]),
    ]
    if is_skill:
        table.append(("fork", _fork, [_name, _path, _new_name, change_flags]))
    for name, function, decorators in table:
        callback = click.pass_obj(function)
        for decorator in reversed(decorators):
            callback = decorator(callback)
        commands.command(name, help=(function.__doc__ or "").format(kind=kind, kinds=kind.plural))(callback)
    return commands


_personal = click.option("--global", "-g", "personal", is_flag=True, help="A personal one, for all projects.")
_WRITING: list[Decorator] = [text_options, gate_options, change_flags]


def _create(
    kind: Kind,
    name: str,
    path: str | None,
    personal: bool,
    typed: Typed,
    gate: AuditGate,
    flags: ChangeFlags,
    **fields: Any,
) -> None:
    """Create a {kind}. Without --text or --from, your editor opens."""
    if personal and path:
        raise click.UsageError(
            "A personal item belongs to no folder, so --global and --path exclude each other."
        )
    inventory, session = _load(flags), Session(flags, gate)
    blank = (
        texts.composed(kind, name, "", **fields) if kind is not Kind.SKILL else _blank_skill(name, **fields)
    )
    request = Create(kind, name, {MAIN: blank}, _path_in(inventory, path) or "", personal)
    if not typed.is_given:
        session.editor.plan(request)  # so that no one types a text for a name that is taken
    with typed.kept(f"{name}.md", blank.encode()) as data:
        text = texts.composed(kind, name, _decoded(data), **fields if typed.is_given else {})
        session.carry_out(replace(request, files={MAIN: text}), is_routine=True)


def _read(kind: Kind, name: str, output_format: str, file: str = MAIN) -> None:
    """Print a {kind}, and its version token on stderr."""
    inventory = _load()
    item = inventory.find(name, kind)
    data = texts.bundled(item, file)
    if output_format == "json":
        say_json(views.reading(inventory, item, file))
        return
    print_text(data)
    print_broken(inventory, [broken for broken in inventory.broken if broken.item is item])
    say(dim(f"{inventory.shown(item.place)}  token {versions.issue_token(item)}"), err=True)


def _edit(
    kind: Kind,
    name: str,
    token: str | None,
    typed: Typed,
    gate: AuditGate,
    flags: ChangeFlags,
    file: str = MAIN,
    delete_file: bool = False,
) -> None:
    """Change a {kind}. Without --text or --from, your editor opens."""
    item, session = _load(flags).find(name, kind), Session(flags, gate)
    refuse_installed(item)
    request = Update(kind, name, _token_for(item, token, flags), {file: None})
    if delete_file:
        if typed.is_given or not file:
            raise click.UsageError("--delete-file needs --file, and takes no text.")
        session.carry_out(request)
        return
    is_there = (file or item.file.name) in item.files.entries
    with typed.kept(Path(file or item.file).name, texts.bundled(item, file) if is_there else b"") as data:
        text = typed.text
        if text is not None and not file and not item.unusable:
            text = texts.with_body(item.text, text)
        request = replace(request, files={file: data if text is None else text})
        session.carry_out(request, is_routine=bool(token) or not typed.is_given)


def _move(
    kind: Kind, name: str, token: str | None, path: str | None, new_name: str | None, flags: ChangeFlags
) -> None:
    """Attach a {kind} to another folder, or rename it."""
    inventory = _load(flags)
    token = _token_for(inventory.find(name, kind), token, flags)
    Session(flags).carry_out(Move(kind, name, token, _path_in(inventory, path), new_name), is_routine=True)


def _fork(kind: Kind, name: str, path: str | None, new_name: str | None, flags: ChangeFlags) -> None:
    """Make an installed skill your own. With --as, make a copy of any skill."""
    inventory = _load(flags)
    token = inventory.find(name, kind).token
    Session(flags).carry_out(Fork(kind, name, token, _path_in(inventory, path), new_name), is_routine=True)


def _delete(kind: Kind, name: str, token: str | None, flags: ChangeFlags) -> None:
    """Delete a {kind}. `skillyard undo` brings it back."""
    item = _load(flags).find(name, kind)
    Session(flags).carry_out(Delete(kind, name, _token_for(item, token, flags)))


def _list(kind: Kind, output_format: str) -> None:
    """List the project's {kinds} and your personal ones."""
    inventory = Inventory.load(Path.cwd(), kinds=[kind])
    items = sorted(inventory.items, key=lambda item: (item.personal, item.path, item.name))
    if output_format == "json":
        say_json(views.listing(inventory, items))
        return
    print_items(items)
    if not items:
        say(f"There are no {kind.plural} yet. `skillyard {kind} create NAME` makes one.")
    print_broken(inventory, inventory.broken)


def _load(flags: ChangeFlags | None = None) -> Inventory:
    settle(Project.around(Path.cwd()), read_only=not flags or flags.dry_run)
    return Inventory.load(Path.cwd())


def _path_in(inventory: Inventory, path: str | None) -> str | None:
    return None if path is None else inventory.path_of(Path.cwd() / path)


def _token_for(item: Item, given: str | None, flags: ChangeFlags) -> str:
    if given is None and not has_terminal() and not flags.dry_run:
        raise UnusableInput(
            f"--token is needed, so that no edit is overwritten. `skillyard {item.kind} read` gives it."
        )
    return versions.issue_token(item) if given is None else given


def _blank_skill(name: str, description: str | None) -> str:
    return texts.composed(Kind.SKILL, name, "", description or "What it does. Use when ...")


def _decoded(data: bytes) -> str:
    if (text := texts.as_text(File(data))) is None:
        raise UnusableInput("The text is not UTF-8. Save it as UTF-8.")
    return text
