"""Writes that have been shown, and wait for the call that saves them."""

import secrets
import threading

from skillyard.errors import UnusableInput
from skillyard.workspace.requests import Request

MAX_DRAFTS_EACH = 32


class Drafts:
    """Each author has their own, so no one can save or crowd out another's."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._by_author: dict[str, dict[str, Request]] = {}

    def add(self, author: str, request: Request) -> str:
        with self._lock:
            own = self._by_author.setdefault(author, {})
            own[draft_id := f"draft-{secrets.token_hex(6)}"] = request
            if len(own) > MAX_DRAFTS_EACH:
                del own[next(iter(own))]
        return draft_id

    def get(self, author: str, draft_id: str) -> Request:
        with self._lock:
            if request := self._by_author.get(author, {}).get(draft_id):
                return request
        raise UnusableInput(
            "There is no such draft: it was saved already, or has expired. Call `write` again."
        )

    def drop(self, author: str, draft_id: str) -> None:
        with self._lock:
            self._by_author[author].pop(draft_id, None)
