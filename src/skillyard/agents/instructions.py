"""Which instruction files an agent loads by itself, and when."""

from typing import NamedTuple


class ListSetting(NamedTuple):
    """A list of further instruction files, in the settings at a project's root."""

    files: tuple[str, ...]
    """The first allows comments, and is the one to create."""
    key: str
    schema: str
    """The agent would write this into a file that lacks it."""


class Instructions(NamedTuple):
    """At its start, an agent looks in each folder from the project's root down to its working folder."""

    file: str
    """The agent's usual file."""
    also: tuple[str, ...] = ()
    """Further files that it loads."""
    private: tuple[str, ...] = ()
    """The same, but kept out of git by custom."""
    override: str | None = None
    """Loaded in place of the usual file of the same folder."""
    fallback: str | None = None
    """Loaded only if no folder has the usual file or a further one."""
    list_setting: ListSetting | None = None
    """Has it load the fallback all the same."""
    imports: bool = False
    """Whether `@path` in its usual file can be counted on to bring that file in."""
    imports_only_below: bool = False
    """Whether that holds only for files in or below the folder that it starts in."""
    nested: bool = False
    """Whether its tool for reading a file also brings these files, from the folders on the way to it."""
    max_bytes: int | None = None
    """What it keeps of all these files together."""
    rules_folder: str | None = None
    """Holds a file for each rule. One with `paths` is loaded once a matching file is read."""
    opt_out: str | None = None
    """The frontmatter line that keeps this agent from loading a file in another agent's rules folder."""
