"""Skills whose descriptions are so alike that a model cannot tell which one a prompt is for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from skillyard.checks.lint.files import NamedSkill
from skillyard.search.likeness import Profile, likeness, profile
from skillyard.skill.findings import Finding, Rule, Severity
from skillyard.util.wording import short_path

OVERLAP = Rule("overlap", Severity.WARNING, "Two skills have nearly the same description.")
WEAK_OVERLAP = Rule("weak-overlap", Severity.ADVICE, "Two descriptions share most of their telling words.")
RULES = (OVERLAP, WEAK_OVERLAP)

NEARLY_SAME = 0.85
ALIKE = 0.6
_FEWEST_TERMS = 3  # with fewer, a model goes by the name
_MOST_RIVALS_A_TERM = 50


def check(skills: Iterable[NamedSkill], advice: bool) -> Iterator[Finding]:
    """Each skill is reported once, with the most alike of those before it. Namesakes have their own rule."""
    least = ALIKE if advice else NEARLY_SAME
    distinct = list({skill.name: skill for skill in reversed(list(skills)) if skill.description}.values())
    if len(distinct) < 2:
        return
    distinct.sort(key=lambda skill: skill.place.path.parts)
    profiles = [profile(skill.description) for skill in distinct]
    holders: dict[str, list[int]] = defaultdict(list)
    for number, (skill, own) in enumerate(zip(distinct, profiles, strict=True)):
        terms = list(_rarest_terms(own, least)) if len(own) >= _FEWEST_TERMS else []
        rivals = {rival for term in terms for rival in holders[term][:_MOST_RIVALS_A_TERM]}
        scores = {rival: likeness(own, profiles[rival]) for rival in sorted(rivals)}
        if scores and scores[nearest := max(scores, key=scores.__getitem__)] >= least:
            yield _finding(skill, distinct[nearest], scores[nearest])
        for term in terms:
            holders[term].append(number)


def check_one(skill: NamedSkill, others: Iterable[NamedSkill], advice: bool) -> Iterator[Finding]:
    """With the most alike of all the others, since whichever of a pair is being edited can be mended."""
    own = profile(skill.description)
    if len(own) < _FEWEST_TERMS:
        return
    rivals = [other for other in others if other.name != skill.name]
    scored = ((likeness(own, profile(rival.description)), rival) for rival in rivals)
    score, nearest = max(scored, key=lambda pair: pair[0], default=(0.0, skill))
    if score >= (ALIKE if advice else NEARLY_SAME):
        yield _finding(skill, nearest, score)


def _rarest_terms(own: Profile, least: float) -> Iterator[str]:
    """Two texts that share none of these cannot be `least` alike, so most pairs are never compared."""
    rest = 1.0
    for term in sorted(sorted(own), key=own.__getitem__, reverse=True):
        if rest < least**2:
            return
        yield term
        rest -= own[term] ** 2


def _finding(skill: NamedSkill, rival: NamedSkill, score: float) -> Finding:
    rule = OVERLAP if score >= NEARLY_SAME else WEAK_OVERLAP
    message = (
        f"the description of `{skill.name}` is {score:.0%} like that of `{rival.name}` "
        f"({short_path(rival.place.path)}), so they compete for the same prompts"
    )
    return rule.at(
        skill.described_at or skill.place, message, "start each with what sets it apart, or merge them"
    )
