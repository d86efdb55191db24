import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from skillyard.checks import formats
from skillyard.cli import options
from skillyard.cli.changing import DRY_RUN, ChangeFlags, apply_change, change_flags, settle
from skillyard.cli.findings import print_finding
from skillyard.cli.terminal import bold, dim, say, say_json
from skillyard.inventory.config import CONFIG_FILE
from skillyard.inventory.project import Project
from skillyard.util.wording import counted, joined, short_path

if TYPE_CHECKING:
    from skillyard.authoring.packing.packer import Packed


def _absolute(context: click.Context, parameter: click.Parameter, given: Any) -> Any:
    if isinstance(given, tuple):
        return tuple(Path(os.path.abspath(path)) for path in given)
    return given and Path(os.path.abspath(given))


def _file(*names: str, folders: bool = False, **settings: Any) -> Callable[[options.F], options.F]:
    kind = click.Path(exists=True, dir_okay=folders, path_type=Path)
    return click.option(*names, type=kind, callback=_absolute, **settings)


@click.command()
@click.argument(
    "folder", type=options.SkillPath(exists=True, file_okay=False, path_type=Path), required=False
)
@click.option("--as", "form", type=click.Choice(["plugin", "zip", "well-known"]))
@click.option("--out", type=click.Path(path_type=Path), help="The folder, or a .zip file.")
@click.option("--name", metavar="NAME", help="By default that of the one skill, or of the project.")
@_file("--not-secret", "harmless", multiple=True, help="This only seems to hold a secret. May be repeated.")
@click.option("--version", metavar="1.2.0", help="Plugin: its version. By default it follows the content.")
@click.option("--title", metavar="TEXT", help="Plugin: the name to display.")
@click.option("--description", metavar="TEXT", help="Plugin: what it is for.")
@click.option("--author", metavar="TEXT", help="Plugin: who makes it.")
@click.option("--license", metavar="ID", help="Plugin: its licence, such as MIT.")
@click.option("--homepage", metavar="URL", help="Plugin: its web page.")
@click.option("--repository", metavar="URL", help="Plugin: where its source is.")
@click.option("--keyword", "keywords", metavar="WORD", multiple=True, help="Plugin: a tag. May be repeated.")
@_file("--mcp", help="Plugin: MCP servers, as in .mcp.json.")
@_file("--hooks", help="Plugin: hooks, as in hooks.json.")
@_file("--apps", help="Plugin: app mappings, as in .app.json.")
@_file("--include", folders=True, multiple=True, help="Plugin: a further file or folder. May be repeated.")
@_file("--logo", help="Plugin: its logo.")
@_file("--icon", help="Plugin: its small icon.")
@_file("--screenshot", "screenshots", multiple=True, help="Plugin: a screenshot. May be repeated.")
@click.option("--brand-color", metavar="#RRGGBB", help="Plugin: its colour.")
@click.option("--fresh", is_flag=True, help="Disregard the options and version of the last pack there.")
@change_flags
def command(
    folder: Path | None,
    form: str | None,
    out: Path | None,
    fresh: bool,
    harmless: tuple[Path, ...],
    flags: ChangeFlags,
    **given: Any,
) -> None:
    """Pack skills for others to install: as a plugin, a zip or a static site.

    FOLDER is a skill's folder or name, or a folder to search. Lint errors, secrets and links to files that
    would be left behind stop it, with exit status 1. FOLDER and the options can stand under [pack] in
    skillyard.toml. To make a collection a plugin where it is, give its folder as --out.
    """
    # Slow to import, and `skillyard --help` loads every command.
    from skillyard.authoring.packing.obstacles import Obstacles
    from skillyard.authoring.packing.options import Extras, Form, Order, path_in
    from skillyard.authoring.packing.packer import install_commands, pack

    project = Project.around(Path.cwd())
    root, configured, origin = project.root, project.config.pack, f"[pack] in {CONFIG_FILE}"
    if not out and configured.out and form in (None, configured.form or form):
        out = path_in(root, configured.out, origin, must_exist=False)
    if not (form := form or configured.form) or not out:
        raise click.UsageError(f"Give --as and --out, or set `as` and `out` under {origin}.")
    folder = folder or path_in(root, configured.folder or ".", origin)
    harmless += tuple(path_in(root, path, origin) for path in configured.not_secret)
    order = Order(folder, Form(form), out, Extras(**given), root, configured, harmless, fresh)
    if order.form is not Form.PLUGIN and order.extras.given.keys() - {"name"}:
        raise click.UsageError('The options marked "Plugin" need --as plugin.')
    settle(project, read_only=flags.dry_run)
    try:
        packed = pack(order)
    except Obstacles as obstacles:
        if flags.is_json:
            say_json({"refused": obstacles.reasons})
        raise
    changed = [step.path for step in packed.change.steps if step.before != step.after]
    apply_change(flags, project.root, packed.change)
    if flags.is_json:
        about = {"name": packed.name, "path": str(packed.place), "skills": packed.skills}
        about["ignored"] = list(map(str, packed.ignored))
        about["kept_options"] = packed.kept
        findings = list(map(formats.as_json, packed.warnings))
        say_json({**about, "changes": list(map(str, changed)), "findings": findings})
    else:
        _print(packed, changed, install_commands(order, packed), flags, project)


def _print(
    packed: "Packed", changed: list[Path], commands: list[str], flags: ChangeFlags, project: Project
) -> None:
    for finding in packed.warnings:
        print_finding(finding)
    if packed.ignored:
        say("Left out, as git ignores it: ", joined(list(map(short_path, packed.ignored)), 10))
    if kept := [key.replace("_", "-") for key in packed.kept if key != "name"]:
        say(dim(f"Kept from the last time: {joined(kept)}. --fresh drops them."))
    skills = counted(len(packed.skills), "skill")
    place = bold(short_path(packed.place) if packed.place != Path.cwd() else packed.place.name)
    if not changed:
        say(place, f" is up to date, with {skills}.")
    elif flags.dry_run:
        for path in changed:
            say("would change ", short_path(path))
        say(dim(DRY_RUN))
    else:
        say(f"Packed {skills} into ", place, dim(f". `{project.command('undo')}` takes this back."))
        say("To install:")
        for line in commands:
            say("  ", line)
