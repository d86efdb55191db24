"""The server writes nothing. What a user asks it to change, the command line changes, with all its guards."""

import os
import sys
from pathlib import Path

from skillyard.errors import Refusal
from skillyard.util import programs
from skillyard.util.git import TOTAL_SECONDS


def skillyard(folder: Path, *arguments: str) -> programs.Finished:
    # Without -P, Python would import modules from the project's folder.
    command = [sys.executable, "-P", "-X", "utf8", "-m", "skillyard", *arguments]
    return programs.run(command, folder, os.environ, TOTAL_SECONDS)


def succeeded(done: programs.Finished) -> str:
    """What it printed. Raises with its message if it failed."""
    if done.status:
        raise Refusal(done.cut_short or done.last_words.removeprefix("Error: "))
    return done.out.strip()
