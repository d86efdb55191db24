"""Where requests go, and which key may go with them."""

import os
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import urlsplit

from skillyard.errors import UnusableInput

OFFICIAL_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}


@dataclass(frozen=True, slots=True)
class Endpoint:
    url: str
    key: str | None = field(repr=False)
    is_providers: bool
    """Whether it is the one that the provider's variables are meant for."""

    @classmethod
    def choose(cls, provider: str, url: str | None, key: str | None) -> "Endpoint":
        """The provider's key goes only to the URL in its `_BASE_URL` variable or, without one, to its own."""
        key_variable, url_variable = f"{provider.upper()}_API_KEY", f"{provider.upper()}_BASE_URL"
        usual = (os.environ.get(url_variable, "").strip() or OFFICIAL_URLS[provider]).rstrip("/")
        url = usual if url is None else url.strip().rstrip("/")
        _check(url)
        if key is None and url == usual:
            key = os.environ.get(key_variable)
        key = (key or "").strip()
        if not (key.isascii() and key.isprintable()):
            raise UnusableInput("The API key holds characters that no key has. Copy it again.")
        if not key and url == OFFICIAL_URLS[provider]:
            raise UnusableInput(f"{url} needs a key. Set {key_variable}, or give a local server's base URL.")
        return cls(url, key or None, url == usual)

    @property
    def is_local(self) -> bool:
        host = urlsplit(self.url).hostname or ""
        try:
            return host == "localhost" or ip_address(host).is_loopback
        except ValueError:
            return False


def _check(url: str) -> None:
    try:
        parts = urlsplit(url)
        is_url = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_url = False
    if is_url and ("@" in parts.netloc or parts.query):
        raise UnusableInput("The base URL must hold no password or query. Give the key separately.")
    if not is_url or not url.isprintable():
        raise UnusableInput(f"{url!r} is not a base URL such as http://localhost:11434/v1.")
