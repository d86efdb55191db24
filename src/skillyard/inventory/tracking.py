"""What the project's own git repository knows of a file or folder. Without git, it knows nothing."""

import os
from collections.abc import Iterable
from pathlib import Path

from skillyard.errors import UnusableInput
from skillyard.util import git


def is_tracked(folder: Path) -> bool:
    return bool(_git(folder.parent, "--literal-pathspecs", "ls-files", "--", folder.name))


def ignored(folder: Path, names: Iterable[str]) -> set[str]:
    """Those of the folder's files, present or not, that a commit leaves out."""
    request = b"".join(os.fsencode(f"./{name}\0") for name in names)
    answer = _git(folder, "check-ignore", "-z", "--stdin", request=request) if request else b""
    return {name.removeprefix("./") for name in os.fsdecode(answer).split("\0") if name}


def all_ignored(folder: Path, *arguments: str) -> set[str]:
    """The ignored files and folders below this one. Raises UnusableInput if git gives no answer."""
    question = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    done = git.ask(folder, *question, *arguments)
    if not done.ok:
        raise UnusableInput(done.messages.strip())
    return {name.removesuffix("/") for name in os.fsdecode(done.output).split("\0") if name}


def exception_for(repository: Path, name: str) -> str | None:
    """The `!` line of a `.gitignore` that matches a file or folder. It outranks `info/exclude`."""
    question, request = ("check-ignore", "-z", "--stdin", "--verbose", "--no-index"), f"./{name}\0./{name}/\0"
    fields = os.fsdecode(_git(repository, *question, request=os.fsencode(request))).split("\0")
    for source, pattern in zip(fields[::4], fields[2::4], strict=False):
        if pattern.startswith("!") and source.endswith(".gitignore") and not os.path.isabs(source):
            return f"`{pattern}` in {source}"
    return None


def exclude_file(repository: Path) -> Path:
    """The worktrees of a repository share one."""
    name = ".git/info/exclude"
    if not (repository / ".git").is_dir():
        name = os.fsdecode(_git(repository, "rev-parse", "--git-path", "info/exclude")).rstrip("\n") or name
    return Path(os.path.realpath(repository / name))


def files_behind_ignoring(folder: Path, *, with_tracked: bool) -> list[Path]:
    """Git's own files that decide what it ignores, present or not."""
    names = ("info/exclude", "config", "index") if with_tracked else ("info/exclude", "config")
    paths = _git(folder, "rev-parse", *(word for name in names for word in ("--git-path", name))).splitlines()
    if not paths:
        return []
    user = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git")
    paths += _git(folder, "config", "--path", "core.excludesFile").splitlines()
    personal = user / "ignore", user / "config", Path.home() / ".gitconfig"
    return [*(folder / os.fsdecode(path) for path in paths), *personal]


def in_conflict(file: Path) -> list[bytes]:
    """The base, ours and theirs of a merge in progress. Each is empty if there is none."""
    return [_git(file.parent, "cat-file", "blob", f":{stage}:./{file.name}") for stage in (1, 2, 3)]


def committed_versions(file: Path, most: int) -> list[bytes]:
    """Newest first. One is empty where a commit deleted the file."""
    commits = _git(file.parent, "rev-list", f"--max-count={most}", "HEAD", "--", file.name).decode().split()
    return [_git(file.parent, "cat-file", "blob", f"{commit}:./{file.name}") for commit in commits]


def _git(folder: Path, *arguments: str, request: bytes = b"") -> bytes:
    try:
        return git.ask(folder, *arguments, request=request).output
    except UnusableInput:
        return b""
