"""Recording in skillyard.toml that the audit's findings are accepted."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from skillyard.changes.content import File, snapshot
from skillyard.changes.plan import Change, Step
from skillyard.inventory.config import CONFIG_FILE, Acceptance
from skillyard.inventory.config_editing import with_acceptances
from skillyard.util.wording import joined


def recording(new: Sequence[Acceptance], root: Path) -> Change:
    path = Path(os.path.realpath(root / CONFIG_FILE))
    before = snapshot(path)
    file = before if isinstance(before, File) else File(b"")
    summary = f"audit --accept: {joined(sorted({acceptance.skill for acceptance in new}), limit=3)}"
    return Change(summary, [Step(path, before, replace(file, data=with_acceptances(file.data, new)))])
