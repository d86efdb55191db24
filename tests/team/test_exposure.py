import socket
import ssl

import pytest

from skillyard.agents.connection import origins
from skillyard.web.team.exposure import Exposure
from support.cli import run
from support.teams import Member, member, self_signed, serving

PUBLIC = "https://skills.example.com"


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        *(
            (["--host", host], 1, "unencrypted")
            for host in ("0.0.0.0", "::", "", "0", "192.0.2.1", "a.example")
        ),
        (["--host=0.0.0.0", "--public-url", PUBLIC], 1, "unencrypted"),
        (["--host=0.0.0.0", "--behind-proxy"], 2, "needs --public-url"),
        (["--host=0.0.0.0", "--behind-proxy", "--public-url=http://skills.example.com"], 1, "Use https"),
        (["--host=0.0.0.0", "--tls-cert", __file__], 2, "go together"),
        (["--host=0.0.0.0", "--tls-cert", __file__, "--tls-key", __file__], 2, "give --public-url"),
        (["--tls-cert", __file__, "--tls-key", __file__], 2, "in PEM"),
        (["--branch", "a..b"], 2, "name of a branch"),
    ],
)
def test_an_unsafe_start_is_refused_before_anything_is_bound(project, monkeypatch, options, status, cause):
    monkeypatch.setattr(socket, "create_server", lambda *given, **more: pytest.fail("it tried to listen"))
    outcome = run(project, "serve", "--http", *options)
    assert (outcome.status, cause in outcome.err) == (status, True), outcome.err


def test_the_options_need_http_and_a_free_port(project):
    assert "--port needs --http" in run(project, "serve", "--port=1").err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Cannot listen" in run(project, "serve", "--http", "--port", taken.getsockname()[1]).err


def test_behind_a_proxy_only_the_public_url_counts(project):
    proxied = {"public": origins.parse(PUBLIC), "behind_proxy": True}
    assert Exposure("0.0.0.0", **proxied).origins(1) == [origins.parse(PUBLIC)]
    with serving(project, **proxied) as server:
        token, host = server.tokens.create("Writer", may_write=True), {"Host": "skills.example.com"}
        assert Member(server.port, token).rpc("tools/list").status == 421
        assert Member(server.port, token, **host, Origin=PUBLIC).rpc("tools/list").status == 200
        assert (
            Member(server.port, token, **host, Origin="http://skills.example.com").rpc("tools/list").status
            == 403
        )
        assert "Secure" in Member(server.port, **host).sign_in(token).headers["set-cookie"]


def test_it_serves_https(world, project):
    files = self_signed(world.top)
    trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trusting.load_verify_locations(files["certificate"])
    with serving(project, **files) as server:
        assert server.url == f"https://127.0.0.1:{server.port}"
        assert "cents" in member(server, tls=trusting, Origin=server.url).call("read", name="prices")["text"]
