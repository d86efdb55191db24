"""Small helpers for tests of file changes."""

from skillyard.changes.content import HAS_RUN_BITS, File, Folder, snapshot
from skillyard.changes.history import plan_undo
from skillyard.changes.plan import Change, Step
from skillyard.changes.writer import writing


def skill(version):
    return Folder(
        {"SKILL.md": File(version), "scripts/run": File(b"run " + version, executable=HAS_RUN_BITS)}
    )


def plan(root, contents, summary="a change"):
    return Change(summary, [Step(root / name, snapshot(root / name), new) for name, new in contents.items()])


def apply(root, change):
    with writing(root) as writer:
        return writer.apply(change)


def change(root, contents, summary="a change"):
    with writing(root) as writer:
        return writer.apply(plan(root, contents, summary))


def undo(root, change_id=None):
    with writing(root) as writer:
        return writer.apply(plan_undo(root, change_id))
