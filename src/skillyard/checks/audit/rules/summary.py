"""Collects capabilities from code by patterns, since most code is never parsed."""

import re
from contextlib import suppress

from skillyard.checks.audit import hosts, places
from skillyard.checks.audit.flow import signs
from skillyard.checks.audit.passage import Language, Passage
from skillyard.checks.audit.patterns import Pattern, as_text
from skillyard.checks.audit.scan import SkillScan
from skillyard.skill import openai_yaml
from skillyard.skill.limits import PastLimit
from skillyard.skill.source import OPENAI_FILE

# Each closing mark is optional, so that every attempt succeeds and the time stays linear.
_NOT_COMMANDS = re.compile(
    r"""<<-?\ ?['"]?(?P<end>[A-Z_]{2,20}+)(?s:.*?)(?:\n[ \t]{0,20}(?P=end)\b|\Z)"""
    r"""|'[^']*+'?|"(?:[^"\\]|\\.)*+"?"""
    r"|(?<!\S)\#[^\n]*+|\\\n|<[\w -]{1,40}>|\$?\(\([^()]*+|=\([^()]*+|\[\[?\ [^\]\n]*+"
)
_PROGRAM = re.compile(
    r"(?:^\(?|[|;&]|[$<\s]\()[ \t]{0,40}+(?:(?:\$|then|do|else|if|!|time|exec|xargs"
    r"|sudo(?:\ -[ugCDhpRT]\ [^\s;|&]{1,40}+|\ -[\w=-]{1,40}+){0,5}+"
    r"|timeout(?:\ -[sk]\ \w{1,9}+|\ -[\w=-]{1,40}+){0,5}+\ [\d$_][^\s;|&]{0,40}+"
    r"|while|until|elif|nohup|env|\{|\w{1,40}=[^\s(;`]{0,80}+)\ {1,9}){0,5}+"
    r"([a-z][\w.+-]{0,40}+)(?=[ \t;]|$)(?![ \t]{0,9}[=(:])",
    re.MULTILINE,
)
_SUBSTITUTION = re.compile(r"(?<!\\)\$\((?!\()[^()\"]{0,200}+")
_BACKQUOTED = re.compile(r"(?<!\\)`([^`\n]{1,200}+)`")
_LEADING_ASSIGNMENTS = re.compile(
    r"(?m)(?:^|(?<=[;&|]))(?:[ \t]{0,40}+\w{1,40}+=(?:\$\([^()\n]{0,200}+\)|[^\s(;]{0,80}+)){1,5}+(?= +[a-z])"
)
_CASE_LABEL = re.compile(r"^[ \t]{0,40}+[\w*.|-][\w*.| -]{0,200}+\)", re.MULTILINE)
_FUNCTION = re.compile(r"^[ \t]{0,40}+(?:function )?([\w-]{1,60}+) ?\(\)", re.MULTILINE)
_BUILT_IN = frozenset({
    "alias", "break", "case", "cd", "continue", "declare", "do", "done", "echo", "elif", "else", "esac",
    "exit", "export", "false", "fi", "for", "function", "if", "in", "local", "popd", "printf", "pushd",
    "read", "readonly", "return", "set", "shift", "shopt", "test", "then", "trap", "true", "unset", "until",
    "wait", "while",
})  # fmt: skip
_SHELL_VARIABLE = re.compile(r"\$\{?([A-Z][A-Z0-9_]{1,80}+)")
_ASSIGNED = re.compile(r"\b([A-Z][A-Z0-9_]{1,80}+)(?:=(?!\"?\$\{?\1)|(?= in ))")
_VARIABLE = Pattern(
    r"(?:environ(?:\.get\(|\[)|[gG]etenv\(|\benv(?:\.get\(|\[)|ENV\[)\s*[\"'](\w+)"
    r"|(?:process\.env\.|\$env:)(\w+)"
)
_STARTED = Pattern(
    r"(?:subprocess\.\w+|os\.(?:system|popen)|\b(?:exec|execFile|spawn)Sync|\bspawn"
    r"|\bexecFile)\(\s*\[?\s*f?[\"'`]([a-z][\w.+-]*)"
)
_COMMENT = re.compile(rb"^[ \t]{0,80}+(?:#|//|\*)[^\n]*+", re.MULTILINE)
_NOT_CONTACTED = re.compile(
    r"(?:^|\.)(?:w3\.org|openxmlformats\.org|json-schema\.org|purl\.org)$|^schemas?\."
)


def check(passage: Passage, scan: SkillScan) -> None:
    if passage.is_whole_file and passage.file == "/".join(OPENAI_FILE) and b"dependencies" in passage.data:
        with suppress(PastLimit):  # no agent reads such a file either
            scan.capabilities.servers.update(openai_yaml.mcp_servers(as_text(passage.data)))
    if not passage.language.is_code or passage.is_example:
        return
    data, found = passage.data, scan.capabilities
    if b"://" in data and signs.uses_network(data):
        named = hosts.in_code(_COMMENT.sub(b"", data))
        found.hosts.update(host for host in named if not _NOT_CONTACTED.search(host))
    if signs.has_private_source(data):
        found.paths.update(places.credentials_in(data), places.project_secrets_in(data))
    if passage.language is Language.SHELL:
        text = as_text(data)
        commands = _CASE_LABEL.sub("", _NOT_COMMANDS.sub(_commands_inside, _without_backquotes(text)))
        if "=$(" in commands:  # a command may follow the assignment
            commands = _LEADING_ASSIGNMENTS.sub(r"\g<0>;", commands)
        commands = commands.replace(")", " )")
        programs = set(_PROGRAM.findall(commands)) - _BUILT_IN
        found.programs.update(programs.difference(_FUNCTION.findall(text)) if "()" in text else programs)
        if "$" in text:
            found.variables.update(set(_SHELL_VARIABLE.findall(text)).difference(_ASSIGNED.findall(text)))
    else:
        if b"nv" in data or b"ENV[" in data:
            found.variables.update(_VARIABLE.captured(data))
        if any(word in data for word in (b"subprocess.", b"os.", b"Sync", b"spawn", b"execFile")):
            found.programs.update(_STARTED.captured(data))


def _without_backquotes(text: str) -> str:
    return _BACKQUOTED.sub(r"$(\1)", text) if "`" in text else text


def _commands_inside(text: re.Match[str]) -> str:
    """Double quotes and tests hold no commands but those in `$(…)`."""
    if text[0] == "\\\n":
        return " "
    inner = _SUBSTITUTION.findall(text[0]) if text[0].startswith(('"', "[")) else []
    return "_" + "".join(f" {_NOT_COMMANDS.sub('_', command)}) _" for command in inner)
