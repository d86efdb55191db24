"""The prompts that a description is tuned on, in two halves."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, product, zip_longest

from skillyard.evals.case import Case, Subject
from skillyard.evals.siblings import Collection, nearest_rivals
from skillyard.search.likeness import Profile, likeness, profile

FEWEST_WANTED, FEWEST_UNWANTED = 6, 4
_MOST_BORROWED = 6
_PARAPHRASE = 0.75


def gather(subject: Subject, collection: Collection, cases: Sequence[Case]) -> list[Case]:
    """As trigger cases. A prompt that is meant for a near rival is one on which this skill must not fire."""
    cases = [case for case in cases if not (case.unsupported or case.names_its_skill)]
    own = [
        replace(case.as_trigger(case.wants_skill), subjects=(subject,))
        for case in cases
        if case.subject == subject and (case.wants_skill or case.should_fire is False)
    ]
    text = f"{subject.name} {collection.items[subject].description}"
    of_rivals = (
        [case for case in cases if case.subject == rival and case.should_fire and not case.setup]
        for rival in nearest_rivals(text, collection.descriptions_beside(subject), cases)
    )
    borrowed = [
        replace(
            case.as_trigger(False), name=f"{case.skill}/{case.name}", skill=subject.name, subjects=(subject,)
        )
        for case in filter(None, chain.from_iterable(zip_longest(*of_rivals)))
    ]
    distinct: dict[str, Case] = {}
    for case in (*own, *borrowed[:_MOST_BORROWED]):
        distinct.setdefault(" ".join(case.prompt.casefold().split()), case)
    return list(distinct.values())


def are_enough(cases: Sequence[Case]) -> bool:
    wanted = sum(case.wants_skill for case in cases)
    return wanted >= FEWEST_WANTED and len(cases) - wanted >= FEWEST_UNWANTED


def split(cases: Sequence[Case]) -> tuple[list[Case], list[Case]]:
    """Those to choose on, and those to confirm on. The same prompts always give the same halves.

    Each half gets its share of both kinds. Paraphrases stay together, or one would give the other away,
    unless they are so many that the other half would get next to nothing.
    """
    choosing: list[Case] = []
    confirming: list[Case] = []
    shuffled = sorted(cases, key=lambda case: hashlib.sha256(case.prompt.encode()).digest())
    for is_wanted in (True, False):
        own = [case for case in shuffled if case.wants_skill is is_wanted]
        halves = _dealt(_paraphrases(own))
        if 3 * min(map(len, halves)) < len(own):
            halves = _dealt([[case] for case in own])
        choosing += halves[0]
        confirming += halves[1]
    return choosing, confirming


def share_paraphrases(choosing: Sequence[Case], confirming: Sequence[Case]) -> bool:
    pairs = product(*([profile(c.prompt) for c in half if c.wants_skill] for half in (choosing, confirming)))
    return any(likeness(*pair) >= _PARAPHRASE for pair in pairs)


def _dealt(groups: list[list[Case]]) -> tuple[list[Case], list[Case]]:
    halves: tuple[list[Case], list[Case]] = [], []
    for group in sorted(groups, key=len, reverse=True):
        min(halves, key=len).extend(group)
    return halves


def _paraphrases(cases: Sequence[Case]) -> list[list[Case]]:
    groups: list[list[tuple[Case, Profile]]] = []
    for case in cases:
        own = profile(case.prompt)
        alike = [group for group in groups if any(likeness(own, other) >= _PARAPHRASE for _, other in group)]
        groups = [group for group in groups if group not in alike]
        groups.append([*chain.from_iterable(alike), (case, own)])
    return [[case for case, _ in group] for group in groups]
