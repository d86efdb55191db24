"""Pulls from the team's remote and pushes to it, beside the writes and never in their way."""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from skillyard.changes.writer import writing
from skillyard.errors import SkillyardError, UnusableInput
from skillyard.util.git import Result
from skillyard.util.wording import joined
from skillyard.web.team import publishing, rebuilding
from skillyard.web.team.checkout import Checkout

_HEADS = "refs/heads/"
_FETCHED = "refs/skillyard/fetched"
_PAUSE_SECONDS = 1  # so that a burst of writes goes in one push
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Sharing:
    branch: str
    pulls: bool
    pushes: bool
    interval: float


class _Trouble(Exception):
    """The cause is for the whole team. Git's messages can name the host's files, and are for the log."""

    def __init__(self, cause: str, result: Result | None = None) -> None:
        super().__init__(cause)
        self.details = result.messages.strip() if result else ""


class _Stopping(Exception):
    pass


class Syncer:
    def __init__(self, checkout: Checkout, sharing: Sharing) -> None:
        self._checkout, self._sharing = checkout, sharing
        self._target = _HEADS + sharing.branch
        if not checkout.run("check-ref-format", self._target).ok:
            raise UnusableInput(f"{sharing.branch!r} cannot be the name of a branch.")
        settings = f"branch.{checkout.branch.removeprefix(_HEADS)}"
        remote, remotes = checkout.ask("config", f"{settings}.remote") or "origin", checkout.ask("remote")
        self._remote = remote if remote in remotes.splitlines() else ""
        self._upstream = checkout.ask("config", f"{settings}.merge")
        self._pulls = bool(sharing.pulls and self._remote and self._upstream)
        self._pushes = bool(sharing.pushes and self._remote)
        self._source = f"{self._remote}/{self._upstream.removeprefix(_HEADS)}"
        self._destination = f"{self._remote}/{sharing.branch}"
        self._wanted, self._stopping = threading.Event(), threading.Event()
        self.troubles: list[str] = []

    @property
    def summary(self) -> str:
        pull = f"pulls from {self._source}" if self._pulls else "does not pull"
        return f"It {pull}, and {f'pushes to {self._destination}' if self._pushes else 'does not push'}."

    @contextmanager
    def running(self) -> Iterator[None]:
        thread = threading.Thread(target=self._loop, daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            self._wanted.set()
            thread.join()

    def soon(self) -> None:
        self._wanted.set()

    def sync(self) -> None:
        troubles = []
        for step, is_wanted in (self._pull, self._pulls), (self._push, self._pushes):
            try:
                if is_wanted:
                    step()
            except _Trouble as trouble:
                troubles.append(self._reported(str(trouble), trouble.details))
            except SkillyardError as error:
                troubles.append(self._reported(f"The server cannot pull. {error}", ""))
        if self.troubles and not troubles:
            _log.info("The checkout is in step with %s again.", self._remote)
        self.troubles = troubles

    def _reported(self, cause: str, details: str) -> str:
        if cause not in self.troubles:
            _log.warning("%s %s", cause, details)
        return cause

    def _loop(self) -> None:
        while not self._stopping.is_set():
            self._wanted.clear()
            try:
                self.sync()
            except _Stopping:
                return
            self._stopping.wait(_PAUSE_SECONDS)
            self._wanted.wait(self._sharing.interval)

    def _talk(self, verb: str, *options: str, refspec: str) -> Result:
        def watch(line: str) -> None:
            if self._stopping.is_set():
                raise _Stopping

        words = verb, "--progress", "--no-recurse-submodules", *options, "--", self._remote, refspec
        return self._checkout.talk(*words, watch=watch)

    def _pull(self) -> None:
        git = self._checkout
        fetch = self._talk(
            "fetch", "--no-tags", "--no-write-fetch-head", refspec=f"+{self._upstream}:{_FETCHED}"
        )
        if not fetch.ok:
            raise _Trouble(f"The server cannot fetch {self._source}. Its log has the cause.", fetch)
        if git.is_ancestor(_FETCHED, git.branch):
            return
        with writing(git.root) as writer:
            git.check_branch()
            careful = "--ff-only", "--no-autostash", "--no-overwrite-ignore"
            if not (merge := git.run("merge", "--quiet", *careful, self._merged())).ok:
                raise _Trouble(
                    f"The server cannot merge {self._source}. Its host may have uncommitted work in the way.",
                    merge,
                )
            rebuilding.rebuild(git, writer)
        _log.info("Pulled from %s.", self._source)

    def _merged(self) -> str:
        """Worked out apart from the files, so that a conflict leaves no trace in them."""
        git = self._checkout
        head = git.ask("rev-parse", "--verify", git.branch)
        if not head or git.is_ancestor(head, _FETCHED):
            return _FETCHED
        merge = git.run("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", head, _FETCHED)
        tree, *files = os.fsdecode(merge.output).rstrip("\0").split("\0")
        if not tree:
            raise _Trouble(f"The server cannot merge {self._source}. Its log has the cause.", merge)
        if not merge.ok and not (tree := rebuilding.settled_tree(git, tree, files, (head, _FETCHED)) or ""):
            raise _Trouble(
                f"{self._source} conflicts with what was saved here, in {joined(files, 3) or 'its folders'}. "
                "Nothing is lost, but nothing is pulled until someone merges the two in git.",
                merge,
            )
        return git.ask("commit-tree", "-p", head, "-p", _FETCHED, "-m", f"Merge {self._source}", tree)

    def _push(self) -> None:
        git = self._checkout
        branch = (self._upstream or git.branch).removeprefix(_HEADS)
        upstream = _FETCHED, f"refs/remotes/{self._remote}/{branch}"
        try:
            commit = publishing.commit_to_push(git, upstream, f"refs/remotes/{self._destination}")
        except publishing.HeldBack:
            raise _Trouble(
                "A write builds on commits that the server's host has not pushed, so it and later ones wait. "
                f"All are safe in the checkout. The host can push these, and merge {self._destination}."
            ) from None
        if not commit:
            return
        push = self._talk("push", "--no-follow-tags", refspec=f"{commit}:{self._target}")
        if not push.ok and "[rejected]" in push.messages:
            raise _Trouble(
                f"The push was rejected, since {self._destination} has commits that the server lacks. All "
                "writes are safe in its checkout. Its host can merge that branch, or delete it.",
                push,
            )
        if not push.ok:
            raise _Trouble(
                f"The server cannot push to {self._destination}. All writes are safe in its checkout. "
                "Its log has the cause.",
                push,
            )
