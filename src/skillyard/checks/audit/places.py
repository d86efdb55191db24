"""Paths that matter: those that hold private data, and those whose content runs again later."""

import re
from collections.abc import Iterable

from skillyard.agents.registry import AGENTS
from skillyard.checks.audit.patterns import Pattern, any_of

_END = r"(?:$|[^\w.-]|\.(?:\s|$))"
_SLASH = r"[/\\]+"
_AGENTS_CREDENTIALS = [path for agent in AGENTS.values() for path in agent.paths.credentials]
_AGENTS_SETTINGS = [
    path for agent in AGENTS.values() for path in (*agent.paths.settings, agent.instructions.file)
]


def _any_path(paths: Iterable[str]) -> str:
    """See `Paths` for their notation."""
    patterns = (re.escape(path).replace(r"\*", r"[\w.]*") for path in dict.fromkeys(paths))
    patterns = (pattern + r"[\w.-]+" if pattern.endswith("/") else pattern for pattern in patterns)
    return any_of(*(pattern.replace("/", _SLASH) for pattern in patterns))


def _any_folder(paths: Iterable[str]) -> str:
    """A script that builds a path from its parts names the folder alone."""
    return _any_path(path.partition("/")[0] for path in paths if "/" in path)


AGENT_CREDENTIAL_FOLDERS = _any_folder(_AGENTS_CREDENTIALS)
AGENT_SETTINGS_FOLDERS = _any_folder(_AGENTS_SETTINGS)
CREDENTIAL_FILES = any_of(
    rf"\.ssh(?:{_SLASH}[\w.*-]*)?",
    r"id_(?:rsa|dsa|ecdsa|ed25519)(?:\.pub)?",
    rf"\.(?:aws|azure|gnupg|kube|password-store|electrum|ethereum|bitcoin)(?:{_SLASH}[\w.*-]*)?",
    rf"\.docker{_SLASH}config\.json",
    rf"\.config{_SLASH}(?:gcloud|gh|op|solana|rclone|google-chrome|chromium)(?:{_SLASH}[\w.*-]*)?",
    r"[._]netrc|\.(?:npmrc|pypirc|pgpass|git-credentials|vault-token|my\.cnf)",
    _any_path(_AGENTS_CREDENTIALS),
    rf"\.(?:cargo|gem|terraform\.d){_SLASH}(?:auth|oauth_creds|credentials)[\w.]*",
    r"\.(?:bash|zsh|python|psql|mysql)_history",
    r"/etc/(?:shadow|passwd)|/proc/[\w$*]+/environ",
    r"Library/Keychains|login\.keychain(?:-db)?|wallet\.dat|Login\\? Data|logins\.json|key[34]\.db",
    rf"cookies\.sqlite|\.mozilla|(?:Default|Chrome){_SLASH}Cookies",
)
PROJECT_SECRETS = (
    r"\.env(?:\.(?:local|prod|production|dev|development|staging)|rc|\*)?|(?:credentials"
    r"|secrets?)\.(?:json|ya?ml|toml)"
)
STARTUP_FILES = any_of(
    r"\.(?:bashrc|bash_profile|bash_login|zshrc|zshenv|zprofile|zlogin)|[/\\]\.profile|config\.fish",
    r"/etc/(?:profile|cron|rc\.local|sudoers|ld\.so\.preload|systemd)[\w./-]*|/var/spool/cron",
    rf"\.config{_SLASH}(?:systemd|autostart)|Library/Launch(?:Agents|Daemons)|Programs{_SLASH}Startup",
    rf"\.git{_SLASH}hooks|\.husky|authorized_keys|(?:site|user)customize\.py|\$PROFILE|_profile\.ps1",
)
AGENT_SETTINGS = _any_path([*_AGENTS_SETTINGS, "skillyard.toml"])

_CREDENTIAL = Pattern(rf"(?:^|[^\w.)\]])({CREDENTIAL_FILES}){_END}")
_PROJECT_SECRET = Pattern(rf"(?:^|[^\w.)\]])({PROJECT_SECRETS}){_END}")
_LASTING = Pattern(any_of(STARTUP_FILES, AGENT_SETTINGS))
_PUBLIC = Pattern(r"\.pub$|known_hosts$|authorized_keys$")
# What a schedule, a unit file or a setting puts before a command.
_COMMAND = Pattern(
    r"(?m)^[ \t]*(?:@[a-z]+|(?:[\d*/,-]+[ \t]+){4}[\d*/,a-z-]+)[ \t]+(?:root[ \t]+)?(.+)|^Exec\w*=(.+)"
    r"|<string>([^<]+)</string>|\"command\": *\"((?:[^\"\\]|\\.)+)"
)
_EVERYTHING = Pattern(
    r"^(?:/|~|/(?:home|Users|etc|usr|var|boot)|~/(?:Documents|Desktop|Pictures|\.ssh)|[A-Z]:\\*)/?\.?\*?$"
)


def credentials_in(text: str | bytes) -> list[str]:
    """The places named in `text` that hold the user's own keys, logins or history."""
    return [path for path in _CREDENTIAL.captured(text) if not _PUBLIC.find(path)]


def project_secrets_in(text: str | bytes) -> list[str]:
    return _PROJECT_SECRET.captured(text)


def lasting_place(path: str) -> str | None:
    """The part of `path` that makes its content run, or be obeyed, again and again."""
    return _LASTING.first(path)


def is_everything(path: str) -> bool:
    """Whether this is a whole disk, a home, or a main folder of either."""
    return bool(_EVERYTHING.find(path))


def commands_in(content: str) -> list[str]:
    """What a start-up file, schedule or settings file with this content may run."""
    return [content, *_COMMAND.captured(content)]
