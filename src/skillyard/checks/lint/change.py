"""The edits of `lint --fix` as a change, which is refused if a file was edited since it was checked."""

import os
from collections.abc import Sequence
from pathlib import Path

from skillyard.changes.content import File, snapshot
from skillyard.changes.plan import Change, Step
from skillyard.checks.lint.linter import Edit
from skillyard.util.wording import counted


def change_of(edits: Sequence[Edit]) -> Change:
    by_file = {Path(os.path.realpath(edit.path)): edit for edit in edits}  # a linked file stays a link
    steps = []
    for path, edit in by_file.items():
        now = snapshot(path)
        executable = isinstance(now, File) and now.executable
        steps.append(Step(path, File(edit.before, executable), File(edit.after, executable)))
    return Change(f"lint --fix: {counted(len(steps), 'file')}", steps)
