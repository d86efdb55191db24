"""Finds the skills in a tree, and says what is wrong with those that are broken."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from skillyard.agents.reading import Reading
from skillyard.agents.registry import AGENTS
from skillyard.skill.document import Document
from skillyard.skill.fields import truth_of
from skillyard.skill.limits import MAX_FILE_BYTES, PastLimit
from skillyard.skill.mistakes import MistakeKind
from skillyard.skill.source import SKILL_FILE, SkillSource
from skillyard.skill.yamltree import Mapping, Scalar
from skillyard.sources.tree import LinkLeaves, LinkLoops, Tree, is_within, joined
from skillyard.util.walking import NEVER_SEARCHED


@dataclass(frozen=True, slots=True)
class OfferedSkill:
    name: str
    description: str
    path: str
    """Its folder, from the top of the source (not from the subfolder). Empty for the top itself."""
    problem: str | None = None
    """As `file:line: cause`, if agents may drop or misread the skill, or it cannot be had."""
    is_broken: bool = False
    """Whether the problem leaves it of no use to any agent."""
    is_internal: bool = False
    """Whether its author keeps it for work on the source itself."""


def skill_folders(tree: Tree, scope: str = "") -> list[str]:
    """All that is, or is meant to be, a skill at or below `scope`. Each real folder is named once."""
    found: dict[str, str] = {}
    seen: set[str] = set()
    waiting, links = [scope], list[str]()
    while waiting or links:
        path = waiting.pop() if waiting else links.pop(0)  # links last, so that a skill keeps its own path
        real = path if path in tree.folders else tree.find(path)
        if real is None or real not in tree.folders:
            if _stands_for_a_skill(tree, path, scope):
                found[path] = path
        elif real not in seen:
            seen.add(real)
            if _skill_file(tree, real):
                found[real] = path
            for name in set(tree.folders[real]) - NEVER_SEARCHED:
                entry = tree.entries.get(joined(real, name))
                if entry is None:
                    waiting.append(joined(path, name))
                elif not entry.is_file and (name == "skills" or _is_among_skills(tree, real, name)):
                    links.append(joined(path, name))
            links.sort()
    return sorted(found.values())


def outermost(folders: Sequence[str], scope: str) -> list[str]:
    """A skill inside another is part of it. A SKILL.md at the top, though, hides nothing."""
    holders = set(folders) - {""}
    return [folder for folder in folders if folder == scope or not holders.intersection(above(folder))]


def letters(text: str) -> str:
    """What is left of a name or path whichever way a site spells it in a URL."""
    return "".join(filter(str.isalnum, text.casefold()))


def above(path: str) -> list[str]:
    """The folders that hold `path`, nearest first."""
    parts = path.split("/") if path else []
    return ["/".join(parts[:count]) for count in reversed(range(len(parts)))]


def _skill_file(tree: Tree, folder: str) -> str | None:
    names = tree.folders.get(folder, ())
    if SKILL_FILE in names and joined(folder, SKILL_FILE) in tree.entries:
        return SKILL_FILE
    if folder.split("/")[-2:-1] == ["skills"]:  # elsewhere, `skill.md` may well be a page of a manual
        return next((name for name in names if name.lower() == SKILL_FILE.lower()), None)
    return None


def _is_among_skills(tree: Tree, folder: str, name: str) -> bool:
    target = tree.find(joined(folder, name))
    if target in tree.folders and target is not None:
        return not is_within(folder, target)
    return not any(_skill_file(tree, holder) for holder in (folder, *above(folder)))


def _stands_for_a_skill(tree: Tree, path: str, scope: str) -> bool:
    """Whether something that cannot be looked into is where a skill would be."""
    try:
        entry = tree.entries.get(tree.resolve(path) or "")
    except LinkLoops:
        return False
    except LinkLeaves:
        entry = tree.entries.get(path)
    if entry is None or entry.is_file:
        return False
    return path == scope or "skills" in path.split("/")[-2:]


def describe(tree: Tree, folder: str, title: str) -> OfferedSkill:
    file, folder_name = joined(folder, SKILL_FILE), folder.rpartition("/")[2] or title
    entry = tree.file(file)
    if entry is None:
        return OfferedSkill(folder_name, "", folder, _why_unreadable(tree, folder), is_broken=True)
    try:
        if entry.size > MAX_FILE_BYTES:
            raise PastLimit(f"larger than Skillyard's limit of {MAX_FILE_BYTES >> 20} MiB")
        document = Document.parse(SkillSource(folder_name, tree.read(entry)))
    except PastLimit as error:
        return OfferedSkill(folder_name, "", folder, f"{file}:1: {error}", is_broken=True)
    problem = None
    harmless = (MistakeKind.MISSPELT_KEY, MistakeKind.SWITCH_VALUE, MistakeKind.INNER_DASHES)
    for mistake in document.mistakes:
        lacks_only_name = mistake.kind == MistakeKind.MISSING_FIELD and mistake.fixable
        if mistake.breach and mistake.kind not in harmless and not lacks_only_name:
            line = document.text.count("\n", 0, mistake.start) + 1
            problem = f"{file}:{line}: {mistake.cause}; {mistake.fix}"
            if mistake.kind == MistakeKind.UNQUOTED_TEXT and mistake.fixable and len(mistake.splices) == 1:
                problem += f": {textwrap.shorten(mistake.splices[0].text, 80, placeholder=' ...')}"
            break
    name, description = document.name.strip(), (document.description or "").strip()
    is_broken = problem is not None and not (description and _is_read_by_an_agent(document.source))
    return OfferedSkill(name, description, folder, problem, is_broken, _is_internal(document))


def _is_read_by_an_agent(source: SkillSource) -> bool:
    readings = (agent.parser.read(source) for agent in AGENTS.values())
    try:
        return any(
            isinstance(one, Reading) and one.description and not one.fields_ignored for one in readings
        )
    except PastLimit:
        return False


def _is_internal(document: Document) -> bool:
    metadata = document.fields["metadata"].node if "metadata" in document.fields else None
    mark = metadata.get("internal") if isinstance(metadata, Mapping) else None
    return isinstance(mark, Scalar) and truth_of(mark.text) is True


def _why_unreadable(tree: Tree, folder: str) -> str:
    file = joined(folder, SKILL_FILE)
    try:
        entry = tree.entries.get(tree.resolve(file) or tree.resolve(folder) or "")
    except LinkLeaves:
        return f"{folder if folder in tree.entries else file}: this link leads out of the source"
    except LinkLoops:
        return f"{file}: this link loops"
    if entry:
        return f"{file}: {entry.key}"
    if (name := _skill_file(tree, tree.find(folder) or "")) != SKILL_FILE and name:
        return f"{joined(folder, name)}:1: agents look for a file named exactly {SKILL_FILE}"
    return f"{file}: this link leads to no file"
