"""`skillyard-hook --agent ID`: reads an agent's hook payload on stdin, and prints what to add for the model.

It runs on every prompt and tool call, so while the index is fresh it imports only light modules.
"""

import gc
import json
import os
import sys

from skillyard.agents.connection import connected
from skillyard.agents.protocol import PROMPT, RESET, Event
from skillyard.util import folders

_USAGE = "Usage: skillyard-hook --agent ID\nAgents run this, once `skillyard connect` has set it up.\n"
_MOST_INPUT = 64 * 1024 * 1024
# The ledger's other keys are absolute paths.
_POINTED, _TRANSCRIPT, _COMPACTED, _AT_START = "pointed:", "transcript", "compacted", "at start"


def main() -> None:
    """Always exits 0 with a JSON object, since an agent may take anything else for a veto."""
    gc.set_threshold(200_000)  # imports make many small objects that all stay in use
    reply: object = {}
    try:
        option, _, agent_id = "=".join(sys.argv[1:]).partition("=")
        if option != "--agent" or sys.stdin.isatty():
            sys.stderr.write(_USAGE)
        else:
            payload = sys.stdin.buffer.read(_MOST_INPUT).decode("utf-8", "replace").removeprefix("\ufeff")
            reply = answer(agent_id, json.loads(payload))
    except (Exception, KeyboardInterrupt):  # noqa: BLE001
        _log_fault()
    try:
        sys.stdout.write(json.dumps(reply) + "\n")
        sys.stdout.flush()
    finally:
        os._exit(0)  # also if nobody reads any more, and without the time that a tidy exit takes


def answer(agent_id: str, payload: object) -> object:
    event = Event.parse(agent_id, payload)
    if not event or not (root := connected.root_of(event.start_folder, agent_id)):
        return {}
    text = _briefing(agent_id, event, root)
    return event.reply(text) if text else {}


def _briefing(agent_id: str, event: Event, root: str) -> str:
    from skillyard.workspace.briefing.catalog import Catalog, consult
    from skillyard.workspace.briefing.compose import compose
    from skillyard.workspace.briefing.ledger import ledger
    from skillyard.workspace.briefing.mentions import WORKING_FOLDER, Places
    from skillyard.workspace.briefing.parts import POINTER
    from skillyard.workspace.briefing.view import BRIEFING, NOTES, View

    conversation = f"{agent_id}/{event.conversation}" if event.conversation else None
    if event.kind == RESET:
        with ledger(conversation) as told:
            _start_anew(event, told)
        return ""

    places = Places(root, os.path.realpath(event.folder))
    prompt = event.prompt if event.kind == PROMPT else ""
    paths = places.in_prompt(prompt) if event.kind == PROMPT else places.touched(event.files, event.commands)
    if not paths and not prompt:
        return ""
    files = {path for path in paths if os.path.isfile(os.path.join(root, path))}

    def news(catalog: Catalog) -> str:
        with ledger(conversation) as told:
            _notice_compaction(event, told)
            awaited = {}
            if event.reloads or _COMPACTED not in told:  # else the agent does not load a file a second time
                if event.is_reading or event.is_listing:
                    told |= catalog.loaded_by_reading(paths if event.is_listing else files)
                elif event.kind == PROMPT:
                    # The agent will read a file that exists, and load its rules. With another tool, we do.
                    unread = {path for path in paths.keys() - files if paths[path] != WORKING_FOLDER}
                    awaited = catalog.loaded_by_reading(paths)
                    for rule in catalog.loaded_by_reading(unread):
                        del awaited[rule]
            known = _with_loaded(event, told, catalog.loaded_at_start()) | awaited
            briefing = compose(
                catalog, prompt, paths, delivered=known, limit=event.limit, skill_tool=event.skill_tool
            )
            pointed = {_POINTED + part.file: part.digest for part in briefing.parts if part.form == POINTER}
            is_news = event.kind == PROMPT or briefing.delivered or not pointed.items() <= told.items()
            told |= briefing.delivered | pointed
            return briefing.text if is_news else ""

    holds = BRIEFING if event.kind == PROMPT else NOTES
    return consult(View(root, event.start_folder, agent_id, holds=holds), news)


def _with_loaded(event: Event, told: dict[str, str], present: dict[str, str]) -> dict[str, str]:
    """Adds the rules from the agent's instruction files, as they were at the conversation's first event."""
    if event.rereads:
        return told | present
    at_start: dict[str, str] = json.loads(told.setdefault(_AT_START, json.dumps(present)))
    return at_start | told


def _start_anew(event: Event, told: dict[str, str]) -> None:
    kept = {_AT_START: told[_AT_START]} if _AT_START in told and not event.reloads else {}
    told.clear()
    told |= kept | {_COMPACTED: "yes"}


def _notice_compaction(event: Event, told: dict[str, str]) -> None:
    """Looks through what the transcript has gained since the last call."""
    if not event.compaction_sign or not os.path.isfile(event.transcript):
        return
    with open(event.transcript, "rb") as transcript:
        transcript.seek(int(told.get(_TRANSCRIPT, 0)))
        if event.compaction_sign.encode() in transcript.read():
            _start_anew(event, told)
        told[_TRANSCRIPT] = str(transcript.tell())


def _log_fault() -> None:
    """Keeps the latest only."""
    import contextlib
    import traceback

    with contextlib.suppress(OSError):
        os.makedirs(folders.cache(""), mode=0o700, exist_ok=True)
        with open(folders.cache("hook-fault.log"), "w", encoding="utf-8", errors="backslashreplace") as log:
            traceback.print_exc(file=log)
