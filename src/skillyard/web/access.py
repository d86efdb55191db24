"""Who is asking."""

import hashlib
import secrets
import threading
import time
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from anyio import sleep

MAX_SESSIONS = 10_000
SESSION_PREFIX = "/s/"


@dataclass(frozen=True, slots=True)
class Identity:
    name: str
    may_write: bool

    @property
    def id(self) -> str:
        return hashlib.sha256(self.name.casefold().encode(errors="replace")).hexdigest()[:16]


class Authenticator(Protocol):
    """Its methods are called on worker threads, and may block."""

    hint: str
    """Tells someone who is not signed in how to get in. Backticks mark code."""
    field_label: str | None
    """What the sign-in form asks for. None if people come by a link, `/sign-in?secret=…`, instead."""

    def sign_in(self, secret: str) -> str | None:
        """The credential that a browser's session then stands for."""

    def identify(self, credential: str) -> Identity | None:
        """Asked on every request, with a session's credential or a bearer token."""


class OneUseLinks:
    """Lets in whoever can read the terminal that started the console."""

    hint = "Press Enter in the terminal that runs `skillyard console`, and open the link that it prints."
    field_label: str | None = None

    def __init__(self, identity: Identity) -> None:
        self._identity = identity
        self._credential = secrets.token_urlsafe()
        self._lock = threading.Lock()
        self._unused: str | None = None

    def new_link(self) -> str:
        """From the server's root. The link before it no longer works."""
        with self._lock:
            self._unused = secrets.token_urlsafe(24)
            return f"/sign-in?secret={self._unused}"

    def sign_in(self, secret: str) -> str | None:
        with self._lock:
            if not self._unused or not _equal(secret, self._unused):
                return None
            self._unused = None
            return self._credential

    def identify(self, credential: str) -> Identity | None:
        return self._identity if _equal(credential, self._credential) else None


class Session(NamedTuple):
    """A browser sends a host's cookies to all of its ports, so any other server there would get ours.

    Hence the cookie is limited to a random path, which no other server can know, and all pages lie below it.
    """

    key: str
    cookie: str
    credential: str

    @property
    def base(self) -> str:
        return SESSION_PREFIX + self.key

    @property
    def cookie_name(self) -> str:
        """Unknown to other servers too, so that they cannot set one in its place."""
        return f"skillyard-{self.key}"


class Sessions:
    """Kept in memory, so they end with the server. Used from the event loop only."""

    def __init__(self) -> None:
        self._by_key: dict[str, Session] = {}

    def open(self, credential: str) -> Session:
        session = Session(secrets.token_hex(8), secrets.token_urlsafe(), credential)
        self._by_key[session.key] = session
        if len(self._by_key) > MAX_SESSIONS:
            del self._by_key[next(iter(self._by_key))]
        return session

    def find(self, key: str, cookies: dict[str, str]) -> Session | None:
        session = self._by_key.get(key)
        return session if session and _equal(cookies.get(session.cookie_name, ""), session.cookie) else None

    def close(self, session: Session) -> None:
        self._by_key.pop(session.key, None)


class Failures:
    """Slows down guessing. Only wrong secrets wait, so no one can lock the team out with them."""

    STEP_SECONDS = 0.25
    _REMEMBERED_SECONDS = 600

    def __init__(self) -> None:
        # Not by address, since behind a proxy all have the same. The length caps the wait.
        self._times: deque[float] = deque(maxlen=12)

    async def wait(self) -> None:
        now = time.monotonic()
        recent = sum(now - then < self._REMEMBERED_SECONDS for then in self._times)
        self._times.append(now)
        await sleep(recent * self.STEP_SECONDS)


def _equal(given: str, known: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), known.encode())
