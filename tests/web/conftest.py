"""Real Chromium, which all the tests of a module share."""

import os
import shutil
import threading
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from skillyard.web.serving import LocalServer
from support.world import write_skill

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
THRIFTY = [
    "--disable-gpu",
    "--kiosk",
    "--disable-smooth-scrolling",
    "--enable-low-end-device-mode",
    "--disable-software-rasterizer",
    "--disable-site-isolation-trials",
    "--renderer-process-limit=1",
]
STEPS = "One.\n\nTwo.\n\nThree.\n"

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def window(tmp_path_factory):
    """A new one costs a second. Each test has its own port, and so its own storage."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    env = {"HOME": str(tmp_path_factory.mktemp("browser")), "PATH": os.environ["PATH"]}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=[*QUIET, *THRIFTY], env=env)
        context = browser.new_context(viewport={"width": 840, "height": 600})
        context.new_page()  # keeps the window open
        yield context


@pytest.fixture
def context(window):
    """Fails the test on any script error, dialog or breach of the content security policy."""
    faults = []
    listeners = {
        "weberror": lambda error: faults.append(error.error),
        "dialog": lambda dialog: (faults.append(dialog.message), dialog.dismiss()),
        "console": lambda said: "Content Security" in said.text and faults.append(said.text),
    }
    for event, listener in listeners.items():
        window.on(event, listener)
    yield window
    for page in window.pages[1:]:
        page.close()
    for event, listener in listeners.items():
        window.remove_listener(event, listener)
    assert faults == []


@pytest.fixture
def server(world):
    server = LocalServer(world.project, port=0)
    thread = threading.Thread(target=server.run)
    thread.start()
    yield server
    server.stop()
    thread.join()


@pytest.fixture
def tab(server, context):
    """Opens a page of the console in a new tab."""
    signed_in = context.request.get(server.new_link(), max_redirects=0)
    base = server.origin + signed_in.headers["location"]

    def open_tab(path="", /, **query):
        page = context.new_page()
        page.goto(f"{base}{path}?{urlencode(query)}".rstrip("?"))
        return page

    return open_tab


@pytest.fixture
def notes(world):
    return write_skill(world.project / ".agents/skills/notes", body=STEPS)
