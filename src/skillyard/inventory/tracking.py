"""What the project's own git repository knows of a file or folder. Without git, it knows nothing."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

from skillyard.errors import UnusableInput


def is_tracked(folder: Path) -> bool:
    return bool(_git(folder.parent, "--literal-pathspecs", "ls-files", "--", folder.name))


def ignored(folder: Path, names: Iterable[str]) -> set[str]:
    """Those of the folder's files, present or not, that a commit leaves out."""
    request = b"".join(os.fsencode(f"./{name}\0") for name in names)
    answer = _git(folder, "check-ignore", "-z", "--stdin", request=request) if request else b""
    return {name.removeprefix("./") for name in os.fsdecode(answer).split("\0") if name}


def all_ignored(folder: Path) -> set[str]:
    """The ignored files and folders below this one. Raises UnusableInput if git gives no answer."""
    question = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]
    try:
        done = _run(folder, question)
    except OSError as error:
        raise UnusableInput(f"it cannot be run: {error.strerror}.") from None
    if done.returncode:
        raise UnusableInput(done.stderr.decode(errors="replace").strip())
    return {name.removesuffix("/") for name in os.fsdecode(done.stdout).split("\0") if name}


def in_conflict(file: Path) -> list[bytes]:
    """The base, ours and theirs of a merge in progress. Each is empty if there is none."""
    return [_git(file.parent, "cat-file", "blob", f":{stage}:./{file.name}") for stage in (1, 2, 3)]


def _git(folder: Path, *arguments: str, request: bytes = b"") -> bytes:
    try:
        return _run(folder, list(arguments), request).stdout
    except OSError:
        return b""


def _run(folder: Path, arguments: list[str], request: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    command = ["git", "-c", "core.fsmonitor=false", *arguments]
    return subprocess.run(command, cwd=folder, input=request, capture_output=True)
