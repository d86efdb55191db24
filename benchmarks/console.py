"""usage: python benchmarks/console.py CORPUS

Times the console's pages for 2,000 skills, over HTTP and in Chromium. CORPUS holds real skills.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import psutil
from check import make_project
from measuring import SKILLYARD, machine, required
from playwright.sync_api import Page, sync_playwright

SKILLS = 2000
RUNS = 11
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
IS_CURRENT = "document.querySelector('.grid') && !document.querySelector('[data-working]')"


class Clock:
    def __init__(self, server: psutil.Process) -> None:
        self._server = server

    def report(self, label: str, action: Callable[[], object], runs: int = 1) -> None:
        walls, began = [], self._cpu()
        for _ in range(runs):
            start = time.perf_counter()
            action()
            walls.append(time.perf_counter() - start)
        cpu, slowest = (self._cpu() - began) / runs, f", at most {max(walls):.2f}" * (runs > 1)
        print(f"{label:46}{cpu:6.2f} s of the server's CPU {statistics.median(walls):6.2f} s wall{slowest}")

    def _cpu(self) -> float:
        return sum(self._server.cpu_times()[:2])


def measure(page: Page, link: str, clock: Clock, skill: Path) -> None:
    def fetch(address: str) -> None:
        if skill.parent.name not in page.request.get(base + address).text():
            sys.exit(f"The page /{address} does not show {skill.parent.name}.")

    def load() -> None:
        page.goto(base)
        page.locator(".grid tbody tr").nth(99).wait_for()

    clock.report("cold: a page that says it is reading", lambda: page.goto(link))
    clock.report("cold: from there to the grid", lambda: page.wait_for_function(f"() => {IS_CURRENT}"))
    base = page.url
    clock.report("warm: the overview, loaded in Chromium", load, RUNS)
    page.goto("about:blank")
    pages = {
        "the overview": "",
        "the overview, filtered": f"?q={skill.parent.name}",
        "a cell's chain": f"why?skill=.agents/skills/{skill.parent.name}/SKILL.md",
        "the workspace": "workspace",
        "the editor": f"item?kind=skill&place=.agents/skills/{skill.parent.name}",
    }
    for label, address in pages.items():
        clock.report(f"warm: {label}, by HTTP", lambda address=address: fetch(address), RUNS)
    skill.write_bytes(skill.read_bytes() + b"One more step.\n")
    clock.report("after an edit: the last grid, marked as old", load)
    clock.report(
        "after an edit: from there to the new grid", lambda: page.wait_for_function(f"() => {IS_CURRENT}")
    )
    page.goto("about:blank")
    page.request.get(f"{base}audit")
    time.sleep(2)
    clock.report("during the first audit: the overview, by HTTP", lambda: fetch(""), RUNS)


def main(corpus: Path) -> None:
    chromium = required("chromium", "apt install chromium")
    print(f"{machine()}, load {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        project = Path(scratch, "project").resolve()
        make_project(corpus, project, SKILLS)
        page = playwright.chromium.launch(executable_path=chromium, args=QUIET).new_page()
        page.set_default_timeout(300_000)
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        home = {"HOME": str(Path(scratch, "home"))}
        with psutil.Popen([SKILLYARD, "console"], cwd=project, env=home, text=True, **streams) as server:
            try:
                first = min(project.glob(".agents/skills/*/SKILL.md"))
                measure(page, server.stdout.readline().strip(), Clock(server), first)
                print(f"{server.memory_info().rss / 1e6:.0f} MB")
            finally:
                server.terminate()


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve() if len(sys.argv) == 2 else sys.exit(__doc__))
