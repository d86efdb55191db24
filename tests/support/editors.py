"""The real editors that `.ci/install-editors` installs, and a client that acts as an editor does."""

import asyncio
import os
import sys
from pathlib import Path

import pytest
from lsprotocol import types

from support.world import REPOSITORY

EDITORS = Path(os.environ.get("SKILLYARD_TEST_EDITORS", REPOSITORY / ".editors"))
SERVER = [sys.executable, "-m", "skillyard", "lsp"]
PATIENCE = 60


def installed(path, how=".ci/install-editors"):
    if not path.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{path.name} is missing: run {how}")
    return path


def environment(home):
    """For a program that must know nothing of the real home, with this `skillyard` first on PATH."""
    kept = {name: os.environ[name] for name in ("SYSTEMROOT", "TMPDIR", "TEMP") if name in os.environ}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return kept | {"HOME": str(home), "USERPROFILE": str(home), "PATH": path, "LANG": "C.UTF-8"}


async def until(look):
    """The first answer that is true."""
    async with asyncio.timeout(PATIENCE):
        while not (found := look()):
            await asyncio.sleep(0.01)
    return found


class Tab:
    """One open file in a pytest-lsp client."""

    def __init__(self, client, path, text=None):
        self.client, self.path, self.uri, self.version = client, path, path.as_uri(), 1
        self.text = path.read_bytes().decode() if text is None else text
        self.id = types.TextDocumentIdentifier(self.uri)
        item = types.TextDocumentItem(self.uri, "markdown", self.version, self.text)
        client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def type(self, text):
        self.text, self.version = text, self.version + 1
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(
                types.VersionedTextDocumentIdentifier(self.version, self.uri),
                [types.TextDocumentContentChangeWholeDocument(text)],
            )
        )

    def save(self):
        self.path.write_bytes(self.text.encode())
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self.id))

    def close(self):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.id))

    async def findings(self, *codes):
        """The diagnostics of the present text by rule, once they have all of `codes`."""

        def look():
            published = self.client.published.get(self.uri)
            if published and published.version == self.version:
                by_rule = {found.code: found for found in published.diagnostics}
                return [by_rule] if by_rule.keys() >= set(codes) else None
            return None

        return (await until(look))[0]

    async def lenses(self):
        lenses = await self.client.text_document_code_lens_async(types.CodeLensParams(self.id))
        return {lens.command.title: lens for lens in lenses}

    async def hover(self, line, character):
        params = types.HoverParams(self.id, types.Position(line, character))
        hover = await self.client.text_document_hover_async(params)
        return hover and hover.contents.value

    async def hints(self):
        whole = types.Range(types.Position(0, 0), types.Position(self.text.count("\n"), 0))
        return await self.client.text_document_inlay_hint_async(types.InlayHintParams(self.id, whole))

    async def actions(self, line, only=None):
        place = types.Range(types.Position(line, 0), types.Position(line, 0))
        params = types.CodeActionParams(self.id, place, types.CodeActionContext([], only))
        return list(await self.client.text_document_code_action_async(params))

    async def complete(self, text):
        """By label. `|` in the text is the cursor."""
        self.type(text.replace("|", ""))
        *above, line = text.partition("|")[0].split("\n")
        params = types.CompletionParams(
            self.id, types.Position(len(above), len(line.encode("utf-16-le")) // 2)
        )
        return {item.label: item for item in await self.client.text_document_completion_async(params)}

    def offset(self, position):
        lines = self.text.split("\n")
        before = lines[position.line].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le")
        return sum(len(line) + 1 for line in lines[: position.line]) + len(before)

    def marked(self, span):
        return self.text[self.offset(span.start) : self.offset(span.end)]

    def after(self, edit):
        start, end = self.offset(edit.range.start), self.offset(edit.range.end)
        return self.text[:start] + edit.new_text + self.text[end:]
