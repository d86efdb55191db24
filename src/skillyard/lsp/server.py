"""The protocol's methods, and those under `skillyard/` that the VS Code extension adds."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from skillyard import __version__
from skillyard.errors import Refusal, SkillyardError, UnusableInput
from skillyard.inventory.items import Kind
from skillyard.lsp import completion, config_completion, creating, findings, installed, overview, verdicts
from skillyard.lsp.buffers import Buffer, Role
from skillyard.lsp.installed import InstalledItem
from skillyard.lsp.reviews import Reviews
from skillyard.util.wording import printable, printable_lines

T = TypeVar("T")

# Whole texts, since pygls applies a partial change at the wrong line of a text with a form feed in it.
server = LanguageServer("skillyard", __version__, text_document_sync_kind=types.TextDocumentSyncKind.Full)


def _publish(buffer: Buffer, diagnostics: list[types.Diagnostic]) -> None:
    params = types.PublishDiagnosticsParams(buffer.uri, diagnostics, buffer.version)
    server.text_document_publish_diagnostics(params)


def _ask_for_refresh() -> None:
    able = server.client_capabilities.workspace
    if able and able.code_lens and able.code_lens.refresh_support:
        server.workspace_code_lens_refresh(None)
    if able and able.inlay_hint and able.inlay_hint.refresh_support:
        server.workspace_inlay_hint_refresh(None)


reviews = Reviews(_publish, _ask_for_refresh)


def _path(uri: str) -> Path | None:
    path = to_fs_path(uri)
    return Path(path) if path and "\0" not in path else None


def _local(uri: str) -> Path:
    if not (path := _path(uri)):
        raise UnusableInput(f"{uri} is not on this machine's disk.")
    return path


def _buffer(params: Any) -> Buffer | None:
    return reviews.desk.buffers.get(params.text_document.uri)


async def _installed(path: Path) -> InstalledItem | None:
    return await reviews.on_project(lambda desk: installed.around(desk, path))


def _choices(buffer: Buffer, item: InstalledItem) -> list[types.Command]:
    return [types.Command(title, command, arguments=[buffer.uri]) for command, title in item.choices.items()]


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def _edited(params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    if (path := _path(uri)) and (role := Role.of(path)):
        document = server.workspace.get_text_document(uri)
        reviews.update(Buffer(uri, path, role, document.source, document.version, document.position_codec))


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _closed(params: types.DidCloseTextDocumentParams) -> None:
    reviews.close(params.text_document.uri)


@server.feature(types.INITIALIZED)
@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
@server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
def _reread(params: Any = None) -> None:
    uris = [folder.uri for folder in server.workspace.folders.values()] or [server.workspace.root_uri]
    reviews.reread([path.resolve() for uri in uris if uri and (path := _path(uri))])


@server.feature(types.TEXT_DOCUMENT_CODE_LENS)
async def _lenses(params: types.CodeLensParams) -> list[types.CodeLens]:
    if not (buffer := _buffer(params)):
        return []
    commands, lenses = [], []
    if buffer.role is Role.SKILL and (found := await reviews.verdicts_on(buffer)):
        lenses = verdicts.lenses(buffer, await reviews.document_of(buffer), found)
    if skill := await _installed(buffer.path):
        commands = [types.Command(skill.notice, ""), *_choices(buffer, skill)]
    return [types.CodeLens(buffer.span(0, 0), command) for command in commands] + lenses


@server.feature(types.TEXT_DOCUMENT_HOVER)
async def _hover(params: types.HoverParams) -> types.Hover | None:
    if not (buffer := _buffer(params)) or buffer.role is not Role.SKILL:
        return None
    document, found = await reviews.document_of(buffer), await reviews.verdicts_on(buffer)
    if not found or not (text := verdicts.hover(document, found, buffer.offset(params.position))):
        return None
    if skill := await _installed(buffer.path):
        text += f"\n\n{verdicts.escaped(skill.notice)}."
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text))


@server.feature(types.TEXT_DOCUMENT_INLAY_HINT)
async def _hints(params: types.InlayHintParams) -> list[types.InlayHint]:
    if not (buffer := _buffer(params)):
        return []
    cuts = verdicts.cuts(await reviews.document_of(buffer), await reviews.verdicts_on(buffer))
    return [verdicts.cut_hint(buffer, *cut) for cut in cuts.items()]


@server.feature(
    types.TEXT_DOCUMENT_CODE_ACTION,
    types.CodeActionOptions([types.CodeActionKind.QuickFix, types.CodeActionKind.Refactor, findings.FIX_ALL]),
)
async def _actions(params: types.CodeActionParams) -> list[types.CodeAction]:
    if not (buffer := _buffer(params)):
        return []
    actions = findings.fixes(buffer, await reviews.on_file(lambda d: findings.lint(d, buffer)), params.range)
    # Editors also ask whenever the cursor moves, to show a light bulb.
    is_asked = params.context.trigger_kind != types.CodeActionTriggerKind.Automatic
    if is_asked and (item := await _installed(buffer.path)):
        actions += [
            types.CodeAction(c.title, types.CodeActionKind.Refactor, command=c)
            for c in _choices(buffer, item)
        ]
    kinds = tuple(params.context.only or [types.CodeActionKind.QuickFix, types.CodeActionKind.Refactor])
    return [action for action in actions if action.kind and action.kind.startswith(kinds)]


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions([":", "(", "/", '"']))
async def _complete(params: types.CompletionParams) -> list[types.CompletionItem]:
    if not (buffer := _buffer(params)):
        return []
    offset = buffer.offset(params.position)
    if buffer.role is Role.CONFIG:
        found = list(config_completion.suggestions(buffer.text, offset))
    else:
        found = await reviews.on_file(lambda desk: list(completion.suggestions(desk, buffer, offset)))
    return [
        types.CompletionItem(
            one.label,
            detail=one.detail,
            documentation=one.meaning and printable_lines(one.meaning),
            text_edit=types.TextEdit(buffer.span(offset - len(one.typed), offset), one.label + one.suffix),
        )
        for one in found
    ]


async def _choose(choice: str, uri: str) -> None:
    try:
        if not (skill := await _installed(_local(uri))):
            raise Refusal("This file is not part of an installed skill, rule or memory.")
        if choice != installed.OPEN_SOURCE:
            _say(await asyncio.to_thread(skill.change, reviews.desk, choice), types.MessageType.Info)
            _reread()
            return
        address = await asyncio.to_thread(skill.source_address)
    except SkillyardError as error:
        _say(str(error), types.MessageType.Error)
        return
    able = server.client_capabilities.window
    if able and able.show_document and able.show_document.support:
        is_page = not address.startswith("file:")
        server.window_show_document(types.ShowDocumentParams(address, external=is_page, take_focus=True))
    else:
        _say(f"The source is {address}", types.MessageType.Info)


def _say(text: str, kind: types.MessageType) -> None:
    # VS Code makes a link of `[text](command:…)` in a message, and a skill's name or source may hold that.
    message = printable(" ".join(text.split())).replace("](", "] (")
    server.window_show_message(types.ShowMessageParams(kind, message))


@server.command(installed.OPEN_SOURCE)
async def _open_source(uri: str) -> None:
    await _choose(installed.OPEN_SOURCE, uri)


@server.command(installed.PATCH)
async def _patch(uri: str) -> None:
    await _choose(installed.PATCH, uri)


@server.command(installed.FORK)
async def _fork(uri: str) -> None:
    await _choose(installed.FORK, uri)


def _own_request(name: str) -> Callable[[Callable[[Any], Awaitable[T]]], object]:
    """A failure that users are meant to see goes to the editor as the request's error."""

    def register(handler: Callable[[Any], Awaitable[T]]) -> object:
        @wraps(handler)
        async def answer(params: Any) -> T:
            try:
                return await handler(params)
            except SkillyardError as error:
                raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed) from None

        return server.feature(f"skillyard/{name}")(answer)

    return register


def _wish(params: Any) -> creating.Wish:
    folder = _local(params.folder).resolve()
    return creating.Wish(Kind(params.kind), params.name, reviews.desk.root_for(folder), folder)


@_own_request("overview")
async def _overview(params: Any) -> overview.Json:
    return await reviews.on_project(lambda desk: overview.overview(desk, _local(params.uri)))


@_own_request("installed")
async def _notice(params: Any) -> overview.Json | None:
    if not (item := await _installed(_local(params.uri))):
        return None
    choices = [{"title": title, "command": command} for command, title in item.choices.items()]
    return {"notice": item.notice, "choices": choices}


@_own_request("templates")
async def _templates(params: Any) -> list[dict[str, str | None]]:
    return creating.templates(Kind(params.kind))


@_own_request("objection")
async def _objection(params: Any) -> overview.Json | None:
    return await reviews.on_project(lambda _: creating.objection(_wish(params)))


@_own_request("create")
async def _create(params: Any) -> str:
    file = await asyncio.to_thread(creating.create, _wish(params), params.template, params.answer)
    _reread()
    return file.as_uri()


@_own_request("update")
async def _update(params: Any) -> overview.Json:
    root = reviews.desk.root_for(_local(params.folder))
    report = await asyncio.to_thread(installed.update, root, params.name, params.choice)
    _reread()
    return report
