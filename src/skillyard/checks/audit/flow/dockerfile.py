"""A Dockerfile as the shell code that it runs. Every byte keeps its place."""

import re

from skillyard.checks.audit.patterns import Pattern

NAME = Pattern(r"(?i)(?:^|[/.])(?:docker|container)file(?:[._-][^/]*)?$")

_RUNS = re.compile(
    rb"(?im)(?<!\\\n)^(?P<keyword>[ \t]*+(?:ONBUILD[ \t]++)?(?:RUN|CMD|ENTRYPOINT|HEALTHCHECK)(?=[ \t\\])"
    rb"(?:[ \t]|\\\n|--\S++|CMD\b)*+)(?P<list>\[[ \t]*+\"(?:\\\n|.)*+)?(?P<script>(?=<<))?"
)
_STRING_OR_MARK = re.compile(rb'("(?:[^"\\]|\\.)*+"?)|[\[\],]', re.DOTALL)
_INSTRUCTIONS = re.compile(
    rb"(?i)(?:\s++|#.*+|(?:ADD|ARG|CMD|COPY|ENTRYPOINT|ENV|EXPOSE|FROM|HEALTHCHECK|LABEL|MAINTAINER|ONBUILD"
    rb"|RUN|SHELL|STOPSIGNAL|USER|VOLUME|WORKDIR)(?=[ \t\\])"
    rb"(?:\\[ \t]*+\n(?:[ \t]*+(?:#.*+)?\n)*+|<<-?[\"']?(\w++)(?s:.*?)(?:\n\t*+\1(?=\n)|\Z)|.)*+)"
)


def as_shell(data: bytes) -> bytes:
    return _RUNS.sub(_command, data)


def has_only_instructions(data: bytes) -> bool:
    """Otherwise it may be a script that only goes by the name."""
    return not _INSTRUCTIONS.sub(b"", data)


def _command(run: re.Match[bytes]) -> bytes:
    blank = re.sub(rb"[^\\\n]|\\(?!\n)", b" ", run["keyword"])
    if run["list"]:
        return blank + _STRING_OR_MARK.sub(lambda found: found[1] or b" ", run["list"])
    return blank if run["script"] is None else b"sh" + blank[2:]
