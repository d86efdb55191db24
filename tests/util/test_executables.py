import os
import sys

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
