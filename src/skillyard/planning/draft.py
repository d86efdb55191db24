"""A plan in the making. It collects the steps of one command, and adds those for the toml and the lock."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from skillyard.changes.content import Content, File, file_at, rewritten
from skillyard.changes.plan import Change, Step
from skillyard.inventory import config_editing, installed_state, keys, lock
from skillyard.inventory.config import Acceptance, Wanted, brought_by
from skillyard.inventory.installation import Installation, Installed
from skillyard.inventory.project import PATCHES_FOLDER
from skillyard.planning.conflicts import Choice
from skillyard.planning.excluding import Exclusions
from skillyard.planning.report import Action, Effect, PrivateRemark, Remark, Report
from skillyard.util import globs
from skillyard.util.wording import joined

T = TypeVar("T")
Modes = Mapping[str, int] | None


class Draft:
    def __init__(
        self, installation: Installation, *, copy: bool = False, choice: Choice | None = None
    ) -> None:
        self.installation = installation
        self.copy = copy or installation.config.copy
        self.choice = choice
        self.wanted = dict(installation.wanted)
        self.locked = dict(installation.locked)
        self.followed = dict(installation.followed)
        self.locked_sources = dict(installation.locked_sources)
        self.last_installed = dict(installation.last_installed)
        self.accepted: list[Acceptance] = []
        self.steps: dict[Path, Step] = {}
        self.exclusions = Exclusions()
        self.report = Report()
        self._checked: set[Path] = set()

    def tell(self, key: str, action: Action, detail: str = "") -> None:
        self.report.effects.append(Effect(key, action, detail))

    def note(self, key: str, text: str, fix: str | None = None) -> None:
        self.report.notes.append(Remark(key, text, fix))

    def private_note(self, key: str, text: str) -> None:
        self.report.notes.append(PrivateRemark(key, text))

    def problem(self, key: str, text: str, fix: str | None = None) -> None:
        self.report.problems.append(Remark(key, text, fix))

    def forget(self, key: str) -> None:
        """A member of a followed source is excluded too, or the next update would bring it back."""
        if (name := brought_by(self.wanted.get(key))) and name in self.followed:
            pattern = self.pattern_for(key)
            self.followed[name] = self.followed[name].without(pattern)
            if pin := self.locked_sources.get(name):
                self.locked_sources[name] = replace(pin, exclude=(*pin.exclude, pattern))
        for records in self.wanted, self.locked, self.last_installed:
            records.pop(key, None)
        if key in self.installation.locked:
            self.write_patch(self.installation[key], None)

    def pattern_for(self, key: str) -> str:
        """One that excludes this item of a followed source, and no rule or memory of the same name."""
        if keys.is_note(key):
            return note_pattern(key)
        name = keys.name_of(key)
        is_shared = key in self.locked and any(keys.name_of(other) == f"{name}.md" for other in self.locked)
        return globs.literal(f"/{self.locked[key].folder}" if is_shared else name)

    def copy_records(self, key: str, new_key: str) -> None:
        """For a skill that moves. One that a followed source brought gets an entry of its own."""
        if wanted := self.wanted.get(key):
            self.wanted[new_key] = Wanted(wanted.source, wanted.skill, wanted.agents)
        for records in self.locked, self.last_installed:
            if key in records:
                records[new_key] = replace(records[key], follow=None)
        self.write_patch(self.installation[new_key], self.installation[key].patch)

    def write_patch(self, skill: Installed, patch: bytes | None) -> None:
        if patch != skill.patch:
            self._rewrite(skill.patch_file, file_at(skill.patch_file), patch)

    def write_item(self, skill: Installed, files: Content | None) -> None:
        self.write_skill(skill.folder, skill.on_disk_as(skill.found), skill.on_disk_as(files))

    def write(self, path: Path, before: Content | None, after: Content | None, modes: Modes = None) -> None:
        if before != after:
            self.steps[path] = Step(path, before, after, modes or {})

    def write_skill(
        self, path: Path, before: Content | None, after: Content | None, modes: Modes = None
    ) -> None:
        """For an entry of a skills folder, which must be the project's own."""
        if path.parent not in self._checked:
            self.installation.project.check_own(path.parent)
            self._checked.add(path.parent)
        self.write(path, before, after, modes)

    @property
    def is_idle(self) -> bool:
        has_steps = self.steps or any(self.exclusions.steps())
        return not has_steps and not self.report.effects and not self._changes_toml and not self._changes_lock

    @property
    def _changes_toml(self) -> bool:
        before = self.installation
        return (_listed(self.wanted), self.followed) != (_listed(before.wanted), before.followed)

    @property
    def _changes_lock(self) -> bool:
        before = self.installation
        return (self.locked, self.locked_sources) != (before.locked, before.locked_sources)

    def change(self, command: str) -> Change:
        installation, project = self.installation, self.installation.project
        if self._changes_toml or self.accepted:
            self._rewrite(project.config_file, installation.config_file, self._config_data())
        if self._changes_lock:
            data = lock.dump(self.locked, self.locked_sources)
            self._rewrite(project.lock_file, installation.lock_file, data)
        if self.last_installed != installation.last_installed:
            file = installed_state.file_for(project.root)
            self.write(file, installation.last_installed_file, installed_state.dump(self.last_installed))
        names = joined(list(dict.fromkeys(effect.key for effect in self.report.effects)), 3)
        steps = [*self.exclusions.steps(), *self.steps.values()]
        patches = [step.path for step in steps if step.after is None and PATCHES_FOLDER in step.path.parts]
        tidy = {folder for path in patches for folder in path.parents if PATCHES_FOLDER in folder.parts}
        return Change(f"{command} {names}".strip(), steps, tidy=sorted(tidy, reverse=True))

    def _rewrite(self, path: Path, before: File | None, data: bytes | None) -> None:
        self.write(path, before, None if data is None else rewritten(before, data))

    def _config_data(self) -> bytes:
        config = self.installation.config
        data = self.installation.config_file.data if self.installation.config_file else b""
        if followed := changed_entries(config.follow, self.followed):
            data = config_editing.with_entries(data, "follow", followed)
        if skills := changed_entries(config.skills, _listed(self.wanted)):
            data = config_editing.with_skills(data, skills)
        return config_editing.with_acceptances(data, self.accepted) if self.accepted else data


def note_pattern(key: str) -> str:
    """For `exclude`: the place of a rule or memory in its source, such as `rules/style.md`."""
    return globs.literal("/".join(key.split("/")[-2:]))


def _listed(wanted: Mapping[str, Wanted]) -> dict[str, Wanted]:
    return {key: entry for key, entry in wanted.items() if not brought_by(entry)}


def changed_entries(before: Mapping[str, T], after: Mapping[str, T]) -> dict[str, T | None]:
    return {key: after.get(key) for key in {*before, *after} if before.get(key) != after.get(key)}
