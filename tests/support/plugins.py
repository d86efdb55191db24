"""The plugin commands of the real agents."""

import subprocess

from skillyard.agents.live import launch, standin
from support.world import program


def agent_command(world, agent_id, *arguments):
    """Runs in the throwaway home, with the stand-in as its proxy."""
    with standin.stand_in() as model:
        return subprocess.run(
            [program(agent_id), *arguments],
            cwd=world.cwd,
            env=launch.offline_environment(world.environment(), proxy=model.url),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=launch.TIMEOUT_SECONDS,
        )
