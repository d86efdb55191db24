"""Installed extensions, each of which may bring a `skills` folder."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.gemini import EXTENSION_MANIFEST, files
from skillyard.agents.gemini.settings import BLOCK_GIT, Settings
from skillyard.agents.listing import Notice, Reason
from skillyard.agents.settings import SettingsFile, absolute, matches_wildcards, texts_in

INSTALL_RECORD = ".gemini-extension-install.json"
ENABLEMENT = "extension-enablement.json"

_ALLOWED = ("security", "allowedExtensions")
_NAME = re.compile(r"[a-zA-Z0-9-]+")
_VARIABLE = re.compile(r"\$\{(extensionPath|workspacePath|pathSeparator|/)\}")


class Extension(NamedTuple):
    name: str
    installed_at: Path
    folder: Path
    """Where its files are: elsewhere for one added with `gemini extensions link`."""
    refused: Reason | None
    """Why it is not loaded at all."""
    disabled: Reason | None

    def filled_in(self, text: str, cwd: Path) -> str:
        values = {"extensionPath": self.folder, "workspacePath": cwd}
        return _VARIABLE.sub(lambda variable: str(values.get(variable[1], os.sep)), text)


def extensions_folder(environment: AgentEnvironment) -> Path:
    return files.home(environment) / ".gemini/extensions"


def installed(settings: Settings) -> tuple[list[Extension], list[Notice]]:
    """Weakest first."""
    if not settings.environment.personal:
        return [], []
    top = settings.environment.at(extensions_folder(settings.environment))
    enablement = files.read(settings.environment.reader, top.path / ENABLEMENT, comments=False)
    found = [
        _extension(child.path, enablement, settings) for child in top.children.values() if child.is_folder
    ]
    notices = [Notice(enablement.problem)] if enablement.problem else []
    names = set()
    for extension in (extension for extension in found if not extension.refused):
        if extension.name in names:
            reason = Reason(
                f"two extensions are named {extension.name}", "remove one", extension.installed_at
            )
            notices.append(Notice(reason, fatal=True))
        names.add(extension.name)
    return found, notices


def _extension(place: Path, enablement: SettingsFile, settings: Settings) -> Extension:
    reader = settings.environment.reader
    record = files.read(reader, place / INSTALL_RECORD, comments=False)
    source = (record.get(str, "source") or "").replace("\0", "")
    linked = source and record.get(str, "type") == "link"
    folder = absolute(settings.environment.cwd, source) if linked else place
    manifest = files.read(reader, folder / EXTENSION_MANIFEST, comments=False)
    name = manifest.get(str, "name") or place.name
    refused = _blocked(source, record.get(str, "type"), settings) or _unusable(manifest)
    return Extension(name, place, folder, refused, _disabled(name, enablement, settings.environment.cwd))


def _unusable(manifest: SettingsFile) -> Reason | None:
    if manifest.problem:
        return manifest.problem
    if _NAME.fullmatch(manifest.get(str, "name") or "") and manifest.data.get("version"):
        return None
    fix = f"give {EXTENSION_MANIFEST} a version, and a name of letters, digits and hyphens"
    return Reason("its extension has no valid manifest", fix, manifest.path)


def _blocked(source: str, kind: str | None, settings: Settings) -> Reason | None:
    if (file := settings.source(*_ALLOWED)) and (patterns := file.get(list, *_ALLOWED)):
        place = os.path.realpath(source) if os.path.exists(source) else source
        if source and any(_matches(pattern, place) for pattern in patterns):
            return None
        return file.reason("its extension is not in security.allowedExtensions", "add it there", *_ALLOWED)
    file = settings.source(*BLOCK_GIT)
    if file and kind in ("git", "github-release") and settings.flag(BLOCK_GIT, default=False):
        return file.reason("extensions from git are blocked", "set blockGitExtensions to false", *BLOCK_GIT)
    return None


def _matches(pattern: object, source: str) -> bool:
    try:
        return re.search(str(pattern), source) is not None
    except re.error:
        return False


def _disabled(name: str, enablement: SettingsFile, cwd: Path) -> Reason | None:
    """The last rule that covers the working folder decides. One that starts with `!` disables."""
    place = f"/{cwd.as_posix().strip('/')}/"
    rules = texts_in(enablement.get(list, name, "overrides"))
    rule = next((rule for rule in reversed(rules) if matches_wildcards(rule.removeprefix("!"), place)), "")
    if not rule.startswith("!"):
        return None
    return enablement.reason(
        f"the extension {name} is disabled", f"gemini extensions enable {name}", name, rule
    )
