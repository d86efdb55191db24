"""The tools. Their docstrings and fields are what the model reads."""

import os
import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from mcp.server.mcpserver import Context
from pydantic import Field

from skillyard.agents.reading import Rejection
from skillyard.agents.registry import AGENTS
from skillyard.changes.content import File
from skillyard.changes.writer import Supervisor, writing
from skillyard.errors import Refusal, UnusableInput
from skillyard.inventory.items import PERSONAL, Item, Kind, is_dotfile
from skillyard.mcp.catalog import served_files
from skillyard.planning import texts
from skillyard.planning.texts import MAIN
from skillyard.skill.source import SkillSource
from skillyard.workspace import views
from skillyard.workspace.briefing import mentions
from skillyard.workspace.briefing.catalog import consult, search
from skillyard.workspace.briefing.compose import compose
from skillyard.workspace.briefing.view import ITEMS, View
from skillyard.workspace.editing import Editor, Plan
from skillyard.workspace.requests import Create, Delete, Fork, Move, Request, Update
from skillyard.workspace.views import Json

MAX_DRAFTS_EACH = 32

_BRIEFING_BYTES = 24_000
_IF_BLOCKED = "This cannot be saved. Tell the user, and remove what the high or critical findings name."
_ITEMS_IN_A_LIST = 100
_IF_DRAFTED = "Nothing is saved yet. Show the user the diff, and call `save` with this draft if they agree."

Call = Context[Any, Any]
KindName = Literal["skill", "rule", "memory"]
Name = Annotated[str, Field(description="The item's name, or its `key` where several share the name.")]


@dataclass(frozen=True, slots=True)
class Caller:
    author: str = ""
    may_write: bool = True
    supervisor: Supervisor | None = None


class Drafts:
    """Writes that wait for `save`. Each author has their own, so no one can save or crowd out another's."""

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


class Tools:
    def __init__(
        self, folder: Path, *, personal: bool = True, caller: Callable[[Call], Caller] = lambda call: Caller()
    ) -> None:
        self.editor = Editor(folder, personal)
        self._caller = caller
        self._drafts = Drafts()

    def context(
        self,
        call: Call,
        prompt: Annotated[str, Field(description="The user's request, word for word.")] = "",
        path: Annotated[str, Field(description="The file or folder at issue, from the project's root.")] = "",
    ) -> str:
        """Get the project's rules and memories for a path, and the skills that fit a request.

        Call this before you start a task or work in another folder, and whenever the user writes ::name,
        which makes that skill binding. Skip it if this turn already has a note from Skillyard.
        """
        inventory = self.editor.load(kinds=())
        root, folder, personal = str(inventory.root), str(self.editor.folder), self.editor.personal
        paths = mentions.Places(root, folder).in_prompt(prompt)
        paths |= {inventory.path_of(path): mentions.TOUCHED} if path else {}
        # A known agent gets no skill that it has disabled, and no rule that it loads by itself.
        view = View(root, folder, _agent_of(call) if personal else None, personal)
        ask = partial(compose, prompt=prompt, paths=paths, limit=_BRIEFING_BYTES, remote=not personal)
        text = consult(view, ask).text
        text = text if personal else text.replace(os.path.join(root, ""), "")
        return text or "No rule, memory or skill applies."

    def search(
        self, query: str, kind: KindName | None = None, limit: Annotated[int, Field(ge=1, le=50)] = 8
    ) -> Json:
        """Find the project's skills, rules and memories by a few words about the task.

        Call this when no skill that you know fits, since your own list may lack most of them, and before
        you write a new item. Use a skill that is `manual_only` only if the user asks for it.
        """
        if not any(map(str.isalnum, query)):
            raise UnusableInput("The query holds no word. To see all items, call `list`.")
        inventory = self.editor.load()
        items = {str(item.file): item for item in inventory.items if kind in (None, item.kind)}
        view = View(str(inventory.root), str(self.editor.folder), None, self.editor.personal, ITEMS)
        matches, _ = search(view, query, limit, lambda match: match.key in items)
        return views.listing(inventory, [items[match.key] for match in matches])

    def list_items(
        self,
        kind: KindName | None = None,
        offset: Annotated[int, Field(ge=0, description="From `next_offset`.")] = 0,
    ) -> Json:
        """List the project's skills, rules and memories. Call this when the user asks what there is."""
        inventory = self.editor.load(kinds=[Kind(kind)] if kind else Kind)
        items, end = inventory.items, offset + _ITEMS_IN_A_LIST
        more = {"total": len(items), "next_offset": end if end < len(items) else None}
        return views.listing(inventory, items[offset:end]) | more

    def read(self, name: Name, kind: KindName | None = None) -> Json:
        """Get the text of a skill, rule or memory, the names of its files, and its version token.

        Call this to follow a skill that `context` or `search` named, and before you change or delete an item.
        """
        inventory = self.editor.load()
        item = inventory.find(name, Kind(kind) if kind else None)
        return views.reading(inventory, item) | {"files": sorted(served_files(item))}

    def read_file(
        self, name: Name, file: Annotated[str, Field(description="Such as `references/api.md`.")]
    ) -> Json:
        """Get one of a skill's bundled files. Call this when the skill's text sends you to that file."""
        inventory = self.editor.load()
        item = inventory.find(name, Kind.SKILL)
        data = served_files(item).get(file.removeprefix("./"))
        if data is None or texts.as_text(File(data)) is None:
            raise UnusableInput(f"{item.key} has no text file {file!r}. `read` lists its files.")
        reading = views.reading(inventory, item, file)
        return {"key": item.key, "file": file, "token": reading["token"], "text": reading["text"]}

    def write(
        self,
        call: Call,
        kind: KindName,
        name: Name,
        text: Annotated[
            str | None,
            Field(
                description="The whole Markdown file. A skill's frontmatter needs `name` and `description`. "
                "A rule's may have `priority` (high, medium, low) and `paths` (globs), a memory's `title`."
            ),
        ] = None,
        path: Annotated[
            str | None,
            Field(description="The folder that it applies to, from the root. `~` makes a new item personal."),
        ] = None,
        token: Annotated[
            str | None, Field(description="From `read`. Leave it out to create an item.")
        ] = None,
        files: Annotated[
            dict[str, str | None] | None,
            Field(description="A skill's bundled files to write, by name. null deletes one."),
        ] = None,
        new_name: Annotated[str | None, Field(description="Renames the item, or names the fork.")] = None,
        fork: Annotated[bool, Field(description="Make an installed skill the project's own.")] = False,
    ) -> Json:
        """Draft a new skill, rule or memory, or a change to one. Nothing is saved until you call `save`.

        Call this when the user asks you to remember something, or to add, change or move an item. The draft
        is linted and audited: show the user its diff and findings. To move, give `path` or `new_name` alone.
        """
        author = self._writer(call).author
        if hidden := next(filter(is_dotfile, files or ()), None):
            raise Refusal(f"{hidden!r} cannot be written: no part of a file's name may start with a dot.")
        written = {**(files or {}), **({} if text is None else {MAIN: text})}
        request = self._request(Kind(kind), name, token, written, path, new_name, fork)
        plan = self.editor.plan(request)
        if plan.blocking:
            return {"draft": None, "next": _IF_BLOCKED, **views.plan(plan)}
        if dropped := _newly_dropped(plan):
            return {"draft": None, "next": f"This cannot be saved. {dropped} Mend that.", **views.plan(plan)}
        return {"draft": self._drafts.add(author, request), "next": _IF_DRAFTED, **views.plan(plan)}

    def save(
        self, call: Call, draft: Annotated[str, Field(description="The `draft` that `write` returned.")]
    ) -> Json:
        """Save a draft exactly as `write` showed it. Call this once the user has seen it and agrees."""
        caller = self._writer(call)
        saved = self._saved(self._drafts.get(caller.author, draft), caller)
        self._drafts.drop(caller.author, draft)
        return saved

    def delete(
        self, call: Call, kind: KindName, name: Name, token: Annotated[str, Field(description="From `read`.")]
    ) -> Json:
        """Delete a skill, rule or memory. Call this only when the user asks for it. It can be undone."""
        return self._saved(Delete(Kind(kind), name, token), self._writer(call))

    def _writer(self, call: Call) -> Caller:
        if not (caller := self._caller(call)).may_write:
            raise Refusal("Your access to this workspace is read-only.")
        return caller

    def _request(
        self,
        kind: Kind,
        name: str,
        token: str | None,
        files: dict[str, str | None],
        path: str | None,
        new_name: str | None,
        fork: bool,
    ) -> Request:
        inventory = self.editor.load(kinds=[kind])
        at = None if path in (None, PERSONAL) else inventory.path_of(path or "")
        if not token:
            if new_name or fork:
                raise UnusableInput("Moving or forking needs the item's `token`, which `read` gives.")
            if text := files.get(MAIN):
                files = {**files, MAIN: texts.composed(kind, name, text)}
            return Create(kind, name, files, at or "", personal=path == PERSONAL)
        if not files:
            return (Fork if fork else Move)(kind, name, token, at, new_name)
        if new_name or fork or at not in (None, inventory.find(name, kind).path):
            raise UnusableInput("Move or fork an item in one write, and change its text in another.")
        return Update(kind, name, token, files)

    def _saved(self, request: Request, caller: Caller) -> Json:
        with writing(self.editor.root_for(request), supervisor=caller.supervisor) as writer:
            plan = self.editor.save(request, writer)
            if plan.blocking:
                raise Refusal("The audit stops this text. Nothing was saved.")
        shown = views.plan(plan)
        saved = {field: shown[field] for field in ("summary", "key", "changes", "remarks")}
        saved["token"] = plan.after and plan.after.token
        if not self.editor.personal:  # the notices tell of all of the host's projects
            return saved | {"undo": "on the console's History page"}
        return saved | {"notices": writer.notices, "undo": plan.project.command("undo")}


def _agent_of(call: Call) -> str | None:
    client = call.session.client_params
    ids = {agent.mcp_client: agent.id for agent in AGENTS.values()}
    return ids.get(client.client_info.name) if client else None


def _newly_dropped(plan: Plan) -> str | None:
    """A skill that an agent drops already can still be edited, or it could not be mended step by step."""
    before, after = (_rejections(item, plan) for item in (plan.before, plan.after))
    causes = [f"{agent} would drop the skill: {after[agent]}." for agent in after if agent not in before]
    return " ".join(causes) or None


def _rejections(item: Item | None, plan: Plan) -> dict[str, str]:
    if not item or item.kind is not Kind.SKILL:
        return {}
    source = SkillSource(item.place.name, item.data)
    readings = {agent.title: agent.parser.read(source) for agent in plan.project.agents}
    return {agent: reading.reason for agent, reading in readings.items() if isinstance(reading, Rejection)}
