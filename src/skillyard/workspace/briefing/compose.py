"""Decides what a briefing holds. It reads the catalog and nothing else, and changes nothing."""

import os
from collections.abc import Iterator, Mapping

from skillyard.search import markers
from skillyard.search.ranking import Document, InMemoryIndex, Match
from skillyard.search.weights import Text
from skillyard.workspace.briefing import parts, records, wording
from skillyard.workspace.briefing.catalog import Catalog
from skillyard.workspace.briefing.parts import Briefing, Part
from skillyard.workspace.briefing.records import LONGEST_BODY, Note

DEFAULT_LIMIT = 10_000

_MEMORIES_SHARE = 5  # a fifth of the limit
_MOST_MATCHES = 8
_SHARE_OF_BEST = 0.5
_LEAST_SCORE = 0.3  # about one rare word of twenty
_LEAST_EVERYDAY_SCORE = 1.0  # "run the tests" must be the memory's own phrase


def compose(
    catalog: Catalog,
    prompt: str,
    paths: Mapping[str, str],
    *,
    delivered: Mapping[str, str] | None = None,
    limit: int = DEFAULT_LIMIT,
    skill_tool: str | None = None,
    remote: bool = False,
) -> Briefing:
    """`paths` holds paths from the root, each with why it matters, as `mentions.in_prompt` gives them.

    `delivered` is what the conversation holds already: by default, what the agent loads at its start.
    `limit` is in bytes of UTF-8.
    `skill_tool` names the agent's tool for starting a skill, where the model must be sent to that.
    `remote` says that the model may lack the files, and has to ask the MCP server for them.
    """
    named = list(_named(catalog, prompt, skill_tool, remote))
    notes = dict(_notes(catalog, paths, remote))
    memories = {note: part for note, part in notes.items() if not note.is_rule and not note.fault}
    unasked = [
        *(() if named else _offers(catalog, prompt, remote)),
        *(part for note, part in notes.items() if note not in memories),
        *_memories(memories, prompt, limit, remote),
    ]
    known = catalog.loaded_at_start() if delivered is None else delivered
    return Briefing(named + [part for part in unasked if known.get(part.file) != part.digest], limit, remote)


def _named(catalog: Catalog, prompt: str, skill_tool: str | None, remote: bool) -> Iterator[Part]:
    found = markers.find(prompt)
    for marker in markers.resolve(found, catalog.names()) if found else ():
        name, why = marker.name, f"the prompt says ::{marker.name}"
        skills = list(filter(None, map(catalog.skill, marker.matches)))
        usable = [skill for skill in skills if skill.use not in (records.DISABLED, records.BROKEN)]
        if len(usable) == 1:
            [skill] = usable
            whole, pointer = wording.binding(name, skill, skill_tool, remote)
            yield Part(parts.BINDING, skill.name, why, whole, pointer, skill.file, skill.digest)
        elif usable:
            why += f", which matches {len(usable)} skills"
            yield Part(parts.AMBIGUOUS, name, why, wording.ambiguous(name, usable))
        elif broken := next((skill for skill in skills if skill.use == records.BROKEN), None):
            yield Part(parts.BROKEN, name, f"{why}, which cannot be used", wording.broken(name, broken))
        elif skills:
            yield Part(parts.DISABLED, name, f"{why}, which is disabled", wording.disabled(name))
        else:
            yield Part(
                parts.UNKNOWN, name, f"{why}, which no skill is called", wording.unknown(name, marker.near)
            )


def _offers(catalog: Catalog, prompt: str, remote: bool) -> Iterator[Part]:
    for skill, score in catalog.offers(prompt) if prompt else ():
        why = f"it matches the prompt, with a score of {score:.1f}"
        yield Part(parts.OFFER, skill.name, why, *wording.offer(skill, remote), skill.file, skill.digest)


def _notes(catalog: Catalog, paths: Mapping[str, str], remote: bool) -> Iterator[tuple[Note, Part]]:
    for note in sorted(catalog.notes(), key=_importance):
        path = next(filter(note.applies_to, paths), None)
        if path is not None:
            role, why = parts.RULE if note.is_rule else parts.MEMORY, f"{path or '.'} is {paths[path]}"
            yield note, Part(role, note.name, why, *wording.note(note, remote), note.file, note.digest)


def _memories(memories: Mapping[Note, Part], prompt: str, limit: int, remote: bool) -> Iterator[Part]:
    sizes = {memory: len(part.whole.encode()) for memory, part in memories.items()}
    chosen = _recalled(sizes, prompt, limit)
    yield from (memories[memory] for memory in chosen)
    for folder, held in _by_folder(list(memories)).items():
        if not set(held) <= set(chosen):
            why = "they are too many to bring them all"
            text = wording.more_memories(len(held), folder, remote)
            yield Part(parts.MORE, "more memories", why, text, file=folder, digest=str(len(held)))


def _importance(note: Note) -> tuple[int, int]:
    """Rules by priority, then memories, and within each the nearest first."""
    return (*records.PRIORITIES, None).index(note.priority), -len(note.path)


def _recalled(sizes: Mapping[Note, int], prompt: str, limit: int) -> list[Note]:
    """Those that match the prompt, best first. Then, nearest first, each folder's if all of them fit.

    `sizes` has the bytes that each memory takes, or 0 if it is too long for any briefing.
    """
    room = limit // _MEMORIES_SHARE
    costs = {memory: size or LONGEST_BODY for memory, size in sizes.items()}
    chosen: list[Note] = []
    for memory in _matching(list(sizes), prompt):
        if not chosen or costs[memory] <= room:
            chosen.append(memory)
            room -= costs[memory]
    for memories in _by_folder([memory for memory in sizes if memory not in chosen]).values():
        if (cost := sum(costs[memory] for memory in memories)) <= room:
            chosen += memories
            room -= cost
    return chosen


def _by_folder(memories: list[Note]) -> dict[str, list[Note]]:
    folders: dict[str, list[Note]] = {}
    for memory in memories:
        folders.setdefault(os.path.dirname(memory.file), []).append(memory)
    return folders


def _matching(memories: list[Note], prompt: str) -> list[Note]:
    if not prompt or not memories:
        return []
    index, by_file = InMemoryIndex(()), {memory.file: memory for memory in memories if memory.terms}
    for file, memory in by_file.items():
        index.add(Document(file, memory.name, memory.title), Text(memory.terms))
    matches = list(filter(_is_no_chance, index.search(prompt, _MOST_MATCHES)))
    return [by_file[match.key] for match in matches if match.score >= _SHARE_OF_BEST * matches[0].score]


def _is_no_chance(match: Match) -> bool:
    return match.score >= (_LEAST_SCORE if match.telling else _LEAST_EVERYDAY_SCORE)
