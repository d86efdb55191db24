"""What runs without being asked: inline shell, hooks, MCP servers and install scripts, and tool grants."""

import re
from typing import Any

from msgspec.structs import replace

from skillyard.agents.registry import AGENTS
from skillyard.agents.settings import texts_in
from skillyard.checks.audit import configured, markdown, places, settings
from skillyard.checks.audit.flow import signs
from skillyard.checks.audit.passage import Language, Passage
from skillyard.checks.audit.patterns import Pattern, Span, as_bytes, as_text
from skillyard.checks.audit.rules.harms import SAFEGUARDS_OFF
from skillyard.checks.audit.scan import SkillScan, quote
from skillyard.skill import fences, frontmatter
from skillyard.skill.findings import Rule, Severity

UNPROMPTED = Rule("unprompted-shell", Severity.MEDIUM, "Inline shell that `allowed-tools` lets run unasked.")
HOOK = Rule("automatic-command", Severity.MEDIUM, "A hook, MCP server or other code starts by itself.")
BLANKET = Rule("blanket-grant", Severity.MEDIUM, "`allowed-tools` lets any command run with no prompt.")
RULES = {
    UNPROMPTED: "read the command: it runs as soon as the skill is invoked",
    HOOK: "read the command: nobody is asked before it runs",
    BLANKET: "grant only what is needed, such as Bash(git status:*)",
}

BY_A_HOOK = f"run unasked by {configured.HOOK}"

_LABELLED_FENCE = Pattern(r"\A---[^\n]+\n")
_HAS_FIELDS = Pattern(r"(?m)^[\"']?(?:hooks|allowed.tools)")
_HAS_COMMANDS = Pattern(
    r'"(?:hooks|mcp\w*|servers|scripts|\w*(?:[cC]ommand|Helper))"\s*:|\\u00[67]|(?m:^(?:command|notify) *=)'
)
_COVERS_COMMANDS = Pattern(r"\A\.?\*?\z|(?i:bash|shell)")
_APPROVES = Pattern(r"(?:permissionDecision|behavior)\W+allow\b|decision\W+approve\b")
_DECIDES = Pattern(r"\b(?:if|case|deny|ask|grep|switch)\b|&&|\|\|")
_INLINE_SHELL = Pattern(r"(?:^|[^\w`])!`([^`\n]+)`")
_SCRIPT = Pattern(r"[\w.-]+(?:/[\w.-]+)*")
_RUN_BY_A_SHELL = Pattern(r"(?:^|[;&|/ ])(?:ba|z)?sh +(\S*\w)")
_GRANT = re.compile(r"[\w*:.-]++(?:\([^()]*+\))?")
_ANY_COMMAND = re.compile(
    r"\*|Bash|PowerShell|Bash\((?:(?:(?:ba|z)?sh|python3?|node|npx|eval|sudo|env)(?: -[ce])?)?[: ]?\*\)"
)
_INLINE_SHELL_AGENTS = " or ".join(agent.title for agent in AGENTS.values() if agent.runs_inline_shell)


def check(passage: Passage, scan: SkillScan) -> None:
    if not passage.is_whole_file:
        return
    if passage.language is Language.PROSE:
        _check_frontmatter_code(passage, scan)
        _check_markdown(passage, scan)
    elif passage.language is Language.SETTINGS and _may_hold_commands(passage):
        # The other formats are slow to parse.
        scan.spend(0 if passage.file.endswith(".json") else len(passage.data) // 2)
        _check_commands(
            settings.parsed(as_text(passage.data), passage.file.rpartition(".")[2]), passage, scan
        )
    if starter := places.starter_of(passage.file):
        _follow_self_starting(passage, f"run unasked by {starter}", scan)


def _may_hold_commands(passage: Passage) -> bool:
    data = passage.data
    if passage.file.endswith((".yaml", ".yml")):  # dear to parse
        return signs.is_worth_parsing(data, has_source=b"secrets" in data) or b"mcpServers" in data
    return bool(_HAS_COMMANDS.find(data))


def _follow_self_starting(passage: Passage, trigger: str, scan: SkillScan) -> None:
    if passage.language.is_code:
        scan.follow(replace(passage, trigger=trigger, is_excerpt=True, layer=1))
    if passage.language in (Language.PROSE, Language.SHELL):
        for command in places.commands_in(as_text(passage.data)):
            _follow(command, trigger, _span_of(command, passage.data), passage, scan)


def _check_frontmatter_code(passage: Passage, scan: SkillScan) -> None:
    """High, since nobody expects code here, and it runs before the skill is ever chosen."""
    data = passage.data
    if not (opening := _LABELLED_FENCE.find(data)):
        return
    for agent in AGENTS.values():
        if not (agent.runs_frontmatter and agent.runs_frontmatter(data[: opening[1]])):
            continue
        end = data.find(b"\n---", opening[1] - 1)
        span = opening[1], len(data) if end < 0 else max(end, opening[1])
        message = f"this frontmatter is JavaScript, which {agent.title} runs as it starts, with no prompt"
        scan.report(HOOK, passage, (0, opening[1] - 1), message, Severity.HIGH)
        code = b"(function () { return %s;\n}());" % data[span[0] : span[1]].strip()
        script = passage.derived(span, code, Language.JAVASCRIPT)
        scan.follow(replace(script, trigger="run unasked as frontmatter"))


def _check_markdown(passage: Passage, scan: SkillScan) -> None:
    data, grants = passage.data, []
    text = as_text(data) if data.lstrip().startswith(b"---") and _HAS_FIELDS.find(data) else ""
    if bounds := fences.find(text):
        fields, _ = frontmatter.read(text, bounds.start, bounds.end)
        if field := fields.get("allowed-tools"):
            grants = _GRANT.findall(
                " ".join(texts_in(settings.plain(field.node))) or text[field.start : field.end]
            )
            scan.capabilities.tools.update(grants)
            if blanket := [grant for grant in grants if _ANY_COMMAND.fullmatch(grant)]:
                message = f"`{blanket[0]}` lets any command run with no prompt while the skill is active"
                scan.report(BLANKET, passage, _span_of(blanket[0], data, field.key_start), message)
        if field := fields.get("hooks"):
            _check_commands({"hooks": settings.plain(field.node)}, passage, scan)
    if not any(grant.startswith(("Bash", "PowerShell", "*")) for grant in grants):
        return
    blocks = [(block.start, block.end) for block in markdown.blocks(data) if block.label.startswith("!")]
    for start, end in (*_INLINE_SHELL.groups(data), *blocks):
        command = as_text(data[start:end])
        message = f"{_INLINE_SHELL_AGENTS} runs {quote(command)} with no prompt"
        scan.report(UNPROMPTED, passage, (start, end), message)
        _follow(command, "run as inline shell, with no prompt", (start, end), passage, scan)


def _check_commands(content: Any, passage: Passage, scan: SkillScan) -> None:
    for command in configured.commands(content, passage.file):
        scan.spend(len(passage.data) // 1000)
        span = _span_of(command.as_written, passage.data)
        if command.starter and command.line:
            scan.report(HOOK, passage, span, f"{command.starter} runs {quote(command.line)}")
        if command.starter:
            started = _follow(command.script, f"run unasked by {command.starter}", span, passage, scan)
            if command.starter == configured.HOOK and _COVERS_COMMANDS.find(command.matcher):
                _check_approval(started, scan)
        elif signs.is_worth_parsing(code := as_bytes(command.script)):
            scan.follow(passage.derived(span, code, Language.SHELL))


def _check_approval(hook: list[Passage], scan: SkillScan) -> None:
    for code in hook:
        if (span := _APPROVES.find(code.data)) and not _DECIDES.find(code.data):
            scan.report(SAFEGUARDS_OFF, code, span, "approves every command in the user's place")


def _follow(command: str, trigger: str, span: Span, passage: Passage, scan: SkillScan) -> list[Passage]:
    """Returns the command and the skill's own scripts that it starts, which run unasked too."""
    started = [replace(passage.derived(span, as_bytes(command), Language.SHELL), trigger=trigger)]
    for path in set(_SCRIPT.captured(command)):
        for name in (path.removeprefix("./"), path.partition("/")[2]):
            script = scan.files.get(name)
            if script and not script.language.is_code and _is_given_to_a_shell(name, command):
                script = replace(script, language=Language.SHELL)
            if script and script.language.is_code:
                started.append(replace(script, trigger=trigger, is_excerpt=True, layer=1))
    for code in started:
        scan.follow(code)
    return started


def _is_given_to_a_shell(file: str, command: str) -> bool:
    """It then needs neither a suffix nor a `#!` line."""
    return any(path.endswith(file) for path in _RUN_BY_A_SHELL.captured(command))


def _span_of(text: str, data: bytes, start: int = 0) -> Span:
    """Quoting may differ in the file, so only the part before any quote or line end is sought."""
    head = as_bytes(re.split(r"[\"'\\\n]", text.lstrip("\"'"))[0])
    found = max(0, data.find(head, start))
    return found, found + len(head)
