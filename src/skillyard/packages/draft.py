"""A plan in the making. It collects the steps of one command, and adds those for the toml and the lock."""

from collections.abc import Mapping
from pathlib import Path

from skillyard.changes.content import Content, File
from skillyard.changes.plan import Change, Step
from skillyard.findings.wording import joined
from skillyard.packages import receipts
from skillyard.packages.inventory import Inventory
from skillyard.packages.report import Action, Choice, Effect, Report
from skillyard.project import lock
from skillyard.project.config import Acceptance


class Draft:
    def __init__(self, inventory: Inventory, *, copy: bool = False, choice: Choice | None = None) -> None:
        self.inventory = inventory
        self.copy = copy or inventory.config.copy
        self.choice = choice
        self.wanted = dict(inventory.wanted)
        self.locked = dict(inventory.locked)
        self.receipts = dict(inventory.receipts)
        self.accepted: list[Acceptance] = []
        self.steps: dict[Path, Step] = {}
        self.report = Report()
        self._checked: set[Path] = set()

    def tell(self, key: str, action: Action, detail: str = "") -> None:
        self.report.effects.append(Effect(key, action, detail))

    def forget(self, key: str) -> None:
        for records in self.wanted, self.locked, self.receipts:
            records.pop(key, None)

    def write(
        self,
        path: Path,
        before: Content | None,
        after: Content | None,
        modes: Mapping[str, int] | None = None,
    ) -> None:
        if before != after:
            self.steps[path] = Step(path, before, after, modes or {})

    def write_skill(
        self,
        path: Path,
        before: Content | None,
        after: Content | None,
        modes: Mapping[str, int] | None = None,
    ) -> None:
        """For an entry of a skills folder, which must be the site's own."""
        if path.parent not in self._checked:
            self.inventory.site.check_own(path.parent)
            self._checked.add(path.parent)
        self.write(path, before, after, modes)

    @property
    def is_idle(self) -> bool:
        return not self.steps and not self.report.effects and self.wanted == self.inventory.wanted

    def change(self, command: str) -> Change:
        inventory, site = self.inventory, self.inventory.site
        if self.wanted != inventory.wanted or self.accepted:
            self._rewrite(site.config_file, inventory.config_file, self._config_data())
        if self.locked != inventory.locked:
            self._rewrite(site.lock_file, inventory.lock_file, lock.dump(self.locked))
        if self.receipts != inventory.receipts:
            self.write(receipts.file_for(site.root), inventory.receipts_file, receipts.dump(self.receipts))
        names = list(dict.fromkeys(effect.key for effect in self.report.effects))
        return Change(f"{command} {joined(names, 3)}".strip(), list(self.steps.values()))

    def _rewrite(self, path: Path, before: File | None, data: bytes) -> None:
        self.write(path, before, File(data, bool(before and before.executable)))

    def _config_data(self) -> bytes:
        from skillyard.project import editing  # tomlkit is slow to import, and an idle sync needs none of it

        listed = self.inventory.config.skills
        names = listed.keys() | self.wanted.keys()
        data = self.inventory.config_file.data if self.inventory.config_file else b""
        if edits := {key: self.wanted.get(key) for key in names if listed.get(key) != self.wanted.get(key)}:
            data = editing.with_skills(data, edits)
        return editing.with_acceptances(data, self.accepted) if self.accepted else data
