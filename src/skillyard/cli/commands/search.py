import shutil
from pathlib import Path
from typing import Any

import click

from skillyard.cli import options
from skillyard.cli.terminal import Styled, bold, dim, say, say_json, shortened
from skillyard.errors import UnusableInput
from skillyard.inventory.items import Kind
from skillyard.inventory.project import Project
from skillyard.search.ranking import Match
from skillyard.util.wording import short_path
from skillyard.workspace.briefing import catalog
from skillyard.workspace.briefing.view import EVERY_SKILL, View

_INDENT = " " * 7


@click.command()
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--catalogs", "in_catalogs", is_flag=True, help="Search the catalogs for skills to add.")
@click.option("--kind", type=click.Choice([kind.value for kind in Kind]), help="Only items of this kind.")
@click.option("--limit", type=click.IntRange(1), default=10, metavar="N", help="Show at most N matches.")
@options.start_folder
@options.output_format()
def command(
    words: tuple[str, ...], in_catalogs: bool, kind: str | None, limit: int, folder: Path, output_format: str
) -> None:
    """Find the skills, rules and memories that fit a task or question."""
    text = " ".join(words)
    if not text.strip():
        raise UnusableInput("The text is empty. Say what the skill should do.")
    if in_catalogs and kind not in (None, Kind.SKILL):
        raise click.UsageError("The catalogs hold only skills.")
    rows, unsearched = (
        _in_catalogs(folder, text, limit) if in_catalogs else _around(folder, text, kind, limit)
    )
    if output_format == "json":
        say_json({"matches": rows, "unsearched": unsearched})
        return
    for place, cause in unsearched.items():
        say(Styled("Not searched: ", "yellow"), f"{place}: {' '.join(cause.split())}", err=True)
    for row in rows:
        _print(row)
    if not rows:
        can_add = not in_catalogs and kind in (None, Kind.SKILL)
        hint = " `skillyard search --catalogs` looks for a skill to add." if can_add else ""
        say(f"No {kind or ('skill' if in_catalogs else 'skill, rule or memory')} matches.", hint)
    elif in_catalogs:
        say(dim("To install one: skillyard add SOURCE"))


def _around(
    folder: Path, text: str, kind: str | None, limit: int
) -> tuple[list[dict[str, Any]], dict[str, str]]:
    view = View(str(Project.around(folder.resolve()).root), str(folder), None, True, EVERY_SKILL)
    matches, unsearched = catalog.search(
        view, text, limit, lambda m: kind in (None, catalog.facts_of(m)["kind"])
    )
    rows = [{**_row(m), "path": m.key, **catalog.facts_of(m)} for m in matches]
    return rows, unsearched


def _in_catalogs(folder: Path, text: str, limit: int) -> tuple[list[dict[str, Any]], dict[str, str]]:
    from skillyard.sources import catalogs
    from skillyard.sources.fetcher import Fetcher

    project = Project.around(folder.resolve())
    fetcher = Fetcher(project.root, project.config.allowed_sources)
    matches, unreachable = catalogs.search(fetcher, project.config.catalogs, text, limit)
    rows = [{**_row(m), "kind": Kind.SKILL, "source": m.key, "catalog": m.payload} for m in matches]
    return rows, unreachable


def _row(match: Match) -> dict[str, Any]:
    return {"name": match.name, "description": match.description, "score": round(match.score, 3)}


def _print(row: dict[str, Any]) -> None:
    where = row.get("source") or short_path(Path(row["path"]))
    kind = "" if row["kind"] == Kind.SKILL else f"  {row['kind']}"
    readers = f"  for {', '.join(row['agents']) or 'no agent'}" if "agents" in row else ""
    say(f"{row['score']:5.2f}  ", bold(row["name"]), kind, dim(f"  {where}{readers}"))
    room = max(40, shutil.get_terminal_size().columns - len(_INDENT))
    if description := shortened(row["description"], room, "..."):
        say(_INDENT, description)
