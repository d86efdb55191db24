"""What each agent makes of an open skill: a line of verdicts, the model's text, and where that is cut."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from skillyard.agents.agent import Agent
from skillyard.agents.basis import Basis
from skillyard.agents.listing import LISTED, Listing, Scope, State
from skillyard.checks.lint.files import NamedSkill
from skillyard.doctor.chain import Chain, trace
from skillyard.doctor.cuts import lost_span
from skillyard.doctor.survey import Skill, Survey
from skillyard.lsp.buffers import Buffer
from skillyard.lsp.desk import Desk, agents_of
from skillyard.lsp.findings import SOURCE
from skillyard.skill.document import Document
from skillyard.skill.findings import Place
from skillyard.skill.source import identity
from skillyard.util.wording import fenced, joined, printable, printable_lines

_FIELDS_IN_LISTINGS = ("name", "description", "when_to_use")


@dataclass(frozen=True)
class Verdict:
    chain: Chain
    listing: Listing
    basis: Basis

    @property
    def state(self) -> str:
        return self.chain.entry.label + ("" if self.basis.is_verified else " (unverified)")

    @property
    def label(self) -> str:
        return f"{self.chain.agent.title}: {self.state}"

    @property
    def tokens(self) -> int:
        return self.listing.tokens_of(self.chain.entry.size)


class Documented(NamedTuple):
    """What an editor does, going by its documentation."""

    title: str
    state: str
    meaning: str


@dataclass(frozen=True)
class Verdicts:
    each: list[Verdict]
    documented: list[Documented]
    setting: str
    """Where the agents run. Empty at the project's root."""
    tokens_in_use: int
    others: list[NamedSkill]
    """The project's other skills, for the rules that compare skills."""


def of_file(desk: Desk, skill_file: Path) -> Verdicts | None:
    """None for a skill that is not on the disk yet, or that no search comes across."""
    start = desk.start_for(skill_file)
    survey = desk.survey(start)
    if not (skill := skill_at(survey, skill_file)):
        return None
    sizes = skill.sizes()
    others = [other for other in survey.skills if other is not skill and other.scope is skill.scope]
    named = list(_named(others)) if skill.scope is Scope.PROJECT else []
    return Verdicts(*judged(desk, start, skill), sizes.tokens()["body"] if sizes else 0, named)


def judged(desk: Desk, start: Path, skill: Skill) -> tuple[list[Verdict], list[Documented], str]:
    """With the setting that they hold in. A collection's skill is judged as its users get it."""
    trial = desk.as_installed(start) if skill.item and not skill.item.is_attached else None
    if trial and (installed := skill_at(trial, skill.file.path)):
        return _of_skill(trial, installed), [], "As installed in an empty project"
    documented = []
    for editor, seen in desk.sightings(start).items():
        if one := seen.get(skill.file.real):
            state = "found" if one.state is State.FULL else one.state
            meaning = f"going by its documentation, {one.reason or 'it finds the skill'}"
            documented.append(Documented(editor.title, f"{state} (unverified)", meaning))
    survey = desk.survey(start)
    folder = survey.project.path_of(survey.environment.cwd)
    return _of_skill(survey, skill), documented, f"Started in {printable(folder)}/" if folder else ""


def skill_at(survey: Survey, skill_file: Path) -> Skill | None:
    real = os.path.realpath(skill_file)
    for skill in survey.skills:
        if real in (skill.file.real, *(entry.file.real for entry in skill.entries.values() if entry.file)):
            return skill
    return None


def _of_skill(survey: Survey, skill: Skill) -> list[Verdict]:
    listings = {agent: survey.listings[agent] for agent in agents_of(survey.project)}
    return [Verdict(trace(skill, agent, one), one, survey.bases[agent]) for agent, one in listings.items()]


def lenses(buffer: Buffer, document: Document | None, verdicts: Verdicts) -> list[types.CodeLens]:
    """In two lines, since an editor cuts off a long one."""
    fields = document.fields if document else {}

    def above(key: str, title: str) -> types.CodeLens:
        start = fields[key].key_start if key in fields else 0
        return types.CodeLens(buffer.span(start, start), types.Command(title, ""))

    context = [verdicts.setting] if verdicts.setting else []
    states = [above("description", verdict.label) for verdict in verdicts.each]
    states += [above("description", f"{one.title}: {one.state}") for one in verdicts.documented]
    return states + [above("name", title) for title in (*context, f"Costs {_cost(verdicts)}")]


def hover(document: Document | None, verdicts: Verdicts, offset: int) -> str | None:
    """Markdown, on the fields that a listing is made from, or on the first line where there are none."""
    fields = [document.fields[key] for key in _FIELDS_IN_LISTINGS if document and key in document.fields]
    if not any(field.key_start <= offset <= field.end for field in fields) and offset > len("---"):
        return None
    alike: dict[tuple[str, str], list[Verdict]] = {}
    for verdict in verdicts.each:
        alike.setdefault((verdict.chain.verdict, _details(verdict.chain)), []).append(verdict)
    parts = []
    for (outcome, details), group in alike.items():
        titles = joined([verdict.chain.agent.title for verdict in group])
        parts.append(f"**{titles}**: {escaped(outcome)}\n\n{details}")
    parts += [f"**{one.title}**: {escaped(one.meaning)}" for one in verdicts.documented]
    parts += [escaped(doubt) for verdict in verdicts.each if (doubt := verdict.basis.doubt)]
    start = f"{escaped(verdicts.setting)}:\n\n" if verdicts.setting else ""
    costs = "\n".join(f"- {_budget(verdict)}" for verdict in verdicts.each)
    return start + "\n\n".join([*parts, f"**Cost**: {_cost(verdicts)}\n\n{costs}"])


def cuts(document: Document | None, verdicts: Verdicts | None) -> dict[tuple[int, int], list[Agent]]:
    """Who loses each span. Verdicts on an earlier text serve for as long as the shown part is the same."""
    found: dict[tuple[int, int], list[Agent]] = {}
    for verdict in verdicts.each if verdicts else ():
        if document and (span := lost_span(document, verdict.chain.entry)):
            found.setdefault(span, []).append(verdict.chain.agent)
    return found


def cut_diagnostic(buffer: Buffer, span: tuple[int, int], agents: list[Agent]) -> types.Diagnostic:
    return types.Diagnostic(
        buffer.span(*span),
        f"In {_titles(agents)} the description is cut here, so the model does not get the rest.",
        severity=types.DiagnosticSeverity.Hint,
        code="cut",
        source=SOURCE,
        tags=[types.DiagnosticTag.Unnecessary],
    )


def cut_hint(buffer: Buffer, span: tuple[int, int], agents: list[Agent]) -> types.InlayHint:
    return types.InlayHint(buffer.position(span[0]), f"✂ {_titles(agents)}")


def escaped(text: str) -> str:
    """A skill's words stay words in Markdown, and load no image."""
    return re.sub(r"[\\`*_\[\]<>&~|#$]", r"\\\g<0>", printable(text))


def _titles(agents: list[Agent]) -> str:
    return joined([agent.title for agent in agents])


def _details(chain: Chain) -> str:
    broken = [link for link in chain.links if not link.holds]
    parts = [escaped(f"Why: {link.text}" + (f" (fix: {link.fix})" if link.fix else "")) for link in broken]
    if chain.entry.state in LISTED:
        entry = chain.entry
        text = printable_lines(f"{entry.name}: {entry.shown}" if entry.shown else entry.name)
        parts.insert(0, fenced(text, "text"))
    return "\n\n".join(parts)


def _cost(verdicts: Verdicts) -> str:
    if not verdicts.each:  # what an editor lists is not known
        return f"about {verdicts.tokens_in_use:,} tokens on use"
    tokens = sorted({verdict.tokens for verdict in verdicts.each if verdict.tokens}) or [0]
    listed = f"{tokens[0]:,}–{tokens[-1]:,}" if len(tokens) > 1 else f"{tokens[0]:,}"
    return f"about {listed} tokens a request, {verdicts.tokens_in_use:,} on use"


def _budget(verdict: Verdict) -> str:
    budget = verdict.listing.budget
    limit = (
        f"of {budget.limit:,} {budget.unit}" if budget.limit is not None else f"{budget.unit}, with no limit"
    )
    own = f"{verdict.chain.agent.title}: about {verdict.tokens:,} tokens"
    return f"{own}. All skills use {budget.used:,} {limit}."


def _named(skills: Iterable[Skill]) -> Iterator[NamedSkill]:
    for skill in skills:
        if (document := skill.document) and not skill.is_command:
            path = skill.file.path
            description = "" if document.is_manual_only else document.description or ""
            yield NamedSkill(document.name, Place(path), identity(path, document.source.data), description)
