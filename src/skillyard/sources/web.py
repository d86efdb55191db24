"""Downloads over HTTP: with limits, with a check at every redirect, and with a cache that is revalidated."""

import json
import re
import ssl
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from http.client import responses
from typing import NamedTuple
from urllib.parse import urljoin
from urllib.request import getproxies, proxy_bypass

import httpx2

from skillyard import __version__
from skillyard.errors import Refusal
from skillyard.sources import cache, limits
from skillyard.sources.access import Access
from skillyard.sources.failures import Unreachable, one_line
from skillyard.sources.source import Source
from skillyard.util import credentials

_MAX_REDIRECTS = 10
_MAX_WAIT_SECONDS = 60  # when a server asks to be called again
_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class Declined(Unreachable):
    """The server answered, but not with the file."""

    def __init__(self, message: str, status: int):
        super().__init__(message)
        self.status = status
        self.is_final = status < 500 and status not in (408, 429)


class Download(NamedTuple):
    data: bytes
    url: str
    """Where it came from in the end. It may hold a token, so never show it."""


class Web:
    """The downloads for one source."""

    def __init__(self, source: Source, access: Access):
        self._source = source
        self._access = access
        self.origins: set[str] = set()
        """The places outside the source that it led to."""

    @cached_property
    def _trust(self) -> ssl.SSLContext:
        """The system's certificates, or those of `SSL_CERT_FILE`. They are slow to load."""
        return httpx2.create_ssl_context()

    def get(self, url: str, limit: int, *, cached: bool = True) -> Download:
        """`url` is a part of the source, or has been admitted."""
        shown = credentials.public(url)
        is_public = url == shown and not self._source.private_url
        place = cache.place("downloads", url) if cached and is_public else None
        stored = cache.load(place) if place else None
        header, _, known = (stored or b"{}").partition(b"\n")
        notes = json.loads(header)
        if stored and self._access.offline:
            for origin in notes["route"][1:]:
                self.admit(origin)
            return Download(known, notes["route"][-1])
        self._access.need_network(shown)
        self._access.progress(f"Downloading {shown}")
        try:
            with self._follow(url, notes.get("conditions", {})) as (response, route):
                if stored and response.status_code == httpx2.codes.NOT_MODIFIED:
                    return Download(known, route[-1])
                self._check_status(response, shown)
                data = self._read(response, shown, limit)
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError, ImportError) as error:
            raise Unreachable(f"Cannot download {shown}: {self._cause(error, url)}.") from None
        if place and "no-store" not in response.headers.get("Cache-Control", ""):
            conditions = {
                ask: response.headers[tag] for tag, ask in _CONDITIONS.items() if tag in response.headers
            }
            notes = {"conditions": conditions, "route": [credentials.public(stop) for stop in route]}
            cache.save(place, [json.dumps(notes).encode(), b"\n", data])
        return Download(data, route[-1])

    def admit(self, url: str, came_from: str = "") -> None:
        """Refuses an address that the source must not lead to."""
        shown, via = one_line(credentials.public(url)), self._source.location
        if not url.lower().startswith(("http://", "https://")):
            raise Refusal(f"{via} leads to {shown}, which is not an http or https URL.")
        if url.lower().startswith("http:") and (came_from or via).lower().startswith("https:"):
            raise Refusal(f"{via} leads to {shown}, which is not encrypted.")
        self._access.allowed.check(url, via=via)
        self.origins.add(credentials.public(url).partition("?")[0])

    @contextmanager
    def _follow(self, url: str, conditions: dict[str, str]) -> Iterator[tuple[httpx2.Response, list[str]]]:
        route, may_wait = [url], True
        while len(route) <= _MAX_REDIRECTS:
            with self._ask(httpx2.URL(route[-1]), conditions) as response:
                wait = response.headers.get("Retry-After", "")
                is_busy = response.status_code in (429, 503)
                if may_wait and is_busy and wait.isdigit() and int(wait) <= _MAX_WAIT_SECONDS:
                    self._access.progress(f"Waiting {wait} seconds, as the server asks")
                    time.sleep(int(wait))
                    may_wait = False
                elif response.has_redirect_location:
                    route.append(urljoin(route[-1], response.headers["Location"]))
                    self.admit(route[-1], route[-2])
                    may_wait = True
                else:
                    yield response, route
                    return
        raise Unreachable(f"Cannot download {credentials.public(url)}: its redirects never end.")

    @contextmanager
    def _ask(self, url: httpx2.URL, conditions: dict[str, str]) -> Iterator[httpx2.Response]:
        """A bare transport, since a client would keep cookies and log each URL with its token."""
        headers = {"User-Agent": f"skillyard/{__version__}", "Accept-Encoding": "identity", **conditions}
        timeout = httpx2.Timeout(limits.HTTP_SILENCE_SECONDS).as_dict()
        request = httpx2.Request("GET", url, headers=headers, extensions={"timeout": timeout})
        typed = httpx2.URL(self._source.url)
        if typed.username and (url.scheme, url.netloc) == (typed.scheme, typed.netloc):
            request = next(httpx2.BasicAuth(typed.username, typed.password).auth_flow(request))
        with (
            httpx2.HTTPTransport(verify=self._trust, proxy=_proxy_for(url)) as transport,
            closing(transport.handle_request(request)) as response,
        ):
            yield response

    def _check_status(self, response: httpx2.Response, shown: str) -> None:
        if (status := response.status_code) == httpx2.codes.OK:
            return
        message = f"Cannot download {shown}: the server answered {status}"
        message += f" {responses.get(status, '')}".rstrip()
        if response.headers.get("Content-Type", "").startswith("text/plain"):
            start = next(response.iter_raw(), b"")[:4096]
            told = credentials.scrubbed(start.decode(errors="replace"), self._source.url)
            message += f" ({one_line(told)[:300]})" if told.strip() else ""
        if status in (400, 401, 403) and not self._source.private_url:
            message += ". If the URL needs a password or token, give it again: Skillyard records neither"
        raise Declined(message + ".", status)

    def _read(self, response: httpx2.Response, shown: str, limit: int) -> bytes:
        total, data = int(response.headers.get("Content-Length", 0)), bytearray()
        limits.check_size(shown, total, limit)
        started = reported = time.monotonic()
        try:
            for chunk in response.iter_raw():  # a server may call a `.tar.gz` encoded, but digests are of it
                data += chunk
                limits.check_size(shown, len(data), limit)
                if (now := time.monotonic()) > started + limits.TOTAL_SECONDS:
                    raise TimeoutError(f"not done after {limits.TOTAL_SECONDS:g} seconds")
                if now > reported + 0.2 or len(data) == total:
                    done = f"{100 * len(data) // total}%" if total else f"{len(data) / limits.MIB:.1f} MiB"
                    self._access.progress(f"Downloading {shown}: {done}")
                    reported = now
        except httpx2.RemoteProtocolError:
            where = f" after {len(data):,} of {total:,} bytes" if total else ""
            raise Unreachable(f"Cannot download {shown}: it broke off{where}.") from None
        return bytes(data)

    def _cause(self, error: Exception, url: str) -> str:
        if isinstance(error, httpx2.TimeoutException):
            return f"no answer for {limits.HTTP_SILENCE_SECONDS:g} seconds"
        text = re.sub(r"^\[.*?\] ", "", str(error)).rstrip(".")
        if "certificate" in text:
            text += (
                ". Add its authority to your system's trust store, or name a file of them in SSL_CERT_FILE"
            )
        return one_line(credentials.scrubbed(credentials.scrubbed(text, url), self._source.url))[:300]


def _proxy_for(url: httpx2.URL) -> str | None:
    """By the system's rules. Those of httpx2 fail on an `ALL_PROXY` for SOCKS that is not even needed."""
    proxy = getproxies().get(url.scheme)
    if not proxy or proxy_bypass(url.netloc.decode()):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
