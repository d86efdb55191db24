"""Where a set-up keeps a rule from an agent or gives it one twice, and how to mend that."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path

from msgspec import Struct

from skillyard.agents.editors import Reader
from skillyard.agents.intake import Intake, Load
from skillyard.agents.registry import AGENTS
from skillyard.inventory.items import Item, Kind
from skillyard.planning.compiled.delivery import OWN_NAME, Delivery, is_among_sources, link_as_text
from skillyard.planning.compiled.sections import MARK
from skillyard.util.wording import joined


class Mishap(StrEnum):
    CUT = "cut"
    LOST = "lost"
    DOUBLED = "doubled"


class Shortfall(Struct, frozen=True):
    mishap: Mishap
    file: Path
    """The one to change."""
    cause: str
    fix: str


def shortfalls(
    delivery: Delivery, agent: Reader, intake: Intake, rules: Sequence[Item]
) -> dict[Shortfall, list[Item]]:
    """Of the rules that hold in the agent's working folder or below it."""
    found: dict[Shortfall, list[Item]] = {}
    for rule in rules:
        folder = intake.root / rule.path
        is_due = intake.start.is_relative_to(folder)
        if not is_due and not folder.is_relative_to(intake.start):
            continue
        copies = delivery.copies(intake, rule)
        if len(copies) > 1:
            found.setdefault(doubled(delivery, agent, copies), []).append(rule)
        elif not copies:
            may_wait = bool(rule.globs) or not is_due
            if not (may_wait and (delivery.on_reading(intake, rule) or delivery.is_pointed_to(intake, rule))):
                found.setdefault(next(_causes(delivery, agent, intake)), []).append(rule)
    return found


def doubled(delivery: Delivery, agent: Reader, copies: Sequence[Load]) -> Shortfall:
    shown = delivery.project.shown
    for load in copies:
        if load.importer and any(other.file == load.file for other in copies if other is not load):
            name, importer = shown(load.file), shown(load.importer)
            cause = f"{agent.title} loads {name} twice, by itself and through the import in {importer}"
            fix = f"make {importer} a link to {name}, and move any text of its own there"
            return Shortfall(Mishap.DOUBLED, load.importer, cause, fix)
    cause = f"{agent.title} gets the same text from {joined([shown(load.file) for load in copies])}"
    if linked := next((load.file.parent for load in copies if is_among_sources(load.file.parent)), None):
        return Shortfall(Mishap.DOUBLED, linked, cause, f"remove the link {shown(linked)}, then sync")
    for how in (other.instructions for other in AGENTS.values() if other.instructions.fallback):
        if any(
            load.file.stem == OWN_NAME and load.file.parent.match(kind.path)
            for load in copies
            for kind in how.rules_folders
        ):
            fix = f"make {how.file} a link to {how.fallback}, move any text of its own there, then sync"
            return Shortfall(Mishap.DOUBLED, delivery.project.root / how.file, cause, fix)
    if importer_file := next((load.importer for load in copies if load.importer), None):
        return Shortfall(Mishap.DOUBLED, importer_file, cause, "replace the import with a link, then sync")
    return Shortfall(Mishap.DOUBLED, copies[-1].file, cause, "keep it in one of them, then sync")


def _causes(delivery: Delivery, agent: Reader, intake: Intake) -> Iterator[Shortfall]:
    """The likeliest first. There is always one."""
    how, loads, shown = intake.how, intake.at_start(), delivery.project.shown
    for load in loads:
        if load.is_cut and MARK.encode() in (delivery.read(load.file) or b""):
            cause = f"{agent.title} reads only {how.max_bytes:,} bytes of instructions, and so misses rules"
            yield Shortfall(Mishap.CUT, load.file, cause, "shorten the files, or give long rules `paths`")
        if not load.importer and (target := link_as_text(load.file)):
            cause = f"this link was checked out as text, so {agent.title} does not get {target}"
            fix = f"run `git config core.symlinks true` and check it out again, or make it say `@{target}`"
            yield Shortfall(Mishap.LOST, load.file, cause, fix)
    for kind in how.rules_folders if how.imports_only_below and intake.start != intake.root else ():
        if delivery.real(folder := intake.root / kind.path) != folder:
            cause = f"started in a subfolder, {agent.title} skips a rules folder that is a link"
            yield Shortfall(Mishap.LOST, folder, cause, "make it a real folder, then sync")
    for load in loads:
        is_nested = load.file.name == how.file and intake.root in load.file.parent.parents
        if is_nested and how.fallback and MARK.encode() in (delivery.read(intake.root / how.fallback) or b""):
            cause = f"with {shown(load.file)} there, {agent.title} skips {how.fallback}"
            yield Shortfall(Mishap.LOST, load.file, cause, f"link the root's {how.file} to {how.fallback}")
    cause = "the compiled files do not have the rule as it is now"
    yield Shortfall(Mishap.LOST, intake.root / Kind.RULE.folder, cause, "run `skillyard sync`")
