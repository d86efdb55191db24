"""The commands that skills, rules and memories have in common."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from skillyard.authoring.creating import item_text
from skillyard.cli import options
from skillyard.cli.changing import ChangeFlags, change_flags, has_terminal, settle
from skillyard.cli.gate import gate_options
from skillyard.cli.item_changes import ItemChanger, owner_of
from skillyard.cli.item_views import print_broken, print_existing, print_items, print_text
from skillyard.cli.terminal import dim, say, say_json
from skillyard.cli.text_input import TextInput, decoded, text_options
from skillyard.errors import UnusableInput
from skillyard.inventory.inventory import Inventory
from skillyard.inventory.items import Item, Kind
from skillyard.inventory.parsing import Priority
from skillyard.inventory.project import Project
from skillyard.planning import texts
from skillyard.planning.audit_gate import AuditGate
from skillyard.planning.existing import existing_rules
from skillyard.planning.texts import MAIN
from skillyard.workspace import versions, views
from skillyard.workspace.editing import refuse_installed
from skillyard.workspace.requests import Create, Delete, Fork, Move, Update

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

_name = click.argument("name")
_token = click.option(
    "--token", metavar="TOKEN", help="The version that you read. Needed unless you are at a terminal."
)
_new_name = click.option("--as", "new_name", metavar="NAME", help="Its new name.")
_file = click.option("--file", default=MAIN, metavar="FILE", help="This file of the skill, not SKILL.md.")
_delete_file = click.option("--delete-file", is_flag=True, help="Delete the file that --file names.")
_SAMPLE_DESCRIPTION = "What it does. Use when ..."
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

    file_options = [_file] if kind is Kind.SKILL else []
    editing_options = [_file, _delete_file] if kind is Kind.SKILL else []
    writing = [text_options, gate_options, change_flags]
    table: list[tuple[str, Callable[..., None], list[Decorator]]] = [
        ("create", _create, [_name, options.path, options.personal, *_FIELDS[kind], *writing]),
        ("read", _read, [_name, *file_options, options.output_format()]),
        ("edit", _edit, [_name, _token, *editing_options, *writing]),
        ("move", _move, [_name, _token, options.path, _new_name, change_flags]),
        ("delete", _delete, [_name, _token, change_flags]),
        ("list", _list, [options.output_format()]),
    ]
    if kind is Kind.SKILL:
        table.append(("fork", _fork, [_name, options.path, _new_name, change_flags]))
    for name, function, decorators in table:
        callback = click.pass_obj(function)
        for decorator in reversed(decorators):
            callback = decorator(callback)
        commands.command(name, help=(function.__doc__ or "").format(kind=kind, kinds=kind.plural))(callback)
    return commands


def _create(
    kind: Kind,
    name: str,
    path: Path | None,
    personal: bool,
    text_input: TextInput,
    gate: AuditGate,
    flags: ChangeFlags,
    **fields: Any,
) -> None:
    """Create a {kind}. Without --text or --from, your editor opens."""
    settle(Project.around(Path.cwd(), personal=personal), read_only=flags.dry_run)
    changer, owner = ItemChanger(flags, gate), owner_of(path, personal) or ""
    changer.check_free(kind, name, owner, personal)
    start = {"description": fields["description"] or _SAMPLE_DESCRIPTION} if kind is Kind.SKILL else fields
    with text_input.kept(f"{name}.md", texts.composed(kind, name, "", **start).encode()) as data:
        text = item_text(kind, name, decoded(data), **fields if text_input.is_given else {})
        changer.carry_out(Create(kind, name, {MAIN: text}, owner, personal), is_routine=True)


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
    text_input: TextInput,
    gate: AuditGate,
    flags: ChangeFlags,
    file: str = MAIN,
    delete_file: bool = False,
) -> None:
    """Change a {kind}. Without --text or --from, your editor opens."""
    item, changer = _load(flags).find(name, kind), ItemChanger(flags, gate)
    refuse_installed(item)
    request = Update(kind, name, _token_for(item, token, flags), {file: None})
    if delete_file:
        if text_input.is_given or not file:
            raise click.UsageError("--delete-file needs --file, and takes no text.")
        changer.carry_out(request)
        return
    start = texts.bundled(item, file) if (file or item.file.name) in item.files.entries else b""
    with text_input.kept(Path(file or item.file).name, start) as data:
        text = text_input.text
        if text is not None and not file and not item.unusable:
            text = texts.with_body(item.kind, item.text, text)
        request = replace(request, files={file: data if text is None else text})
        changer.carry_out(request, is_routine=bool(token) or not text_input.is_given)


def _move(
    kind: Kind, name: str, token: str | None, path: Path | None, new_name: str | None, flags: ChangeFlags
) -> None:
    """Attach a {kind} to another folder, or rename it."""
    token = _token_for(_load(flags).find(name, kind), token, flags)
    ItemChanger(flags).carry_out(Move(kind, name, token, owner_of(path), new_name), is_routine=True)


def _fork(kind: Kind, name: str, path: Path | None, new_name: str | None, flags: ChangeFlags) -> None:
    """Make an installed skill your own. With --as, make a copy of any skill."""
    token = _load(flags).find(name, kind).token
    ItemChanger(flags).carry_out(Fork(kind, name, token, owner_of(path), new_name), is_routine=True)


def _delete(kind: Kind, name: str, token: str | None, flags: ChangeFlags) -> None:
    """Delete a {kind}. `skillyard undo` brings it back."""
    item = _load(flags).find(name, kind)
    ItemChanger(flags).carry_out(Delete(kind, name, _token_for(item, token, flags)))


def _list(kind: Kind, output_format: str) -> None:
    """List the project's {kinds} and your personal ones."""
    inventory = Inventory.load(Path.cwd(), kinds=[kind])
    items = sorted(inventory.items, key=lambda item: (item.personal, item.path, item.name))
    existing = existing_rules(inventory.scans[0]) if kind is Kind.RULE else []
    if output_format == "json":
        more = {"existing": [views.existing(inventory, rule) for rule in existing]}
        say_json(views.listing(inventory, items) | (more if kind is Kind.RULE else {}))
        return
    print_items(items)
    print_existing(inventory, existing)
    if not items and not existing:
        say(f"There are no {kind.plural} yet. `skillyard {kind} create NAME` makes one.")
    print_broken(inventory, inventory.broken)


def _load(flags: ChangeFlags | None = None) -> Inventory:
    settle(Project.around(Path.cwd()), read_only=not flags or flags.dry_run)
    return Inventory.load(Path.cwd())


def _token_for(item: Item, given: str | None, flags: ChangeFlags) -> str:
    if given is None and not has_terminal() and not flags.dry_run:
        raise UnusableInput(
            f"--token is needed, so that no edit is overwritten. `skillyard {item.kind} read` gives it."
        )
    return versions.issue_token(item) if given is None else given
