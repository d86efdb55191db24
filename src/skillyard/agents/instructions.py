"""Facts about an agent's instruction files. Its package supplies them, and `agents.intake` applies them."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from skillyard.agents.environment import AgentEnvironment

EVERY_FILE = ("*",)


class ListSetting(NamedTuple):
    """A list of further instruction files, in the settings at a project's root."""

    files: tuple[str, ...]
    """The first allows comments, and is the one to create."""
    key: str
    schema: str
    """The agent would write this into a file that lacks it."""


class RulesFolder(NamedTuple):
    """Holds a file for each rule. One with patterns is loaded once a file that matches them is read."""

    path: str
    suffix: str = ".md"
    scope_key: str = "paths"
    """The frontmatter key for the patterns."""
    scope_form: Literal["list", "quoted", "bare"] = "list"
    """A YAML list, or one text with commas, in quotes or without."""
    scoped_lines: tuple[str, ...] = ()
    """Further frontmatter for a file with patterns."""
    nested: bool = False
    """Whether a subfolder's own is loaded too, as that folder's other instruction files are."""
    always_key: str | None = None
    """If this frontmatter key is true, the file applies whatever its patterns."""


class Instructions(NamedTuple):
    """At its start, an agent looks in each folder from the project's root down to its working folder."""

    file: str
    """The agent's usual file."""
    also: tuple[str, ...] = ()
    """Further files that it loads."""
    also_on_read: tuple[str, ...] = ()
    """The same, but only below its working folder."""
    private: tuple[str, ...] = ()
    """Further files, which are kept out of git by custom."""
    override: str | None = None
    """Loaded in place of the usual file of the same folder."""
    fallback: str | None = None
    """Loaded only if no folder has the usual file or a further one."""
    stand_ins: tuple[str, ...] = ()
    """The first of these is loaded in a folder that lacks the usual file."""
    list_setting: ListSetting | None = None
    """Has it load the fallback all the same."""
    above_root: bool = False
    """Whether it also looks in the folders above the repository."""
    nested: bool = False
    """Whether its tool for reading a file also brings these files, from the folders on the way to it."""
    importing: tuple[str, ...] = ()
    """Patterns for the names of the files in which `@path` brings that file in."""
    imports_only_below: bool = False
    """Whether imports, and links in its rules folder, must lead into the folder that it starts in."""
    relay: str | None = None
    """A further file. As a link, it brings what would be imported also where the import is skipped."""
    aside: str | None = None
    """A place for a file that only this agent imports."""
    skips: Literal["same file", "same text"] = "same file"
    """What it does not load a second time."""
    repeats_imports: bool = False
    """Whether it imports a file that it has loaded by itself."""
    hides_comments: bool = False
    max_bytes: int | None = None
    """What it keeps of all the project's files together."""
    rules_folders: tuple[RulesFolder, ...] = ()
    """Its own, and then those of other agents that it reads too."""
    on_request_in: tuple[str, ...] = ()
    """The paths of those in which a file that does not say when it applies waits to be asked for."""
    opt_out: str | None = None
    """The frontmatter line that keeps this agent from loading a file in a rules folder."""
    hook_needs_trust: bool = False
    """Whether a call of the hook proves that it trusts the folder, whatever the settings say."""
    configured: str | None = None
    """The module whose function `instructions` gives these facts as the settings change them."""
    personal: tuple[Path, ...] = ()
    """The user's own files. Only the settings tell this field and those below."""
    personal_rules: Path | None = None
    listed: tuple[str, ...] = ()
    """What is in the `list_setting`."""
    is_shut_out: bool = False
    """Whether it loads none of the project's files, as in a folder that it does not trust."""

    def in_force(self, environment: AgentEnvironment) -> Instructions:
        if not self.configured:
            return self
        how: Instructions = import_module(self.configured).instructions(environment)
        return how if environment.personal else how._replace(personal=(), personal_rules=None)

    @property
    def names(self) -> tuple[str, ...]:
        """Of all the files that it may load from a folder, apart from its rules folders."""
        others = self.override, self.fallback, *self.stand_ins, *self.also, *self.also_on_read, *self.private
        return self.file, *filter(None, others)
