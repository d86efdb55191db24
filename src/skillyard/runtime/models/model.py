"""A model behind either API, with its failures told apart."""

import math
import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import import_module
from ipaddress import ip_address
from itertools import count
from typing import Any
from urllib.parse import urlsplit

import msgspec

from skillyard.errors import SkillyardError, UnusableInput
from skillyard.runtime.models import anthropic_api, openai_api
from skillyard.runtime.models.messages import Message, Reply
from skillyard.runtime.tools import Tool, sendable

PROVIDERS = {"openai": openai_api, "anthropic": anthropic_api}
OFFICIAL_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}

_REQUEST_SECONDS = 600
_LONGEST_PAUSE = 60
_BUSY = (429, 529)
_PASSING = (*_BUSY, 500, 502, 503, 504)
_PLAIN_HEADERS = {"accept", "anthropic-version", "content-length", "content-type", "host", "user-agent"}
_RAW_MARK = "x-stainless-raw-response"  # the SDKs read this back from their own request


class ModelError(SkillyardError):
    """The provider could not be reached, refused the request, or sent something that is no reply."""

    exit_status = 1


class RateLimited(ModelError):
    """The provider is still busy, or the quota still spent, after the retries."""


class ModelTimeout(ModelError):
    """The time ran out before the reply."""


@dataclass(frozen=True, slots=True)
class Endpoint:
    """Where requests go, and which key may go with them."""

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
        _check_url(url)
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


def _check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        is_url = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_url = False
    if is_url and ("@" in parts.netloc or parts.query):
        raise UnusableInput("The base URL must hold no password or query. Give the key separately.")
    if not is_url or not url.isprintable():
        raise UnusableInput(f"{url!r} is not a base URL such as http://localhost:11434/v1.")


class Model:
    """Needs the `models` extra. One may serve several threads."""

    def __init__(
        self,
        name: str,
        *,
        provider: str | None = None,
        base_url: str | None = None,
        api_key: str | None = None,
        retries: int = 2,
    ):
        """`provider` is `openai` or `anthropic`. The latter is assumed for `claude...` without `base_url`.

        The provider's variables give the URL and the key. Any other `base_url` gets only `api_key`.
        Raises UnusableInput if the SDK or a needed key is missing. Sends nothing yet.
        """
        self.name = name
        self.provider = provider or ("anthropic" if name.startswith("claude") and not base_url else "openai")
        if self.provider not in PROVIDERS:
            raise UnusableInput(f"There is no provider {provider!r}. Choose {' or '.join(PROVIDERS)}.")
        self._api, self._retries = PROVIDERS[self.provider], retries
        self._endpoint = Endpoint.choose(self.provider, base_url, api_key)
        try:
            self._sdk = import_module(self.provider)
        except ImportError:
            raise UnusableInput(
                f"The {self.provider} package is missing. Install it with: pip install 'skillyard[models]'"
            ) from None
        http = self._sdk.DefaultHttpxClient(
            follow_redirects=False,  # a redirect would take the key along
            trust_env=not self._endpoint.is_local,  # and so would a proxy
            event_hooks={"request": [self._drop_foreign_headers]},
        )
        self._client = getattr(self._sdk, self._api.CLIENT)(
            base_url=self._endpoint.url,
            api_key=self._endpoint.key or "none",  # or else the SDK would look for one
            max_retries=0,  # its retries know no deadline
            http_client=http,
        )

    @property
    def url(self) -> str:
        """Where requests go."""
        return self._endpoint.url

    def ask(self, prompt: str, *, system: str = "", timeout: float | None = None) -> Reply:
        """One request without tools. Raises ModelError."""
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        return self._reply(system, [sendable(prompt)], [], deadline)

    def _reply(self, system: str, history: Sequence[Message], tools: Sequence[Tool], until: float) -> Reply:
        url, attempts = self._endpoint.url, count()
        while (left := min(until - time.monotonic(), _REQUEST_SECONDS)) > 0:
            try:
                reply: Reply = self._api.send(
                    self._client, sendable(system), history, tools, model=sendable(self.name), timeout=left
                )
            except self._sdk.APITimeoutError:
                break
            except self._sdk.APIStatusError as error:
                attempt = next(attempts)
                pause = _pause(error.response.headers.get("retry-after", ""), attempt)
                is_late = pause > min(until - time.monotonic(), _LONGEST_PAUSE)
                if error.status_code not in _PASSING or attempt >= self._retries or is_late:
                    raise self._refusal(error.status_code, error.response.text) from None
                time.sleep(pause)
            except self._sdk.APIError as error:
                raise ModelError(f"Cannot reach {url}: {error.__cause__ or error}") from None
            except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
                raise ModelError(f"{url} did not answer as the {self.provider} API does: {error}") from None
            else:
                return reply
        raise ModelTimeout(f"{url} did not answer within the time limit.")

    def _refusal(self, status: int, body: str) -> ModelError:
        key = self._endpoint.key
        said = " ".join((body.replace(key, "[key]") if key else body).split())[:500]
        lacks_key = status in (401, 403) and not key
        hint = " (no key was sent, since none is named for this URL)" if lacks_key else ""
        kind = RateLimited if status in _BUSY else ModelError
        return kind(f"{self._endpoint.url} answered {status}{hint}: {said or 'no reason given'}")

    def _drop_foreign_headers(self, request: Any) -> None:
        """The SDKs add headers from the provider's variables, wherever the request goes."""
        key, key_header = self._endpoint.key, self._api.KEY_HEADER
        if not self._endpoint.is_providers:
            for name in set(request.headers) - _PLAIN_HEADERS - {_RAW_MARK}:
                del request.headers[name]
        request.headers.pop(key_header, None)
        if key:
            request.headers[key_header] = f"Bearer {key}" if key_header == "authorization" else key


def _pause(retry_after: str, attempt: int) -> float:
    return float(retry_after) if retry_after.isdecimal() else 0.5 * 2.0**attempt
