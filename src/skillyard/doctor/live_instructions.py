"""Compares the instructions that a real agent sent with the prediction."""

import re
from collections import Counter
from pathlib import Path

from skillyard.agents.intake import body_of
from skillyard.agents.live.compare import Difference
from skillyard.agents.live.mirror import Mirror
from skillyard.doctor.instructions import Instructed
from skillyard.util.wording import counted, short_path

_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_TELLING_LENGTH = 20


def mirror_instructions(instructed: Instructed, mirror: Mirror) -> None:
    """Also the files that are predicted to stay unseen, so that a new habit of the agent would show."""
    for file in _harmless(instructed):
        if data := instructed.intake.files.read(file):
            mirror.write(file, data)


def differences(instructed: Instructed, request_text: str) -> list[Difference]:
    """Counts each file's longest line and its last long one, in the request and in what was predicted."""
    files, mirrored = instructed.intake.files, _harmless(instructed)
    loads = (load for load in instructed.intake.at_start() if load.file in mirrored)
    predicted = Counter(line for load in loads for line in _lines(load.data.decode(errors="replace")))
    sent = Counter(_lines(request_text))
    found = []
    for file in mirrored:
        text = _COMMENT.sub("@", body_of(files.read(file) or b"").decode(errors="replace"))
        lines = [line for line in _lines(text) if "@" not in line and any(map(str.isalpha, line))]
        telling = [*sorted(lines, key=len)[-1:], *[one for one in lines if len(one) >= _TELLING_LENGTH][-1:]]
        if line := next((line for line in telling if predicted[line] != sent[line]), None):
            counts = (f'"{line[:60]}" is sent {counted(one[line], "time")}' for one in (predicted, sent))
            found.append(Difference(short_path(file), *counts))
    return found


def _harmless(instructed: Instructed) -> list[Path]:
    """An import can name any file, such as the settings that would have the agent run a command."""
    intake = instructed.intake
    imported = {load.file for load in intake.at_start() if load.importer}
    named = {load.file for load in intake.at_start() if not load.importer and not intake.how.listed}

    def is_text(file: Path) -> bool:
        parts = file.relative_to(intake.root).parts if file.is_relative_to(intake.root) else ()
        is_among_settings = len(parts) > 2 and any(part.startswith(".") for part in parts[:-2])
        is_chosen_freely = file in imported - named or "/".join(parts) in intake.how.listed
        return file.suffix == ".md" and not (is_chosen_freely and is_among_settings and parts[0] != ".agents")

    return [entry.path for entry in instructed.entries if is_text(entry.path)]


def _lines(text: str) -> list[str]:
    return [line.strip().removeprefix("\ufeff") for line in text.splitlines()]
