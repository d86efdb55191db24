"""Completion in a real bash, set up as the manual says."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.world import write_skill

SCRIPT = """
eval "$(_SKILLYARD_COMPLETE=bash_source skillyard)"
COMP_WORDS=(skillyard "$@") COMP_CWORD=$#
_skillyard_completion skillyard
printf '%s\\n' "${COMPREPLY[@]}"
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs bash 4.4")
@pytest.mark.parametrize(
    ("typed", "offered"),
    [(["doc"], ["doctor"]), (["lint", "--agent", "co"], ["codex", "copilot"]), (["why", "no"], ["notes"])],
)
def test_completion(world, typed, offered):
    write_skill(world.project / ".agents/skills/notes")
    write_skill(world.project / ".agents/skills/hostile", name="no$(id)")
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    done = subprocess.run(
        ["bash", "-c", SCRIPT, "bash", *typed], cwd=world.project, env=env, capture_output=True, text=True
    )

    assert done.stdout.split() == offered
