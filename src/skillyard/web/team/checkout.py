"""The git checkout that is served."""

import logging
import os
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from skillyard.errors import Refusal, UnusableInput
from skillyard.inventory.ignored import repository_around
from skillyard.inventory.project import Project
from skillyard.util import git
from skillyard.util.git import Result

SERVER_NAME, SERVER_EMAIL = "Skillyard team server", "server@skillyard.invalid"

_VARIABLES = {
    **dict.fromkeys(("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"), SERVER_NAME),
    **dict.fromkeys(("GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"), SERVER_EMAIL),
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
}
_NAMES_ON_STDIN = ("--pathspec-from-file=-", "--pathspec-file-nul")
_INDEX_PATIENCE_SECONDS = 1
_log = logging.getLogger(__name__)


def root_around(folder: Path) -> Path:
    project = Project.around(folder)
    if project.is_personal or not repository_around(project.root):
        raise UnusableInput(
            f"{folder.resolve()} is not in a project's git checkout, which a team server needs."
        )
    return project.root


class Checkout:
    """`root` is the project's, and `top` the repository's. Files are named from `top`, as git names them."""

    def __init__(self, folder: Path) -> None:
        self.root = root_around(folder)
        self.top = repository_around(self.root) or self.root
        # Flushing makes a commit that has been acknowledged survive a power cut.
        self._options = ["-C", str(self.top), f"--work-tree={self.top}", "-c", "core.fsync=added,reference"]
        head = self.run("symbolic-ref", "--quiet", "HEAD")
        if not head.ok:
            cause = head.messages.strip() or "no branch is checked out. Run `git switch BRANCH`"
            raise UnusableInput(f"The server cannot commit in {self.top}: {cause}.")
        self.branch = _line(head)

    def run(self, *arguments: str, stdin: bytes = b"", variables: Mapping[str, str] | None = None) -> Result:
        """Waits a moment for the index, which editors lock now and then."""
        deadline, words = time.monotonic() + _INDEX_PATIENCE_SECONDS, [*self._options, *arguments]
        while True:
            result = git.run(self.top / ".git", words, stdin, {**_VARIABLES, **(variables or {})})
            if result.ok or "index.lock" not in result.messages or time.monotonic() > deadline:
                return result
            time.sleep(0.1)

    def ask(self, *arguments: str, stdin: bytes = b"", variables: Mapping[str, str] | None = None) -> str:
        """Empty if git has no answer."""
        result = self.run(*arguments, stdin=stdin, variables=variables)
        return _line(result) if result.ok else ""

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.run("merge-base", "--is-ancestor", older, newer).ok

    def talk(self, *arguments: str, watch: Callable[[str], object]) -> Result:
        return git.talk(self.top / ".git", [*self._options, *arguments], watch, may_ask=False)

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.top).as_posix()

    def check_branch(self) -> None:
        """Otherwise the team's commits would mix with whatever the host is working on."""
        if self.ask("symbolic-ref", "--quiet", "HEAD") != self.branch:
            raise Refusal("The server's checkout is on another branch for now. Ask its host to switch back.")

    def check_idle(self) -> None:
        if not (probe := self.run("update-index", "--force-write-index")).ok:
            raise UnusableInput(f"Git is busy in {self.top}, or was killed there:\n{probe.messages.strip()}")

    def uncommitted(self, places: Iterable[Path]) -> set[str]:
        """The files in or at these places that are edited, staged or untracked."""
        question = "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"
        status = _checked(self.run(*question, "--", *map(self.name_of, places)))
        return {line[3:] for line in os.fsdecode(status.output).split("\0")[:-1]}

    def commit(self, files: Iterable[str], message: str, name: str, email: str) -> None:
        """Whatever else is staged stays staged."""
        request, author = _joined(files), {"GIT_AUTHOR_NAME": name, "GIT_AUTHOR_EMAIL": email}
        _checked(self.run("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=request))
        # Git can find nothing changed, if only line ends differ that it converts.
        options = "--quiet", "--only", "--allow-empty", "--no-gpg-sign", "--cleanup=whitespace"
        words = "commit", f"--message={message}", *options, *_NAMES_ON_STDIN
        _checked(self.run(*words, stdin=request, variables=author))

    def unstage(self, files: Iterable[str]) -> bool:
        return self.run("reset", "--quiet", *_NAMES_ON_STDIN, stdin=_joined(files)).ok


def _checked(result: Result) -> Result:
    """Git's own words can name the host's files, so only the log gets them."""
    if not result.ok:
        _log.error("git failed: %s", result.messages.strip())
        raise Refusal("Git could not commit this, so nothing was saved. The server's log has the cause.")
    return result


def _line(result: Result) -> str:
    return os.fsdecode(result.output).strip()


def _joined(names: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(name) + b"\0" for name in names)
