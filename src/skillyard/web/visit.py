"""One request as a page's function gets it, and the ways to answer it."""

import math
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Generic, NamedTuple, TypeVar
from urllib.parse import parse_qsl, urlencode

from markupsafe import Markup
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from skillyard.doctor.survey import Skill
from skillyard.errors import Refusal, SkillyardError, UnusableInput
from skillyard.inventory.inventory import NotFound
from skillyard.inventory.items import Item
from skillyard.util.wording import sendable
from skillyard.web.access import Identity
from skillyard.web.console import Blocked, Console, ReadOnly
from skillyard.web.rendering import render, with_code

E = TypeVar("E", bound=StrEnum)
T = TypeVar("T")

ROWS_ON_A_PAGE = 100

_STATUSES = ((ReadOnly, 403), (NotFound, 404), (Blocked, 422), (Refusal, 409), (SkillyardError, 400))


class Page(NamedTuple, Generic[T]):
    rows: Sequence[T]
    start: int
    total: int
    number: int
    last: int


@dataclass(frozen=True)
class Visit:
    console: Console
    identity: Identity
    base: str
    path: str
    fields: Mapping[str, str]
    """The query of a GET, or the form of a POST."""
    can_sign_out: bool

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "")

    def choice(self, name: str, among: type[E]) -> E:
        if self[name] not in list(among):
            raise UnusableInput(f"`{name}` must be one of: {', '.join(among)}.")
        return among(self[name])

    def number(self, name: str) -> int:
        """0 unless it is one."""
        return int(self[name]) if self[name].isdecimal() and len(self[name]) < 16 else 0

    def page_of(self, rows: Sequence[T]) -> Page[T]:
        last = max(1, math.ceil(len(rows) / ROWS_ON_A_PAGE))
        number = min(max(1, self.number("page")), last)
        start = (number - 1) * ROWS_ON_A_PAGE
        return Page(rows[start : start + ROWS_ON_A_PAGE], start, len(rows), number, last)

    def finds(self, *texts: str) -> bool:
        """Whether the words in the filter box are all there."""
        words = self["q"].casefold().split()
        whole = " ".join(texts).casefold() if words else ""
        return all(word in whole for word in words)

    def url(self, path: str, /, **query: object) -> str:
        given = urlencode({name: value for name, value in query.items() if value}, errors="replace")
        return f"{self.base}{path}?{given}" if given else f"{self.base}{path}"

    def varied(self, **changes: object) -> str:
        """This page's address, with some fields changed."""
        return self.url(self.path, **{**self.fields, **changes})

    def item_url(self, entry: Item, file: str = "", was: str = "") -> str:
        """By its place, which is unique even where its name is not. `was` is its place before a move."""
        place = entry.place if entry.personal else entry.place.relative_to(self.console.root)
        return self.url("/item", kind=entry.kind, place=place.as_posix(), file=file, was=was)

    def skill_id(self, skill: Skill) -> str:
        return self.console.shortened(skill.file.path)

    def said(self, message: object) -> Markup:
        """A message or a path from the core."""
        return with_code(self.console.shortened(message))

    @property
    def owner_id(self) -> str:
        """Whose unsaved text a browser keeps: this project's, and on a team server this person's."""
        project = f"{zlib.crc32(bytes(self.console.root)):x}"
        return f"{project}-{self.identity.id}" if self.can_sign_out else project

    def show(self, template: str, /, status: int = 200, **values: object) -> Response:
        return HTMLResponse(render(template, visit=self, url=self.url, said=self.said, **values), status)

    def done(self, location: str, *messages: str, **more: object) -> Response:
        """The answer to a change. The browser goes to `location`, and shows the messages there."""
        message = sendable(self.console.shortened(" ".join(messages)).replace("`", ""))
        return JSONResponse({"location": location, "message": message, **more})


def form_of(body: bytes) -> dict[str, str]:
    try:
        return dict(parse_qsl(body.decode(), keep_blank_values=True, errors="strict", max_num_fields=50))
    except ValueError:
        raise UnusableInput("The request is not a form in UTF-8.") from None


def route(method: str, path: str, page: Callable[[Visit], Response]) -> Route:
    def answer(request: Request, body: bytes) -> Response:
        state, fields = request.state, dict(request.query_params) if method == "GET" else {}
        can_sign_out = bool(state.session and request.app.state.authenticator.field_label)
        visit = Visit(request.app.state.console, state.identity, state.base, path, fields, can_sign_out)
        try:
            fields |= form_of(body)
            visit.console.notice_ignored()
            return page(visit)
        except SkillyardError as error:
            status = next(status for kind, status in _STATUSES if isinstance(error, kind))
            findings = error.findings if isinstance(error, Blocked) else []
            template = "error.html" if method == "GET" else "refusal.html"
            return visit.show(template, status, cause=str(error), findings=findings)

    async def endpoint(request: Request) -> Response:
        return await run_in_threadpool(answer, request, await request.body() if method == "POST" else b"")

    return Route(path, endpoint, methods=[method])
