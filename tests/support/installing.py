"""A project with a git source beside it, for tests of the installer's commands."""

import errno
import os
import shutil
from pathlib import Path

from skillyard.changes.content import leaves, snapshot
from skillyard.inventory import lock
from support import remotes
from support.cli import run

BODY = "".join(f"Step {number}.\n" for number in range(1, 13))


def text(name, body=BODY):
    return remotes.skill_text(name, body=body)


def files_of(*names):
    return {f"skills/{name}/SKILL.md": text(name) for name in names}


def tree(folder):
    """Every file and link, apart from git's own."""
    return {name: leaf for name, leaf in leaves(snapshot(folder)).items() if not name.startswith(".git/")}


def git(folder, *arguments):
    return remotes.git(folder, "-c", "user.name=T", "-c", "user.email=t@example.org", *arguments)


def drop_cache():
    import platformdirs

    shutil.rmtree(platformdirs.user_cache_path("skillyard", appauthor=False))


def forbid_links(monkeypatch):
    def refuse(*arguments, **options):
        raise OSError(errno.EPERM, os.strerror(errno.EPERM))

    monkeypatch.setattr(os, "symlink", refuse)


class Checkout:
    def __init__(self, root):
        self.root = Path(root)
        self.toml, self.lock = self.root / "skillyard.toml", self.root / "skillyard.lock"

    def __call__(self, *arguments, status=0, **options):
        outcome = run(self.root, *arguments, **options)
        assert outcome.status == status, outcome.out + outcome.err
        return outcome

    def refuses(self, *arguments, status=1):
        """Returns all that was printed, once it is clear that nothing changed."""
        before = tree(self.root)
        outcome = self(*arguments, status=status)
        assert tree(self.root) == before
        return outcome.out + outcome.err

    def skill(self, name):
        return self.root / ".agents/skills" / name

    def slot(self, name):
        return self.root / ".claude/skills" / name

    def read(self, name, file="SKILL.md"):
        return (self.skill(name) / file).read_bytes().decode()

    def edit(self, name, old, new, folder=None):
        path = (folder or self.skill(name)) / "SKILL.md"
        assert old.encode() in path.read_bytes()
        path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))

    @property
    def locked(self):
        return lock.parse(self.lock.read_bytes(), self.lock) if self.lock.exists() else {}

    def commit(self):
        git(self.root, "add", "-A")
        git(self.root, "commit", "-qm", "Change")

    def clone(self, *settings, name="clone"):
        target = self.root.with_name(name)
        git(
            self.root,
            "clone",
            "-q",
            *(f"--config={setting}" for setting in settings),
            str(self.root),
            str(target),
        )
        return Checkout(target)

    def records_only(self):
        """Another machine that got just the toml and the lock."""
        other = Checkout(self.root.with_name("other"))
        other.root.mkdir()
        for path in self.toml, self.lock:
            shutil.copy(path, other.root)
        return other
