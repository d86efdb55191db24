"""A team server on loopback, and people who use it through the console or over MCP."""

import http.client
import ipaddress
import json
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from urllib.parse import urlencode

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from skillyard.agents.live.launch import bare_environment
from skillyard.web.team.exposure import Exposure
from skillyard.web.team.server import TeamServer
from skillyard.web.team.syncing import Sharing
from support.world import write

SHARING = Sharing("skillyard-team", pulls=True, pushes=True, interval=60)


def git(folder, *arguments):
    words = ["git", "-c", "user.name=Host", "-c", "user.email=host@example.com", "-c", "core.quotePath=false"]
    done = subprocess.run([*words, *arguments], cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout.rstrip()


def commit_all(folder, message="By the host"):
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "-m", message)


def newest(folder):
    """The last commit's author, subject and files."""
    return [
        line
        for line in git(folder, "show", "--format=%an%n%s", "--name-only", "--no-renames").splitlines()
        if line
    ]


@contextmanager
def serving(folder, sharing=SHARING, **exposure):
    server = TeamServer(folder, Exposure(**exposure), sharing)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield server
    finally:
        server.stop()
        thread.join()


@contextmanager
def server_process(world, port=0):
    """Yields the process, with its `port`."""
    command = [sys.executable, "-m", "skillyard", "serve", "--http", "--port", str(port)]
    env = bare_environment(world.environment())
    with (
        (world.top / "server.log").open("ab") as log,
        subprocess.Popen(command, cwd=world.project, env=env, stdout=subprocess.PIPE, stderr=log) as process,
    ):
        try:
            process.port = int(process.stdout.readline().rpartition(b":")[2])
            yield process
        finally:
            process.kill()


class Answer(NamedTuple):
    status: int
    text: str
    headers: http.client.HTTPMessage

    @property
    def json(self):
        return json.loads(self.text)


class Failed(Exception):
    """A tool's error."""


class Member:
    def __init__(self, port, token=None, tls=None, **headers):
        self.port, self.tls, self.base = port, tls, ""
        self.headers = headers | ({"Authorization": f"Bearer {token}"} if token else {})

    def send(self, method, path, body=None, **headers):
        kind = http.client.HTTPSConnection if self.tls else http.client.HTTPConnection
        options = {"context": self.tls} if self.tls else {}
        with closing(kind("127.0.0.1", self.port, timeout=120, **options)) as connection:
            connection.request(method, self.base + path, body, self.headers | headers)
            response = connection.getresponse()
            return Answer(response.status, response.read().decode(), response.headers)

    def get(self, page, /, **query):
        return self.send("GET", f"{page}?{urlencode(query)}")

    def post(self, page, /, **form):
        return self.send("POST", page, urlencode(form))

    def sign_in(self, token):
        answer = self.post("/sign-in", secret=token)
        if answer.status == 303:
            self.base = answer.headers["location"].rstrip("/")
            self.headers["Cookie"] = answer.headers["set-cookie"].partition(";")[0]
            self.headers.setdefault("Origin", f"http://127.0.0.1:{self.port}")
        return answer

    def rpc(self, method, **params):
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        return self.send(
            "POST", "/mcp", body, **{"Content-Type": "application/json", "Accept": "application/json"}
        )

    def call(self, tool, **arguments):
        answer = self.rpc("tools/call", name=tool, arguments=arguments)
        assert answer.status == 200, answer.text
        result = answer.json["result"]
        text = result["content"][0]["text"]
        if result.get("isError"):
            raise Failed(text)
        return text if tool == "context" else json.loads(text)

    def save(self, kind, name, text=None, **more):
        return self.call("save", draft=self.call("write", kind=kind, name=name, text=text, **more)["draft"])

    def edit(self, kind, name, text=None, **more):
        return self.save(kind, name, text, token=self.call("read", kind=kind, name=name)["token"], **more)

    def delete(self, kind, name):
        return self.call(
            "delete", kind=kind, name=name, token=self.call("read", kind=kind, name=name)["token"]
        )


def member(server, name="Writer", *, may_write=True, **options):
    return Member(server.port, server.tokens.create(name, may_write=may_write), **options)


def self_signed(folder):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name, pem = x509.Name.from_rfc4514_string("CN=test"), serialization.Encoding.PEM
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    certificate = builder.add_extension(loopback, critical=False).sign(key, hashes.SHA256()).public_bytes(pem)
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return {
        "certificate": write(folder / "cert.pem", certificate),
        "key": write(folder / "key.pem", private),
    }
