"""What a remote address means: the short forms, and the web pages that people paste."""

import os
import re
from collections.abc import Callable
from typing import Literal, NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit

from skillyard.errors import UnusableInput
from skillyard.util import credentials

Kind = Literal["folder", "git", "archive", "index", "clawhub"]

GITHUB = "https://github.com/"
CLAWHUB = "https://clawhub.ai/"
HOW_TO_WRITE_A_PASSWORD = "In a password, write / as %2F, ? as %3F and # as %23."
PATH = re.compile(r"\.\.?($|[/\\#])|[/\\~]|[A-Za-z]:[/\\]")
PACKAGING = re.compile(r"\.(git|zip|skill|tar\.gz|tgz|tar)$", re.IGNORECASE)
SHORT_FORMS = {"github": GITHUB, "gitlab": "https://gitlab.com/", "clawhub": CLAWHUB}
_ARCHIVE = re.compile(r"\.(zip|skill|tar\.gz|tgz|tar)$", re.IGNORECASE)
_FORGES = ("github.com", "gitlab.com", "bitbucket.org", "codeberg.org")
_PORTS = {"http": 80, "https": 443, "ssh": 22, "git": 9418}
_OWNER_AND_NAME = r"\w[\w-]*/[\w.-]+"
_REPOSITORY = re.compile(rf"({_OWNER_AND_NAME})(?:/([^@?]*))?(?:@([^@/]+))?")
_HOST = re.compile(r"\w[\w.-]*|[0-9a-f:.]+")
_SCP = re.compile(r"(\w[\w.+-]*@)?(\w[\w.-]+):(?![:-])([^@]+)")
_NO_SCHEME = re.compile(r"[\w-]+(\.[\w-]+)*\.[a-z]{2,}(:\d+)?/")
_FILE_PAGE = re.compile(r"(/.+?)/(?:-/(?:tree|blob|raw|commit|tags)|src/(?:branch|tag|commit))/([^/]+)(.*)")
_SHORT_FILE_PAGE = re.compile(r"(/[^/]+/[^/]+)/(?:tree|blob|commit|releases/tag)/([^/]+)(.*)")
_FORGE_FILE_PAGE = re.compile(r"(/[^/]+/[^/]+)/(?:src|raw)/(?:refs/(?:heads|tags)/)?([^/]+)(.*)")


class Address(NamedTuple):
    kind: Kind
    location: str
    ref: str | None = None
    subfolder: str = ""
    skill: str | None = None
    private_url: str | None = None


def kind_of_path(path: str, *, has_ref: bool) -> Kind:
    if has_ref or path.endswith(".git"):
        return "git"
    return "archive" if _ARCHIVE.search(path) else "folder"


def _kind_of_url(origin: str, path: str, has_ref: bool) -> Kind:
    is_forge = origin.partition("://")[2] in _FORGES
    if not origin.startswith("http") or (is_forge and path.count("/") < 3):
        return "git"
    if origin + "/" == CLAWHUB and not path.startswith("/api/"):
        return "clawhub"
    if _ARCHIVE.search(path) or path.endswith("/SKILL.md"):
        return "archive"
    return "git" if is_forge or has_ref or path.endswith(".git") or "/_git/" in path else "index"


def path_of_file_url(url: str) -> str:
    host, slash, path = unquote(url[len("file://") :]).partition("/")
    if host not in ("", "localhost"):
        if os.name != "nt" or "@" in host:
            raise UnusableInput("A file:// URL names no machine or user: it starts with three slashes.")
        return f"//{host}/{path}"
    return path if os.name == "nt" and path[1:2] == ":" else slash + path


def remote(text: str, kind: Kind | None, *, has_ref: bool) -> Address:
    if text.startswith("-"):
        raise UnusableInput("A source cannot start with `-`, since git would take it for an option.")
    prefix, colon, rest = text.partition(":")
    if short := _REPOSITORY.fullmatch(text.removeprefix("github:")):
        return github(short[1], unquote(short[2] or ""), short[3])
    if colon and prefix in SHORT_FORMS:
        return _url(SHORT_FORMS[prefix] + rest.removeprefix("@"), kind, has_ref)
    if "://" in text and "::" not in text.partition("://")[0]:
        return _url(text, kind, has_ref)
    if _NO_SCHEME.match(text):
        return _url("https://" + text, kind, has_ref)
    if scp := _SCP.fullmatch(text):
        return Address("git", f"{scp[1] or ''}{scp[2].lower()}:{scp[3].rstrip('/') or '/'}")
    shown = "That" if re.search(r"[@?]", text) else repr(text)  # it may hold a password
    raise UnusableInput(f"{shown} is not a source. Give a folder (./skills), owner/repo, or a URL.")


def _url(text: str, kind: Kind | None, has_ref: bool) -> Address:
    origin, private_origin, path, query = _split(text)
    host = origin.partition("://")[2].removeprefix("www.")
    directory = _DIRECTORIES.get(host) if not kind and origin.startswith("http") else None
    if directory and (address := directory([unquote(part) for part in path.split("/") if part])):
        return address
    if origin in ("http://github.com", "https://www.github.com"):
        origin = GITHUB.removesuffix("/")
        private_origin = re.sub(r"^https?(://(?:.*@)?).*", r"https\1github.com", private_origin)
    ref, subfolder = None, ""
    if host in _FORGES and _ARCHIVE.search(path):
        path = re.sub(r"^(/[^/]+/[^/]+|.*/-)/blob/", r"\1/raw/", path)
    if not kind and origin.startswith("http") and (page := _page(host, re.sub("/+", "/", path), query)):
        kind, (path, ref, subfolder) = "git", page
    kind = kind or _kind_of_url(origin, path, has_ref)
    if kind == "folder" or (kind != "git" and not origin.startswith("http")):
        raise UnusableInput(f"`{kind}+` does not go with {origin}{path}.")
    if kind == "git":
        path, query = _repository_path(origin, path), ""
    if kind == "clawhub":
        path = re.sub(r"/skills(?=/[^/]+$)", "", path)
    if kind == "index":
        path = re.sub(r"(/\.well-known/(agent-)?skills)$", r"\1/index.json", path)
    tail = path + (query and f"?{query}")
    location, private = credentials.public(origin + tail), private_origin + tail
    return Address(kind, location, ref, subfolder, None, private if private != location else None)


def _split(text: str) -> tuple[str, str, str, str]:
    """The origin without and with credentials, the path and the query, each in its one spelling."""
    try:
        url = urlsplit(text)
        port, host = url.port, url.hostname or ""
    except ValueError:
        raise UnusableInput(f"That URL has no valid host and port. {HOW_TO_WRITE_A_PASSWORD}") from None
    if url.scheme not in _PORTS:
        raise UnusableInput(f"Skillyard fetches over https, http, ssh and git, not over {url.scheme!r}.")
    user, at, _ = url.netloc.rpartition("@")
    if not _HOST.fullmatch(host) or unquote(user).startswith("-"):
        raise UnusableInput("That URL has no valid host, or one that git would take for an option.")
    host = f"[{host}]" if ":" in host else host
    if port not in (None, _PORTS[url.scheme]):
        host += f":{port}"
    if {".", ".."} & set(re.split(r"[/\\]", unquote(url.path))):
        raise UnusableInput(f"A URL with `.` or `..` in its path is not a clear place on {host}.")
    private = f"{url.scheme}://{user}{at}{host}"
    return credentials.public(private), private, url.path.rstrip("/").replace(" ", "%20"), url.query


def _page(host: str, path: str, query: str) -> tuple[str, str | None, str] | None:
    """The repository, ref and folder that a page of a forge shows.

    A ref with slashes is cut at the first one here. Fetching settles it against the real refs.
    """
    if "/_git/" in path:
        asked = {key: values[0] for key, values in parse_qs(query).items()}
        return path, asked.get("version", "")[2:] or None, _folder(asked.get("path", ""))
    if path.endswith(".git") or (_ARCHIVE.search(path) and re.search("/(raw|archive|download)/", path)):
        return None
    page = (None if "/-/" in path else _SHORT_FILE_PAGE.fullmatch(path)) or _FILE_PAGE.fullmatch(path)
    if page := page or (_FORGE_FILE_PAGE.fullmatch(path) if host in _FORGES else None):
        return page[1], unquote(page[2]), _folder(unquote(page[3]))
    if host == "github.com" and not re.search(r"/(archive|releases)/", path) and path.count("/") > 2:
        _, owner, repository, rest = path.split("/", 3)
        return f"/{owner}/{repository}", None, _folder(unquote(rest))
    return None


def _repository_path(origin: str, path: str) -> str:
    if origin.removeprefix("https://") not in _FORGES:
        return path
    path = re.sub(r"(/|\.git)+$", "", path)
    is_odd_for_github = origin + "/" == GITHUB and not re.fullmatch(_OWNER_AND_NAME, path[1:])
    if path.count("/") < 2 or "//" in path or is_odd_for_github:
        raise UnusableInput(f"{origin}{path} is not a repository: give its owner and its name.")
    # GitLab answers only with a redirect where the suffix is missing.
    return path + (".git" if origin == "https://gitlab.com" else "")


def _folder(path: str) -> str:
    return ("/" + path.rstrip("/")).removesuffix("/SKILL.md").strip("/")


def github(repository: str, path: str = "", skill: str | None = None, ref: str | None = None) -> Address:
    if not re.fullmatch(_OWNER_AND_NAME, repository) or repository.removesuffix(".git").endswith("."):
        raise UnusableInput(f"{repository!r} is not a repository on GitHub.")
    origin = GITHUB.removesuffix("/")
    return Address("git", origin + _repository_path(origin, f"/{repository}"), ref, _folder(path), skill)


def _raw_github(parts: list[str]) -> Address | None:
    if _ARCHIVE.search("/".join(parts[2:])):
        return None
    rest = parts[4:] if parts[2:3] == ["refs"] else parts[2:]
    return github("/".join(parts[:2]), "/".join(rest[1:]), ref=rest[0] if rest else None)


def _skills_sh(parts: list[str]) -> Address:
    if parts[:1] == ["site"] and parts[1:] and _HOST.fullmatch(parts[1]):
        return Address("index", f"https://{parts[1].lower()}", skill=parts[2] if parts[2:] else None)
    return github("/".join(parts[:2]), skill=parts[2] if parts[2:] else None)


def _skillsmp(parts: list[str]) -> Address | None:
    """The last part is the skill's path with hyphens for slashes. Other pages have to be read."""
    rest = parts[parts.index("creators") + 1 :] if "creators" in parts[:2] else None
    return None if rest is None else github("/".join(rest[:2]), skill=rest[2] if rest[2:] else None)


# Sites whose pages stand for a place elsewhere.
_DIRECTORIES: dict[str, Callable[[list[str]], Address | None]] = {
    "raw.githubusercontent.com": _raw_github,
    "skills.sh": _skills_sh,
    "skillsmp.com": _skillsmp,
}
