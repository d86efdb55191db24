"""OpenCode's database of conversations, which is opened for reading only."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.logs import MARKER_SIGN, SERVED_SIGN, Call, Conversation, Reader

# A fork copies rows under new ids, but with their times.
_REQUESTS = """
    SELECT session_id, CAST(json_extract(data, '$.time.created') AS REAL) FROM message
    WHERE json_valid(data) AND json_extract(data, '$.role') = 'assistant'
"""
_CALLS = """
    SELECT session_id, CAST(json_extract(data, '$.state.time.start') AS REAL),
        json_extract(data, '$.state.input.name')
    FROM part WHERE instr(data, '"skill"') AND json_valid(data)
    AND json_extract(data, '$.tool') = 'skill' AND json_extract(data, '$.state.status') = 'completed'
"""
_TYPED = """
    SELECT part.session_id, CAST(json_extract(message.data, '$.time.created') AS REAL),
        json_extract(part.data, '$.text')
    FROM part CROSS JOIN message ON message.id = part.message_id
    WHERE instr(part.data, 'Base directory for this skill') AND json_valid(part.data)
    AND json_valid(message.data) AND json_extract(message.data, '$.role') = 'user'
"""
_READS = """
    SELECT json_extract(data, '$.state.input.filePath') FROM part
    WHERE instr(data, 'SKILL.md') AND json_valid(data) AND json_extract(data, '$.tool') = 'read'
"""
_HOLDING = "SELECT CAST(data AS BLOB) FROM part WHERE instr(data, ?)"
_TORN = "SELECT count(*) FROM part WHERE substr(data, -1) != '}'"
_BASE_FOLDER = re.compile(r"^Base directory for this skill: (.+)$", re.MULTILINE)


def conversations(environment: AgentEnvironment, reader: Reader) -> Iterator[Conversation]:
    folder = environment.folder_from("XDG_DATA_HOME", environment.home / ".local/share") / "opencode"
    chosen = environment.env.get("OPENCODE_DB")
    for file in sorted({*folder.glob("opencode*.db"), *([folder / chosen] if chosen else [])}):
        try:
            yield from _read(file, reader) if file.is_file() else ()
        except sqlite3.Error as error:
            reader.unreadable.append(f"{file}: {error}")


def _read(file: Path, reader: Reader) -> list[Conversation]:
    # Even for a reader SQLite makes the files of a write-ahead log, unless it is told that no one writes.
    mode = "mode=ro" if Path(f"{file}-wal").exists() else "immutable=1"
    with closing(sqlite3.connect(f"{file.as_uri()}?{mode}", uri=True)) as database:
        sessions = database.execute("SELECT id, directory FROM session")
        found = {session: Conversation(str(folder)) for session, folder in sessions}
        for session, time in database.execute(_REQUESTS):
            if session in found and time and reader.is_new(time):
                found[session].add_request(time / 1000)
        for session, call in _calls(database):
            if session in found and reader.is_new(call):
                found[session].calls.append(call)
        for (path,) in database.execute(_READS):
            reader.note_read(path)
        for (data,) in database.execute(_HOLDING, [MARKER_SIGN.decode()]):
            reader.note_markers(data)
        for (data,) in database.execute(_HOLDING, [SERVED_SIGN.decode()]):
            reader.note_served(data)
        reader.skipped += database.execute(_TORN).fetchone()[0]
    return list(found.values())


def _calls(database: sqlite3.Connection) -> Iterator[tuple[str, Call]]:
    for session, time, name in database.execute(_CALLS):
        yield session, Call(str(name), (time or 0) / 1000, explicit=False)
    for session, time, text in database.execute(_TYPED):
        if base := _BASE_FOLDER.search(str(text)):
            folder = Path(base[1])
            yield session, Call(folder.name, (time or 0) / 1000, True, str(folder / "SKILL.md"))
