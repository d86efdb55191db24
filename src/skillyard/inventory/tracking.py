"""What the project's own git repository knows of a file or folder. Without git, it knows nothing."""

import os
from collections.abc import Iterable
from pathlib import Path


def is_tracked(folder: Path) -> bool:
    return bool(_git(folder.parent, "--literal-pathspecs", "ls-files", "--", folder.name))


def ignored(folder: Path, names: Iterable[str]) -> set[str]:
    """Those of the folder's files, present or not, that a commit leaves out."""
    request = b"".join(os.fsencode(f"./{name}\0") for name in names)
    answer = _git(folder, "check-ignore", "-z", "--stdin", request=request) if request else b""
    return {name.removeprefix("./") for name in os.fsdecode(answer).split("\0") if name}


def in_conflict(file: Path) -> list[bytes]:
    """The base, ours and theirs of a merge in progress. Each is empty if there is none."""
    return [_git(file.parent, "cat-file", "blob", f":{stage}:./{file.name}") for stage in (1, 2, 3)]


def _git(folder: Path, *arguments: str, request: bytes = b"") -> bytes:
    import subprocess  # an idle sync starts no program

    command = ["git", "-c", "core.fsmonitor=false", *arguments]
    try:
        return subprocess.run(command, cwd=folder, input=request, capture_output=True).stdout
    except OSError:
        return b""
