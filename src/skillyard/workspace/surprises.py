"""Notes on rules that compile without a fault, but reach more files or fewer people than was meant."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from skillyard.inventory.items import Item, Standing
from skillyard.inventory.scanning import Scan
from skillyard.planning.report import PrivateRemark, Remark
from skillyard.util.wording import joined

_LIKE_FRONTMATTER = re.compile(r"\s*(?:#.*\n\s*)?---\s*\n((?:[a-z][\w-]*:.*\n(?:[ \t].*\n|- .*\n)*)+)---")
_KEY = re.compile(r"^([a-z][\w-]*):", re.MULTILINE)
_ONLY_PATHS = "only `paths` limits where a rule applies"


def idle_keys(rule: Item, label: str) -> Iterator[Remark]:
    if keys := rule.about.unknown_keys:
        text = f"{_quoted(keys)} in its frontmatter has no effect, and reaches no agent"
        yield Remark(label, text, _ONLY_PATHS)
    elif not rule.about.body_start and (found := _LIKE_FRONTMATTER.match(rule.body)):
        text = f"{_quoted(_KEY.findall(found[1]))} sets nothing here, so agents get it as text"
        yield Remark(label, text, f"{_ONLY_PATHS}, in frontmatter at the top of the file")


def ignored_rules(scan: Scan, rules: Collection[Item]) -> Iterator[Remark]:
    """Many repositories have git ignore all of `.agents`, from a time when it held nothing of their own."""
    if all(rule.standing is Standing.PRIVATE for rule in rules):
        for folder in sorted({rule.file.parent for rule in rules if rule.file.parent in scan.ignored}):
            text = "git ignores this folder, so its rules are private and are not compiled"
            yield PrivateRemark(scan.project.shown(folder), text, "to share them, change .gitignore")


def ignored_outputs(scan: Scan, new_files: Collection[Path]) -> Iterator[Remark]:
    """Only for new files, since a team may choose to compile in every checkout."""
    root = Path(os.path.realpath(scan.project.root))
    names = [file.relative_to(root).as_posix() for file in new_files if file.is_relative_to(root)]
    if ignored := sorted(scan.ignored.foreseen(root, names)):
        text = f"git ignores {joined(ignored, 3)}, so teammates lack those rules until they run `sync`"
        yield Remark(".gitignore", text, "stop ignoring the compiled files, or commit them with `git add -f`")


def _quoted(keys: Collection[str]) -> str:
    return joined([f"`{key}`" for key in keys])
