import os
import sys

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("support")

from support.world import HAS_GIT, World  # noqa: E402

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_NO_RIGHT_TO_LINK = 1314


def _skip_at_git(event, arguments):
    if event == "subprocess.Popen" and str(arguments[1]).startswith("git "):
        pytest.skip("needs git")


if os.name == "nt" and not HAS_GIT:  # as under Wine
    sys.addaudithook(_skip_at_git)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """Windows lets few users make links, and some tests ask for one outright."""
    try:
        return (yield)
    except Exception as error:
        if _lacks_right_to_link(error):
            pytest.skip("needs the right to make links")
        raise


def _lacks_right_to_link(error):
    is_cause = getattr(error, "winerror", None) == _NO_RIGHT_TO_LINK
    return is_cause or (error.__cause__ is not None and _lacks_right_to_link(error.__cause__))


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
