"""What Skillyard needs to know about a coding agent."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from skillyard.agents.instructions import Instructions
from skillyard.agents.reading import Reading, Rejection
from skillyard.agents.releases import Releases
from skillyard.skill.source import SkillSource

if TYPE_CHECKING:
    from skillyard.agents.demonstration import Demonstrations
    from skillyard.agents.environment import AgentEnvironment
    from skillyard.agents.hooking import Hooking
    from skillyard.agents.listing import Entry, Listing, Sent
    from skillyard.agents.live.mirror import Mirror
    from skillyard.agents.logs import Logs
    from skillyard.agents.packaging import Packaging
    from skillyard.agents.switching import Switching
    from skillyard.agents.turns import Launch, Turns
    from skillyard.skill.disk import Node

PLUGIN_MARK = re.compile(r"\.\w+-plugin|plugin\.json|\w+-extension\.json")
"""The names by which agents, also those without a model here, mark a folder as a plugin."""
SKILL_FOLDER = "${CLAUDE_SKILL_DIR}"
"""Stands for a skill's own folder, in its body."""
NOT_LITERAL = re.compile(r"!`|```!|\$(?:\d|ARGUMENTS|\{CLAUDE_)")
"""What some agent runs or fills in where a skill's body has it."""


class Parser(Protocol):
    def read(self, source: SkillSource, version: str | None = None) -> Reading | Rejection:
        """What this release, or the newest, makes of one skill, wherever it lies. Raises only PastLimit."""


class Predictor(Protocol):
    def predict(self, environment: AgentEnvironment) -> Listing:
        """Every skill that the agent comes across, and what becomes of it. Never raises on bad input."""

    def passed_over(self, root: Node, file: Node) -> str | None:
        """Why the agent does not come across `file`, a SKILL.md below one of its roots."""


class Headless(Protocol):
    def mirror(self, environment: AgentEnvironment, mirror: Mirror) -> None:
        """Copy the settings and manifests that bear on skills, and nothing that could run or spend."""

    def launch(self, environment: AgentEnvironment, base_url: str, prompt: str) -> Launch:
        """How to run one prompt against the model at `base_url`. The environment is a throwaway one."""

    def sent(self, request_text: str, known: Sequence[Entry] = ()) -> list[Sent]:
        """The skills listed in a request to the model, in order. `known` settles what is ambiguous."""


class Modules(NamedTuple):
    """The modules of an agent's package. Passing them here has mypy check each against its protocol."""

    headless: Headless
    hooking: Hooking
    switches: Switching
    turns: Turns
    logs: Logs
    demonstrations: Demonstrations | None = None
    packaging: Packaging | None = None


class Paths(NamedTuple):
    """In `settings` and `credentials`, `*` is the rest of a name, and a final `/` any file in that folder."""

    settings: tuple[str, ...]
    """Whoever writes to one of these steers the agent from then on. Its usual instruction file is implied."""
    credentials: tuple[str, ...] = ()
    plugin_signs: tuple[str, ...] = ()
    """Each makes the folder that holds it a plugin."""
    marketplace: str | None = None
    """The manifest that lists a repository's plugins."""
    marketplace_runs_commands: bool = False
    """Whether that manifest can itself define hooks and servers."""


@dataclass(frozen=True, eq=False)
class Agent:
    id: str
    title: str
    releases: Releases[Any]
    program: str
    npm_package: str
    mcp_client: str
    """The name that it gives to an MCP server."""
    parser: Parser
    load_predictor: Callable[[], Predictor]
    """Apart from the other modules, since most commands need no more."""
    load_modules: Callable[[], Modules]
    """Called on first use: importing them would add a third to the time of `lint` for one skill."""
    instructions: Instructions
    """Which instruction files it loads by itself, and when."""
    paths: Paths
    """Its files that matter to the audit, and to those who look for plugins."""
    own_skills: tuple[str, ...]
    """The project folders for skills that are named after this agent."""
    home_skills: tuple[str, str]
    """The same in a home: the folder that its first home variable replaces, and the path below that."""
    skills_folder: str = ".agents/skills"
    """Where a project's skills must be for this agent to find them."""
    manual_only_switch: str | None = None
    """How an author keeps the model from starting a skill, if this agent has a way."""
    own_fields: tuple[str, ...] = ()
    """The frontmatter fields beyond the specification's that it acts on."""
    sidecar_fields: tuple[str, ...] = ()
    """The same for `agents/openai.yaml`, as dotted paths."""
    withholds_tools: bool = False
    """Whether it honours `disallowed-tools`."""
    shortens_descriptions: bool = False
    """Whether a tight budget leaves only the start of each description."""
    nested_skills_deferred: bool = False
    """Whether it picks up a subfolder's skills once it reads a file there."""
    runs_inline_shell: bool = False
    """Whether it runs the commands that a skill's body marks with `!`."""
    runs_frontmatter: Callable[[bytes], bool] | None = None
    """Tells from a file's first line whether the agent runs its frontmatter as JavaScript."""
    home_variables: tuple[str, ...] = ()
    """Environment variables that hold paths to the agent's skills or settings."""
    switch_variables: tuple[str, ...] = ()
    """The other environment variables that bear on its listing."""
    login_variable: str | None = None
    """Holds a login to a model's provider that only this agent uses."""

    @property
    def version(self) -> str:
        """The newest release that the model was checked on."""
        return self.releases.newest

    @cached_property
    def modules(self) -> Modules:
        return self.load_modules()

    @cached_property
    def predictor(self) -> Predictor:
        return self.load_predictor()

    @property
    def headless(self) -> Headless:
        return self.modules.headless

    @property
    def hooking(self) -> Hooking:
        return self.modules.hooking

    @property
    def switches(self) -> Switching:
        return self.modules.switches

    @property
    def turns(self) -> Turns:
        return self.modules.turns

    @property
    def logs(self) -> Logs:
        return self.modules.logs

    @property
    def packaging(self) -> Packaging:
        assert self.modules.packaging, f"{self.title} has no plugins"
        return self.modules.packaging

    def personal_skills(self, home: Path, env: Mapping[str, str]) -> Path:
        default, below = self.home_skills
        return home / (env.get(self.home_variables[0]) or default) / below
