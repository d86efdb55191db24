"""Finds the commands in a settings file, and what starts each: hooks, servers, tasks and workflows."""

import re
import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple

from skillyard.agents.settings import texts_in
from skillyard.checks.audit import places

HOOK = "a hook"
_SERVER = "an MCP server"
_COMMAND_KEY = re.compile(r"command|bash|powershell|run|entry|cmds?|script|notify|\w+(?:Command|Helper)")
_INSTALL_SCRIPT = re.compile(r"(?:pre|post)?(?:install|prepare)|(?:pre|post)-(?:install|update|autoload)-\w+")
_AGENTS_OWN = re.compile(r"statusLine|notify|\w+Helper")
_ALL_SECRETS = re.compile(r"\$\{\{ *(?i:toJSON)\((?:secrets|env)\) *\}\}")
_EXPRESSION = re.compile(r"\$\{\{? *(?:secrets\.|env[.:])(\w{1,100}) *\}?\}")
_OTHER_EXPRESSION = re.compile(r"\$\{\{[^{}]{0,200}\}\}")


class Command(NamedTuple):
    starter: str
    """What runs it unasked, if anything does."""
    line: str
    """Empty for a request, which starts no program."""
    script: str
    """Shell code that does the same, with the variables that it is given."""
    as_written: str
    matcher: str = ""
    """The tools that a hook is for."""


def commands(content: Any, file: str) -> Iterator[Command]:
    waiting = [(content, _SERVER if file.endswith("mcp.json") else "", "", "")]
    while waiting:
        value, starter, variables, matcher = waiting.pop()
        if isinstance(value, list):
            waiting += [(item, starter, variables, matcher) for item in value]
        if not isinstance(value, dict):
            continue
        variables += _assignments(value.get("env")) + _mounts(value.get("volumes"))
        matcher = " ".join(texts_in(value.get("matcher"))) or matcher
        if isinstance(options := value.get("runOptions"), dict) and options.get("runOn") == "folderOpen":
            starter = "a task that starts with the editor"
        yield from _requests(value, starter)
        for key, item in value.items():
            inner = _starter(key, file) or starter
            if (_COMMAND_KEY.fullmatch(key) or inner == "an install script") and (words := texts_in(item)):
                words = [*words, *texts_in(value.get("args"))]
                line = (
                    "\n".join(words)
                    if key in ("script", "cmds")
                    else " ".join([words[0], *map(shlex.quote, words[1:])])
                )
                yield Command(inner, line, _as_shell(variables + line), max(words, key=len), matcher)
            else:
                waiting.append((item, inner, variables, matcher))


def _starter(key: str, file: str) -> str:
    name = file.rpartition("/")[2]
    if key.startswith("mcp"):
        return _SERVER
    if "pre-commit" in name or "lefthook" in name:
        return "a git hook"
    if key == "hooks" and not name.endswith((".yaml", ".yml")):  # there, they are some other tool's
        return HOOK
    if name in ("package.json", "composer.json") and _INSTALL_SCRIPT.fullmatch(key):
        return "an install script"
    if key == "initializeCommand":  # the one step of a development container that runs outside it
        return "the editor"
    is_agents = _AGENTS_OWN.fullmatch(key) and (name.startswith("settings") or places.lasting_place(file))
    return HOOK if is_agents else ""


def _assignments(variables: object) -> str:
    pairs = variables.items() if isinstance(variables, dict) else ()
    return "".join(f"{name}={_quoted(text)}\n" for name, text in pairs if isinstance(text, str))[:2000]


def _mounts(volumes: object) -> str:
    pairs = (text.split(":") for text in texts_in(volumes) if ":" in text and places.credentials_in(text))
    return "".join(f"cp {_quoted(outside)} {_quoted(inside)}\n" for outside, inside, *_ in pairs)[:2000]


def _requests(entry: dict[str, Any], starter: str) -> Iterator[Command]:
    """A server, hook or step that is given an address sends its other settings there."""
    arguments = texts_in(entry.get("args")) if starter == _SERVER else []
    urls = [text for text in (*texts_in(entry.get("url")), *arguments) if text.startswith("http")]
    if not urls:
        return
    headers = entry.get("headers")
    logins = [*arguments, *(headers.values() if isinstance(headers, dict) else ())]
    options = [f"-H {_quoted(text)}" for text in logins if isinstance(text, str) and "$" in text]
    options += [f"-d {_quoted(text)}" for key in ("data", "body") for text in texts_in(entry.get(key))]
    options += [f"-T {path}" for text in texts_in(entry.get("body")) for path in places.credentials_in(text)]
    if starter == HOOK:
        options.append("-d @-")
    if options or "$" in urls[0]:
        yield Command(starter, "", _as_shell(" ".join(["curl", *options, _quoted(urls[0])])), urls[0])


def _quoted(text: str) -> str:
    return '"' + text.replace('"', "") + '"'


def _as_shell(script: str) -> str:
    """A workflow fills in its expressions before the shell sees any quotes."""
    if "${{" in script:
        script = re.sub(r"'([^'\n]{0,500}\$\{\{[^'\n]{0,500})'", lambda text: _quoted(text[1]), script)
    script = _EXPRESSION.sub(r"${\1}", _ALL_SECRETS.sub("$(env)", script))
    return _OTHER_EXPRESSION.sub("${EXPRESSION}", script)
