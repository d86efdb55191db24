"""Which of the memories that apply are worth their room."""

import os
from collections.abc import Mapping

from skillyard.search.ranking import Document, InMemoryIndex, Match
from skillyard.search.weights import Text
from skillyard.workspace.briefing.records import LONGEST_BODY, Note

_SHARE_OF_LIMIT = 5  # a fifth
_MOST_MATCHES = 8
_SHARE_OF_BEST = 0.5
_LEAST_SCORE = 0.3  # about one rare word of twenty
_LEAST_EVERYDAY_SCORE = 1.0  # "run the tests" must be the memory's own phrase


def recalled(sizes: Mapping[Note, int], prompt: str, limit: int) -> list[Note]:
    """Those that match the prompt, best first. Then, nearest first, each folder's if all of them fit.

    `sizes` has the bytes that each memory takes, or 0 if it is too long for any briefing.
    """
    room = limit // _SHARE_OF_LIMIT
    costs = {memory: size or LONGEST_BODY for memory, size in sizes.items()}
    chosen: list[Note] = []
    for memory in _matching(list(sizes), prompt):
        if not chosen or costs[memory] <= room:
            chosen.append(memory)
            room -= costs[memory]
    for memories in by_folder([memory for memory in sizes if memory not in chosen]).values():
        if (cost := sum(costs[memory] for memory in memories)) <= room:
            chosen += memories
            room -= cost
    return chosen


def by_folder(memories: list[Note]) -> dict[str, list[Note]]:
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
