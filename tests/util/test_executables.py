import os
import sys

import pytest

from skillyard.agents import installed
from skillyard.agents.registry import AGENTS
from skillyard.errors import UnusableInput
from skillyard.util import git
from skillyard.util.executables import find_program
from support.world import write


def test_the_working_folder_is_not_searched(tmp_path, monkeypatch):
    name = "tool.cmd" if os.name == "nt" else "tool"
    for folder in "", "bin", "installed":
        write(tmp_path / folder / name, "").chmod(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.pathsep.join(["", ".", "bin", str(tmp_path / "installed")]))
    assert find_program("tool") == tmp_path / "installed" / name
    assert find_program("tool", ".") is None


def test_windows_adds_an_ending_in_lower_case(tmp_path, monkeypatch):
    for name in "tool", "tool.exe":
        write(tmp_path / name, "").chmod(0o755)
    with monkeypatch.context() as patch:
        patch.setenv("PATHEXT", ".COM;.EXE")
        patch.setattr(sys, "platform", "win32")
        found = [find_program(name, str(tmp_path)).name for name in ("tool", "tool.exe")]
    assert found == ["tool.exe", "tool.exe"]


def test_git_is_not_taken_from_the_working_folder(tmp_path, monkeypatch):
    write(tmp_path / ("git.exe" if os.name == "nt" else "git"), "#!/bin/sh\n").chmod(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.pathsep.join(["", "."]))
    with pytest.raises(UnusableInput, match="not on PATH"):
        git.ask(tmp_path, "status")


@pytest.mark.parametrize("agent", AGENTS.values(), ids=AGENTS)
def test_an_agent_is_not_taken_from_the_working_folder(tmp_path, monkeypatch, agent):
    write(tmp_path / (agent.program + (".cmd" if os.name == "nt" else "")), "").chmod(0o755)
    monkeypatch.chdir(tmp_path)
    assert installed.find(agent, {"PATH": "."}) is None
    assert installed.find(agent, {"PATH": str(tmp_path)}).program.parent == tmp_path
