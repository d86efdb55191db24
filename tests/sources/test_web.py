import gzip
import logging
import threading

import pytest

from skillyard.errors import Refusal, UnusableInput
from skillyard.sources import cache, limits
from skillyard.sources.access import Access
from skillyard.sources.allowed import Allowed
from skillyard.sources.failures import Unreachable
from skillyard.sources.source import Source
from skillyard.sources.web import Web
from support.remotes import Reply, Server, skill_text, zip_bytes

ARCHIVE = zip_bytes({"SKILL.md": skill_text("a")})


def test_an_unchanged_file_is_not_sent_twice(server, offer):
    server.routes["/a.zip"] = lambda request: (
        Reply(status=304)
        if request.headers["If-None-Match"] == '"1"'
        else Reply(ARCHIVE, headers={"ETag": '"1"'})
    )
    url, said = f"{server.url}/a.zip", []
    revision = offer(url, progress=said.append).revision
    assert said == [f"Downloading {url}", f"Downloading {url}: 100%"]
    assert offer(url).revision == offer(url, offline=True).revision == revision
    assert [request.headers["If-None-Match"] for request in server.requests] == [None, '"1"']


def test_no_store_is_obeyed(server, offer):
    offer(server.file("/a.zip", ARCHIVE, Cache_Control="no-store"))
    assert not (cache.folder() / "downloads").exists()


def test_a_password_does_not_follow_a_redirect_to_another_server(server, offer):
    with Server() as other:
        url = server.redirect("/a.zip", other.file("/a.zip", ARCHIVE) + "?signature=s3cret")
        offer(url.replace("//", "//ann:pw@"))
        offer(url)
    assert server.requests[0].headers["Authorization"]
    assert not other.requests[0].headers["Authorization"]
    assert not any(b"s3cret" in path.read_bytes() for path in cache.folder().glob("*/*"))


def test_an_encrypted_source_cannot_lead_to_an_unencrypted_one(root):
    web = Web(Source("index", "https://127.0.0.1"), Access(root, Allowed(None, root), True, print))
    with pytest.raises(Refusal, match="not encrypted"):
        web.admit("http://127.0.0.1/a.zip")


def test_a_short_wait_is_honoured(server, offer):
    replies = iter([Reply(status=429, headers={"Retry-After": "0"}), Reply(ARCHIVE)])
    server.routes["/a.zip"] = lambda _: next(replies)
    assert offer(f"{server.url}/a.zip").skills


@pytest.mark.parametrize(
    ("reply", "failure", "cause"),
    [
        (Reply(status=404), Unreachable, "404 Not Found"),
        (Reply(status=403), Unreachable, "give it again"),
        (Reply(b"Blocked\x1b[2J", 451, {"Content-Type": "text/plain"}), Unreachable, r"\(Blocked \[2J\)"),
        (Reply(status=302, headers={"Location": "/a.zip"}), Unreachable, "redirects never end"),
        (Reply(status=302, headers={"Location": "file:///a.zip"}), Refusal, "not an http or https URL"),
        (Reply(status=302, headers={"Location": "http://[x"}), Unreachable, "Cannot download"),
        (Reply(ARCHIVE, headers={"Content-Length": "9999"}), Unreachable, "broke off"),
        (Reply(headers={"Content-Length": str(2**40)}), Refusal, "limit of 100 MiB"),
        (Reply(b"<html>Sign in</html>"), UnusableInput, "web page"),
    ],
)
def test_bad_answers(reply, failure, cause, server, offer):
    server.routes["/a.zip"] = reply
    with pytest.raises(failure, match=cause):
        offer(f"{server.url}/a.zip")


def test_a_download_of_unstated_length_is_limited_too(server, offer, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DOWNLOAD_BYTES", 1000)
    server.routes["/a.zip"] = lambda request: (
        request.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + bytes(2000)) and None
    )
    with pytest.raises(Refusal, match="larger than"):
        offer(f"{server.url}/a.zip")


def test_a_silent_server_times_out(server, offer, monkeypatch):
    monkeypatch.setattr(limits, "HTTP_SILENCE_SECONDS", 0.05)
    release = threading.Event()
    server.routes["/a.zip"] = lambda _: release.wait(30) and None
    with pytest.raises(Unreachable, match=r"no answer for 0\.05 seconds"):
        offer(f"{server.url}/a.zip")
    release.set()


def test_bytes_are_taken_as_sent_whatever_their_encoding_is_called(server, root):
    url = server.file("/a.tar.gz", packed := gzip.compress(b"tar"), Content_Encoding="gzip")
    web = Web(Source("archive", url), Access(root, Allowed(None, root), False, print))
    assert web.get(url, 1000).data == packed


def test_the_proxy_for_the_scheme_is_used_unless_the_host_is_exempt(server, offer, monkeypatch):
    url = server.file("/a.zip", ARCHIVE)
    with Server() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removeprefix("http://"))
        monkeypatch.setenv("all_proxy", proxy.url.replace("http", "socks5"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        assert offer(url).skills
        assert not proxy.requests
        monkeypatch.setenv("no_proxy", "elsewhere.invalid")
        with pytest.raises(Unreachable, match="404"):
            offer(url)
    assert [request.path for request in proxy.requests] == [url]


def test_no_token_is_logged(server, offer, caplog):
    caplog.set_level(logging.DEBUG)
    assert offer(server.file("/a.zip", ARCHIVE) + "?token=s3cret").skills
    assert "s3cret" not in caplog.text


def test_a_lone_skill_file(server, offer):
    assert offer(server.file("/pdf/SKILL.md", "---\ndescription: x\n---\n")).skills[0].name == "pdf"


def test_an_archive_at_a_url_that_does_not_say_so(server, offer):
    url = server.file("/download", ARCHIVE)
    assert str(offer(url).source) == f"archive+{url}"
