"""The state and cache folders, as `platformdirs` names them. It is too slow to import in the hook."""

import os
import sys


def state(name: str) -> str:
    return os.path.join(_own("XDG_STATE_HOME", ".local/state", "Library/Application Support"), name)


def cache(name: str) -> str:
    own = _own("XDG_CACHE_HOME", ".cache", "Library/Caches")
    return os.path.join(own, "Cache", name) if os.name == "nt" else os.path.join(own, name)


def _own(variable: str, usual: str, on_macos: str) -> str:
    home = os.path.expanduser("~")
    if os.name == "nt":
        variable, usual = "LOCALAPPDATA", "AppData/Local"
    chosen = os.environ.get(variable, "")
    default = os.path.join(home, on_macos if sys.platform == "darwin" else usual)
    return os.path.join(chosen if os.path.isabs(chosen) else default, "skillyard")
