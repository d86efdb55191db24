"""Times whole processes in a throwaway home. Needs Linux or macOS."""

import os
import platform
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

SKILLYARD = str(Path(sys.executable).with_name("skillyard"))


class Cost(NamedTuple):
    cpu: float
    """Seconds, user plus system, child processes included."""
    wall: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.cpu:7.3f} s CPU {self.wall:7.3f} s wall {self.megabytes:5.0f} MB"


def measure(
    command: Sequence[str | Path],
    folder: Path,
    home: Path,
    *,
    runs: int = 5,
    before: Callable[[], object] | None = None,
    env: Mapping[str, str] | None = None,
    statuses: Sequence[int] = (0, 1),
) -> Cost:
    """The median of each figure. `before` runs ahead of every run and is not timed."""
    home.mkdir(parents=True, exist_ok=True)
    environment = {"HOME": str(home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8", **(env or {})}
    costs = []
    for _ in range(runs):
        if before:
            before()
        costs.append(_once(command, folder, environment, statuses))
    return median(costs)


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def _once(command: Sequence[str | Path], folder: Path, env: dict[str, str], statuses: Sequence[int]) -> Cost:
    start = time.perf_counter()
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    process = subprocess.Popen(command, cwd=folder, env=env, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in statuses:
        raise SystemExit(f"{' '.join(map(str, command))} exited with {process.returncode}")
    return Cost(
        usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    )


def machine() -> str:
    python = platform.python_version()
    return f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {python}"


def sample_skills(corpus: Path, count: int, seed: int = 0) -> list[Path]:
    """Skill folders with distinct names."""
    folders = list({file.parent.name: file.parent for file in sorted(corpus.rglob("SKILL.md"))}.values())
    return random.Random(seed).sample(folders, count)


def required(program: str, install: str) -> str:
    return shutil.which(program) or sys.exit(f"The peer `{program}` is not on PATH: {install}")
