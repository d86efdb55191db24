"""Where the server listens, and by which names it may be reached."""

import ipaddress
import socket
import ssl
from dataclasses import dataclass
from pathlib import Path

from skillyard.agents.connection.origins import Origin, is_loopback
from skillyard.errors import Refusal, UnusableInput


@dataclass(frozen=True)
class Exposure:
    """One that would send tokens across a network in the clear cannot be made."""

    host: str = "127.0.0.1"
    port: int = 0
    certificate: Path | None = None
    key: Path | None = None
    public: Origin | None = None
    behind_proxy: bool = False

    def __post_init__(self) -> None:
        if bool(self.certificate) != bool(self.key):
            raise UnusableInput("--tls-cert and --tls-key go together.")
        if self.behind_proxy and not self.public:
            raise UnusableInput(
                "--behind-proxy needs --public-url, the address at which people reach the proxy."
            )
        if not is_loopback(self.host) and not (self.certificate or self.behind_proxy):
            raise Refusal(
                f"On {self.host or 'all addresses'}, tokens would cross the network unencrypted. Give "
                "--tls-cert and --tls-key, or --behind-proxy and --public-url if a proxy provides TLS."
            )
        if _is_wildcard(self.host) and not self.public:
            raise UnusableInput(
                "To listen on all addresses, give --public-url, the one that people will use."
            )
        if self.public and not self.behind_proxy and self.public.secure != bool(self.certificate):
            raise UnusableInput("--public-url must start with https:// exactly if there is TLS or a proxy.")

    def origins(self, port: int) -> list[Origin]:
        """The first is the one to tell people."""
        if self.public:
            return [self.public]
        names = [self.host, "localhost"] if is_loopback(self.host) else [self.host]
        return [Origin(bool(self.certificate), name, port) for name in names]

    def tls(self) -> ssl.SSLContext | None:
        if not self.certificate:
            return None
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        try:
            context.load_cert_chain(self.certificate, self.key, password="")
        except OSError:
            raise UnusableInput(
                f"{self.certificate} and {self.key} must be a certificate and its unencrypted key, in PEM."
            ) from None
        return context

    def listen(self) -> socket.socket:
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            return socket.create_server((self.host, self.port), family=family)
        except OSError as error:
            cause = (error.strerror or str(error)).partition(" (")[0]
            raise UnusableInput(
                f"Cannot listen on port {self.port} of {self.host}: {cause}. Change --port or --host."
            ) from None


def _is_wildcard(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_unspecified
    except ValueError:
        return not host
