"""Where this installation's programs are."""

import sysconfig

from skillyard.agents.hooking import HOOK_PROGRAM, Programs
from skillyard.errors import UnusableInput
from skillyard.util.executables import find_program


def installed() -> Programs:
    """The ones that belong to the running Python, whether or not they are on PATH."""
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    for folder in (*(sysconfig.get_path("scripts", scheme) for scheme in schemes), None):
        hook, server = (find_program(name, folder) for name in (HOOK_PROGRAM, "skillyard"))
        if hook and server:
            return Programs(hook, server)
    raise UnusableInput(f"The program {HOOK_PROGRAM} is missing. Install Skillyard again.")
