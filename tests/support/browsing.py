"""Runs the console on loopback, in this process, and talks to it over HTTP."""

import contextlib
import html
import re
import socket
import threading
import time

import httpx2
import uvicorn

from skillyard.agents.turns import Said
from skillyard.evals import store
from skillyard.evals.case import Kind
from skillyard.evals.results import CaseResult, Grade, Result, Run
from skillyard.web.access import Identity
from skillyard.web.app import create_app


class Tokens:
    """An authenticator of the kind that a team has."""

    hint = "Ask for a token."
    field_label = "Token"

    def __init__(self):
        self.known = {"writes": Identity("writer", True), "reads": Identity("reader", False)}

    def sign_in(self, secret):
        return secret if secret in self.known else None

    def identify(self, credential):
        return self.known.get(credential)


@contextlib.contextmanager
def listening(make_app):
    """`make_app` gets the host with its port. Yields the origin."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        host = f"127.0.0.1:{listener.getsockname()[1]}"
        server = uvicorn.Server(uvicorn.Config(make_app(host), log_config=None, ws="none"))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield f"http://{host}"
        finally:
            server.should_exit = True
            thread.join()


def serving(folder, authenticator=None, personal=True, **options):
    options |= {"personal": personal, "authenticator": authenticator or Tokens()}
    return listening(lambda host: create_app(folder, hosts=[host], **options))


def client(origin, token=None):
    headers = {"authorization": f"Bearer {token}"} if token else {}
    return httpx2.Client(base_url=origin, headers=headers, trust_env=False, verify=False, timeout=60)


def settled(browser, path, /, having="", **query):
    """The page, once it no longer says that it is working."""
    for _ in range(400):
        page = browser.get(path, params=query).text
        if "data-working" not in page and having in page:
            return page
        time.sleep(0.05)
    raise AssertionError(f"{path} does not settle: {words(page)}")


def words(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


def keep_eval_result(project, text):
    """A result whose every text is `text`. Returns its id."""
    grades = [Grade(text, False, text)]
    run = Run(number=1, score=0.0, graders=grades, transcript=[Said(text)])
    texts = dict.fromkeys(("name", "skill", "file", "prompt"), text)
    figures = {"position": 0, "threshold": 1, "runs_per_case": 1, "should_fire": None}
    case = CaseResult(agent="codex", kind=Kind.OUTCOME, arms={"with": [run]}, **texts, **figures)
    about = {"fingerprint": "", "started_at": "2026-01-02T03:04:05", "model": text, "against": None}
    folder = store.new_folder(project)
    store.write(folder, Result(crowded=False, cases_in_all_shards=1, cases=[case], **about))
    return folder.name
