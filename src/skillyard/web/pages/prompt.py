"""What the hook would add to a prompt, and why."""

from typing import NamedTuple

from starlette.responses import Response

from skillyard.agents.agent import Agent
from skillyard.agents.connection import connected
from skillyard.agents.protocol import PROMPT, load
from skillyard.agents.registry import AGENTS
from skillyard.search import words
from skillyard.search.ranking import MOST_OFFERS
from skillyard.web.visit import Visit, route
from skillyard.workspace.briefing import parts, records
from skillyard.workspace.briefing.catalog import Catalog, consult, search
from skillyard.workspace.briefing.compose import DEFAULT_LIMIT, compose
from skillyard.workspace.briefing.mentions import Places
from skillyard.workspace.briefing.parts import Briefing
from skillyard.workspace.briefing.records import Skill
from skillyard.workspace.briefing.view import BRIEFING, View

_MOST_CANDIDATES = 8
_MOST_WORDS = 12
_NEVER_OFFERED = {
    records.MANUAL_ONLY: "It is manual-only, so the hook brings it only if the prompt says `::{name}`.",
    records.DISABLED: "It is disabled.",
    records.BROKEN: "It cannot be read.",
}


class _Candidate(NamedTuple):
    """A skill that shares words with the prompt."""

    name: str
    in_heading: list[str]
    in_body: list[str]
    passed_over: str | None
    """Why, if it is."""


def _form(visit: Visit) -> Response:
    return visit.show("prompt.html", agents=AGENTS.values() if visit.console.personal else [])


def _try(visit: Visit) -> Response:
    console = visit.console
    inventory = console.inventory.current()
    folder = str(console.root / inventory.path_of(visit["folder"].strip()))
    agent = AGENTS.get(visit["agent"]) if console.personal else None  # its settings lie in the home
    briefing, candidates = _briefing(visit, folder, agent)
    return visit.show(
        "briefing.html",
        briefing=briefing,
        candidates=candidates,
        text=briefing.text if console.personal else console.shortened(briefing.text),
        entries={str(entry.file): entry for entry in inventory.items},
        unconnected=agent if agent and not connected.root_of(folder, agent.id) else None,
    )


def _briefing(visit: Visit, folder: str, agent: Agent | None) -> tuple[Briefing, dict[str, _Candidate]]:
    root, prompt = str(visit.console.root), visit["prompt"]
    protocol = load(agent.id) if agent else {}
    limit = protocol["limits"][PROMPT] if agent else DEFAULT_LIMIT
    paths = Places(root, folder).in_prompt(prompt)
    view = View(root, folder, agent.id if agent else None, visit.console.personal, BRIEFING)
    matches, _ = search(view, prompt, _MOST_CANDIDATES)

    def ask(catalog: Catalog) -> tuple[Briefing, dict[str, _Candidate]]:
        briefing = compose(catalog, prompt, paths, limit=limit, skill_tool=protocol.get("skill_tool"))
        offered = (part.file for part in briefing.parts if part.role == parts.OFFER)
        skills = filter(None, map(catalog.skill, (*offered, *(match.key for match in matches))))
        return briefing, {skill.file: _candidate(skill, prompt, briefing) for skill in skills}

    return consult(view, ask)


def _candidate(skill: Skill, prompt: str, briefing: Briefing) -> _Candidate:
    def shared_with(text: str) -> list[str]:
        terms = set(words.terms(text))
        return [
            word for word in dict.fromkeys(words.split(prompt)) if terms.intersection(words.terms_of(word))
        ]

    in_heading = shared_with(f"{skill.name} {skill.description}")
    in_body = [word for word in shared_with(skill.body or "") if word not in in_heading]
    return _Candidate(skill.name, in_heading[:_MOST_WORDS], in_body[:_MOST_WORDS], _why_not(skill, briefing))


def _why_not(skill: Skill, briefing: Briefing) -> str | None:
    roles = [part.role for part in briefing.parts if part.role not in (parts.RULE, parts.MEMORY)]
    if any(part.file == skill.file for part in briefing.parts):
        return None
    if skill.use in _NEVER_OFFERED:
        return _NEVER_OFFERED[skill.use].format(name=skill.name)
    if roles and parts.OFFER not in roles:
        return "The prompt asks for a skill by name, so no other is offered."
    if len(roles) == MOST_OFFERS:
        return f"At most {MOST_OFFERS} skills are offered, and others fit better."
    return "The match is too weak: its words are too common, or too small a part of the prompt."


ROUTES = [route("GET", "/prompt", _form), route("POST", "/prompt", _try)]
