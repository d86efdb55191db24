"""Who may use a checkout's server."""

import hashlib
import logging
import re
import secrets
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec

from skillyard.changes import state
from skillyard.errors import Refusal, UnusableInput
from skillyard.web.access import Identity
from skillyard.web.team import private

MAX_NAME_LENGTH = 64
USUAL_LIFE = timedelta(days=90)
NO_EMAIL = "team@skillyard.invalid"

_EMAIL = re.compile(r"[^\s<>@]{1,64}@[^\s<>@]{1,255}")
_log = logging.getLogger(__name__)


class Holder(msgspec.Struct, frozen=True):
    name: str
    email: str
    may_write: bool
    created: datetime
    sha256: str
    """A token is 256 random bits, so a slow hash would add nothing."""
    expires: datetime | None = None

    @property
    def is_expired(self) -> bool:
        return self.expires is not None and self.expires <= datetime.now(UTC)


class _Stored(msgspec.Struct):
    tokens: list[Holder]


class Tokens:
    """The file is read for each request, so that a change to it holds at once."""

    hint = "Whoever runs this server makes you a token, with `skillyard token create NAME`."
    field_label: str | None = "Token"

    def __init__(self, root: Path) -> None:
        self.file = private.file_for(root, "tokens.json")

    def holders(self) -> list[Holder]:
        stored = private.load(self.file, _Stored)
        return stored.tokens if stored else []

    def named(self, name: str) -> Holder | None:
        return next((one for one in self.holders() if one.name.casefold() == name.casefold()), None)

    def check_new(self, name: str, email: str) -> None:
        is_plain = name.isprintable() and name == name.strip() and not {"<", ">"} & set(name)
        if not is_plain or len(name) > MAX_NAME_LENGTH or not any(map(str.isalnum, name)):
            raise UnusableInput(
                f"{name!r} cannot be a commit's author. Use up to {MAX_NAME_LENGTH} characters on one line, "
                "with a letter or digit, and without < or >."
            )
        if not _EMAIL.fullmatch(email) or not email.isprintable():
            raise UnusableInput(f"{email!r} is not an email address.")
        if (holder := self.named(name)) and not holder.is_expired:
            raise Refusal(f"{holder.name} has a token already. Revoke it first, or choose another name.")

    def create(
        self, name: str, *, may_write: bool, email: str = NO_EMAIL, life: timedelta | None = USUAL_LIFE
    ) -> str:
        """It takes the place of an expired token of that name."""
        token = f"skillyard_{secrets.token_hex(32)}"
        now = datetime.now(UTC).replace(microsecond=0)
        holder = Holder(name, email, may_write, now, _hashed(token), None if life is None else now + life)
        with state.turn(wait=True):
            self.check_new(name, email)
            others = [one for one in self.holders() if one.name.casefold() != name.casefold()]
            private.save(self.file, _Stored([*others, holder]))
        return token

    def revoke(self, holder: Holder) -> None:
        with state.turn(wait=True):
            private.save(self.file, _Stored([one for one in self.holders() if one != holder]))

    def sign_in(self, secret: str) -> str | None:
        return secret if self.identify(secret) else None

    def identify(self, credential: str) -> Identity | None:
        try:
            holder = {one.sha256: one for one in self.holders()}.get(_hashed(credential))
        except UnusableInput as error:
            _log.error("No one can sign in: %s", error)
            return None
        return Identity(holder.name, holder.may_write) if holder and not holder.is_expired else None


def life_from(text: str) -> timedelta | None:
    """For `30`, `30d`, `12h`, the last day as `2027-03-31`, or `never`."""
    if (text := text.strip().lower()) == "never":
        return None
    life = timedelta()
    if span := re.fullmatch(r"([0-9]{1,5}) ?(d|days?|h|hours?)?", text):
        life = timedelta(hours=int(span[1])) if (span[2] or "d")[0] == "h" else timedelta(days=int(span[1]))
    else:
        with suppress(ValueError, OverflowError):
            end = datetime.strptime(text, "%Y-%m-%d") + timedelta(days=1)
            life = end - datetime.now().replace(microsecond=0)
    if life <= timedelta():
        raise UnusableInput(
            f"{text!r} is no time to come. "
            "Write days as `30`, hours as `12h`, a last day as `2030-12-31`, or `never`."
        )
    return life


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
