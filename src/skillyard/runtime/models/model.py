"""A model behind either API, with its failures told apart."""

import json
import math
import os
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import msgspec

from skillyard.agents.connection.origins import is_loopback
from skillyard.errors import SkillyardError, UnusableInput
from skillyard.runtime.models import anthropic_api, chat_api, responses_api
from skillyard.runtime.models.messages import Message, Reply
from skillyard.runtime.tools import Tool
from skillyard.util.wording import sendable


class _Provider(NamedTuple):
    client: str
    key_header: str


PROVIDERS = {"openai": _Provider("OpenAI", "authorization"), "anthropic": _Provider("Anthropic", "x-api-key")}
OFFICIAL_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}

_REQUEST_SECONDS = 600
_LONGEST_PAUSE = 120
_OLLAMA_PORT = 11434
_BUSY = (429, 529)
_PLAIN_HEADERS = {"accept", "anthropic-version", "content-length", "content-type", "host", "user-agent"}
_RAW_MARK = "x-stainless-raw-response"  # the SDKs read this back from their own request
_BYTES_PER_TOKEN = 4.5  # few tokenizers get more into one, so the estimate errs on the low side
_USUAL_CONTEXTS = (2048, 4096, 8192, 16384, 32768)
_OLLAMA_SECONDS = 5
_MORE_CONTEXT = (
    "Give the server a larger context (for Ollama, OLLAMA_CONTEXT_LENGTH), or lower the catalog's budget."
)


class _OllamaModel(msgspec.Struct):
    name: str
    context_length: int | None = None


class _OllamaModels(msgspec.Struct):
    models: list[_OllamaModel]


class ModelError(SkillyardError):
    """The provider could not be reached, refused the request, or sent something that is no reply."""

    exit_status = 1


class RateLimited(ModelError):
    """The provider is still busy, or the quota still spent, after the retries."""


class ModelTimeout(ModelError):
    """The time ran out before the reply."""


class Stopped(ModelError):
    """Another thread ended the wait for the reply."""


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
        return is_loopback(urlsplit(self.url).hostname or "")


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
        self._request = threading.local()
        self._endpoint = Endpoint.choose(self.provider, base_url, api_key)
        try:
            self._sdk = import_module(self.provider)
        except ImportError:
            raise UnusableInput(
                f"The {self.provider} package is missing. Install it with: pip install 'skillyard[models]'"
            ) from None
        try:
            self._http = self._sdk.DefaultHttpxClient(
                follow_redirects=False,  # a redirect would take the key along
                trust_env=not self._endpoint.is_local,  # and so would a proxy
                event_hooks={
                    "request": [self._require_a_listener, self._drop_foreign_headers],
                    "response": [_decline_long_waits],
                },
            )
        except (ImportError, ValueError):  # its message may quote the proxy's password
            raise UnusableInput(
                "The proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY cannot be used. It must be http://, "
                "https:// or socks5://, and the last needs: pip install 'skillyard[models]'"
            ) from None
        self._client = getattr(self._sdk, PROVIDERS[self.provider].client)(
            base_url=self.url,
            api_key=self._endpoint.key or "none",  # or else the SDK would look for one
            max_retries=retries,
            http_client=self._http,
        )

    @property
    def url(self) -> str:
        """Where requests go."""
        return self._endpoint.url

    def ask(self, prompt: str, *, system: str = "", timeout: float | None = None) -> Reply:
        """One request without tools. Raises ModelError, also if the model refuses."""
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        reply = self._reply(system, [sendable(prompt)], [], deadline, threading.Event())
        if reply.refusal:
            raise ModelError(reply.refusal)
        return reply

    def _reply(
        self,
        system: str,
        history: Sequence[Message],
        tools: Sequence[Tool],
        until: float,
        stop: threading.Event,
    ) -> Reply:
        """The SDKs know no deadline and cannot call a request off, so it may be left behind in its thread."""
        answer, given_up = Future[Reply](), threading.Event()

        def request() -> None:
            self._request.given_up = given_up
            try:
                answer.set_result(self._send(self._api_for(history), sendable(system), history, tools, until))
            except Exception as error:  # noqa: BLE001
                answer.set_exception(error)

        threading.Thread(target=request, name="model-request", daemon=True).start()
        try:
            while not stop.is_set() and (left := until - time.monotonic()) > 0:
                if wait([answer], timeout=min(left, 0.2)).done:
                    return answer.result()
        finally:
            given_up.set()
        raise Stopped("The turn was stopped.") if stop.is_set() else self._timeout()

    def _api_for(self, history: Sequence[Message]) -> ModuleType:
        if earlier := next((message for message in history if isinstance(message, Reply)), None):
            return import_module(earlier._api)
        if self.provider == "anthropic":
            return anthropic_api
        is_regional = (urlsplit(self.url).hostname or "").endswith(".api.openai.com")
        return responses_api if is_regional or self.url == OFFICIAL_URLS["openai"] else chat_api

    def _send(
        self, api: ModuleType, system: str, history: Sequence[Message], tools: Sequence[Tool], until: float
    ) -> Reply:
        url, seconds = self.url, min(until - time.monotonic(), _REQUEST_SECONDS)
        try:
            reply: Reply = api.send(
                self._client, system, history, tools, model=sendable(self.name), timeout=seconds
            )
        except self._sdk.APITimeoutError:
            raise self._timeout() from None
        except self._sdk.APIStatusError as error:
            # A gateway in front of OpenAI passes on its demand for the other API.
            is_redirected = error.status_code in (400, 404) and "v1/responses" in error.response.text
            if api is chat_api and is_redirected and len(history) == 1:
                return self._send(responses_api, system, history, tools, until)
            raise self._refusal(error.status_code, error.response.text) from None
        except self._sdk.APIError as error:
            raise ModelError(f"Cannot reach {url}: {error.__cause__ or error}") from None
        except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
            raise ModelError(f"{url} did not answer as the {self.provider} API does: {error}") from None
        if self._endpoint.is_local or urlsplit(url).port == _OLLAMA_PORT:
            self._require_room(_tokens_needed(system, history, tools), reply.tokens.input)
        return reply

    def _require_room(self, needed: int, read: int) -> None:
        """Ollama silently cuts a request that is too long. `read` is the input that the server reported."""
        if needed <= _USUAL_CONTEXTS[0]:
            return
        size = self._context_in_ollama() or (read if read in _USUAL_CONTEXTS else None)
        if size and size < needed:
            raise ModelError(
                f"The server's context holds {size:,} tokens, but the catalog and the conversation take "
                f"about {needed:,}, so the model saw only a part. {_MORE_CONTEXT}"
            )

    def _context_in_ollama(self) -> int | None:
        """Known only once the model is loaded. Other servers have no such address."""
        import httpx2  # slow to import, and loaded with the SDK by now

        try:
            answer = self._http.get(f"{self.url.removesuffix('/v1')}/api/ps", timeout=_OLLAMA_SECONDS)
            running = msgspec.json.decode(answer.content, type=_OllamaModels).models
        except (httpx2.HTTPError, msgspec.MsgspecError):
            return None
        names = self.name, f"{self.name}:latest"
        return next((one.context_length for one in running if one.name in names), None)

    def _timeout(self) -> ModelTimeout:
        return ModelTimeout(f"{self.url} did not answer within the time limit.")

    def _require_a_listener(self, request: Any) -> None:
        """Or the SDK would go on retrying, at the user's cost, for a caller that has left."""
        if self._request.given_up.is_set():
            raise self._timeout()

    def _refusal(self, status: int, body: str) -> ModelError:
        key = self._endpoint.key
        said = " ".join((body.replace(key, "[key]") if key else body).split())[:500]
        lacks_key = status in (401, 403) and not key
        hint = " (no key was sent, since none is named for this URL)" if lacks_key else ""
        if status == 400 and self._endpoint.is_local and "context" in said.lower():
            said += f" {_MORE_CONTEXT}"
        kind = RateLimited if status in _BUSY else ModelError
        return kind(f"{self.url} answered {status}{hint}: {said or 'no reason given'}")

    def _drop_foreign_headers(self, request: Any) -> None:
        """The SDKs add headers from the provider's variables, wherever the request goes."""
        key, key_header = self._endpoint.key, PROVIDERS[self.provider].key_header
        if not self._endpoint.is_providers:
            for name in set(request.headers) - _PLAIN_HEADERS - {_RAW_MARK}:
                del request.headers[name]
        request.headers.pop(key_header, None)
        if key:
            request.headers[key_header] = f"Bearer {key}" if key_header == "authorization" else key


def _decline_long_waits(response: Any) -> None:
    """Anthropic's SDK would sleep for as long as it is told, and a spent quota may say an hour."""
    seconds = response.headers.get("retry-after", "")
    if seconds.isdecimal() and int(seconds) > _LONGEST_PAUSE:
        response.headers["x-should-retry"] = "false"


def _tokens_needed(system: str, history: Sequence[Message], tools: Sequence[Tool]) -> int:
    texts = [system, *map(_text, history), *(json.dumps(tool.for_anthropic()) for tool in tools)]
    return int(sum(len(text.encode(errors="replace")) for text in texts) / _BYTES_PER_TOKEN)


def _text(message: Message) -> str:
    if isinstance(message, str):
        return message
    return message.text if isinstance(message, Reply) else message.result.text
