"""What programs, and people behind a proxy, get from the team server."""

import os
import re
import shutil
import socket
import ssl
import subprocess
import time
from contextlib import suppress

import pytest

from skillyard.agents.connection import origins
from skillyard.web import access
from support.teams import Member, commit_all, self_signed, serving
from support.world import REPOSITORY, write, write_skill


def test_a_program_gets_errors_in_its_protocols_form(server, writer):
    for token, challenge in (None, "Bearer"), ("wrong", 'Bearer error="invalid_token"'):
        answer = Member(server.port, token).rpc("tools/list")
        assert (answer.status, answer.json["error"]) == (401, "invalid_token")
        assert answer.headers["www-authenticate"] == challenge
    for answer, status in (
        (Member(server.port).get("/.well-known/oauth-authorization-server"), 404),
        (writer.get("/mcp"), 405),
        (Member(server.port, Origin="https://other.invalid").rpc("ping"), 403),
        (Member(server.port, Host="other.invalid").rpc("ping"), 421),
    ):
        assert (answer.status, answer.json["jsonrpc"]) == (status, "2.0")
    assert re.search(rf"127.0.0.1:{server.port}.*other.invalid", answer.json["error"]["message"])


def test_only_wrong_secrets_wait_and_each_longer(server, writer, monkeypatch):
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    monkeypatch.setattr(access, "sleep", sleep)
    for _ in range(8):
        Member(server.port).sign_in("wrong")
        Member(server.port, "wrong").rpc("ping")
        assert writer.get("/history").status == 200
    assert (len(waits), waits[:3], waits[-1]) == (16, [0, 0.25, 0.5], 3)


def test_a_briefing_points_to_the_read_tool(project, writer):
    write_skill(project / ".agents/skills/long", body="Step.\n" * 6000)
    commit_all(project)
    name = re.search(r"call the tool `read` with the name (\S+)", writer.call("context", prompt="::long"))[1]
    assert writer.call("read", name=name)["key"] == "long"


def test_the_manuals_nginx_sample_works_and_no_redirect_leaves_https(world, project):
    if not (nginx := shutil.which("nginx", path=os.environ["PATH"] + os.pathsep + "/usr/sbin")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not installed")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, files = f"https://127.0.0.1:{port}", self_signed(world.top)
    trusting = ssl.create_default_context(cafile=files["certificate"])
    trusting.verify_flags &= ~ssl.VERIFY_X509_STRICT
    with serving(project, public=origins.parse(url), behind_proxy=True) as server:
        sample = re.search(r"```nginx\n(.*?)```", (REPOSITORY / "docs/team.md").read_text("utf-8"), re.S)[1]
        for usual, here in {
            "listen 443": f"listen 127.0.0.1:{port}",
            "8765": server.port,
            "/etc/ssl/skills.crt": files["certificate"],
            "/etc/ssl/skills.key": files["key"],
        }.items():
            assert usual in sample
            sample = sample.replace(usual, str(here))
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        main = "daemon off; master_process off; pid pid; events {}"
        config = write(world.top / "nginx.conf", f"{main} http {{ access_log off; {scratch} {sample} }}")
        with subprocess.Popen([nginx, "-p", world.top, "-e", "stderr", "-c", config]) as proxy:
            try:
                wait_for(port)
                token = server.tokens.create("Writer", may_write=True)
                assert (
                    Member(port, token, trusting).save("memory", "big", "A fact.\n" * 200_000)["key"] == "big"
                )
                person = Member(port, tls=trusting, Origin=url)
                assert person.sign_in(token).status == 303
                assert person.send("GET", "/history/").headers["location"] == f"{url}{person.base}/history"
                assert person.get("/history").status == 200
            finally:
                proxy.terminate()


def wait_for(port):
    for _ in range(300):
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.1)
