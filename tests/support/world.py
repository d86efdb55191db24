"""A throwaway home and project, with what tests need to fill them and to question agents about them."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from skillyard.agents import installed
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.live import mirror
from skillyard.agents.live.compare import differences
from skillyard.agents.live.launch import ask
from skillyard.agents.registry import AGENTS
from skillyard.util.executables import find_program

HAS_GIT = find_program("git") is not None
REPOSITORY = Path(__file__).parents[2]
PROGRAMS = Path(os.environ.get("SKILLYARD_TEST_AGENTS", REPOSITORY / ".agent-programs")) / "node_modules/.bin"
_INSTALLS = {name: installed.find(agent, {"PATH": str(PROGRAMS)}) for name, agent in AGENTS.items()}
_PINNED = {name: install.version for name, install in _INSTALLS.items() if install}


def program(agent_id):
    """The pinned install of an agent, never one from PATH."""
    return _required(PROGRAMS / AGENTS[agent_id].program)


def oldest_codex():
    return _required(PROGRAMS.parents[1] / "oldest/node_modules/.bin/codex")


def _required(path):
    if not path.exists():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"{path} is not installed: run .ci/install-agents")
    return path


def skill_text(name, description="Checks a release.", extra="", body="Follow the steps.\n"):
    """`extra` is further frontmatter, each line with its line end."""
    return f"---\nname: {name}\ndescription: {description}\n{extra}---\n{body}"


def write(path, content):
    """Writes bytes or text exactly as given, and anything else as JSON."""
    if not isinstance(content, str | bytes):
        content = json.dumps(content, indent=2)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_skill(folder, description="Checks a release.", extra="", *, name=None, body="Follow the steps.\n"):
    return write(folder / "SKILL.md", skill_text(name or folder.name, description, extra, body))


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(os.path.relpath(target, path.parent), target_is_directory=target.is_dir())


class World:
    def __init__(self, home, top):
        self.home = home
        self.top = top
        self.project = top / "project"
        self.cwd = self.project
        self.env = {}
        self.versions = dict(_PINNED)
        self.project.mkdir(parents=True, exist_ok=True)
        if HAS_GIT:
            subprocess.run(["git", "init", "--quiet", self.project], check=True, capture_output=True)

    def lift_limits(self):
        """Trusts the project, and has every agent show every description."""
        self.env |= dict.fromkeys(("SKILL_CHAR_BUDGET", "SLASH_COMMAND_TOOL_CHAR_BUDGET"), "900000")
        self.env |= {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
        settings = "model_context_window = 872000\nfeatures.omit_skill_descriptions = false\n"
        write(self.home / ".codex/config.toml", settings)

    def environment(self, **options):
        return AgentEnvironment(
            self.cwd, self.home, dict(self.env), self.top / "system", versions=self.versions, **options
        )

    def predict(self, agent_id, **options):
        return AGENTS[agent_id].predictor.predict(self.environment(**options))

    def states(self, agent_id, **options):
        """The state of each skill that is not built in, by name."""
        entries = self.predict(agent_id, **options).entries
        return {entry.name: entry.state for entry in reversed(entries) if entry.scope != "built-in"}

    def ask(self, agent_id, **options):
        """What the real program sends to its model."""
        return ask(AGENTS[agent_id], program(agent_id), self.environment(**options))

    def ask_in_mirror(self, agent_id, **options):
        """The same, asked the way `doctor --live` does."""
        agent, environment = AGENTS[agent_id], self.environment(**options)
        top = Path(tempfile.mkdtemp(dir=self.top))
        return ask(
            agent,
            program(agent_id),
            mirror.build(agent, environment, agent.predictor.predict(environment), top),
        )

    def confirmed(self, agent_id, **options):
        """The prediction, once the real program has agreed with it."""
        listing = self.predict(agent_id, **options)
        assert differences(listing, self.ask(agent_id, **options)) == []
        return listing
