"""Downloads over HTTP: with limits, with a check at every redirect, and with a cache that is revalidated."""

import base64
import http.client
import json
import re
import time
import urllib.request
from typing import NamedTuple
from urllib.parse import quote, unquote, urljoin, urlsplit

from skillyard import __version__
from skillyard.errors import Refusal
from skillyard.sources import cache, limits
from skillyard.sources.access import Access
from skillyard.sources.failures import Unreachable, one_line
from skillyard.sources.source import Source
from skillyard.util import credentials

_MAX_REDIRECTS = 10
_MAX_WAIT_SECONDS = 10  # when a server asks to be called again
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
        self._opener = urllib.request.OpenerDirector()  # follows no redirect, and opens no file: URL
        self._opener.add_handler(urllib.request.ProxyHandler())
        self._opener.add_handler(urllib.request.HTTPHandler())
        self._opener.add_handler(urllib.request.HTTPSHandler())
        self._opener.add_handler(urllib.request.UnknownHandler())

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
            response, route = self._follow(url, notes.get("conditions", {}))
            with response:
                if stored and response.status == http.HTTPStatus.NOT_MODIFIED:
                    return Download(known, route[-1])
                self._check_status(response, shown)
                data = self._read(response, shown, limit)
        except (OSError, http.client.HTTPException, ValueError) as error:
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

    def _follow(self, url: str, conditions: dict[str, str]) -> tuple[http.client.HTTPResponse, list[str]]:
        route = [url]
        while len(route) <= _MAX_REDIRECTS:
            response = self._ask(route[-1], conditions)
            wait = response.headers.get("Retry-After", "")
            if response.status in (429, 503) and wait.isdigit() and int(wait) <= _MAX_WAIT_SECONDS:
                response.close()
                time.sleep(int(wait))
                response = self._ask(route[-1], conditions)
            if response.status not in (301, 302, 303, 307, 308) or "Location" not in response.headers:
                return response, route
            response.close()
            route.append(urljoin(route[-1], response.headers["Location"]))
            self.admit(route[-1], route[-2])
        raise Unreachable(f"Cannot download {credentials.public(url)}: its redirects never end.")

    def _ask(self, url: str, conditions: dict[str, str]) -> http.client.HTTPResponse:
        parts, typed = urlsplit(url), urlsplit(self._source.url)
        host = parts.netloc.rpartition("@")[2]
        headers = {"User-Agent": f"skillyard/{__version__}", **conditions}
        if typed.username and (parts.scheme, host) == (typed.scheme, typed.netloc.rpartition("@")[2]):
            login = f"{unquote(typed.username)}:{unquote(typed.password or '')}"
            headers["Authorization"] = "Basic " + base64.b64encode(login.encode()).decode()
        target = quote(parts.path + (parts.query and f"?{parts.query}"), safe="%/:?@!$&'()*+,;=[]")
        request = urllib.request.Request(f"{parts.scheme}://{host}{target}", headers=headers)
        response: http.client.HTTPResponse = self._opener.open(request, timeout=limits.HTTP_SILENCE_SECONDS)
        return response

    def _check_status(self, response: http.client.HTTPResponse, shown: str) -> None:
        if response.status == http.HTTPStatus.OK:
            return
        message = f"Cannot download {shown}: the server answered {response.status}"
        message += f" {http.client.responses.get(response.status, '')}".rstrip()
        if response.headers.get("Content-Type", "").startswith("text/plain"):
            told = credentials.scrubbed(response.read1(4096).decode(errors="replace"), self._source.url)
            message += f" ({one_line(told)[:300]})" if told.strip() else ""
        if response.status in (400, 401, 403) and not self._source.private_url:
            message += ". If the URL needs a password or token, give it again: Skillyard records neither"
        raise Declined(message + ".", response.status)

    def _read(self, response: http.client.HTTPResponse, shown: str, limit: int) -> bytes:
        total, data = response.length, bytearray()
        limits.check_size(shown, total or 0, limit)
        started = reported = time.monotonic()
        while chunk := response.read1(limits.MIB):
            data += chunk
            limits.check_size(shown, len(data), limit)
            if (now := time.monotonic()) > started + limits.TOTAL_SECONDS:
                raise Unreachable(
                    f"Cannot download {shown}: not done after {limits.TOTAL_SECONDS:g} seconds."
                )
            if now > reported + 0.2 or len(data) == total:
                done = f"{100 * len(data) // total}%" if total else f"{len(data) / limits.MIB:.1f} MiB"
                self._access.progress(f"Downloading {shown}: {done}")
                reported = now
        if total and len(data) < total:
            raise Unreachable(
                f"Cannot download {shown}: it broke off after {len(data):,} of {total:,} bytes."
            )
        return bytes(data)

    def _cause(self, error: Exception, url: str) -> str:
        cause = getattr(error, "reason", None) or error
        if isinstance(cause, TimeoutError):
            return f"no answer for {limits.HTTP_SILENCE_SECONDS:g} seconds"
        if isinstance(cause, http.client.IncompleteRead):
            return "it broke off"
        text = re.sub(r"^\[.*?\] ", "", str(cause))
        return one_line(credentials.scrubbed(credentials.scrubbed(text, url), self._source.url))[:300]
