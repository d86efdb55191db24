"""`import --rules`: from the files in agents' own rules folders to rules and skills that every agent gets."""

import os
import re
from collections.abc import Hashable, Iterable, Iterator
from itertools import count
from pathlib import Path

from skillyard.agents.editors import READERS
from skillyard.changes.content import File, Folder, file_at
from skillyard.inventory import keys
from skillyard.inventory.items import Item, Kind
from skillyard.inventory.parsing import is_like_a_scope
from skillyard.inventory.scanning import Scan
from skillyard.planning import texts
from skillyard.planning.draft import Draft
from skillyard.planning.existing import ExistingRule, When, existing_rules
from skillyard.planning.linking import link
from skillyard.planning.report import Action
from skillyard.skill.source import OPENAI_FILE, SKILL_FILE
from skillyard.util.line_ends import with_lf
from skillyard.util.names import folded
from skillyard.util.wording import joined

_LONGEST_NAME = 60
_LONGEST_DESCRIPTION = 1024
_OPT_OUT_KEYS = {line.partition(":")[0] for one in READERS.values() if (line := one.instructions.opt_out)}
_NOT_IMPLICIT = b"policy:\n  allow_implicit_invocation: false\n"


def import_rules(draft: Draft) -> list[Item]:
    """Returns the new rules, which the caller must compile in the same draft."""
    scan = Scan(draft.installation.project, (Kind.RULE,))
    scan.ignored.check_known()
    importer = _Importer(draft, scan)
    for rule in existing_rules(scan):
        if rule.folder:
            importer.take(rule)
    return importer.rules


class _Importer:
    def __init__(self, draft: Draft, scan: Scan) -> None:
        self._draft, self._scan, self._project = draft, scan, scan.project
        self.rules: list[Item] = []
        self._taken = {folded(str(item.file)) for item in scan.records}
        # Teams keep one rule in several agents' folders. Those become one.
        self._places = {
            _identity(
                item.path, When.MATCHING if item.globs else When.ALWAYS, item.patterns, item.body
            ): item.file
            for item in scan.items
            if not scan.is_private(str(item.file))
        }
        self._warned: set[str] = set()

    def take(self, rule: ExistingRule) -> None:
        label = self._project.shown(rule.file)
        if rule.is_private:
            self._draft.private_note(label, "left as it is, since git ignores it")
            return
        if rule.folder and rule.is_misnamed:
            fix = f"to import it, end its name in {rule.folder.suffix}"
            self._draft.note(label, "left as it is, since no agent loads it", fix)
            return
        identity = _identity(rule.path, rule.when, rule.about.patterns, rule.body)
        is_skill = rule.when in (When.ON_REQUEST, When.MANUAL)
        place = self._places.get(identity) or next(self._free_places(rule, is_skill))
        if obstacle := self._obstacle(rule, place):
            self._draft.problem(label, f"left as it is, since {obstacle[0]}", obstacle[1])
            return
        if identity not in self._places:
            if cause := self._write_skill(rule, place) if is_skill else self._write_rule(rule, place):
                self._draft.problem(label, f"left as it is, since {cause}")
                return
            self._places[identity] = place
            self._taken.add(folded(str(place)))
        self._draft.write(Path(os.path.realpath(rule.file)), file_at(rule.file), None)
        how = ", a skill, so that it stays on request" if is_skill else ""
        self._draft.tell(label, Action.ADOPT, f"as {self._project.shown(place)}{how}")
        if rule.about.unknown_keys:
            self._draft.note(
                label, f"{_quoted(rule.about.unknown_keys)} had no effect, and is not taken along"
            )
        self._warn_of_readers(rule)

    def _obstacle(self, rule: ExistingRule, place: Path) -> tuple[str, str | None] | None:
        """The cause and the fix."""
        if rule.about.unusable:
            return rule.about.unusable, None
        if os.path.islink(rule.file):
            return "it is a link", "replace it with a file"
        if limits := [key for key in rule.about.unknown_keys if key in _OPT_OUT_KEYS or is_like_a_scope(key)]:
            return (
                f"it would apply more widely than {_quoted(limits)} says",
                "remove that line, or mend its key",
            )
        if not self._project.is_own(place.parent):
            return f"{self._project.shown(place.parent)} leads elsewhere", "replace that link with a folder"
        if self._scan.ignored.covers(place):
            return f"git would ignore {self._project.shown(place)}", "change .gitignore"
        return None

    def _free_places(self, rule: ExistingRule, is_skill: bool) -> Iterator[Path]:
        assert rule.folder
        top = self._project.root / rule.path
        written = rule.file.relative_to(top / rule.folder.path).as_posix().removesuffix(rule.folder.suffix)
        name = "-".join(re.findall(r"[a-z0-9]+" if is_skill else r"[^\W_]+", written.lower()))
        name = name[:_LONGEST_NAME].strip("-")
        name = name if name not in ("", "readme") else f"{name}-rule".strip("-")
        for number in count(1):
            unique = name if number == 1 else f"{name}-{number}"
            place = top / Kind.SKILL.folder / unique if is_skill else top / Kind.RULE.folder / f"{unique}.md"
            rivals = self._scan.folders(Kind.SKILL, rule.path) if is_skill else [place.parent]
            is_there = any(os.path.lexists(folder / place.name) for folder in rivals)
            is_wanted = is_skill and keys.key_of(rule.path, unique) in self._draft.wanted
            if folded(str(place)) not in self._taken and not is_there and not is_wanted:
                yield place

    def _write_rule(self, rule: ExistingRule, file: Path) -> str | None:
        """Returns why it cannot be one of ours, if so."""
        body = rule.body.lstrip("\r\n")
        head = texts.composed(Kind.RULE, file.stem, "", rule.about.description, globs=rule.about.globs)
        # Without frontmatter of ours, a body that starts with `---` could be taken for some.
        head = head.rstrip("\n") + "\n" if head.strip() else "---\n---\n" if body.startswith("---") else ""
        content = File((head + with_lf(body)).encode())
        item = Item(kind=Kind.RULE, path=rule.path, personal=False, file=file)
        item = item.holding(Folder({file.name: content}))
        if not item.unusable:
            self._draft.write(file, None, content)
            self.rules.append(item)
        return item.unusable

    def _write_skill(self, rule: ExistingRule, folder: Path) -> str | None:
        is_manual = rule.when is When.MANUAL
        description = (
            f"Use only when the user asks for {folder.name} by name." if is_manual else rule.about.description
        )
        if len(description) > _LONGEST_DESCRIPTION:
            return f"its description is longer than a skill's {_LONGEST_DESCRIPTION:,} characters"
        fields = [f"name: {texts.scalar(folder.name)}", f"description: {texts.scalar(description)}"]
        sidecar = {}
        if is_manual:
            fields.append("disable-model-invocation: true")
            sidecar["/".join(OPENAI_FILE)] = File(_NOT_IMPLICIT)
        text = "\n".join(["---", *fields, "---", with_lf(rule.body)])
        content = Folder({SKILL_FILE: File(text.encode()), **sidecar})
        self._draft.write_skill(folder, None, content)
        link(self._draft, self._draft.installation[keys.key_of(rule.path, folder.name)], content)
        return None

    def _warn_of_readers(self, rule: ExistingRule) -> None:
        """Of the agents whose own folder it came from."""
        owners = [one for one in READERS.values() if one.instructions.rules_folders[:1] == (rule.folder,)]
        if not any(one.id in (*self._draft.installation.config.agents, *self._warned) for one in owners):
            self._warned.update(one.id for one in owners)
            text = (
                f"rules are not compiled for {joined([one.title for one in owners])}, where these came from"
            )
            fix = f"add {_quoted([one.id for one in owners])} to `agents`, then sync"
            self._draft.note("skillyard.toml", text, fix)


def _identity(path: str, when: When, patterns: Iterable[str], body: str) -> Hashable:
    return path, when, frozenset(patterns), with_lf(body).strip()


def _quoted(names: Iterable[str]) -> str:
    return joined([f"`{name}`" for name in names])
