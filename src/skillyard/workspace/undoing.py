"""Undoing a change to a rule. Compiled files that have moved on since are rebuilt instead of restored."""

from dataclasses import replace
from pathlib import Path

from skillyard.changes import history
from skillyard.changes.content import File, Folder
from skillyard.changes.plan import Change, Step
from skillyard.errors import Refusal
from skillyard.inventory.ignored import Ignored
from skillyard.inventory.installation import Installation
from skillyard.inventory.items import Item, Kind, Standing
from skillyard.inventory.project import Project
from skillyard.inventory.scanning import Scan
from skillyard.planning.draft import Draft
from skillyard.workspace.compiling import compile_changed


def plan_undo(root: Path, change_id: int | None = None, *, private: bool = True) -> Change:
    """Without `private`, nothing that git ignores has a say in the compiled files."""
    spare = Ignored(root).extras
    try:
        return history.plan_undo(root, change_id, spare)
    except Refusal:
        project = Project.around(root)
        change = history.plan_undo(root, change_id, spare, only=_is_rule)
        is_about_rules = change.summary.startswith(f"Undo: {Kind.RULE} ") and change.steps
        if not is_about_rules or project.is_personal:
            raise
    return replace(change, steps=_with_compiled(project, list(change.steps), private))


def _is_rule(path: Path) -> bool:
    return path.parent.as_posix().endswith(f"/{Kind.RULE.folder}")


def _with_compiled(project: Project, steps: list[Step], private: bool) -> list[Step]:
    scan, draft = Scan(project, (Kind.RULE,), private), Draft(Installation(project))
    draft.steps = {step.path: step for step in steps}
    changed = [_rule(scan, step) for step in steps if step.path.is_relative_to(project.root)]
    compile_changed(draft, scan, changed, [rule for rule in changed if rule.planned and not rule.unusable])
    return list(draft.change("undo").steps)


def _rule(scan: Scan, step: Step) -> Item:
    return Item(
        kind=Kind.RULE,
        path="/".join(step.path.parents[2].relative_to(scan.project.root).parts),
        personal=False,
        file=step.path,
        standing=Standing.PRIVATE if scan.ignored.covers(step.path) else Standing.SHARED,
        planned=Folder({step.path.name: step.after}) if isinstance(step.after, File) else None,
    )
