"""usage: python benchmarks/hook.py CORPUS

Times the prompt hook as a whole process, beside a bare Python. CORPUS is a folder that holds real skills.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from check import make_project
from measuring import SKILLYARD, machine, measure

HOOK = [f"{SKILLYARD}-hook", "--agent", "claude-code"]
BARE = [sys.executable, "-c", "pass"]
RUNS = 41
SOURCE_FOLDERS = 200
PROMPT = "Review the database migration in src/part-3/models.py and write release notes for the pull request"


def add_sources(project: Path) -> None:
    for number in range(SOURCE_FOLDERS):
        (project / f"src/part-{number}").mkdir(parents=True)
        if number % 10 == 3:
            rule = project / f"src/part-{number}/.agents/rules/style.md"
            rule.parent.mkdir(parents=True)
            rule.write_text("Keep functions short, and name things well.\n" * 10, encoding="utf-8")


def events(project: Path) -> dict[str, dict[str, object]]:
    name = min(os.listdir(project / ".agents/skills"))
    touched = {"file_path": str(project / "src/part-13/models.py")}
    return {
        "a prompt": {"hook_event_name": "UserPromptSubmit", "prompt": PROMPT},
        "a ::name": {"hook_event_name": "UserPromptSubmit", "prompt": f"::{name} please"},
        "a tool call": {"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": touched},
    }


def once(
    command: list[str], project: Path, home: Path, event: dict[str, object]
) -> tuple[float, float, bytes]:
    """Milliseconds of CPU and of the clock. Each run is a new conversation, so that it has much to say."""
    payload = json.dumps({**event, "cwd": str(project), "session_id": str(time.time_ns())}).encode()
    start, pipes = time.perf_counter(), {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        command, cwd=project, env={"HOME": str(home), "PATH": os.environ["PATH"]}, bufsize=0, **pipes
    ) as process:
        if command is HOOK:
            process.stdin.write(payload)
        process.stdin.close()
        output = process.stdout.read()
        _, process.returncode, usage = os.wait4(process.pid, 0)
    return (usage.ru_utime + usage.ru_stime) * 1000, (time.perf_counter() - start) * 1000, output


def compare(label: str, project: Path, home: Path, event: dict[str, object], *, speaks: bool = True) -> None:
    """The two take turns, so that a busy machine slows both alike."""
    runs = [[once(command, project, home, event) for command in (HOOK, BARE)] for _ in range(RUNS)]
    if any((b"additionalContext" in ours[2]) != speaks for ours, _ in runs):
        sys.exit(f"{label}: the hook's answer was not the expected kind")
    cpu, wall, bare = (
        statistics.median(run[who][what] for run in runs) for who, what in ((0, 0), (0, 1), (1, 0))
    )
    print(f"{label:36}{cpu:6.1f} ms CPU {wall:6.1f} ms wall   {cpu / bare:.1f} times Python's {bare:.1f} ms")


def main(corpus: Path) -> None:
    print(machine())
    for size in (200, 2000):
        with tempfile.TemporaryDirectory() as scratch:
            home, project = Path(scratch, "home").resolve(), Path(scratch, "project").resolve()
            make_project(corpus, project, size)
            add_sources(project)
            prompt = events(project)["a prompt"]
            compare(f"{size} skills, not connected", project, home, prompt, speaks=False)
            cost = measure(
                [SKILLYARD, "connect", "--agent", "claude-code"], project, home, runs=1, statuses=[0]
            )
            print(f"{f'{size} skills, connect and index':36}{cost.cpu * 1000:6.0f} ms CPU")
            for label, event in events(project).items():
                compare(f"{size} skills, {label}", project, home, event)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve() if len(sys.argv) == 2 else sys.exit(__doc__))
