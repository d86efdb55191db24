"""Small transcripts in Claude Code's format, for cases that need no real agent."""

import json
from datetime import UTC, datetime, timedelta
from itertools import count

from support.world import write

_numbers = count(1)


def row(kind, folder, **fields):
    number = next(_numbers)
    time = datetime.now(UTC) + timedelta(seconds=number)
    return {
        "type": kind,
        "uuid": f"row-{number}",
        "timestamp": time.isoformat(),
        "cwd": str(folder),
        **fields,
    }


def write_transcript(home, rows):
    text = "".join(f"{json.dumps(one)}\n" for one in rows)
    return write(home / f".claude/projects/any/{next(_numbers)}.jsonl", text)


def write_use(home, folder, listed, used=()):
    """A conversation of one request, which was offered some skills and used some."""
    listing = {"type": "skill_listing", "content": "\n".join(f"- {name}: Does it." for name in listed)}
    return write_transcript(
        home,
        [
            row("attachment", folder, attachment=listing),
            row("assistant", folder, message={"id": f"message-{next(_numbers)}"}),
            *(row("user", folder, toolUseResult={"success": True, "commandName": name}) for name in used),
        ],
    )


def write_demonstration(home, folder, request, *commands):
    rows = [row("user", folder, message={"content": request})]
    for command in commands:
        call = {"type": "tool_use", "id": "call", "name": "Bash", "input": {"command": command}}
        rows.append(row("assistant", folder, message={"content": [call]}))
        rows.append(
            row("user", folder, message={"content": [{"type": "tool_result", "tool_use_id": "call"}]})
        )
    return write_transcript(home, rows)
