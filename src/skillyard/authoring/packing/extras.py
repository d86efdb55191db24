"""What a plugin can hold besides skills, read from the files that the author names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import msgspec

from skillyard.agents.packaging import HOOK_EVENTS, HOOK_TYPES, HOOKS_FILE, PLUGIN_ROOT, ROOT_SPELLINGS, Json
from skillyard.agents.settings import read_json
from skillyard.authoring.packing.gathering import Part, further_folder
from skillyard.changes.content import File, snapshot
from skillyard.errors import UnusableInput
from skillyard.skill.findings import Finding, Place, Severity
from skillyard.util.wording import short_path

_BELOW_ROOT = re.compile(rf"{re.escape(PLUGIN_ROOT)}(?:\"/|/)([^\s\"';|&<>)]+)")
_QUOTED_BELOW_ROOT = re.compile(rf"\"{re.escape(PLUGIN_ROOT)}/([^\"]+)\"")


@dataclass(frozen=True)
class Extras:
    title: str | None = None
    version: str | None = None
    description: str | None = None
    author: str | None = None
    brand_color: str | None = None
    mcp: Path | None = None
    hooks: Path | None = None
    apps: Path | None = None
    logo: Path | None = None
    icon: Path | None = None
    screenshots: Sequence[Path] = ()
    include: Sequence[Path] = ()

    @property
    def pictures(self) -> list[Path]:
        return [path for path in (self.logo, self.icon, *self.screenshots) if path]

    @property
    def settings(self) -> list[Path]:
        return [path for path in (self.mcp, self.hooks, self.apps) if path]

    @property
    def hooks_file(self) -> Path | None:
        """Agents load the one in an included `hooks` folder too, so it gets the same checks."""
        included = [
            path.parent / HOOKS_FILE for path in self.include if HOOKS_FILE.startswith(f"{path.name}/")
        ]
        files = {path.resolve() for path in (self.hooks, *included) if path and path.is_file()}
        if len(files) > 1:
            raise UnusableInput(
                f"--hooks and --include give two different files for {HOOKS_FILE}. Merge them."
            )
        return files.pop() if files else None


class _Server(msgspec.Struct):
    type: str | None = None
    command: str | None = None
    url: str | None = None
    args: list[str] = []
    env: dict[str, str] = {}
    headers: dict[str, str] = {}


class _Hook(msgspec.Struct):
    type: str
    command: str = ""

    def __post_init__(self) -> None:
        if self.type == "command" and not self.command:
            raise ValueError("the hook has no `command`")


class _HookGroup(msgspec.Struct):
    hooks: list[_Hook]


class _App(msgspec.Struct):
    id: str


def part_at(path: Path) -> Part:
    if path.is_dir():
        return further_folder(path)
    if not isinstance(file := snapshot(real := path.resolve()), File):
        raise UnusableInput(f"{short_path(path)} does not exist.")
    return Part(path, {"": file}, [real], [], [])


def servers_in(path: Path) -> dict[str, Json]:
    """A plugin's server starts in any project, so `./x` can only mean a file of the plugin."""
    servers = _section(path, "mcpServers", _Server)
    for name, server in servers.items():
        if bool(server.get("command")) == bool(server.get("url")):
            raise UnusableInput(f"{short_path(path)}: the server {name} needs either a `command` or a `url`.")
        if server.pop("cwd", ".") not in (".", "./", PLUGIN_ROOT):
            raise UnusableInput(f"{short_path(path)}: not every agent honours `cwd`. Remove it from {name}.")
        server["type"] = server.get("type") or ("http" if server.get("url") else "stdio")
        if server.get("command"):
            words = [server["command"], *server.get("args", ())]
            server["command"], *server["args"] = (re.sub(r"^\./", f"{PLUGIN_ROOT}/", w) for w in words)
    return servers


def hooks_in(path: Path) -> Json:
    return _section(path, "hooks", list[_HookGroup])


def unknown_in_hooks(path: Path) -> Iterator[Finding]:
    """A near miss is an error. Any other name may be newer than Skillyard."""
    hooks, file = hooks_in(path), read_json(path)
    types = [hook["type"] for groups in hooks.values() for group in groups for hook in group["hooks"]]
    for what, names, known in ("event", list(hooks), HOOK_EVENTS), ("type", types, HOOK_TYPES):
        spellings = {name.lower(): name for name in known}
        for name in (name for name in dict.fromkeys(names) if name not in known):
            near = get_close_matches(name.lower(), spellings, n=1, cutoff=0.85)
            fix = f"write `{spellings[near[0]]}`" if near else "check it with `claude plugin validate`"
            reason = file.reason(f"`{name}` is no known hook {what}, and may never run", fix, name)
            severity = Severity.ERROR if near else Severity.WARNING
            yield Finding("unknown-hook", severity, Place(path, reason.line or 1), reason.text, fix)


def apps_in(path: Path) -> dict[str, Json]:
    return _section(path, "apps", _App)


def needed_by_servers(servers: dict[str, Json]) -> list[str]:
    words = [word for one in servers.values() for word in (one.get("command"), *one.get("args", ()))]
    return [word.partition(f"{PLUGIN_ROOT}/")[2] for word in words if word and f"{PLUGIN_ROOT}/" in word]


def needed_by_hooks(hooks: Json) -> list[str]:
    commands = (h.get("command", "") for groups in hooks.values() for group in groups for h in group["hooks"])
    text = "\n".join(commands)
    return _QUOTED_BELOW_ROOT.findall(text) + _BELOW_ROOT.findall(_QUOTED_BELOW_ROOT.sub("", text))


def _section(path: Path, key: str, shape: Any) -> Json:
    file = read_json(path, expand=lambda text: ROOT_SPELLINGS.sub(PLUGIN_ROOT, text))
    if file.problem:
        raise UnusableInput(f"{file.problem.text}.")
    if not (section := file.get(dict, key)):
        raise UnusableInput(f'{short_path(path)} must hold {{"{key}": {{...}}}}, with at least one entry.')
    for name, value in section.items():
        try:
            msgspec.convert(value, shape)
        except msgspec.ValidationError as error:
            raise UnusableInput(f"{short_path(path)}: {name}: {error}.") from None
    return section
