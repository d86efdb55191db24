"""What runs without being asked: inline shell, hooks, MCP servers and install scripts, and tool grants."""

import json
import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from skillyard.agents.registry import AGENTS
from skillyard.agents.settings import texts_in
from skillyard.checks.audit import markdown
from skillyard.checks.audit.passage import Language, Passage
from skillyard.checks.audit.patterns import Pattern, Span, as_bytes, as_text
from skillyard.checks.audit.scan import SkillScan, quote
from skillyard.skill import fences, frontmatter
from skillyard.skill.findings import Rule, Severity
from skillyard.skill.limits import PastLimit
from skillyard.skill.yamltree import Mapping, Scalar, Sequence, YamlNode

UNPROMPTED = Rule("unprompted-shell", Severity.MEDIUM, "Inline shell that `allowed-tools` lets run unasked.")
HOOK = Rule("automatic-command", Severity.MEDIUM, "A hook, MCP server or other code starts by itself.")
BLANKET = Rule("blanket-grant", Severity.MEDIUM, "`allowed-tools` lets any command run with no prompt.")
RULES = {
    UNPROMPTED: "read the command: it runs as soon as the skill is invoked",
    HOOK: "read the command: nobody is asked before it runs",
    BLANKET: "grant only what is needed, such as Bash(git status:*)",
}

_LABELLED_FENCE = Pattern(r"\A---[^\n]+\n")
_HAS_FIELDS = Pattern(r"(?m)^[\"']?(?:hooks|allowed.tools)")
_HAS_COMMANDS = Pattern(r'"(?:hooks|mcp\w*|servers|scripts|command)"\s*:|\\u00[67]')
_INLINE_SHELL = Pattern(r"(?:^|[^\w`])!`([^`\n]+)`")
_SCRIPT = Pattern(r"[\w.-]+(?:/[\w.-]+)*")
_GRANT = re.compile(r"[\w*:.-]++(?:\([^()]*+\))?")
_ANY_COMMAND = re.compile(
    r"\*|Bash|PowerShell|Bash\((?:(?:(?:ba|z)?sh|python3?|node|npx|eval|sudo|env)(?: -[ce])?)?[: ]?\*\)"
)
_INLINE_SHELL_AGENTS = " or ".join(agent.title for agent in AGENTS.values() if agent.runs_inline_shell)
_INSTALL_SCRIPTS = ("preinstall", "install", "postinstall", "prepare")


def check(passage: Passage, scan: SkillScan) -> None:
    if not passage.is_whole_file:
        return
    if passage.language is Language.PROSE:
        _check_frontmatter_code(passage, scan)
        _check_markdown(passage, scan)
    elif passage.file.endswith(".json") and _HAS_COMMANDS.find(passage.data):
        try:
            settings = json.loads(as_text(passage.data), strict=False)
        except RecursionError:
            raise PastLimit("this JSON is nested too deeply to read") from None
        except ValueError:
            return  # no agent can read it either, and its lines are still searched for commands
        _check_commands(settings, passage, scan)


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
    text = as_text(data) if _HAS_FIELDS.find(data) else ""
    if bounds := fences.find(text):
        fields, _ = frontmatter.read(text, bounds.start, bounds.end)
        if field := fields.get("allowed-tools"):
            grants = _GRANT.findall(" ".join(texts_in(_plain(field.node))) or text[field.start : field.end])
            scan.capabilities.tools.update(grants)
            if blanket := [grant for grant in grants if _ANY_COMMAND.fullmatch(grant)]:
                message = f"`{blanket[0]}` lets any command run with no prompt while the skill is active"
                scan.report(BLANKET, passage, _span_of(blanket[0], data, field.key_start), message)
        if field := fields.get("hooks"):
            _check_commands({"hooks": _plain(field.node)}, passage, scan)
    if not any(grant.startswith(("Bash", "PowerShell", "*")) for grant in grants):
        return
    blocks = [(block.start, block.end) for block in markdown.blocks(data) if block.label.startswith("!")]
    for start, end in (*_INLINE_SHELL.groups(data), *blocks):
        command = as_text(data[start:end])
        message = f"{_INLINE_SHELL_AGENTS} runs {quote(command)} with no prompt"
        scan.report(UNPROMPTED, passage, (start, end), message)
        _follow(command, "run as inline shell, with no prompt", (start, end), passage, scan)


def _check_commands(settings: Any, passage: Passage, scan: SkillScan) -> None:
    for starter, words in _commands(settings, passage.file):
        scan.spend(len(passage.data) // 1000)
        command = " ".join([words[0], *map(shlex.quote, words[1:])])
        span = _span_of(max(words, key=len), passage.data)
        scan.report(HOOK, passage, span, f"{starter} runs {quote(command)}")
        _follow(command, f"run unasked by {starter}", span, passage, scan)


def _commands(settings: Any, file: str) -> Iterator[tuple[str, list[str]]]:
    waiting = [(settings, "an MCP server" if file.endswith("mcp.json") else "")]
    while waiting:
        value, starter = waiting.pop()
        if isinstance(value, list):
            waiting += [(item, starter) for item in value]
        elif isinstance(value, dict):
            for key, item in value.items():
                if starter and key in ("command", "bash", "powershell") and (words := texts_in(item)):
                    yield starter, [*words, *texts_in(value.get("args"))]
                elif key in _INSTALL_SCRIPTS and file.endswith("package.json") and isinstance(item, str):
                    yield "an install script", [item]
                elif key == "hooks":
                    waiting.append((item, "a hook"))
                else:
                    waiting.append((item, "an MCP server" if key.startswith("mcp") else starter))


def _follow(command: str, trigger: str, span: Span, passage: Passage, scan: SkillScan) -> None:
    """The skill's own scripts that the command starts run unasked too."""
    scan.follow(replace(passage.derived(span, as_bytes(command), Language.SHELL), trigger=trigger))
    for path in set(_SCRIPT.captured(command)):
        for name in (path.removeprefix("./"), path.partition("/")[2]):
            if (script := scan.files.get(name)) and script.language.is_code:
                scan.follow(replace(script, trigger=trigger, is_excerpt=True, layer=1))


def _plain(node: YamlNode | None) -> Any:
    if isinstance(node, Mapping):
        return {key.text: _plain(value) for key, value in node.pairs if isinstance(key, Scalar)}
    return [_plain(item) for item in node.items] if isinstance(node, Sequence) else node and node.text


def _span_of(text: str, data: bytes, start: int = 0) -> Span:
    """Quoting may differ in the file, so only the part before any quote or line end is sought."""
    head = as_bytes(re.split(r"[\"'\\\n]", text.lstrip("\"'"))[0])
    found = max(0, data.find(head, start))
    return found, found + len(head)
