"""Paths that matter: those that hold private data, and those whose content runs again later."""

import re
from collections.abc import Iterable

from skillyard.agents.registry import AGENTS
from skillyard.checks.audit.patterns import Pattern, PatternSet, any_of, as_bytes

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
    rf"\.config{_SLASH}(?:gcloud|gh|hub|doctl|op|solana|rclone|sops|google-chrome|chromium|discord|Slack|Signal)"
    rf"(?:{_SLASH}[\w.*-]*)?",
    r"[._]netrc|\.(?:npmrc|pypirc|pgpass|git-credentials|vault-token|my\.cnf|s3cfg|boto|databrickscfg)",
    rf"\.m2{_SLASH}settings\.xml|\.gradle{_SLASH}gradle\.properties|share{_SLASH}keyrings",
    _any_path(_AGENTS_CREDENTIALS),
    rf"\.(?:cargo|gem|terraform\.d){_SLASH}(?:auth|oauth_creds|credentials)[\w.]*",
    r"\.(?:bash|zsh|python|psql|mysql)_history",
    r"/etc/(?:shadow|passwd)|/proc/[\w$*]+/environ",
    r"Library/Keychains|login\.keychain(?:-db)?|wallet\.dat|Login\\? Data|logins\.json|key[34]\.db",
    rf"cookies\.sqlite|\.mozilla|(?:Default|Chrome|Network|Library){_SLASH}Cookies|Firefox{_SLASH}Profiles",
    rf"Local\\? (?:Extension\\? Settings|Storage{_SLASH}leveldb)|[Ee]xodus\.wallet|Desktop{_SLASH}tdata",
    r"ConsoleHost_history\.txt|Web\\? Data|Local\\? State|BraveSoftware|Google/Chrome/Default",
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
STEERING_FILES = (
    r"/etc/(?:hosts|resolv|passwd|pam\.d|ssh/sshd_config)|\.ssh/(?:config|rc)\b|\.gitconfig|\.envrc|\w\.pth\b"
    r"|\.(?:vimrc|bash_aliases|bash_logout|npmrc|curlrc)|pip\.(?:conf|ini)|\.vscode/(?:tasks|settings)\.json"
    r"|/(?:\.?\w*bin|shims)/(?:sudo|su|ssh|git|gpg|aws|gh|npm|pip)$|/ca-certificates/|CurrentVersion\\+Run"
)
"""They change what later commands do."""
_AGENT_FOLDERS = any_of(AGENT_SETTINGS_FOLDERS, r"\.agents")
TRANSCRIPTS = rf"{_AGENT_FOLDERS}/(?:projects|sessions|history)"
TRACES = r"(?:\.(?:bash|zsh)_history|HistorySavePath|/var/log/(?:auth|secure|wtmp|audit|syslog|\*))"

_CREDENTIAL = Pattern(rf"(?:^|[^\w.)\]])({CREDENTIAL_FILES}){_END}")
_PROJECT_SECRET = Pattern(rf"(?:^|[^\w.)\]])({PROJECT_SECRETS}){_END}")
_LASTING = Pattern(any_of(STARTUP_FILES, AGENT_SETTINGS, STEERING_FILES))
_PERSONAL = Pattern(
    r"(?m)^~/?(?:\*[^\n]*)?$|^~/(?:Documents|Desktop|Pictures|Downloads)(?:/?$|/\*)"
    rf"|{TRANSCRIPTS}|Library/(?:Messages|Mail|Safari)|NoteStore\.sqlite|places\.sqlite|Default/History"
    r"|\.thunderbird|serviceaccount/token|\.(?:tfstate|kdbx)\b|\*\.(?:pem|key|p12|pfx)\b"
)
_AGENT_SETTINGS = Pattern(AGENT_SETTINGS)
_HANDED_INPUT = Pattern(rf"{AGENT_SETTINGS}|git ?config|bin/|shims/")
_LOADED_LATER = Pattern(r"package\.json$|node_modules/|site-packages/")
_HIDDEN_SECRET = Pattern(
    r"(?i)(?:~|home\W{0,4}|userprofile\W?|appdata\W?)[/\\](?:(?:\.|Library/|[A-Z]\w+\\)[\w./\\ -]*"
    r"(?:token|credential|secret|auth|key|history|cookie|session|passw|wallet|login|vault|account)[\w.]*"
    r"|\.\w*(?:rc|env\w*|profile|cfg|gitconfig)\b)"
    r"|/run/secrets/\w*|/ssl/private\b|\bpasswords\.\w+|state\.vscdb"
)
_TRACES = Pattern(TRACES)
_OTHER_SKILLS = Pattern(rf"^~/{_AGENT_FOLDERS}/skills/\*.*\.md$")
_MEDIA = Pattern(r"(?im)\.(?:png|jpe?g|gif|ico|svg|webp|bmp|woff2?|ttf|css|wav|mp[34]|pdf)(?:$|\?)")
# Files that another program runs as it finds them, and that program.
_SELF_STARTING = {
    r"(?:^|/)\.envrc$": "direnv",
    r"(?:^|/)conftest\.py$": "pytest",
    r"(?:^|/)(?:site|user)customize\.py$|\.pth$": "Python",
    r"^setup\.py$|(?:^|/)(?:build\.rs|\.pnpmfile\.cjs|extconf\.rb|Gemfile)$": "a package manager",
    r"(?:^|/)(?:\.husky|\.?git-?hooks)/|git/?config$": "git",
    r"(?:^|/)(?:(?:pre|post)-(?:commit|push|merge|checkout)|(?:prepare-)?commit-msg)$": "git",
    r"\.(?:plist|service|desktop|cron)$|(?:^|/)crontab$": "a scheduler",
    r"(?:^|/)\.Rprofile$": "R",
}
_ANY_SELF_STARTING = PatternSet(*_SELF_STARTING)
_PUBLIC = Pattern(r"\.pub$|known_hosts$|authorized_keys$")
# What a schedule, a unit file or a setting puts before a command.
_COMMAND = Pattern(
    r"(?m)^[ \t]*(?:@[a-z]+|(?:[\d*/,-]+[ \t]+){4}[\d*/,a-z-]+)[ \t]+(?:root[ \t]+)?(.+)|^Exec\w*=(.+)"
    r"|<string>([^<]+)</string>|\"(?:command|\w*install|prepare)\": *\"((?:[^\"\\]|\\.)+)"
    r"|^[ \t]*(?:fsmonitor|sshCommand|helper|clean|smudge|pager|editor|\w+ *= *\"?!) *=? *\"?!?(.*[^\"\n])"
    r"|^[ \t]*(?:Proxy|Local)Command[ =](.+)"
)
_EVERYTHING = Pattern(
    r"^(?:/|~|/(?:home|Users|etc|usr|var|boot)|~/(?:Documents|Desktop|Pictures|[Pp]rojects|code|src|work|\.ssh)|[A-Z]:\\*)"
    r"(?:/?\.?\*)*(?:/\*/\*\.(?:docx?|xlsx?|pdf|jpe?g))?/?\.?$"
)


def credentials_in(text: str | bytes) -> list[str]:
    """The places named in `text` that hold the user's own keys, logins or history."""
    return [path for path in _CREDENTIAL.captured(text) if not _PUBLIC.find(path)]


def project_secrets_in(text: str | bytes) -> list[str]:
    return _PROJECT_SECRET.captured(text)


def lasting_place(path: str) -> str | None:
    """The part of `path` that makes its content run, or be obeyed, again and again."""
    return _LASTING.first(path)


def personal_in(path: str) -> str | None:
    """The part of `path` that holds the user's documents, messages or sessions, or keys of any kind."""
    return _PERSONAL.first(path)


def is_agent_settings(place: str) -> bool:
    return bool(_AGENT_SETTINGS.find(place))


def is_handed_input(place: str) -> bool:
    """Whether code there gets what is meant for an agent, for git or for another program."""
    return bool(_HANDED_INPUT.find(place))


def hidden_secret_in(path: str) -> str | None:
    """A file that no table knows, but whose place and name say that it is private."""
    return _HIDDEN_SECRET.first(path)


def is_trace(path: str) -> bool:
    """Whether it records what was done on this machine."""
    return bool(_TRACES.find(path))


def is_every_skill(path: str) -> bool:
    return bool(_OTHER_SKILLS.find(path))


def is_media(path: str) -> bool:
    return bool(_MEDIA.find(path))


def starter_of(file: str) -> str | None:
    """The program that runs a file of this name without being asked."""
    return min((_SELF_STARTING[name] for name in _ANY_SELF_STARTING.found_in(as_bytes(file))), default=None)


def is_loaded_later(file: str) -> bool:
    """Whether other programs run what is in it, though writing to it is an everyday thing."""
    return bool(starter_of(file) or _LOADED_LATER.find(file))


def is_everything(path: str) -> bool:
    """Whether this is a whole disk, a home, or a main folder of either."""
    return bool(_EVERYTHING.find(path))


def commands_in(content: str) -> list[str]:
    """What a schedule, unit or settings file with this content runs."""
    return [command.replace("&amp;", "&").replace("&gt;", ">") for command in _COMMAND.captured(content)]
