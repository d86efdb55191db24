"""The address of a team server, as its host and its clients name it."""

import ipaddress
import re
from typing import NamedTuple

from skillyard.errors import Refusal, UnusableInput

MCP_PATH = "/mcp"

# Strict, since agents expand variables and file names in what they read from their settings.
_URL = re.compile(rf"(https?)://([a-z0-9_.-]+|\[[0-9a-f:.]+\])(?::([0-9]{{1,5}}))?(?:{MCP_PATH})?/?")
_USUAL_PORTS = {False: 80, True: 443}


class Origin(NamedTuple):
    secure: bool
    host: str
    port: int

    @property
    def authority(self) -> str:
        """As in a Host header."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == _USUAL_PORTS[self.secure] else f"{host}:{self.port}"

    @property
    def url(self) -> str:
        return f"{'https' if self.secure else 'http'}://{self.authority}"


def parse(url: str) -> Origin:
    """A wrong address is not repeated in the error, since it may hold a token."""
    match = _URL.fullmatch(url.strip().lower())
    if not match or int(match[3] or 0) > 0xFFFF:
        raise UnusableInput(
            "The server's address must be like https://skills.example.com:8443, with no user, path or query."
        )
    secure = match[1] == "https"
    origin = Origin(secure, match[2].strip("[]"), int(match[3] or _USUAL_PORTS[secure]))
    if not secure and not is_loopback(origin.host):
        raise Refusal(f"Plain http to {origin.host} would show tokens to the network. Use https.")
    return origin


def is_loopback(host: str) -> bool:
    """No name is looked up, since the answer could change."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
