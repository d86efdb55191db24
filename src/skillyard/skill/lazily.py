"""Regular expressions that are compiled on first use.

Most of the parsers' patterns serve only odd files, and compiling all of them is a sixth of a `lint` run.
"""

import re
from typing import Any, AnyStr, cast


class _Pattern:
    def __init__(self, source: Any, flags: int):
        self._arguments = source, flags

    def __getattr__(self, name: str) -> Any:
        value = getattr(re.compile(*self._arguments), name)
        setattr(self, name, value)
        return value


def compile(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Has the methods of a pattern, but cannot be passed to the functions of `re`."""
    return cast("re.Pattern[AnyStr]", _Pattern(source, flags))
