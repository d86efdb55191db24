"""Real git repositories, and a server on loopback for them, for archives and for indexes.

Files are given as `{path: content}`, where content is text, bytes, `Program(...)` or `Symlink(...)`.
"""

import hashlib
import io
import json
import os
import subprocess
import tarfile
import threading
import zipfile
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

INDEX_SCHEMA = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"


@dataclass(frozen=True)
class Program:
    content: str | bytes


@dataclass(frozen=True)
class Symlink:
    target: str


@dataclass(frozen=True)
class Submodule:
    commit: str = "1" * 40


def skill_text(name, description=None, body="Do the work.\n"):
    return f"---\nname: {name}\ndescription: {description or f'Use for {name}.'}\n---\n{body}"


def skills(*names, under="skills"):
    return {f"{under}/{name}/SKILL.md": skill_text(name) for name in names}


def git(folder, *arguments, stdin=None):
    command = ["git", "-C", str(folder), *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, check=True).stdout.decode().strip()


def _mode_and_bytes(content):
    if isinstance(content, Symlink):
        return 0o120000, content.target.encode()
    mode, content = (0o100755, content.content) if isinstance(content, Program) else (0o100644, content)
    return mode, content.encode() if isinstance(content, str) else content


def write_files(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Symlink):
            path.symlink_to(content.target)
        else:
            mode, data = _mode_and_bytes(content)
            path.write_bytes(data)
            path.chmod(mode & 0o777)
    return Path(folder)


class Repo:
    """A bare repository. Commits go straight into it, so it can hold what no disk could."""

    def __init__(self, path, files=None, *, object_format="sha1"):
        self.path = Path(path)
        self.path.mkdir(parents=True)
        git(path, "init", "-q", "--bare", "--template=", "-b", "main", f"--object-format={object_format}")
        self.url = self.path.as_uri()
        self.tips = {}
        if files:
            self.commit(files)

    @property
    def head(self):
        return self.tips["main"]

    def commit(self, files, *, branch="main", rewrite=False):
        """Changes these files (None deletes one) and returns the commit. `rewrite` drops all history."""
        script = (
            f"commit refs/heads/{branch}\nmark :1\ncommitter T <t@example.org> 1700000000 +0000\n".encode()
        )
        script += b"data 6\nChange\n"
        if not rewrite and (parent := self.tips.get(branch, self.tips.get("main"))):
            script += f"from {parent}\n".encode()
        for name, content in files.items():
            path = b'"%s"' % b"".join(b"\\%03o" % byte for byte in name.encode(errors="surrogateescape"))
            if content is None:
                script += b"D %s\n" % path
            elif isinstance(content, Submodule):
                script += b"M 160000 %s %s\n" % (content.commit.encode(), path)
            else:
                mode, data = _mode_and_bytes(content)
                script += b"M %o inline %s\ndata %d\n%s\n" % (mode, path, len(data), data)
        self.tips[branch] = git(
            self.path, "fast-import", "--quiet", "--force", stdin=script + b"\nget-mark :1\n"
        )
        if rewrite:
            git(self.path, "gc", "-q", "--prune=now")
        return self.tips[branch]

    def tag(self, name, commit="main"):
        git(
            self.path,
            "-c",
            "user.name=T",
            "-c",
            "user.email=t@example.org",
            "tag",
            "-fam",
            name,
            name,
            commit,
        )


class GitHub:
    """Sends all of github.com to local repositories, by git's own `insteadOf` in the throwaway home."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        with open(Path.home() / ".gitconfig", "a", encoding="utf-8") as config:
            config.write(f'[url "{self.folder.as_uri()}/"]\n')
            config.writelines(f"insteadOf = {base}\n" for base in ("https://github.com/", "git@github.com:"))

    def repo(self, name, files=None):
        return Repo(self.folder / f"{name}.git", files)


def zip_bytes(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            mode, data = _mode_and_bytes(content)
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr = 3, mode << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def tar_bytes(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for name, content in files.items():
            mode, data = _mode_and_bytes(content)
            member = tarfile.TarInfo(name)
            if isinstance(content, Symlink):
                member.type, member.linkname = tarfile.SYMTYPE, content.target
            else:
                member.mode, member.size = mode & 0o777, len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


@dataclass
class Reply:
    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


class Server:
    """Use as `with Server() as server`. `routes` maps a path to a Reply, or to a function of the request."""

    def __init__(self):
        self.routes = {}
        self.requests = []
        self.authorization = None  # if set, every request must carry this header
        self._repos = {}
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self._http.handle_error = lambda *_: None  # clients hang up on purpose
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self._http.shutdown()
        self._http.server_close()

    def file(self, path, body, **headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        self.routes[path] = Reply(_mode_and_bytes(body)[1], headers=named)
        return self.url + path

    def redirect(self, path, target):
        self.routes[path] = Reply(status=302, headers={"Location": target})
        return self.url + path

    def repo(self, repo, path="/skills.git"):
        """Serves a Repo by git's smart protocol."""
        self._repos[path] = repo
        return self.url + path

    def index(self, skills_by_name, base=""):
        """Publishes `{name: files}` as a well-known index, and returns the site's URL."""
        folder, entries = f"{base}/.well-known/agent-skills", []
        for name, files in skills_by_name.items():
            is_single = list(files) == ["SKILL.md"]
            url = f"{name}/SKILL.md" if is_single else f"{name}.tar.gz"
            body = _mode_and_bytes(files["SKILL.md"])[1] if is_single else tar_bytes(files)
            self.file(f"{folder}/{url}", body)
            kind, digest = (
                "skill-md" if is_single else "archive",
                "sha256:" + hashlib.sha256(body).hexdigest(),
            )
            entries.append({"name": name, "description": name, "type": kind, "url": url, "digest": digest})
        self.file(f"{folder}/index.json", json.dumps({"$schema": INDEX_SCHEMA, "skills": entries}))
        return self.url + base

    def answer(self, request):
        self.requests.append(request)
        path, _, query = request.path.partition("?")
        if self.authorization and request.headers["Authorization"] != self.authorization:
            return Reply(status=401, headers={"WWW-Authenticate": 'Basic realm="skills"'})
        if route := self.routes.get(unquote(path)):
            return route(request) if callable(route) else route
        for prefix, repo in self._repos.items():
            if path.startswith(prefix + "/"):
                return _git_backend(request, repo, path.removeprefix(prefix), query)
        return Reply(status=404)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        if (reply := self.server.owner.answer(self)) is None:
            return  # the route wrote its own answer
        self.send_response(reply.status)
        for name, value in {"Content-Length": str(len(reply.body)), **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


def _git_backend(request, repo, path, query):
    variables = {
        "GIT_PROJECT_ROOT": str(repo.path),
        "GIT_HTTP_EXPORT_ALL": "1",
        "GIT_PROTOCOL": request.headers["Git-Protocol"] or "",
        "PATH_INFO": path,
        "QUERY_STRING": query,
        "REQUEST_METHOD": request.command,
        "CONTENT_TYPE": request.headers["Content-Type"] or "",
        "HTTP_CONTENT_ENCODING": request.headers["Content-Encoding"] or "",
    }
    done = subprocess.run(
        ["git", "http-backend"], input=request.body, env=os.environ | variables, capture_output=True
    )
    head, _, body = done.stdout.partition(b"\r\n\r\n")
    headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
    return Reply(body, int(headers.pop("Status", "200")[:3]), headers)
