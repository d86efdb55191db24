"""20 clients make 1,000 reads and writes, and the server is killed halfway."""

import http.client
import itertools
import random
import threading
from concurrent.futures import ThreadPoolExecutor

from skillyard.web.team.tokens import Tokens
from support.teams import Member, git, server_process
from support.workspaces import write_memory

CLIENTS, STEPS_EACH, WRITES_EACH = 20, 50, 10
_CUT_OFF = (OSError, http.client.HTTPException)


class Client:
    """Adds a line to a memory of its own with each write, so a lost write shows as a missing line."""

    def __init__(self, number, port, token):
        self.name, self.member, self.random = f"client-{number}", Member(port, token), random.Random(number)
        self.acknowledged, self.failures = [], 0

    def work(self, count_step, restarted):
        writes = self.random.sample(range(STEPS_EACH), WRITES_EACH)
        for step in range(STEPS_EACH):
            count_step()
            try:
                self.write(f"Step {step} of {self.name}.") if step in writes else self.read()
            except _CUT_OFF:
                self.failures += 1
                assert restarted.wait(120)

    def read(self):
        if self.random.random() < 0.25:
            assert self.member.get("/item", kind="memory", place=self.name).status == 200
        else:
            assert set(self.acknowledged) <= set(
                self.member.call("read", name=self.name)["text"].splitlines()
            )

    def write(self, line):
        now = self.member.call("read", name=self.name)
        change = {"kind": "memory", "token": now["token"], "text": f"{now['text']}{line}\n"}
        if self.random.random() < 0.5:
            self.member.save(name=self.name, **change)
        else:
            answer = self.member.post("/item/save", place=self.name, **change)
            assert answer.status == 200, answer.text
        self.acknowledged.append(line)


def test_no_acknowledged_write_is_lost_when_the_server_is_killed(world, project):
    tokens = [Tokens(project).create(f"client-{number}", may_write=True) for number in range(CLIENTS)]
    for number in range(CLIENTS):
        write_memory(project, f"client-{number}", "Notes.\n")
    git(project, "add", "--all")
    git(project, "commit", "--quiet", "-m", "Start")
    counter, halfway, restarted = itertools.count(1), threading.Event(), threading.Event()

    def count_step():
        if next(counter) == CLIENTS * STEPS_EACH // 2:
            halfway.set()

    with ThreadPoolExecutor(CLIENTS) as pool, server_process(world) as first:
        clients = [Client(number, first.port, token) for number, token in enumerate(tokens)]
        jobs = [pool.submit(client.work, count_step, restarted) for client in clients]
        assert halfway.wait(300), [job.exception() for job in jobs if job.done()]
        first.kill()
        first.wait()
        with server_process(world, first.port):
            restarted.set()
            for job in jobs:
                job.result()

    assert 0 < sum(client.failures for client in clients) <= CLIENTS
    assert git(project, "status", "--porcelain", "--ignored") == ""
    git(project, "fsck", "--strict")
    for client in clients:
        file = f".agents/memories/{client.name}.md"
        lines = (project / file).read_text(encoding="utf-8").splitlines()
        assert set(client.acknowledged) <= set(lines)
        assert git(project, "show", f"HEAD:{file}").splitlines() == lines
        assert git(project, "log", "--format=%an", "--", file).split() == [
            *[client.name] * len(lines[1:]),
            "Host",
        ]
