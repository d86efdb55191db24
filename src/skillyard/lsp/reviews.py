"""Keeps each open file's diagnostics up to date, the quick ones first."""

import asyncio
import traceback
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from lsprotocol import types

from skillyard.checks.lint import files
from skillyard.lsp import findings, verdicts
from skillyard.lsp.buffers import Buffer, Role
from skillyard.lsp.desk import Desk
from skillyard.lsp.findings import Linted
from skillyard.lsp.verdicts import Verdicts
from skillyard.skill.document import Document
from skillyard.skill.findings import Finding
from skillyard.skill.limits import PastLimit
from skillyard.skill.source import SkillSource

T = TypeVar("T")

_PAUSE_SECONDS = 0.05  # in typing, before the whole project is looked at


class Reviews:
    """Each kind of work has one thread, so slow work delays no quick work, and outdated work is dropped."""

    def __init__(
        self, publish: Callable[[Buffer, list[types.Diagnostic]], None], on_verdicts: Callable[[], None]
    ) -> None:
        self.desk = Desk()
        self._publish, self._on_verdicts = publish, on_verdicts
        self._running: dict[str, asyncio.Task[None]] = {}
        self._latest: dict[str, Verdicts | None] = {}
        self._file_work, self._project_work, self._audits = (ThreadPoolExecutor(1) for _ in range(3))

    def update(self, buffer: Buffer) -> None:
        self.desk = replace(self.desk, buffers={**self.desk.buffers, buffer.uri: buffer})
        self._restart(self._together_with(buffer))

    def close(self, uri: str) -> None:
        buffers = dict(self.desk.buffers)
        if buffer := buffers.pop(uri, None):
            self.desk = replace(self.desk, buffers=buffers)
            self._running.pop(uri).cancel()
            self._latest.pop(uri, None)
            self._publish(buffer, [])
            self._restart(self._together_with(buffer))

    def reread(self, folders: Sequence[Path]) -> None:
        """After a change on the disk."""
        self.desk = Desk({uri: replace(buffer) for uri, buffer in self.desk.buffers.items()}, folders)
        self._restart(self.desk.buffers.values())

    async def on_file(self, work: Callable[[Desk], T]) -> T:
        return await self._run(self._file_work, work)

    async def on_project(self, work: Callable[[Desk], T]) -> T:
        return await self._run(self._project_work, work)

    async def verdicts_on(self, buffer: Buffer) -> Verdicts | None:
        if not (skill_file := buffer.skill_file):
            return None
        return await self.on_project(lambda desk: verdicts.of_file(desk, skill_file))

    async def document_of(self, buffer: Buffer) -> Document | None:
        return await self.on_file(lambda _: _parsed(buffer))

    def _run(self, thread: ThreadPoolExecutor, work: Callable[[Desk], T]) -> "asyncio.Future[T]":
        """The work gets the desk as it is when its turn comes."""
        return asyncio.get_running_loop().run_in_executor(thread, lambda: work(self.desk))

    def _together_with(self, buffer: Buffer) -> list[Buffer]:
        def unit(one: Buffer) -> Path:
            return one.skill_file or one.path

        return [other for other in self.desk.buffers.values() if unit(other) == unit(buffer)]

    def _restart(self, buffers: Iterable[Buffer]) -> None:
        for buffer in buffers:
            if outdated := self._running.get(buffer.uri):
                outdated.cancel()
            self._running[buffer.uri] = asyncio.create_task(self._review(buffer))

    async def _review(self, buffer: Buffer) -> None:
        linted, audited, document = Linted(), list[Finding](), None

        def publish() -> None:
            cuts = verdicts.cuts(document, self._latest.get(buffer.uri))
            found = [findings.diagnostic(buffer, finding) for finding in (*linted.findings, *audited)]
            self._publish(buffer, found + [verdicts.cut_diagnostic(buffer, *cut) for cut in cuts.items()])

        def lint(desk: Desk) -> Linted:
            latest = self._latest.get(buffer.uri)
            return findings.lint(desk, buffer, latest.others if latest else ())

        try:
            linted, audited, document = await self.on_file(
                lambda desk: (lint(desk), findings.audit_alone(desk, buffer), _parsed(buffer))
            )
            publish()
            if not buffer.skill_file:
                return
            await asyncio.sleep(_PAUSE_SECONDS)
            self._latest[buffer.uri] = await self.verdicts_on(buffer)
            self._on_verdicts()
            linted = await self.on_file(lint)
            publish()
            whole = await self._run(self._audits, lambda desk: findings.audit_whole(desk, buffer))
            if whole is not None and whole != audited:
                audited = whole
                publish()
        except Exception as error:  # noqa: BLE001
            # A file that could not be checked must not pass for a clean one.
            traceback.print_exception(error)
            linted = Linted([*linted.findings, files.unreadable(buffer.path, Exception(repr(error)))])
            publish()


def _parsed(buffer: Buffer) -> Document | None:
    """Its offsets are those of the buffer, whatever the file's encoding."""
    if buffer.role is Role.SKILL and not buffer.is_too_large:
        with suppress(PastLimit):
            return Document.parse(SkillSource(buffer.path.parent.name, buffer.text.encode(errors="replace")))
    return None
