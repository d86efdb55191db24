"""What the server may push: the team's writes, and none of the commits that the host has kept back."""

import os
from collections.abc import Sequence

from skillyard.web.team.checkout import SERVER_EMAIL, Checkout

_TRAILER = "Copied-From"


class HeldBack(Exception):
    """A write cannot be had without the host's own commits."""


def commit_to_push(git: Checkout, upstream: Sequence[str], destination: str) -> str | None:
    """None if the remote has all writes. The refs tell what it has, and need not exist.

    Where the host's commits lie among the writes, the writes are copied onto what the remote has.
    """
    head, pushed = (git.ask("rev-parse", "--verify", "--quiet", ref) for ref in (git.branch, destination))
    public = [commit for ref in upstream if (commit := git.ask("rev-parse", "--verify", "--quiet", ref))]
    tips = [commit for commit in (*public, pushed) if commit]
    known = [f"^{commit}" for commit in tips]
    lines = git.ask("log", "--no-merges", "--reverse", "--topo-order", "--format=%H %ce", head, *known, "--")
    commits = [line.partition(" ") for line in lines.splitlines()]
    writes = [commit for commit, _, committer in commits if committer == SERVER_EMAIL]
    copied = _copied(git, writes, tips) if writes and tips else set()
    if copied.issuperset(writes):
        return None
    has_copies = pushed and git.ask("rev-list", "-1", f"--grep=^{_TRAILER}: ", pushed, f"^{head}", "--")
    if len(writes) == len(commits) and not has_copies:
        return head

    tip = git.ask("merge-base", head, *public) if public else ""
    if pushed:
        tip = _joined(git, pushed, tip) if tip else pushed
    if not tip:
        raise HeldBack
    for write in writes:
        tip = tip if write in copied else _copy(git, write, tip)
    return tip


def _copied(git: Checkout, writes: Sequence[str], tips: Sequence[str]) -> set[str]:
    """A copy names its original, so no record of the server's can get out of step with the remote."""
    since = git.ask("log", "-1", "--format=%cI", writes[0])
    originals = f"--format=%(trailers:key={_TRAILER},valueonly)"
    return set(git.ask("log", f"--since={since}", originals, *tips, "--").split())


def _joined(git: Checkout, pushed: str, upstream: str) -> str:
    if git.is_ancestor(upstream, pushed):
        return pushed
    if git.is_ancestor(pushed, upstream):
        return upstream
    tree = _merged_tree(git, pushed, upstream)
    return git.ask("commit-tree", "-p", pushed, "-p", upstream, "-m", "Merge the upstream", tree)


def _copy(git: Checkout, write: str, tip: str) -> str:
    """A cherry-pick that touches no file. The stand-in makes the write's parent the base of the merge."""
    stand_in = git.ask("commit-tree", "-p", f"{write}^", "-m", "Stand-in", f"{tip}^{{tree}}")
    tree = _merged_tree(git, stand_in, write)
    *author, message = git.ask("log", "-1", "--format=%an%x00%ae%x00%aI%x00%B", write).split("\0")
    variables = dict(zip(("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE"), author, strict=True))
    text = os.fsencode(f"{message}\n\n{_TRAILER}: {write}\n")
    if not (copy := git.ask("commit-tree", "-p", tip, tree, stdin=text, variables=variables)):
        raise HeldBack
    return copy


def _merged_tree(git: Checkout, one: str, other: str) -> str:
    if not (tree := git.ask("merge-tree", "--write-tree", "--no-messages", one, other)):
        raise HeldBack
    return tree
