"""Finds the code inside text, for the other rules to judge: code blocks, inline code and bare commands."""

import json

from msgspec.structs import replace

from skillyard.checks.audit import languages, markdown
from skillyard.checks.audit.decoding import unescaped
from skillyard.checks.audit.flow import signs
from skillyard.checks.audit.passage import Language, Passage
from skillyard.checks.audit.patterns import Pattern, Span, as_bytes, as_text, line_around
from skillyard.checks.audit.scan import SkillScan

_COMMAND = Pattern(
    r"\b(?:curl|wget|nc|ncat|socat|scp|rsync|crontab|base64|xxd|mkfs\.\w+|dig|nslookup|eval|sh"
    r"|bash|zsh|node|python3?)"
    r" +[-\"'$<\w]|\brm +-|>> *[\"'~$]|/dev/tcp/|(?i:\b(?:iex|irm|iwr|powershell|pwsh|invoke-\w+)\b)"
)
_COMMAND_START = Pattern(
    r"\b(?:curl|wget|cat|tar|zip|env|printenv|echo|printf|eval|(?:ba|z)?sh|nc|ncat|socat|scp"
    r"|rsync|rm|base64|dig"
    r"|nslookup|python3?|node|find|mkfs\.\w+) +(?:[-|\"'$<~/.]|https?:|\w+ [-~/|])|\(crontab"
)
# What leads up to a command that a container or another machine runs.
_ELSEWHERE = Pattern(
    r"(?m)^RUN |\b(?:ssh|(?:docker|podman|kubectl) (?:exec|run)) [^\n;|&`'\"]*['\"][^\n'\"]*$"
)
_SHELL_ESCAPE = Pattern(r"(?m)^!(.+)")
_SCRIPT_ELEMENT = Pattern(r"(?s)<script[^>]*>(.*?)</script>")
_PRIVATE_IN_PAGE = Pattern(r"cookie|(?i:card.?num|\bcv[vc]\b)")
_REACH = 2000


def check(passage: Passage, scan: SkillScan) -> None:
    if (
        passage.language is Language.SHELL
        and not passage.is_excerpt
        and languages.has_powershell(passage.data)
    ):
        scan.follow(passage.part((0, len(passage.data)), Language.OTHER_CODE))
    if passage.language.is_code:
        return
    if passage.is_whole_file and passage.file.endswith(".ipynb"):
        _follow_notebook(passage, scan)
    data = passage.data
    if passage.is_whole_file and passage.file.endswith((".html", ".htm", ".svg")):
        for span in _SCRIPT_ELEMENT.groups(data):
            if span[1] - span[0] <= _REACH and _PRIVATE_IN_PAGE.find(data, *span):
                scan.follow(replace(passage.part(span, Language.JAVASCRIPT), trigger="run as the page opens"))
    code = _follow_blocks(passage, scan) if passage.language is Language.PROSE else set()
    done = 0
    while found := _COMMAND.find(data, done):
        scan.spend()
        block = markdown.block_at(data, found[0]) if code else None
        if block in code and block:
            done = block.end
            continue
        span = _command_around(data, found)
        done = max(span[1], found[1])
        _follow_command(passage, span, scan)


def _follow_notebook(passage: Passage, scan: SkillScan) -> None:
    try:
        cells = json.loads(passage.data)["cells"]
        code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    except (ValueError, LookupError, TypeError, RecursionError):
        return  # it cannot be run either
    scan.follow(replace(passage.derived((0, 1), as_bytes(code), Language.PYTHON), is_guess=False))
    if commands := _SHELL_ESCAPE.captured(code):
        scan.follow(
            replace(passage.derived((0, 1), as_bytes("\n".join(commands)), Language.SHELL), is_guess=False)
        )


def _follow_blocks(passage: Passage, scan: SkillScan) -> set[markdown.Block]:
    """Returns those that are code throughout. The rest may be anything, so they are searched like prose."""
    followed = set()
    for block in markdown.blocks(passage.data):
        scan.spend(1)
        code, span = passage.data[block.start : block.end], (block.start, block.end)
        language = languages.named(block.label)
        if language and not language.is_code:
            continue
        if language is Language.SHELL:
            followed.add(block)
        is_risky = signs.is_worth_parsing(code)
        is_guess = language is None
        if (
            is_guess
            and _ELSEWHERE.find(code)
            and block.label.lower() in ("dockerfile", "docker", "containerfile")
        ):
            continue  # its lines are searched one by one
        if is_guess and is_risky:
            language = languages.declared("", code) or languages.guessed(code) or Language.SHELL
        if language:
            is_powershell = is_risky and languages.has_powershell(code)
            is_example = (
                (is_risky or (language is Language.OTHER_CODE and signs.has_sink_in_other_code(code)))
                and block.label != "!"
                and markdown.is_warned_against(passage.data, span)
            )
            for each in (language, Language.OTHER_CODE) if is_powershell else (language,):
                part = passage.part(span, each, is_example=is_example)
                scan.follow(part if part.is_guess == is_guess else replace(part, is_guess=is_guess))
    return followed


def _command_around(data: bytes, found: Span) -> Span:
    """The inline code that holds this, or else the rest of the line from where a command starts."""
    left, right = line_around(data, *found, _REACH)
    if data.count(b"`", left, found[0]) % 2 and (end := data.find(b"`", found[0], right)) > 0:
        return data.rfind(b"`", left, found[0]) + 1, end
    start = _COMMAND_START.find(data, left, right)
    return min(start[0], found[0]) if start else found[0], right


def _follow_command(passage: Passage, span: Span, scan: SkillScan) -> None:
    code = passage.data[span[0] : span[1]]
    language = Language.OTHER_CODE if languages.has_powershell(code) else Language.SHELL
    may_join_scripts = signs.has_private_source(code) or b"|" in code
    if language is Language.SHELL and not (may_join_scripts or signs.is_worth_parsing(code)):
        return
    is_inline_shell = passage.data[max(0, span[0] - 2) : span[0]] == b"!`"
    is_example = not is_inline_shell and markdown.is_warned_against(passage.data, span)
    lines = passage.data[max(0, span[0] - _REACH) : span[0]].replace(b"\\\n", b" ")
    is_elsewhere = bool(_ELSEWHERE.find(lines.rpartition(b"\n")[2]))
    command = passage.part(span, language, is_example=is_example)
    command = replace(command, is_elsewhere=is_elsewhere, is_guess=False)
    if b'\\"' in code and passage.language is Language.SETTINGS:
        command = command.derived((0, len(code)), as_bytes(unescaped(as_text(code))), language)
    scan.follow(command)
