"""What the hook would add to a prompt, and why."""

from starlette.responses import Response

from skillyard.agents.agent import Agent
from skillyard.agents.connection import connected
from skillyard.agents.protocol import PROMPT, load
from skillyard.agents.registry import AGENTS
from skillyard.search.index import Unusable
from skillyard.web.visit import Visit, route
from skillyard.workspace.briefing.catalog import Catalog
from skillyard.workspace.briefing.compose import DEFAULT_LIMIT, compose
from skillyard.workspace.briefing.mentions import Places
from skillyard.workspace.briefing.parts import Briefing


def _form(visit: Visit) -> Response:
    return visit.show("prompt.html", agents=AGENTS.values() if visit.console.personal else [])


def _try(visit: Visit) -> Response:
    console = visit.console
    inventory = console.inventory.current()
    folder = str(console.root / inventory.path_of(visit["folder"].strip()))
    agent = AGENTS.get(visit["agent"]) if console.personal else None  # its settings lie in the home
    try:
        briefing = _briefing(visit, folder, agent)
    except Unusable:  # the damaged index is gone now
        briefing = _briefing(visit, folder, agent)
    return visit.show(
        "briefing.html",
        briefing=briefing,
        text=briefing.text if console.personal else console.shortened(briefing.text),
        entries={str(entry.file): entry for entry in inventory.items},
        unconnected=agent if agent and not connected.root_of(folder, agent.id) else None,
    )


def _briefing(visit: Visit, folder: str, agent: Agent | None) -> Briefing:
    root, prompt = str(visit.console.root), visit["prompt"]
    protocol = load(agent.id) if agent else {}
    limit = protocol["limits"][PROMPT] if agent else DEFAULT_LIMIT
    paths = Places(root, folder).in_prompt(prompt)
    with Catalog.open(root, folder, agent.id if agent else None, personal=visit.console.personal) as catalog:
        return compose(catalog, prompt, paths, limit=limit, skill_tool=protocol.get("skill_tool"))


ROUTES = [route("GET", "/prompt", _form), route("POST", "/prompt", _try)]
