import os

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("support")

from support.world import World  # noqa: E402

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def throwaway_home_between_tests(tmp_path_factory):
    """For the fixtures that several tests share."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        _move_home(tmp_path_factory, monkeypatch)
        yield


@pytest.fixture(autouse=True)
def throwaway_home(tmp_path_factory, monkeypatch):
    return _move_home(tmp_path_factory, monkeypatch)


def _move_home(tmp_path_factory, monkeypatch):
    """No test sees the real home, or variables that lead back to it."""
    home = tmp_path_factory.mktemp("home").resolve()
    prefixes = ("XDG_", "CLAUDE", "CODEX", "COPILOT", "GEMINI", "OPENCODE", "SKILL_", "SLASH_", "GIT_")
    prefixes += ("OPENAI_", "ANTHROPIC_", "AZURE_OPENAI_", "SKILLYARD_MODEL")
    for name in [name for name in os.environ if name.startswith(prefixes)]:
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    for name, folder in ("APPDATA", "Roaming"), ("LOCALAPPDATA", "Local"):
        monkeypatch.setenv(name, str(home / "AppData" / folder))
    if os.name == "nt":  # Git for Windows and some shells go by these.
        monkeypatch.setenv("HOMEDRIVE", home.drive)
        monkeypatch.setenv("HOMEPATH", str(home).removeprefix(home.drive))
    return home


@pytest.fixture
def world(throwaway_home, tmp_path_factory):
    return World(throwaway_home, tmp_path_factory.mktemp("world").resolve())
