"""The skills extension of MCP, from the disk as it is at each request."""

import logging
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import unquote

from anyio import to_thread
from mcp.extensions.skills.catalog import SkillCatalog
from mcp.extensions.skills.server import Skills
from mcp.extensions.skills.types import MAX_RESOURCES_PER_SKILL, MAX_TOTAL_SIZE
from mcp.server.context import ServerRequestContext

from skillyard.changes.content import File
from skillyard.errors import SkillyardError
from skillyard.inventory.inventory import Inventory
from skillyard.inventory.items import Item, Kind, is_dotfile

_log = logging.getLogger(__name__)


def skills_extension(load: Callable[[], Inventory]) -> Skills:
    async def get_catalog(request: ServerRequestContext[Any, Any]) -> SkillCatalog:
        uri = (request.params or {}).get("uri")
        name = unquote(uri.removeprefix("skill://").partition("/")[0]) if isinstance(uri, str) else None
        # Agents list the resources at every start, which must not read every bundled file.
        is_brief = request.method == "resources/list"
        return await to_thread.run_sync(lambda: SkillCatalog(*_valid(load(), name, is_brief)))

    return Skills(get_catalog=get_catalog)


def served_files(item: Item) -> dict[str, bytes]:
    leaves = item.files.entries.items()
    return {name: leaf.data for name, leaf in leaves if isinstance(leaf, File) and not is_dotfile(name)}


def _valid(inventory: Inventory, name: str | None, is_brief: bool) -> Iterator[SkillCatalog]:
    """Each skill is tried alone, since one that the extension rejects would fail them all."""
    served = set()
    for skill in inventory.of_kind(Kind.SKILL):
        if name in (None, skill.name) and skill.name not in served:
            try:
                yield _catalog(skill, {skill.file.name: skill.data} if is_brief else served_files(skill))
                served.add(skill.name)
            except (ValueError, SkillyardError) as error:
                _log.info("%r is not served as a resource: %r", skill.key, str(error))


def _catalog(skill: Item, files: dict[str, bytes]) -> SkillCatalog:
    if len(files) > MAX_RESOURCES_PER_SKILL or sum(map(len, files.values())) > MAX_TOTAL_SIZE:
        raise ValueError("it has more files or bytes than a client must accept")
    return SkillCatalog({f"{skill.name}/{name}": data for name, data in files.items()})
