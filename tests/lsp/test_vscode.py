"""The packaged extension in a real VS Code. A window is slow to open, so one test goes through it all."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect, sync_playwright

from skillyard import __version__
from support.editors import EDITORS, environment, installed
from support.installing import Checkout, files_of, text
from support.remotes import write_files
from support.world import REPOSITORY, write

EXTENSION = REPOSITORY / "editors/vscode"
PATIENCE_MS = 120_000
TOAST_MS = 20_000
SETTINGS = {
    "editor.minimap.enabled": False,
    "editor.wordWrap": "on",
    "files.autoSave": "off",
    "git.enabled": False,
    "workbench.reduceMotion": "on",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}
SERVER_OPTIONS = [
    "--auth=none",
    "--bind-addr=127.0.0.1:0",
    "--disable-getting-started-override",
    "--disable-telemetry",
    "--disable-update-check",
    "--disable-workspace-trust",
]


def until(look):
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


@contextmanager
def code_server(world):
    """With the extension installed. Yields its address."""
    prefix, log = EDITORS / "code-server", world.top / "code-server.log"
    env = environment(world.home) | {"EXTENSIONS_GALLERY": "{}"}
    command = [installed(prefix / "bin/node"), prefix / "share/code-server/out/node/entry.js"]
    command += [f"--user-data-dir={world.top / 'data'}", f"--extensions-dir={world.top / 'extensions'}"]
    package = installed(
        EXTENSION / "out/skillyard.vsix", "`npm install && npm run package` in editors/vscode"
    )
    write(world.top / "data/User/settings.json", SETTINGS)
    write(world.home / ".profile", f"PATH={shlex.quote(env['PATH'])}\n")  # VS Code asks a login shell
    subprocess.run([*command, "--install-extension", package], env=env, check=True)
    with log.open("w") as output:
        server = subprocess.Popen([*command, *SERVER_OPTIONS], env=env, stdout=output, start_new_session=True)
    try:
        yield until(lambda: re.search(r"http://127\.0\.0\.1:\d+", log.read_text()))[0]
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


class Window:
    def __init__(self, page):
        self.page = page
        self.input = page.locator(".quick-input-widget")

    def sees(self, selector, words):
        found = self.page.locator(selector).filter(has_text=words, visible=True).first
        found.wait_for()
        return found

    def answer(self, question, words):
        self.sees(".quick-input-widget", question)
        self.input.locator("input[type=text]").fill(words)
        self.page.keyboard.press("Enter")

    def pick(self, words):
        self.sees(".quick-input-list .monaco-list-row", words).click()

    def run(self, command):
        self.page.keyboard.press("F1")
        self.input.locator("input[type=text]").fill(f">{command}")
        self.pick(command)

    def open(self, path):
        self.page.keyboard.press("F1")
        self.input.locator("input[type=text]").fill(str(path))
        self.pick(path.name)

    def go_to(self, line):
        self.page.keyboard.press("F1")
        self.input.locator("input[type=text]").fill(f":{line}")
        self.pick(re.compile(f"line {line}", re.IGNORECASE))

    def notified(self, words, button=None):
        notice = self.page.locator(".notification-list-item").filter(has_text=words, visible=True).first
        try:
            notice.wait_for(timeout=TOAST_MS)
        except PlaywrightTimeout:  # on a slow machine, it may have come and gone
            self.run("Notifications: Show Notifications")
            notice.wait_for()
        if button:
            notice.get_by_role("button", name=button).click()

    def photograph(self, name):
        if folder := os.environ.get("SKILLYARD_TEST_SCREENSHOTS"):
            self.page.screenshot(path=Path(folder, f"{name}.png"))


@pytest.fixture
def here(world):
    """With `alpha` installed, and changed in one place by both the user and its source."""
    checkout, source = Checkout(world.project), write_files(world.top / "source", files_of("alpha"))
    checkout("add", source)
    checkout.edit("alpha", "Step 2.", "Mine.")
    checkout.edit("alpha", "Step 2.", "Theirs.", source / "skills/alpha")
    write(world.project / "api/pay.py", "")
    write(world.project / ".agents/rules/tests-first.md", "Write the test first.\n")
    write(world.project / "web/.agents/rules/unusable.md", "---\npriority: urgent\n---\n")
    return checkout


@pytest.fixture
def window(world, here):
    chromium = installed(Path(shutil.which("chromium") or "chromium"), "your package manager")
    with code_server(world) as origin, sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        options = {"args": ["--disable-gpu", only_loopback], "env": environment(world.home)}
        browser = playwright.chromium.launch(executable_path=chromium, **options)
        page = browser.new_page(viewport={"width": 1280, "height": 760})
        page.set_default_timeout(PATIENCE_MS)
        page.goto(f"{origin}/?folder={world.project}")
        yield (window := Window(page))
        window.photograph("last")
        browser.close()


def test_the_extension_has_the_programs_version():
    assert json.loads((EXTENSION / "package.json").read_text("utf-8"))["version"] == __version__


def test_a_day_in_the_editor(window, here):
    window.sees(".pane-header", "Skillyard")
    skill = create_a_skill_at_a_folder(window, here)
    mend_a_finding(window, skill)
    read_the_verdicts(window)
    try_a_name_that_is_taken(window)
    open_an_installed_skill(window, here)
    merge_a_conflict(window, here)
    window.run("Notifications: Show Notifications")
    expect(window.sees(".notifications-center", "Updated alpha")).not_to_contain_text("Error")


def create_a_skill_at_a_folder(window, here):
    window.sees(".explorer-folders-view .monaco-list-row", "api").click(button="right")
    item = window.page.get_by_role("menuitem", name="New Skill…")
    item.hover()
    window.photograph("menu")
    window.page.keyboard.press("Enter")
    window.answer("Its name", "refund")
    window.pick("Instructions only")
    window.answer("What does the skill do", "Refunds a payment.")
    window.sees(".view-line", re.compile(r"name:\srefund"))
    skill = here.root / "api/.agents/skills/refund/SKILL.md"
    assert "description: Refunds a payment.\n" in skill.read_text()
    return skill


def mend_a_finding(window, skill):
    keyboard = window.page.keyboard
    window.go_to(3)
    keyboard.press("End")
    keyboard.insert_text(" Use when: a customer was charged twice.")
    window.go_to(2)
    keyboard.press("End")
    keyboard.insert_text("s")
    window.run("View: Focus Problems")
    window.sees(".markers-panel .monaco-list-row", "unquoted-text")
    window.sees(".markers-panel .monaco-list-row", "should match the folder name")  # VS Code's own
    expect(window.page.locator(".markers-panel")).not_to_contain_text("name-mismatch", timeout=PATIENCE_MS)
    window.sees(".codelens-decoration", re.compile(r"Copilot\sCLI:\sdropped"))
    window.photograph("findings")

    window.go_to(2)
    keyboard.press("End")
    keyboard.press("Backspace")
    window.go_to(3)
    window.page.locator("[class*=lightbulb]").filter(visible=True).first.wait_for()
    keyboard.press("Control+.")
    window.sees(".action-widget .monaco-list-row", "Fix: ")
    keyboard.press("Enter")
    window.sees(".view-line", re.compile(r'description:\s"Refunds'))
    assert "Use when" not in skill.read_text()
    keyboard.press("Control+s")
    until(lambda: 'description: "Refunds a payment. Use when: a customer' in skill.read_text())
    keyboard.press("Control+j")  # closes the panel


def read_the_verdicts(window):
    window.sees(".codelens-decoration", re.compile(r"Copilot\sCLI:\sfull"))
    window.sees(".pane-header", "Skillyard").click()
    window.sees(".pane-header", "project").click(position={"x": 10, "y": 10})  # makes room
    rows = window.page.get_by_role("tree", name="Skillyard").get_by_role("treeitem")
    expect(rows).to_contain_text(["refund", "tests-first", "alpha"], timeout=PATIENCE_MS)
    rows.first.locator(".monaco-tl-twistie").click()
    expect(rows.nth(1)).to_have_text(re.compile(r"Claude Code\s*full"), timeout=PATIENCE_MS)
    window.go_to(3)
    window.run("Show or Focus Hover")
    window.sees(".monaco-hover", "the model sees its name and description")
    window.sees(".monaco-hover", re.compile(r"refund:\sRefunds\sa\spayment"))
    window.photograph("editor")
    window.page.keyboard.press("Escape")
    window.sees(".statusbar-item", re.compile(r"Skills\s+[1-9]")).click()
    window.sees(".quick-input-list", "write high, medium or low")
    window.page.keyboard.press("Escape")


def try_a_name_that_is_taken(window):
    window.run("Skillyard: New Rule…")
    window.pick("project")
    window.answer("Its name", "tests-first")
    window.notified("There is a rule called tests-first already", "Open it")
    window.sees(".tab.active", "tests-first.md")


def open_an_installed_skill(window, here):
    window.open(here.skill("alpha") / "SKILL.md")
    window.notified("alpha is installed from")
    window.sees(".codelens-decoration", re.compile(r"Record\sa\spatch"))
    window.photograph("installed")
    window.notified("alpha is installed from", "Open the source")
    window.sees(".view-line", "Theirs.")


def merge_a_conflict(window, here):
    window.run("Skillyard: Update Installed Skills")
    window.notified("Your edits to alpha conflict", "Open the merge editor")
    accept = window.sees(".merge-editor a", re.compile(r"Accept\sTheirs"))
    window.photograph("merge")
    accept.click()
    window.sees(".merge-editor", "0 Conflicts Remaining")
    window.notified("Merge SKILL.md of alpha", "Use the result")
    window.notified("Updated alpha")
    assert here.read("alpha") == text("alpha").replace("Step 2.", "Theirs.")
