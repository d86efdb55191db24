"""Times `skillyard usage` on 1 GB of made-up logs, shaped like Claude Code's and Codex's.

python benchmarks/usage.py
"""

import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

from measuring import SKILLYARD, machine, measure

TOTAL_BYTES = 1_000_000_000
NAMES = [f"skill-{number}" for number in range(150)]
TEXT = 'def check(value):\n    return {"status": "ok", "value": value}  # the usual output of a tool\n'
TIME = "2026-01-01T00:00:00Z"
numbers = count()


def claude_code(project: Path) -> Iterator[dict]:
    listing = "\n".join(f"- {name}: {TEXT[:17] * 10}" for name in NAMES)
    yield {"type": "attachment", "attachment": {"type": "skill_listing", "content": listing}}
    for turn in range(100):
        row = {"uuid": str(next(numbers)), "timestamp": TIME, "cwd": str(project)}
        message = {"id": row["uuid"], "role": "assistant", "content": [{"type": "text", "text": TEXT * 6}]}
        yield {**row, "type": "assistant", "message": message}
        yield {**row, "type": "user", "message": {"content": [{"content": TEXT * (turn % 10 * 8)}]}}
    yield {**row, "type": "user", "toolUseResult": {"success": True, "commandName": NAMES[0]}}


def codex(project: Path) -> Iterator[dict]:
    listing = "".join(f"- {name}: (file: r0/{name}/SKILL.md)\n" for name in NAMES)
    message = {"role": "developer", "content": [{"text": f"<skills_instructions>\n{listing}"}]}
    yield {"type": "session_meta", "payload": {"cwd": str(project)}}
    yield {"type": "response_item", "payload": message}
    for turn in range(100):
        item = {"type": "CommandExecution", "exit_code": 0, "aggregated_output": TEXT * (turn % 10 * 8)}
        yield {"type": "token_usage_record", "timestamp": TIME, "payload": {"turn_id": str(next(numbers))}}
        yield {"type": "event_msg", "timestamp": TIME, "payload": {"type": "item_completed", "item": item}}


def write_conversations(folder: Path, rows: Callable[[Path], Iterator[dict]], project: Path) -> None:
    written = 0
    while written < TOTAL_BYTES / 2:
        text = "".join(f"{json.dumps(row)}\n" for row in rows(project))
        written += (folder / f"{written}.jsonl").write_text(text, encoding="utf-8")


def write_huge_lines(file: Path, megabytes: int) -> None:
    with file.open("wb") as stream:
        for _ in range(TOTAL_BYTES // (megabytes * 10**6)):
            stream.write(b'{"type":"assistant","message":{"content":"')
            stream.writelines(b"x" * 10**6 for _ in range(megabytes))
            stream.write(b'"}}\n')


def main() -> None:
    print(machine())
    for label, megabytes in (("conversations", 0), ("lines of 16 MB", 16), ("one line of 1 GB", 1000)):
        with tempfile.TemporaryDirectory() as scratch:
            project, home = Path(scratch, "project").resolve(), Path(scratch, "home")
            subprocess.run(["git", "init", "--quiet", project], check=True)
            for name in NAMES:
                (folder := project / ".claude/skills" / name).mkdir(parents=True)
                text = f"---\nname: {name}\ndescription: Checks a release.\n---\n"
                (folder / "SKILL.md").write_text(text, encoding="utf-8")
            transcripts, rollouts = home / ".claude/projects/project", home / ".codex/sessions"
            for folder in (transcripts, rollouts):
                folder.mkdir(parents=True)
            if megabytes:
                write_huge_lines(transcripts / "huge.jsonl", megabytes)
            else:
                write_conversations(transcripts, claude_code, project)
                write_conversations(rollouts, codex, project)
            print(f"{label:18}", measure([SKILLYARD, "usage"], project, home, runs=3, statuses=[0]))


if __name__ == "__main__":
    main()
