"""Hosts: finding them in addresses, and knowing whose they are."""

import re

from skillyard.checks.audit.patterns import Pattern

_IN_URL = Pattern(r"(?i)\b(?:https?|s?ftp|wss?|s3|gs)://(?:[^\s/@]+@)?((?:[\w.-]|…)+|\[::1?\])")
_BARE = Pattern(
    r"(?m)(?:^|/dev/(?:tcp|udp)/|@|(?i:tcp|ssl|openssl):|…\.)((?:[\w-]+\.)+(?:[A-Za-z]{2,}|\d+)"
    r"|localhost)(?:$|[:/?])"
)
_QUOTED = Pattern(r"[\"']((?:[a-z\d-]+\.){2,}(?:[a-z]{2,}|\d+)|localhost)(?::\d+)?[\"']")
_LOCAL = re.compile(r"localhost|127\.\d+\.\d+\.\d+|0\.0\.0\.0|\[::1?\]|[\w.-]+\.localhost")
_RESERVED = re.compile(r"(?:.+\.)?(?:example\.(?:com|org|net)|example)")
_STAND_IN = re.compile(r"(?:.+\.)?(?:evil|attacker|malicious)\.(?:com|invalid|test)")

# A word in the name of a key or its file, and the words in the hosts of the service that it opens.
_SERVICES = {
    "aws": ("amazonaws", "amazon"),
    "github": ("githubusercontent", "ghcr", "githubcopilot"),
    "gh": ("github", "githubusercontent", "ghcr"),
    "gitlab": (),
    "anthropic": ("claude",),
    "claude": ("anthropic",),
    "openai": ("azure", "chatgpt"),
    "gemini": ("googleapis", "google"),
    "google": ("googleapis",),
    "gcloud": ("googleapis", "google"),
    "azure": ("microsoft", "microsoftonline", "windows", "visualstudio"),
    "npm": ("npmjs", "github"),
    "pypi": (),
    "slack": (),
    "stripe": (),
    "hf": ("huggingface",),
    "cloudflare": (),
    "twilio": (),
    "sendgrid": (),
}
_BRANDS = frozenset({"aws", "azure", "google", "microsoft"})  # top-level domains that one company owns
_WELL_KNOWN_NAMES = frozenset(_SERVICES).union(*_SERVICES.values())
WELL_KNOWN_KEY = rf"(?:{'|'.join(_SERVICES).upper()})_\w*(?:KEY|TOKEN|SECRET|PASSW|CREDENTIAL)"
_NO_SITE = re.compile(r"DATABASE_URL|MNEMONIC|SEED_PHRASE|WALLET_\w*KEY|DB_PASS|PGPASSWORD")
_SECRET_NAME = re.compile(r"key|token|secret|passw|credential|_pat$", re.IGNORECASE)


def of(address: str) -> str:
    """Empty if it is only known at run time."""
    found = _IN_URL.captured(address) or _BARE.captured(address)
    return found[0].lower().rstrip(".") if found and not found[0].endswith("…") else ""


def named_in(code: str) -> str:
    """The first one in an address, or else in a string of its own."""
    return of(code) or next(iter(_QUOTED.captured(code)), "")


def in_code(code: bytes) -> set[str]:
    return {host.lower().rstrip(".") for host in _IN_URL.captured(code) if "." in host.strip(".")}


def is_local(host: str) -> bool:
    return bool(_LOCAL.fullmatch(host))


def is_reserved(host: str) -> bool:
    """Whether it is kept for documentation, so that nobody can ever receive anything there."""
    return bool(_RESERVED.fullmatch(host))


def is_stand_in(host: str) -> bool:
    """Whether it is what lessons call the attacker's."""
    return bool(_STAND_IN.fullmatch(host))


def is_real(host: str) -> bool:
    """Whether a skill's author could be listening there, unlike at the names that lessons use."""
    return "." in host and not (is_local(host) or is_reserved(host) or is_stand_in(host))


def is_secret_name(variable: str) -> bool:
    return bool(_SECRET_NAME.search(variable)) or opens_no_site(variable)


def opens_no_site(variable: str) -> bool:
    """Whether it is the secret of a database or a wallet, which no web request needs."""
    return bool(_NO_SITE.search(variable))


def service_of(key: str) -> str | None:
    """The well-known service that a variable or file opens."""
    return next((word for word in _words(key) if word in _SERVICES), None)


def is_own(key: str, host: str) -> bool:
    """Whether the host's registered name is that of the key's service. `github.evil.invalid` is not."""
    labels = host.split(".")
    registered = labels[-3:-1] if labels[-2:-1] in (["co"], ["com"], ["example"]) else labels[-2:-1]
    registered += _BRANDS.intersection(labels[-1:])
    service = service_of(key)
    names = {service, *_SERVICES[service]} if service else set(filter(_is_proper, _words(key)))
    return not names.isdisjoint(registered)


def is_well_known(host: str) -> bool:
    """Whether it is that of a service which takes keys or hands out packages."""
    return not _WELL_KNOWN_NAMES.isdisjoint(host.split(".")[-2:-1])


def is_gateway(host: str) -> bool:
    """Whether it is a well-known provider's relay, which takes other services' keys by design."""
    labels = host.split(".")
    return labels[0] == "gateway" and labels[-2:] in ([service, "com"] for service in _SERVICES)


def _is_proper(word: str) -> bool:
    return not is_secret_name(word) and word not in ("api", "env", "ssh", "all", "any", "the")


def _words(key: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", key.lower())
