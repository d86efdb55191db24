"""Lets async code use a conversation, whose work on files and scripts blocks."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, TypeVar

from skillyard.runtime.tools import Request

T = TypeVar("T")


class _Caller:
    """The task that awaits a call. Once it is cancelled, nothing is approved in its name."""

    def __init__(self) -> None:
        self.loop = asyncio.get_running_loop()
        self.question: Future[Any] | None = None
        self.has_left = False

    def leave(self) -> None:
        self.has_left = True
        if self.question:
            self.question.cancel()


class Worker:
    """One thread: a conversation's calls keep their order, and a slow one holds up no other conversation."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "skillyard")
        self._caller: _Caller | None = None
        """Whose call the thread is working on."""

    async def run(self, work: Callable[..., T], *arguments: object) -> T:
        caller = _Caller()

        def for_caller() -> T:
            self._caller = caller
            try:
                return work(*arguments)
            finally:
                self._caller = None

        try:
            return await asyncio.wrap_future(self._thread.submit(copy_context().run, for_caller))
        finally:
            caller.leave()

    def ask(self, approve: Callable[[Request], bool | Awaitable[bool]], request: Request) -> Any:
        """During `run`, an async `approve` runs on the caller's loop."""
        answer, caller = approve(request), self._caller
        if caller and inspect.iscoroutine(answer):
            caller.question = asyncio.run_coroutine_threadsafe(answer, caller.loop)
            answer = not caller.has_left and caller.question.result()
        return False if caller and caller.has_left else answer
