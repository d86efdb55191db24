"""Compiled rules are derived, so a pull rebuilds them and never stops at a conflict in them."""

import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path

from skillyard.changes import places
from skillyard.changes.writer import Writer
from skillyard.errors import SkillyardError
from skillyard.inventory import tracking
from skillyard.inventory.installation import Installation
from skillyard.inventory.items import Kind
from skillyard.inventory.project import Project
from skillyard.planning.draft import Draft
from skillyard.web.team.checkout import SERVER_EMAIL, SERVER_NAME, Checkout
from skillyard.workspace import merging
from skillyard.workspace.compiling import sync_rules

_log = logging.getLogger(__name__)


def settled_tree(git: Checkout, tree: str, files: Sequence[str], sides: Sequence[str]) -> str | None:
    """The tree of a merge, without its conflicts. None unless they all lie in compiled rules."""
    with tempfile.TemporaryDirectory() as scratch:
        index = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        git.run("read-tree", tree, variables=index)
        for file in files:
            merged, *stages = (git.run("cat-file", "blob", f"{one}:{file}").output for one in (tree, *sides))
            if _is_rule(file) or (data := merging.settled(merged, stages)) is None:
                return None
            blob = git.ask("hash-object", "-w", "--stdin", stdin=data)
            if not git.run("update-index", "--cacheinfo", "100644", blob, file, variables=index).ok:
                return None
        return git.ask("write-tree", variables=index) if files else None


def rebuild(git: Checkout, writer: Writer) -> None:
    """Commits what the pulled rules change in the compiled files, unless the host is at work on either."""
    try:
        draft = Draft(Installation(Project(git.root)))
        sync_rules(draft, private=False)
        files = [places.real(path) for path in draft.steps]
        names = set(map(git.name_of, files))
        if not names:
            return
        if any(name in names or _is_rule(name) for name in git.uncommitted([git.root])):
            _log.warning("The compiled rules are not rebuilt, since the host has uncommitted work on rules.")
            return
        writer.apply(draft.change("sync"))
        if shared := names - tracking.ignored(git.top, names):
            git.commit(sorted(shared), "Rebuild the compiled rules", SERVER_NAME, SERVER_EMAIL)
    except SkillyardError as error:
        _log.warning("The compiled rules could not be rebuilt. %s", error)


def _is_rule(file: str) -> bool:
    return f"/{Kind.RULE.folder}/" in f"/{file}"
