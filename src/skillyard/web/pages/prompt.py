"""What the hook would add to a prompt, and why."""

import json
from importlib.resources import files

from starlette.responses import Response

from skillyard.agents.agent import Agent
from skillyard.agents.protocol import PROMPT
from skillyard.agents.registry import AGENTS
from skillyard.briefing.catalog import Catalog
from skillyard.briefing.compose import DEFAULT_LIMIT, compose
from skillyard.briefing.mentions import Places
from skillyard.briefing.parts import Briefing
from skillyard.connection import connected
from skillyard.routing.index import Unusable
from skillyard.web.visit import Visit, route


def _form(visit: Visit) -> Response:
    return visit.show("prompt.html", agents=AGENTS.values() if visit.console.personal else [])


def _try(visit: Visit) -> Response:
    console = visit.console
    workspace = console.workspace.current()
    folder = str(console.root / workspace.path_of(visit["folder"].strip()))
    agent = AGENTS.get(visit["agent"]) if console.personal else None  # its settings lie in the home
    try:
        briefing = _briefing(visit, folder, agent)
    except Unusable:  # the damaged index is gone now
        briefing = _briefing(visit, folder, agent)
    return visit.show(
        "briefing.html",
        briefing=briefing,
        text=briefing.text if console.personal else console.shortened(briefing.text),
        entries={str(entry.file): entry for entry in workspace.items},
        unconnected=agent if agent and not connected.root_of(folder, agent.id) else None,
    )


def _briefing(visit: Visit, folder: str, agent: Agent | None) -> Briefing:
    root, prompt = str(visit.console.root), visit["prompt"]
    protocol = json.loads(files(agent.package).joinpath("hook.json").read_bytes()) if agent else {}
    limit = protocol["limits"][PROMPT] if agent else DEFAULT_LIMIT
    paths = Places(root, folder).in_prompt(prompt)
    with Catalog.open(root, folder, agent.id if agent else None, personal=visit.console.personal) as catalog:
        return compose(catalog, prompt, paths, limit=limit, skill_tool=protocol.get("skill_tool"))


ROUTES = [route("GET", "/prompt", _form), route("POST", "/prompt", _try)]
