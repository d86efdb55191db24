import socket

import pytest
from starlette.responses import PlainTextResponse
from starlette.routing import Route

from skillyard.web.access import Identity, OneUseLinks
from skillyard.web.app import create_app
from skillyard.web.guards import MAX_BODY_BYTES
from skillyard.web.serving import LocalServer
from support.browsing import Tokens, client, serving


async def echo(request):
    return PlainTextResponse(f"{request.state.identity.name} sent {len(await request.body())}")


@pytest.fixture
def tokens():
    return Tokens()


@pytest.fixture
def origin(world, tokens):
    with serving(world.project, tokens, routes=[Route("/echo", echo, methods=["GET", "POST"])]) as origin:
        yield origin


def signed_in(origin):
    browser = client(origin)
    return browser, browser.post("/sign-in", data={"secret": "writes"}).headers["location"]


def test_every_route_needs_credentials(world, origin, monkeypatch):
    monkeypatch.setattr("skillyard.web.access.Failures.STEP_SECONDS", 0)
    routes = create_app(world.project, personal=True, authenticator=Tokens(), hosts=[]).routes
    calls = [(method, route.path) for route in routes for method in getattr(route, "methods", ())]
    assert ("POST", "/history/undo") in calls
    _, base = signed_in(origin)
    for stranger in client(origin), client(origin, "wrong"):
        for method, path in [*calls, ("GET", "/echo"), ("GET", "/missing")]:
            assert stranger.request(method, path).status_code == 401, path
            assert stranger.request(method, base + path[1:]).status_code == 401, path


def test_a_bearer_token_and_a_session_both_give_an_identity(origin):
    browser, base = signed_in(origin)
    assert client(origin, "reads").post("/echo", content=b"abc").text == "reader sent 3"
    assert browser.get(f"{base}echo").text == "writer sent 0"


def test_a_session_ends_with_its_token_or_on_signing_out(origin, tokens):
    (first, first_base), (second, second_base) = signed_in(origin), signed_in(origin)
    first.post(f"{first_base}sign-out", headers={"origin": origin})
    assert first.get(f"{first_base}echo").status_code == 401
    assert second.get(f"{second_base}echo").status_code == 200
    del tokens.known["writes"]
    assert second.get(f"{second_base}echo").status_code == 401


def test_the_cookie_is_for_the_sessions_path_alone(origin):
    answer = client(origin).post("/sign-in", data={"secret": "writes"})
    cookie, *attributes = answer.headers["set-cookie"].split("; ")
    assert set(attributes) == {"HttpOnly", f"Path={answer.headers['location']}", "SameSite=lax"}
    assert "writes" not in cookie
    assert client(origin).get("/echo", headers={"cookie": cookie}).status_code == 401


def test_a_lasting_secret_does_not_sign_in_by_link(origin):
    assert client(origin).get("/sign-in?secret=writes").status_code == 401


def test_a_link_works_once_and_only_the_newest(world):
    links = OneUseLinks(Identity("you", True))
    old, new = links.new_link(), links.new_link()
    with serving(world.project, links) as origin:
        tried = [old, "/sign-in", "/sign-in?secret=%C3%BC", new, new]
        assert [client(origin).get(link).status_code for link in tried] == [401, 401, 401, 303, 401]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "rebound.example"}, 421),
        ({"host": "127.0.0.1:1"}, 421),
        ({"origin": "https://other.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "cross-site"}, 403),
        ({"sec-fetch-site": "same-site", "sec-fetch-dest": "iframe"}, 403),
    ],
)
def test_foreign_requests_are_refused_despite_credentials(origin, headers, status):
    for method in "GET", "POST":
        assert client(origin, "writes").request(method, "/echo", headers=headers).status_code == status


def test_another_site_may_link_to_a_page_but_not_post_to_it(origin):
    headers = {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}
    assert client(origin, "writes").get("/echo", headers=headers).status_code == 200
    assert client(origin, "writes").post("/echo", headers=headers).status_code == 403


def test_a_post_with_a_cookie_must_name_its_origin(origin):
    browser, base = signed_in(origin)
    assert browser.post(f"{base}echo").status_code == 403
    assert browser.post(f"{base}echo", headers={"origin": origin}).status_code == 200


def test_the_size_limit_holds_with_and_without_a_length(origin):
    most, writer = b"x" * MAX_BODY_BYTES, client(origin, "writes")
    assert writer.post("/echo", content=iter([most])).text == f"writer sent {MAX_BODY_BYTES}"
    assert writer.post("/echo", content=iter([most, b"x"])).status_code == 413
    assert writer.post("/echo", content=most + b"x").status_code == 413
    assert client(origin).post("/sign-in", content=iter([b"x" * 5000])).status_code == 413


def test_every_answer_carries_the_policy(origin):
    for answer in client(origin).get("/"), client(origin, "reads").get("/history"):
        policy = answer.headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy


def test_a_reader_cannot_undo(origin):
    assert client(origin, "reads").post("/history/undo", data={"id": "1"}).status_code == 403


def test_the_local_console_does_not_hold_back_small_answers(world):
    with LocalServer(world.project, 0)._listener as listener:
        assert listener.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
