"""Where this installation's programs are."""

import shutil
import sysconfig
from pathlib import Path

from skillyard.agents.hooking import HOOK_PROGRAM, Programs
from skillyard.errors import UnusableInput


def installed() -> Programs:
    """The ones that belong to the running Python, whether or not they are on PATH."""
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    for folder in (*(sysconfig.get_path("scripts", scheme) for scheme in schemes), None):
        hook, server = (shutil.which(name, path=folder) for name in (HOOK_PROGRAM, "skillyard"))
        if hook and server:
            return Programs(Path(hook).absolute(), Path(server).absolute())
    raise UnusableInput(f"The program {HOOK_PROGRAM} is missing. Install Skillyard again.")
