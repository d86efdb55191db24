"""An ordinary Firefox, driven over WebDriver BiDi. Playwright needs commands that the ESR lacks."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from websockets.sync.client import connect

_LISTENING = "WebDriver BiDi listening on "


class Tab:
    """With the names of Playwright's page."""

    def __init__(self, socket):
        self._socket = socket
        self._send("session.new", capabilities={})
        self._id = self._send("browsingContext.create", type="tab")["context"]

    def set_viewport_size(self, size):
        self._send("browsingContext.setViewport", context=self._id, viewport=size)

    def goto(self, url):
        self._send("browsingContext.navigate", context=self._id, url=url, wait="complete")

    def evaluate(self, expression):
        script = {"expression": f"JSON.stringify({expression})", "awaitPromise": False}
        answer = self._send("script.evaluate", target={"context": self._id}, **script)
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        answer = json.loads(self._socket.recv(timeout=120))
        assert answer["type"] == "success", answer
        return answer["result"]


@contextmanager
def firefox_tab(home):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("firefox is not on PATH")
    command = [program, "--headless", "--no-remote", "--profile", home, "--remote-debugging-port=0"]
    env = {"HOME": str(home), "PATH": os.environ["PATH"]}
    with subprocess.Popen(
        command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            address = next(line for line in run.stderr if _LISTENING in line).partition(_LISTENING)[2].strip()
            with connect(f"{address}/session", proxy=None, open_timeout=120) as socket:
                yield Tab(socket)
        finally:
            run.terminate()
